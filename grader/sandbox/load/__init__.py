"""Loads a student's script or notebook, so that an accident in it costs only itself.

Start at `Loader.load` in `loader.py`. It takes a file's top-level statements from `source.py`,
and hands them to `runner.py` one at a time.

    source.py        splits a file into statements, and says where a line is as the student sees it
    recovery.py      finds the statements that still parse in text that has syntax errors
    runner.py        runs one statement, and saves what it can of one that fails
    notes.py         collects what the student and the staff are told about loading
    importer.py      has the student's other modules loaded in the same way
    reused_names.py  puts back a graded function whose name was later given to something else
    statements.py    answers questions about one statement's syntax tree
    flow.py          works out which statements an answer may depend on
    shell.py         runs a notebook's magics with IPython
    ipynb.py         reads the cells of a notebook file
    annotations.py   keeps a module's annotations whole on Python 3.14 and later
"""
