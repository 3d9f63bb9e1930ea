title: Housing lab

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
  load_columns: {points: 6}
  split: {points: 8}
  standardise: {points: 10}
  correlation:
    points: 8
    uses: [standardise]
    forbid:
      - numpy.corrcoef
      - numpy.ma.corrcoef
      - pandas.Series.corr
      - pandas.DataFrame.corr
      - pandas.DataFrame.corrwith
      - pandas.api.typing.Rolling.corr
      - pandas.api.typing.Expanding.corr
      - pandas.api.typing.ExponentialMovingWindow.corr
      - pandas.api.typing.SeriesGroupBy.corr
      - pandas.api.typing.DataFrameGroupBy.corr
      - pandas.api.typing.DataFrameGroupBy.corrwith
      - scipy.spatial.distance.correlation
      - statistics.correlation
  select_features: {points: 8, uses: [standardise, correlation]}
  line_from_summary: {points: 6}
  simple_regression:
    points: 6
    uses: [standardise, correlation, line_from_summary, multiple_regression]
  multiple_regression: {points: 8, uses: [standardise, correlation]}
  residuals: {points: 6}
  mse: {points: 4, uses: [residuals]}
  r_squared: {points: 8, uses: [residuals, mse]}
  descent_path: {points: 6, uses: [residuals, mse]}
  predict_new: {points: 6, uses: [standardise, residuals]}
  pipeline:
    points: 10
    uses:
      - split
      - standardise
      - correlation
      - select_features
      - line_from_summary
      - simple_regression
      - multiple_regression
      - residuals
      - mse
      - r_squared
      - predict_new
