"""Public checks, small enough to work by hand. Run them with:  python -m grader check

They carry no points. Hidden checks on other numbers and other sizes decide the mark.
Some answers have many decimals, such as thirds, so that a rounded result is noticed.
"""

import numpy as np
import pytest

from grader import as_array, as_choice, assert_close

METHODS = ("closed", "descent")


@pytest.mark.question("is_invertible")
def test_invertible_with_independent_columns(student):
    assert_close(student.is_invertible(np.array([[1.0, 0], [1, 1], [1, 2]])), True)
    assert_close(student.is_invertible(np.array([[1, 2], [1, 5]])), True)


@pytest.mark.question("is_invertible")
def test_singular_with_dependent_columns(student):
    assert_close(student.is_invertible(np.array([[1.0, 3], [1, 3]])), False)
    X = np.array([[1, 0, 1], [1, 1, 3], [1, 2, 5], [1, 4, 9]])
    assert_close(student.is_invertible(X), False)


@pytest.mark.question("is_invertible")
def test_singular_with_too_few_examples(student):
    assert_close(student.is_invertible(np.array([[1.0, 2, 0], [1, 1, 3]])), False)


@pytest.mark.question("is_invertible")
def test_singular_in_spite_of_rounding(student):
    # Celsius and Fahrenheit.
    X = np.array([[1, 0.1, 32.18], [1, 10.3, 50.54], [1, 20.7, 69.26], [1, -5.9, 21.38]])
    assert_close(student.is_invertible(X), False)
    # The last column is the sum of the two before it.
    X = np.array([[1, 0.1, 0.7, 0.8], [1, 0.3, 0.6, 0.9], [1, 0.9, 0.2, 1.1], [1, 0.4, 1.3, 1.7]])
    assert_close(student.is_invertible(X), False)


@pytest.mark.question("is_invertible")
def test_invertible_with_a_tiny_determinant(student):
    # The features are small, but plainly independent.
    X = np.array([[1, 0, 0, 0], [1, 0.005, 0, 0], [1, 0, 0.005, 0], [1, 0, 0, 0.005]])
    assert_close(student.is_invertible(X), True)


@pytest.mark.question("count_minimisers")
def test_count_for_points_at_different_x(student):
    assert_close(student.count_minimisers(np.array([3.0, 4]), np.array([1.0, 2])), 1)
    # No line passes through all three, but one line is still the best.
    assert_close(student.count_minimisers(np.array([0, 1, 1]), np.array([1, 2, 6])), 1)


@pytest.mark.question("count_minimisers")
def test_count_for_a_single_point(student):
    assert_close(student.count_minimisers(np.array([2.0]), np.array([10.0])), np.inf)


@pytest.mark.question("count_minimisers")
def test_count_for_points_at_one_x(student):
    assert_close(student.count_minimisers(np.array([3.0, 3]), np.array([1.0, 2])), np.inf)


@pytest.mark.question("count_minimisers")
def test_count_for_two_features(student):
    y = np.array([1.0, 0, 4, 2])
    assert_close(student.count_minimisers(np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]), y), 1)
    # Here the second feature is 1 plus twice the first.
    assert_close(student.count_minimisers(np.array([[0.0, 1], [1, 3], [2, 5], [4, 9]]), y), np.inf)


@pytest.mark.question("count_minimisers")
def test_count_for_too_few_examples(student):
    x = np.array([[1.0, 0, 2], [4, 3, 1]])
    assert_close(student.count_minimisers(x, np.array([1.0, 2])), np.inf)


@pytest.mark.question("least_norm")
def test_least_norm_for_one_example(student):
    assert_close(student.least_norm(np.array([[1.0, 2]]), np.array([10.0])), [2, 4], rtol=1e-4)
    X, y = np.array([[1.0, 2]]), np.array([1 / 3])
    assert_close(student.least_norm(X, y), [1 / 15, 2 / 15], rtol=1e-4)


