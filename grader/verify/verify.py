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
    """One piece of work for a fork."""

    # What is tried, in words that can start the sentence "... was not tried."
    subject: str
    # Takes the number of the job, which picks its launcher, and returns what is wrong.
    run: Callable[[int], list[str]]


@dataclass
class Verdict:
    """One line of `grader verify`'s report: a claim, and whatever tells against it."""

    claim: str
    problems: list[str] = field(default_factory=list)
    # Whether its problems are only warnings, which do not fail the assignment.
    advisory: bool = False
    # What could not be run for want of a package, and so is not known to be right or wrong.
    untried: list[str] = field(default_factory=list)


# A verdict, and the trials that decide it.
_Claim = tuple[Verdict, list[Trial]]


def verify(assignment: Assignment, pool: SandboxPool, seeds: int) -> list[Verdict]:
    """Try the assignment on so many seeds. A fault in it comes back as a verdict, not an error."""
    claim = "The suites, the reference and the mistakes load"
    try:
        with blaming_absent_packages(assignment), open_suite(assignment) as suite:
            first = _generator_states(suite)
            verdicts = _verify(suite, pool, seeds)
        # A generator with no seed starts from another state each time that the suite is imported.
        if first and first != _generator_states_afresh(assignment):
            problem = "One that the suite makes on import has no seed. Use the `rng` fixture."
            verdicts.append(Verdict("Every generator is seeded", [problem]))
        return verdicts
    except GraderFault as fault:
        return [verdict_on(claim, fault)]


def _verify(suite: Suite, pool: SandboxPool, seeds: int) -> list[Verdict]:
    """Stops after a step that fails, since the later steps would only repeat its fault."""
    assignment = suite.assignment
    strays: list[str] = []
    variants = load_mistakes(suite, strays)
    trials = Trials(suite, variants, seeds)
    alternatives = sorted(assignment.staff_file("alternatives").glob("*.py"))
    cpu_seconds = judge_seconds(assignment) * (1 + seeds / 20)

    # 1. The points, the cases and the template fit together.
    verdicts = _layout(suite)
    if any_fails(verdicts):
        return verdicts

    # 2. The reference passes, and does so every time.
    try:
        with blaming_absent_packages(assignment):
            plan = prove(assignment, pool.launchers[0], suite)
    except GraderFault as fault:
        return [*verdicts, verdict_on("The suite can mark the reference", fault)]
    # Every case runs live here: a recorded one is the same each time, and could not look flaky.
    suite.adopt(replace(plan, recordings={}))
    verdicts += _run(_claims_about_the_reference(trials, pool), suite, pool, cpu_seconds)
    if any_fails(verdicts):
        return verdicts

    # 3. Other right code passes, and wrong code fails.
    # The public checks, which no seed changes, can be replayed from their recordings for this.
    suite.adopt(plan)
    claims = [
        *_claims_about_fairness(trials, pool, alternatives),
        *_claims_about_wrong_code(trials, pool, variants, strays),
    ]
    verdicts += _run(claims, suite, pool, cpu_seconds)
    return verdicts + _what_is_missing(assignment, variants, alternatives)


def mistake_warnings(assignment: Assignment, pool: SandboxPool) -> list[str]:
    """The quick check before packaging. Raises GraderFault if the suite or reference is broken."""
    found = Verdict("The known mistakes behave as declared")
    with open_suite(assignment) as suite:
        variants = load_mistakes(suite, found.problems)
        suite.adopt(prove(assignment, pool.launchers[0], suite))
        trials = _mistake_trials(Trials(suite, variants, seeds=1), variants)
        _run([(found, trials)], suite, pool, judge_seconds(assignment))
    return sorted([*(f"Stale mistake: {problem}" for problem in found.problems), *found.untried])


def verdict_on(claim: str, error: GraderFault | InputError) -> Verdict:
    """The verdict on a claim whose check raised this error."""
    if isinstance(error, PackagesAbsent):
        return Verdict(claim, untried=[f"This was not tried. {error}"])
    return Verdict(claim, [str(error)])


def any_fails(verdicts: list[Verdict]) -> bool:
    """A claim that could not be tried counts as failing. A warning does not."""
    return any(each.untried or (each.problems and not each.advisory) for each in verdicts)


def _generator_states(suite: Suite) -> bytes:
    """The state of the random generators that the suite made when it was imported."""
    return generators.save(suite.start.generators) if suite.start.generators else b""


def _generator_states_afresh(assignment: Assignment) -> bytes:
    with open_suite(assignment) as suite:
        return _generator_states(suite)


