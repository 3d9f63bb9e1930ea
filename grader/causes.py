"""Why a case failed, and why a submission has no mark. Code decides on these, never on wording."""

from enum import Enum


class Cause(str, Enum):
    """Why a case failed: the name that results store, and the words that the student reads.

    One that shows as an exception in the student's code is recognised by `_CAUSES` in
    `sandbox/handler.py`. One that shows in a result is recognised by `_cause_of_failure` in
    `judge/cases.py`, and a limit by `processes/session.py`.
    """

    words: str

    def __new__(cls, name: str, words: str) -> "Cause":
        cause = str.__new__(cls, name)
        cause._value_, cause.words = name, words
        return cause

    WRONG_ANSWER = "wrong_answer", "It gives a wrong answer."
    NO_RETURN = "no_return", "It returns nothing. Does every path through it end with `return`?"
    CHANGED_ARGUMENT = (
        "changed_argument",
        "It changes one of its arguments, which belong to the caller. "
        "Work on a copy, or make a new array where you now update one in place.",
    )
    RAISED = "raised", "It stops with an error."
    NOT_WRITTEN = "not_written", "It is not written yet: it is still as the template left it."
    NOT_FOUND = "not_found", "Your file has no function of this name."
    SYNTAX_ERROR = "syntax_error", "Python cannot read it because of a syntax error."
    MISSING_PACKAGE = (
        "missing_package",
        "It needs a package that is not installed, or a file of yours that was not handed in.",
    )
    EXITED = "exited", "It ends the program, with `exit()` or `sys.exit()`, instead of returning."
    ASKED_FOR_INPUT = (
        "asked_for_input",
        "It calls `input()`, but nobody is at the keyboard. Use the arguments.",
    )
    ENDLESS_RECURSION = "endless_recursion", "It calls itself without end (RecursionError)."
    SKIPPED = "skipped", "A check was skipped, and a skipped check earns nothing."
    # The braces are filled with the rule that was broken.
    FORBIDDEN_CALL = "forbidden_call", "It calls `{}`, which this question asks you to do without."
    TIME_LIMIT = "time_limit", "It ran out of time. Look for a loop that never ends, or a wait."
    MEMORY_LIMIT = (
        "memory_limit",
        "It ran out of memory. Look for an array far larger than the input.",
    )
    SCRATCH_LIMIT = "scratch_limit", "It wrote too much to disk."
    THREAD_LIMIT = "thread_limit", "It started too many threads."
    CRASHED = "crashed", "It crashed or ended Python itself."
    BAD_REPLY = "bad_reply", "Its result could not be read."

    @property
    def loses_question(self) -> bool:
        """Whether one such case costs the whole question, and not only its own share."""
        return self in _LOSE_THE_QUESTION

    @property
    def hides_error_text(self) -> bool:
        """Whether the exception's own text is left out, because `words` already say it all."""
        return self in _HIDE_ERROR_TEXT

    @property
    def is_same_on_every_input(self) -> bool:
        """Whether the feedback leaves out the case's input, which had no part in the failure."""
        return self in _SAME_ON_EVERY_INPUT


_LOSE_THE_QUESTION = {
    Cause.FORBIDDEN_CALL,
    Cause.TIME_LIMIT,
    Cause.MEMORY_LIMIT,
    Cause.SCRATCH_LIMIT,
    Cause.THREAD_LIMIT,
    Cause.CRASHED,
    Cause.BAD_REPLY,
}
_HIDE_ERROR_TEXT = {Cause.NOT_WRITTEN, Cause.EXITED, Cause.ASKED_FOR_INPUT, Cause.ENDLESS_RECURSION}
_SAME_ON_EVERY_INPUT = {
    Cause.NOT_WRITTEN,
    Cause.NOT_FOUND,
    Cause.SYNTAX_ERROR,
    Cause.MISSING_PACKAGE,
}


class Problem(str, Enum):
    """Why a person has to look at a submission before it can have a mark."""

    NOT_HANDED_IN = "not_handed_in"
    MISSING_FROM_DOWNLOAD = "missing_from_download"
    DAMAGED_IN_DOWNLOAD = "damaged_in_download"
    UNCLEAR_OWNER = "unclear_owner"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
    NO_CODE = "no_code"
    RIVAL_ANSWERS = "rival_answers"
    WRONG_FILE_IN_OVERRIDES = "wrong_file_in_overrides"
    STOPS_PYTHON = "stops_python"
    OUTDATED_OVERRIDE = "outdated_override"
