"""Errors carried forward: a function that fails only through a wrong helper keeps its marks.

The question is run again in a second sandbox, with the reference's functions in place of the
student's helpers. Nothing that this sandbox prints or raises is shown to the student.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grader.causes import Cause
from grader.diagnose.diagnosis import Attempt, Diagnosis, any_returned
from grader.errors import GraderFault
from grader.judge.calls import Backend
from grader.judge.judge import Judge
from grader.processes.session import Budget
from grader.results import Checks
from grader.sandbox import wire


def carry_errors_forward(judge: Judge, diagnosis: Diagnosis) -> None:
    """Set `carried` on the finding of each question that does better with right helpers."""
    judge.backend.close()
    with closing(judge.backend.fresh()) as spare:
        # In this order a function is marked before that sandbox is given the reference's version.
        for name in judge.config.marking_order():
            finding = diagnosis.findings[name]
            own = finding.own
            if own.fraction < 1 and own.checks.total and not _never_started(own.checks):
                finding.carried = _Retrial(name, judge, diagnosis, spare).better_attempt()


@dataclass
class _Rerun:
    """One run of a question with some helpers replaced. The sets name the helpers' questions."""

    attempt: Attempt
    # Those whose reference function was called, and those whose reference function then raised.
    used: set[str]
    refused: set[str]


class _Retrial:
    """Runs one question again, with one set of helpers replaced after another."""

    def __init__(self, name: str, judge: Judge, diagnosis: Diagnosis, spare: Backend) -> None:
        self._name, self._judge, self._diagnosis, self._spare = name, judge, diagnosis, spare
        self._config, self._findings = judge.config, diagnosis.findings
        helpers = judge.helpers(name)
        self._failed = [each for each in helpers if self._is_wrong(each)]
        self._passed = [each for each in helpers if each not in self._failed]
        self._has_run = False

    def better_attempt(self) -> Attempt | None:
        """The attempt that counts in place of the student's own, if there is one."""
        own = self._findings[self._name].own
        best = self._without_failed_helpers(own) if self._failed else None
        so_far = best.attempt if best else own
        if self._passed and self._may_blame_passing_helpers(so_far):
            best = self._without_passing_helpers(so_far) or best
        if best is None:
            return None
        if best.used.intersection(self._failed):
            # A helper that failed only through its own helper is not the one to name.
            at_fault = [each for each in self._failed if self._findings[each].best.fraction != 1]
            best.attempt.replaced = (*(at_fault or self._failed), *best.attempt.replaced)
        return best.attempt

    def _without_failed_helpers(self, own: Attempt) -> _Rerun | None:
        """The run with the helpers that failed their own cases replaced, if it is to count."""
        rerun = self._rerun([], self._new_budget())
        attempt = rerun.attempt
        # At equal marks the rerun still says more: a mistake seen through a wrong helper may not
        # be this function's own.
        is_clearer = attempt.credit == own.credit and bool(attempt.checks.failures)
        return rerun if rerun.used and (attempt.credit > own.credit or is_clearer) else None

    def _may_blame_passing_helpers(self, best: Attempt) -> bool:
        causes = {self._judge.lost[self._name], *best.checks.causes}
        # A forbidden call counts wherever it is made, in a helper too. A wrong fixed answer gets
        # no further try, which would be a second guess.
        is_fixed = self._config.questions[self._name].fixed_answer
        has_guessed = is_fixed and Cause.WRONG_ANSWER in causes
        return best.fraction < 1 and Cause.FORBIDDEN_CALL not in causes and not has_guessed

    def _without_passing_helpers(self, best: Attempt) -> _Rerun | None:
        """The run with helpers replaced that passed their own cases, if one of them is the cause.

        No failed case shows that such a helper is wrong. So it is blamed only if replacing it
        mends cases and breaks none, and running again without replacing it does not.
        """
        passed, budget = self._passed, self._new_budget()
        rerun = self._rerun(passed, budget)
        # The student's version may take more than the reference does, such as an extra argument.
        while rerun.attempt.fraction < 1 and rerun.refused.intersection(passed):
            passed = [name for name in passed if name not in rerun.refused]
            if not passed:
                return None
            rerun = self._rerun(passed, budget)
        attempt, blamed = rerun.attempt, [name for name in passed if name in rerun.used]
        breaks_a_case = best.fraction > 0 and not _failed_cases(attempt) <= _failed_cases(best)
        if not blamed or breaks_a_case or not _is_better(attempt, best):
            return None
        if not _is_better(attempt, self._rerun([], self._new_budget()).attempt):
            return None
        # Clear each helper without which the result is just as good.
        budget = self._new_budget()
        for name in list(blamed):
            rest = [other for other in blamed if other != name]
            if rest and not _is_better(attempt, self._rerun(rest, budget).attempt):
                blamed = rest
        attempt.replaced = tuple(blamed)
        return rerun

    def _rerun(self, also: Sequence[str], budget: Budget) -> _Rerun:
        """Run the question with the reference in place of its failed helpers, and of these too."""
        if self._has_run:
            self._spare.close()  # a cache in the student's code may hold the last run's results
        self._has_run = True
        name, rerun = self._name, _Rerun(Attempt(), set(), set())

        def watched(helper: str, right: Callable[..., Any]) -> Callable[..., Any]:
            def stand_in(*args: Any, **kwargs: Any) -> Any:
                rerun.used.add(helper)
                try:
                    value = right(*args, **kwargs)
                    wire.encode(value, caller.refer)
                except GraderFault:
                    # The suite is sound, though such an object cannot be sent to a sandbox.
                    rerun.refused.add(helper)
                    raise TypeError("it returns an object of the reference's own class") from None
                except Exception:
                    rerun.refused.add(helper)
                    raise
                return value

            return stand_in

        substitutes = {
            function: (watched(helper, right), self._can_imitate(helper))
            for helper in [*self._failed, *also]
            for function in self._config.functions(helper)
            if function not in self._config.functions(name)
            and callable(right := getattr(self._judge.suite.reference, function, None))
        }
        caller = self._judge.caller(name, self._spare, budget, substitutes)
        rerun.attempt = self._diagnosis.of_rerun(*self._judge.run_again(name, caller))
        return rerun

    def _new_budget(self) -> Budget:
        return Budget(self._config.limits.seconds)

    def _is_wrong(self, helper: str) -> bool:
        finding = self._findings[helper]
        return finding.own.fraction < 1 or bool(finding.public.failures)

    def _can_imitate(self, helper: str) -> bool:
        """Whether to run the student's helper too, to see what form it gives its results in."""
        if self._judge.lost[self._name] and not self._is_wrong(helper):
            return False  # that helper may be what never ended
        return not self._judge.lost[helper] and any_returned(self._findings[helper].public_calls)


def _never_started(checks: Checks) -> bool:
    """Whether the function is missing, or is itself a stub, so that no helper can be the cause."""
    return bool(checks.failures) and all(
        failure.cause is Cause.NOT_FOUND
        or (failure.cause is Cause.NOT_WRITTEN and len(failure.traceback) == 1)
        for failure in checks.failures
    )


def _failed_cases(attempt: Attempt) -> set[str]:
    return {failure.case for failure in attempt.checks.failures}


def _is_better(attempt: Attempt, other: Attempt) -> bool:
    if attempt.credit != other.credit:
        return attempt.credit > other.credit
    # A slip of a family is charged at one question only, so naming it here may save marks.
    return bool(attempt.mistake and attempt.mistake.family and not other.mistake)
