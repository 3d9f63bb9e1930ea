"""The steps of grading, in order.

Start at `submission.py` for one submission, and at `whole_class.py` for a class. `batch.py` lies
between the two: it has `proof.py` try the suite, and then gives each submission a process.
"""
