title: Linear regression

# What the grading machine has beside NumPy.
packages: [matplotlib, pandas, scipy]

# Ready-made fits, in every question.
forbid:
  - numpy.linalg.lstsq
  - numpy.polyfit
  - numpy.ma.polyfit
  - numpy.polynomial.Polynomial.fit
  - numpy.polynomial.Chebyshev.fit
  - numpy.polynomial.Hermite.fit
  - numpy.polynomial.HermiteE.fit
  - numpy.polynomial.Laguerre.fit
  - numpy.polynomial.Legendre.fit
  - numpy.polynomial.polynomial.polyfit
  - numpy.polynomial.chebyshev.chebfit
  - numpy.polynomial.hermite.hermfit
  - numpy.polynomial.hermite_e.hermefit
  - numpy.polynomial.laguerre.lagfit
  - numpy.polynomial.legendre.legfit
  - scipy.linalg.lstsq
  - scipy.sparse.linalg.lsmr
  - scipy.sparse.linalg.lsqr
  - scipy.optimize
  - scipy.stats
  - sklearn
  - statistics.linear_regression
  - statsmodels

questions:
  design_matrix: {points: 8}
  predict: {points: 8}
  mse: {points: 12, uses: [predict]}
  mse_gradient: {points: 14, uses: [predict, mse]}
  normal_equations: {points: 14}
  gradient_descent: {points: 16, uses: [predict, mse, mse_gradient]}
  covariance:
    points: 6
    forbid: &ready_made_moments
      - numpy.cov
      - numpy.var
      - numpy.std
      - numpy.nanvar
      - numpy.nanstd
      - numpy.ndarray.var
      - numpy.ndarray.std
      - numpy.matrix.var
      - numpy.matrix.std
      - numpy.ma.cov
      - numpy.ma.var
      - numpy.ma.std
      - numpy.ma.MaskedArray.var
      - numpy.ma.MaskedArray.std
      - pandas.Series.cov
      - pandas.Series.var
      - pandas.Series.std
      - pandas.Series.describe
      - pandas.DataFrame.cov
      - pandas.DataFrame.var
      - pandas.DataFrame.std
      - pandas.api.typing.Rolling.cov
      - pandas.api.typing.Rolling.var
      - pandas.api.typing.Rolling.std
      - pandas.api.typing.Expanding.cov
      - pandas.api.typing.Expanding.var
      - pandas.api.typing.Expanding.std
      - pandas.api.typing.ExponentialMovingWindow.cov
      - pandas.api.typing.ExponentialMovingWindow.var
      - pandas.api.typing.ExponentialMovingWindow.std
      - pandas.api.typing.DataFrameGroupBy.cov
      - pandas.api.typing.DataFrameGroupBy.var
      - pandas.api.typing.DataFrameGroupBy.std
      - pandas.api.typing.SeriesGroupBy.cov
      - pandas.api.typing.SeriesGroupBy.var
      - pandas.api.typing.SeriesGroupBy.std
      - pandas.api.typing.Window.var
      - pandas.api.typing.Window.std
      - pandas.api.typing.Resampler.var
      - pandas.api.typing.Resampler.std
      - scipy.ndimage.variance
      - scipy.ndimage.standard_deviation
      - statistics.covariance
      - statistics.variance
      - statistics.pvariance
      - statistics.stdev
      - statistics.pstdev
  variance: {points: 6, uses: [covariance], forbid: *ready_made_moments}
  simple_regression: {points: 8, uses: [design_matrix, normal_equations, covariance, variance]}
  worked_example: {points: 8, uses: [covariance, variance, simple_regression], fixed_answer: true}
