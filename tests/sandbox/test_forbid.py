"""A forbidden call is noticed by the function that runs, whatever name the code gives it."""

import re

import pytest
from support import NAME, copy_course, grade, solution

OWN = "return np.mean((x - np.mean(x)) ** 2)"
POOL = "from concurrent.futures import ThreadPoolExecutor\n"
PARTIAL = "from functools import partial\n"
PANDAS = PARTIAL + "from operator import methodcaller\nimport pandas as pd\n"
ROLLING, GROUPED = "pandas.api.typing.Rolling", "pandas.api.typing.DataFrameGroupBy"


def variance(body, top=""):
    """Nothing else calls this version, so it alone can lose marks."""
    return solution(
        top=top,
        variance=body,
        simple_regression="slope = covariance(x, y) / covariance(x, x)\n"
        "return np.mean(y) - slope * np.mean(x), slope",
    )


def on_a_table(line):
    table = "t = pd.DataFrame({'g': 0, 'a': [1.0, 2, 4], 'std': [2.0, 3, 7]})"
    return variance(f"{table}\n{line}  # here\n{OWN}", PANDAS)


def kept_as(top, line):
    """A compiled function that the file put away while it loaded."""
    return "math.fsum", variance(
        f"{line}  # here\n{OWN}", f"import math, numpy as np\n{PARTIAL}{top}\n"
    )


