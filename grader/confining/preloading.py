"""Which heavy packages a submission is sure to import, so that its sandbox may start with them.

The choice depends on the submission alone, and names only what its top level imports anyway. So
its code meets the modules that it would in Python, alone or in a class of any size.
"""

import re

from grader.finding.definitions import without_docstrings

_IMPORTED_BY = {
    "pandas": r"(?:import|from) pandas\b",
    "matplotlib.pyplot": r"(?:import|from) matplotlib\.pyplot\b|from matplotlib import pyplot\b"
    r"|(?:%|get_ipython\(\)\.run_line_magic\(')(?:matplotlib|pylab)\b",
    "grader.sandbox.shell": r"[%!]|get_ipython\(\)\.|(?:import|from) IPython\b",
}


def packages_for(code: bytes) -> list[str]:
    text = without_docstrings(code.decode(errors="replace"))
    return [name for name, line in _IMPORTED_BY.items() if re.search(f"(?m)^(?:{line})", text)]
