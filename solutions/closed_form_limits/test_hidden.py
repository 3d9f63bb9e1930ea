"""The hidden cases, which decide the mark.

Every singular value of an X is either rounding error or well clear of it. A case with two possible
answers asks several times, in a random order, so that neither a guess nor the shape of X passes it.
Minimisers are judged by their loss and length. No case expects an exception, since `inv` and
`solve` often raise none on a singular matrix.
"""

import numpy as np
import pytest

from grader import as_array, as_choice, assert_close

# Data sets are named by (rows, features, kind). These have infinitely many minimisers.
SINGULAR = [(5, 1, "constant"), (8, 2, "collinear"), (3, 4, "free"), (10, 4, "combination")]


def away_from_zero(rng, size, low=0.5, high=3.0):
    values = rng.uniform(-1, 1, size)
    return np.copysign(low + (high - low) * np.abs(values), values)


def with_ones(x):
    return np.column_stack([np.ones(len(x), dtype=x.dtype), x])


def features_of(rng, rows, features, kind="free", unit=0.25):
    """Multiples of `unit`. Quarters keep a dependence exact, and a unit of 1 gives integers."""
    lost = kind not in ("free", "repeated")
    rank = min(rows - (kind == "repeated"), features + 1 - lost)
    while True:
        x = np.rint(away_from_zero(rng, (rows, features), 1, 8)).astype(int)
        if kind == "constant":
            x[:, -1] = x[0, -1]
        elif kind == "multiple":
            x[:, -1] = -2 * x[:, 0]
        elif kind == "collinear":
            x[:, -1] = rng.choice([-2, -1, 2]) * x[:, 0] + rng.choice([-5, -3, 3, 5])
        elif kind == "combination":
            x[:, -1] = x[:, 0] - x[:, 1] + rng.choice([-3, 3])
        elif kind == "repeated":
            x[-1] = x[0]
        x = rng.permutation(x, axis=1)
        stretches = np.linalg.svd(with_ones(x / 4), compute_uv=False)
        if stretches[rank - 1] > 0.1 * stretches[0]:
            return x * unit


def problem(rng, rows, features, kind="free", unit=0.25):
    """X, and targets with enough noise that they are fitted exactly only if they have to be."""
    X = with_ones(features_of(rng, rows, features, kind, unit))
    y = 4 + away_from_zero(rng, rows, 1, 3) + X @ away_from_zero(rng, features + 1, 1, 2)
    return X, np.rint(y).astype(int) if unit == 1 else y


def shuffled(rng, items):
    return [items[index] for index in rng.permutation(len(items))]


def assert_all(theirs, ours, calls):
    """Every call is made before any is judged: one yes or no is too little to name a mistake."""
    answers = [theirs(*arguments) for arguments in calls]
    for answer, arguments in zip(answers, calls, strict=True):
        assert_close(answer, ours(*arguments))


def assert_minimises(theta, best, X, y):
    # The loss above the lowest, in a form that does not subtract two nearly equal numbers.
    excess = np.mean((X @ (theta - best)) ** 2)
    assert excess <= 1e-9 * (1 + np.mean(y**2)), "Other weights have a lower loss."


@pytest.mark.question("is_invertible")
@pytest.mark.parametrize(
    ("unit", "data_sets"),
    [
        (0.25, [(2, 1), (7, 1), (6, 2), (1, 1), (5, 1, "constant"), (6, 2, "multiple")]),
        (1, [(4, 3), (7, 3), (6, 2, "repeated"), (3, 3), (2, 4), (7, 3, "combination")]),
        (0.37, [(9, 2), (9, 3), (5, 4), *[(9, 2, "collinear"), (9, 3, "combination")] * 3]),
        (0.003, [(12, 5), (9, 4), (8, 2), (12, 5, "combination"), (9, 4, "constant"), (4, 4)]),
    ],
    ids=["quarters", "integers", "rounding", "small_units"],
)
def test_is_invertible(student, reference, rng, unit, data_sets):
    designs = [with_ones(features_of(rng, *sizes, unit=unit)) for sizes in shuffled(rng, data_sets)]
    assert_all(student.is_invertible, reference.is_invertible, [(X,) for X in designs])


