"""The hidden cases, which decide the mark.

Wherever a tie is possible, an answer is judged by the handout's rules and never against the
reference's choice. Tied distances come from whole numbers, so they are exact in any formula. An
answer that could be guessed (None, a single leaf, one of a few columns) shares its case with
others.
"""

from itertools import combinations, product

import numpy as np
import pytest

from grader import as_array, assert_close

# Splits whose errors differ by less than this share of the unsplit error count as tied.
TIED = 1e-6


def cast(values, dtype):
    return values if dtype is float else np.rint(10 * values).astype(int)


def targets(rng, rows):
    """All different, and well away from zero."""
    return 3 + rng.permutation(rows) + rng.uniform(0.1, 0.6, rows)


def shuffled(rng, x, y):
    order = rng.permutation(len(y))
    return x[order], y[order]


def lattice(*axes):
    return np.array(list(product(*axes)))


# Neighbours


def scattered(rng, rows, features, queries):
    """No ties. The first query is a training row, and the features differ in scale."""
    points = rng.uniform(1, 5, (rows + queries, features)) * np.linspace(1, 2, features)
    points[rows] = points[rows - 1]
    return points[:rows], targets(rng, rows), points[rows:]


def tied(rng, features):
    """Integer rows on a lattice, two of them repeated, with queries on and between them."""
    shape = (6,) if features == 1 else (3, 3)
    x = lattice(*(range(0, 2 * size, 2) for size in shape))
    x = rng.permutation(np.vstack([x, x[[1, 4]]]))
    queries = rng.permutation(lattice(*(range(2 * size - 1) for size in shape)))[:14]
    shift = rng.integers(2, 9, features)
    return x + shift, targets(rng, len(x)), queries + shift


def right_means(distance, y, k):
    """What each of the handout's rules for a tie can give."""
    last = np.sort(distance)[k - 1]
    sure, level = y[distance < last].tolist(), y[distance == last].tolist()
    places = k - len(sure)
    fillings = [*map(sum, combinations(level, places)), places * sum(level) / len(level)]
    return [(sum(sure) + filling) / k for filling in fillings] + [
        sum(sure + level) / len(sure + level)
    ]


def assert_neighbours(answer, x, y, queries, k):
    got = as_array(answer, (len(queries),))
    squared = np.sum((queries[:, None] - x) ** 2, axis=2)
    closest = [
        min(right_means(row, y, k), key=lambda mean, guess=guess: abs(mean - guess))
        for row, guess in zip(squared, got, strict=True)
    ]
    assert_close(got, closest, rtol=1e-5)


@pytest.mark.question("distances")
@pytest.mark.parametrize(
    ("rows", "features", "dtype"), [(6, 1, float), (9, 2, float), (1, 5, float), (7, 3, int)]
)
def test_distances(student, reference, rng, rows, features, dtype):
    x, point = rng.uniform(-4, 4, (rows, features)), rng.uniform(1, 3, features)
    x[0] = point - rng.uniform(2, 4, features)
    x, point = cast(x, dtype), cast(point, dtype)
    assert_close(student.distances(x, point), reference.distances(x, point))


@pytest.mark.question("one_nn_predict")
@pytest.mark.parametrize(("rows", "features", "queries"), [(9, 1, 7), (16, 5, 36)])
def test_one_nn(student, reference, rng, rows, features, queries):
    problem = scattered(rng, rows, features, queries)
    assert_close(student.one_nn_predict(*problem), reference.one_nn_predict(*problem))


@pytest.mark.question("one_nn_predict")
@pytest.mark.parametrize("features", [1, 2])
def test_one_nn_with_ties(student, rng, features):
    problem = tied(rng, features)
    assert_neighbours(student.one_nn_predict(*problem), *problem, 1)


@pytest.mark.question("knn_predict")
@pytest.mark.parametrize(
    ("rows", "features", "queries", "sizes"), [(9, 1, 6, (1, 4, 9)), (18, 4, 20, (5,))]
)
def test_knn(student, reference, rng, rows, features, queries, sizes):
    problem = scattered(rng, rows, features, queries)
    for k in sizes:
        assert_close(student.knn_predict(*problem, k), reference.knn_predict(*problem, k))


