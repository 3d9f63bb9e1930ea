"""Writes a value as a student would write it by hand."""

from itertools import islice
from typing import Any

import numpy as np

from grader.text import clip

# Arrays of arrays can nest deeper than Python's stack allows.
_MAX_DEPTH = 40


def show(value: Any, most: int = 40, digits: int = 7) -> str:
    """As it would be written by hand: `[1, 2.5]`. After `most` items the rest is left out."""
    left, depth = most, 0

    def each(items: Any, form: Any) -> str:
        nonlocal left, depth
        if depth >= _MAX_DEPTH:
            left -= 1
            return "..."
        depth += 1
        shown: list[str] = []
        for item in islice(items, most + 1):
            if left <= 0:
                shown.append("...")
                break
            shown.append(form(item))
        depth -= 1
        return ", ".join(shown)

    def one(item: Any) -> str:
        nonlocal left
        if isinstance(item, np.ndarray) and item.ndim:
            # Row by row, so that only what is shown is ever converted.
            if item.ndim > 1 and len(item):
                return f"[{each(item, one)}]"
            item = item[: most + 1]
        if isinstance(item, np.ndarray | np.generic):
            return one(item.tolist())
        if isinstance(item, list | tuple | set | dict) and not item:
            left -= 1
        if isinstance(item, list):
            return f"[{each(item, one)}]"
        if isinstance(item, tuple):
            return f"({each(item, one)},)" if len(item) == 1 else f"({each(item, one)})"
        if isinstance(item, set):
            return f"{{{each(item, one)}}}"
        if isinstance(item, dict):
            return f"{{{each(item.items(), lambda pair: f'{one(pair[0])}: {one(pair[1])}')}}}"
        left -= 1
        if isinstance(item, float):
            return f"{item + 0.0:.{digits}g}"
        return repr(item)[:200]

    return clip(one(value), 30 * most)
