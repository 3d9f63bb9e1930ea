"""A note about a student's file, made while it is chosen, loaded or run.

It is apart from `protocol.py`, which imports NumPy. A file is chosen before NumPy is imported, so
that the sandbox starts meanwhile, and so that NumPy's threads can still be limited.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Words for a person about the student's file."""

    text: str
    # For a doubt: the graded names that it may touch. With none, it may touch any.
    names: tuple[str, ...] = ()
    # The line of code that it is about, if any. A student gets one note for each line.
    line: str = ""