def _layout(suite: Suite) -> list[Verdict]:
    """The verdicts that need no case to be run."""
    assignment, config = suite.assignment, suite.assignment.config
    wanted = config.total or 100
    # Questions that are switched off count here, so that dropping one needs no change to `total`.
    points = round(config.points + sum(question.points for question in config.dropped.values()), 6)
    adds_up = Verdict(f"The points add up to {wanted:g}", advisory=not config.total)
    if points != wanted:
        problem = f"They add up to {points:g}, not {wanted:g}. Set `total:` if that is meant."
        adds_up.problems.append(problem)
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
        adds_up,
        Verdict("Every question has hidden cases", [f"{name} has none." for name in uncased]),
        Verdict("Every question has a stub and public checks", absent + unchecked, advisory=True),
    ]


def _claims_about_the_reference(trials: Trials, pool: SandboxPool) -> list[_Claim]:
    full_marks = Verdict(f"The reference gets full marks on {len(trials.seeds)} seeds")
    return [
        (full_marks, [_solution_trial(trials, pool, trials.assignment.reference)]),
        (Verdict("No case is flaky"), [_without_a_sandbox(trials.steadiness)]),
    ]


def _claims_about_fairness(
    trials: Trials, pool: SandboxPool, alternatives: list[Path]
) -> list[_Claim]:
    solutions = [_solution_trial(trials, pool, path) for path in alternatives]
    return [
        (Verdict(f"{len(alternatives)} alternatives get full marks"), solutions),
        (Verdict("Public checks give no fixed answer away"), [_without_a_sandbox(trials.secrecy)]),
        (Verdict("Every forbidden call exists", advisory=True), [_without_a_sandbox(trials.rules)]),
        (Verdict("Tolerances allow for rounding"), [_without_a_sandbox(trials.tolerance)]),
    ]


def _claims_about_wrong_code(
    trials: Trials, pool: SandboxPool, variants: list[LiveVariant], strays: list[str]
) -> list[_Claim]:
    """`strays` holds what `load_mistakes` found wrong with the mistakes that it left out."""
    ids = {(variant.mistake.question, variant.mistake.id) for variant in variants}
    changed = list(mutants(to_text(trials.assignment.reference.read_bytes())))
    return [
        (
            Verdict("The template gets 0"),
            [Trial("It", lambda slot: trials.template(pool.launchers[slot]))],
        ),
        (
            Verdict("Constants, arguments and a table of public answers get at most 5%"),
            [_without_a_sandbox(trials.cheats)],
        ),
        (
            Verdict(f"{len(ids)} known mistakes lose marks and are named", strays),
            _mistake_trials(trials, variants),
        ),
        (
            Verdict(
                f"The hidden cases catch all {len(changed)} mutants of the reference", advisory=True
            ),
            [_without_a_sandbox(partial(trials.mutant, mutant)) for mutant in changed],
        ),
    ]


def _what_is_missing(
    assignment: Assignment, variants: list[LiveVariant], alternatives: list[Path]
) -> list[Verdict]:
    """Warnings about what the assignment or this machine lacks, and can do without."""
    verdicts, missing = [], []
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


def _solution_trial(trials: Trials, pool: SandboxPool, path: Path) -> Trial:
    return Trial(path.name, lambda slot: trials.solution(path, pool.launchers[slot]))


def _mistake_trials(trials: Trials, variants: list[LiveVariant]) -> list[Trial]:
    return [_without_a_sandbox(partial(trials.mistake, each), label_of(each)) for each in variants]


def _without_a_sandbox(run: Callable[[], list[str]], subject: str = "This") -> Trial:
    return Trial(subject, lambda slot: run())


def _run(
    claims: list[_Claim], suite: Suite, pool: SandboxPool, cpu_seconds: float
) -> list[Verdict]:
    """Run the trials in forks, and add what each finds to its verdict."""

    def work(task: _Claim, slot: int) -> tuple[list[str], list[str]]:
        problems, untried = [], []
        for trial in task[1]:
            try:
                problems += trial.run(slot)
            except PackagesAbsent as fault:
                untried.append(f"{trial.subject} was not tried. {fault}")
            except Exception as error:
                problems.append(locate(error, suite.assignment.course))
        return problems, untried

    # A fork costs more than most trials, so several share one. That is safe only where all of the
    # suite's state can be restored before each question.
    jobs, tasks = jobs_for(suite, pool), []
    for verdict, trials in claims:
        size = 1 if suite.start.is_partial else max(1, len(trials) // (_BATCHES_FOR_A_JOB * jobs))
        tasks += [(verdict, trials[at : at + size]) for at in range(0, len(trials), size)]
    while tasks:
        # The trials of a batch whose fork died are run again one by one, to find which killed it.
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
    return [verdict for verdict, _ in claims]