@pytest.mark.question("count_minimisers")
@pytest.mark.parametrize(
    ("flat", "unit", "data_sets"),
    [
        (True, 0.25, [(2, 1), (6, 1), (4, 1, "repeated"), (1, 1), *[(6, 1, "constant")] * 2]),
        (False, 1, [(3, 2), (6, 2), (6, 1), (2, 2), (6, 2, "collinear"), (6, 1, "constant")]),
        (False, 0.25, [(7, 2), (5, 2), (1, 2), (3, 2, "repeated"), (7, 2, "collinear"), (3, 2)]),
        (False, 0.25, [(5, 4), (9, 3), (9, 4), (4, 4), (9, 3, "combination"), (9, 4, "multiple")]),
    ],
    ids=["one_feature", "integers", "two_features", "more_features"],
)
def test_count_minimisers(student, reference, rng, flat, unit, data_sets):
    problems = [problem(rng, *sizes, unit=unit) for sizes in shuffled(rng, data_sets)]
    calls = [((X[:, 1] if flat else X[:, 1:]).copy(), y) for X, y in problems]
    assert_all(student.count_minimisers, reference.count_minimisers, calls)


@pytest.mark.question("least_norm")
@pytest.mark.parametrize(
    ("unit", "data_sets"),
    [
        (0.25, [SINGULAR[0], (1, 2)]),
        (1, [SINGULAR[1]]),
        (0.25, [SINGULAR[2], (3, 3, "repeated")]),
        (0.25, [SINGULAR[3]]),
        (0.25, [(9, 3), (7, 3, "multiple")]),
    ],
    ids=["one_x", "collinear", "few_examples", "combination", "any_rank"],
)
def test_least_norm(student, reference, rng, unit, data_sets):
    for sizes in data_sets:
        X, y = problem(rng, *sizes, unit=unit)
        best = reference.least_norm(X, y)
        theta = as_array(student.least_norm(X, y), best.shape)
        assert_minimises(theta, best, X, y)
        assert np.linalg.norm(theta) <= (1 + 1e-5) * np.linalg.norm(best), "There is a shorter one."
    if data_sets == [SINGULAR[3]]:
        # Small targets give small weights, which rounding would spoil.
        assert_minimises(100 * as_array(student.least_norm(X, y / 100), best.shape), best, X, y)


@pytest.mark.question("another_minimiser")
@pytest.mark.parametrize(("rows", "features", "kind"), SINGULAR)
def test_another_minimiser(student, reference, rng, rows, features, kind):
    X, y = problem(rng, rows, features, kind, unit=1 if kind == "collinear" else 0.25)
    best = reference.least_norm(X, y)
    anywhere = away_from_zero(rng, features + 1)
    null_vector = anywhere - reference.least_norm(X, X @ anywhere)
    # From the shortest too, so that returning the shortest is not enough.
    for theta in (best + rng.uniform(2, 4) * null_vector / np.linalg.norm(null_vector), best):
        other = as_array(student.another_minimiser(theta, X, y), theta.shape)
        assert np.linalg.norm(other - theta) > 0.0999, "It is too near to theta."
        assert_minimises(other, best, X, y)
    if kind == "combination":
        # With large features and small targets, rounded weights fit measurably worse.
        X, y = with_ones(8 * X[:, 1:]), y / 64
        best = reference.least_norm(X, y)
        assert_minimises(as_array(student.another_minimiser(best, X, y), best.shape), best, X, y)


@pytest.mark.question("uniqueness_quiz")
@pytest.mark.parametrize("part", ["same_x", "two_examples", "thermometers", "agreement"])
def test_uniqueness_quiz(student, reference, part):
    assert as_choice(getattr(student, part)(), "abcde") == getattr(reference, part)()


@pytest.mark.question("operation_counts")
@pytest.mark.parametrize(("rows", "features"), [(20, 1), (50, 6), (5, 40), (3000, 100)])
def test_operation_counts(student, reference, rng, rows, features):
    N, D = int(rng.integers(rows, 2 * rows)), int(rng.integers(features, 2 * features))
    assert_close(student.operation_counts(N, D), reference.operation_counts(N, D))


