"""Why a case failed, and why a submission has no mark. Code decides on these, never on wording."""

from enum import Enum, auto


class Handling(Enum):
    """How the judge and the feedback treat a cause."""

    # The call returned, and the case did not accept what it did.
    RESULT = auto()
    # An ordinary exception: `pytest.raises` can catch it, and its type and text are shown.
    EXCEPTION = auto()
    # An exception that ends the case. Its text is left out, since the cause's words say it all.
    INTERRUPTION = auto()
    # The function never ran, so the case's input had no part in the failure and is left out.
    CANNOT_RUN = auto()
    # One such case costs the whole question, and not only its own share.
    LOSES_QUESTION = auto()


class Cause(str, Enum):
    """Why a case failed: the name that results store, its handling, and what the student reads.

    One that shows as an exception in the student's code is recognised by `_CAUSES` in
    `sandbox/handler.py`. One that shows in a result is recognised by `_cause_of_failure` in
    `judge/cases.py`, and a limit by `processes/session.py`.
    """

    handling: Handling
    words: str

    def __new__(cls, name: str, handling: Handling, words: str) -> "Cause":
        cause = str.__new__(cls, name)
        cause._value_, cause.handling, cause.words = name, handling, words
        return cause

    WRONG_ANSWER = "wrong_answer", Handling.RESULT, "It gives a wrong answer."
    NO_RETURN = (
        "no_return",
        Handling.RESULT,
        "It returns nothing. Does every path through it end with `return`?",
    )
    CHANGED_ARGUMENT = (
        "changed_argument",
        Handling.RESULT,
        "It changes one of its arguments, which belong to the caller. "
        "Work on a copy, or make a new array where you now update one in place.",
    )
    SKIPPED = "skipped", Handling.RESULT, "A check was skipped, and a skipped check earns nothing."

    RAISED = "raised", Handling.EXCEPTION, "It stops with an error."

    EXITED = (
        "exited",
        Handling.INTERRUPTION,
        "It ends the program, with `exit()` or `sys.exit()`, instead of returning.",
    )
    ASKED_FOR_INPUT = (
        "asked_for_input",
        Handling.INTERRUPTION,
        "It calls `input()`, but nobody is at the keyboard. Use the arguments.",
    )
    ENDLESS_RECURSION = (
        "endless_recursion",
        Handling.INTERRUPTION,
        "It calls itself without end (RecursionError).",
    )

    NOT_WRITTEN = (
        "not_written",
        Handling.CANNOT_RUN,
        "It is not written yet: it is still as the template left it.",
    )
    NOT_FOUND = "not_found", Handling.CANNOT_RUN, "Your file has no function of this name."
    SYNTAX_ERROR = (
        "syntax_error",
        Handling.CANNOT_RUN,
        "Python cannot read it because of a syntax error.",
    )
    MISSING_PACKAGE = (
        "missing_package",
        Handling.CANNOT_RUN,
        "It needs a package that is not installed, or a file of yours that was not handed in.",
    )

    # The braces are filled with the rule that was broken.
    FORBIDDEN_CALL = (
        "forbidden_call",
        Handling.LOSES_QUESTION,
        "It calls `{}`, which this question asks you to do without.",
    )
    TIME_LIMIT = (
        "time_limit",
        Handling.LOSES_QUESTION,
        "It ran out of time. Look for a loop that never ends, or a wait.",
    )
    MEMORY_LIMIT = (
        "memory_limit",
        Handling.LOSES_QUESTION,
        "It ran out of memory. Look for an array far larger than the input.",
    )
    SCRATCH_LIMIT = "scratch_limit", Handling.LOSES_QUESTION, "It wrote too much to disk."
    THREAD_LIMIT = "thread_limit", Handling.LOSES_QUESTION, "It started too many threads."
    CRASHED = "crashed", Handling.LOSES_QUESTION, "It crashed or ended Python itself."
    BAD_REPLY = "bad_reply", Handling.LOSES_QUESTION, "Its result could not be read."

    @property
    def is_exception(self) -> bool:
        return self.handling is Handling.EXCEPTION

    @property
    def is_interruption(self) -> bool:
        return self.handling is Handling.INTERRUPTION

    @property
    def cannot_run(self) -> bool:
        return self.handling is Handling.CANNOT_RUN

    @property
    def loses_question(self) -> bool:
        return self.handling is Handling.LOSES_QUESTION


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
