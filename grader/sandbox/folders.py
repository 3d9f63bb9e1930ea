"""The folder that a sandbox works in: what lies inside it, and removing it afterwards."""

import os
import shutil


def is_inside(path: str, folder: str) -> bool:
    """Whether an absolute path is this folder, or lies under it."""
    return (path + os.sep).startswith(folder + os.sep)


def remove(folder: str) -> None:
    """Remove a folder, whatever the student's code has done in it."""
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        # `rmtree` fails on folders without permissions, or nested deeper than Python's stack.
        if os.name == "posix":
            import subprocess

            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, "--", folder], capture_output=True, check=False)
