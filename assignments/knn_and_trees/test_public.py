"""Public checks, small enough to work by hand. Run them with:  python -m grader check

They carry no points. Hidden checks on other numbers and other sizes decide the mark. Where there is
a tie, a check lists every right answer.
Some answers have many decimals, such as thirds, so that a rounded result is noticed.
"""

import numpy as np
import pytest

from grader import as_array, assert_close

# The handout's four points, without and with their second feature.
FOUR_X = np.array([[1.0], [2], [4], [7]])
FOUR_Y = np.array([6.0, 18, 60, 36])
TWO_FEATURES = np.array([[1.0, 0], [2, 1], [4, 2], [7, 1]])
UNROUNDED = " A gap can be narrow, so do not round the threshold."


def assert_one_of(answer, options):
    got = as_array(answer, ())
    assert np.isclose(got, options).any(), f"Expected one of {options}, but got {got:g}."


def assert_in_gap(threshold, low, high, advice=""):
    wanted = f"Expected a threshold t with {low} <= t < {high}"
    assert threshold is not None, f"{wanted}, but got None."
    got = as_array(threshold, ())
    assert low <= got < high, f"{wanted}, but got {got:g}.{advice}"


def assert_split(answer, column, gap, advice=""):
    """`gap` is the pair of values between which to cut, or None for a categorical column."""
    is_pair = isinstance(answer, tuple | list | np.ndarray) and len(answer) == 2
    assert is_pair, f"Expected a pair that starts with column {column}, but got {answer}."
    assert as_array(answer[0], ()) == column, f"Expected column {column}, but got {answer}."
    if gap is None:
        assert answer[1] is None, f"Expected ({column}, None), but got {answer}."
    else:
        assert_in_gap(answer[1], *gap, advice)


def assert_tree(got, expected, place="tree"):
    """`expected` is a tree with a gap in place of each threshold."""
    assert isinstance(got, dict), f"{place} should be a dictionary, but it is {got}."
    if "feature" not in expected:
        assert got.get("feature") is None, f"{place} should be a leaf, but it splits."
    for key, wanted in expected.items():
        here = f"{place}[{key!r}]"
        assert got.get(key) is not None, f"{here} is missing."
        if key in ("value", "feature"):
            number = as_array(got[key], ())
            assert np.isclose(number, wanted), f"{here} should be {wanted}, not {number}."
        elif key == "threshold":
            low, high = wanted
            assert low <= as_array(got[key], ()) < high, f"{here} should be in [{low}, {high})."
        elif key == "children":
            same = isinstance(got[key], dict) and got[key].keys() == wanted.keys()
            assert same, f"{here} should be a dictionary with the keys {list(wanted)}."
            for code in wanted:
                assert_tree(got[key][code], wanted[code], f"{here}[{code}]")
        else:
            assert_tree(got[key], wanted, here)


def cut(value, feature, threshold, left, right):
    """A numeric node. A bare number on either side stands for a leaf."""
    left, right = (side if isinstance(side, dict) else {"value": side} for side in (left, right))
    return {
        "value": value,
        "feature": feature,
        "threshold": threshold,
        "left": left,
        "right": right,
    }


def by_category(value, feature, leaves):
    children = {code: {"value": mean} for code, mean in leaves.items()}
    return {"value": value, "feature": feature, "children": children}


@pytest.mark.question("distances")
def test_distances_with_two_features(student):
    x = np.array([[4.0, 6], [1, 0], [1, 2]])
    assert_close(student.distances(x, np.array([1.0, 2])), [5, 2, 0])


@pytest.mark.question("distances")
def test_distances_with_one_feature(student):
    assert_close(student.distances(FOUR_X, np.array([2.5])), [1.5, 0.5, 1.5, 4.5])


@pytest.mark.question("distances")
def test_distances_with_integer_data(student):
    x = np.array([[1, 2, 2], [-1, 0, 3]])
    assert_close(student.distances(x, np.array([0, 0, 1])), np.sqrt([6, 5]))


