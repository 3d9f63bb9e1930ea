"""Known mistakes: small wrong answers, recognised by how they behave.

A student sees a hint whenever their function behaves like the one beneath it, however they spelt
it. So a hint first says what is true of the behaviour, and only then suggests a cause. Where one
slip has several behaviours, its variants share one decorator.
"""

import linear_regression as reference
import numpy as np

from grader import mistake

# Probes, for mistakes that raise on every case: inputs that such code does accept.
THETA = np.array([2.0, -1.0, 3.0])
Y = np.array([1.0, -2.0, 5.0])
SQUARE = np.array([[1.0, 2.0, 0.0], [1.0, -1.0, 3.0], [1.0, 4.0, 2.0]])
WITHOUT_ONES = np.array([[2.0, 0.5], [-1.0, 3.0], [4.0, 2.0]])

ONES_AGAIN = (
    "Your function treats X as if it had no column of ones. A capital X already has one, first, "
    "and theta[0] is its weight. Only design_matrix adds it."
)
WRONG_ORDER = (
    "Your predictions pair theta with the columns of X, which only fits when X is square. Each "
    "prediction comes from one row. Check the order of the product, and of any arguments you pass."
)
ONE_FEATURE = (
    "This is right for one feature only. X can have any number of columns, with one weight for "
    "each. Can you write it without naming theta[0] and theta[1] separately?"
)
INTEGERS = (
    "This works on floats but not on integer data. An integer array cannot store a fraction, and "
    "a copy of it is an integer array too. Where do you put a fraction into one?"
)
CHANGES_DATA = (
    "Your function writes into the caller's data. Operators such as -= change an array in place. "
    "Keep the deviations from the mean in a new array."
)
SKIPS_A_ROW = (
    "One example, the first or the last, is left out of the sum. Python counts from 0 and a range "
    "stops before its end: which indices does your loop visit?"
)
FIRST_ROW = (
    "Only the first example counts towards your result. Is the return inside the loop, or is an "
    "index stuck at 0?"
)
LAST_ROW = (
    "Only the last example counts towards your result. Does your loop add to the total each time "
    "round, or replace it?"
)
DIVIDES_TWICE = (
    "Your result is N times too small, as if divided by N twice. A mean has already divided by N."
)


def residuals(theta, X, y):
    return X @ theta - y


def squared_error(theta, X, y):
    return np.sum(residuals(theta, X, y) ** 2)


def all_differences(theta, X, y):
    """What a column of predictions minus a flat y broadcasts to: shape (N, N)."""
    return (X @ theta)[:, None] - y


def as_columns(x):
    return x.reshape(len(x), -1)


def deviations(x):
    return x - np.mean(x)


# design_matrix


@mistake(
    "design_matrix",
    "ones_last",
    hint="The ones are in the last column. This course puts them first, so that theta[0] is the "
    "intercept.",
    credit=0.5,
)
def design_ones_last(x):
    return np.column_stack([x, np.ones(len(x))])


design_transposed = mistake(
    "design_matrix",
    "transposed",
    hint="Your matrix has one column per example, with the ones along the top. It needs one row "
    "per example, with the ones down the left.",
)


@design_transposed
def design_transposed_always(x):
    return reference.design_matrix(x).T


@design_transposed
def design_transposed_flat_only(x):
    return np.vstack([np.ones(len(x)), x])


design_no_ones = mistake(
    "design_matrix",
    "no_ones",
    hint="The features come back with no column of ones, so the intercept has nothing to "
    "multiply. If you build a new array, is that the one you return?",
)


@design_no_ones
def design_no_ones_as_columns(x):
    return as_columns(x)


@design_no_ones
def design_no_ones_as_given(x):
    return x


@mistake(
    "design_matrix",
    "zeros_column",
    hint="The first column holds zeros. It multiplies the intercept: what must it hold for the "
    "intercept to reach every prediction?",
    credit=0.25,
)
def design_zeros_column(x):
    return np.column_stack([np.zeros(len(x)), x])


@mistake(
    "design_matrix",
    "needs_a_matrix",
    hint="This works when x has shape (N, D) but fails on a flat x of shape (N,), which has no "
    "second axis. Treat a flat x as N examples of one feature.",
    credit=0.5,
)
def design_needs_a_matrix(x):
    return np.hstack([np.ones((len(x), 1)), x])


design_one_feature_only = mistake(
    "design_matrix",
    "one_feature_only",
    hint="This works for one feature, but not when x has shape (N, D) with several. Such an x "
    "already has its columns: keep all of them as they are.",
)


@design_one_feature_only
def design_one_feature_only_flat(x):
    return np.vstack([np.ones(len(x)), x]).T


@design_one_feature_only
def design_one_feature_only_reshaped(x):
    return np.hstack([np.ones((len(x), 1)), x.reshape(-1, 1)])


@design_one_feature_only
def design_one_feature_only_flattened(x):
    return reference.design_matrix(x.ravel())


@design_one_feature_only
def design_one_feature_only_first_column(x):
    return reference.design_matrix(as_columns(x)[:, 0])


@design_one_feature_only
def design_one_feature_only_assigned(x):
    X = np.ones((len(x), 2))
    X[:, 1] = x
    return X


@mistake(
    "design_matrix",
    "vector_as_row",
    hint="A flat x is being read as one example with N features. It is N examples with one "
    "feature, so it should become a column, not a row.",
    credit=0.5,
)
def design_vector_as_row(x):
    return reference.design_matrix(np.atleast_2d(x))


design_joined_end_to_end = mistake(
    "design_matrix",
    "joined_end_to_end",
    hint="The ones and the features are joined end to end in one flat vector. They should stand "
    "side by side, as the columns of a matrix. Check the shapes that you join, and along "
    "which axis.",
)


@design_joined_end_to_end
def design_joined_end_to_end_flat_only(x):
    return np.concatenate([np.ones(len(x)), x])


@design_joined_end_to_end
def design_joined_end_to_end_appended(x):
    return np.append(np.ones(len(x)), x)


@design_joined_end_to_end
def design_joined_end_to_end_single_one(x):
    return np.append(1, x)


@design_joined_end_to_end
def design_joined_end_to_end_by_dimension(x):
    return np.append(np.ones(len(x)), x) if x.ndim == 1 else reference.design_matrix(x)


design_row_of_ones = mistake(
    "design_matrix",
    "row_of_ones",
    hint="The ones are added as extra rows. The number of examples should stay the same, and "
    "each should gain one feature. Which axis is that?",
)


@design_row_of_ones
def design_row_of_ones_inserted(x):
    return np.insert(x, 0, 1, axis=0)


@design_row_of_ones
def design_row_of_ones_stacked(x):
    return np.insert(as_columns(x), 0, 1, axis=0)


@design_row_of_ones
def design_row_of_ones_column_on_top(x):
    return np.vstack([np.ones((len(x), 1)), as_columns(x)])


design_overwrites_first_feature = mistake(
    "design_matrix",
    "overwrites_first_feature",
    hint="The ones replace the first feature. They need a column of their own, so the result is "
    "one column wider than x.",
)


@design_overwrites_first_feature
def design_overwrites_first_feature_any_shape(x):
    X = as_columns(x).copy()
    X[:, 0] = 1
    return X


@design_overwrites_first_feature
def design_overwrites_first_feature_matrix_only(x):
    X = x.copy()
    X[:, 0] = 1
    return X


@mistake(
    "design_matrix",
    "block_of_ones",
    hint="You add a column of ones for every feature. There is one intercept, so one such column "
    "is enough, whatever D is.",
)
def design_block_of_ones(x):
    return np.hstack([np.ones_like(as_columns(x)), as_columns(x)])


@mistake(
    "design_matrix",
    "truncated",
    hint="The features have lost their fractional parts. An integer array drops them without "
    "warning: what type is the array that you fill?",
    credit=0.5,
)
def design_truncated(x):
    return reference.design_matrix(x).astype(int)


# predict


@mistake(
    "predict",
    "elementwise",
    hint="Each feature is multiplied by its weight, but the products are never added up, so you "
    "return a matrix. In NumPy, * works entry by entry. Which operator is the matrix "
    "product?",
)
def predict_elementwise(theta, X):
    return X * theta


@mistake(
    "predict",
    "ones_added_again",
    hint=ONES_AGAIN,
    credit=0.25,
    family="ones_added_again",
    probes=[(THETA, WITHOUT_ONES)],
)
def predict_ones_added_again(theta, X):
    return reference.design_matrix(X) @ theta


@mistake("predict", "wrong_order", hint=WRONG_ORDER, probes=[(THETA, SQUARE)])
def predict_wrong_order(theta, X):
    return theta @ X


@mistake(
    "predict",
    "no_intercept",
    hint="Every prediction is missing theta[0]. The column of ones is there so that the "
    "intercept is treated like any other weight: use all the columns.",
    credit=0.25,
)
def predict_no_intercept(theta, X):
    return X[:, 1:] @ theta[1:]


@mistake(
    "predict",
    "intercept_twice",
    hint="The intercept is counted twice. The column of ones in X already brings theta[0] into "
    "every prediction.",
    credit=0.25,
)
def predict_intercept_twice(theta, X):
    return X @ theta + theta[0]


@mistake(
    "predict",
    "intercept_last",
    hint="You use the last weight as the intercept. In this course the ones come first, and so "
    "does the intercept.",
    credit=0.25,
)
def predict_intercept_last(theta, X):
    return X[:, 1:] @ theta[:-1] + theta[-1]


predict_one_feature_only = mistake("predict", "one_feature_only", hint=ONE_FEATURE)


@predict_one_feature_only
def predict_one_feature_only_ignores_the_rest(theta, X):
    return theta[0] + theta[1] * X[:, 1]


@predict_one_feature_only
def predict_one_feature_only_unpacked(theta, X):
    intercept, slope = theta
    return intercept + slope * X[:, 1]


@mistake(
    "predict",
    "matrix_as_feature",
    hint="You multiply the whole of X by theta[1], as if X were a single feature. It is a matrix "
    "with one column for each weight, the ones included.",
)
def predict_matrix_as_feature(theta, X):
    return theta[0] + theta[1] * X


@mistake(
    "predict",
    "summed",
    hint="You return one number, the total of all the predictions. There should be one "
    "prediction for each row: add up within a row only.",
)
def predict_summed(theta, X):
    return np.sum(X * theta)


