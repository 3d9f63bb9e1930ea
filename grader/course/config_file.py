"""Reads `assignment.yaml`. A fault gets one line that names the file, the key and the fix."""

import re
from graphlib import CycleError
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec
import yaml

from grader.course.config import Config, DottedName, Question, Requirement, Section
from grader.errors import InputError, nearest
from grader.text import to_text

_MAX_BYTES = 256 << 10
# The usual short names of packages. A `forbid` rule has to use the full one.
_ALIASES = {
    "np": "numpy",
    "pd": "pandas",
    "sp": "scipy",
    "sm": "statsmodels",
    "plt": "matplotlib.pyplot",
}
# msgspec's names for types, and what the author is shown in their place.
_PLAIN_WORDS = {
    "`array`": "a list such as [a, b]",
    "`object`": "keys with values",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`null`": "nothing",
}


def load_config(path: Path) -> Config:
    """Raises InputError for the first fault in the file."""
    try:
        config = _to_config(_read_yaml(path))
        _check_rules(config)
        _check_deadline(config)
        config = _without_disabled_questions(_with_uses_resolved(config))
        if not config.points:
            raise InputError("questions: the points add up to 0. Give a question some points.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return config


class _RepeatedKey(yaml.MarkedYAMLError):
    """Raised for a mapping that has the same key twice."""


class _YamlLoader(yaml.SafeLoader):
    """Refuses a repeated key. PyYAML would keep the last, and so drop a question silently."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in seen:
                problem = f"'{key.value}' is given twice"
                raise _RepeatedKey(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML would take a date as midnight and a time without a zone as UTC; `parse_time` reads them.
_YamlLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _read_yaml(path: Path) -> Any:
    if not path.is_file():
        raise InputError("this file is missing. Create it with `title` and `questions`.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"it is over {_MAX_BYTES >> 10} KB. Put data in a file of its own.")
    try:
        # Text pasted from a page brings no-break spaces, which YAML does not take as spaces.
        return yaml.load(to_text(path.read_bytes()).replace("\xa0", " "), _YamlLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if isinstance(error, _RepeatedKey):
            fix = "Remove one."
        else:
            fix = "Indent with spaces, and quote any text that holds a colon."
        raise InputError(f"line {line}: {error.problem}. {fix}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"this is not YAML ({str(error).splitlines()[0]}). Retype it.") from None


def _to_config(data: Any) -> Config:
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
    config: Config = _convert({**data, "questions": questions}, Config, "")
    return config


def _convert(value: Any, kind: Any, key: str) -> Any:
    """`value` as that type. Raises InputError for the innermost key whose value does not fit."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        # The error says where the fault is only in its wording, so each part is tried in turn.
        if isinstance(value, dict) and (section := _section_in(kind)):
            _check_section(value, section, key)
        elif isinstance(value, list | set) and get_origin(kind) is tuple:
            for index, item in enumerate(value):
                _convert(item, get_args(kind)[0], f"{key}[{index}]")
        raise InputError(f"{key}: {_advice(value, kind, error)}") from None


def _section_in(kind: Any) -> type[Section] | None:
    """The section that a type such as `Limits` or `Late | None` stands for, if any."""
    return next(
        (each for each in (kind, *get_args(kind)) if each in Section.__subclasses__()), None
    )


def _check_section(settings: dict[Any, Any], section: type[Section], key: str) -> None:
    """Raises InputError for the first key that is unknown, has a wrong value or is missing."""
    # `Config.dropped` has an empty name here, because it is not a key of the file.
    fields = {each.name: each for each in msgspec.structs.fields(section) if each.encode_name}
    prefix = f"{key}." if key else ""
    for name, value in settings.items():
        if name not in fields:
            raise InputError(f"{prefix}{name}: no such key. {nearest(str(name), fields)}")
        _convert(value, fields[name].type, f"{prefix}{name}")
    for name, field in fields.items():
        if field.required and name not in settings:
            raise InputError(f"{prefix}{name}: missing. Add it.")


def _advice(value: Any, kind: Any, error: msgspec.ValidationError) -> str:
    """What to do about a single value that does not fit its type."""
    if isinstance(value, str):
        if kind == Requirement:
            return "write a name as pip knows it, such as `pandas` or `pandas==2.2.3`."
        if kind == DottedName:
            return "write a dotted name in full, such as `numpy.linalg.lstsq`."
        if get_origin(kind) is Literal:
            return f"choose from {', '.join(get_args(kind))}."
    words = str(error)
    for name, plain in _PLAIN_WORDS.items():
        words = words.replace(name, plain)
    return f"{words}. Change its value."


def _check_rules(config: Config) -> None:
    for rule in config.all_rules:
        alias, dot, rest = rule.partition(".")
        if alias in _ALIASES:
            raise InputError(
                f"forbid: '{rule}' uses a nickname. Write {_ALIASES[alias]}{dot}{rest}."
            )


def _check_deadline(config: Config) -> None:
    """`Late` reads its zone and its date only when asked for them, so this asks for both."""
    if not config.late:
        return
    for key, attribute in (("timezone", "zone"), ("due", "due_time")):
        try:
            getattr(config.late, attribute)
        except InputError as error:
            raise InputError(f"late.{key}: {error}") from None


def _with_uses_resolved(config: Config) -> Config:
    """Where `uses` names a function, put its question instead. Raises InputError for a cycle."""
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


def _without_disabled_questions(config: Config) -> Config:
    """Move them to `dropped`. A question that used one then uses whatever that one did."""
    dropped = {
        name: question for name, question in config.questions.items() if not question.enabled
    }
    if not dropped:
        return config
    questions = {}
    for name, question in config.questions.items():
        if question.enabled:
            uses = tuple(used for used in config.dependencies(name) if used not in dropped)
            questions[name] = msgspec.structs.replace(question, uses=uses)
    return msgspec.structs.replace(config, questions=questions, dropped=dropped)