@pytest.mark.question("one_nn_predict")
def test_one_nn_with_one_feature(student):
    queries = np.array([[5.0], [0], [7]])
    assert_close(student.one_nn_predict(FOUR_X, FOUR_Y, queries), [60, 6, 36])
    assert_close(student.one_nn_predict(FOUR_X, FOUR_Y / 27, queries), [20 / 9, 2 / 9, 4 / 3])


@pytest.mark.question("one_nn_predict")
def test_one_nn_with_two_integer_features(student):
    x, y = np.array([[5, 0], [3, 3], [0, 9]]), np.array([1.5, 2.5, 7.5])
    queries = np.array([[0, 0], [3, 8]])
    assert_close(student.one_nn_predict(x, y, queries), [2.5, 7.5])


@pytest.mark.question("one_nn_predict")
def test_one_nn_with_a_tie(student):
    assert_one_of(student.one_nn_predict(FOUR_X, FOUR_Y, np.array([[3.0]])), [18, 60, 39])


@pytest.mark.question("knn_predict")
def test_knn_with_one_feature(student):
    assert_close(student.knn_predict(FOUR_X, FOUR_Y, np.array([[6.0], [0]]), 3), [38, 28])
    y = np.array([0.0, 1, 0, 1])
    assert_close(student.knn_predict(FOUR_X, y, np.array([[6.0], [0]]), 3), [2 / 3, 1 / 3])


@pytest.mark.question("knn_predict")
def test_knn_with_two_integer_features(student):
    x, y = np.array([[5, 0], [3, 3], [0, 9], [1, 0]]), np.array([11, 2, 8, 5])
    assert_close(student.knn_predict(x, y, np.array([[0, 0], [2, 8]]), 2), [3.5, 5])


@pytest.mark.question("knn_predict")
def test_knn_counts_both_of_two_equally_near_examples(student):
    assert_close(student.knn_predict(FOUR_X, FOUR_Y, np.array([[3.0]]), 3), [28])


@pytest.mark.question("knn_predict")
def test_knn_with_a_tie_for_the_last_place(student):
    assert_one_of(student.knn_predict(FOUR_X, FOUR_Y, np.array([[4.0]]), 3), [28, 38, 30, 33])


@pytest.mark.question("knn_predict")
def test_knn_with_every_example(student):
    assert_close(student.knn_predict(FOUR_X, FOUR_Y, np.array([[0.0]]), 4), [30])


@pytest.mark.question("leaf_summary")
def test_leaf_of_four_targets(student):
    assert_close(student.leaf_summary(FOUR_Y), (30, 414))


@pytest.mark.question("leaf_summary")
def test_leaf_of_integer_targets(student):
    assert_close(student.leaf_summary(np.array([1, 0, 4])), (5 / 3, 26 / 9))


@pytest.mark.question("leaf_summary")
def test_leaf_of_one_target(student):
    assert_close(student.leaf_summary(np.array([2.5])), (2.5, 0))


@pytest.mark.question("split_error")
def test_split_into_two_groups(student):
    assert_close(student.split_error(FOUR_Y, np.array([True, False, False, False])), 222)


@pytest.mark.question("split_error")
def test_split_into_three_groups(student):
    assert_close(student.split_error(FOUR_Y, np.array([5, 2, 9, 2])), 40.5)


@pytest.mark.question("split_error")
def test_split_into_one_group(student):
    assert_close(student.split_error(np.array([1, 0, 4]), np.array([3.0, 3, 3])), 26 / 9)


@pytest.mark.question("best_threshold")
def test_threshold_of_the_four_points(student):
    assert_in_gap(student.best_threshold(np.array([1.0, 2, 4, 7]), FOUR_Y), 2, 4)
    values = np.array([0.00011, 0.00012, 0.00014, 0.00017])
    assert_in_gap(student.best_threshold(values, FOUR_Y), 0.00012, 0.00014, UNROUNDED)