# The rule, and a source in which `# here` marks the line to be cited.
CAUGHT = {
    "plain": ("numpy.var", variance("return np.var(x)  # here")),
    "alias": ("numpy.var", variance("return v(x)  # here", "import numpy\nv = numpy.var\n")),
    "from_import": ("numpy.std", variance("from numpy import std as s\nreturn s(x) ** 2  # here")),
    "helper": ("numpy.var", variance("return f(x)", "def f(x):\n    return np.var(x)  # here\n")),
    "method": ("numpy.ndarray.var", variance("return np.asarray(x).var()  # here")),
    "unbound": ("numpy.ndarray.std", variance("return np.ndarray.std(x) ** 2  # here")),
    "matrix": ("numpy.matrix.var", variance("return np.matrix(x).var()  # here")),
    "pandas": (
        "pandas.Series.var",
        variance("import pandas\nreturn pandas.Series(x).var()  # here"),
    ),
    "pandas_by_name": (
        "pandas.Series.var",
        variance("return pd.Series(x).agg('var')  # here", "import pandas as pd\n"),
    ),
    "getattr": ("numpy.var", variance("return getattr(np, 'v' + 'ar')(x)  # here")),
    "eval": ("numpy.var", variance("return eval('np.var(x)')  # here")),
    "map": ("numpy.var", variance("return next(map(np.var, [x]))  # here")),
    "partial": ("numpy.var", variance("return partial(np.var, ddof=0)(x)  # here", PARTIAL)),
    "along_axis": ("numpy.var", variance("return np.apply_along_axis(np.var, 0, x)  # here")),
    "along_axis_partial": (
        "numpy.var",
        variance("return np.apply_along_axis(partial(np.var), 0, x)  # here", PARTIAL),
    ),
    "swallowed": ("numpy.var", variance(f"try:\n    np.var(x)  # here\nfinally:\n    {OWN}")),
    "pool": (
        "numpy.var",
        variance("return ThreadPoolExecutor().submit(np.var, x).result()  # here", POOL),
    ),
    "thread": (
        "numpy.var",
        variance(
            f"def f():\n    np.var(x)  # here\nt = Thread(target=f)\nt.start()\nt.join()\n{OWN}",
            "from threading import Thread\n",
        ),
    ),
    "statistics": (
        "statistics.pvariance",
        variance("import statistics\nreturn statistics.pvariance(x.tolist())  # here"),
    ),
    "class_method": (
        "numpy.polynomial.Polynomial.fit",
        variance(f"np.polynomial.Polynomial.fit([1, 2], [1, 2], 1)  # here\n{OWN}"),
    ),
    "package": (
        "sklearn",
        variance(
            f"r2_score([1, 2], [1, 2])  # here\n{OWN}", "from sklearn.metrics import r2_score\n"
        ),
    ),
    "decorated": (
        "scipy.linalg.lstsq",
        variance(f"lstsq([[1.0]], [1.0])  # here\n{OWN}", "from scipy.linalg import lstsq\n"),
    ),
    "ufunc": ("numpy.square", variance("return np.mean(np.square(x - np.mean(x)))  # here")),
    "ufunc_alias": ("numpy.absolute", variance(f"np.abs(x)  # here\n{OWN}")),
    "ufunc_import": (
        "numpy.square",
        variance(f"s(x)  # here\n{OWN}", "from numpy import square as s\n"),
    ),
    "ufunc_method": ("numpy.add", variance(f"np.add.reduce(x)  # here\n{OWN}")),
    "ufunc_handed_on": (
        "numpy.square",
        variance(f"np.apply_along_axis(np.square, 0, x)  # here\n{OWN}"),
    ),
    "compiled": ("numpy.dot", variance(f"np.dot(x, x)  # here\n{OWN}")),
    "builtin": ("sum", variance(f"sum(x)  # here\n{OWN}")),
    "builtin_module": ("sum", variance(f"import builtins\nbuiltins.sum(x)  # here\n{OWN}")),
    "builtin_map": ("sum", variance(f"list(map(sum, [x]))  # here\n{OWN}")),
    "builtin_partial": (
        "math.fsum",
        variance(f"import math\npartial(math.fsum)(x)  # here\n{OWN}", PARTIAL),
    ),
    "reduction": ("numpy.prod", variance(f"np.prod(np.array(x))  # here\n{OWN}")),
    "builtin_alias": ("sum", variance(f"total(x)  # here\n{OWN}", "total = sum\n")),
    "builtin_handed_on": ("sum", variance(f"np.apply_along_axis(sum, 0, x)  # here\n{OWN}")),
    "builtin_method": ("builtins.list.sort", variance(f"list(x).sort()  # here\n{OWN}")),
    "compiled_method": ("numpy.ndarray.cumsum", variance(f"np.array(x).cumsum()  # here\n{OWN}")),
    "compiled_class": ("set", variance(f"set(x)  # here\n{OWN}")),
    "in_a_table": kept_as("T = {'a': [(1, math.fsum)]}", "T['a'][0][1](x)"),
    "in_a_partial": kept_as("p = partial(math.fsum)", "p(x)"),
    "in_a_class": kept_as("class A:\n    g = staticmethod(math.fsum)", "A().g(x)"),
    "in_an_object": kept_as("class A: pass\na = A()\na.f = math.fsum", "a.f(x)"),
    "in_a_default": kept_as("def f(g=math.fsum): return g", "f()(x)"),
    "in_a_closure": kept_as("f = (lambda g: lambda: g)(math.fsum)", "f()(x)"),
    "in_vectorize": kept_as("f = np.vectorize(math.fsum, signature='(n)->()')", "f(x)"),
    "kept_ufunc_method": (
        "numpy.add",
        variance(f"r(x)  # here\n{OWN}", "import numpy\nr = numpy.add.reduce\n"),
    ),
    "beside_random": (
        "numpy.var",
        variance(f"v = np.var\nv(np.random.default_rng(0).normal(size=3))  # here\n{OWN}"),
    ),
    "package_inside": (
        "scipy.stats",
        variance(f"import scipy\nscipy.stats.norm.cdf(0)  # here\n{OWN}"),
    ),
    "only_in_the_call_that_imports": (
        "statistics.pstdev",
        variance(
            "if not done:\n    import statistics\n"
            f"    done.append(statistics.pstdev(x))  # here\n{OWN}",
            "done = []\n",
        ),
    ),
    "import_module": (
        "statistics.stdev",
        variance(f"import importlib as i\ni.import_module('statistics').stdev(x)  # here\n{OWN}"),
    ),
    "name_in_list": ("pandas.Series.std", on_a_table("t.a.agg(['mean', 'std'])")),
    "name_in_dict": ("pandas.Series.var", on_a_table("t.agg({'a': ['min', 'var']})")),
    "name_applied": ("pandas.DataFrame.std", on_a_table("t.apply('std')")),
    "name_in_eval": ("pandas.Series.var", on_a_table("t.eval('a.var()', engine='python')")),
    "name_as_keyword": (f"{GROUPED}.var", on_a_table("t.groupby('g').agg(v=('a', 'var'))")),
    "named_agg": (f"{GROUPED}.std", on_a_table("t.groupby('g').agg(v=pd.NamedAgg('a', 'std'))")),
    "name_transform": (f"{GROUPED}.std", on_a_table("t.groupby('g').a.transform('std')")),
    "name_of_window": (f"{ROLLING}.var", on_a_table("t.a.rolling(2).agg(['var'])")),
    "methodcaller": ("pandas.Series.var", on_a_table("methodcaller('var')(t.a)")),
    "methodcaller_handed_on": ("pandas.Series.var", on_a_table("t.apply(methodcaller('var'))")),
    "pipe": ("pandas.Series.std", on_a_table("t.a.pipe(pd.Series.std)")),
    "function_in_dict": ("numpy.cov", on_a_table("t.groupby('g').agg({'a': [partial(np.cov)]})")),
    "expanding": ("pandas.api.typing.Expanding.std", on_a_table("t.expanding().std()")),
    "ewm": ("pandas.api.typing.ExponentialMovingWindow.cov", on_a_table("t.a.ewm(1).cov(t.a)")),
}
ALLOWED = {
    "own_profiler": variance(
        f"assert sys.getprofile() is None\nwith cProfile.Profile():\n    {OWN}",
        "import cProfile, sys\n",
    ),
    "column_name": on_a_table("t.agg({'std': 'describe'})"),
    "label": on_a_table("import pylab; pylab.hist(t.a, bins='scott', label='std')"),
    "other_name": on_a_table("t.a.agg(['mean', 'sem'])"),
    "inside_a_generator": variance(
        "rng = np.random.default_rng(0)\nrng.choice(2, p=[0.5, 0.5])\n"
        f"rng.multivariate_normal([0, 0], np.eye(2))\n{OWN}"
    ),
    "class_as_a_type": variance(f"assert isinstance({{1}}, set | list), set[int]\n{OWN}"),
    "builtin_in_a_library": variance(f"import statistics\nstatistics.mean([1, 2])\n{OWN}"),
    "comparison_in_a_late_import": {
        f"{NAME}.py": variance(f"import util\n{OWN}"),
        "util.py": "import numpy\nnumpy.var([1, 2])\n",
    },
    "comment": variance(f"'np.var(x)'  # np.var(x)\n{OWN}"),
    "unused_import": variance(OWN, "from numpy import var, polyfit, square\n"),
    "unused_import_inside": variance(f"import statistics\nfrom numpy import var\n{OWN}"),
    "unused_package_inside": variance(f"from sklearn.linear_model import Ridge\n{OWN}"),
    "comparison": variance(
        OWN, "from sklearn.linear_model import Ridge\nRidge().fit([[1], [2]], [1, 2])\n"
    ),
    "not_reached": variance(f"if len(x) < 0:\n    return np.var(x)\n{OWN}"),
    "inner_call": variance(f"np.corrcoef([1, 2], [1, 3])\nnp.sum(x)\nnp.linalg.norm(x)\n{OWN}"),
    "inner_call_in_thread": variance(
        f"with ThreadPoolExecutor() as p:\n    p.submit(np.corrcoef, [1, 2], [1, 3])\n{OWN}", POOL
    ),
    "same_name": variance("return var(x)", f"def var(x):\n    {OWN}\n"),
    "same_name_as_builtin": variance(f"sum(x)\n{OWN}", "def sum(x):\n    return 0\n"),
    "same_method_name": variance("return A().var(x)", f"class A:\n    def var(s, x): {OWN}\n"),
    "other_question": solution(
        normal_equations="np.var(y)\nreturn np.linalg.solve(X.T @ X, X.T @ y)"
    ),
    "same_module_name": {
        f"{NAME}.py": variance("return statsmodels.spread(x)", "import statsmodels\n"),
        "statsmodels.py": f"import numpy as np\ndef spread(x):\n    {OWN}\n",
    },
}
IN_A_MODULE = {
    f"{NAME}.py": variance("from util import spread\nreturn spread(x)"),
    "util.py": "import numpy\n\ndef spread(x):\n    return numpy.var(x)\n",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = copy_course(tmp_path_factory.mktemp("forbid"))
    config = folder / "assignments" / NAME / "assignment.yaml"
    more = ["numpy.square", "numpy.absolute", "numpy.add", "numpy.dot", "sum", "math.fsum"]
    more += ["set", "builtins.list.sort", "numpy.ndarray.cumsum", "numpy.prod"]
    rule = "      - numpy.cov\n"
    # `describe` serves here as an allowed function that calls a forbidden one.
    listed = re.sub(r".*describe\n", "", config.read_text())
    config.write_text(listed.replace(rule, rule + "".join(f"      - {name}\n" for name in more)))
    work = {name: source for name, (_, source) in CAUGHT.items()} | ALLOWED
    return grade(folder, work | {"module": IN_A_MODULE}, course=folder)


def assert_caught(graded, student, rule, where):
    assert graded.lost(student) == {"variance"}
    question = graded.question(student, "variance")
    failure = question["public"]["failures"][0]
    assert (question["score"], failure["cause"], failure["message"]) == (0, "forbidden_call", rule)
    assert where in failure["traceback"][0]
    assert rule in graded.feedback(student) and where in graded.feedback(student)


@pytest.mark.parametrize("student", CAUGHT)
def test_the_call_and_its_line_are_named(graded, student):
    rule, source = CAUGHT[student]
    line = source[: source.index("# here")].count("\n") + 1
    assert_caught(graded, student, rule, f"{NAME}.py, line {line}:")


def test_a_call_in_a_helper_module_is_cited_there(graded):
    assert_caught(graded, "module", "numpy.var", "util.py, line 4:")


@pytest.mark.parametrize("student", ALLOWED)
def test_what_is_not_the_students_call_is_allowed(graded, student):
    assert not graded.lost(student)
