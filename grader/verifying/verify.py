"""Runs every trial on an assignment, in parallel, and gathers a verdict on each kind."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.course.assignment import Assignment
from grader.course.packages import PackagesAbsent, absent_packages, blaming_absent_packages
from grader.errors import GraderFault, InputError
from grader.judging import generators
from grader.judging.mistakes import LiveVersion, load_mistakes
from grader.judging.suite import Suite, locate, with_suite
from grader.running.machine import Machine
from grader.running.marker import Marker
from grader.running.pool import in_forks
from grader.running.proof import in_a_fork, jobs_for, judge_seconds, prove
from grader.text import to_text
from grader.verifying.mutants import mutants
from grader.verifying.trials import Trials, label_of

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


def verify(assignment: Assignment, machine: Machine, seeds: int) -> list[Verdict]:
    claim = "The suites, the reference and the mistakes load"
    try:
        with blaming_absent_packages(assignment):
            first, verdicts = with_suite(
                assignment, lambda suite: (_own_generators(suite), _verify(suite, machine, seeds))
            )
        if first and first != with_suite(assignment, _own_generators):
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


def _verify(suite: Suite, machine: Machine, seeds: int) -> list[Verdict]:
    strays: list[str] = []
    assignment, versions = suite.assignment, load_mistakes(suite, strays)
    trials = Trials(Marker(suite, list(versions), machine.route), seeds)
    alternatives = sorted(assignment.staff_file("alternatives").glob("*.py"))
    changed = list(mutants(to_text(assignment.reference.read_bytes())))
    ids = {(version.mistake.question, version.mistake.id) for version in versions}

    def solution(path: Path) -> Trial:
        return Trial(path.name, lambda slot: trials.solution(path, machine.launchers[slot]))

    def local(trial: Callable[[], list[str]]) -> Trial:
        return Trial("This", lambda slot: trial())

    def run(plan: list[tuple[Verdict, list[Trial]]]) -> list[Verdict]:
        return _run(plan, suite, machine, judge_seconds(assignment) * (1 + seeds / 20))

    verdicts = _layout(suite)
    if any_fails(verdicts):
        return verdicts
    try:
        with blaming_absent_packages(assignment):
            proved = prove(partial(in_a_fork, trials.marker), machine.launchers[0])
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
                [Trial("It", lambda slot: trials.template(machine.launchers[slot]))],
            ),
            (
                Verdict("Constants, arguments and a table of public answers get at most 5%"),
                [local(trials.cheats)],
            ),
            (
                Verdict(f"{len(ids)} known mistakes lose marks and are named", strays),
                _mistake_trials(trials, versions),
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
    if not versions:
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
    plan: list[tuple[Verdict, list[Trial]]], suite: Suite, machine: Machine, cpu_seconds: float
) -> list[Verdict]:
    """Run the trials in forks, and add what each finds to its verdict."""

    def work(task: tuple[Verdict, list[Trial]], slot: int) -> bytes:
        problems, untried = [], []
        for trial in task[1]:
            try:
                problems += trial.run(slot)
            except PackagesAbsent as fault:
                untried.append(f"{trial.subject} was not tried. {fault}")
            except Exception as error:
                problems.append(locate(error, suite.assignment.public.parents[1]))
        return msgspec.json.encode([problems, untried])

    # A fork costs more than most trials. They can share one where the suite is put back whole
    # before each question.
    jobs, tasks = jobs_for(suite, machine), []
    for verdict, trials in plan:
        size = 1 if suite.start.is_partial else max(1, len(trials) // (_BATCHES_FOR_A_JOB * jobs))
        tasks += [(verdict, trials[at : at + size]) for at in range(0, len(trials), size)]
    while tasks:
        singly = []
        for (verdict, trials), _, data in in_forks(tasks, jobs, work, cpu_seconds):
            if data:
                problems, untried = msgspec.json.decode(data)
                verdict.problems += problems
                verdict.untried += untried
            elif len(trials) > 1:
                singly += [(verdict, [trial]) for trial in trials]
            elif not verdict.advisory:
                verdict.problems.append("A trial was killed, or ran without end.")
        tasks = singly
    return [verdict for verdict, _ in plan]


def mistake_warnings(assignment: Assignment, machine: Machine) -> list[str]:
    """The quick check before packaging. Raises GraderFault if the suite or reference is broken."""

    def work(suite: Suite) -> list[str]:
        found = Verdict("The known mistakes behave as declared")
        versions = load_mistakes(suite, found.problems)
        marker = Marker(suite, list(versions), machine.route)
        suite.adopt(prove(partial(in_a_fork, marker), machine.launchers[0]))
        trials = _mistake_trials(Trials(marker, seeds=1), versions)
        _run([(found, trials)], suite, machine, judge_seconds(assignment))
        return sorted(
            [*(f"Stale mistake: {problem}" for problem in found.problems), *found.untried]
        )

    return with_suite(assignment, work)


def _mistake_trials(trials: Trials, versions: list[LiveVersion]) -> list[Trial]:
    def trial(version: LiveVersion) -> Trial:
        return Trial(label_of(version), lambda slot: trials.mistake(version))

    return list(map(trial, versions))
