"""Makes each student's two HTML pages, and sets up the templates of every page.

A page is one file that asks nothing of the network, and all text in it is escaped.
"""

from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from grader.marks.score import score_text
from grader.reports import staff_view, student_view
from grader.reports.html_parts import with_code_tags
from grader.results import Result
from grader.store.store import file_stem
from grader.text import clip, to_text

TEMPLATES = Path(__file__).with_name("templates")
_MOST_CODE = 200_000


def feedback_page(result: Result) -> str:
    """What the student is told, for feedback/ID.html."""
    return template("feedback.html").render(
        result=result,
        questions=[(question, student_view.explain(question)) for question in result.questions],
        first=student_view.first_to_fix(result),
        view=student_view,
    )


def staff_page(result: Result, code: bytes) -> str:
    """All that is known of one submission, for staff/ID.html."""
    return template("staff.html").render(
        result=result,
        stem=file_stem(result.student),
        has_code=bool(code),
        code=clip(to_text(code).rstrip("\n"), _MOST_CODE),
        staff=staff_view,
        view=student_view,
    )


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        prose=_prose,
        list_items=_list_items,
        printable=clip,
        points=score_text,
        in_url=in_url,
    )
    return environment.get_template(name)


def in_url(stem: str) -> str:
    return quote(stem, safe="")


def _prose(text: str) -> Markup:
    """Backticks mark code, as they do in the terminal."""
    return Markup(with_code_tags(str(escape(text))))


def _list_items(text: str) -> Markup:
    """An <li> for each line. Escaping all at once is many times quicker than a template's loop."""
    return Markup("<li>" + str(escape(text)).replace("\n", "\n<li>"))
