"""Judging one submission: public checks, then hidden cases, then errors carried forward."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from grader.confining.session import Budget
from grader.judging.carrying import (
    Attempt,
    StandIns,
    never_started,
    past_failed_helpers,
    past_passing_helpers,
)
from grader.judging.cases import Outcome, describe, run_cases
from grader.judging.compare import is_close
from grader.judging.mistakes import Version, behaves_as, only_one
from grader.judging.observing import observe
from grader.judging.student import Backend, Call, Line, Remote
from grader.judging.suite import Suite
from grader.results import Cause, Checks
from grader.sandbox import wire
from grader.text import clip

Offers = dict[str, tuple[Callable[..., Any], bool]]

_PROBE_SECONDS = 1
_SHOWN_OUTPUT = 2000
# An answer worked by hand has about three decimals.
_BY_HAND, _COMPUTED = 2e-3, 1e-6


@dataclass
class Finding:
    """All that is known of one question. `suspects` are the mistakes not yet ruled out."""

    budget: Budget
    suspects: list[Version]
    public: Checks = field(default_factory=Checks)
    public_calls: list[Call] = field(default_factory=list)
    # The student's functions that its cases called, or handed to another.
    called: set[str] = field(default_factory=set)
    lost: Cause | None = None
    own: Attempt | None = None
    best: Attempt | None = None


class Judge:
    """`detail` is how many numbers of each hidden input are kept for the staff."""

    def __init__(
        self,
        suite: Suite,
        versions: Sequence[Version],
        backend: Backend,
        forbid: bool = True,
        detail: int = 60,
    ) -> None:
        self.suite, self.backend, self.forbid, self.detail = suite, backend, forbid, detail
        self.assignment, self.config = suite.assignment, suite.assignment.config
        self.versions: dict[str, list[Version]] = defaultdict(list)
        for version in versions:
            self.versions[version.mistake.question].append(version)
        self.findings = {
            name: Finding(Budget(self.config.limits.seconds), self.versions[name])
            for name in self.config.questions
        }

    def judge(self, end_public: Callable[[], None] = lambda: None) -> dict[str, Finding]:
        """Every public check runs before the sandbox sees a hidden input, which it could echo."""
        order = self.config.marking_order()
        self.check(order)
        end_public()
        for name in order:
            self.run_hidden(name)
        self.backend.close()
        spare = self.backend.fresh()
        try:
            # In this order a function is graded before it is ever on offer in that sandbox.
            for name in order:
                self._carry_forward(name, spare)
        finally:
            spare.close()
        return self.findings

    def check(self, names: Sequence[str]) -> dict[str, Checks]:
        for name in names:
            self._run_public(name)
        return {name: self.findings[name].public for name in names}

    def line(
        self, name: str, backend: Backend, budget: Budget, offers: Offers | None = None
    ) -> Line:
        rules = self.config.rules(name) if self.forbid else ()
        may_change = self.config.questions[name].may_change_arguments
        return Line(self.suite.student, backend, budget, rules, offers, may_change)

    def _run_public(self, name: str) -> None:
        finding, cases = self.findings[name], self.suite.public[name]
        if not cases:
            return
        line = self.line(name, self.backend, finding.budget)
        outcomes = run_cases(self.suite, cases, line)
        output = clip(self.backend.take_output(), _SHOWN_OUTPUT)
        finding.public_calls = [call for outcome in outcomes for call in outcome.calls]
        finding.called |= _named_in(finding.public_calls, line)
        checks = replace(self._checks(outcomes, len(cases), 40, 7), output=output)
        finding.lost = _lost(checks)
        if checks.failures and not finding.lost:
            finding.suspects = self._suspects(name, self.versions[name], finding.public_calls, line)
            checks = replace(
                checks, observation=self._unsteady(outcomes, line) or observe(outcomes)
            )
        fix_first = self._broken_helpers(name) if checks.failures else ()
        if fix_first:
            checks = replace(checks, fix_first=fix_first, observation="")
        elif checks.failures and not finding.lost and (known := only_one(finding.suspects)):
            checks = replace(checks, mistake=known.id, hint=known.hint)
        self.backend.take_output()
        finding.public = checks

    def _helpers(self, name: str) -> list[str]:
        """Of the questions that this one may use, those that the student's code does reach."""
        own, mentions = set(self.config.functions(name)), self.backend.overview.mentions
        called = self.findings[name].called | own
        reached = called.union(*(mentions.get(function, ()) for function in called)) - own
        return [
            used
            for used in self.config.dependencies(name)
            if reached.intersection(self.config.functions(used))
        ]

    def _broken_helpers(self, name: str) -> tuple[str, ...]:
        return tuple(
            used
            for used in self._helpers(name)
            if self.findings[used].public.failures and not self.findings[used].public.fix_first
        )

    def _suspects(
        self,
        name: str,
        versions: list[Version],
        calls: list[Call],
        line: Line,
        returned: bool = False,
    ) -> list[Version]:
        suspects = []
        line.budget = Budget(_PROBE_SECONDS)
        for version in self._matching(name, versions, calls, line):
            probes = [
                line.send(key, version.function, frame) for key, frame in version.probes.items()
            ]
            # Raising everywhere says nothing of why.
            if returned or _returned([*calls, *probes]):
                suspects += self._matching(name, [version], probes, line)
        return suspects

    def _unsteady(self, outcomes: list[Outcome], line: Line) -> str:
        wrong = next((o for o in outcomes if o.cause is Cause.WRONG_ANSWER), None)
        if wrong and len(wrong.calls) == 1 and not wrong.calls[0].reply.error:
            call = wrong.calls[0]
            again = line.send(call.key, call.name, call.frame).reply
            if not (
                again.error or _has_objects(again.value) or is_close(again.value, call.reply.value)
            ):
                return (
                    "It gives a different answer each time on the same input. Does it use random "
                    "numbers, or keep something from one call to the next?"
                )
        return ""

    def run_hidden(self, name: str) -> Attempt:
        finding = self.findings[name]
        if finding.lost:
            finding.own = Attempt(Checks(total=len(self.suite.hidden[name])), 0)
        else:
            line = self.line(name, self.backend, finding.budget)

            def confirm(calls: list[Call]) -> list[Version]:
                if finding.public.failures:
                    return self._matching(name, finding.suspects, calls, line)
                calls += finding.public_calls
                return (
                    self._matching(name, finding.suspects, calls, line) if _returned(calls) else []
                )

            finding.own = self._attempt(name, line, confirm)
            finding.lost = _lost(finding.own.checks)
        finding.best = finding.own
        return finding.own

    def _carry_forward(self, name: str, spare: Backend) -> None:
        finding, seconds = self.findings[name], self.config.limits.seconds
        best = finding.own
        assert best is not None
        if best.fraction == 1 or not best.checks.total or never_started(best.checks):
            return
        helpers = self._helpers(name)
        failed = [used for used in helpers if self._is_wrong(used)]
        passed = [used for used in helpers if used not in failed]
        has_run = False

        def rerun(replaced: Sequence[str], budget: Budget) -> Attempt:
            nonlocal has_run
            if has_run:
                spare.close()  # a cache may still hold what the last run worked out
            has_run = True
            return self._rerun(name, [*failed, *replaced], spare, budget)

        if failed:
            best = past_failed_helpers(best, rerun([], Budget(seconds)))
        if passed and self._may_try_again(name, best):
            best = past_passing_helpers(best, passed, rerun, seconds)
        if best is not finding.own:
            at_fault = [u for u in failed if not ((b := self.findings[u].best) and b.fraction == 1)]
            if best.used.intersection(failed):
                best.replaced = (*(at_fault or failed), *best.replaced)
            finding.best = best

    def _may_try_again(self, name: str, best: Attempt) -> bool:
        """Whether a helper that passed its own cases could be the reason for this attempt."""
        causes = {self.findings[name].lost, *(failure.cause for failure in best.checks.failures)}
        # A rule binds all that the function calls, and a fixed answer gets no second guess.
        has_guessed = self.config.questions[name].fixed_answer and Cause.WRONG_ANSWER in causes
        return best.fraction < 1 and Cause.FORBIDDEN_CALL not in causes and not has_guessed

    def _rerun(self, name: str, helpers: list[str], spare: Backend, budget: Budget) -> Attempt:
        """The public checks run first here too, so that the helpers are the only difference."""
        stand_ins = StandIns(lambda value: wire.encode(value, line.refer))
        offers = {
            function: (stand_ins.of(helper, right), self._can_imitate(name, helper))
            for helper in helpers
            for function in self.config.functions(helper)
            if function not in self.config.functions(name)
            and callable(right := getattr(self.suite.reference, function, None))
        }
        line = self.line(name, spare, budget, offers)
        outcomes = run_cases(self.suite, self.suite.public[name], line)
        public = [call for outcome in outcomes for call in outcome.calls]

        def confirm(calls: list[Call]) -> list[Version]:
            matching = self._matching(name, self.versions[name], calls, line)
            return self._suspects(name, matching, public, line, _returned(calls))

        attempt = self._attempt(name, line, confirm)
        attempt.used, attempt.refused = stand_ins.used, stand_ins.refused
        return attempt

    def _is_wrong(self, name: str) -> bool:
        finding = self.findings[name]
        return bool(finding.own and (finding.own.fraction < 1 or finding.public.failures))

    def _can_imitate(self, name: str, helper: str) -> bool:
        """Whether to run the student's helper too, to see what form it gives its results in."""
        finding = self.findings[helper]
        if self.findings[name].lost and not self._is_wrong(helper):
            return False  # it may be what never ended
        return not finding.lost and _returned(finding.public_calls)

    def _attempt(
        self, name: str, line: Line, confirm: Callable[[list[Call]], list[Version]]
    ) -> Attempt:
        """`confirm` gives the mistakes that match these hidden calls and the public ones too."""
        cases = self.suite.hidden[name]
        outcomes = run_cases(self.suite, cases, line)
        checks = self._checks(outcomes, len(cases), self.detail, 17 if self.detail > 60 else 7)
        calls = [call for outcome in outcomes for call in outcome.calls]
        if checks.failures:
            self.findings[name].called |= _named_in(calls, line)
        lost, known = _lost(checks) or not cases, None
        if checks.failures and not lost:
            line.budget = Budget(self.config.limits.seconds)
            known = only_one(confirm(calls))
        line.backend.take_output()
        return Attempt(checks, 0 if lost else checks.passed / checks.total, known)

    def _matching(
        self, name: str, versions: list[Version], calls: list[Call], line: Line
    ) -> list[Version]:
        return [
            version for version in versions if behaves_as(version, calls, line, self._rtol(name))
        ]

    def _checks(self, outcomes: list[Outcome], total: int, most: int, digits: int) -> Checks:
        failed = [outcome for outcome in outcomes if outcome.cause]
        failures = tuple(describe(outcome, self.assignment, most, digits) for outcome in failed)
        return Checks(total, len(outcomes) - len(failed), failures)

    def _rtol(self, name: str) -> float:
        return _BY_HAND if self.config.questions[name].fixed_answer else _COMPUTED


def _lost(checks: Checks) -> Cause | None:
    return next((f.cause for f in checks.failures if f.cause.loses_question), None)


def _named_in(calls: list[Call], line: Line) -> set[str]:
    names = {call.name for call in calls}
    if line.passed_objects:
        for call in calls:
            wire.decode(call.frame, lambda ref: names.add(ref.label), trusted=True)
    return names


def _returned(calls: list[Call]) -> bool:
    return any(call.reply.error is None for call in calls)


def _has_objects(value: Any) -> bool:
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(part, Remote) for part in parts)
