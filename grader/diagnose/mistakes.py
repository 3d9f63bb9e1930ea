"""Known mistakes: how an author declares one, and how it is recognised by its behaviour."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import msgspec

from grader.errors import nearest
from grader.judge.calls import Call, QuestionCaller
from grader.judge.compare import is_close
from grader.judge.in_process import InProcess
from grader.judge.proxy import Remote
from grader.judge.suite import Suite, import_file
from grader.sandbox.protocol import Reply, Request, to_frame

_F = TypeVar("_F", bound=Callable[..., Any])


class Mistake(msgspec.Struct, frozen=True):
    """A known mistake, as the student is told of it. Mistakes of one `family` are charged once."""

    question: str
    id: str
    hint: str
    credit: float = 0.0
    family: str | None = None


_declared: list[tuple[Mistake, Any, str | None, list[Sequence[Any]]]] = []


def mistake(
    question: str,
    id: str,
    *,
    hint: str,
    credit: float = 0.0,
    family: str | None = None,
    function: str | None = None,
    probes: Iterable[Sequence[Any]] = (),
) -> Callable[[_F], _F]:
    """Declare a small wrong version of a question's function, in `mistakes.py`.

    >>> @mistake("area", "doubled", hint="A triangle is half of its rectangle.", credit=0.5)
    ... def doubled(base, height):
    ...     return base * height
    """
    if not 0 <= credit < 1:
        raise ValueError(f"credit is a fraction of the question's points below 1, not {credit}")
    declared = Mistake(question, id, hint, credit, family)
    inputs = list(probes)

    def declare(wrong: _F) -> _F:
        _declared.append((declared, wrong, function, inputs))
        return wrong

    return declare


class MistakeVariant(Protocol):
    """One way of making a known mistake, which can say how it would answer the student's calls."""

    mistake: Mistake
    function: str
    # Further requests, by id, that tell it from other slips where the cases cannot.
    probes: dict[str, bytes]

    def replies(self, calls: Sequence[Call], caller: QuestionCaller) -> Iterator[Reply | None]: ...


class LiveVariant:
    """A variant whose code is at hand, and is run beside the reference's other functions."""

    def __init__(
        self,
        suite: Suite,
        mistake: Mistake,
        wrong: Any,
        function: str | None,
        probes: list[Sequence[Any]],
    ) -> None:
        self.mistake = mistake
        self.function = function or suite.assignment.config.functions(mistake.question)[0]
        self.label = getattr(wrong, "__name__", repr(wrong))
        # For a constant, the decorated function gives the wrong value.
        if callable(wrong) and not callable(getattr(suite.reference, self.function, wrong)):
            wrong = wrong()
        self.names = {**vars(suite.reference), self.function: wrong}
        requests = [
            Request(f"probe#{number}", self.function, args=tuple(args))
            for number, args in enumerate(probes)
        ]
        self.probes = {request.id: to_frame(request) for request in requests}
        # Its replies to the requests that are the same for every student.
        self._known: dict[bytes, Reply] = {}

    def replies(self, calls: Sequence[Call], caller: QuestionCaller) -> Iterator[Reply | None]:
        backend = None
        for call in calls:
            if call.frame in self._known:
                yield self._known[call.frame]
                continue
            backend = backend or InProcess(self.names)
            caller.reset_call_back_count()
            reply = backend.request(call.key, call.frame, caller)
            if call.is_shared:
                self._known[call.frame] = reply
            yield reply


def load_mistakes(suite: Suite, strays: list[str] | None = None) -> list[LiveVariant]:
    """The variants in `mistakes.py`. One for an unknown question is only listed in `strays`."""
    path, questions = suite.assignment.staff_file("mistakes.py"), suite.assignment.config.questions
    if not path.is_file():
        return []
    import_file(
        suite.assignment.name, suite.assignment.reference
    )  # `mistakes.py` imports it by name
    _declared.clear()
    import_file("mistakes", path)
    for declared, *_ in _declared:
        if (
            declared.question not in questions | suite.assignment.config.dropped
            and strays is not None
        ):
            fix = nearest(declared.question, questions)
            strays.append(f"{declared.id}: there is no question '{declared.question}'. {fix}")
    return [LiveVariant(suite, *each) for each in _declared if each[0].question in questions]


def behaves_as(
    variant: MistakeVariant, calls: Sequence[Call], caller: QuestionCaller, rtol: float
) -> bool:
    """Whether the variant gives the student's reply on every one of these calls."""
    return all(
        theirs is not None and _same(call.reply, theirs, rtol)
        for call, theirs in zip(calls, variant.replies(calls, caller), strict=True)
    )


def _same(ours: Reply, theirs: Reply, rtol: float) -> bool:
    if ours.error or theirs.error:
        # The same slip raises different errors when written differently, so any error matches.
        return all(reply.error and reply.error.kind.is_exception for reply in (ours, theirs))
    if ours.changed.keys() != theirs.changed.keys():
        return False
    # Where lines are counted: two ways of writing differ by a few, and a loop by thousands.
    if max(ours.lines, theirs.lines) > 10 * min(ours.lines, theirs.lines) + 200:
        return False
    if isinstance(ours.value, Remote) or isinstance(theirs.value, Remote):
        return isinstance(ours.value, Remote) and isinstance(theirs.value, Remote)
    return is_close(ours.value, theirs.value, rtol)


def only_one(variants: Sequence[MistakeVariant]) -> Mistake | None:
    """The mistake that all these variants are of. None if they differ: a wrong name misleads."""
    ids = {variant.mistake.id for variant in variants}
    return min((v.mistake for v in variants), key=lambda m: m.credit) if len(ids) == 1 else None
