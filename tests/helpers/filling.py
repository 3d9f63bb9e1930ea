"""Fills a made-up gradebook in, without grading anything."""

from pathlib import Path

from downloads import TITLE

from grader.course.assignment import Assignment
from grader.course.config import Config, Question
from grader.lms.fill import fill
from grader.lms.match import match
from grader.lms.ownership import row_key
from grader.submissions.model import IdKind, Submission

ASSIGNMENT = Assignment("linear_regression", Config(TITLE, {"mse": Question(100)}), Path(), None)


def handed_in(student, name="", **ids):
    return Submission(student, (), name, tuple((IdKind(kind), v) for kind, v in ids.items()))


def filled(book, scores, own=(), replace=False):
    """`scores` is by each person's number."""
    scores = {str(number): score for number, score in scores.items()}
    work = [handed_in(n, username=f"student{n}", email=f"student{n}@example.edu") for n in scores]
    to_replace = set(map(row_key, book.rows)) if replace else ()
    return fill(book, match(book, work, {}), scores, 100, own, to_replace)


def notice(result, words):
    (found,) = (each for each in result.notices if words in each.heading)
    return found
