"""Public checks, small enough to work by hand. Run them with:  python -m grader check

They carry no points. Hidden checks on other numbers and other sizes decide the mark.
Some answers have many decimals, such as thirds, so that a rounded result is noticed.
"""

import numpy as np
import pytest

from grader import assert_close, count_lines

LOOPS = "It runs more lines of Python on more examples, so it still loops over them."


def floats(values):
    return np.array(values, dtype=float)


def three_outputs(point):
    a, b = np.ravel(point)
    return floats([a * b, a**2, 5 * b])


def two_outputs(point):
    a, b = np.ravel(point)
    return floats([a**3 + b, a * b**2])


def one_output(point):
    a, b, c = np.ravel(point)
    return floats([a * b - 2 * c])


def three_outputs_with_jacobian(point):
    a, b = np.ravel(point)
    return three_outputs(point), floats([[b, a], [2 * a, 0], [0, 5]])


def two_outputs_with_jacobian(point):
    a, b = np.ravel(point)
    return two_outputs(point), floats([[3 * a**2, 1], [b**2, 2 * a * b]])


def three_squares_with_gradient(z):
    a, b, c = np.ravel(z)
    return a * a + b * b + c * c, floats([2 * a, 2 * b, 2 * c])


def product_with_gradient(z):
    a, b = np.ravel(z)
    return a * b, floats([b, a])


@pytest.mark.question("inner_product")
def test_inner_product_of_three_entries(student):
    u = floats([1, 2, 3])
    v = floats([4, -5, 6])
    expected = 12
    assert_close(student.inner_product(u, v), expected)


@pytest.mark.question("inner_product")
def test_inner_product_can_be_negative(student):
    u = floats([0.5, -2])
    v = floats([3, 4])
    expected = -6.5
    assert_close(student.inner_product(u, v), expected)
    assert_close(student.inner_product(u, v / 3), -6.5 / 3)


@pytest.mark.question("outer_product")
def test_outer_product_of_different_lengths(student):
    u = floats([1, 2])
    v = floats([3, 4, -5])
    expected = [[3, 4, -5], [6, 8, -10]]
    assert_close(student.outer_product(u, v), expected)


@pytest.mark.question("outer_product")
def test_outer_product_of_equal_lengths(student):
    u = floats([0.5, -2])
    v = floats([3, 4])
    expected = [[1.5, 2], [-6, -8]]
    assert_close(student.outer_product(u, v), expected)
    assert_close(student.outer_product(u, v / 3), [[0.5, 2 / 3], [-2, -8 / 3]])


@pytest.mark.question("l1_norm")
def test_l1_norm_of_mixed_signs(student):
    x = floats([3, -12, 4])
    expected = 19
    assert_close(student.l1_norm(x), expected)


@pytest.mark.question("l1_norm")
def test_l1_norm_of_fractions(student):
    x = floats([-1.5, 2])
    expected = 3.5
    assert_close(student.l1_norm(x), expected)
    assert_close(student.l1_norm(x / 3), 3.5 / 3)


@pytest.mark.question("l2_norm")
def test_l2_norm_of_mixed_signs(student):
    x = floats([3, -12, 4])
    expected = 13
    assert_close(student.l2_norm(x), expected)


@pytest.mark.question("l2_norm")
def test_l2_norm_of_fractions(student):
    x = floats([-1.5, 2])
    expected = 2.5
    assert_close(student.l2_norm(x), expected)
    assert_close(student.l2_norm(x / 3), 2.5 / 3)


@pytest.mark.question("linf_norm")
def test_linf_norm_of_mixed_signs(student):
    x = floats([3, -12, 4])
    expected = 12
    assert_close(student.linf_norm(x), expected)


@pytest.mark.question("linf_norm")
def test_linf_norm_of_negative_entries(student):
    x = floats([-2.5, -1])
    expected = 2.5
    assert_close(student.linf_norm(x), expected)
    assert_close(student.linf_norm(x / 3), 2.5 / 3)


@pytest.mark.question("linf_norm")
def test_linf_norm_with_the_largest_last(student):
    x = floats([-0.5, 0.25, 0.75])
    expected = 0.75
    assert_close(student.linf_norm(x), expected)


@pytest.mark.question("numerical_jacobian")
def test_numerical_jacobian_of_three_outputs(student):
    x = floats([2, 3])
    expected = [[3, 2], [4, 0], [0, 5]]
    assert_close(student.numerical_jacobian(three_outputs, x, 0.5), expected)


@pytest.mark.question("numerical_jacobian")
def test_numerical_jacobian_uses_the_given_step(student):
    # The true derivative of a**3 at 1 is 3, but with this step the estimate is 3.0625.
    x = floats([1, 2])
    expected = [[3.0625, 1], [4, 4]]
    assert_close(student.numerical_jacobian(two_outputs, x, 0.25), expected)


