"""Runs an assignment's pytest cases against a submission, and says which of them pass.

Start at `judge.py`. It takes cases from `suite.py`, runs them with `cases.py`, and describes those
that fail with `failures.py`. A case reaches the student's code through `proxy.py` and `calls.py`.

`direct.py` and `replay.py` are shortcuts for speed. `survey.py` finds the cases that may take them.
`snapshot.py` and `generators.py` let each question start from the same state.
"""
