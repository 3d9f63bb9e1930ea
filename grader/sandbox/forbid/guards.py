"""Guards, each of which makes one function report its calls. No other code is slowed.

A Python function gets a `FunctionGuard`, which changes its code. A compiled function has no code to
change, so its `CompiledGuard` puts a `StandIn` in the places where it is kept.
"""

import builtins
import ctypes
import gc
import inspect
import sys
from collections.abc import Callable, Collection
from functools import cache, cached_property, update_wrapper
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from grader.sandbox.holders import namespaces, replace_held

UFUNC_METHODS = ("reduce", "accumulate", "reduceat", "outer", "at")
_STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# A trampoline is the code that a guarded function is given: it reports the call, and then runs the
# function's own code. There is one for each kind of function.
_TRAMPOLINES = {
    0: "def f({names}): {free}; return {call}",
    inspect.CO_GENERATOR: "def f({names}): {free}; return (yield from {call})",
    inspect.CO_COROUTINE: "async def f({names}): {free}; return await {call}",
}
# Held here because the student's code can replace the attributes of `sys`.
_getframe = sys._getframe


class Guard:
    """Reports each call of `target`, while it is on."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self.name: str = getattr(target, "__name__", "")
        # Is given this guard, the caller's frame, and the call's first argument.
        self.listener: Callable[[Guard, FrameType | None, Any], None] | None = None

    def put_on(self) -> None:
        raise NotImplementedError

    def take_off(self) -> None:
        raise NotImplementedError

    def _tell(self, first: Any) -> None:
        if listener := self.listener:
            # Frame 1 is `enter` and frame 2 is the trampoline or the stand-in, so the frame behind
            # that made the call.
            listener(self, _getframe(2).f_back, first)


class FunctionGuard(Guard):
    """Swaps a Python function's code for a trampoline, so calls through any alias are reported.

    The trampoline has the same parameters, so signatures, defaults and pickling are unchanged.
    """

    def __init__(self, target: FunctionType) -> None:
        super().__init__(target)
        self._code = code = target.__code__
        count = len(parameters(code))
        template = _template(count, len(code.co_freevars), code.co_flags & _RESUMABLE)
        self._trampoline = template.replace(
            co_consts=tuple([self if item == "guard" else item for item in template.co_consts]),
            co_argcount=code.co_argcount,
            co_posonlyargcount=code.co_posonlyargcount,
            co_kwonlyargcount=code.co_kwonlyargcount,
            co_flags=code.co_flags,
            co_varnames=code.co_varnames[:count],
            co_freevars=code.co_freevars,
            co_name=code.co_name,
            co_filename=code.co_filename,
            co_firstlineno=code.co_firstlineno,
        )

    def put_on(self) -> None:
        self.target.__code__ = self._trampoline

    def take_off(self) -> None:
        self.target.__code__ = self._code

    def enter(self, first: Any = None) -> Callable[..., Any]:
        """Called by the trampoline: report the call, and return the function to run."""
        self._tell(first)
        return self._body

    @cached_property
    def _body(self) -> Callable[..., Any]:
        """The function's own code, taking every parameter by position, `*args` as one tuple."""
        code = self._code.replace(
            co_argcount=len(parameters(self._code)),
            co_posonlyargcount=0,
            co_kwonlyargcount=0,
            co_flags=self._code.co_flags & ~_STARRED,
        )
        return FunctionType(code, self.target.__globals__, closure=self.target.__closure__)


# A function's guard is made once and reused. Python never frees a guard, since it is among the
# constants of its own trampoline.
function_guard = cache(FunctionGuard)


def parameters(code: CodeType) -> tuple[str, ...]:
    """The names of a function's parameters, including `*args` and `**kwargs`."""
    starred = (code.co_flags & _STARRED).bit_count()
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def can_guard(function: FunctionType) -> bool:
    """False for an asynchronous generator, which has no `yield from` for a trampoline to use."""
    return function.__code__.co_flags & _RESUMABLE in _TRAMPOLINES


@cache
def _template(count: int, free: int, kind: int) -> CodeType:
    """A trampoline's code, with the string 'guard' where the guard itself will go.

    Functions of one kind, with as many parameters and free variables, share it. Compiling one for
    each function would take seconds.
    """
    names = ", ".join(f"a{index}" for index in range(count))
    cells = ", ".join(f"c{index}" for index in range(free))
    trampoline = _TRAMPOLINES[kind].format(
        names=names,
        free=f"nonlocal {cells}" if free else "pass",
        call=f"'guard'.enter({'a0' if count else ''})({names})",
    )
    outer = _code_in(compile(f"def outer({cells}):\n {trampoline}", "", "exec", dont_inherit=True))
    return _code_in(outer)


