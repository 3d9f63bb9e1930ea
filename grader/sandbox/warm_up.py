"""Work that a fork server does once, and that every sandbox would otherwise do on first use."""

import gc
import os
import sys
import warnings
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module

import numpy as np

from grader.sandbox.forbid.watch import CallWatch
from grader.sandbox.handler import CallHandler
from grader.sandbox.load.loader import Loader
from grader.sandbox.load.source import Source
from grader.sandbox.protocol import Request, StartQuestion, to_frame

# Calls NumPy's common functions, to fill its caches. Every sandbox inherits this code, so it must
# not be the answer to any question.
_EXERCISE = """
import numpy as np

def exercise(a, v):
    b = np.column_stack([np.ones(len(v)), np.asarray(a, dtype=float)])
    c = np.hstack([a.T @ a, np.eye(2)]) * 2 - np.sum(b**2) / np.mean(v) + v.sum() + v.mean()
    d = np.linalg.solve(a, v), np.linalg.inv(a), np.linalg.pinv(a), np.linalg.norm(np.dot(a, v))
    return c, d, np.unique(v), np.argsort(v), np.zeros_like(v).reshape(-1, 1), [float(x) for x in v]
"""


def warm_up(rules: Collection[str]) -> CallWatch:
    """Answer some made-up requests. Returns a watch that has built its guards for NumPy."""
    watch, names = CallWatch(set()), {"__name__": "exercise"}
    loader = Loader(os.sep)
    list(Source("", _EXERCISE).statements())
    exec(_EXERCISE, names)
    handler = CallHandler(names, loader, watch, bytes)
    request = to_frame(Request("", "exercise", args=(np.eye(2), np.ones(2))))
    for active in (tuple(rules), ()):
        handler.answer(to_frame(StartQuestion(active, {})))
        for _ in range(10):
            handler.answer(request)
    np.random.seed(0)
    # Otherwise a garbage collection in a fork would write to every object, and so copy every page.
    gc.freeze()
    return watch


def preload(package: str, folder: str) -> None:
    """Import what a submission is about to. `folder` is where matplotlib may list its fonts."""
    os.environ.update(MPLCONFIGDIR=folder, MPLBACKEND="Agg")
    # A sandbox that needs a missing package will fail in the usual way.
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        import_module(package)
        if fonts := sys.modules.get("matplotlib.font_manager"):
            # A sandbox cannot read the system's fonts, so keep only matplotlib's own. An import
            # inside the sandbox would have found just those.
            own, known = sys.modules["matplotlib"].get_data_path(), fonts.fontManager
            known.ttflist = [font for font in known.ttflist if font.fname.startswith(own)]
    gc.freeze()