@mistake(
    "predict",
    "wrong_axis",
    hint="The products are added down the columns, which gives one number per weight. A "
    "prediction adds them along a row.",
)
def predict_wrong_axis(theta, X):
    return np.sum(X * theta, axis=0)


@mistake(
    "predict",
    "averaged",
    hint="Each prediction is divided by the number of weights. A prediction is a weighted sum, "
    "not an average.",
)
def predict_averaged(theta, X):
    return np.mean(X * theta, axis=1)


@mistake("predict", "first_row_only", hint=FIRST_ROW)
def predict_first_row_only(theta, X):
    return X[0] @ theta


@mistake(
    "predict",
    "last_feature_only",
    hint="Each prediction holds only the last feature times its weight. Does your inner loop add "
    "to the total, or replace it?",
)
def predict_last_feature_only(theta, X):
    return X[:, -1] * theta[-1]


@mistake(
    "predict",
    "running_total",
    hint="Each prediction also includes all the ones before it. Start the total again for each "
    "row.",
)
def predict_running_total(theta, X):
    return np.cumsum(X @ theta)


@mistake("predict", "integer_data", hint=INTEGERS, credit=0.5)
def predict_integer_data(theta, X):
    return (X @ theta).astype(X.dtype)


# mse


@mistake(
    "mse",
    "halved",
    hint="Your loss is exactly half the expected one. Some courses divide by 2N, to tidy the "
    "gradient; this one divides by N.",
    credit=0.5,
    family="divides_by_2n",
)
def mse_halved(theta, X, y):
    return reference.mse(theta, X, y) / 2


@mistake(
    "mse",
    "doubled",
    hint="Your loss is exactly twice the expected one. The factor 2 belongs to the gradient; the "
    "loss is a plain average.",
    credit=0.25,
)
def mse_doubled(theta, X, y):
    return 2 * reference.mse(theta, X, y)


@mistake(
    "mse",
    "summed",
    hint="This is the sum of the squared errors, which grows with the number of examples. What "
    "turns a sum into a mean?",
    credit=0.25,
    family="not_averaged",
)
def mse_summed(theta, X, y):
    return squared_error(theta, X, y)


@mistake(
    "mse",
    "half_sum",
    hint="This is half the sum of the squared errors, as some textbooks define the loss. Here it "
    "is their mean: what should the sum be divided by?",
    credit=0.25,
)
def mse_half_sum(theta, X, y):
    return squared_error(theta, X, y) / 2


@mistake(
    "mse",
    "root",
    hint="This is the square root of the expected loss, known as the RMSE. The mean squared "
    "error stays in squared units.",
    credit=0.5,
)
def mse_root(theta, X, y):
    return np.sqrt(reference.mse(theta, X, y))


@mistake(
    "mse",
    "n_minus_one",
    hint="You divide by N - 1. The loss is a plain average over all N examples.",
    credit=0.5,
    family="loss_n_minus_one",
)
def mse_n_minus_one(theta, X, y):
    return squared_error(theta, X, y) / (len(y) - 1)


mse_divides_by_columns = mistake(
    "mse",
    "divides_by_columns",
    hint="Your divisor depends on the number of features. N is the number of examples, which is "
    "the number of rows of X.",
    credit=0.25,
    family="columns_for_rows",
)


@mse_divides_by_columns
def mse_divides_by_columns_all(theta, X, y):
    return squared_error(theta, X, y) / len(theta)


@mse_divides_by_columns
def mse_divides_by_columns_but_one(theta, X, y):
    return squared_error(theta, X, y) / (len(theta) - 1)


@mse_divides_by_columns
def mse_divides_by_columns_times_rows(theta, X, y):
    return squared_error(theta, X, y) / X.size


mse_fixed_row_count = mistake(
    "mse",
    "fixed_row_count",
    hint="You divide by the same number however many examples there are. Read N from the "
    "arguments.",
    credit=0.25,
)


@mse_fixed_row_count
def mse_fixed_row_count_three(theta, X, y):
    return squared_error(theta, X, y) / 3


@mse_fixed_row_count
def mse_fixed_row_count_hundred(theta, X, y):
    return squared_error(theta, X, y) / 100


mse_multiplied_by_n = mistake(
    "mse",
    "multiplied_by_n",
    hint="The sum is multiplied by N where it should be divided. Python reads 1 / 2 * n as (1 / "
    "2) * n. This course divides by N alone, with no 2.",
)


@mse_multiplied_by_n
def mse_multiplied_by_n_and_halved(theta, X, y):
    return squared_error(theta, X, y) / 2 * len(y)


@mse_multiplied_by_n
def mse_multiplied_by_n_alone(theta, X, y):
    return squared_error(theta, X, y) * len(y)


@mistake("mse", "divides_twice", hint=DIVIDES_TWICE, credit=0.25)
def mse_divides_twice(theta, X, y):
    return reference.mse(theta, X, y) / len(y)


@mistake(
    "mse",
    "absolute",
    hint="This is the mean absolute error. The loss here squares each residual, so that large "
    "errors count for more.",
)
def mse_absolute(theta, X, y):
    return np.mean(np.abs(residuals(theta, X, y)))


mse_not_squared = mistake(
    "mse",
    "not_squared",
    hint="The residuals are averaged without being squared, so errors of opposite sign cancel. "
    "In Python, a power is written **.",
)


@mse_not_squared
def mse_not_squared_plain(theta, X, y):
    return np.mean(residuals(theta, X, y))


@mse_not_squared
def mse_not_squared_reversed(theta, X, y):
    return -np.mean(residuals(theta, X, y))


@mse_not_squared
def mse_not_squared_times_two(theta, X, y):
    return np.mean(residuals(theta, X, y) * 2)


mse_squared_after_summing = mistake(
    "mse",
    "squared_after_summing",
    hint="You add the residuals up and then square, so errors of opposite sign cancel first. "
    "Square each one before adding.",
)


@mse_squared_after_summing
def mse_squared_after_summing_mean(theta, X, y):
    return np.mean(residuals(theta, X, y)) ** 2


@mse_squared_after_summing
def mse_squared_after_summing_total(theta, X, y):
    return np.sum(residuals(theta, X, y)) ** 2 / len(y)


@mistake(
    "mse",
    "norm_not_squared",
    hint="You divide the length of the residual vector by N. A norm includes a square root, and "
    "the loss uses the squared norm.",
    credit=0.25,
)
def mse_norm_not_squared(theta, X, y):
    return np.linalg.norm(residuals(theta, X, y)) / len(y)


mse_missing_bracket = mistake(
    "mse",
    "missing_bracket",
    hint="The square is applied before the subtraction. It belongs to the whole difference "
    "between prediction and target: check your brackets.",
)


@mse_missing_bracket
def mse_missing_bracket_targets(theta, X, y):
    return np.mean(X @ theta - y**2)


@mse_missing_bracket
def mse_missing_bracket_predictions(theta, X, y):
    return np.mean(y - (X @ theta) ** 2)


@mse_missing_bracket
def mse_missing_bracket_both(theta, X, y):
    return np.mean((X @ theta) ** 2 - y**2)


mse_broadcast = mistake(
    "mse",
    "broadcast",
    hint="Every prediction is being compared with every target. A column of shape (N, 1) minus a "
    "flat vector of shape (N,) is an N by N matrix. Print the shape of your residuals.",
    credit=0.25,
    family="column_minus_vector",
)


@mse_broadcast
def mse_broadcast_mean(theta, X, y):
    return np.mean(all_differences(theta, X, y) ** 2)


@mse_broadcast
def mse_broadcast_total(theta, X, y):
    return np.sum(all_differences(theta, X, y) ** 2) / len(y)


mse_not_summed = mistake(
    "mse",
    "not_summed",
    hint="You return one value for each example. The loss is a single number, the average of the "
    "squared errors.",
)


@mse_not_summed
def mse_not_summed_divided(theta, X, y):
    return residuals(theta, X, y) ** 2 / len(y)


@mse_not_summed
def mse_not_summed_undivided(theta, X, y):
    return residuals(theta, X, y) ** 2


@mistake(
    "mse",
    "targets_added",
    hint="The targets are added to the predictions. A residual is the difference between them.",
)
def mse_targets_added(theta, X, y):
    return reference.mse(theta, X, -y)


@mistake(
    "mse",
    "no_intercept",
    hint="The predictions in your loss leave out theta[0]. Use every column of X, the ones "
    "included.",
)
def mse_no_intercept(theta, X, y):
    return reference.mse(theta[1:], X[:, 1:], y)


@mistake("mse", "one_feature_only", hint=ONE_FEATURE)
def mse_one_feature_only(theta, X, y):
    return reference.mse(theta[:2], X[:, :2], y)


@mistake("mse", "first_row_only", hint=FIRST_ROW)
def mse_first_row_only(theta, X, y):
    return residuals(theta, X, y)[0] ** 2 / len(y)


@mistake("mse", "last_row_only", hint=LAST_ROW)
def mse_last_row_only(theta, X, y):
    return residuals(theta, X, y)[-1] ** 2 / len(y)


mse_skips_a_row = mistake("mse", "skips_a_row", hint=SKIPS_A_ROW, credit=0.25)


@mse_skips_a_row
def mse_skips_a_row_first(theta, X, y):
    return squared_error(theta, X[1:], y[1:]) / len(y)


@mse_skips_a_row
def mse_skips_a_row_last(theta, X, y):
    return squared_error(theta, X[:-1], y[:-1]) / len(y)


@mistake(
    "mse",
    "ones_added_again",
    hint=ONES_AGAIN,
    credit=0.25,
    family="ones_added_again",
    probes=[(THETA, WITHOUT_ONES, Y)],
)
def mse_ones_added_again(theta, X, y):
    return reference.mse(theta, reference.design_matrix(X), y)


@mistake("mse", "wrong_order", hint=WRONG_ORDER, probes=[(THETA, SQUARE, Y)])
def mse_wrong_order(theta, X, y):
    return np.mean((theta @ X - y) ** 2)


# mse_gradient


@mistake(
    "mse_gradient",
    "halved",
    hint="Every entry is exactly half the expected one. Some courses divide the loss by 2N; this "
    "one divides by N. What does differentiating the square bring down?",
    credit=0.5,
    family="divides_by_2n",
)
def gradient_halved(theta, X, y):
    return reference.mse_gradient(theta, X, y) / 2


