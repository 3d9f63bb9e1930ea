"""Public checks, small enough to work by hand. Run them with:  python -m grader check

They carry no points. Hidden checks on other numbers and other sizes decide the mark.
Some answers have many decimals, such as thirds, so that a rounded result is noticed.
"""

import numpy as np
import pytest

from grader import as_array, assert_close


@pytest.mark.question("design_matrix")
def test_design_matrix_of_a_flat_vector(student):
    x = np.array([2, 5, 3])
    assert_close(student.design_matrix(x), [[1, 2], [1, 5], [1, 3]])


@pytest.mark.question("design_matrix")
def test_design_matrix_of_two_features(student):
    x = np.array([[0.5, 2], [3, -1], [6, 1.5], [0, 8]])
    assert_close(student.design_matrix(x), [[1, 0.5, 2], [1, 3, -1], [1, 6, 1.5], [1, 0, 8]])


@pytest.mark.question("design_matrix")
def test_design_matrix_of_one_column(student):
    x = np.array([[2.5], [-3], [0]])
    assert_close(student.design_matrix(x), [[1, 2.5], [1, -3], [1, 0]])


@pytest.mark.question("design_matrix")
def test_design_matrix_of_one_example(student):
    x = np.array([[3.0, 5, 8]])
    assert_close(student.design_matrix(x), [[1, 3, 5, 8]])
    assert_close(student.design_matrix(x / 3), [[1, 1, 5 / 3, 8 / 3]])


@pytest.mark.question("predict")
def test_predict_with_one_feature(student):
    theta = np.array([1.0, 2])
    X = np.array([[1.0, 0], [1, 2], [1, 5]])
    assert_close(student.predict(theta, X), [1, 5, 11])
    assert_close(student.predict(theta / 3, X), [1 / 3, 5 / 3, 11 / 3])


@pytest.mark.question("predict")
def test_predict_with_two_features(student):
    theta = np.array([2.0, -1, 3])
    X = np.array([[1.0, 2, 1], [1, 1, -2]])
    assert_close(student.predict(theta, X), [3, -5])


@pytest.mark.question("predict")
def test_predict_with_integer_data(student):
    theta = np.array([0.5, 1.5])
    X = np.array([[1, 2], [1, -2], [1, 6]])
    assert_close(student.predict(theta, X), [3.5, -2.5, 9.5])


@pytest.mark.question("mse")
def test_mse_with_one_feature(student):
    theta = np.array([1.0, 1])
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([2.0, 3, -2])
    # The residuals are -1, -1, 5.
    assert_close(student.mse(theta, X, y), 9)
    # Now they are -1, -1, 0.
    assert_close(student.mse(theta, X, np.array([2.0, 3, 3])), 2 / 3)


@pytest.mark.question("mse")
def test_mse_with_two_features(student):
    theta = np.array([1.0, 2, -1])
    X = np.array([[1.0, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1], [1, 2, 1]])
    y = np.array([0.0, 1, 2, -1, 3])
    # The residuals are 1, 2, -2, 3, 1.
    assert_close(student.mse(theta, X, y), 3.8)


@pytest.mark.question("mse")
def test_mse_with_integer_data(student):
    theta = np.array([0.5, 1.5])
    X = np.array([[1, -1], [1, 0], [1, 1], [1, 2]])
    y = np.array([1, 0, 2, 1])
    # The residuals are -2, 0.5, 0, 2.5.
    assert_close(student.mse(theta, X, y), 2.625)


@pytest.mark.question("mse_gradient")
def test_gradient_with_one_feature(student):
    theta = np.array([1.0, 1])
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([2.0, 3, -2])
    assert_close(student.mse_gradient(theta, X, y), [2, 6])
    assert_close(student.mse_gradient(theta, X, np.array([2.0, 3, 3])), [-4 / 3, -2 / 3])


@pytest.mark.question("mse_gradient")
def test_gradient_with_two_features(student):
    theta = np.array([1.0, 2, -1])
    X = np.array([[1.0, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1], [1, 2, 1]])
    y = np.array([0.0, 1, 2, -1, 3])
    assert_close(student.mse_gradient(theta, X, y), [2, 2.8, 0.8])


@pytest.mark.question("mse_gradient")
def test_gradient_with_integer_data(student):
    theta = np.array([0.5, 1.5])
    X = np.array([[1, -1], [1, 0], [1, 1], [1, 2]])
    y = np.array([1, 0, 2, 1])
    assert_close(student.mse_gradient(theta, X, y), [0.5, 3.5])


@pytest.mark.question("normal_equations")
def test_normal_equations_through_two_points(student):
    X = np.array([[1.0, 2], [1, 3]])
    y = np.array([8.0, 11])
    assert_close(student.normal_equations(X, y), [2, 3])


@pytest.mark.question("normal_equations")
def test_normal_equations_when_no_line_fits_exactly(student):
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([1.0, 2, 6])
    assert_close(student.normal_equations(X, y), [0.5, 2.5])
    assert_close(student.normal_equations(X, y / 3), [1 / 6, 5 / 6])


