"""Public checks, most of them small enough to work by hand. Run them with:  python -m grader check

They carry no points. Hidden checks on other numbers and other sizes decide the mark.
Some answers have many decimals, such as thirds, so that a rounded result is noticed.
"""

import numpy as np
import pytest

from grader import as_array, assert_close


def housing():
    """All twelve features, and the price."""
    numbers = np.genfromtxt("housing.csv", delimiter=",")[1:]
    return numbers[:, :12], numbers[:, 12]


def one_feature():
    """The residuals are -1, 1, -3, -1."""
    return np.array([1.0, 2]), np.array([[0.0], [1], [2], [3]]), np.array([2.0, 2, 8, 8])


def two_integer_features():
    """The residuals are 2.5, 3.5, -1.5, 1.5, -1.5. The mean of y is 2 and its variance 2."""
    x = np.array([[1, 0], [3, 1], [0, 1], [2, 0], [2, 2]])
    return np.array([0.5, 2, -1]), x, np.array([0, 2, 1, 3, 4])


def three_candidates():
    """The columns' correlations with y are 0.8, 0.6 and -1."""
    x = np.array([[1.0, 30, 7], [3, 70, 3], [4, 40, 4], [5, 10, 5], [7, 50, 1]])
    return x, np.array([5.0, 13, 11, 9, 17])


@pytest.mark.question("load_columns")
def test_load_two_columns(student):
    table = as_array(student.load_columns("housing.csv", ["MEDV", "RM"]), (506, 2))
    assert_close(table[[0, 1, -1]], [[24, 6.575], [21.6, 6.421], [11.9, 6.03]])
    table = as_array(student.load_columns("housing.csv", ["RM", "CRIM"]), (506, 2))
    assert_close(table[0], [6.575, 0.00632])


@pytest.mark.question("load_columns")
def test_load_three_columns(student):
    table = as_array(student.load_columns("housing.csv", ["TAX", "ZN", "PTRATIO"]), (506, 3))
    assert_close(table[[0, -1]], [[296, 18, 15.3], [273, 0, 21]])


@pytest.mark.question("split")
def test_split_five_rows(student):
    x = np.array([[1.0], [2], [3], [4], [5]])
    y = np.array([10.0, 20, 30, 40, 50])
    expected = (np.array([[4], [1], [5]]), np.array([[3], [2]]), [40, 10, 50], [30, 20])
    assert_close(student.split(x, y, np.array([3, 0, 4, 2, 1]), 3), expected)
    thirds = tuple(np.divide(part, 3) for part in expected)
    assert_close(student.split(x / 3, y / 3, np.array([3, 0, 4, 2, 1]), 3), thirds)


@pytest.mark.question("split")
def test_split_with_one_test_row(student):
    x = np.array([[1, 2], [3, 4], [5, 6], [7, 8]])
    y = np.array([0.5, 1.5, 2.5, 3.5])
    expected = (np.array([[5, 6], [7, 8], [3, 4]]), np.array([[1, 2]]), [2.5, 3.5, 1.5], [0.5])
    assert_close(student.split(x, y, np.array([2, 3, 1, 0]), 3), expected)


@pytest.mark.question("standardise")
def test_standardise_one_feature(student):
    x_train, x_other = np.array([[1.0], [5]]), np.array([[7.0]])
    assert_close(student.standardise(x_train, x_other), ([[-1], [1]], [[2]]))
    assert_close(student.standardise(np.array([[2.0], [8]]), x_other), ([[-1], [1]], [[2 / 3]]))


@pytest.mark.question("standardise")
def test_standardise_two_integer_features(student):
    x_train = np.array([[1, 0], [3, 0], [4, 0], [5, 0], [7, 50]])
    x_other = np.array([[8, 20], [3, 70], [4, 30]])
    # The means are 4 and 10, and the standard deviations 2 and 20.
    z_train = [[-1.5, -0.5], [-0.5, -0.5], [0, -0.5], [0.5, -0.5], [1.5, 2]]
    z_other = [[2, 0.5], [-0.5, 3], [0, 1]]
    assert_close(student.standardise(x_train, x_other), (z_train, z_other))