@pytest.mark.question("knn_predict")
@pytest.mark.parametrize(("features", "dtype"), [(1, float), (2, int)])
def test_knn_with_ties(student, rng, features, dtype):
    x, y, queries = tied(rng, features)
    problem = x.astype(dtype), cast(y, dtype), queries.astype(dtype)
    for k in (2, 3):
        assert_neighbours(student.knn_predict(*problem, k), *problem, k)


# Leaves and splits


@pytest.mark.question("leaf_summary")
@pytest.mark.parametrize(("sizes", "dtype"), [((1, 5), float), ((14,), float), ((7,), int)])
def test_leaf_summary(student, reference, rng, sizes, dtype):
    for rows in sizes:
        y = cast(targets(rng, rows) ** 2 / 7, dtype)
        y[0] += y.sum() % rows == 0  # so that the mean of integers is not one
        assert_close(student.leaf_summary(y), reference.leaf_summary(y))


@pytest.mark.question("split_error")
@pytest.mark.parametrize(
    ("labels", "sizes", "dtype"),
    [
        ((True, False), (3, 8), float),
        ((False, True), (1, 6), int),
        ((7, -2, 4), (2, 7, 4), float),
        ((0.25, 0.5, 3.0, 8.0), (5, 1, 2, 9), float),
    ],
)
def test_split_error(student, reference, rng, labels, sizes, dtype):
    groups = rng.permutation(np.repeat(labels, sizes))
    y = cast(targets(rng, len(groups)), dtype)
    assert_close(student.split_error(y, groups), reference.split_error(y, groups))
    if dtype is int:
        groups = np.full(len(y), True)
        assert_close(student.split_error(y, groups), reference.split_error(y, groups))
    if len(labels) == 3:
        # A small error, since rounding a large one stays within the tolerance.
        assert_close(student.split_error(y / 30, groups), reference.split_error(y / 30, groups))


def scatter_within(members, y):
    """For each row of booleans, the squared error of those targets about their mean."""
    y = y - y.mean()
    return members @ y**2 - (members @ y) ** 2 / members.sum(axis=-1)


def cuts(values):
    """One row for each gap: the examples that go left."""
    return values <= np.unique(values)[:-1, None]


def column_errors(values, y, is_categorical=False):
    """The summed squared error of every split of this column."""
    if is_categorical:
        members = values == np.unique(values)[:, None]
        return np.array([scatter_within(members, y).sum()] if len(members) > 1 else [])
    left = cuts(values)
    return scatter_within(left, y) + scatter_within(~left, y)


def least_error(x, y, categorical):
    errors = [column_errors(values, y, j in categorical) for j, values in enumerate(x.T)]
    return np.concatenate(errors).min()


def can_split(x):
    return (x != x[0]).any()


def best_groups(feature, threshold, x, y, categorical):
    """Fail unless this is a best split. Returns its groups, as rows of booleans."""
    feature = float(as_array(feature, ()))
    assert feature in range(x.shape[1]), "There is no such column."
    values = x[:, int(feature)]
    if feature in categorical:
        assert threshold is None, "A categorical split has no threshold."
        members = values == np.unique(values)[:, None]
    else:
        left = values <= as_array(threshold, ())
        members = np.array([left, ~left])
    assert members.any(axis=1).sum() > 1, "The split separates nothing."
    excess = scatter_within(members, y).sum() - least_error(x, y, categorical)
    assert excess <= TIED * len(y) * y.var() + 1e-12, "Another split is better."
    return members


def check_threshold(student, values, y):
    answer = student.best_threshold(values, y)
    if can_split(values):
        best_groups(0, answer, values[:, None], y, [])
    else:
        assert answer is None, "No split is possible."


def check_split(student, x, y, categorical):
    answer = student.best_split(x, y, categorical)
    if can_split(x):
        assert isinstance(answer, tuple | list | np.ndarray), "The answer is not a pair."
        assert len(answer) == 2, "The answer is not a pair."
        best_groups(*answer, x, y, categorical)
    else:
        assert answer is None, "No split is possible."


def rising(rng, size):
    """Distinct values with uneven gaps."""
    return 2 + np.cumsum(rng.uniform(0.3, 1.5, size))


def narrow(rng):
    """One feature whose values lie so close that a rounded threshold separates none of them."""
    return rng.permutation([1.2e-4, 1.4e-4, 1.6e-4, 1.8e-4]), targets(rng, 4)


