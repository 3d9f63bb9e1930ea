"""Notices forbidden calls by what runs, whatever name the student's code knew it by."""

import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType
from typing import Any, ClassVar

from grader.sandbox.forbid.callers import handed_to, names_beside_random, nearest_student
from grader.sandbox.forbid.guards import CompiledGuard, Guard, StandIns
from grader.sandbox.forbid.rules import GuardFinder, is_within

# The watch replaces `_find_and_load` here, to guard each module as soon as it is imported. Every
# kind of import calls that function for a module that is not yet loaded. An ordinary finder would
# not learn when an import ends without wrapping each module's loader.
_IMPORTLIB: Any = import_module("importlib._bootstrap")


class _ThisThread(threading.local):
    """What the watch keeps for each thread."""

    # Whether the thread's calls are ignored: while it imports, and while it runs the watch's code.
    is_exempt = False


class CallWatch:
    """`with watch:` sets `hit` to the first of the `active` rules that the student's code breaks.

    A rule is the dotted name of a package, module, class, function or method. `modules` names the
    student's own modules. A library's inner calls are not the student's, unless the student handed
    it the function or its name, as in `np.apply_along_axis(np.var, ...)` and `agg(["var"])`.

    Only what the active rules name is guarded. With none active, the process is as it was found.
    """

    # The watch whose guards are on. Guards change functions that the whole process shares, so there
    # is at most one.
    _installed: ClassVar["CallWatch | None"] = None

    def __init__(self, modules: Collection[str]) -> None:
        self.modules = modules
        # The rule that was broken, and the path and number of the student's line that broke it.
        self.hit: tuple[str, str, int] | None = None
        self._active: Collection[str] = ()
        self._finder = GuardFinder()
        self._guards: set[Guard] = set()
        self._stand_ins: StandIns | None = None
        # How many `with watch:` blocks are open, and how many modules were loaded when the guards
        # were last set.
        self._depth = self._modules_seen = 0
        self._main_thread, self._thread = threading.get_ident(), _ThisThread()
        self._lock = threading.RLock()

    @property
    def active(self) -> Collection[str]:
        return self._active

    @active.setter
    def active(self, rules: Collection[str]) -> None:
        if rules != self._active:
            self._active = rules
            self._set_guards(rules)

    def __enter__(self) -> None:
        if self._active and self._modules_seen != len(sys.modules):
            self._set_guards(self._active)
        self._depth += 1

    def __exit__(self, *error: object) -> None:
        self._depth -= 1

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Calls do not count, except inside a further `with watch:`."""
        depth, self._depth = self._depth, 0
        try:
            yield
        finally:
            self._depth = depth

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """No guard is on, so that a count of the lines that run has none of theirs."""
        rules, self.active = self.active, ()
        try:
            yield
        finally:
            self.active = rules

    def _set_guards(self, rules: Collection[str]) -> None:
        """Put on the guards that `rules` need, and take off all others."""
        with self._lock, self._exempt():
            if rules and CallWatch._installed is not self:
                if CallWatch._installed:
                    CallWatch._installed._set_guards(())
                self._find_and_load = _IMPORTLIB._find_and_load
                CallWatch._installed, _IMPORTLIB._find_and_load = self, self._import
            elif not rules and CallWatch._installed is self:
                CallWatch._installed, _IMPORTLIB._find_and_load = None, self._find_and_load
            self._remove_stand_ins()
            wanted = set[Guard]().union(*[self._finder.guards_for(r, self.modules) for r in rules])
            compiled = [guard for guard in wanted if type(guard) is CompiledGuard]
            for guard in self._guards - wanted:
                guard.listener = None
                if type(guard) is not CompiledGuard:
                    guard.take_off()
            for guard in wanted - self._guards:
                guard.listener = self._called
                if type(guard) is not CompiledGuard:
                    guard.put_on()
            if compiled:
                self._stand_ins = StandIns(compiled, self.modules)
            self._guards = wanted
            self._modules_seen = len(sys.modules) if rules else 0

    def _remove_stand_ins(self) -> None:
        with self._lock:
            if self._stand_ins:
                self._stand_ins.remove()
                self._stand_ins = None

    def _import(self, name: str, *rest: Any) -> Any:
        """Import a module, ignoring the calls that it makes as it loads, and then guard it."""
        if self._thread.is_exempt or name in sys.modules:
            return self._find_and_load(name, *rest)
        with self._exempt():
            # A library that imported a stand-in would keep it for good.
            self._remove_stand_ins()
            try:
                return self._find_and_load(name, *rest)
            finally:
                self._set_guards(self._active)

    @contextmanager
    def _exempt(self) -> Iterator[None]:
        before, self._thread.is_exempt = self._thread.is_exempt, True
        try:
            yield
        finally:
            self._thread.is_exempt = before

    def _called(self, guard: Guard, caller: FrameType | None, first: Any) -> None:
        """Record a guarded call if it breaks a rule. `first` is the call's first argument."""
        thread = self._thread
        if not self._depth or self.hit or thread.is_exempt:
            return
        thread.is_exempt = True
        try:
            student, library = nearest_student(caller, self.modules)
            for rule in self._finder.rules[guard]:
                applies = rule in self._active and self._finder.applies(rule, first)
                if applies and self._was_chosen(guard, rule, caller, library):
                    self._record(rule, student)
                    break
        finally:
            thread.is_exempt = False

    def _was_chosen(
        self, guard: Guard, rule: str, caller: FrameType | None, library: FrameType | None
    ) -> bool:
        """Whether the student asked for this call, and it is not a library's own business.

        `library` is the frame of the library function that the student called. It is None if no
        library's Python code lies between the student's and this call.
        """
        if caller is None:
            return True
        if library is None:
            # A direct call counts, unless the line draws random numbers and does not name this
            # function. NumPy's compiled generator is then taken to have made it.
            given = names_beside_random(caller)
            return not given or self._is_among(given, guard, rule) or _is_named(given, guard, rule)
        given = handed_to(library)
        if self._is_among(given, guard, rule):
            return True
        # The student passed a string such as "std". If the library's code calls `std` by name
        # anyway, that string was only a label.
        return _is_named(given, guard, rule) and guard.name not in caller.f_code.co_names

    def _is_among(self, given: list[Any], guard: Guard, rule: str) -> bool:
        """Whether one of the functions that the student passed is forbidden by this rule."""
        for value in given:
            if type(value) is str:
                continue
            if is_within(getattr(value, "__module__", ""), rule):
                return True
            other = self._finder.guard_of(value)
            # By name too, since pandas 2 runs its own `var` when it is handed NumPy's.
            if other in self._guards and (
                rule in self._finder.rules[other] or other.name == guard.name
            ):
                return True
        return False

    def _record(self, rule: str, frame: FrameType | None) -> None:
        if frame is None:
            # This thread runs none of the student's code, so cite their line in the main thread.
            frame, _ = nearest_student(sys._current_frames().get(self._main_thread), self.modules)
        # Code run by `eval` or `exec` has no line to cite, so cite the line that ran it.
        while frame is not None and frame.f_code.co_filename == "<string>":
            frame = frame.f_back
        self.hit = (rule, frame.f_code.co_filename, frame.f_lineno) if frame else (rule, "", 0)


def _is_named(given: list[Any], guard: Guard, rule: str) -> bool:
    """Whether a string names the function, as in `agg("var")` or `eval("a.var()")`."""
    names = guard.name, rule.rpartition(".")[2]
    call = f".{guard.name}("
    return any(type(value) is str and (value in names or call in value) for value in given)