def _code_in(code: CodeType) -> CodeType:
    return next(item for item in code.co_consts if isinstance(item, CodeType))


class CompiledGuard(Guard):
    """Guards a compiled function by putting a stand-in in the module or class that holds it."""

    def __init__(self, target: Any, holder: Any) -> None:
        super().__init__(target)
        self.holder, self.stand_in = holder, StandIn(target, self)

    def put_on(self) -> None:
        self._replace(self.target, self.stand_in)

    def take_off(self) -> None:
        self._replace(self.stand_in, self.target)

    def enter(self) -> None:
        self._tell(None)

    def _replace(self, old: Any, new: Any) -> None:
        """Replace it under every name that it has: `np.abs` and `np.absolute` are one function."""
        names, is_class = vars(self.holder), isinstance(self.holder, type)
        if is_class:
            # A compiled class refuses setattr, and shows only a read-only view of its dict.
            (names,) = gc.get_referents(names)
        for name, value in list(names.items()):
            if value is old:
                names[name] = new
        if is_class:
            ctypes.pythonapi.PyType_Modified(ctypes.py_object(self.holder))


class StandIn:
    """Passes for a compiled function, method or class, and tells `guard` of each call."""

    __wrapped__: Any

    def __init__(self, target: Any, guard: CompiledGuard) -> None:
        update_wrapper(self, target, updated=())
        self._guard = guard

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self._guard.enter()
        return self.__wrapped__(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__wrapped__, name)
        if name in UFUNC_METHODS:
            value = vars(self)[name] = StandIn(value, self._guard)
        return value

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_method = instance is not None and hasattr(type(self.__wrapped__), "__get__")
        return MethodType(self, instance) if is_method else self

    # Libraries test for `np.ufunc`, and look ufuncs up in tables.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return other is self or bool(self.__wrapped__ == other)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> str:
        return self._guard.name

    # A class that must not be called may still be used in `isinstance`, in an annotation or as a
    # base.
    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.__wrapped__)

    def __subclasscheck__(self, kind: type) -> bool:
        return issubclass(kind, self.__wrapped__)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self.__wrapped__,)

    def __getitem__(self, item: object) -> Any:
        return self.__wrapped__[item]

    def __or__(self, other: object) -> Any:
        return self.__wrapped__ | other

    def __ror__(self, other: object) -> Any:
        return other | self.__wrapped__


class StandIns:
    """Puts the stand-ins of `guards` in place, until `remove` is called.

    They go into the libraries, and wherever the student's `modules` have kept the originals.
    """

    def __init__(self, guards: Collection[CompiledGuard], modules: Collection[str]) -> None:
        self._modules = modules
        self._by_id = {id(guard.target): guard.stand_in for guard in guards}
        self._in_libraries = [guard for guard in guards if guard.holder is not builtins]
        self._built_in = {g.name: g.stand_in for g in guards if g.holder is builtins}
        for guard in self._in_libraries:
            guard.put_on()
        replace_held(self._stand_in, namespaces(modules), modules)
        if self._built_in:
            self._shadow_builtins()

    def remove(self) -> None:
        if self._built_in:
            builtins.__class__ = ModuleType
        for names in namespaces(self._modules):
            for name, stand_in in self._built_in.items():
                if names.get(name) is stand_in:
                    del names[name]
        replace_held(_original, namespaces(self._modules), self._modules)
        for guard in self._in_libraries:
            guard.take_off()

    def _stand_in(self, value: Any) -> Any:
        """The stand-in for a value, or the value itself if it is not guarded."""
        if type(value) is BuiltinFunctionType and value.__name__ in UFUNC_METHODS:
            ufunc = self._by_id.get(id(value.__self__))
            if ufunc is not None:
                return getattr(ufunc, value.__name__)
        return self._by_id.get(id(value), value)

    def _shadow_builtins(self) -> None:
        """Guard built-ins in the student's modules alone, with a global of the same name.

        A stand-in for `max` in `builtins` itself would slow every library.
        """
        for names in namespaces(self._modules):
            for name, stand_in in self._built_in.items():
                names.setdefault(name, stand_in)
        stand_in_for = self._stand_in

        class Builtins(ModuleType):
            """Changes what `builtins.max` gives, and not what a plain `max` does."""

            def __getattribute__(self, name: str) -> Any:
                return stand_in_for(super().__getattribute__(name))

        builtins.__class__ = Builtins


def _original(value: Any) -> Any:
    return value.__wrapped__ if type(value) is StandIn else value