@pytest.mark.question("standardise")
def test_standardise_a_constant_column_and_a_narrow_one(student):
    x_train, x_other = np.array([[3, 0.01], [3, 0.05]]), np.array([[7, 0.04]])
    assert_close(student.standardise(x_train, x_other), ([[0, -1], [0, 1]], [[4, 0.5]]))


@pytest.mark.question("correlation")
def test_correlation_of_five_points(student):
    x, y = np.array([1.0, 3, 4, 5, 7]), np.array([5.0, 13, 11, 9, 17])
    assert_close(student.correlation(x, y), 0.8)
    x, y = np.array([0.0, 0, 0, 4]), np.array([4.0, 0, 4, 4])
    assert_close(student.correlation(x, y), 1 / 3)


@pytest.mark.question("correlation")
def test_correlation_can_be_negative(student):
    assert_close(student.correlation(np.array([1, 2, 3]), np.array([6, 2, 4])), -0.5)


@pytest.mark.question("select_features")
def test_select_two_of_three(student):
    assert_close(student.select_features(*three_candidates(), 2), [2, 0])


@pytest.mark.question("select_features")
def test_select_all_three(student):
    assert_close(student.select_features(*three_candidates(), 3), [2, 0, 1])


@pytest.mark.question("select_features")
def test_select_with_a_tie(student):
    x, y = three_candidates()
    # The correlations are now 0.8, 0.6 and 0.8.
    chosen = as_array(student.select_features(x[:, [0, 1, 0]], y, 2), (2,))
    assert set(chosen) == {0, 2}, "Columns 0 and 2 tie for strongest. Return both, in either order."


@pytest.mark.question("line_from_summary")
def test_summary_of_a_rising_line(student):
    assert_close(student.line_from_summary(0.8, 4.0, 11.0, 2.0, 4.0), (4.6, 1.6))
    assert_close(student.line_from_summary(0.5, 4.0, 2.0, 3.0, 2.0), (2 / 3, 1 / 3))


@pytest.mark.question("line_from_summary")
def test_summary_of_a_falling_line(student):
    assert_close(student.line_from_summary(-0.5, 10.0, 3.0, 4.0, 2.0), (5.5, -0.25))


@pytest.mark.question("simple_regression")
def test_line_through_five_points(student):
    x, y = np.array([1.0, 3, 4, 5, 7]), np.array([5.0, 13, 11, 9, 17])
    assert_close(student.simple_regression(x, y), (4.6, 1.6))


@pytest.mark.question("simple_regression")
def test_line_through_integer_data(student):
    x, y = np.array([1, 2, 2, 5]), np.array([0, 1, 3, 2])
    assert_close(student.simple_regression(x, y), (2 / 3, 1 / 3))


@pytest.mark.question("simple_regression")
def test_line_of_price_on_lstat(student):
    x, y = housing()
    assert_close(student.simple_regression(x[:, 11], y), (34.5538, -0.9500), atol=1e-4)


@pytest.mark.question("multiple_regression")
def test_fit_two_integer_features(student):
    x, y = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]), np.array([2, 3, -1, 2])
    assert_close(student.multiple_regression(x, y), [1.5, 2, -2])


@pytest.mark.question("multiple_regression")
def test_fit_one_feature(student):
    x, y = np.array([[0.0], [1], [2]]), np.array([1.0, 2, 6])
    assert_close(student.multiple_regression(x, y), [0.5, 2.5])
    assert_close(student.multiple_regression(x, y / 3), [1 / 6, 5 / 6])


@pytest.mark.question("multiple_regression")
def test_fit_correlated_features(student):
    x, y = np.array([[0.0, 0], [1, 1], [2, 1], [3, 3]]), np.array([1.0, 2, 5, 4])
    # These four points lie exactly on a plane.
    assert_close(student.multiple_regression(x, y), [1, 3, -2])


@pytest.mark.question("residuals")
def test_residuals_with_one_feature(student):
    assert_close(student.residuals(*one_feature()), [-1, 1, -3, -1])
    theta, x, y = one_feature()
    assert_close(student.residuals(theta / 3, x, y / 3), [-1 / 3, 1 / 3, -1, -1 / 3])


