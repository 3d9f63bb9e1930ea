"""Runs one submission's cases, a question at a time, and says which of them pass."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.causes import Cause
from grader.judge.calls import Backend, Call, QuestionCaller, Substitutes
from grader.judge.cases import Outcome, run_cases
from grader.judge.failures import describe
from grader.judge.suite import Case, Suite
from grader.processes.session import Budget
from grader.results import Checks
from grader.text import clip

# How many numbers of an input or a result are kept in a failure's description.
_PUBLIC_DETAIL, USUAL_DETAIL = 40, 60
_SHOWN_OUTPUT = 2000


@dataclass
class Run:
    """One run of a question's public checks, or of its hidden cases."""

    question: str
    checks: Checks
    outcomes: list[Outcome] = field(default_factory=list)
    # What made the calls, and can make more. None if no case was run.
    caller: QuestionCaller | None = None

    @property
    def calls(self) -> list[Call]:
        return [call for outcome in self.outcomes for call in outcome.calls]

    @property
    def lost(self) -> Cause | None:
        """What cost the whole question, such as the time limit, if anything did."""
        return next((f.cause for f in self.checks.failures if f.cause.loses_question), None)

    @property
    def fraction(self) -> float:
        """The share of the question that its passed cases earn."""
        return self.checks.passed / self.checks.total if self.checks.total and not self.lost else 0


class Judge:
    """Runs a suite's cases against the student's code in `backend`.

    With `forbid` off, no call is forbidden. `detail` is how many numbers of each hidden input are
    kept for the staff to see.
    """

    def __init__(
        self, suite: Suite, backend: Backend, forbid: bool = True, detail: int = USUAL_DETAIL
    ) -> None:
        self.suite, self.backend, self.config = suite, backend, suite.assignment.config
        self._forbid, self._detail = forbid, detail
        questions = self.config.questions
        # What has cost each question all of its marks, if anything has.
        self.lost: dict[str, Cause | None] = dict.fromkeys(questions)
        # A question's public checks and its hidden cases share one allowance of time.
        self._budgets = {name: Budget(self.config.limits.seconds) for name in questions}
        # The student's functions that each question's cases called, or handed to another.
        self._called: dict[str, set[str]] = {name: set() for name in questions}

    def run_public(self, name: str) -> Run:
        if not (cases := self.suite.public[name]):
            return Run(name, Checks())
        caller = self.caller(name, self.backend, self._budgets[name])
        run = self._run(name, cases, caller, _PUBLIC_DETAIL)
        run.checks = replace(run.checks, output=clip(self.backend.take_output(), _SHOWN_OUTPUT))
        self._note_what_was_called(run, caller)
        self.lost[name] = run.lost
        return run

    def run_hidden(self, name: str) -> Run:
        """No case is run for a question that is lost already."""
        if self.lost[name]:
            return Run(name, Checks(total=len(self.suite.hidden[name])))
        run = self._run_hidden(name, self.caller(name, self.backend, self._budgets[name]))
        self.lost[name] = run.lost
        return run

    def run_again(self, name: str, caller: QuestionCaller) -> tuple[list[Call], Run]:
        """The calls of the public checks and the run of the hidden cases, through another caller.

        The public checks run first here too, so that the caller is the only difference.
        """
        public = run_cases(self.suite, self.suite.public[name], caller)
        return [call for each in public for call in each.calls], self._run_hidden(name, caller)

    def caller(
        self, name: str, backend: Backend, budget: Budget, substitutes: Substitutes | None = None
    ) -> QuestionCaller:
        """Start a question in this backend, under that question's rules."""
        rules = self.config.rules(name) if self._forbid else ()
        may_change = self.config.questions[name].may_change_arguments
        return QuestionCaller(self.suite.student, backend, budget, rules, substitutes, may_change)

    def helpers(self, name: str) -> list[str]:
        """Of the questions that this one may use, those that the student's code does reach."""
        own, mentions = set(self.config.functions(name)), self.backend.overview.mentions
        called = self._called[name] | own
        reached = called.union(*(mentions.get(function, ()) for function in called)) - own
        return [
            used
            for used in self.config.dependencies(name)
            if reached.intersection(self.config.functions(used))
        ]

    def _run_hidden(self, name: str, caller: QuestionCaller) -> Run:
        run = self._run(name, self.suite.hidden[name], caller, self._detail)
        if run.checks.failures:
            self._note_what_was_called(run, caller)
        caller.backend.take_output()  # it may echo a hidden input, so it is thrown away
        return run

    def _run(self, name: str, cases: list[Case], caller: QuestionCaller, detail: int) -> Run:
        outcomes = run_cases(self.suite, cases, caller)
        # Whoever asks for more numbers than usual wants to repeat the call, and needs every digit.
        digits = 17 if detail > USUAL_DETAIL else 7
        failures = tuple(
            describe(outcome, self.suite.assignment, detail, digits)
            for outcome in outcomes
            if outcome.cause
        )
        checks = Checks(len(cases), len(outcomes) - len(failures), failures)
        return Run(name, checks, outcomes, caller)

    def _note_what_was_called(self, run: Run, caller: QuestionCaller) -> None:
        called = self._called[run.question]
        for call in run.calls:
            called.add(call.name)
            if caller.passed_objects:
                call.request(lambda function: called.add(function.label))