@pytest.mark.question("least_norm")
def test_least_norm_with_a_repeated_feature(student):
    X = np.array([[1, -1, -1], [1, 0, 0], [1, 1, 1]])
    # The best slope is 2.5, and the two copies share it equally.
    assert_close(student.least_norm(X, np.array([1, 2, 6])), [3, 1.25, 1.25], rtol=1e-4)


@pytest.mark.question("least_norm")
def test_least_norm_when_there_is_one_minimiser(student):
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    assert_close(student.least_norm(X, np.array([1.0, 2, 6])), [0.5, 2.5], rtol=1e-4)


def check_another(student, theta, X, y, lowest):
    other = as_array(student.another_minimiser(theta, X, y), theta.shape)
    distance, errors = np.linalg.norm(other - theta), X @ other - y
    loss = errors @ errors / len(y)
    assert distance > 0.0999, f"Your answer is {distance:.3g} from theta. It must be 0.1 or more."
    said = f"Your answer {other} has a loss of {loss:.9g}, not {lowest}."
    if loss < lowest + 1e-3:
        said += " That is very near. Have you rounded it?"
    assert loss < lowest + 1e-8, said


@pytest.mark.question("another_minimiser")
def test_another_for_one_example(student):
    check_another(student, np.array([2.0, 4]), np.array([[1.0, 2]]), np.array([10.0]), lowest=0)
    check_another(
        student, np.array([1 / 3, 1 / 3]), np.array([[1.0, 8]]), np.array([3.0]), lowest=0
    )


@pytest.mark.question("another_minimiser")
def test_another_when_theta_is_not_the_shortest(student):
    X = np.array([[1.0, 3], [1, 3]])
    check_another(student, np.array([6.0, 0]), X, np.array([5.0, 7]), lowest=1)


@pytest.mark.question("another_minimiser")
def test_another_with_collinear_features(student):
    X = np.array([[1, 0, 1], [1, 1, 3], [1, 2, 5]])
    check_another(student, np.array([0.5, 2.5, 0]), X, np.array([1, 2, 6]), lowest=0.5)


@pytest.mark.question("uniqueness_quiz")
@pytest.mark.parametrize("part", ["same_x", "two_examples", "thermometers", "agreement"])
def test_uniqueness_quiz_has_the_right_form(student, part):
    """Only the form is checked here: the letter is the question."""
    as_choice(getattr(student, part)(), "abcde")


@pytest.mark.question("operation_counts")
def test_counts_for_two_features(student):
    assert_close(student.operation_counts(10, 2), (120, 27, 60))


@pytest.mark.question("operation_counts")
def test_counts_for_more_features_than_examples(student):
    assert_close(student.operation_counts(3, 9), (330, 1000, 60))


@pytest.mark.question("cheaper_method")
def test_cheaper_for_two_features(student):
    # The closed form costs 147, and a step 60.
    assert as_choice(student.cheaper_method(10, 2, 2), METHODS) == "descent", "120 is below 147."
    assert as_choice(student.cheaper_method(10, 2, 3), METHODS) == "closed", "180 is above 147."


@pytest.mark.question("cheaper_method")
def test_cheaper_for_many_features(student):
    # The closed form costs 1330, and a step 60.
    assert as_choice(student.cheaper_method(3, 9, 22), METHODS) == "descent", "1320 is below 1330."
    assert as_choice(student.cheaper_method(3, 9, 10), METHODS) == "descent", "600 is below 1330."
    assert as_choice(student.cheaper_method(3, 9, 23), METHODS) == "closed", "1380 is above 1330."


@pytest.mark.question("cheaper_method")
def test_cheaper_in_a_tie(student):
    assert as_choice(student.cheaper_method(4, 1, 2), METHODS) == "closed", "Both cost 32."


@pytest.mark.question("chord_gap")
def test_gap_a_quarter_of_the_way(student):
    a, b = np.array([1.0, 0]), np.array([5.0, 0])
    X, y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 1, 4])
    # The loss is 3 at a, 11 at b, and 2 at [2, 0].
    assert_close(student.chord_gap(a, b, 0.25, X, y), 3)
    assert_close(student.chord_gap(a / 3, b / 3, 0.25, X, y / 3), 1 / 3)