def weights_matter(rng, rows):
    """One feature, on which the errors of the two sides, simply added, choose a worse gap."""
    while True:
        values, y = rng.permutation(rising(rng, rows)), targets(rng, rows)
        left, errors = cuts(values), column_errors(values, y)
        plain = sum(scatter_within(side, y) / side.sum(axis=1) for side in (left, ~left))
        if errors[plain.argmin()] > 1.02 * errors.min():
            return values, y


@pytest.mark.question("best_threshold")
def test_threshold_among_distinct_values(student, rng):
    for rows in (8, 9, 12):
        check_threshold(student, *weights_matter(rng, rows))
    check_threshold(student, *narrow(rng))


@pytest.mark.question("best_threshold")
def test_threshold_in_the_outer_gaps(student, rng):
    for rows, outlier, shift in [(8, 0, 0), (11, -1, -30), (2, 0, 0)]:
        y = targets(rng, rows)
        y[outlier] += 60
        check_threshold(student, *shuffled(rng, rising(rng, rows) + shift, 1000 * y))


@pytest.mark.question("best_threshold")
def test_threshold_among_repeated_values(student, rng):
    # The targets jump within a run of equal values, where no threshold can cut.
    ranks = np.array([2, 4, 0, 2, 1, 3, 2, 0, 2, 1])
    high = np.array([0, 1, 0, 1, 0, 1, 1, 0, 1, 0])
    for dtype in (float, int):
        y = 40 * high + targets(rng, 10)
        check_threshold(student, cast(rising(rng, 5), dtype)[ranks], cast(y, dtype))
    for rows in (5, 1):
        check_threshold(student, np.full(rows, rng.uniform(2, 9)), targets(rng, rows))


@pytest.mark.question("best_threshold")
def test_threshold_with_tied_gaps(student, rng):
    for pattern in ([0, 0, 1, 1, 1, 1, 0, 0], [0, 1, 1, 1, 1, 1, 0]):
        y = rng.integers(2, 9) + rng.integers(2, 9) * np.array(pattern)
        check_threshold(student, *shuffled(rng, rising(rng, len(y)), y))
    # Every gap is as good as not splitting at all.
    values = np.repeat(rising(rng, 3), 2)
    check_threshold(student, *shuffled(rng, values, np.tile([2.0, 8.0], 3)))
    check_threshold(student, values, np.full(6, 4.0))


def codes(rng, count):
    return np.cumsum(rng.integers(2, 4, count))


def mixed(rng, effects):
    """Columns 1 and 3 are categorical, and no threshold on their codes does as well as they do."""
    first, second, side = lattice(range(3), range(3), range(2)).T
    noise, signal = rng.choice(rising(rng, 3), 18), 3 + 3 * side + rng.choice(rng.random(2), 18)
    x = np.column_stack([noise, codes(rng, 3)[first], signal, codes(rng, 3)[second]])
    y = np.column_stack([first == 1, side, second == 1]) @ effects + rng.uniform(3, 4, 18)
    return shuffled(rng, x, y)


def chessboard(rng):
    """No first split lowers the error, so all of them tie. Column 2 mirrors column 0."""
    row, column = np.tile(lattice(range(2), range(2)), (2, 1)).T
    x = np.column_stack([rising(rng, 2)[row], rising(rng, 2)[column], -rising(rng, 2)[row]])
    return shuffled(rng, x, rng.integers(2, 9) + 4.0 * (row != column))


@pytest.mark.question("best_split")
def test_split_of_numeric_features(student, rng):
    for features, winner, dtype in [(1, 0, float), (4, 3, float), (3, 0, float), (3, 1, int)]:
        x = rng.uniform(2, 9, (7, features))
        y = targets(rng, 7) + 30 * (x[:, winner] > np.sort(x[:, winner])[2])
        check_split(student, cast(x, dtype), cast(y, dtype), [])
    values, y = narrow(rng)
    check_split(student, values[:, None], y, [])


@pytest.mark.question("best_split")
def test_split_of_mixed_features(student, rng):
    for effects in ([12, 8, 3], [3, 12, 5], [2, 8, 12]):
        check_split(student, *mixed(rng, effects), [1, 3])


