"""Reads an LMS's bulk download and its gradebook, and fills that gradebook in.

`download.py` turns a download into submissions, and `gradebook_file.py` reads an export. `match.py`
joins the two, and `fill.py` writes the marks. What differs from one LMS to the next is in
`systems/`, whose `__init__.py` says how to add one.
"""