@pytest.mark.question("residuals")
def test_residuals_with_two_integer_features(student):
    assert_close(student.residuals(*two_integer_features()), [2.5, 3.5, -1.5, 1.5, -1.5])


@pytest.mark.question("mse")
def test_mse_with_one_feature(student):
    assert_close(student.mse(*one_feature()), 3)
    theta, x, y = one_feature()
    assert_close(student.mse(theta / 3, x, y / 3), 1 / 3)


@pytest.mark.question("mse")
def test_mse_with_two_integer_features(student):
    assert_close(student.mse(*two_integer_features()), 5.05)


@pytest.mark.question("r_squared")
def test_r_squared_with_one_feature(student):
    assert_close(student.r_squared(*one_feature()), 2 / 3)


@pytest.mark.question("r_squared")
def test_r_squared_can_be_negative(student):
    assert_close(student.r_squared(*two_integer_features()), -1.525)


@pytest.mark.question("descent_path")
def test_path_of_one_step(student):
    assert_close(student.descent_path(*one_feature(), 0.1, 1), [[1, 2], [1.2, 2.4]])
    assert_close(student.descent_path(*one_feature(), 1 / 6, 1), [[1, 2], [4 / 3, 8 / 3]])


@pytest.mark.question("descent_path")
def test_path_of_no_steps(student):
    assert_close(student.descent_path(*one_feature(), 0.1, 0), [[1, 2]])


@pytest.mark.question("descent_path")
def test_path_of_three_steps_with_two_integer_features(student):
    start = np.array([10.0, -6, 9])
    x, y = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]), np.array([6, 2, 0, 0])
    # The best weights are [2, 2, 1], and each step covers half of the way that is left.
    expected = [[10, -6, 9], [6, -2, 5], [4, 0, 3], [3, 1, 2]]
    assert_close(student.descent_path(start, x, y, 0.25, 3), expected)


@pytest.mark.question("predict_new")
def test_predict_two_new_rows(student):
    x_train, x_new = np.array([[1.0], [5]]), np.array([[7.0], [2]])
    assert_close(student.predict_new(np.array([20.0, 3]), x_train, x_new), [26, 18.5])
    assert_close(student.predict_new(np.array([1.0, 1 / 3]), x_train, x_new), [5 / 3, 5 / 6])


@pytest.mark.question("predict_new")
def test_predict_one_new_row_of_integers(student):
    x_train = np.array([[1, 0], [3, 0], [4, 0], [5, 0], [7, 50]])
    # The new row standardises to [2, 0.5].
    assert_close(student.predict_new(np.array([10.0, 3, -1]), x_train, np.array([[8, 20]])), [15.5])


@pytest.mark.question("pipeline")
def test_pipeline_on_seven_rows(student):
    x = np.array([[0.0, 6], [30, 1], [70, 3], [100, 4], [40, 4], [10, 5], [50, 7]])
    y = np.array([3.0, 5, 13, 23, 11, 9, 17])
    # On the training rows the correlations are 0.6 and 0.8. The test residuals are 11.2 and -12.
    expected = {
        "columns": [1],
        "theta": [11, 3.2],
        "train_mse": 5.76,
        "test_mse": 134.72,
        "test_r2": -0.3472,
    }
    assert_close(student.pipeline(x, y, np.array([1, 2, 4, 5, 6, 0, 3]), 5, 1), expected)
    expected |= {"theta": [11 / 9, 3.2 / 9], "train_mse": 5.76 / 81, "test_mse": 134.72 / 81}
    assert_close(student.pipeline(x, y / 9, np.array([1, 2, 4, 5, 6, 0, 3]), 5, 1), expected)


@pytest.mark.question("pipeline")
def test_pipeline_on_every_fifth_tract(student):
    expected = {
        "columns": [11, 5, 2],
        "theta": [21.9475, -6.4466, 3.2419, 0.5031],
        "train_mse": 24.6522,
        "test_mse": 19.7297,
        "test_r2": 0.3966,
    }
    x, y = housing()
    order = np.arange(102) * 5 % 102
    assert_close(student.pipeline(x[::5], y[::5], order, 80, 3), expected, atol=1e-4)