@pytest.mark.question("best_threshold")
def test_threshold_of_unsorted_values(student):
    values, y = np.array([2.0, 9, 1, 3]), np.array([1.0, 9, 2, 0])
    assert_in_gap(student.best_threshold(values, y), 3, 9)


@pytest.mark.question("best_threshold")
def test_threshold_in_the_first_gap(student):
    assert_in_gap(student.best_threshold(np.array([1, 2, 3]), np.array([9, 1, 2])), 1, 2)


@pytest.mark.question("best_threshold")
def test_threshold_weighs_the_sides_by_size(student):
    values, y = np.array([1.0, 2, 3, 4, 5]), np.array([0.0, 1, 0, 4, 1])
    assert_in_gap(student.best_threshold(values, y), 3, 4)


@pytest.mark.question("best_threshold")
def test_threshold_cannot_separate_equal_values(student):
    values, y = np.array([1.0, 2, 2, 2, 3]), np.array([0.0, 0, 9, 9, 8])
    assert_in_gap(student.best_threshold(values, y), 1, 2)


@pytest.mark.question("best_threshold")
def test_threshold_that_does_not_lower_the_error(student):
    values, y = np.array([1.0, 1, 3, 3]), np.array([2.0, 6, 6, 2])
    assert_in_gap(student.best_threshold(values, y), 1, 3)


@pytest.mark.question("best_threshold")
def test_no_threshold_is_possible(student):
    answer = student.best_threshold(np.array([4.0, 4, 4]), np.array([1.0, 2, 6]))
    assert answer is None, f"The values are all equal. Expected None, but got {answer}."


@pytest.mark.question("best_split")
def test_best_split_of_numeric_features(student):
    assert_split(student.best_split(TWO_FEATURES, FOUR_Y, []), 0, (2, 4))
    x = np.array([[0.00011, 0], [0.00012, 1], [0.00014, 0], [0.00017, 1]])
    assert_split(student.best_split(x, FOUR_Y, []), 0, (0.00012, 0.00014), UNROUNDED)


@pytest.mark.question("best_split")
def test_best_split_is_categorical(student):
    assert_split(student.best_split(TWO_FEATURES, FOUR_Y, [1]), 1, None)


@pytest.mark.question("best_split")
def test_best_split_passes_over_a_constant_column(student):
    x, y = np.array([[5, 0, -1], [5, 1, -1], [5, 0, 1], [5, 1, 1]]), np.array([1, 2, 8, 9])
    assert_split(student.best_split(x, y, [1]), 2, (-1, 1))


@pytest.mark.question("best_split")
def test_best_split_that_does_not_lower_the_error(student):
    x, y = np.array([[7.0, 1], [7, 1], [7, 3], [7, 3]]), np.array([2.0, 6, 6, 2])
    assert_split(student.best_split(x, y, [0]), 1, (1, 3))


@pytest.mark.question("best_split")
def test_no_split_is_possible(student):
    answer = student.best_split(np.array([[3.0, 1], [3, 1]]), np.array([2.0, 6]), [1])
    assert answer is None, f"The rows are all the same. Expected None, but got {answer}."


@pytest.mark.question("tree_predict")
def test_predict_with_one_split(student):
    tree = cut(30, 0, 3, left=12, right=48)
    assert_close(student.tree_predict(tree, np.array([[1.0], [5], [2.5]])), [12, 48, 12])
    tree = cut(1, 0, 3, left=1 / 3, right=5 / 3)
    assert_close(student.tree_predict(tree, np.array([[1.0], [5]])), [1 / 3, 5 / 3])


@pytest.mark.question("tree_predict")
def test_predict_on_a_threshold(student):
    tree = cut(5, 1, 2, left=cut(2, 0, 4, left=1.5, right=2.5), right=8.5)
    queries = np.array([[4, 2], [6, 0], [0, 3]])
    assert_close(student.tree_predict(tree, queries), [1.5, 2.5, 8.5])


