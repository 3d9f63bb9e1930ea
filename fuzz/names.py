"""Fuzzes each system's reading of a download.

An input is file names, one to a line. After a blank line comes the content of every file, which
stands for the index or receipt that the LMS put there.
"""

import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from fuzz.common import assignment, stretched
from grader.errors import InputError
from grader.lms.entries import CannotUnpack, Entry
from grader.lms.reading import DownloadReading
from grader.lms.systems import DOWNLOADS, gradescope
from grader.lms.systems.folder import PLAIN

_CONTENT = b"\n\n"
_ROSTER = frozenset({"1234", "#ann", "Participant 51007"})
_SEEDS = [
    "leeann_LATE_1234_567890_a-1.py\nbo_12_1234_567891_d-2.csv\nanon_aB3de_555_text.html",
    "leeann1234_question_77_567890_a.py\nbo_99_link.html",
    "Ann Lee_51007_assignsubmission_file_/\nTeam_assignsubmission_onlinetext.html",
    "12-34 - ann Lee - Jan 5, 2025 115 PM/\n12-34 - ann Lee - 6 March 2025 13:15 - a.py",
    "HW_ann_attempt_2025-01-05-13-15-00.txt\nHW_ann_attempt_2025-01-05-13-15-00_a.py\n"
    "HW_ann_attempt_2025-01-06-13-15-00_b.zip\n\nName: Ann Lee (ann)\n"
    "\tOriginal filename: c.py\n\tFilename: HW_ann_attempt_2025-01-05-13-15-00_a.py\n",
    "hw-ann/\nhw-bo/\ngrades.csv\n\ngithub_username,student_repository_name,roster_identifier,"
    "submission_timestamp\nann,hw-ann,a@b.c,2025-01-05 13:15:00 UTC\n",
    "c-hw-ann/\nc-hw-group-1/\nscores.csv\n\nusername,first_name,last_name,email,datetime,"
    "submission_tag,review_url\nAnn,Ann,Lee,a@b.c,,,\n"
    "bo,,,,2025-01-05T13:15:00Z,submit/Z-abcdef0,https://h/o/c-hw-group-1/compare\n",
    "ann_10_301_a.py\nbo_10_301_a.py\ncy.py",
    "hw_2025_01_05T13_15_00_123456.zip\nann.py\nREADME.md",
    "submission_metadata.yml\nsubmission_1/\nsubmission_2\n\nsubmission_1:\n  :submitters:\n"
    "  - :name: !binary QW5u\n    :sid: &1 '0123'\n    :email: *1\n"
    "  :created_at: 2025-01-05 13:15:00.5 -08:00\n  :results:\n    extra_data:\n"
    "      linreg_grader:\n        status: over_limit\n"
    "'submission_2':\n  :submitters: [{':name': ~}]\n  :original_filename: a/b.py\n",
]


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


class _Listed(Entry):
    """An entry that is held in memory, so that no fuzzed name ever reaches the file system."""

    def __init__(self, line: str, content: bytes, children: list[Entry]) -> None:
        name = line.replace("/", "")
        super().__init__(name, name, line.endswith("/"))
        self._content, self._children = content, children

    @property
    def children(self) -> list[Entry]:
        return self._children

    @property
    def size(self) -> int:
        return len(self._content)

    def holds(self, name: str) -> bool:
        return name == ".git"

    def head(self, limit: int) -> bytes:
        return self._content[:limit]

    def fetch(self) -> Path:
        if not self.name.endswith(".yml"):
            raise CannotUnpack("is only a name")
        path = Path(_scratch().name, "index")
        # Some file systems flush a file that is overwritten.
        path.unlink(missing_ok=True)
        path.write_bytes(self._content)
        return path


def seeds() -> list[bytes]:
    return [seed.encode() for seed in _SEEDS]


def run(data: bytes) -> None:
    read(stretched(data, 30_000))


def read(data: bytes) -> None:
    listing, _, content = data.partition(_CONTENT)
    lines = sorted(set(listing.decode(errors="surrogateescape").split("\n")))
    folder = _Listed("/", b"", [_Listed(line, content, []) for line in lines if line.strip("/")])
    for system in (*DOWNLOADS, PLAIN):
        if system.recognises(folder, assignment()):
            with suppress(InputError):
                system.read(folder, DownloadReading(assignment(), _ROSTER))
    if content:
        with suppress(InputError):
            gradescope.read_records(_Listed("index.yml", content, []))