def assert_cheaper(student, reference, rng, N, D):
    """On both sides of the number of steps that costs as much as the closed form."""
    form, solve, step = reference.operation_counts(N, D)
    even = (form + solve) // step
    budgets = shuffled(rng, [even // 2, even - 1, even, even + 1, even + 2, 3 * even])
    answers = [as_choice(student.cheaper_method(N, D, k), ("closed", "descent")) for k in budgets]
    assert answers == [reference.cheaper_method(N, D, k) for k in budgets]


@pytest.mark.question("cheaper_method")
@pytest.mark.parametrize(("rows", "features"), [(1000, 8), (60, 50), (8, 150)])
def test_cheaper_method(student, reference, rng, rows, features):
    # An even N and an even D cannot tie: the closed form's cost is odd, and descent's is even.
    N, D = (2 * int(rng.integers(size // 2, size)) for size in (rows, features))
    assert_cheaper(student, reference, rng, N, D)


@pytest.mark.question("cheaper_method")
def test_cheaper_method_in_a_tie(student, reference, rng):
    columns = 2 * int(rng.integers(4, 30))
    assert_cheaper(student, reference, rng, columns**2, columns - 1)


@pytest.mark.question("chord_gap")
@pytest.mark.parametrize(
    ("rows", "features", "unit", "near"),
    [(7, 1, 0.25, 0.1), (3, 4, 0.25, 0.6), (20, 3, 0.25, 0.3), (9, 2, 1, 0.8)],
)
def test_chord_gap(student, reference, rng, rows, features, unit, near):
    X, y = problem(rng, rows, features, unit=unit)
    a = away_from_zero(rng, features + 1)
    b = a + away_from_zero(rng, features + 1, 2, 4)
    arguments = a, b, near + rng.uniform(0, 0.1), X, y
    assert_close(student.chord_gap(*arguments), reference.chord_gap(*arguments))


@pytest.mark.question("rate_limit")
@pytest.mark.parametrize(
    ("rows", "features", "kind", "unit"),
    [(7, 1, "free", 0.25), (20, 3, "free", 0.25), (3, 4, "free", 0.25), (9, 2, "collinear", 1)],
)
def test_rate_limit(student, reference, rng, rows, features, kind, unit):
    # Features far from zero set the largest eigenvalue apart, so power iteration is quick too.
    X = with_ones(features_of(rng, rows, features, kind, unit) + 12 * unit)
    assert_close(student.rate_limit(X), reference.rate_limit(X))


def descent_problem(rng, reference, *sizes, unit=0.25):
    """A start far from the answer, the data, and the limit on the rate."""
    X, y = problem(rng, *sizes, unit=unit)
    start = reference.least_norm(X, y) + away_from_zero(rng, X.shape[1], 2, 4)
    return start, X, y, reference.rate_limit(X)


def tolerance_after(reference, start, X, y, rate, steps):
    """Between the gradient's lengths at two steps, so that rounding cannot change the count."""
    before = reference.descend_until(start, X, y, rate, 0, steps - 1)[0]
    after = reference.descend_until(before, X, y, rate, 0, 1)[0]
    return float(sum(np.linalg.norm(X.T @ (X @ theta - y)) for theta in (before, after)) / len(y))


def assert_descent(student, reference, *arguments):
    assert_close(student.descend_until(*arguments), reference.descend_until(*arguments))


@pytest.mark.question("descend_until")
@pytest.mark.parametrize(
    ("sizes", "unit"), [((7, 1), 0.25), ((12, 3), 1), ((9, 4, "combination"), 0.25)]
)
def test_descent_stops_at_the_tolerance(student, reference, rng, sizes, unit):
    start, X, y, limit = descent_problem(rng, reference, *sizes, unit=unit)
    # Slow, and stopped far from the answer, since convergence hides most mistakes.
    rate = limit * rng.uniform(0.03, 0.06)
    tolerance = tolerance_after(reference, start, X, y, rate, int(rng.integers(6, 16)))
    assert_descent(student, reference, start, X, y, rate, tolerance, 60)


@pytest.mark.question("descend_until")
def test_descent_reaches_the_closed_form(student, reference, rng):
    start, X, y, limit = descent_problem(rng, reference, 16, 2)
    steps = reference.descend_until(start, X, y, 0.45 * limit, 1e-5, 5000)[1]
    tolerance = tolerance_after(reference, start, X, y, 0.45 * limit, steps)
    assert_descent(student, reference, start, X, y, 0.45 * limit, tolerance, 5000)


@pytest.mark.question("descend_until")
def test_descent_runs_out_of_steps(student, reference, rng):
    start, X, y, limit = descent_problem(rng, reference, 7, 2)
    for share, max_steps in [(0.1, 5), (0.1, 0), (1.6, 4)]:
        assert_descent(student, reference, start, X, y, share * limit, 1e-6, max_steps)


@pytest.mark.question("descend_until")
def test_descent_from_a_start_that_is_good_enough(student, reference, rng):
    start, X, y, limit = descent_problem(rng, reference, 8, 2)
    rate = 0.1 * limit
    tolerance = tolerance_after(reference, start, X, y, rate, 1)
    for generous in (3 * tolerance, tolerance):
        assert_descent(student, reference, start, X, y, rate, generous, 20)
    # Whole weights, quarters and eight rows make the gradient exactly zero, however it is grouped.
    whole = np.rint(start)
    assert_descent(student, reference, whole, X, X @ whole, rate, 0.0, 20)


@pytest.mark.question("method_quiz")
@pytest.mark.parametrize("part", ["doubling", "zero_gradient", "duplicates", "singular_descent"])
def test_method_quiz(student, reference, part):
    assert as_choice(getattr(student, part)(), "abcde") == getattr(reference, part)()
