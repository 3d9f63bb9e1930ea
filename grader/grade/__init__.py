"""The steps of grading, in order. Start at `submission.py`, then `whole_class.py`."""
