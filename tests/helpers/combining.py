"""Marks files that hold several of an assignment's known mistakes, and each again with one mended.

    python tests/helpers/combining.py NAME COUNT [SEED]

Prints what it found as JSON. It is a program of its own because the judge runs inside pytest.
"""

import json
import random
import sys
from functools import cache, partial
from itertools import combinations
from types import FunctionType, SimpleNamespace

from support import REPO

from grader.course.assignment import load_assignment
from grader.diagnose.mistakes import load_mistakes
from grader.grade.submission import judge_and_diagnose
from grader.judge.in_process import InProcess
from grader.judge.judge import Judge
from grader.judge.suite import open_suite
from grader.marks.score import score_questions, total
from grader.sandbox.holders import mentions

# Right answers in which functions call each other more than the reference's do.
BASES = {"matrix_calculus": "alternatives/building_blocks.py"}


def moved(function, names):
    """The same function, with these as its global names."""
    if isinstance(function, partial):
        return partial(moved(function.func, names), *function.args, **function.keywords)
    twin = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def student_file(suite, chosen):
    """A right answer with these mistakes in it. Its functions call each other."""
    config, names = suite.assignment.config, {"__name__": "student"}
    base = BASES.get(suite.assignment.name, suite.assignment.reference.name)
    exec(suite.assignment.staff_file(base).read_text(encoding="utf-8"), names)
    order = config.marking_order()
    for version in sorted(chosen, key=lambda each: order.index(each.mistake.question)):
        question, wrong = version.mistake.question, version.names[version.function]
        helpers = [f for used in config.dependencies(question) for f in config.functions(used)]
        # Where a mistake calls the reference for a helper, a student would call their own.
        view = vars(suite.reference) | {name: names[name] for name in helpers}
        home = vars(sys.modules["mistakes"])
        around = home | {"__name__": "student", "reference": SimpleNamespace(**view)}
        for name, value in home.items():
            if isinstance(value, FunctionType) and value.__globals__ is home:
                around[name] = moved(value, around)
        names[version.function] = moved(wrong, around)
    return names


def draw(rng, config, versions, first):
    """Two to four mistakes, each of a family with an earlier one, or in its helper or caller."""

    def calls(one, other):
        return other.question in config.dependencies(one.question)

    def of_a_family(one, other):
        return one.family and one.family == other.family

    def in_a_chain(one, other):
        return calls(one, other) or calls(other, one)

    chosen = [first]
    for _ in range(rng.randint(1, 3)):
        related, taken = rng.choice([of_a_family, in_a_chain]), {v.function for v in chosen}
        free = [version for version in versions if version.function not in taken]
        near = [v for v in free if any(related(v.mistake, c.mistake) for c in chosen)]
        chosen.append(rng.choice(near or free))
    return chosen


def search(suite, count, seed):
    config, versions = suite.assignment.config, load_mistakes(suite)

    @cache
    def marked(chosen):
        backend = InProcess(student_file(suite, chosen), suite.assignment.graded_names)
        findings = judge_and_diagnose(Judge(suite, backend, forbid=False), versions)
        return score_questions(config, findings), findings

    assert total(marked(frozenset())[0]) == config.points

    def labels(chosen):
        return sorted(
            f"{version.mistake.question}/{version.mistake.id}/{version.label[:40]}"
            for version in chosen
        )

    def cancels(chosen):
        """Whether two slips hide each other, so that a function with one is right in Python."""
        findings = marked(chosen)[1]
        return any(findings[version.mistake.question].own.fraction == 1 for version in chosen)

    report = {"fixes": 0, "carried": 0, "waived": 0, "lowered": [], "cancelled": []}
    rng = random.Random(seed)
    in_families = {(v.mistake.question, v.mistake.id): v for v in versions if v.mistake.family}
    files = [
        pair
        for pair in combinations(in_families.values(), 2)
        if pair[0].mistake.family == pair[1].mistake.family and pair[0].function != pair[1].function
    ]
    files = rng.sample(files, min(count, len(files)))
    right = student_file(suite, [])
    graded = set(suite.assignment.graded_names)
    helpers = {f for name in graded for f in mentions(name, right, {"student"}) - {name}}
    in_helpers = [version for version in versions if version.function in helpers]
    files += [draw(rng, config, versions, rng.choice(in_helpers)) for _ in range(count)]
    for each in files:
        chosen = frozenset(each)
        before = marked(chosen)[0]
        report["carried"] += any(question.carried_forward for question in before)
        report["waived"] += any(question.charged_to for question in before)
        for version in each:
            after = marked(chosen - {version})[0]
            report["fixes"] += 1
            if total(after) < total(before):
                moves = [
                    f"{old.name} {old.score} ({old.mistake}) to {new.score} ({new.mistake})"
                    for old, new in zip(before, after, strict=True)
                    if old.score != new.score
                ]
                fall = {"file": labels(chosen), "mended": labels([version]), "moves": moves}
                report["cancelled" if cancels(chosen) else "lowered"].append(fall)
    return report


if __name__ == "__main__":
    name, count, *seed = sys.argv[1:]
    with open_suite(load_assignment(REPO, name)) as suite:
        found = search(suite, int(count), str(seed))
    print(json.dumps(found, indent=1))
