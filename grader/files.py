"""Writes files so that no reader, and no crash, ever leaves one half written."""

import os
from pathlib import Path

# Matches the drafts that a killed command leaves behind.
DRAFTS = ".*.grader-part"


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def write_atomically(path: Path, content: str | bytes, sync: bool = False) -> None:
    """Write a draft beside the file, and then rename it into place."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.grader-part")
    try:
        with draft.open("wb") as file:
            file.write(as_bytes(content))
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_durably(path: Path, content: str | bytes) -> None:
    """For what a person handed us: once this returns, it outlasts a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content, sync=True)
    # Windows cannot open a folder, and its file systems journal the rename themselves.
    for folder in (path.parent, path.parent.parent) if os.name == "posix" else ():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_if_there(path: Path) -> bytes:
    """The file's bytes, or none if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
