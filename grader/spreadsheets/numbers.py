"""Reads numbers as spreadsheets in any country write them."""

import re

_SIMPLE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]\d\d)?", re.ASCII)
_GROUPED = re.compile(
    r"(?P<whole>[-+]?[1-9]\d{0,2}(?P<gap>[., '’])\d{3}((?P=gap)\d{3})*)"
    r"((?!(?P=gap))[.,](?P<fraction>\d+))?"
)
# As a Chinese or Japanese keyboard types them.
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")


def readings(text: str) -> list[float]:
    """Each number that `text` may mean: none for a word, and both 1.25 and 1250 for '1,250'."""
    text = text.translate(_FULL_WIDTH)
    found = [float(text.replace(",", "."))] if _SIMPLE.fullmatch(text) else []
    if grouped := _GROUPED.fullmatch(text):
        whole = grouped["whole"].replace(grouped["gap"], "")
        found.append(float(f"{whole}.{grouped['fraction'] or 0}"))
    return found


def decimal_mark(text: str) -> str:
    """The decimal mark that a cell shows for sure, if it shows one."""
    found = re.fullmatch(r"-?[\d.,]*\d([.,])(\d\d?|\d{4,})", text)
    return found[1] if found and readings(text) else ""