@pytest.mark.question("numerical_jacobian")
def test_numerical_jacobian_of_one_output(student):
    x = floats([2, 3, 1])
    expected = [[3, 2, -2]]
    assert_close(student.numerical_jacobian(one_output, x, 0.125), expected)
    assert_close(student.numerical_jacobian(one_output, x / 3, 0.125), [[1, 2 / 3, -2]])


@pytest.mark.question("linear_form")
def test_linear_form_of_three_entries(student):
    w = floats([2, -1, 3])
    x = floats([1, 4, 2])
    expected = (4, floats([2, -1, 3]))
    assert_close(student.linear_form(w, x), expected)


@pytest.mark.question("linear_form")
def test_linear_form_of_fractions(student):
    w = floats([0.5, -1.5])
    x = floats([3, 2])
    expected = (-1.5, floats([0.5, -1.5]))
    assert_close(student.linear_form(w, x), expected)
    assert_close(student.linear_form(w / 9, x), (-1 / 6, w / 9))


@pytest.mark.question("linear_map")
def test_linear_map_of_a_wide_matrix(student):
    A = floats([[1, 2, 0], [-1, 3, 4]])
    x = floats([2, 1, -1])
    expected = (floats([4, -3]), floats([[1, 2, 0], [-1, 3, 4]]))
    assert_close(student.linear_map(A, x), expected)


@pytest.mark.question("linear_map")
def test_linear_map_of_a_square_matrix(student):
    A = floats([[0.5, 2], [-1, 3]])
    x = floats([3, 2])
    expected = (floats([5.5, 3]), floats([[0.5, 2], [-1, 3]]))
    assert_close(student.linear_map(A, x), expected)
    assert_close(student.linear_map(A, x / 3), (floats([5.5 / 3, 1]), A))


@pytest.mark.question("squared_norm")
def test_squared_norm_of_three_entries(student):
    x = floats([3, -1, 2])
    expected = (14, floats([6, -2, 4]))
    assert_close(student.squared_norm(x), expected)
    assert_close(student.squared_norm(x / 3), (14 / 9, floats([2, -2 / 3, 4 / 3])))


@pytest.mark.question("squared_norm")
def test_squared_norm_of_fractions(student):
    x = floats([-0.25, 1.5])
    expected = (2.3125, floats([-0.5, 3]))
    assert_close(student.squared_norm(x), expected)


@pytest.mark.question("quadratic_form")
def test_quadratic_form_of_two_entries(student):
    A = floats([[1, 4], [-2, 3]])
    x = floats([2, 1])
    expected = (11, floats([6, 10]))
    assert_close(student.quadratic_form(A, x), expected)
    assert_close(student.quadratic_form(A, x / 3), (11 / 9, floats([2, 10 / 3])))


@pytest.mark.question("quadratic_form")
def test_quadratic_form_of_three_entries(student):
    A = floats([[1, 2, 0], [0, -1, 3], [1, 0, 0.5]])
    x = floats([1, -1, 3])
    expected = (-3.5, floats([3, 13, 1]))
    assert_close(student.quadratic_form(A, x), expected)


@pytest.mark.question("symmetric_form")
def test_symmetric_form_of_two_entries(student):
    S = floats([[2, -1], [-1, 3]])
    x = floats([1, 2])
    expected = (10, floats([0, 10]))
    assert_close(student.symmetric_form(S, x), expected)


@pytest.mark.question("symmetric_form")
def test_symmetric_form_of_three_entries(student):
    S = floats([[1, 2, 0], [2, -1, 1], [0, 1, 0.5]])
    x = floats([1, -1, 3])
    expected = (-5.5, floats([-2, 12, 1]))
    assert_close(student.symmetric_form(S, x), expected)
    assert_close(student.symmetric_form(S, x / 3), (-5.5 / 9, floats([-2 / 3, 4, 1 / 3])))


@pytest.mark.question("chain_rule")
def test_chain_rule_through_three_outputs(student):
    x = floats([2, 3])
    expected = (277, floats([68, 174]))
    assert_close(
        student.chain_rule(three_squares_with_gradient, three_outputs_with_jacobian, x), expected
    )


@pytest.mark.question("chain_rule")
def test_chain_rule_through_a_square_jacobian(student):
    # Here z = [3, 4], the Jacobian is [[3, 1], [4, 4]] and the gradient of h is [4, 3].
    x = floats([1, 2])
    expected = (12, floats([24, 16]))
    assert_close(student.chain_rule(product_with_gradient, two_outputs_with_jacobian, x), expected)
    # Now z = [4/3, 1/9], the Jacobian is [[3, 1], [1/9, 2/3]] and the gradient of h is [1/9, 4/3].
    x = floats([1, 1 / 3])
    expected = (4 / 27, floats([13 / 27, 1]))
    assert_close(student.chain_rule(product_with_gradient, two_outputs_with_jacobian, x), expected)