@pytest.mark.question("best_split")
def test_split_with_constant_columns(student, rng):
    # The best gap is from -2 to 2, so its middle is 0, and then from 0 to 4, so its lower end is.
    for shift in (0, 2):
        signal = np.array([-7, -5, -2, 2, 3, 4, 8])
        x = np.column_stack([[3] * 7, [5] * 7, signal + shift, [4, 9, 4, 9, 4, 9, 4]])
        x, y = shuffled(rng, x, targets(rng, 7) + 25 * (signal > 0))
        check_split(student, x, y, [1, 3])
    for rows, categorical in [(4, []), (4, [0, 2]), (1, [1])]:
        check_split(student, x[[0] * rows], y[:rows], categorical)


@pytest.mark.question("best_split")
def test_split_with_tied_features(student, rng):
    x, y = chessboard(rng)
    check_split(student, np.column_stack([np.full(8, 2), x]), y, [0])
    values, y = weights_matter(rng, 8)
    check_split(student, np.column_stack([np.full(8, 6), values, -values]), y, [])


# Trees


def random_tree(rng, kinds):
    """Level by level, a column to split. Columns 1 and 3 are categorical."""
    node = {"value": float(rng.uniform(2, 50))}
    if not kinds:
        return node
    node["feature"], below = kinds[0], kinds[1:]
    if kinds[0] % 2:
        return node | {"children": {code: random_tree(rng, below) for code in (0, 3, 4)}}
    # The right side is a level shallower, so that leaves lie at several depths.
    left, right = random_tree(rng, below), random_tree(rng, below[:-1])
    return node | {"threshold": 3.0 if below else 4.5, "left": left, "right": right}


@pytest.mark.question("tree_predict")
@pytest.mark.parametrize(
    ("kinds", "axes", "dtype"),
    [
        ((2, 0), ([1.5, 4.25, 4.75], [7], [2.5, 3.25, 6]), float),
        ((0, 2, 4), ([2, 3, 4], [0], [3, 5], [1], [4, 4.5, 5]), float),
        ((1, 0), ([4, 5], [0, 3, 4]), int),
        ((0, 3, 1), ([2.5, 6], [0, 2, 4], [1], [0, 1, 3, 7]), float),
    ],
)
def test_tree_predict(student, reference, rng, kinds, axes, dtype):
    queries = rng.permutation(lattice(*axes)).astype(dtype)
    problems = [(random_tree(rng, kinds), queries)]
    if kinds == (2, 0):
        problems += [(random_tree(rng, ()), queries), (problems[0][0], queries[:1])]
    for problem in problems:
        assert_close(student.tree_predict(*problem), reference.tree_predict(*problem))


def assert_grown(node, x, y, depth, categorical):
    """Follow the student's own splits, so that each is judged on the examples that reach it."""
    assert isinstance(node, dict), "A node is not a dictionary."
    assert_close(node.get("value"), y.mean(), rtol=1e-5)
    may_split = depth > 0 and can_split(x)
    if node.get("feature") is None:
        assert not (may_split and can_split(y)), "A leaf should have been split."
        return
    assert may_split, "A node should have been a leaf."
    groups = best_groups(node["feature"], node.get("threshold"), x, y, categorical)
    feature = int(as_array(node["feature"], ()))
    children = [node.get("left"), node.get("right")]
    if feature in categorical:
        present, named = np.unique(x[:, feature]).tolist(), node.get("children")
        assert isinstance(named, dict), "A categorical node has no dictionary of children."
        assert set(named) == set(present), "The children are not the categories present."
        children = [named[code] for code in present]
    for child, rows in zip(children, groups, strict=True):
        assert_grown(child, x[rows], y[rows], depth - 1, categorical)


def check_tree(student, *problem):
    assert_grown(student.fit_tree(*problem), *problem)


@pytest.mark.question("fit_tree")
def test_tree_on_one_feature(student, rng):
    values, y = weights_matter(rng, 9)
    for depth in (0, 1, 2):
        check_tree(student, values[:, None], y, depth, [])
    # Small targets, since rounding a large mean stays within the tolerance.
    check_tree(student, values[:, None], y / 30, 2, [])


