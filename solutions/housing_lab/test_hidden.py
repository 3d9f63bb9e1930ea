"""The hidden cases, which decide the mark.

Made-up tables have exactly the correlations asked for, so no seed gives a near tie or a badly
conditioned fit. Their columns differ in scale and have means away from zero. Real cases draw rows
from housing.csv, so no answer can be copied from the handout.
"""

from functools import cache

import numpy as np
import pytest

from grader import as_array, assert_close

NAMES = "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO LSTAT MEDV".split()  # noqa: SIM905
# Not ZN or CHAS, which are mostly 0 and could be constant in a sample, nor the long-tailed CRIM.
VARIED = [NAMES.index(name) for name in ("INDUS", "NOX", "RM", "AGE", "DIS", "PTRATIO", "LSTAT")]

# (rows, features, kind), where "real" stands for a sample of the housing data.
TABLES = [(5, 1, float), (12, 4, float), (9, 2, int), (40, 3, "real")]
# (rows, sign of the correlation, kind)
LINES = [(4, 1, float), (15, -1, float), (9, -1, int), (40, 1, "real")]


@cache
def housing():
    return np.loadtxt("housing.csv", delimiter=",", skiprows=1)


def away_from_zero(rng, size, low=0.5, high=3.0):
    values = rng.uniform(-1, 1, size)
    return np.copysign(low + (high - low) * np.abs(values), values)


def cast(values, kind):
    """Integers are spread out first, so that rounding leaves the data's structure as it was."""
    return np.rint(30 * values).astype(int) if kind is int else values


def correlated(rng, rows, correlations):
    """Standardised x and y, where column j has exactly the correlation correlations[j] with y."""
    r = np.asarray(correlations)
    noise = np.column_stack([np.ones(rows), rng.normal(size=(rows, len(r) + 1))])
    basis = np.linalg.qr(noise)[0][:, 1:] * np.sqrt(rows)
    return basis[:, :1] * r + basis[:, 1:] * np.sqrt(1 - r**2), basis[:, 0]


def in_units(rng, x, y, kind):
    """Later columns are wider, and y's mean outweighs its spread, so no intercept is near 0."""
    scales = 1.6 ** np.arange(x.shape[1]) * rng.uniform(1.3, 1.8)
    x = (x + away_from_zero(rng, x.shape[1], 0.5, 1.5)) * scales
    return cast(x, kind), cast((y + rng.uniform(5, 8)) * rng.uniform(3, 5), kind)


def table(rng, rows, features, kind):
    if kind == "real":
        sample = housing()[rng.choice(len(housing()), rows, replace=False)]
        return sample[:, rng.choice(VARIED, features, replace=False)], sample[:, -1].copy()
    return in_units(rng, *correlated(rng, rows, away_from_zero(rng, features, 0.4, 0.8)), kind)


def line(rng, rows, sign, kind):
    if kind == "real":
        x, y = table(rng, rows, 1, kind)
    else:
        x, y = in_units(rng, *correlated(rng, rows, [sign * rng.uniform(0.4, 0.9)]), kind)
    return x[:, 0].copy(), y


def ranked(rng, rows, features):
    """Standardised data. The strongest column is negative and not first; the weakest is last."""
    strengths = np.linspace(0.85, 0.25, features) + rng.uniform(-0.02, 0.02, features)
    r = strengths * -((-1) ** np.arange(features))
    places = rng.permutation(features - 1)
    if places[0] == 0:
        places = np.roll(places, 1)
    return correlated(rng, rows, np.append(r[places], r[-1]))


def shuffled(rng, rows):
    """One long cycle: no row stays in its place, and the order is not its own inverse."""
    cycle, order = rng.permutation(rows), np.empty(rows, int)
    order[cycle] = np.roll(cycle, 1)
    return order


def other_rows(rng, x, rows, kind):
    """Rows whose means and spreads are unlike those of x."""
    values = x.mean(axis=0) + (x.std(axis=0) + 1) * rng.uniform(0.5, 2.5, (rows, x.shape[1]))
    return np.rint(values).astype(int) if kind is int else values


