"""The pages that `grade` writes, in a real browser."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright
from support import CORRECT, NAME, REPO, Graded, grader, require, solution, write

from grader.course.assignment import load_assignment
from grader.reports.class_report import ClassReport
from grader.reports.pages import feedback_page
from grader.results import Change, Lateness, Notice, Result

MARKUP = "<img src=x onerror=alert(1)>"
PRINT = "</pre></ol><script>alert(2)</script>"
ODD_ID = "50% #1 & co"
HALVED = "return X.T @ (predict(theta, X) - y) / len(y)"
REASON = "agreed in office hours"
# All but 111 halve the gradient, and 112 hands in nothing that can be graded.
CLASS = {
    **{(f"Pat Example{n}", n): solution(mse_gradient=HALVED) for n in range(101, 105)},
    ("Zoë Sample", 105): solution(mse_gradient=HALVED, predict="return X @ theta + theta[0]"),
    ("Ann Sample", 106): solution(mse_gradient=HALVED, covariance="return np.sum(x * y) + 7"),
    ("Bob Sample", 107): solution(mse_gradient=HALVED, covariance="return 7 + np.dot(y, x)"),
    ("Cal Sample", 108): solution(mse_gradient=HALVED, covariance="return x[0] - y[0]"),
    ("Dee Sample", 109): solution(
        mse_gradient=HALVED, normal_equations="return np.linalg.lstsq(X, y, rcond=None)[0]"
    ),
    (MARKUP, 110): solution(
        mse_gradient=HALVED, covariance=f"print({PRINT!r})\nraise ValueError({PRINT + 'w' * 200!r})"
    ),
    ("Eve Sample", 111): CORRECT,
    ("Fay Sample", 112): None,
    ("Gus Sample", 113): None,
}
OVERRIDES = f"student,question,mark,reason\n102,mse_gradient,13,{REASON}\n113,,40,{REASON}\n"
PAGES = ["index.html", "staff/110.html", "feedback/110.html", "staff/112.html"]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    download = {
        f"{name}_{number}_assignsubmission_file": {f"{NAME}.py": code}
        if code
        else {"a.pdf": "%PDF"}
        for (name, number), code in CLASS.items()
    }
    write(folder, {"moodle": download, "overrides.csv": OVERRIDES})
    options = ["--out", folder / "out", "--overrides", folder / "overrides.csv"]
    run = grader("grade", NAME, folder / "moodle", *options)
    assert run.returncode == 0, run.stdout + run.stderr
    return Graded(run, folder / "out")


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    require(executable, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable).new_context(offline=True)


@pytest.fixture
def visit(browser, graded):
    """Opens a page. Any request to the network, dialog, error or refused script fails the test."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def go(name):
        page.goto((graded.out / name).as_uri())
        return page

    yield go
    page.close()
    assert not faults


def ids(page):
    return page.locator("#students td:first-child a").all_text_contents()


def result_of(graded, student):
    return msgspec.convert(graded[student], Result)


def report_of(results):
    report = ClassReport(load_assignment(REPO, NAME))
    for result in results:
        report.add(result)
    return report


def test_the_report_leads_with_who_needs_a_person(visit, graded):
    page = visit("index.html")
    sections = page.locator("section[id]").evaluate_all("all => all.map(each => each.id)")
    assert sections == ["attention", "marks", "questions", "mistakes", "unknown", "everyone"]
    assert page.locator("#attention a").all_text_contents() == ["Fay Sample"]
    expect(page.locator("#attention")).to_contain_text(graded["112"]["problem"].replace("`", ""))
    assert sum(int(count or 0) for count in page.locator(".plot b").all_text_contents()) == 12
    expect(page.locator("#questions tr", has_text="mse_gradient")).to_contain_text("9%")


def test_a_mistake_of_most_of_the_class_is_counted_and_warned_of(visit, graded):
    page = visit("index.html")
    first = page.locator("#mistakes article").first
    expect(first).to_contain_text(re.compile(r"mse_gradient: halved\s+10 students.*half", re.S))
    expect(page.locator("#mistakes")).to_contain_text("normal_equations: forbidden call")
    expect(page.locator("#mistakes")).not_to_contain_text("gradient_descent")
    expect(page.locator("#attention h3", has_text="Nearly everyone")).to_have_count(1)
    expect(page.locator("#attention")).to_contain_text("10 of the 11 who attempted it")
    assert "Nearly everyone" in graded.run.stdout
    first.get_by_text("all 10 in the table").click()
    assert ids(page) == [str(number) for number in range(101, 111)]


def test_a_tiny_class_and_unwritten_answers_raise_no_warning(graded):
    assert not report_of([result_of(graded, "101")] * 3).warnings()
    text = msgspec.json.encode(graded["101"]).replace(b"wrong_answer", b"not_written")
    assert not report_of([msgspec.json.decode(text, type=Result)] * 30).warnings()