@mistake(
    "mse_gradient",
    "quartered",
    hint="Every entry is a quarter of the expected one, as when the 2 is under the fraction bar. "
    "Differentiating the square multiplies by 2.",
    credit=0.25,
)
def gradient_quartered(theta, X, y):
    return reference.mse_gradient(theta, X, y) / 4


@mistake(
    "mse_gradient",
    "sign_reversed",
    hint="Every entry has the wrong sign. The gradient points uphill; the minus sign belongs to "
    "the descent step. Which way round is your residual?",
    credit=0.5,
)
def gradient_sign_reversed(theta, X, y):
    return -reference.mse_gradient(theta, X, y)


@mistake(
    "mse_gradient",
    "halved_and_reversed",
    hint="Every entry has the wrong sign and half the expected size. Check which way round your "
    "residual is, and what differentiating the square brings down.",
    credit=0.25,
)
def gradient_halved_and_reversed(theta, X, y):
    return -reference.mse_gradient(theta, X, y) / 2


@mistake(
    "mse_gradient",
    "summed",
    hint="Every entry is N times too large. This is the gradient of the summed squared error, "
    "and the loss is a mean.",
    credit=0.25,
    family="not_averaged",
)
def gradient_summed(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y)


@mistake(
    "mse_gradient",
    "no_factor",
    hint="The direction is right, but the factor in front is missing. One part of it comes from "
    "the square, and one from averaging over the examples.",
    credit=0.25,
)
def gradient_no_factor(theta, X, y):
    return X.T @ residuals(theta, X, y)


gradient_multiplied_by_n = mistake(
    "mse_gradient",
    "multiplied_by_n",
    hint="The sum is multiplied by N where it should be divided. Check the factor in front, and "
    "its brackets.",
)


@gradient_multiplied_by_n
def gradient_multiplied_by_n_twice(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) ** 2


@gradient_multiplied_by_n
def gradient_multiplied_by_n_half(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) ** 2 / 4


@mistake(
    "mse_gradient",
    "n_minus_one",
    hint="You divide by N - 1. The loss averages over all N examples, and so does its gradient.",
    credit=0.5,
    family="loss_n_minus_one",
)
def gradient_n_minus_one(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) / (len(y) - 1)


gradient_divides_by_columns = mistake(
    "mse_gradient",
    "divides_by_columns",
    hint="Your divisor depends on the number of features. N is the number of examples, which is "
    "the number of rows of X.",
    credit=0.25,
    family="columns_for_rows",
)


@gradient_divides_by_columns
def gradient_divides_by_columns_all(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) / len(theta)


@gradient_divides_by_columns
def gradient_divides_by_columns_but_one(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) / (len(theta) - 1)


@gradient_divides_by_columns
def gradient_divides_by_columns_times_rows(theta, X, y):
    return reference.mse_gradient(theta, X, y) / len(theta)


@mistake(
    "mse_gradient",
    "fixed_row_count",
    hint="You divide by the same number however many examples there are. Read N from the "
    "arguments.",
    credit=0.25,
)
def gradient_fixed_row_count(theta, X, y):
    return reference.mse_gradient(theta, X, y) * len(y) / 3


@mistake("mse_gradient", "divides_twice", hint=DIVIDES_TWICE, credit=0.25)
def gradient_divides_twice(theta, X, y):
    return reference.mse_gradient(theta, X, y) / len(y)


@mistake(
    "mse_gradient",
    "squared_residual",
    hint="The residuals are still squared. What is left of a square once you have differentiated "
    "it?",
)
def gradient_squared_residual(theta, X, y):
    return 2 / len(y) * X.T @ residuals(theta, X, y) ** 2


@mistake(
    "mse_gradient",
    "absolute_residual",
    hint="The residuals have lost their signs. The gradient needs them, to tell a prediction "
    "that is too high from one that is too low.",
)
def gradient_absolute_residual(theta, X, y):
    return 2 / len(y) * X.T @ np.abs(residuals(theta, X, y))


gradient_broadcast = mistake(
    "mse_gradient",
    "broadcast",
    hint="Every prediction is being compared with every target. A column of shape (N, 1) minus a "
    "flat vector of shape (N,) is an N by N matrix. Print the shape of your residuals.",
    credit=0.25,
    family="column_minus_vector",
)


@gradient_broadcast
def gradient_broadcast_predictions(theta, X, y):
    return 2 / len(y) * X.T @ all_differences(theta, X, y)


@gradient_broadcast
def gradient_broadcast_targets(theta, X, y):
    return 2 / len(y) * X.T @ all_differences(theta, X, y).T


@gradient_broadcast
def gradient_broadcast_predictions_flattened(theta, X, y):
    return (2 / len(y) * X.T @ all_differences(theta, X, y)).ravel()


@gradient_broadcast
def gradient_broadcast_targets_flattened(theta, X, y):
    return (2 / len(y) * X.T @ all_differences(theta, X, y).T).ravel()


gradient_ridge_term = mistake(
    "mse_gradient",
    "ridge_term",
    hint="Your gradient has an extra term proportional to theta, as in ridge regression. This "
    "loss has no penalty on the weights.",
    credit=0.25,
)


@gradient_ridge_term
def gradient_ridge_term_hundredth(theta, X, y):
    return reference.mse_gradient(theta, X, y) + 0.01 * theta


@gradient_ridge_term
def gradient_ridge_term_two_hundredths(theta, X, y):
    return reference.mse_gradient(theta, X, y) + 0.02 * theta


@gradient_ridge_term
def gradient_ridge_term_tenth(theta, X, y):
    return reference.mse_gradient(theta, X, y) + 0.1 * theta


@gradient_ridge_term
def gradient_ridge_term_two_tenths(theta, X, y):
    return reference.mse_gradient(theta, X, y) + 0.2 * theta


@gradient_ridge_term
def gradient_ridge_term_one(theta, X, y):
    return reference.mse_gradient(theta, X, y) + theta


@gradient_ridge_term
def gradient_ridge_term_two(theta, X, y):
    return reference.mse_gradient(theta, X, y) + 2 * theta


@mistake(
    "mse_gradient",
    "missing_transpose",
    hint="You combine the residuals with the rows of X, which only fits when X is square. Each "
    "entry of the gradient pairs them with one column. Write down the shapes in your "
    "product.",
    probes=[(THETA, SQUARE, Y)],
)
def gradient_missing_transpose(theta, X, y):
    return 2 / len(y) * X @ residuals(theta, X, y)


gradient_missing_bracket = mistake(
    "mse_gradient",
    "missing_bracket",
    hint="The targets are subtracted too late, after part of the multiplying has been done. Form "
    "the residuals first; everything else multiplies the whole of them.",
    probes=[(THETA, SQUARE, Y)],
)


@gradient_missing_bracket
def gradient_missing_bracket_targets(theta, X, y):
    return 2 / len(y) * X.T @ X @ theta - y


@gradient_missing_bracket
def gradient_missing_bracket_targets_scaled(theta, X, y):
    return 2 / len(y) * (X.T @ X @ theta - y)


@gradient_missing_bracket
def gradient_missing_bracket_factor(theta, X, y):
    return 2 / len(y) * X.T @ X @ theta - X.T @ y


gradient_elementwise = mistake(
    "mse_gradient",
    "elementwise",
    hint="The residuals are multiplied by the features but never added up over the examples, so "
    "you return a matrix. In NumPy, * works entry by entry.",
)


@gradient_elementwise
def gradient_elementwise_wide(theta, X, y):
    return 2 / len(y) * X.T * residuals(theta, X, y)


@gradient_elementwise
def gradient_elementwise_tall(theta, X, y):
    return 2 / len(y) * X * residuals(theta, X, y)[:, None]


gradient_collapsed = mistake(
    "mse_gradient",
    "collapsed",
    hint="The entries of the gradient are merged into one number. There should be one for each "
    "weight: add up over the examples only.",
)


@gradient_collapsed
def gradient_collapsed_total(theta, X, y):
    return np.sum(reference.mse_gradient(theta, X, y))


@gradient_collapsed
def gradient_collapsed_mean(theta, X, y):
    return np.mean(reference.mse_gradient(theta, X, y))


gradient_no_features = mistake(
    "mse_gradient",
    "no_features",
    hint="The residuals are never multiplied by the features. By the chain rule, how fast does a "
    "residual change when one weight moves?",
)


@gradient_no_features
def gradient_no_features_each(theta, X, y):
    return 2 / len(y) * residuals(theta, X, y)


@gradient_no_features
def gradient_no_features_total(theta, X, y):
    return 2 * np.mean(residuals(theta, X, y))


@gradient_no_features
def gradient_no_features_repeated(theta, X, y):
    return np.full(len(theta), 2 * np.mean(residuals(theta, X, y)))


@mistake(
    "mse_gradient",
    "no_targets",
    hint="Your gradient does not depend on y. It is built from the residuals, not from the "
    "predictions alone.",
)
def gradient_no_targets(theta, X, y):
    return reference.mse_gradient(theta, X, 0 * y)


@mistake(
    "mse_gradient",
    "targets_added",
    hint="The targets are added to the predictions. A residual is the difference between them.",
)
def gradient_targets_added(theta, X, y):
    return reference.mse_gradient(theta, X, -y)


gradient_no_intercept = mistake(
    "mse_gradient",
    "no_intercept",
    hint="The entry for the intercept is zero or missing. The intercept is a weight like the "
    "others, and its feature is the column of ones.",
    credit=0.25,
)


@gradient_no_intercept
def gradient_no_intercept_zero(theta, X, y):
    return np.append(0, reference.mse_gradient(theta, X, y)[1:])


@gradient_no_intercept
def gradient_no_intercept_missing(theta, X, y):
    return reference.mse_gradient(theta, X, y)[1:]


gradient_one_feature_only = mistake("mse_gradient", "one_feature_only", hint=ONE_FEATURE)


@gradient_one_feature_only
def gradient_one_feature_only_two_entries(theta, X, y):
    return reference.mse_gradient(theta, X, y)[:2]


@gradient_one_feature_only
def gradient_one_feature_only_two_weights(theta, X, y):
    return reference.mse_gradient(theta[:2], X[:, :2], y)


@mistake("mse_gradient", "first_row_only", hint=FIRST_ROW)
def gradient_first_row_only(theta, X, y):
    return reference.mse_gradient(theta, X[:1], y[:1]) / len(y)


