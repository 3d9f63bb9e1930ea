"""Reading `assignment.yaml`. A fault gets one line that names the file, the key and the fix."""

import re
from graphlib import CycleError
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec
import yaml
from msgspec import Struct

from grader.course.config import Config, Question
from grader.errors import InputError, nearest
from grader.text import to_text

_MAX_BYTES = 256 << 10
_ALIASES = {
    "np": "numpy",
    "pd": "pandas",
    "sp": "scipy",
    "sm": "statsmodels",
    "plt": "matplotlib.pyplot",
}
_T = TypeVar("_T", bound=Struct)


class _Loader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys without a word; that would drop a question."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in seen:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML would take a date as midnight and a time without a zone as UTC; `parse_time` reads them.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load_config(path: Path) -> Config:
    try:
        return _enabled(_linked(_validated(_parsed(path))))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _parsed(path: Path) -> Any:
    if not path.is_file():
        raise InputError("this file is missing. Create it with `title` and `questions`.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"it is over {_MAX_BYTES >> 10} KB. Put data in a file of its own.")
    try:
        # Text pasted from a page brings no-break spaces, which YAML does not take as spaces.
        return yaml.load(to_text(path.read_bytes()).replace("\xa0", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Indent with spaces, and quote any text that holds a colon."
        fix = "Remove one." if "twice" in str(error.problem) else fix
        raise InputError(f"line {line}: {error.problem}. {fix}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"this is not YAML ({str(error).splitlines()[0]}). Retype it.") from None


def _validated(data: Any) -> Config:
    if not isinstance(data, dict):
        raise InputError("title: missing. Start the file with `title:` and `questions:`.")
    if not isinstance(data.get("questions"), dict) or not data["questions"]:
        raise InputError("questions: give at least one, indented, as in `mse: {points: 12}`.")
    questions = {}
    for name, settings in data["questions"].items():
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"questions.{name}: name it with a word, such as its function's name.")
        if not isinstance(settings, dict):
            raise InputError(f"questions.{name}: give its points, as in `{name}: {{points: 12}}`.")
        questions[name] = _convert(settings, Question, f"questions.{name}")
    if type(data.get("title")) in (int, float):
        data["title"] = str(data["title"])
    config = _convert({**data, "questions": questions}, Config, "")
    for rule in config.all_rules:
        alias, dot, rest = rule.partition(".")
        if alias in _ALIASES:
            raise InputError(
                f"forbid: '{rule}' uses a nickname. Write {_ALIASES[alias]}{dot}{rest}."
            )
    for key, value in (("timezone", "zone"), ("due", "due_time")) if config.late else ():
        try:
            getattr(config.late, value)
        except InputError as error:
            raise InputError(f"late.{key}: {error}") from None
    return config


def _choices(kind: Any, path: str) -> tuple[str, ...]:
    """The keys that a section takes, or the words that a setting does."""
    for key in filter(None, path.split(".")):
        kind = next(f.type for f in msgspec.structs.fields(kind) if f.name == key)
        kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    return tuple(filter(None, getattr(kind, "__struct_encode_fields__", None) or get_args(kind)))


def _convert(data: Any, model: type[_T], prefix: str) -> _T:
    try:
        return msgspec.convert(data, model, strict=False)
    except msgspec.ValidationError as error:
        problem, _, at = str(error).partition(" - at `$")
    path = at.strip(".`")
    if field := re.search(r"(unknown|missing required) field `(.*)`", problem, re.DOTALL):
        known = _choices(model, path)
        unknown = f"no such key. {nearest(field[2], known)}"
        path, problem = (
            f"{path}.{field[2]}",
            unknown if field[1] == "unknown" else "missing. Add it.",
        )
    elif "regex" in problem and path.startswith("packages"):
        problem = "write a name as pip knows it, such as `pandas` or `pandas==2.2.3`."
    elif "regex" in problem:
        problem = "write a dotted name in full, such as `numpy.linalg.lstsq`."
    elif "enum value" in problem:
        problem = f"choose from {', '.join(_choices(model, path))}."
    else:
        for word, plain in _PLAIN_WORDS.items():
            problem = problem.replace(word, plain)
        problem += ". Change its value."
    raise InputError(f"{'.'.join(filter(None, f'{prefix}.{path}'.split('.')))}: {problem}")


_PLAIN_WORDS = {
    "`array`": "a list such as [a, b]",
    "`object`": "keys with values",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`null`": "nothing",
}


def _linked(config: Config) -> Config:
    """Make every `uses` name a question, and refuse a cycle."""
    owner = {f: name for name in config.questions for f in config.functions(name)}
    owner |= {name: name for name in config.questions}
    questions = {}
    for name, question in config.questions.items():
        for used in question.uses:
            if used not in owner:
                fix = nearest(used, owner)
                raise InputError(f"questions.{name}.uses: '{used}' is not a question. {fix}")
        uses = tuple(owner[used] for used in question.uses)
        questions[name] = msgspec.structs.replace(question, uses=uses)
    config = msgspec.structs.replace(config, questions=questions)
    try:
        config.marking_order()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"questions.{cycle[0]}.uses: {' -> '.join(reversed(cycle))} is a cycle. Cut one link."
        ) from None
    return config


def _enabled(config: Config) -> Config:
    dropped = {
        name: question for name, question in config.questions.items() if not question.enabled
    }
    questions = {
        name: msgspec.structs.replace(
            question, uses=tuple(used for used in config.dependencies(name) if used not in dropped)
        )
        for name, question in config.questions.items()
        if question.enabled
    }
    config = (
        msgspec.structs.replace(config, questions=questions, dropped=dropped) if dropped else config
    )
    if not config.points:
        raise InputError("questions: the points add up to 0. Give a question some points.")
    return config
