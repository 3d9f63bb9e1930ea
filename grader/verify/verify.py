"""Runs every trial on an assignment, in parallel, and gathers a verdict on each kind."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.course.assignment import Assignment
from grader.course.packages import PackagesAbsent, absent_packages, blaming_absent_packages
from grader.diagnose.mistakes import LiveVariant, load_mistakes
from grader.errors import GraderFault, InputError, locate
from grader.grade.proof import jobs_for, judge_seconds, prove
from grader.judge import generators
from grader.judge.suite import Suite, open_suite
from grader.processes.forks import in_forks
from grader.processes.pool import SandboxPool
from grader.text import to_text
from grader.verify.mutants import mutants
from grader.verify.trials import Trials, label_of

_BATCHES_FOR_A_JOB = 4


class Trial(NamedTuple):
    """`run` takes the number of its job, and returns what is wrong with the subject."""

    subject: str
    run: Callable[[int], list[str]]


@dataclass
class Verdict:
    """With `advisory`, its problems are for the author to read, and do not fail the assignment.

    `untried` tells of what could not be run for want of a package, and so is not known to be wrong.
    """

    claim: str
    problems: list[str] = field(default_factory=list)
    advisory: bool = False
    untried: list[str] = field(default_factory=list)


def verify(assignment: Assignment, pool: SandboxPool, seeds: int) -> list[Verdict]:
    claim = "The suites, the reference and the mistakes load"
    try:
        with blaming_absent_packages(assignment), open_suite(assignment) as suite:
            first = _own_generators(suite)
            verdicts = _verify(suite, pool, seeds)
        if first and first != _own_generators_again(assignment):
            problem = "One that the suite makes on import has no seed. Use the `rng` fixture."
            verdicts.append(Verdict("Every generator is seeded", [problem]))
        return verdicts
    except GraderFault as fault:
        return [verdict_on(claim, fault)]


def verdict_on(claim: str, error: GraderFault | InputError) -> Verdict:
    if isinstance(error, PackagesAbsent):
        return Verdict(claim, untried=[f"This was not tried. {error}"])
    return Verdict(claim, [str(error)])


def _own_generators(suite: Suite) -> bytes:
    """They differ from one collection to the next if one is made with no seed."""
    return generators.save(suite.start.generators) if suite.start.generators else b""


def _own_generators_again(assignment: Assignment) -> bytes:
    with open_suite(assignment) as suite:
        return _own_generators(suite)


def _layout(suite: Suite) -> list[Verdict]:
    assignment, config = suite.assignment, suite.assignment.config
    wanted = config.total or 100
    # With those switched off, so that dropping a question stays one edit.
    points = round(config.points + sum(question.points for question in config.dropped.values()), 6)
    wrong_sum = [f"They add up to {points:g}, not {wanted:g}. Set `total:` if that is meant."]
    uncased = [name for name, q in config.questions.items() if q.points and not suite.hidden[name]]
    unchecked = [
        f"{name} has no public check." for name, cases in suite.public.items() if not cases
    ]
    absent = [
        f"{function} is not in the template. List what {name} tests in its `functions`."
        for name in config.questions
        for function in config.functions(name)
        if function not in assignment.template_text
    ]
    absent += [
        f"{name} takes {len(names)} arguments in the template, and {count} in the reference."
        for name, names in assignment.parameters.items()
        if (code := getattr(getattr(suite.reference, name, None), "__code__", None))
        and (count := code.co_argcount) < len(names)
    ]
    return [
        Verdict(
            f"The points add up to {wanted:g}",
            wrong_sum if points != wanted else [],
            not config.total,
        ),
        Verdict("Every question has hidden cases", [f"{name} has none." for name in uncased]),
        Verdict("Every question has a stub and public checks", absent + unchecked, advisory=True),
    ]


def _verify(suite: Suite, pool: SandboxPool, seeds: int) -> list[Verdict]:
    strays: list[str] = []
    assignment, variants = suite.assignment, load_mistakes(suite, strays)
    trials = Trials(suite, variants, seeds)
    alternatives = sorted(assignment.staff_file("alternatives").glob("*.py"))
    changed = list(mutants(to_text(assignment.reference.read_bytes())))
    ids = {(variant.mistake.question, variant.mistake.id) for variant in variants}

    def solution(path: Path) -> Trial:
        return Trial(path.name, lambda slot: trials.solution(path, pool.launchers[slot]))

    def local(trial: Callable[[], list[str]]) -> Trial:
        return Trial("This", lambda slot: trial())

    def run(plan: list[tuple[Verdict, list[Trial]]]) -> list[Verdict]:
        return _run(plan, suite, pool, judge_seconds(assignment) * (1 + seeds / 20))

    verdicts = _layout(suite)
    if any_fails(verdicts):
        return verdicts
    try:
        with blaming_absent_packages(assignment):
            proved = prove(assignment, pool.launchers[0], suite)
    except GraderFault as fault:
        return [*verdicts, verdict_on("The suite can mark the reference", fault)]
    # A recorded case is the same each time, so it could not be seen to be flaky.
    suite.adopt(replace(proved, scripts={}))
    verdicts += run(
        [
            (
                Verdict(f"The reference gets full marks on {seeds} seeds"),
                [solution(assignment.reference)],
            ),
            (Verdict("No case is flaky"), [local(trials.steadiness)]),
        ]
    )
    if any_fails(verdicts):
        return verdicts
    # From here on the public checks, which no seed changes, are played from their scripts.
    suite.adopt(proved)
    verdicts += run(
        [
            (
                Verdict(f"{len(alternatives)} alternatives get full marks"),
                list(map(solution, alternatives)),
            ),
            (Verdict("Public checks give no fixed answer away"), [local(trials.secrecy)]),
            (Verdict("Every forbidden call exists", advisory=True), [local(trials.rules)]),
            (Verdict("Tolerances allow for rounding"), [local(trials.tolerance)]),
            (
                Verdict("The template gets 0"),
                [Trial("It", lambda slot: trials.template(pool.launchers[slot]))],
            ),
            (
                Verdict("Constants, arguments and a table of public answers get at most 5%"),
                [local(trials.cheats)],
            ),
            (
                Verdict(f"{len(ids)} known mistakes lose marks and are named", strays),
                _mistake_trials(trials, variants),
            ),
            (
                Verdict(
                    f"The hidden cases catch all {len(changed)} mutants of the reference",
                    advisory=True,
                ),
                [local(partial(trials.mutant, mutant)) for mutant in changed],
            ),
        ]
    )
    missing = []
    if not variants:
        missing.append("There is no known mistake in mistakes.py.")
    if not alternatives:
        missing.append("There is no solution in alternatives/.")
    if missing:
        verdicts.append(Verdict("It has mistakes and alternatives", missing, advisory=True))
    if absent := absent_packages(assignment.config):
        advice = str(PackagesAbsent(absent.values()))
        verdicts.append(Verdict("Every allowed package is installed", [advice], advisory=True))
    return verdicts


def any_fails(verdicts: list[Verdict]) -> bool:
    return any(each.untried or (each.problems and not each.advisory) for each in verdicts)


def _run(
    plan: list[tuple[Verdict, list[Trial]]], suite: Suite, pool: SandboxPool, cpu_seconds: float
) -> list[Verdict]:
    """Run the trials in forks, and add what each finds to its verdict."""

    def work(task: tuple[Verdict, list[Trial]], slot: int) -> tuple[list[str], list[str]]:
        problems, untried = [], []
        for trial in task[1]:
            try:
                problems += trial.run(slot)
            except PackagesAbsent as fault:
                untried.append(f"{trial.subject} was not tried. {fault}")
            except Exception as error:
                problems.append(locate(error, suite.assignment.public.parents[1]))
        return problems, untried

    # A fork costs more than most trials. They can share one where the suite is put back whole
    # before each question.
    jobs, tasks = jobs_for(suite, pool), []
    for verdict, trials in plan:
        size = 1 if suite.start.is_partial else max(1, len(trials) // (_BATCHES_FOR_A_JOB * jobs))
        tasks += [(verdict, trials[at : at + size]) for at in range(0, len(trials), size)]
    while tasks:
        singly = []
        for (verdict, trials), _, found in in_forks(tasks, jobs, work, cpu_seconds):
            if found:
                problems, untried = found
                verdict.problems += problems
                verdict.untried += untried
            elif len(trials) > 1:
                singly += [(verdict, [trial]) for trial in trials]
            elif not verdict.advisory:
                verdict.problems.append("A trial was killed, or ran without end.")
        tasks = singly
    return [verdict for verdict, _ in plan]


def mistake_warnings(assignment: Assignment, pool: SandboxPool) -> list[str]:
    """The quick check before packaging. Raises GraderFault if the suite or reference is broken."""

    found = Verdict("The known mistakes behave as declared")
    with open_suite(assignment) as suite:
        variants = load_mistakes(suite, found.problems)
        suite.adopt(prove(assignment, pool.launchers[0], suite))
        trials = _mistake_trials(Trials(suite, variants, seeds=1), variants)
        _run([(found, trials)], suite, pool, judge_seconds(assignment))
    return sorted([*(f"Stale mistake: {problem}" for problem in found.problems), *found.untried])


def _mistake_trials(trials: Trials, variants: list[LiveVariant]) -> list[Trial]:
    def trial(variant: LiveVariant) -> Trial:
        return Trial(label_of(variant), lambda slot: trials.mistake(variant))

    return list(map(trial, variants))