@mistake("mse_gradient", "last_row_only", hint=LAST_ROW)
def gradient_last_row_only(theta, X, y):
    return reference.mse_gradient(theta, X[-1:], y[-1:]) / len(y)


gradient_skips_a_row = mistake("mse_gradient", "skips_a_row", hint=SKIPS_A_ROW, credit=0.25)


@gradient_skips_a_row
def gradient_skips_a_row_first(theta, X, y):
    return 2 / len(y) * X[1:].T @ residuals(theta, X, y)[1:]


@gradient_skips_a_row
def gradient_skips_a_row_last(theta, X, y):
    return 2 / len(y) * X[:-1].T @ residuals(theta, X, y)[:-1]


@mistake(
    "mse_gradient",
    "ones_added_again",
    hint=ONES_AGAIN,
    credit=0.25,
    family="ones_added_again",
    probes=[(THETA, WITHOUT_ONES, Y)],
)
def gradient_ones_added_again(theta, X, y):
    return reference.mse_gradient(theta, reference.design_matrix(X), y)


@mistake("mse_gradient", "wrong_order", hint=WRONG_ORDER, probes=[(THETA, SQUARE, Y)])
def gradient_wrong_order(theta, X, y):
    return 2 / len(y) * X.T @ (theta @ X - y)


# normal_equations


@mistake(
    "normal_equations",
    "square_only",
    hint="This works only when X is square. With more examples than weights, X has no inverse "
    "and no weights fit every point. Which square matrix appears in the normal equations?",
)
def normal_square_only(X, y):
    return np.linalg.solve(X, y)


normal_transposes_swapped = mistake(
    "normal_equations",
    "transposes_swapped",
    hint="You use X times its transpose, which is N by N. The normal equations have one row for "
    "each weight: which order of the product gives that shape?",
)


@normal_transposes_swapped
def normal_transposes_swapped_one(X, y):
    return np.linalg.solve(X @ X.T, X.T @ y)


@normal_transposes_swapped
def normal_transposes_swapped_both(X, y):
    return np.linalg.solve(X @ X.T, X @ y)


normal_missing_transpose = mistake(
    "normal_equations",
    "missing_transpose",
    hint="A transpose is missing, so the shapes only fit when X is square. Both sides of the "
    "normal equations begin with the transpose of X.",
)


@normal_missing_transpose
def normal_missing_transpose_right(X, y):
    return np.linalg.solve(X.T @ X, X @ y)


@normal_missing_transpose
def normal_missing_transpose_left(X, y):
    return np.linalg.solve(X @ X, X.T @ y)


@normal_missing_transpose
def normal_missing_transpose_bare_targets(X, y):
    return np.linalg.solve(X.T @ X, y)


normal_elementwise = mistake(
    "normal_equations",
    "elementwise",
    hint="At least one of your products is taken entry by entry. In NumPy that is what * does, "
    "and every product in the normal equations is a matrix product.",
)


@normal_elementwise
def normal_elementwise_all(X, y):
    return np.linalg.inv(X.T * X) * X.T * y


@normal_elementwise
def normal_elementwise_inner(X, y):
    return np.linalg.inv(X.T * X) @ X.T @ y


@normal_elementwise
def normal_elementwise_outer(X, y):
    return np.linalg.inv(X.T @ X) * (X.T @ y)


@normal_elementwise
def normal_elementwise_last(X, y):
    return np.linalg.inv(X.T @ X) @ X.T * y


@normal_elementwise
def normal_elementwise_all_but_inner(X, y):
    return np.linalg.inv(X.T @ X) * X.T * y


normal_elementwise_inverse = mistake(
    "normal_equations",
    "elementwise_inverse",
    hint="You divide by the entries of a matrix one at a time, which is what / and ** -1 do in "
    "NumPy. That is not its inverse. Look in np.linalg for a way to solve a linear system.",
)


@normal_elementwise_inverse
def normal_elementwise_inverse_reciprocal(X, y):
    return (1 / (X.T @ X)) @ X.T @ y


@normal_elementwise_inverse
def normal_elementwise_inverse_power(X, y):
    return (X.T @ X) ** -1 @ X.T @ y


@normal_elementwise_inverse
def normal_elementwise_inverse_quotient(X, y):
    return (X.T @ y) / (X.T @ X)


@mistake(
    "normal_equations",
    "no_inverse",
    hint="You multiply by the matrix on the left of the normal equations. To get theta alone, "
    "that matrix has to be undone.",
)
def normal_no_inverse(X, y):
    return X.T @ X @ X.T @ y


@mistake(
    "normal_equations",
    "right_side_only",
    hint="This is the right-hand side of the normal equations. They still have to be solved for "
    "theta.",
)
def normal_right_side_only(X, y):
    return X.T @ y


@mistake(
    "normal_equations",
    "no_targets",
    hint="You return a matrix that does not depend on y. It is one product short of the weights.",
)
def normal_no_targets(X, y):
    return np.linalg.pinv(X)


normal_no_intercept = mistake(
    "normal_equations",
    "no_intercept",
    hint="The intercept is left out. Keep the column of ones in X, and return a weight for every "
    "column.",
)


@normal_no_intercept
def normal_no_intercept_not_fitted(X, y):
    return reference.normal_equations(X[:, 1:], y)


@normal_no_intercept
def normal_no_intercept_zero(X, y):
    return np.append(0, reference.normal_equations(X[:, 1:], y))


@normal_no_intercept
def normal_no_intercept_not_returned(X, y):
    return reference.normal_equations(X, y)[1:]


normal_ones_added_again = mistake(
    "normal_equations",
    "ones_added_again",
    hint="Your function adds a column of ones, but a capital X already has one. With two equal "
    "columns the equations have no single solution.",
    credit=0.25,
    family="ones_added_again",
    probes=[(WITHOUT_ONES, Y)],
)


@normal_ones_added_again
def normal_ones_added_again_solve(X, y):
    X = reference.design_matrix(X)
    return np.linalg.solve(X.T @ X, X.T @ y)


@normal_ones_added_again
def normal_ones_added_again_inv(X, y):
    X = reference.design_matrix(X)
    return np.linalg.inv(X.T @ X) @ X.T @ y


@normal_ones_added_again
def normal_ones_added_again_inv_bracketed(X, y):
    X = reference.design_matrix(X)
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@normal_ones_added_again
def normal_ones_added_again_pinv(X, y):
    return np.linalg.pinv(reference.design_matrix(X)) @ y


@mistake(
    "normal_equations",
    "one_feature_only",
    hint="This is right for one feature only. X can have any number of columns, and the normal "
    "equations find all their weights together.",
)
def normal_one_feature_only(X, y):
    return reference.normal_equations(X[:, :2], y)


@mistake(
    "normal_equations",
    "returns_predictions",
    hint="These are the fitted values, one for each example. The question asks for the weights "
    "that produce them.",
    credit=0.25,
)
def normal_returns_predictions(X, y):
    return X @ reference.normal_equations(X, y)


normal_ridge_term = mistake(
    "normal_equations",
    "ridge_term",
    hint="Something is added to the diagonal of the matrix, as in ridge regression, and it "
    "shrinks the weights. X has full column rank, so solve the equations as they stand.",
    credit=0.25,
)


@normal_ridge_term
def normal_ridge_term_thousandth(X, y):
    return np.linalg.solve(X.T @ X + 0.001 * np.eye(X.shape[1]), X.T @ y)


@normal_ridge_term
def normal_ridge_term_hundredth(X, y):
    return np.linalg.solve(X.T @ X + 0.01 * np.eye(X.shape[1]), X.T @ y)


@normal_ridge_term
def normal_ridge_term_tenth(X, y):
    return np.linalg.solve(X.T @ X + 0.1 * np.eye(X.shape[1]), X.T @ y)


@normal_ridge_term
def normal_ridge_term_one(X, y):
    return np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y)


normal_stray_factor = mistake(
    "normal_equations",
    "stray_factor",
    hint="The weights are scaled by a factor involving N. The 2/N of the gradient cancels when "
    "you set it to zero, so it appears on neither side of the equations.",
    credit=0.25,
)


@normal_stray_factor
def normal_stray_factor_over_n(X, y):
    return reference.normal_equations(X, y) / len(y)


@normal_stray_factor
def normal_stray_factor_two_over_n(X, y):
    return reference.normal_equations(X, y) * 2 / len(y)


@normal_stray_factor
def normal_stray_factor_times_n(X, y):
    return reference.normal_equations(X, y) * len(y)


# gradient_descent


def descend(theta, X, y, steps, update):
    """Descent with `update`, a function from the weights to the next weights."""
    losses = [reference.mse(theta, X, y)]
    for _ in range(steps):
        theta = update(theta)
        losses.append(reference.mse(theta, X, y))
    return theta, np.array(losses)


def descend_by_rows(theta0, X, y, rate, steps):
    def sweep(theta):
        for row, target in zip(X, y, strict=True):
            theta = theta - rate * (row @ theta - target) * row
        return theta

    return descend(theta0, X, y, steps, sweep)


def descend_until(stop, theta0, X, y, learning_rate, steps):
    """Descent that ends after the first update at which `stop(losses so far)` is true."""
    _, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    taken = next((t for t in range(steps) if stop(losses[: t + 1])), steps)
    return reference.gradient_descent(theta0, X, y, learning_rate, taken)


descent_halved = mistake(
    "gradient_descent",
    "halved",
    hint="Your steps, your losses or both are exactly half the expected size. Some courses "
    "divide the loss by 2N; this one divides by N, which leaves a 2 in the gradient.",
    credit=0.5,
    family="divides_by_2n",
)


