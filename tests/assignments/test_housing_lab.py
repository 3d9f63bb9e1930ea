"""The housing lab's data and reference, against scikit-learn, SciPy and published figures."""

import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import linregress
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import REPO

CSV = REPO / "assignments" / "housing_lab" / "housing.csv"
LAB = runpy.run_path(str(REPO / "solutions" / "housing_lab" / "housing_lab.py"))
TABLE = pd.read_csv(CSV)
x, y = TABLE.drop(columns="MEDV").to_numpy(), TABLE["MEDV"].to_numpy()


def test_the_data_is_whole_and_has_no_column_b():
    assert TABLE.shape == (506, 13) and "B" not in TABLE and TABLE.notna().all(axis=None)
    names = list(TABLE)[::-1]
    assert_allclose(LAB["load_columns"](CSV, names), TABLE[names])


def test_the_figures_in_the_handout():
    theta = LAB["multiple_regression"](x, y)
    assert_allclose(LAB["mse"](theta, x, y), 22.4297, atol=5e-5)
    assert_allclose(LAB["r_squared"](theta, x, y), 0.7343, atol=5e-5)
    assert_allclose(LAB["simple_regression"](x[:, 11], y), (34.5538, -0.9500), atol=5e-5)


def test_every_correlation_and_line():
    for column in x.T:
        fit = linregress(column, y)
        assert_allclose(LAB["correlation"](column, y), fit.rvalue)
        assert_allclose(LAB["simple_regression"](column, y), (fit.intercept, fit.slope))


def test_standardising_with_a_constant_column():
    train, other = x[:100], x[100:]
    assert not train[:, 3].any() and other[:, 3].any()
    scaler = StandardScaler().fit(train)
    for ours, part in zip(LAB["standardise"](train, other), (train, other), strict=True):
        assert_allclose(ours, scaler.transform(part), atol=1e-12)


@pytest.mark.parametrize("k", [1, 3, 12])
def test_the_pipeline_and_its_predictions(k):
    order = np.random.default_rng(k).permutation(len(y))
    train, test = order[:400], order[400:]
    model = make_pipeline(SelectKBest(f_regression, k=k), StandardScaler(), LinearRegression())
    predicted = model.fit(x[train], y[train]).predict(x[test])

    ours = LAB["pipeline"](x, y, order, 400, k)
    columns, theta = ours["columns"], ours["theta"]
    assert list(columns) == list(np.argsort(-model[0].scores_)[:k])
    assert_allclose(theta[1:][np.argsort(columns)], model[-1].coef_)
    assert_allclose(ours["train_mse"], mean_squared_error(y[train], model.predict(x[train])))
    assert_allclose(ours["test_mse"], mean_squared_error(y[test], predicted))
    assert_allclose(ours["test_r2"], r2_score(y[test], predicted))
    kept = x[:, columns]
    assert_allclose(LAB["predict_new"](theta, kept[train], kept[test]), predicted)


def test_descent_follows_finite_differences_to_the_best_weights():
    z, start = StandardScaler().fit_transform(x[:, [5, 11]]), np.array([1.0, -2.0, 3.0])
    slopes = [(LAB["mse"](start + h, z, y) - LAB["mse"](start - h, z, y)) / 2 for h in np.eye(3)]
    path = LAB["descent_path"](start, z, y, 0.3, 100)
    assert_allclose(path[:2], [start, start - 0.3 * np.array(slopes)])
    best = LinearRegression().fit(z, y)
    assert_allclose(path[-1], [best.intercept_, *best.coef_])