@pytest.mark.question("mse_chain")
def test_mse_chain_with_one_feature(student):
    theta = floats([1, 1])
    X = floats([[1, 0], [1, 1], [1, 2], [1, 3]])
    y = floats([2, 0, 2, 0])
    expected = (floats([-0.5, 1, 0.5, 2]), floats([[1, 0], [1, 1], [1, 2], [1, 3]]), floats([3, 8]))
    assert_close(student.mse_chain(theta, X, y), expected)
    expected = (floats([-1 / 6, 1 / 3, 1 / 6, 2 / 3]), X, floats([1, 8 / 3]))
    assert_close(student.mse_chain(theta / 3, X, y / 3), expected)


@pytest.mark.question("mse_chain")
def test_mse_chain_with_two_features(student):
    theta = floats([1, 2, -1])
    X = floats([[1, 2, 0], [1, -1, 1], [1, 0, 3]])
    y = floats([2, 4, -3.5])
    expected = (floats([2, -4, 1]), floats([[1, 2, 0], [1, -1, 1], [1, 0, 3]]), floats([-1, 8, -1]))
    assert_close(student.mse_chain(theta, X, y), expected)


@pytest.mark.question("expanded_loss")
def test_expanded_loss_with_one_feature(student):
    theta = floats([1, 1])
    XtX = floats([[4, 6], [6, 14]])
    Xty = floats([4, 4])
    expected = (5.5, floats([3, 8]))
    assert_close(student.expanded_loss(theta, XtX, Xty, 8.0, 4), expected)
    expected = (5.5 / 9, floats([1, 8 / 3]))
    assert_close(student.expanded_loss(theta / 3, XtX, Xty / 3, 8 / 9, 4), expected)


@pytest.mark.question("expanded_loss")
def test_expanded_loss_with_two_features(student):
    # From X = [[1, 1, 0], [1, 0, 1], [1, 2, 1], [1, -1, 2], [1, 0, 0]] and y = [2, 1, 1, 0, 0].
    theta = floats([1, 2, -1])
    XtX = floats([[5, 2, 4], [2, 6, 0], [4, 0, 6]])
    Xty = floats([4, 4, 2])
    expected = (4.2, floats([0.4, 4, -1.6]))
    assert_close(student.expanded_loss(theta, XtX, Xty, 6.0, 5), expected)


@pytest.mark.question("weighted_mse")
def test_weighted_mse_with_one_feature(student):
    theta = floats([1, 1])
    X = floats([[1, 0], [1, 1], [1, 2], [1, 3]])
    y = floats([2, 0, 2, 0])
    c = floats([2, 1, 4, 0.5])
    expected = 4.5
    assert_close(student.weighted_mse(theta, X, y, c), expected)


@pytest.mark.question("weighted_mse")
def test_weighted_mse_with_two_features(student):
    theta = floats([1, 2, -1])
    X = floats([[1, 2, 0], [1, -1, 1], [1, 0, 3]])
    y = floats([2, 0, -3])
    c = floats([1, 0.5, 4])
    expected = 5
    assert_close(student.weighted_mse(theta, X, y, c), expected)
    assert_close(student.weighted_mse(theta, X, y, c / 3), 5 / 3)


@pytest.mark.question("weighted_mse")
def test_weighted_mse_has_no_loop(student):
    theta, X, y, c = (
        floats([1, 1]),
        floats([[1, 0], [1, 1], [1, 2], [1, 3]]),
        floats([2, 0, 2, 0]),
        floats([2, 1, 4, 0.5]),
    )
    few = count_lines(student.weighted_mse, theta, X, y, c)
    many = count_lines(
        student.weighted_mse, theta, np.tile(X, (50, 1)), np.tile(y, 50), np.tile(c, 50)
    )
    assert many <= few + 100, LOOPS


@pytest.mark.question("weighted_gram")
def test_weighted_gram_with_one_feature(student):
    X = floats([[1, 0], [1, 1], [1, 2], [1, 3]])
    c = floats([2, 1, 4, 0.5])
    expected = [[7.5, 10.5], [10.5, 21.5]]
    assert_close(student.weighted_gram(X, c), expected)


@pytest.mark.question("weighted_gram")
def test_weighted_gram_with_two_features(student):
    X = floats([[1, 2, 0], [1, -1, 1], [1, 0, 3]])
    c = floats([1, 2, 3])
    expected = [[6, 0, 11], [0, 6, -2], [11, -2, 29]]
    assert_close(student.weighted_gram(X, c), expected)
    assert_close(student.weighted_gram(X, c / 3), np.divide(expected, 3))


@pytest.mark.question("weighted_gram")
def test_weighted_gram_has_no_loop(student):
    X, c = floats([[1, 0], [1, 1], [1, 2], [1, 3]]), floats([2, 1, 4, 0.5])
    few = count_lines(student.weighted_gram, X, c)
    many = count_lines(student.weighted_gram, np.tile(X, (50, 1)), np.tile(c, 50))
    assert many <= few + 100, LOOPS