def model(rng, reference, x, y, error):
    """Weights that miss the best ones. An error over 1 is worse than predicting the mean."""
    theta = reference.multiple_regression(x, y)
    theta[1:] *= rng.uniform(0.7, 0.9)
    theta[0] = y.mean() - x.mean(axis=0) @ theta[1:] + error * rng.uniform(1, 1.2) * y.std()
    return theta


@pytest.mark.question("load_columns")
@pytest.mark.parametrize("count", [3, 6, 13])
def test_load_columns(student, rng, count):
    columns = np.sort(rng.choice(len(NAMES), count, replace=False))[shuffled(rng, count)]
    names = [NAMES[column] for column in columns]
    assert_close(student.load_columns("housing.csv", names), housing()[:, columns])


@pytest.mark.question("split")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "n_train"),
    [(7, 1, float, 5), (20, 4, float, 14), (9, 2, int, 8), (11, 3, float, 4)],
)
def test_split(student, reference, rng, rows, features, kind, n_train):
    arguments = *table(rng, rows, features, kind), shuffled(rng, rows), n_train
    assert_close(student.split(*arguments), reference.split(*arguments))


@pytest.mark.question("standardise")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "others"),
    [(5, 1, float, 3), (12, 4, float, 1), (9, 2, int, 4), (40, 3, "real", 7)],
)
def test_standardise(student, reference, rng, rows, features, kind, others):
    x, _ = table(rng, rows, features, kind)
    other = other_rows(rng, x, others, kind)
    assert_close(student.standardise(x, other), reference.standardise(x, other))


@pytest.mark.question("standardise")
def test_standardise_a_constant_column(student, reference, rng):
    # A whole number and eight rows make the standard deviation exactly 0, however it is summed.
    x, _ = table(rng, 8, 3, float)
    x[:, 1] = rng.integers(2, 9)
    x[:, 2] /= 100  # Narrow, but not constant.
    other = other_rows(rng, x, 4, float)
    assert_close(student.standardise(x, other), reference.standardise(x, other))


@pytest.mark.question("correlation")
@pytest.mark.parametrize(("rows", "sign", "kind"), LINES)
def test_correlation(student, reference, rng, rows, sign, kind):
    x, y = line(rng, rows, sign, kind)
    assert_close(student.correlation(x, y), reference.correlation(x, y))


@pytest.mark.question("select_features")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "ks"),
    [(10, 5, float, (1, 3)), (20, 7, float, (4,)), (12, 5, int, (5,))],
)
def test_select_features(student, reference, rng, rows, features, kind, ks):
    x, y = in_units(rng, *ranked(rng, rows, features), kind)
    for k in ks:
        assert_close(student.select_features(x, y, k), reference.select_features(x, y, k))


@pytest.mark.question("select_features")
def test_select_features_with_a_tie(student, reference, rng):
    x, y = in_units(rng, *ranked(rng, 14, 6), float)
    x = np.column_stack([x, x[:, reference.select_features(x, y, 2)[-1]]])
    chosen = as_array(student.select_features(x, y, 4), (4,))
    assert len(set(chosen) & set(range(7))) == 4, "These are not four different column numbers."
    # The tied columns are copies, so either order picks out the same numbers.
    assert_close(x[:, chosen.astype(int)], x[:, reference.select_features(x, y, 4)])


@pytest.mark.question("line_from_summary")
@pytest.mark.parametrize(("sign", "std_x"), [(1, 0.3), (-1, 2.0), (-1, 15.0)])
def test_line_from_summary(student, reference, rng, sign, std_x):
    r, means = sign * rng.uniform(0.3, 0.9), away_from_zero(rng, 2, 2, 20).tolist()
    summary = r, *means, std_x * rng.uniform(0.8, 1.2), rng.uniform(4, 9)
    assert_close(student.line_from_summary(*summary), reference.line_from_summary(*summary))


@pytest.mark.question("simple_regression")
@pytest.mark.parametrize(("rows", "sign", "kind"), LINES)
def test_simple_regression(student, reference, rng, rows, sign, kind):
    x, y = line(rng, rows, sign, kind)
    assert_close(student.simple_regression(x, y), reference.simple_regression(x, y))


