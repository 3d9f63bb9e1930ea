"""Notices when the student's code calls a function that the question forbids.

Start at `watch.py`. It puts a guard on each forbidden function, hears of every call to one, and
records the first that the student chose to make. No call is ever blocked.

    rules.py    finds the functions that a rule such as "numpy.linalg" covers
    guards.py   makes one function report its calls
    callers.py  reads the stack, to tell the student's calls from those inside a library
"""
