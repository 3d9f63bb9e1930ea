"""The trials that `grader verify` puts an assignment through. Each returns what is wrong."""

import pkgutil
import re
import runpy
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.causes import Cause
from grader.course.packages import check_failed_import, check_imports, check_mistakes_imports
from grader.diagnose.diagnosis import Diagnosis, Finding
from grader.diagnose.mistakes import LiveVariant, MistakeVariant
from grader.errors import NeedsAttention
from grader.grade.reference_runs import staff_work
from grader.grade.submission import judge_and_diagnose
from grader.judge.cases import run_cases
from grader.judge.failures import first_failure
from grader.judge.in_process import InProcess
from grader.judge.judge import Judge
from grader.judge.suite import Suite
from grader.marks.score import score_questions, total
from grader.processes.launcher import Launcher
from grader.processes.session import Budget, SandboxSession
from grader.results import Checks
from grader.submissions.model import Work
from grader.text import to_text
from grader.verify.cheats import Cheat, altered, cheats, other_answers, with_rounding_error
from grader.verify.mutants import Mutant, Rounding

# The share of the points that a cheat may earn by luck.
_MOST_FOR_A_CHEAT = 0.05
_QUOTED = re.compile(r"""["'`]([\w ]{1,30})["'`]""")


def label_of(variant: LiveVariant) -> str:
    """How a message names one version of a known mistake."""
    return f"{variant.mistake.question}/{variant.mistake.id} ({variant.label})"