@pytest.mark.question("multiple_regression")
@pytest.mark.parametrize(("rows", "features", "kind"), TABLES)
def test_multiple_regression(student, reference, rng, rows, features, kind):
    x, y = table(rng, rows, features, kind)
    assert_close(student.multiple_regression(x, y), reference.multiple_regression(x, y))


@pytest.mark.question("residuals")
@pytest.mark.parametrize(("rows", "features", "kind"), TABLES)
def test_residuals(student, reference, rng, rows, features, kind):
    x, y = table(rng, rows, features, kind)
    theta = away_from_zero(rng, features + 1)
    assert_close(student.residuals(theta, x, y), reference.residuals(theta, x, y))


@pytest.mark.question("mse")
@pytest.mark.parametrize(("rows", "features", "kind"), TABLES)
def test_mse(student, reference, rng, rows, features, kind):
    x, y = table(rng, rows, features, kind)
    theta = model(rng, reference, x, y, 0.5)
    assert_close(student.mse(theta, x, y), reference.mse(theta, x, y))
    if rows == 5:
        # A small loss, since rounding a large one stays within the tolerance.
        small = theta / 100, x, y / 100
        assert_close(student.mse(*small), reference.mse(*small))


@pytest.mark.question("r_squared")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "error"),
    [(5, 1, float, 0.2), (12, 4, float, -0.3), (9, 2, int, 1.5), (40, 3, "real", 0.2)],
)
def test_r_squared(student, reference, rng, rows, features, kind, error):
    x, y = table(rng, rows, features, kind)
    theta = model(rng, reference, x, y, error)
    assert_close(student.r_squared(theta, x, y), reference.r_squared(theta, x, y))


@pytest.mark.question("descent_path")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "counts", "speed"),
    [
        (6, 1, float, (4,), 0.2),
        (15, 3, float, (9,), 0.1),
        (9, 2, int, (0, 1), 0.3),
        (8, 2, float, (3,), 1.5),
    ],
)
def test_descent_path(student, reference, rng, rows, features, kind, counts, speed):
    x, y = table(rng, rows, features, kind)
    X = np.column_stack([np.ones(rows), x])
    # Descent diverges at a speed over 1.
    rate = float(speed * rows / np.linalg.eigvalsh(X.T @ X)[-1])
    for steps in counts:
        arguments = away_from_zero(rng, features + 1), x, y, rate, steps
        assert_close(student.descent_path(*arguments), reference.descent_path(*arguments))


@pytest.mark.question("predict_new")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "new"),
    [(5, 1, float, 3), (12, 4, float, 1), (9, 2, int, 4), (40, 3, "real", 6)],
)
def test_predict_new(student, reference, rng, rows, features, kind, new):
    x, _ = table(rng, rows, features, kind)
    arguments = away_from_zero(rng, features + 1), x, other_rows(rng, x, new, kind)
    assert_close(student.predict_new(*arguments), reference.predict_new(*arguments))


@pytest.mark.question("pipeline")
@pytest.mark.parametrize(
    ("n_train", "n_test", "features", "k", "kind"),
    [(9, 4, 3, 1, float), (20, 8, 6, 3, float), (14, 6, 4, 2, int), (12, 5, 4, 4, float)],
)
def test_pipeline(student, reference, rng, n_train, n_test, features, k, kind):
    x_train, y_train = ranked(rng, n_train, features)
    # The weakest training column is the strongest over all rows, which exposes a look at the test.
    y_test = rng.uniform(4, 5, n_test) * (-1) ** np.arange(n_test)
    x_test = np.column_stack([rng.uniform(-0.5, 0.5, (n_test, features - 1)), y_test])
    x, y = in_units(rng, np.vstack([x_train, x_test]), np.append(y_train, y_test), kind)
    order = shuffled(rng, len(y))
    places = np.argsort(order)
    arguments = x[places], y[places], order, n_train, k
    assert_close(student.pipeline(*arguments), reference.pipeline(*arguments))


@pytest.mark.question("pipeline")
def test_pipeline_on_real_rows(student, reference, rng):
    arguments = *table(rng, 70, 6, "real"), shuffled(rng, 70), 50, 3
    assert_close(student.pipeline(*arguments), reference.pipeline(*arguments))