def test_unknown_failures_are_grouped_by_behaviour(visit):
    groups = visit("index.html").locator("#unknown article", has_text="covariance: unknown")
    expect(groups).to_have_count(3)
    assert groups.first.locator("a").all_text_contents() == ["Ann Sample", "Bob Sample"]
    expect(groups.first.locator("pre")).to_contain_text("expected")


def test_sorting_by_keyboard(visit):
    page = visit("index.html")
    assert ids(page) == sorted(ids(page))
    page.get_by_role("button", name="Mark").press("Enter")
    assert ids(page)[:2] == ["112", "113"]
    page.keyboard.press("Space")
    assert ids(page)[0] == "111"
    expect(page.locator("[aria-sort=descending]")).to_have_text("Mark")
    page.get_by_role("button", name="Name").click()
    assert ids(page)[1:4] == ["106", "107", "108"]


def test_searching(visit):
    page = visit("index.html")
    for words, found in {
        "104": ["104"],
        "ZOE": ["105"],
        "forbidden_call": ["109"],
        "bob halved": ["107"],
        "feedback": [],
    }.items():
        page.get_by_label("Search").fill(words)
        assert ids(page) == found
        expect(page.get_by_role("status")).to_have_text(f"{len(found)} of 13 students")


def test_every_link_leads_somewhere(visit):
    for name in PAGES:
        for url in visit(name).locator("a").evaluate_all("all => all.map(link => link.href)"):
            assert Path(unquote(urlsplit(url).path)).is_file(), url


def test_the_staff_page_has_the_hidden_cases_and_the_code(visit, graded):
    page = visit("index.html")
    page.get_by_role("link", name="102", exact=True).click()
    expect(page.locator("body")).to_contain_text(REASON)
    for failure in graded.question("102", "mse_gradient")["hidden"]["failures"]:
        expect(page.locator("#mse_gradient")).to_contain_text(failure["expected"])
    lines = [line.rstrip("\n") for line in page.locator(".code li").all_text_contents()]
    assert lines == CLASS["Pat Example102", 102].splitlines()
    page.get_by_role("link", name="Feedback").click()
    expect(page).to_have_title(re.compile("feedback for Pat Example102"))


@pytest.mark.parametrize("name", PAGES[:3])
def test_a_hostile_name_and_print_stay_text(visit, name):
    page = visit(name)
    expect(page.locator("body")).to_contain_text(MARKUP)
    expect(page.locator("body")).to_contain_text(PRINT)
    expect(page.locator("img, body script")).to_have_count(0)


@pytest.mark.parametrize("name", PAGES)
def test_no_sideways_scroll_on_a_phone(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 375, "height": 667})
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_large_class_is_shown_a_page_at_a_time(visit, graded):
    result = result_of(graded, "101")
    report = report_of(replace(result, student=id) for id in [ODD_ID, *map(str, range(999))])
    change = Change(ODD_ID, None, 93, (("mse", 0, 12),), "the suite changed")
    notices = [*report.warnings(), Notice("Did not submit", (MARKUP,))]
    write(graded.out, {"large.html": report.page(notices, [change])})
    page = visit("large.html")
    expect(page.locator("#attention h3")).to_have_count(2)
    expect(page.locator("#changes")).to_contain_text("no mark → 93 mse 0 → 12; the suite changed")
    expect(page.locator("#changes a")).to_have_attribute(
        "href", "staff/50%25%20%231%20%26%20co.html"
    )
    assert len(ids(page)) == 100
    page.locator("#more").click()
    assert len(ids(page)) == 300
    page.locator("#search").fill("998")
    assert ids(page) == ["998"]


def test_feedback_says_that_the_staff_set_a_mark_but_not_why(graded):
    assert "The course staff set this mark" in graded.feedback("102")
    assert "The course staff set this total" in graded.feedback("113")
    assert "No mark yet" not in graded.feedback("113")
    assert REASON not in graded.feedback("102") + graded.feedback("113")


def test_an_override_is_not_explained_as_partial_credit(graded):
    result = result_of(graded, "108")
    questions = [replace(q, score=5, score_before_override=q.score) for q in result.questions]
    page = feedback_page(replace(result, questions=tuple(questions)))
    assert page.count("near miss") == graded.feedback("108").count("near miss")


def test_feedback_shows_the_late_penalty_with_the_raw_score(graded):
    late = replace(result_of(graded, "111"), score=80, late=Lateness(2, 20, "", ""))
    assert "20% of the mark is taken off. Before that it was 100 / 100." in feedback_page(late)


def test_hidden_cases_are_shown_only_once_revealed(graded):
    revealed = feedback_page(replace(result_of(graded, "101"), revealed=True))
    for failure in graded.question("101", "mse_gradient")["hidden"]["failures"]:
        assert failure["inputs"][0] in revealed
        assert failure["inputs"][0] not in graded.feedback("101")
