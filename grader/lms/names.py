"""Compares people's names, which every system spells a little differently."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

Words = tuple[str, ...]

_GROUP_WORD = "team|group|gruppe|groupe|equipe|grupo|equipo"
# Only at the start or end of a word: Canvas runs a name's words together, and "whiteamy" is one
# person although it has "team" in it.
_GROUP_NAME = re.compile(rf"\b(?:{_GROUP_WORD})|(?:{_GROUP_WORD})(?:[0-9]|\b)")
# Marks that are often left off: accents, and the vowel points of Hebrew and Arabic.
_ACCENT = re.compile(r"[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652\u0670]")


@lru_cache(maxsize=1 << 14)
def words(name: str) -> Words:
    """A name's words, without letter case, punctuation or accents."""
    return _spelt(_ACCENT.sub("", unicodedata.normalize("NFKD", name)))


def _spelt(name: str) -> Words:
    """As `words`, but with accents. Marks count as letters: in Hindi or Thai, most vowels are."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return tuple("".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split())


def accented(name: str) -> set[str]:
    """The words that `words` takes an accent from, with their accents."""
    return {word for word in _spelt(name) if (word,) != words(word)}


def share_a_word(one: str, other: str) -> bool:
    """Whether two names have a word in common, even run together as in "Xiaoming" or "OBrien"."""
    return not _run_together(words(one)).isdisjoint(_run_together(words(other)))


def _run_together(name: Words) -> set[str]:
    """Each word, the whole name as one word, and each two neighbours joined in either order."""
    found = {*name, "".join(name)}
    for first, second in pairwise(name):
        found |= {first + second, second + first}
    return found


def letters(name: str) -> str:
    """A name's `words` run together, for comparing names that are spaced differently."""
    return "".join(words(name))


def sounds_like_group(name: str) -> bool:
    return bool(_GROUP_NAME.search(" ".join(words(name))))


def tell_apart(found: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The student for each (id, name): the id, or "id (name)" where people share the id.

    Names that differ only in the order of their words, or by a middle name, are one person.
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
