"""The reference for knn_and_trees, against scikit-learn and the lecture's table."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from support import REPO

reference = SimpleNamespace(
    **runpy.run_path(str(REPO / "solutions" / "knn_and_trees" / "knn_and_trees.py"))
)


def data(features):
    """Rounded to single precision, in which scikit-learn's trees work."""
    rng = np.random.default_rng(features)
    x = rng.uniform(0, 9, (90, features)).astype(np.float32).astype(float)
    y = x.sum(axis=1) + 3 * np.sin(x[:, 0]) + rng.normal(size=90)
    return x[:60], y[:60], x[60:], y[60:]


@pytest.mark.parametrize("features", [1, 4])
def test_neighbours(features):
    x, y, queries, _ = data(features)
    for k in (1, 5, 60):
        expected = KNeighborsRegressor(k).fit(x, y).predict(queries)
        assert reference.knn_predict(x, y, queries, k) == pytest.approx(expected)
        if k == 1:
            assert reference.one_nn_predict(x, y, queries) == pytest.approx(expected)


@pytest.mark.parametrize("features", [1, 4])
@pytest.mark.parametrize("depth", [1, 3, 20])
def test_trees(features, depth):
    x, y, queries, _ = data(features)
    # In a small node several features make the same groups, and new rows would tell them apart.
    rows = queries if features == 1 or depth == 1 else x
    expected = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(x, y).predict(rows)
    tree = reference.fit_tree(x, y, depth, [])
    assert reference.tree_predict(tree, rows) == pytest.approx(expected)


def test_a_categorical_split_is_a_regression_on_indicators():
    x, y, _, _ = data(1)
    codes = (x[:, 0] // 2).astype(int)
    flags = np.eye(5)[codes]
    fitted = LinearRegression(fit_intercept=False).fit(flags, y).predict(flags)
    assert reference.split_error(y, codes) == pytest.approx(mean_squared_error(y, fitted))
    tree = reference.fit_tree(codes[:, None], y, 1, [0])
    assert reference.tree_predict(tree, codes[:, None]) == pytest.approx(fitted)


def test_the_comparison():
    x, y, x_test, y_test = data(3)
    models = {
        "line": LinearRegression(),
        "knn": KNeighborsRegressor(4),
        "tree": DecisionTreeRegressor(max_depth=2, random_state=0),
    }
    expected = {
        name: mean_squared_error(y_test, model.fit(x, y).predict(x_test))
        for name, model in models.items()
    }
    assert reference.compare_models(x, y, x_test, y_test, 4, 2) == pytest.approx(expected)


def test_the_worked_example_follows_from_the_table():
    x = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 2, 1]])
    y, patient = np.array([0, 20, 30, 100, 5000]), np.array([[0, 1, 1]])
    names = ["family", "pressure", "cholesterol"]
    expected = {name: reference.split_error(y, x[:, j]) for j, name in enumerate(names)}
    for depth in (1, 2):
        tree = reference.fit_tree(x, y, depth, [0, 1, 2])
        expected[f"depth_{depth}"] = reference.tree_predict(tree, patient)[0]
    expected["three_nn"] = y[np.argsort((x != patient).sum(axis=1), kind="stable")[:3]].mean()
    assert reference.worked_example() == pytest.approx(expected)