@pytest.mark.question("normal_equations")
def test_normal_equations_with_two_integer_features(student):
    X = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]])
    y = np.array([2, 3, -1, 2])
    assert_close(student.normal_equations(X, y), [1.5, 2, -2])


@pytest.mark.question("gradient_descent")
def test_descent_for_one_step(student):
    theta0 = np.array([1.0, 1])
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([2.0, 3, -2])
    # The gradient at the start is [2, 6].
    assert_close(student.gradient_descent(theta0, X, y, 0.1, 1), ([0.8, 0.4], [9, 5.88]))


@pytest.mark.question("gradient_descent")
def test_descent_for_no_steps(student):
    theta0 = np.array([1.0, 4 / 3])
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([2.0, 3, 3])
    # The residuals are -1, -2/3, 2/3.
    assert_close(student.gradient_descent(theta0, X, y, 0.1, 0), ([1, 4 / 3], [17 / 27]))


@pytest.mark.question("gradient_descent")
def test_descent_for_three_steps_with_two_integer_features(student):
    theta0 = np.array([10.0, -6, 9])
    X = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
    y = np.array([6, 2, 0, 0])
    # The best weights are [2, 2, 1], and each step covers a fifth of the way that is left.
    expected = ([6.096, -2.096, 5.096], [193, 123.88, 79.6432, 51.331648])
    assert_close(student.gradient_descent(theta0, X, y, 0.1, 3), expected)


@pytest.mark.question("gradient_descent")
def test_descent_goes_on_when_the_loss_has_settled(student):
    theta0 = np.array([1.0, 2])
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([1.0, 3, 5])
    # The start fits perfectly, so no step moves it.
    assert_close(student.gradient_descent(theta0, X, y, 0.1, 3), ([1, 2], [0, 0, 0, 0]), atol=1e-9)


@pytest.mark.question("gradient_descent")
def test_descent_goes_on_when_the_loss_rises(student):
    theta0 = np.array([0.0, 3])
    X = np.array([[1.0, -1], [1, -1], [1, 1], [1, 1]])
    y = np.array([-2.0, 0, 3, 3])
    # The rate is too large: each step lands twice as far from [1, 2], on the other side.
    expected = ([9, -6], [2.5, 8.5, 32.5, 128.5])
    assert_close(student.gradient_descent(theta0, X, y, 1.5, 3), expected)


@pytest.mark.question("covariance")
def test_covariance_of_three_points(student):
    x = np.array([2.0, 5, 8])
    y = np.array([1.0, 2, 9])
    assert_close(student.covariance(x, y), 8)
    assert_close(student.covariance(x, y / 3), 8 / 3)


@pytest.mark.question("covariance")
def test_covariance_can_be_negative(student):
    x = np.array([0.0, 1, 2, 3, 9])
    y = np.array([5.0, 3, 0, 3, -1])
    assert_close(student.covariance(x, y), -5.4)


@pytest.mark.question("covariance")
def test_covariance_of_integers(student):
    x = np.array([1, 2, 2, 5])
    y = np.array([0, 1, 3, 2])
    assert_close(student.covariance(x, y), 0.75)


@pytest.mark.question("variance")
def test_variance_of_three_values(student):
    assert_close(student.variance(np.array([2.0, 5, 8])), 6)
    assert_close(student.variance(np.array([1.0, 2, 3])), 2 / 3)


@pytest.mark.question("variance")
def test_variance_of_five_values(student):
    assert_close(student.variance(np.array([0.0, 1, 2, 3, 9])), 10)


@pytest.mark.question("variance")
def test_variance_of_integers(student):
    assert_close(student.variance(np.array([1, 2, 2, 5])), 2.25)


@pytest.mark.question("simple_regression")
def test_line_that_rises(student):
    x = np.array([1.0, 2, 3])
    y = np.array([3.0, 5, 10])
    assert_close(student.simple_regression(x, y), (-1, 3.5))


@pytest.mark.question("simple_regression")
def test_line_that_falls(student):
    x = np.array([0.0, 1, 2, 3, 9])
    y = np.array([5.0, 3, 0, 3, -1])
    assert_close(student.simple_regression(x, y), (3.62, -0.54))


@pytest.mark.question("simple_regression")
def test_line_through_integer_data(student):
    x = np.array([1, 2, 2, 5])
    y = np.array([0, 1, 3, 2])
    assert_close(student.simple_regression(x, y), (2 / 3, 1 / 3))


@pytest.mark.question("worked_example")
def test_worked_example_has_the_right_form(student):
    """Only the form is checked here: the numbers are the question."""
    answer = student.worked_example()
    assert isinstance(answer, dict), "Return a dictionary with the keys cov, var, theta0, theta1."
    for key in ("cov", "var", "theta0", "theta1"):
        assert key in answer, f"The dictionary has no key {key!r}."
        assert np.isfinite(as_array(answer[key], ())), f"The value of {key!r} must be a number."