@descent_halved
def descent_halved_loss(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, losses / 2


@descent_halved
def descent_halved_step(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate / 2, steps)


@descent_halved
def descent_halved_both(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate / 2, steps)
    return theta, losses / 2


descent_not_averaged = mistake(
    "gradient_descent",
    "not_averaged",
    hint="Your steps, your losses or both use a sum over the examples where they need a mean. "
    "Your own mse and mse_gradient can do this work for you.",
    credit=0.25,
    family="not_averaged",
)


@descent_not_averaged
def descent_not_averaged_loss(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, losses * len(y)


@descent_not_averaged
def descent_not_averaged_step(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate * len(y), steps)


# Two slips, so it is outside the family: charged with it, mending one of them would cost marks.
@mistake(
    "gradient_descent",
    "not_averaged",
    hint="Your steps use a sum over the examples where they need a mean, and lack the factor 2. "
    "Your own mse_gradient can do this work for you.",
    credit=0.25,
)
def descent_not_averaged_step_without_two(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate * len(y) / 2, steps)


@descent_not_averaged
def descent_not_averaged_both(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate * len(y), steps)
    return theta, losses * len(y)


@mistake(
    "gradient_descent",
    "divides_twice",
    hint="Your steps are N times too short. The gradient already includes the division by N.",
    credit=0.25,
)
def descent_divides_twice(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate / len(y), steps)


@mistake(
    "gradient_descent",
    "doubled_step",
    hint="Your steps are twice as long as they should be. The gradient already includes the "
    "factor 2.",
    credit=0.25,
)
def descent_doubled_step(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, 2 * learning_rate, steps)


@mistake(
    "gradient_descent",
    "root_loss",
    hint="The weights are right, but each loss is the square root of the expected one. Record "
    "the mean squared error itself.",
    credit=0.5,
)
def descent_root_loss(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.sqrt(losses)


@mistake(
    "gradient_descent",
    "overwrites_start",
    hint="The numbers are right, but the caller's theta0 has been overwritten. Giving an array a "
    "second name does not copy it, and -= changes it in place.",
    credit=0.5,
)
def descent_overwrites_start(theta0, X, y, learning_rate, steps):
    theta0[:], losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta0, losses


@mistake(
    "gradient_descent",
    "uphill",
    hint="Each step goes along the gradient, which is uphill, so the loss grows. Which way "
    "should you move to lower it?",
    credit=0.25,
)
def descent_uphill(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, -learning_rate, steps)


descent_ignores_learning_rate = mistake(
    "gradient_descent",
    "ignores_learning_rate",
    hint="Your steps are the same size whatever learning_rate is. Scale the gradient by the rate "
    "that is passed in.",
)


@descent_ignores_learning_rate
def descent_ignores_learning_rate_one(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, 1, steps)


@descent_ignores_learning_rate
def descent_ignores_learning_rate_tenth(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, 0.1, steps)


@descent_ignores_learning_rate
def descent_ignores_learning_rate_hundredth(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, 0.01, steps)


descent_one_step_short = mistake(
    "gradient_descent",
    "one_step_short",
    hint="You make one update too few. There are steps updates but steps + 1 losses, since the "
    "first loss comes before any update. How many times does your loop run?",
    credit=0.5,
)


@descent_one_step_short
def descent_one_step_short_everywhere(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, max(steps - 1, 0))


@descent_one_step_short
def descent_one_step_short_no_loss_at_zero(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, max(steps - 1, 0))
    return theta, losses[:steps]


@descent_one_step_short
def descent_one_step_short_weights_only(theta0, X, y, learning_rate, steps):
    theta, _ = reference.gradient_descent(theta0, X, y, learning_rate, max(steps - 1, 0))
    return theta, reference.gradient_descent(theta0, X, y, learning_rate, steps)[1]


descent_one_step_extra = mistake(
    "gradient_descent",
    "one_step_extra",
    hint="You make one update too many. There are steps + 1 losses but only steps updates: "
    "nothing should move after the last loss is due.",
    credit=0.5,
)


@descent_one_step_extra
def descent_one_step_extra_everywhere(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, steps + 1)


@descent_one_step_extra
def descent_one_step_extra_loss_before(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps + 1)
    return theta, losses[:-1]


@descent_one_step_extra
def descent_one_step_extra_loss_after(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps + 1)
    return theta, losses[1:]


descent_missing_first_loss = mistake(
    "gradient_descent",
    "missing_first_loss",
    hint="The weights are right, but the loss at the start is missing. losses[0] is the loss "
    "before any update, which makes steps + 1 in all.",
    credit=0.5,
)


@descent_missing_first_loss
def descent_missing_first_loss_left_out(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, losses[1:]


@descent_missing_first_loss
def descent_missing_first_loss_left_zero(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.append(0, losses[1:])


@descent_missing_first_loss
def descent_missing_first_loss_last_repeated(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.append(losses[1:], losses[-1])


@descent_missing_first_loss
def descent_missing_first_loss_last_zero(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.append(losses[1:], 0)


descent_missing_last_loss = mistake(
    "gradient_descent",
    "missing_last_loss",
    hint="The weights are right, but the loss after the last update is missing. The final entry "
    "should be the loss of the theta that you return.",
    credit=0.5,
)


@descent_missing_last_loss
def descent_missing_last_loss_left_out(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, losses[:-1]


@descent_missing_last_loss
def descent_missing_last_loss_left_zero(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.append(losses[:-1], 0)


@mistake(
    "gradient_descent",
    "stale_loss",
    hint="The weights are right, but the losses run one step behind, so the first appears twice. "
    "Work out each new loss from the weights after the update.",
    credit=0.5,
)
def descent_stale_loss(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.append(losses[0], losses[:-1])


@mistake(
    "gradient_descent",
    "loss_of_start",
    hint="The weights are right, but every loss is the loss at the start. Which weights do you "
    "use for the loss inside the loop?",
    credit=0.25,
)
def descent_loss_of_start(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, np.full(steps + 1, losses[0])


@mistake(
    "gradient_descent",
    "last_loss_only",
    hint="The weights are right, but you return only the final loss. Keep the whole history, "
    "from before the first update to after the last.",
    credit=0.25,
)
def descent_last_loss_only(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta, losses[-1]


@mistake(
    "gradient_descent",
    "results_swapped",
    hint="The two results are in the wrong order. Return the weights first, then the losses.",
    credit=0.5,
)
def descent_results_swapped(theta0, X, y, learning_rate, steps):
    theta, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return losses, theta


@mistake(
    "gradient_descent",
    "weights_only",
    hint="You return the weights alone. The answer is a pair: the weights, and the history of "
    "the loss.",
    credit=0.25,
)
def descent_weights_only(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, steps)[0]


@mistake(
    "gradient_descent",
    "losses_only",
    hint="You return the losses alone. The answer is a pair: the final weights, and the history "
    "of the loss.",
    credit=0.25,
)
def descent_losses_only(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, steps)[1]


@mistake(
    "gradient_descent",
    "returns_start",
    hint="The losses are right, but the weights that you return are the starting ones. Return "
    "the weights after the last update.",
)
def descent_returns_start(theta0, X, y, learning_rate, steps):
    _, losses = reference.gradient_descent(theta0, X, y, learning_rate, steps)
    return theta0, losses


@mistake(
    "gradient_descent",
    "never_moves",
    hint="The weights never leave their starting values. Is the result of each update stored "
    "where the next step will use it?",
)
def descent_never_moves(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, 0, steps)


descent_ignores_start = mistake(
    "gradient_descent",
    "ignores_start",
    hint="Your descent begins at the same weights whatever theta0 is. Start from the weights "
    "that are passed in.",
    credit=0.25,
)


@descent_ignores_start
def descent_ignores_start_zeros(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(np.zeros(len(theta0)), X, y, learning_rate, steps)


@descent_ignores_start
def descent_ignores_start_ones(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(np.ones(len(theta0)), X, y, learning_rate, steps)


descent_random_start = mistake(
    "gradient_descent",
    "random_start",
    hint="Your descent begins at weights of its own, drawn at random. Start from theta0, the "
    "weights that are passed in.",
)


@descent_random_start
def descent_random_start_uniform(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(
        np.random.RandomState(42).rand(len(theta0)), X, y, learning_rate, steps
    )


@descent_random_start
def descent_random_start_normal(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(
        np.random.RandomState(42).randn(len(theta0)), X, y, learning_rate, steps
    )


@descent_random_start
def descent_random_start_uniform_seed_zero(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(
        np.random.RandomState(0).rand(len(theta0)), X, y, learning_rate, steps
    )


@descent_random_start
def descent_random_start_normal_seed_zero(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(
        np.random.RandomState(0).randn(len(theta0)), X, y, learning_rate, steps
    )


@mistake(
    "gradient_descent",
    "stale_gradient",
    hint="The first step is right, but every later one reuses the gradient at the start. The "
    "gradient changes as the weights move.",
    credit=0.25,
)
def descent_stale_gradient(theta0, X, y, learning_rate, steps):
    step = learning_rate * reference.mse_gradient(theta0, X, y)
    return descend(theta0, X, y, steps, lambda theta: theta - step)


descent_steps_from_start = mistake(
    "gradient_descent",
    "steps_from_start",
    hint="The first step is right, but every later one sets off from theta0 again. Each update "
    "should continue from the one before.",
)


@descent_steps_from_start
def descent_steps_from_start_new_gradient(theta0, X, y, learning_rate, steps):
    def update(theta):
        return theta0 - learning_rate * reference.mse_gradient(theta, X, y)

    return descend(theta0, X, y, steps, update)


@descent_steps_from_start
def descent_steps_from_start_same_gradient(theta0, X, y, learning_rate, steps):
    def update(theta):
        return theta0 - learning_rate * reference.mse_gradient(theta0, X, y)

    return descend(theta0, X, y, steps, update)


descent_step_replaces_weights = mistake(
    "gradient_descent",
    "step_replaces_weights",
    hint="Each update replaces the weights with the step. The step is a change to make to the "
    "current weights.",
)


@descent_step_replaces_weights
def descent_step_replaces_weights_negative(theta0, X, y, learning_rate, steps):
    def update(theta):
        return -learning_rate * reference.mse_gradient(theta, X, y)

    return descend(theta0, X, y, steps, update)


@descent_step_replaces_weights
def descent_step_replaces_weights_positive(theta0, X, y, learning_rate, steps):
    def update(theta):
        return learning_rate * reference.mse_gradient(theta, X, y)

    return descend(theta0, X, y, steps, update)


@mistake(
    "gradient_descent",
    "frozen_intercept",
    hint="The intercept never moves. It is a weight like the others, so every update includes "
    "theta[0].",
    credit=0.25,
)
def descent_frozen_intercept(theta0, X, y, learning_rate, steps):
    def update(theta):
        return theta - learning_rate * np.append(0, reference.mse_gradient(theta, X, y)[1:])

    return descend(theta0, X, y, steps, update)


@mistake(
    "gradient_descent",
    "one_weight_at_a_time",
    hint="You update the weights one after another, so the later ones see a theta that has "
    "already moved. Find the whole gradient first, then move all the weights together.",
    credit=0.25,
)
def descent_one_weight_at_a_time(theta0, X, y, learning_rate, steps):
    def update(theta):
        theta = theta.copy()
        for j in range(len(theta)):
            theta[j] -= learning_rate * reference.mse_gradient(theta, X, y)[j]
        return theta

    return descend(theta0, X, y, steps, update)


descent_per_sample_updates = mistake(
    "gradient_descent",
    "per_sample_updates",
    hint="The weights move after every example, as in stochastic gradient descent. Here one step "
    "uses the gradient over all the examples at once.",
)


@descent_per_sample_updates
def descent_per_sample_updates_plain(theta0, X, y, learning_rate, steps):
    return descend_by_rows(theta0, X, y, learning_rate, steps)


@descent_per_sample_updates
def descent_per_sample_updates_doubled(theta0, X, y, learning_rate, steps):
    return descend_by_rows(theta0, X, y, 2 * learning_rate, steps)


@descent_per_sample_updates
def descent_per_sample_updates_averaged(theta0, X, y, learning_rate, steps):
    return descend_by_rows(theta0, X, y, 2 * learning_rate / len(y), steps)


descent_one_feature_only = mistake("gradient_descent", "one_feature_only", hint=ONE_FEATURE)


@descent_one_feature_only
def descent_one_feature_only_two_weights(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0[:2], X[:, :2], y, learning_rate, steps)


@descent_one_feature_only
def descent_one_feature_only_unpacked(theta0, X, y, learning_rate, steps):
    intercept, slope = theta0
    return reference.gradient_descent(np.array([intercept, slope]), X, y, learning_rate, steps)


@descent_one_feature_only
def descent_one_feature_only_rest_frozen(theta0, X, y, learning_rate, steps):
    def update(theta):
        gradient = reference.mse_gradient(theta, X, y)
        gradient[2:] = 0
        return theta - learning_rate * gradient

    return descend(theta0, X, y, steps, update)


descent_single_step = mistake(
    "gradient_descent",
    "single_step",
    hint="You make one update however many are asked for. Is the return inside the loop?",
)


@descent_single_step
def descent_single_step_returns_in_loop(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, 1) if steps else None


@descent_single_step
def descent_single_step_no_loop(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, 1)


@descent_single_step
def descent_single_step_at_most(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, min(steps, 1))


descent_stops_early = mistake(
    "gradient_descent",
    "stops_early",
    hint="Your descent stops by a rule of its own, when the loss settles or rises. That is "
    "common in practice, but this question asks for exactly steps updates and steps + 1 "
    "losses.",
    credit=0.5,
)


@descent_stops_early
def descent_stops_early_at_once(theta0, X, y, learning_rate, steps):
    return descend_until(lambda seen: seen[-1] < 1e-9, theta0, X, y, learning_rate, steps)


@descent_stops_early
def descent_stops_early_when_level(theta0, X, y, learning_rate, steps):
    return descend_until(
        lambda seen: np.any(np.abs(np.diff(seen)) < 1e-9), theta0, X, y, learning_rate, steps
    )


@descent_stops_early
def descent_stops_early_when_level_twice(theta0, X, y, learning_rate, steps):
    return descend_until(
        lambda seen: np.any(np.abs(np.diff(seen[1:])) < 1e-9), theta0, X, y, learning_rate, steps
    )


@descent_stops_early
def descent_stops_early_when_no_better(theta0, X, y, learning_rate, steps):
    return descend_until(
        lambda seen: np.any(np.diff(seen) > -1e-9), theta0, X, y, learning_rate, steps
    )


@descent_stops_early
def descent_stops_early_when_no_better_twice(theta0, X, y, learning_rate, steps):
    return descend_until(
        lambda seen: np.any(np.diff(seen[1:]) > -1e-9), theta0, X, y, learning_rate, steps
    )


@descent_stops_early
def descent_stops_early_when_worse(theta0, X, y, learning_rate, steps):
    return descend_until(lambda seen: np.any(np.diff(seen) > 0), theta0, X, y, learning_rate, steps)


descent_fails_at_zero_steps = mistake(
    "gradient_descent",
    "fails_at_zero_steps",
    hint="This works unless steps is 0. The loop then never runs, and the answer is the starting "
    "weights with one loss. Does your result rely on something that only the loop sets?",
    credit=0.5,
)


@descent_fails_at_zero_steps
def descent_fails_at_zero_steps_raises(theta0, X, y, learning_rate, steps):
    if steps == 0:
        raise UnboundLocalError("set only inside the loop")
    return reference.gradient_descent(theta0, X, y, learning_rate, steps)


@descent_fails_at_zero_steps
def descent_fails_at_zero_steps_no_losses(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, X, y, learning_rate, steps) if steps else (theta0, [])


@mistake(
    "gradient_descent",
    "ones_added_again",
    hint=ONES_AGAIN,
    credit=0.25,
    family="ones_added_again",
    probes=[(THETA, WITHOUT_ONES, Y, 0.1, 2)],
)
def descent_ones_added_again(theta0, X, y, learning_rate, steps):
    return reference.gradient_descent(theta0, reference.design_matrix(X), y, learning_rate, steps)


# covariance


@mistake(
    "covariance",
    "n_minus_one",
    hint="You divide by N - 1, which gives the sample covariance of a statistics course. This "
    "course divides by N.",
    credit=0.5,
    family="moments_n_minus_one",
)
def covariance_n_minus_one(x, y):
    return reference.covariance(x, y) * len(x) / (len(x) - 1)


@mistake(
    "covariance",
    "summed",
    hint="This is the sum of the products, N times too large. The covariance is their average.",
    credit=0.25,
    family="moments_not_averaged",
)
def covariance_summed(x, y):
    return reference.covariance(x, y) * len(x)


@mistake(
    "covariance",
    "halved",
    hint="Your result is exactly half the expected one. N counts the pairs, not the values in x "
    "and y together.",
    credit=0.25,
)
def covariance_halved(x, y):
    return reference.covariance(x, y) / 2


@mistake("covariance", "divides_twice", hint=DIVIDES_TWICE, credit=0.25)
def covariance_divides_twice(x, y):
    return reference.covariance(x, y) / len(x)


@mistake(
    "covariance",
    "not_centred",
    hint="You average the products of the raw values. Covariance measures how x and y move about "
    "their means: what comes off each value first?",
)
def covariance_not_centred(x, y):
    return np.mean(x * y)


@mistake(
    "covariance",
    "always_zero",
    hint="Your result is zero whatever the data. Deviations from a mean always add up to zero, "
    "so each pair has to be multiplied before anything is added.",
)
def covariance_always_zero(x, y):
    return 0.0


@mistake(
    "covariance",
    "means_swapped",
    hint="Each variable has the other one's mean taken off it. Measure x from the mean of x, and "
    "y from the mean of y.",
)
def covariance_means_swapped(x, y):
    return np.mean((x - np.mean(y)) * (y - np.mean(x)))


@mistake(
    "covariance",
    "sum_for_mean",
    hint="You subtract the total of the values where their mean belongs. What turns a total into "
    "a mean?",
)
def covariance_sum_for_mean(x, y):
    return np.mean((x - np.sum(x)) * (y - np.sum(y)))


covariance_missing_bracket = mistake(
    "covariance",
    "missing_bracket",
    hint="The multiplication happens before a mean has been subtracted. Each of the two "
    "deviations needs its own brackets.",
)


@covariance_missing_bracket
def covariance_missing_bracket_both(x, y):
    return np.mean(x - np.mean(x) * y - np.mean(y))


@covariance_missing_bracket
def covariance_missing_bracket_second(x, y):
    return np.mean(deviations(x) * y - np.mean(y))


@covariance_missing_bracket
def covariance_missing_bracket_first(x, y):
    return np.mean(x - np.mean(x) * deviations(y))


@mistake(
    "covariance",
    "correlation",
    hint="This is the correlation, which is the covariance rescaled to lie between -1 and 1. "
    "Leave out the rescaling.",
)
def covariance_correlation(x, y):
    return reference.covariance(x, y) / np.sqrt(reference.variance(x) * reference.variance(y))


covariance_absolute = mistake(
    "covariance",
    "absolute",
    hint="Signs have been dropped. A covariance is negative when y tends to fall as x rises, so "
    "each product must keep its sign.",
)


@covariance_absolute
def covariance_absolute_result(x, y):
    return abs(reference.covariance(x, y))


@covariance_absolute
def covariance_absolute_products(x, y):
    return np.mean(np.abs(deviations(x) * deviations(y)))


@mistake(
    "covariance",
    "squared",
    hint="The products are squared. The variance has a square only because it multiplies a "
    "deviation by itself; here the two deviations are different.",
)
def covariance_squared(x, y):
    return np.mean((deviations(x) * deviations(y)) ** 2)


covariance_one_variable = mistake(
    "covariance",
    "one_variable",
    hint="This is the variance of just one of the arguments. Each product needs one deviation of "
    "x and one of y.",
)


@covariance_one_variable
def covariance_one_variable_x(x, y):
    return reference.variance(x)


@covariance_one_variable
def covariance_one_variable_y(x, y):
    return reference.variance(y)


covariance_not_summed = mistake(
    "covariance",
    "not_summed",
    hint="You return one product for each pair. The covariance is a single number, their average.",
)


@covariance_not_summed
def covariance_not_summed_divided(x, y):
    return deviations(x) * deviations(y) / len(x)


@covariance_not_summed
def covariance_not_summed_undivided(x, y):
    return deviations(x) * deviations(y)


covariance_whole_matrix = mistake(
    "covariance",
    "whole_matrix",
    hint="This is a 2 by 2 covariance matrix, with the two variances on its diagonal. The "
    "question asks for one number, dividing by N.",
)


@covariance_whole_matrix
def covariance_whole_matrix_by_n(x, y):
    both = np.array([deviations(x), deviations(y)])
    return both @ both.T / len(x)


@covariance_whole_matrix
def covariance_whole_matrix_by_n_minus_one(x, y):
    both = np.array([deviations(x), deviations(y)])
    return both @ both.T / (len(x) - 1)


@mistake("covariance", "first_row_only", hint=FIRST_ROW)
def covariance_first_row_only(x, y):
    return (deviations(x) * deviations(y))[0] / len(x)


@mistake("covariance", "last_row_only", hint=LAST_ROW)
def covariance_last_row_only(x, y):
    return (deviations(x) * deviations(y))[-1] / len(x)


covariance_skips_a_row = mistake("covariance", "skips_a_row", hint=SKIPS_A_ROW, credit=0.25)


@covariance_skips_a_row
def covariance_skips_a_row_first(x, y):
    return np.sum((deviations(x) * deviations(y))[1:]) / len(x)


@covariance_skips_a_row
def covariance_skips_a_row_last(x, y):
    return np.sum((deviations(x) * deviations(y))[:-1]) / len(x)


covariance_centres_in_place = mistake(
    "covariance", "centres_in_place", hint=CHANGES_DATA, credit=0.5, family="centres_in_place"
)


@covariance_centres_in_place
def covariance_centres_in_place_directly(x, y):
    x -= np.mean(x)
    y -= np.mean(y)
    return np.mean(x * y)


@covariance_centres_in_place
def covariance_centres_in_place_as_floats(x, y):
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    x -= np.mean(x)
    y -= np.mean(y)
    return np.mean(x * y)


@mistake("covariance", "integer_data", hint=INTEGERS, credit=0.5, family="centres_integers")
def covariance_integer_data(x, y):
    x, y = x.copy(), y.copy()
    x -= np.mean(x)
    y -= np.mean(y)
    return np.mean(x * y)


# variance


@mistake(
    "variance",
    "n_minus_one",
    hint="You divide by N - 1, which gives the sample variance of a statistics course. This "
    "course divides by N.",
    credit=0.5,
    family="moments_n_minus_one",
)
def variance_n_minus_one(x):
    return reference.variance(x) * len(x) / (len(x) - 1)


@mistake(
    "variance",
    "summed",
    hint="This is the sum of the squared deviations, N times too large. The variance is their "
    "average.",
    credit=0.25,
    family="moments_not_averaged",
)
def variance_summed(x):
    return reference.variance(x) * len(x)


@mistake("variance", "divides_twice", hint=DIVIDES_TWICE, credit=0.25)
def variance_divides_twice(x):
    return reference.variance(x) / len(x)


variance_standard_deviation = mistake(
    "variance",
    "standard_deviation",
    hint="This is a standard deviation, the square root of a variance. The variance stays in "
    "squared units, and divides by N.",
    credit=0.25,
)


@variance_standard_deviation
def variance_standard_deviation_by_n(x):
    return np.sqrt(reference.variance(x))


@variance_standard_deviation
def variance_standard_deviation_by_n_minus_one(x):
    return np.sqrt(reference.variance(x) * len(x) / (len(x) - 1))


@mistake(
    "variance",
    "squared_twice",
    hint="This is the square of the variance. Multiplying each deviation by itself has already "
    "done the squaring.",
    credit=0.25,
)
def variance_squared_twice(x):
    return reference.variance(x) ** 2


@mistake(
    "variance",
    "norm_not_squared",
    hint="You divide the length of the vector of deviations by N. A norm includes a square root, "
    "and the variance has none.",
)
def variance_norm_not_squared(x):
    return np.linalg.norm(deviations(x)) / len(x)


@mistake(
    "variance",
    "not_centred",
    hint="You average the squares of the raw values. Variance measures spread about the mean: "
    "what comes off each value first?",
)
def variance_not_centred(x):
    return np.mean(x**2)


@mistake(
    "variance",
    "always_zero",
    hint="Your result is zero whatever the data. Deviations from a mean always add up to zero, "
    "so each one has to be squared before anything is added.",
)
def variance_always_zero(x):
    return 0.0


@mistake(
    "variance",
    "absolute",
    hint="This is the mean absolute deviation. The variance squares each deviation.",
)
def variance_absolute(x):
    return np.mean(np.abs(deviations(x)))


@mistake(
    "variance",
    "sum_for_mean",
    hint="You subtract the total of the values where their mean belongs. What turns a total into "
    "a mean?",
)
def variance_sum_for_mean(x):
    return np.mean((x - np.sum(x)) ** 2)


variance_missing_bracket = mistake(
    "variance",
    "missing_bracket",
    hint="The square covers only one side of the subtraction. It belongs to the whole difference "
    "between a value and the mean: check your brackets.",
)


@variance_missing_bracket
def variance_missing_bracket_mean(x):
    return np.mean(x - np.mean(x) ** 2)


@variance_missing_bracket
def variance_missing_bracket_values(x):
    return np.mean(x**2 - np.mean(x))


@mistake(
    "variance",
    "sign_reversed",
    hint="The size is right, but a variance is never negative. If you subtract one average from "
    "another, which is the larger?",
    credit=0.25,
)
def variance_sign_reversed(x):
    return -reference.variance(x)


variance_not_summed = mistake(
    "variance",
    "not_summed",
    hint="You return one value for each entry of x. The variance is a single number, the average "
    "of the squared deviations.",
)


@variance_not_summed
def variance_not_summed_divided(x):
    return deviations(x) ** 2 / len(x)


@variance_not_summed
def variance_not_summed_undivided(x):
    return deviations(x) ** 2


@mistake("variance", "first_row_only", hint=FIRST_ROW)
def variance_first_row_only(x):
    return deviations(x)[0] ** 2 / len(x)


@mistake("variance", "last_row_only", hint=LAST_ROW)
def variance_last_row_only(x):
    return deviations(x)[-1] ** 2 / len(x)


variance_skips_a_row = mistake("variance", "skips_a_row", hint=SKIPS_A_ROW, credit=0.25)


@variance_skips_a_row
def variance_skips_a_row_first(x):
    return np.sum(deviations(x)[1:] ** 2) / len(x)


@variance_skips_a_row
def variance_skips_a_row_last(x):
    return np.sum(deviations(x)[:-1] ** 2) / len(x)


variance_centres_in_place = mistake(
    "variance", "centres_in_place", hint=CHANGES_DATA, credit=0.5, family="centres_in_place"
)


@variance_centres_in_place
def variance_centres_in_place_directly(x):
    x -= np.mean(x)
    return np.mean(x**2)


@variance_centres_in_place
def variance_centres_in_place_as_floats(x):
    x = np.asarray(x, dtype=float)
    x -= np.mean(x)
    return np.mean(x**2)


@mistake("variance", "integer_data", hint=INTEGERS, credit=0.5, family="centres_integers")
def variance_integer_data(x):
    x = x.copy()
    x -= np.mean(x)
    return np.mean(x**2)


# simple_regression


def best_slope(x, y):
    return reference.simple_regression(x, y)[1]


def line_with(slope, x, y):
    """The line with this slope through the means."""
    return np.mean(y) - slope * np.mean(x), slope


@mistake(
    "simple_regression",
    "results_swapped",
    hint="The two numbers are right but in the wrong order. Return the intercept first, then the "
    "slope.",
    credit=0.5,
)
def line_results_swapped(x, y):
    return reference.simple_regression(x, y)[::-1]


line_mixed_divisors = mistake(
    "simple_regression",
    "mixed_divisors",
    hint="The slope is off by the ratio of N to N - 1, so its top and bottom divide by different "
    "numbers. By default np.cov divides by N - 1 and np.var by N. Use the same divisor in "
    "both.",
    credit=0.5,
)


@line_mixed_divisors
def line_mixed_divisors_too_steep(x, y):
    return line_with(best_slope(x, y) * len(x) / (len(x) - 1), x, y)


@line_mixed_divisors
def line_mixed_divisors_too_flat(x, y):
    return line_with(best_slope(x, y) * (len(x) - 1) / len(x), x, y)


line_sum_over_mean = mistake(
    "simple_regression",
    "sum_over_mean",
    hint="The slope is off by a factor of N. One part of the ratio is a sum and the other an "
    "average; they should be the same kind.",
    credit=0.25,
)


@line_sum_over_mean
def line_sum_over_mean_too_steep(x, y):
    return line_with(best_slope(x, y) * len(x), x, y)


@line_sum_over_mean
def line_sum_over_mean_too_flat(x, y):
    return line_with(best_slope(x, y) / len(x), x, y)


@mistake(
    "simple_regression",
    "slope_inverted",
    hint="The slope is upside down. It is measured in units of y per unit of x: which of the "
    "covariance and the variance goes on top?",
    credit=0.25,
)
def line_slope_inverted(x, y):
    return line_with(1 / best_slope(x, y), x, y)


@mistake(
    "simple_regression",
    "variance_of_y",
    hint="The slope divides by the variance of y. It should divide by the spread of the feature, "
    "x.",
    credit=0.25,
)
def line_variance_of_y(x, y):
    return line_with(best_slope(y, x), x, y)


@mistake(
    "simple_regression",
    "x_on_y",
    hint="This line predicts x from y. Have the two arguments changed places?",
    credit=0.25,
)
def line_x_on_y(x, y):
    return reference.simple_regression(y, x)


@mistake(
    "simple_regression",
    "divides_by_std",
    hint="The slope divides by the standard deviation of x. It needs the variance, with no "
    "square root.",
    credit=0.25,
)
def line_divides_by_std(x, y):
    return line_with(reference.covariance(x, y) / np.sqrt(reference.variance(x)), x, y)


@mistake(
    "simple_regression",
    "variance_squared",
    hint="The slope divides by the square of the variance. The variance is already in squared "
    "units.",
    credit=0.25,
)
def line_variance_squared(x, y):
    return line_with(reference.covariance(x, y) / reference.variance(x) ** 2, x, y)


@mistake(
    "simple_regression",
    "correlation_as_slope",
    hint="Your slope is the correlation, which always lies between -1 and 1. A slope divides the "
    "covariance by the variance of x alone.",
)
def line_correlation_as_slope(x, y):
    return line_with(
        reference.covariance(x, y) / np.sqrt(reference.variance(x) * reference.variance(y)), x, y
    )


@mistake(
    "simple_regression",
    "covariance_as_slope",
    hint="Your slope is the covariance itself. It still has to be scaled by the spread of x.",
)
def line_covariance_as_slope(x, y):
    return line_with(reference.covariance(x, y), x, y)


line_not_centred = mistake(
    "simple_regression",
    "not_centred",
    hint="Your slope is that of the best line through the origin. With an intercept, measure x "
    "and y from their means first.",
)


@line_not_centred
def line_not_centred_with_intercept(x, y):
    return line_with((x @ y) / (x @ x), x, y)


@line_not_centred
def line_not_centred_zero_intercept(x, y):
    return 0.0, (x @ y) / (x @ x)


line_whole_matrix = mistake(
    "simple_regression",
    "whole_matrix",
    hint="Your slope is a 2 by 2 matrix. np.cov returns one, with the variances on its diagonal, "
    "and only one entry is the covariance that you need. Mind its divisor too.",
)


@line_whole_matrix
def line_whole_matrix_by_n(x, y):
    return line_with(np.cov(x, y, bias=True) / reference.variance(x), x, y)


@line_whole_matrix
def line_whole_matrix_by_n_minus_one(x, y):
    return line_with(np.cov(x, y) / reference.variance(x), x, y)


line_intercept_sign = mistake(
    "simple_regression",
    "intercept_sign",
    hint="The slope is right, but the intercept has a sign wrong. The line passes through the "
    "point of means: write that as an equation and solve it for the intercept.",
    credit=0.5,
)


@line_intercept_sign
def line_intercept_sign_added(x, y):
    slope = best_slope(x, y)
    return np.mean(y) + slope * np.mean(x), slope


@line_intercept_sign
def line_intercept_sign_reversed(x, y):
    slope = best_slope(x, y)
    return slope * np.mean(x) - np.mean(y), slope


@mistake(
    "simple_regression",
    "intercept_means_swapped",
    hint="The slope is right, but the two means have changed places in the intercept. Which "
    "variable does the slope multiply?",
    credit=0.5,
)
def line_intercept_means_swapped(x, y):
    slope = best_slope(x, y)
    return np.mean(x) - slope * np.mean(y), slope


line_intercept_off_the_means = mistake(
    "simple_regression",
    "intercept_off_the_means",
    hint="The slope is right, but your line misses the point of means. Choose the intercept so "
    "that the prediction at the mean of x is the mean of y.",
    credit=0.25,
)


@line_intercept_off_the_means
def line_intercept_off_the_means_mean_of_y(x, y):
    slope = best_slope(x, y)
    return np.mean(y), slope


@line_intercept_off_the_means
def line_intercept_off_the_means_no_slope(x, y):
    slope = best_slope(x, y)
    return np.mean(y) - np.mean(x), slope


@line_intercept_off_the_means
def line_intercept_off_the_means_no_mean(x, y):
    slope = best_slope(x, y)
    return np.mean(y) - slope, slope


@line_intercept_off_the_means
def line_intercept_off_the_means_bracketed(x, y):
    slope = best_slope(x, y)
    return (np.mean(y) - slope) * np.mean(x), slope


@line_intercept_off_the_means
def line_intercept_off_the_means_totals(x, y):
    slope = best_slope(x, y)
    return np.sum(y) - slope * np.sum(x), slope


@line_intercept_off_the_means
def line_intercept_off_the_means_first_point(x, y):
    slope = best_slope(x, y)
    return y[0] - slope * x[0], slope


@line_intercept_off_the_means
def line_intercept_off_the_means_zero(x, y):
    slope = best_slope(x, y)
    return 0.0, slope


line_intercept_per_point = mistake(
    "simple_regression",
    "intercept_per_point",
    hint="The slope is right, but your intercept has one value for each example. It is a single "
    "number, found from the two means.",
    credit=0.25,
)


@line_intercept_per_point
def line_intercept_per_point_both(x, y):
    slope = best_slope(x, y)
    return y - slope * x, slope


@line_intercept_per_point
def line_intercept_per_point_x(x, y):
    slope = best_slope(x, y)
    return np.mean(y) - slope * x, slope


@line_intercept_per_point
def line_intercept_per_point_y(x, y):
    slope = best_slope(x, y)
    return y - slope * np.mean(x), slope


@mistake(
    "simple_regression",
    "slope_only",
    hint="You return the slope alone. The answer is a pair: the intercept, then the slope.",
    credit=0.25,
)
def line_slope_only(x, y):
    return best_slope(x, y)


line_rounded = mistake(
    "simple_regression",
    "rounded",
    hint="Your numbers are right but rounded. Return them in full, and round only what you print.",
    credit=0.5,
)


@line_rounded
def line_rounded_to_two(x, y):
    return tuple(round(value, 2) for value in reference.simple_regression(x, y))


@line_rounded
def line_rounded_to_three(x, y):
    return tuple(round(value, 3) for value in reference.simple_regression(x, y))


@line_rounded
def line_rounded_to_four(x, y):
    return tuple(round(value, 4) for value in reference.simple_regression(x, y))


# worked_example


def answer(cov=14 / 3, var=8 / 3, theta0=None, theta1=None):
    """The answer, with whatever is not given worked out from what is. The means are 1 and 2."""
    theta1 = cov / var if theta1 is None else theta1
    theta0 = 2 - theta1 if theta0 is None else theta0
    return {"cov": cov, "var": var, "theta0": theta0, "theta1": theta1}


example_mixed_divisors = mistake(
    "worked_example",
    "mixed_divisors",
    hint="One of the covariance and the variance divides by N, and the other by N - 1. Either is "
    "accepted here, but it must be the same for both.",
    credit=0.25,
)


@example_mixed_divisors
def example_mixed_divisors_cov():
    return answer(cov=7)


@example_mixed_divisors
def example_mixed_divisors_cov_typed():
    return answer(7, 2.667, theta1=2.625)


@example_mixed_divisors
def example_mixed_divisors_cov_only():
    return answer(cov=7, theta1=1.75)


@example_mixed_divisors
def example_mixed_divisors_cov_only_typed():
    return answer(7, 2.667, theta1=1.75)


@example_mixed_divisors
def example_mixed_divisors_var():
    return answer(var=4)


@example_mixed_divisors
def example_mixed_divisors_var_typed():
    return answer(4.667, 4, theta1=1.167)


@example_mixed_divisors
def example_mixed_divisors_var_only():
    return answer(var=4, theta1=1.75)


@example_mixed_divisors
def example_mixed_divisors_var_only_typed():
    return answer(4.667, 4, theta1=1.75)


@mistake(
    "worked_example",
    "summed",
    hint="The line is right, but cov and var are sums. Each should be an average over the points.",
    credit=0.5,
    family="moments_not_averaged",
)
def example_summed():
    return answer(14, 8)


example_results_swapped = mistake(
    "worked_example",
    "results_swapped",
    hint="The intercept and the slope have changed places. theta0 is the intercept.",
    credit=0.5,
)


@example_results_swapped
def example_results_swapped_by_n():
    return answer(theta0=1.75, theta1=0.25)


@example_results_swapped
def example_results_swapped_by_n_typed():
    return answer(4.667, 2.667, theta0=1.75, theta1=0.25)


@example_results_swapped
def example_results_swapped_by_n_minus_one():
    return answer(7, 4, theta0=1.75, theta1=0.25)


@mistake(
    "worked_example",
    "moments_swapped",
    hint="The line is right, but the covariance and the variance have changed places.",
    credit=0.5,
)
def example_moments_swapped():
    return answer(8 / 3, 14 / 3, theta1=1.75)


example_intercept_sign = mistake(
    "worked_example",
    "intercept_sign",
    hint="Only the intercept is wrong, by a slip of sign. Check that your line passes through "
    "the point of means.",
    credit=0.5,
)


@example_intercept_sign
def example_intercept_sign_added_by_n():
    return answer(theta0=3.75, theta1=1.75)


@example_intercept_sign
def example_intercept_sign_added_by_n_typed():
    return answer(4.667, 2.667, theta0=3.75, theta1=1.75)


@example_intercept_sign
def example_intercept_sign_added_by_n_minus_one():
    return answer(7, 4, theta0=3.75, theta1=1.75)


@example_intercept_sign
def example_intercept_sign_reversed_by_n():
    return answer(theta0=-0.25, theta1=1.75)


@example_intercept_sign
def example_intercept_sign_reversed_by_n_typed():
    return answer(4.667, 2.667, theta0=-0.25, theta1=1.75)


@example_intercept_sign
def example_intercept_sign_reversed_by_n_minus_one():
    return answer(7, 4, theta0=-0.25, theta1=1.75)


example_intercept_means_swapped = mistake(
    "worked_example",
    "intercept_means_swapped",
    hint="Only the intercept is wrong: the two means have changed places in it. Which variable "
    "does the slope multiply?",
    credit=0.5,
)


@example_intercept_means_swapped
def example_intercept_means_swapped_by_n():
    return answer(theta0=-2.5, theta1=1.75)


@example_intercept_means_swapped
def example_intercept_means_swapped_by_n_typed():
    return answer(4.667, 2.667, theta0=-2.5, theta1=1.75)


@example_intercept_means_swapped
def example_intercept_means_swapped_by_n_minus_one():
    return answer(7, 4, theta0=-2.5, theta1=1.75)


example_slope_inverted = mistake(
    "worked_example",
    "slope_inverted",
    hint="The covariance and the variance are right, but the slope is upside down. Which of them "
    "goes on top?",
    credit=0.25,
)


@example_slope_inverted
def example_slope_inverted_by_n():
    return answer(theta1=4 / 7)


@example_slope_inverted
def example_slope_inverted_by_n_typed():
    return answer(4.667, 2.667, theta1=0.571)


@example_slope_inverted
def example_slope_inverted_by_n_minus_one():
    return answer(7, 4, theta1=4 / 7)


example_variance_of_y = mistake(
    "worked_example",
    "variance_of_y",
    hint="Your var is the variance of y. The question asks for the variance of x.",
    credit=0.25,
)


@example_variance_of_y
def example_variance_of_y_throughout():
    return answer(var=26 / 3)


@example_variance_of_y
def example_variance_of_y_var_only():
    return answer(var=26 / 3, theta1=1.75)


example_too_few_decimals = mistake(
    "worked_example",
    "too_few_decimals",
    hint="Your numbers are close, but rounded too far. Give at least three decimal places, or "
    "type them as fractions.",
    credit=0.5,
)


@example_too_few_decimals
def example_too_few_decimals_two():
    return answer(4.67, 2.67, theta1=1.75)


@example_too_few_decimals
def example_too_few_decimals_two_cut_off():
    return answer(4.66, 2.66, theta1=1.75)


@example_too_few_decimals
def example_too_few_decimals_one():
    return answer(4.7, 2.7, theta1=1.75)