@pytest.mark.question("tree_predict")
def test_predict_with_a_known_and_an_unknown_category(student):
    tree = cut(30, 0, 3, left=12, right=by_category(48, 1, {1: 36, 2: 60}))
    queries = np.array([[1.0, 2], [5, 2], [5, 0]])
    assert_close(student.tree_predict(tree, queries), [12, 60, 48])


@pytest.mark.question("tree_predict")
def test_predict_with_a_single_leaf(student):
    assert_close(student.tree_predict({"value": 30}, np.array([[1.0], [5]])), [30, 30])


@pytest.mark.question("fit_tree")
def test_tree_of_depth_zero(student):
    assert_tree(student.fit_tree(FOUR_X, FOUR_Y, 0, []), {"value": 30})
    assert_tree(student.fit_tree(FOUR_X[:3], np.array([0.0, 1, 0]), 0, []), {"value": 1 / 3})


@pytest.mark.question("fit_tree")
def test_tree_of_depth_one(student):
    assert_tree(student.fit_tree(FOUR_X, FOUR_Y, 1, []), cut(30, 0, (2, 4), left=12, right=48))


@pytest.mark.question("fit_tree")
def test_tree_uses_a_feature_twice(student):
    expected = cut(30, 0, (2, 4), cut(12, 0, (1, 2), 6, 18), cut(48, 0, (4, 7), 60, 36))
    assert_tree(student.fit_tree(FOUR_X, FOUR_Y, 2, []), expected)


@pytest.mark.question("fit_tree")
def test_tree_with_a_categorical_feature(student):
    x, y = np.array([[1, 0], [1, 2], [6, 2], [6, 5]]), np.array([1, 3, 20, 24])
    left, right = by_category(2, 1, {0: 1, 2: 3}), by_category(22, 1, {2: 20, 5: 24})
    assert_tree(student.fit_tree(x, y, 2, [1]), cut(12, 0, (1, 6), left, right))


@pytest.mark.question("fit_tree")
def test_tree_stops_when_no_split_is_possible(student):
    x, y = np.array([[1.0], [1], [4]]), np.array([2.0, 4, 9])
    assert_tree(student.fit_tree(x, y, 3, []), cut(5, 0, (1, 4), left=3, right=9))


@pytest.mark.question("fit_tree")
def test_tree_splits_even_when_the_error_does_not_fall(student):
    x, y = np.array([[1.0], [1], [3], [3]]), np.array([2.0, 6, 6, 2])
    assert_tree(student.fit_tree(x, y, 1, []), cut(4, 0, (1, 3), left=4, right=4))


@pytest.mark.question("compare_models")
@pytest.mark.parametrize(("k", "depth", "knn", "tree"), [(1, 1, 1, 2.5), (3, 2, 61 / 9, 1)])
def test_compare_with_one_feature(student, k, depth, knn, tree):
    train = np.array([[0.0], [1], [3], [4]]), np.array([1.0, 1, 5, 7])
    test = np.array([[1.0], [6]]), np.array([2.0, 8])
    expected = {"line": 1.81, "knn": knn, "tree": tree}
    assert_close(student.compare_models(*train, *test, k, depth), expected)


@pytest.mark.question("compare_models")
def test_compare_with_two_integer_features(student):
    train = np.array([[0, 0], [0, 2], [4, 0], [4, 2]]), np.array([0, 2, 8, 14])
    test = np.array([[0, 3], [5, 0]]), np.array([3, 9])
    assert_close(student.compare_models(*train, *test, 2, 2), {"line": 5.125, "knn": 4, "tree": 1})


@pytest.mark.question("worked_example")
def test_worked_example_has_the_right_form(student):
    """Only the form is checked here: the numbers are the question."""
    answer = student.worked_example()
    assert isinstance(answer, dict), "Return a dictionary of six numbers."
    for key in ("family", "pressure", "cholesterol", "depth_1", "depth_2", "three_nn"):
        assert key in answer, f"The dictionary has no key {key!r}."
        assert np.isfinite(as_array(answer[key], ())), f"The value of {key!r} must be a number."