@pytest.mark.question("fit_tree")
def test_tree_on_several_integer_features(student, rng):
    x = np.column_stack([rng.permutation(12) // 2 + 2 for _ in range(3)])
    check_tree(student, x, cast(targets(rng, 12), int), 3, [])


@pytest.mark.question("fit_tree")
def test_tree_on_mixed_features(student, rng):
    check_tree(student, *mixed(rng, [30, 3, 10]), 2, [1, 3])
    # One category never reaches the left side.
    x, y = mixed(rng, [10, 40, 0])
    keep = (x[:, 2] > 5.5) | (x[:, 1] > x[:, 1].min())
    check_tree(student, x[keep, 1:3], y[keep], 2, [0])


@pytest.mark.question("fit_tree")
def test_tree_runs_out_of_splits(student, rng):
    x = np.column_stack([rising(rng, 4), [2, 2, 5, 5]])[[0, 1, 1, 2, 3, 3, 3]]
    x, y = shuffled(rng, x, targets(rng, 7))
    check_tree(student, x, y, 6, [1])
    check_tree(student, x[:1], y[:1], 2, [])


@pytest.mark.question("fit_tree")
def test_tree_with_ties(student, rng):
    x, y = chessboard(rng)
    for depth in (1, 3):
        check_tree(student, x, y, depth, [])


# The comparison, and the worked example


def settled(x, y, queries, depth):
    """Which queries get one prediction from every right tree: they meet no tie and no gap."""
    if depth == 0 or len(y) == 1:
        return np.full(len(queries), True)
    errors = [column_errors(values, y) for values in x.T]
    ranked = np.sort(np.concatenate([*errors, [np.inf]]))
    if ranked[1] - ranked[0] <= 100 * TIED * len(y) * y.var():
        return np.full(len(queries), False)
    feature = np.argmin([column.min(initial=np.inf) for column in errors])
    values, asked = x[:, feature], queries[:, feature]
    left = cuts(values)[errors[feature].argmin()]
    on_left = (asked <= values[left].max()) & settled(x[left], y[left], queries, depth - 1)
    on_right = (asked >= values[~left].min()) & settled(x[~left], y[~left], queries, depth - 1)
    return on_left | on_right


def race(rng, rows, features, k, depth, dtype):
    """Training and test data on which every tie-break gives the same three errors."""
    while True:
        x = rng.uniform(1, 9, (rows + 40, features))
        y = 20 + x @ rng.uniform(1, 2, features) + 4 * np.sin(x[:, 0]) + rng.normal(size=len(x))
        x, y = cast(x, dtype), cast(y, dtype)
        squared = np.sort(np.sum((x[rows:, None] - x[:rows]) ** 2, axis=2))
        clear = squared[:, k] > 1.001 * squared[:, k - 1]
        test = rows + np.flatnonzero(clear & settled(x[:rows], y[:rows], x[rows:], depth))[:7]
        if len(test) == 7:
            return x[:rows], y[:rows], x[test], y[test], k, depth


@pytest.mark.question("compare_models")
@pytest.mark.parametrize(
    ("rows", "features", "k", "depth", "dtype"),
    [(10, 1, 1, 3, float), (12, 1, 4, 1, float), (10, 3, 3, 1, float), (12, 2, 5, 2, int)],
)
def test_compare_models(student, reference, rng, rows, features, k, depth, dtype):
    problem = race(rng, rows, features, k, depth, dtype)
    assert_close(student.compare_models(*problem), reference.compare_models(*problem))


def answers(student, keys):
    answer = student.worked_example()
    assert isinstance(answer, dict), "The answer is not a dictionary."
    return [answer.get(key) for key in keys]


@pytest.mark.question("worked_example")
@pytest.mark.parametrize("keys", [("family", "pressure", "cholesterol"), ("depth_1", "depth_2")])
def test_worked_tree(student, reference, keys):
    assert_close(answers(student, keys), answers(reference, keys), rtol=0, atol=0.1)


@pytest.mark.question("worked_example")
def test_worked_neighbours(student):
    differences, costs = np.array([3, 1, 1, 2, 2]), np.array([0, 20, 30, 100, 5000])
    got = as_array(answers(student, ["three_nn"])[0], ())
    assert np.abs(got - right_means(differences, costs, 3)).min() <= 0.1, "No tie-break gives it."
