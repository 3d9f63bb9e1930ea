"""People's names, which every system spells a little differently."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

Words = tuple[str, ...]

_GROUP_WORD = "team|group|gruppe|groupe|equipe|grupo|equipo"
# Not just anywhere: Canvas runs a name's words together, and "whiteamy" is one person.
_GROUP_NAME = re.compile(rf"\b(?:{_GROUP_WORD})|(?:{_GROUP_WORD})(?:[0-9]|\b)")


def words(name: str) -> Words:
    """A name's words, without letter case, punctuation or accents."""
    bare = (c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f")
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(bare)).casefold()))


def letters(name: str) -> str:
    return "".join(words(name))


def sounds_like_group(name: str) -> bool:
    return bool(_GROUP_NAME.search(" ".join(words(name))))


def tell_apart(found: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The student for each (id, name): the id, or "id (name)" where people share the id.

    The order of words, and a middle name that is sometimes left out, make no second person.
    """
    names: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for id_, name in found:
        names[id_][name] = frozenset(words(name))
    students = {}
    for id_, spellings in names.items():
        fullest = max(spellings.values(), key=len)
        is_shared = not all(each <= fullest for each in spellings.values())
        labels: dict[frozenset[str], str] = {}
        for name, each in sorted(spellings.items()):
            label = labels.setdefault(each, name)
            students[id_, name] = f"{id_} ({label})" if is_shared and each else id_
    return students
