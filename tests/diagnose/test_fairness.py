"""Errors carried forward, partial credit, and mistakes named by their behaviour."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REPO, copy_course, grade, solution

from grader.marks.score import share

HALF_GRADIENT = "return X.T @ (X @ theta - y) / len(y)"
HALF_LOSS = "return np.sum((X @ theta - y) ** 2) / (2 * len(y))"
INLINE_HALF_DESCENT = """
    theta, losses = theta0, [np.mean((X @ theta0 - y) ** 2) / 2]
    for _ in range(steps):
        theta = theta - learning_rate * X.T @ (X @ theta - y) / len(y)
        losses.append(np.mean((X @ theta - y) ** 2) / 2)
    return theta, losses
"""
SUMMED_GRADIENT = "return 2 * X.T @ (X @ theta - y)"
INLINE_DESCENT = """
    theta, losses = theta0, [mse(theta0, X, y)]
    for _ in range(steps):
        theta = theta - learning_rate * {factor} * X.T @ (X @ theta - y)
        losses.append(mse(theta, X, y))
    return theta, losses
"""
CLASS = {
    "halved": solution(mse_gradient=HALF_GRADIENT),
    "halved_in_loops": solution(
        mse_gradient="return np.array([np.mean((X @ theta - y) * column) for column in X.T])"
    ),
    "wrong_predict": solution(predict="return X @ theta + 1"),
    "looping_predict": solution(predict="while True: pass"),
    "blank_loss": solution(mse="raise NotImplementedError"),
    "columns": solution(
        predict="return (X @ np.ravel(theta) + 1).reshape(-1, 1)",
        mse="return np.mean((predict(theta, X) - y.reshape(-1, 1)) ** 2)",
        mse_gradient="return 2 / len(y) * X.T @ (X @ theta - y)",
    ),
    "consistent": solution(
        mse=HALF_LOSS, mse_gradient=HALF_GRADIENT, gradient_descent=INLINE_HALF_DESCENT
    ),
    "summed_and_no_two": solution(
        mse_gradient=SUMMED_GRADIENT, gradient_descent=INLINE_DESCENT.format(factor="1")
    ),
    "summed_and_half_mended": solution(
        mse_gradient=SUMMED_GRADIENT, gradient_descent=INLINE_DESCENT.format(factor="1 / len(y)")
    ),
    "sample_moments": solution(
        covariance="return (x - x.mean()) @ (y - y.mean()) / (len(x) - 1)",
        variance="return np.sum((x - x.mean()) ** 2) / (len(x) - 1)",
    ),
    "two_slips": solution(
        mse_gradient="return X.T @ y * 3.7",
        gradient_descent="""
            theta, losses = theta0, []
            for _ in range(steps):
                theta = theta - learning_rate * mse_gradient(theta, X, y)
                losses.append(mse(theta, X, y))
            return theta, losses
        """,
    ),
    "idle": solution(
        mse_gradient="return np.zeros(len(theta))",
        gradient_descent="return theta0, [mse(theta0, X, y)] * (steps + 1)",
    ),
    "idle_in_a_loop": solution(
        mse_gradient="return 0 * theta",
        gradient_descent="""
            for _ in range(steps):
                mse_gradient(theta0, X, y)
            return theta0.copy(), np.full(steps + 1, mse(theta0, X, y))
        """,
    ),
    "asks_for_itself": solution(
        predict="return 0 * X[:, 0]", mse="predict(theta, X); return globals()['mse'](theta, X, y)"
    ),
    "factor": solution(normal_equations="return 7 * np.linalg.pinv(X) @ y"),
    "offset": solution(normal_equations="return np.linalg.pinv(X) @ y + 0.37"),
    "sign": solution(design_matrix="return -np.column_stack([np.ones(len(x)), x])"),
    "shape": solution(design_matrix="return np.ones((7, 9))"),
    "unsteady": solution(normal_equations="return np.random.default_rng().normal(size=X.shape[1])"),
    "raises": solution(
        top="def helper(X):\n    return np.linalg.inv(X[:, :0])[5]\n",
        normal_equations="return helper(X)",
    ),
    "only_when_large": solution(variance="return np.mean((x - x.mean()) ** 2) + (len(x) > 20)"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fair")
    return grade(folder, CLASS, course=copy_course(folder, settings="limits: {seconds: 0.5}"))


@pytest.mark.parametrize(
    ("student", "wrong", "carried"),
    [
        ("halved", "mse_gradient", {"gradient_descent"}),
        ("halved_in_loops", "mse_gradient", {"gradient_descent"}),
        ("wrong_predict", "predict", {"mse", "mse_gradient", "gradient_descent"}),
        ("looping_predict", "predict", {"mse", "mse_gradient", "gradient_descent"}),
        ("blank_loss", "mse", {"gradient_descent"}),
        ("columns", "predict", {"mse", "gradient_descent"}),
    ],
)
def test_a_slip_costs_only_its_own_question(graded, student, wrong, carried):
    assert graded.lost(student) == {wrong}
    questions = [q for q in graded[student]["questions"] if q["carried_forward"]]
    assert {q["name"] for q in questions} == carried
    assert all(q["mistake"] is None for q in questions)
    assert f"It uses your <code>{wrong}</code>" in graded.feedback(student)


@pytest.mark.parametrize("student", ["halved", "halved_in_loops"])
def test_a_near_miss_is_named_and_earns_partial_credit(graded, student):
    question = graded.question(student, "mse_gradient")
    assert (question["mistake"], question["score"]) == ("halved", 7)
    assert "exactly half" in graded.feedback(student)


@pytest.mark.parametrize(
    ("student", "dearest"), [("consistent", "gradient_descent"), ("sample_moments", "covariance")]
)
def test_one_slip_made_consistently_is_charged_once(graded, student, dearest):
    assert graded.lost(student) == {dearest}
    assert "charged only there" in graded.feedback(student)


def test_mending_one_of_two_slips_in_a_function_costs_nothing(graded):
    assert graded["summed_and_half_mended"]["score"] >= graded["summed_and_no_two"]["score"]


def test_a_second_slip_is_seen_through_a_wrong_helper(graded):
    assert graded.lost("two_slips") == {"mse_gradient", "gradient_descent"}
    assert graded.question("two_slips", "gradient_descent")["mistake"] == "missing_first_loss"


@pytest.mark.parametrize(
    ("student", "name"),
    [
        ("idle", "gradient_descent"),
        ("idle_in_a_loop", "gradient_descent"),
        ("asks_for_itself", "mse"),
    ],
)
def test_nothing_is_carried_forward_for_nothing(graded, student, name):
    question = graded.question(student, name)
    assert (question["score"], question["carried_forward"]) == (0, False)


@pytest.mark.parametrize(
    ("student", "said"),
    [
        ("factor", "Every entry is 7 times the expected one."),
        ("offset", "Every entry is too large by 0.37."),
        ("sign", "the sign is reversed"),
        ("shape", "It should have shape (3, 2), but it has shape (7, 9)."),
        ("unsteady", "a different answer each time"),
    ],
)
def test_with_no_known_mistake_it_says_what_can_be_seen(graded, student, said):
    assert all(q["mistake"] is None for q in graded[student]["questions"])
    assert said in html.unescape(graded.feedback(student))


def test_a_traceback_has_the_students_lines_only(graded):
    page = graded.feedback("raises")
    assert "line 2: return np.linalg.inv" in page
    assert "return helper(X)" in page
    assert "site-packages" not in page
    assert "grader/" not in page


def test_a_hidden_failure_shows_no_input(graded):
    [failure] = graded.question("only_when_large", "variance")["hidden"]["failures"]
    page = graded.feedback("only_when_large")
    assert "1 of 4 hidden checks failed" in page
    assert failure["expected"] not in page
    assert failure["inputs"][0][:14] not in page


def test_the_page_leads_with_the_mark_and_the_root_cause(graded):
    page = graded.feedback("wrong_predict")
    assert (
        page.index('class="mark"')
        < page.index('Fix this first: <a href="#predict"')
        < page.index("<article")
    )


@given(st.floats(0.01, 1000), st.floats(0, 1), st.floats(0, 1))
def test_more_credit_never_earns_less_and_only_all_earns_all(points, one, other):
    less, more = sorted((one, other))
    assert 0 <= share(points, less) <= share(points, more) <= points
    assert (share(points, more) == points) == (more == 1)


def test_an_error_is_carried_through_a_function_that_takes_the_students_own(tmp_path):
    name = "matrix_calculus"
    source = (REPO / "solutions" / name / f"{name}.py").read_text(encoding="utf-8")
    source += """
right_jacobian = numerical_jacobian

def numerical_jacobian(f, x, *rest, **options):
    return right_jacobian(f, x, *rest, **options).T

def linear_map(A, x):
    return A @ x, numerical_jacobian(lambda z: A @ z, x, 1e-4)
"""
    graded = grade(tmp_path, {"a": source}, name=name)
    assert graded.lost("a") == {"numerical_jacobian"}
    assert graded.question("a", "linear_map")["carried_forward"]
