"""The systems whose downloads and gradebooks can be read, one file for each.

To add one, start from `otter.py`, the shortest. `brightspace.py` shows a gradebook too. Write:

1. `_recognises_download(folder, assignment)`: whether a folder is the top of its bulk download.
   The folder is an `Entry` (`lms/entries.py`), whether it is on disk or in a zip.
2. `_read_download(folder, reading)`: call `reading.add` with each student's `Submission`
   (`submissions/model.py`, with the kinds of id) and files, or `reading.add_attempts` if the
   download holds every attempt. Files that you leave out are reported as unused, and
   `reading.skip` gives the reason. A new spelling of dates goes in `course/times.py`.
3. For a gradebook, `_recognises_gradebook(headings)`, `_read_gradebook(table)` and
   `GRADEBOOK = GradebookFormat(...)`, whose fields are explained in `lms/gradebook.py`.
4. `DOWNLOAD = DownloadFormat(...)`, whose fields are explained in `lms/reading.py`.

Then import the file here, and add its `DOWNLOAD` to `DOWNLOADS`. That is all that grading needs.
Afterwards:

- Test it with a made-up download in `tests/helpers/downloads.py`, and an export in `gradebooks.py`.
- Name it for users in the README, in `docs/lms.md` and, if it has a gradebook, in
  `gradebook_file._EXPECTED`.
- Keep its files out of handouts, in `privacy/student_data.py`: add to `_EXPORTS` the headings that
  only this system writes, and to `_DOWNLOADED` the names that it gives to students' files.
"""

from grader.lms.systems import (
    blackboard,
    brightspace,
    canvas,
    classroom,
    classroom50,
    folder,
    gradescope,
    moodle,
    otter,
)

# The first that recognises a folder reads it, so the most distinctive file names come first: a
# Moodle or a Blackboard name can also be read as Canvas's.
DOWNLOADS = (
    gradescope.DOWNLOAD,
    moodle.DOWNLOAD,
    blackboard.DOWNLOAD,
    brightspace.DOWNLOAD,
    folder.NUMBERED,
    canvas.DOWNLOAD,
    classroom50.DOWNLOAD,
    classroom.DOWNLOAD,
    otter.DOWNLOAD,
)

# The first that recognises a header reads the table. These two go ahead of the rest, since their
# exports may also have the headings by which Moodle's or Blackboard's are known.
_TRIED_FIRST = (canvas.GRADEBOOK, brightspace.GRADEBOOK)
GRADEBOOKS = _TRIED_FIRST + tuple(
    each.gradebook for each in DOWNLOADS if each.gradebook and each.gradebook not in _TRIED_FIRST
)
