"""Works out why a question's cases failed, from each of the judge's runs as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.diagnose.mistakes import Mistake, MistakeVariant, behaves_as, only_one
from grader.diagnose.observe import pattern_in, varies_between_calls
from grader.judge.calls import Call, QuestionCaller
from grader.judge.judge import Judge, Run
from grader.processes.session import Budget
from grader.results import Checks

_PROBE_SECONDS = 1
# How closely a result must match a known mistake's. One worked by hand has about three decimals.
_BY_HAND, _COMPUTED = 2e-3, 1e-6


@dataclass
class Attempt:
    """What one run of a question's hidden cases earns."""

    checks: Checks = field(default_factory=Checks)
    # The share of the question that the passed cases earn.
    fraction: float = 0
    mistake: Mistake | None = None
    # The questions whose wrong answers spoilt this one, and were replaced by the reference's.
    replaced: tuple[str, ...] = ()

    @property
    def credit(self) -> float:
        return max(self.fraction, self.mistake.credit if self.mistake else 0)


@dataclass
class Finding:
    """All that is known of one question."""

    # The known mistakes that the student's replies have not yet ruled out.
    suspects: list[MistakeVariant]
    public: Checks = field(default_factory=Checks)
    public_calls: list[Call] = field(default_factory=list)
    # The attempt with the student's code as it is.
    own: Attempt = field(default_factory=Attempt)
    # The attempt with wrong helpers replaced, if that is the one that counts.
    carried: Attempt | None = None

    @property
    def best(self) -> Attempt:
        return self.carried or self.own


class Diagnosis:
    """Keeps a finding for each question of one submission, and adds each run to it.

    A mistake is named only if its own code gives the student's reply on every call that was made.
    """

    def __init__(self, judge: Judge, variants: Sequence[MistakeVariant]) -> None:
        self._judge, self._config = judge, judge.config
        self._variants: dict[str, list[MistakeVariant]] = {n: [] for n in judge.config.questions}
        for variant in variants:
            self._variants.setdefault(variant.mistake.question, []).append(variant)
        self.findings = {name: Finding(self._variants[name]) for name in judge.config.questions}

    def add_public(self, run: Run) -> Checks:
        """Returns the run's checks with a hint, an observation or a helper to fix first."""
        name, checks, finding = run.question, run.checks, self.findings[run.question]
        if checks.failures and not run.lost and run.caller:
            finding.suspects = self._suspects(name, self._variants[name], run.calls, run.caller)
            observation = varies_between_calls(run.outcomes, run.caller) or pattern_in(run.outcomes)
            checks = replace(checks, observation=observation)
            run.caller.backend.take_output()  # what these further calls printed is no check's
        if checks.failures and (fix_first := self._broken_helpers(name)):
            checks = replace(checks, fix_first=fix_first, observation="")
        elif checks.failures and not run.lost and (known := only_one(finding.suspects)):
            checks = replace(checks, mistake=known.id, hint=known.hint)
        finding.public, finding.public_calls = checks, run.calls
        return checks

    def add_hidden(self, run: Run) -> Attempt:
        """Returns what the run earns, with the known mistake that it confirms, if any."""
        finding, matching = self.findings[run.question], []
        if caller := self._caller_for_naming(run):
            # If the public checks failed, the suspects have been compared on their calls already.
            calls = run.calls if finding.public.failures else [*run.calls, *finding.public_calls]
            if finding.public.failures or any_returned(calls):
                matching = self._matching(run.question, finding.suspects, calls, caller)
        finding.own = Attempt(run.checks, run.fraction, only_one(matching))
        return finding.own

    def of_rerun(self, public_calls: list[Call], run: Run) -> Attempt:
        """What `Judge.run_again` earns. With other helpers, every known mistake is a suspect."""
        name, matching = run.question, []
        if caller := self._caller_for_naming(run):
            matching = self._matching(name, self._variants[name], run.calls, caller)
            matching = self._suspects(name, matching, public_calls, caller, any_returned(run.calls))
        return Attempt(run.checks, run.fraction, only_one(matching))

    def _caller_for_naming(self, run: Run) -> QuestionCaller | None:
        """The run's caller with its time renewed, or None if there is no mistake to name."""
        if not run.checks.failures or run.lost or not run.caller:
            return None
        run.caller.budget = Budget(self._config.limits.seconds)
        return run.caller

    def _broken_helpers(self, name: str) -> tuple[str, ...]:
        """The helpers that fail their own public checks, and have no helper to blame in turn."""
        return tuple(
            used
            for used in self._judge.helpers(name)
            if self.findings[used].public.failures and not self.findings[used].public.fix_first
        )

    def _suspects(
        self,
        name: str,
        variants: list[MistakeVariant],
        calls: list[Call],
        caller: QuestionCaller,
        has_returned: bool = False,
    ) -> list[MistakeVariant]:
        """Those that match these calls, and then also the further calls that are their `probes`."""
        suspects = []
        caller.budget = Budget(_PROBE_SECONDS)
        for variant in self._matching(name, variants, calls, caller):
            probes = [
                caller.send(key, variant.function, frame) for key, frame in variant.probes.items()
            ]
            # Many different slips raise on every input, so that alone must not name one.
            if has_returned or any_returned([*calls, *probes]):
                suspects += self._matching(name, [variant], probes, caller)
        return suspects

    def _matching(
        self, name: str, variants: list[MistakeVariant], calls: list[Call], caller: QuestionCaller
    ) -> list[MistakeVariant]:
        tolerance = _BY_HAND if self._config.questions[name].fixed_answer else _COMPUTED
        return [variant for variant in variants if behaves_as(variant, calls, caller, tolerance)]


def any_returned(calls: list[Call]) -> bool:
    """Whether at least one of these calls ended without an error."""
    return any(call.reply.error is None for call in calls)
