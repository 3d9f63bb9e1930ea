"""A shortcut: calls simple cases directly, since pytest's protocol costs more than they do.

A direct case is a function with parameters, and with fixtures that only return a value. Any other
(a class, a mark, a fixture with a wider scope or a teardown, a conftest hook) goes through pytest.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pytest

from grader.judge import fixtures

_NOT_DIRECT = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_HOOKS = """runtest_protocol runtest_setup runtest_call runtest_teardown runtest_makereport
    pyfunc_call fixture_setup"""

# A fixture's function and the names of its arguments. Our own fixtures have None for a function.
FixtureCall = tuple[Callable[..., Any] | None, Sequence[str]]


@dataclass
class DirectCase:
    """A test function with the fixtures that it needs, ready to be called without pytest."""

    # By name, in the order in which pytest would set them up.
    steps: dict[str, FixtureCall]
    test: Callable[..., Any]
    arguments: Sequence[str]

    def call(self, values: dict[str, Any], ours: Callable[[str], Any]) -> None:
        for name, (function, needs) in self.steps.items():
            values[name] = function(**{n: values[n] for n in needs}) if function else ours(name)
        self.test(**{name: values[name] for name in self.arguments})


def as_direct(item: pytest.Item) -> DirectCase | None:
    """None if the item needs anything that only pytest can do."""
    if type(item) is not pytest.Function or item.cls or not _is_simple(item.obj):
        return None
    if any(mark.name not in ("question", "parametrize") for mark in item.iter_markers()):
        return None
    for name in _HOOKS.split():
        for hook in getattr(item.config.hook, f"pytest_{name}").get_hookimpls():
            if not hook.function.__module__.startswith(("_pytest.", "grader.")):
                return None
    known = item._fixtureinfo.name2fixturedefs
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    steps: dict[str, FixtureCall] = {}

    def plan(name: str, depth: int = 0) -> bool:
        if name in steps:
            return True
        if name not in known or depth > len(known):
            return False
        fixture = known[name][-1]
        if name in parameters:
            return fixture.func.__name__ == "get_direct_param_fixture_func"
        if fixture.func.__module__ == fixtures.__name__:
            steps[name] = None, ()
            return True
        if fixture.scope != "function" or not _is_simple(fixture.func):
            return False
        planned = all(plan(needed, depth + 1) for needed in fixture.argnames)
        steps[name] = fixture.func, fixture.argnames
        return planned

    arguments = item._fixtureinfo.argnames
    # Our own fixtures ask for `request`, but a direct call does not go through them.
    wanted = [name for name in item.fixturenames if name != "request"]
    return DirectCase(steps, item.obj, arguments) if all(map(plan, [*wanted, *arguments])) else None


def _is_simple(function: Any) -> bool:
    return inspect.isfunction(function) and not function.__code__.co_flags & _NOT_DIRECT
