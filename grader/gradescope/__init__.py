"""Grading on Gradescope: the autograder zip, and what runs inside its container.

autograder_zip.py  makes the zip, with the scripts and pinned packages in files/
rehearsal.py       `grader rehearse`: runs the zip's scripts on this machine
__main__.py        what those scripts start: grades one submission
metadata.py        reads who submitted, when, and their earlier attempts
results_json.py    lays out the result
"""