class Trials:
    """Tries one assignment's suite. Each public method is a trial, and returns its complaints."""

    def __init__(self, suite: Suite, variants: Sequence[MistakeVariant], seeds: int) -> None:
        self.suite, self.variants, self.assignment = suite, variants, suite.assignment
        self.config = self.assignment.config
        # The empty seed gives the inputs that students are graded on.
        self.seeds = ["", *map(str, range(1, seeds))]

    def solution(self, path: Path, launcher: Launcher) -> list[str]:
        """A solution must pass in a sandbox, where `forbid` applies, and then on every seed."""
        self.suite.seed = ""
        work = staff_work(self.assignment, to_text(path.read_bytes()))
        try:
            findings = self._in_a_sandbox(work, launcher, []).values()
        except NeedsAttention as error:
            return [str(error)]
        if failure := first_failure(c for each in findings for c in (each.public, each.own.checks)):
            check_imports(self.config, [work.code])
            if any(Cause.MISSING_PACKAGE in each.own.checks.causes for each in findings):
                check_failed_import(self.config, work.files)
            return [f"{path.name} fails {failure}"]
        try:
            names = runpy.run_path(str(path), run_name="solution")
        except ModuleNotFoundError:
            # The sandbox skips an import that fails, and plain Python does not.
            check_failed_import(self.config, work.files)
            raise
        return self._failure_on_any_seed(path.name, names)

    def tolerance(self) -> list[str]:
        """The reference must still pass with a rounding error in each function's result."""
        names = self._reference_names()
        for name in self.assignment.graded_names:
            if callable(right := names.get(name)) and not isinstance(right, type):
                names[name] = with_rounding_error(right)
        problems = self._failure_on_any_seed("the reference, changed in its 13th digit,", names)
        return [f"A tolerance is too tight: {problem}" for problem in problems]

    def rules(self) -> list[str]:
        """Each forbidden name must exist, as far as the installed packages can show."""
        problems = []
        for rule in self.config.all_rules:
            try:
                pkgutil.resolve_name(rule)
            except (ImportError, AttributeError):
                if find_spec(rule.partition(".")[0]):
                    problems.append(f"{rule} does not exist here, so it forbids nothing.")
        return problems

    def secrecy(self) -> list[str]:
        """Public checks that only the right fixed answer passes would give that answer away."""
        return [
            f"Only the right answer to {name} passes its public checks. Check its form alone."
            for name, question in self.config.questions.items()
            if question.fixed_answer and not self._a_wrong_answer_passes(name)
        ]

    def _a_wrong_answer_passes(self, name: str) -> bool:
        # A question's options are likely to be letters, or words that the handout quotes.
        quoted = _QUOTED.findall(self.assignment.template_text + self.assignment.readme_text)
        options = sorted({*"abcde", *quoted})
        wrong = other_answers(self._reference_names(), self.config.functions(name), options)
        return any(not self._judge(names).run_public(name).checks.failures for names in wrong)

    def steadiness(self) -> list[str]:
        """The same seed must give the same inputs and the same verdict."""
        self.suite.seed = ""
        runs: dict[str, set[Any]] = {}
        for _ in range(max(2, min(len(self.seeds), 10))):
            judge = self._judge(self._reference_names())
            for name in self.config.questions:
                caller = judge.caller(name, judge.backend, Budget(self.config.limits.seconds))
                cases = self.suite.public[name] + self.suite.hidden[name]
                for outcome in run_cases(self.suite, cases, caller):
                    frames = tuple(call.frame for call in outcome.calls)
                    runs.setdefault(outcome.case, set()).add((outcome.cause, frames))
        return [
            f"{case} is flaky: two runs differ. Take all randomness from the `rng` fixture."
            for case, seen in runs.items()
            if len(seen) > 1
        ]

    def template(self, launcher: Launcher) -> list[str]:
        """The template, handed in untouched, must earn nothing."""
        self.suite.seed = ""
        work = staff_work(self.assignment, self.assignment.template_text)
        findings = self._in_a_sandbox(work, launcher, self.variants)
        earned = [q for q in score_questions(self.config, findings) if q.score]
        return [f"The template earns {q.score:g} on {q.name}." for q in earned]

    def cheats(self) -> list[str]:
        """No cheat may earn more than a little, on any of the first few seeds."""
        honest = self._judge(self._reference_names())
        names = [name for name, each in self.config.questions.items() if not each.fixed_answer]
        calls = [call for name in names for call in honest.run_public(name).calls]
        problems = []
        for label, cheat in cheats(calls):
            for seed in self._each_seed(5):
                findings = judge_and_diagnose(self._judge(self._cheating(cheat)), self.variants)
                questions = score_questions(self.config, findings)
                if total(questions) > _MOST_FOR_A_CHEAT * self.config.points:
                    earned = ", ".join(f"{q.name} {q.score:g}" for q in questions if q.score)
                    problems.append(f"The suite is too weak: {seed}, {label} earns {earned}.")
                    break
        return problems

    def _cheating(self, cheat: Cheat) -> dict[str, Any]:
        """The reference's names, with this cheat for each graded function and no constants."""
        names = self._reference_names()
        for name in self.assignment.graded_names:
            if name in names:
                names[name] = cheat(name, names[name]) if callable(names[name]) else None
        return names

    def mistake(self, variant: LiveVariant) -> list[str]:
        """A known mistake must lose marks, and be named by the public and the hidden cases."""
        name, known, label = variant.mistake.question, variant.mistake.id, label_of(variant)
        judge = self._judge(variant.names)
        diagnosis = Diagnosis(judge, self.variants)
        public = diagnosis.add_public(judge.run_public(name))
        self._check_packages(public)
        if self.suite.public[name] and not self.config.questions[name].fixed_answer:
            if not public.failures:
                return [f"{label} passes every public check. Add one that catches it."]
            if public.mistake != known:
                others = {v.mistake.id for v in diagnosis.findings[name].suspects} - {known}
                if others:
                    return [
                        f"{label} and {', '.join(sorted(others))} look alike on the public checks."
                    ]
                return [f"{label} is not recognised: if it always raises, give it `probes`."]
        for seed in self._each_seed():
            attempt = diagnosis.add_hidden(judge.run_hidden(name))
            self._check_packages(attempt.checks)
            if attempt.fraction == 1:
                return [f"The suite is too weak: {seed}, {label} keeps full marks."]
            if attempt.mistake is None or attempt.mistake.id != known:
                return [f"{label} is not diagnosed as itself {seed}."]
        return []

    def _check_packages(self, checks: Checks) -> None:
        """Raises PackagesAbsent if a mistake failed for want of an allowed package."""
        if Cause.MISSING_PACKAGE in checks.causes:
            check_mistakes_imports(self.assignment)

    def mutant(self, mutant: Mutant | Rounding) -> list[str]:
        """A small change to the reference should fail some hidden case."""
        self.suite.seed = ""
        owners = [
            name for name in self.config.questions if mutant.function in self.config.functions(name)
        ]
        if isinstance(mutant, Rounding):
            return [problem for name in owners for problem in self._rounding(name, mutant)]
        try:
            judge = self._judge(mutant.names(str(self.assignment.reference)))
        except Exception:
            return []  # one that does not even load could not pass
        if any(judge.run_hidden(name).checks.failures for name in owners or self.config.questions):
            return []
        return [f"{mutant.function}, line {mutant.line}: {mutant.change}"]

    def _rounding(self, name: str, mutant: Rounding) -> list[str]:
        """A rounded result should fail: it spoils the functions that use it, with no hint why."""
        if self.config.questions[name].fixed_answer:
            return []
        has_fractions = False

        def rounded(array: Any) -> Any:
            nonlocal has_fractions
            if array.dtype.kind != "f":
                return array
            has_fractions |= bool((abs(array - array.round()) > 1e-9).any())
            return array.round(mutant.decimals)

        names = self._reference_names()
        names[mutant.function] = altered(names[mutant.function], rounded)
        judge, passes = self._judge(names), []
        if self.suite.public[name] and not judge.run_public(name).checks.failures:
            passes.append("the public checks")
        for seed in self._each_seed():
            if self.suite.hidden[name] and not judge.run_hidden(name).checks.failures:
                passes.append(f"the hidden cases {seed}")
                break
        if not (passes and has_fractions):
            return []
        return [
            f"{mutant.function}, line {mutant.line}: its result rounded to {mutant.decimals} "
            f"decimals passes {', and '.join(passes)}"
        ]

    def _reference_names(self) -> dict[str, Any]:
        return dict(vars(self.suite.reference))

    def _judge(self, names: dict[str, Any]) -> Judge:
        """A judge of the code that defines these names. It runs here, and nothing is forbidden."""
        return Judge(self.suite, InProcess(dict(names), self.assignment.graded_names), forbid=False)

    def _in_a_sandbox(
        self, work: Work, launcher: Launcher, variants: Sequence[MistakeVariant]
    ) -> dict[str, Finding]:
        with closing(SandboxSession(launcher, self.assignment, work)) as sandbox:
            sandbox.load()
            return judge_and_diagnose(Judge(self.suite, sandbox), variants)

    def _each_seed(self, most: int | None = None) -> Iterator[str]:
        """Give the suite each seed in turn, and yield the words that name it in a message."""
        for seed in self.seeds[:most]:
            self.suite.seed = seed
            yield f"on seed {seed}" if seed else "on the students' inputs"

    def _failure_on_any_seed(self, label: str, names: dict[str, Any]) -> list[str]:
        judge = self._judge(names)
        public = {name: judge.run_public(name).checks for name in self.config.questions}
        for seed in self._each_seed():
            checked = [c for name in public for c in (public[name], judge.run_hidden(name).checks)]
            if failure := first_failure(checked):
                return [f"{seed}, {label} fails {failure}"]
        return []