@pytest.mark.question("chord_gap")
def test_gap_with_two_integer_features(student):
    a, b = np.array([0.0, 0, 0]), np.array([1.0, 2, -1])
    X, y = np.array([[1, 1, 0], [1, 0, 2]]), np.array([1, 1])
    # The loss is 1 at a, 4 at b, and 1.25 halfway.
    assert_close(student.chord_gap(a, b, 0.5, X, y), 1.25)


@pytest.mark.question("chord_gap")
def test_no_gap_along_a_null_vector(student):
    a, b = np.array([2.0, 4]), np.array([10.0, 0])
    assert_close(student.chord_gap(a, b, 0.75, np.array([[1.0, 2]]), np.array([7.0])), 0)


@pytest.mark.question("rate_limit")
def test_limit_for_a_centred_feature(student):
    assert_close(student.rate_limit(np.array([[1.0, -2], [1, 0], [1, 2]])), 0.375)


@pytest.mark.question("rate_limit")
def test_limit_for_an_integer_feature(student):
    # The eigenvalues of [[4, 2], [2, 4]] are 2 and 6.
    X = np.array([[1, -1], [1, 1], [1, 1], [1, 1]])
    assert_close(student.rate_limit(X), 2 / 3)


@pytest.mark.question("rate_limit")
def test_limit_for_a_singular_matrix(student):
    # The eigenvalues are 0, 0 and 18.
    assert_close(student.rate_limit(np.array([[1.0, 2, 2], [1, 2, 2]])), 1 / 9)


def halving():
    """The best weights are [1, 2]. At a rate of 0.25 the gradient's length goes 10, 5, 2.5, ..."""
    return np.array([4.0, 6]), np.array([[1.0, -1], [1, 1]]), np.array([-1.0, 3])


@pytest.mark.question("descend_until")
def test_descent_stops_at_the_tolerance(student):
    assert_close(student.descend_until(*halving(), 0.25, 3.0, 100), ([1.75, 3], 2))
    assert_close(student.descend_until(*halving(), 0.25, 2.2, 100), ([1.375, 2.5], 3))


@pytest.mark.question("descend_until")
def test_descent_from_a_start_that_is_good_enough(student):
    assert_close(student.descend_until(*halving(), 0.25, 11.0, 100), ([4, 6], 0))


@pytest.mark.question("descend_until")
def test_descent_stops_when_the_length_equals_the_tolerance(student):
    # At this rate, one step lands exactly on the best weights.
    assert_close(student.descend_until(*halving(), 0.5, 0.0, 5), ([1, 2], 1))


@pytest.mark.question("descend_until")
def test_descent_runs_out_of_steps(student):
    assert_close(student.descend_until(*halving(), 0.25, 0.01, 1), ([2.5, 4], 1))
    assert_close(student.descend_until(*halving(), 0.25, 0.01, 0), ([4, 6], 0))
    assert_close(student.descend_until(*halving(), 1 / 3, 0.01, 1), ([2, 10 / 3], 1))


@pytest.mark.question("descend_until")
def test_descent_goes_on_above_the_limit(student):
    # Each step lands twice as far from [1, 2], on the other side.
    assert_close(student.descend_until(*halving(), 1.5, 0.01, 3), ([-23, -30], 3))


@pytest.mark.question("descend_until")
def test_descent_reaches_the_closed_form(student):
    X = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
    y = np.array([6, 2, 0, 0])
    # The gradient's length starts at 6 and halves each time: 6 / 2**26 is just below 1e-7.
    assert_close(student.descend_until(np.zeros(3), X, y, 0.25, 1e-7, 1000), ([2, 2, 1], 26))


@pytest.mark.question("method_quiz")
@pytest.mark.parametrize("part", ["doubling", "zero_gradient", "duplicates", "singular_descent"])
def test_method_quiz_has_the_right_form(student, part):
    """Only the form is checked here: the letter is the question."""
    as_choice(getattr(student, part)(), "abcde")
