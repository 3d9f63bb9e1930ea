"""Makes what leaves the course's repository: the students' handout, and the zip for Otter.

    handout.py           `grader handout`: the students' folder or zip
    handout_notebook.py  the notebook in it, whose set-up cell is first_cell.py.in
    answers.py           refuses to publish a file that holds an answer
    bundle.py            the engine's wheel and the zip writer, which Gradescope's zip uses too
    otter_files.py       the files that Otter reads: a handout's tests/, and the autograder zip
    otter_feedback.py    our feedback as Otter's result, in a notebook and under `otter run`
    otter_plugin.py      what `otter run` loads; existing zips name this module

Only the last two import Otter, so making a handout or a zip does not need it.
"""
