"""Mending a known mistake never lowers the total, unless it was hiding another."""

import json
import subprocess
import sys

import pytest
from support import ASSIGNMENTS, REPO


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_removing_one_mistake_never_lowers_the_total(name):
    command = [sys.executable, REPO / "tests" / "helpers" / "combining.py", name, "5"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["lowered"] == []
    # Otherwise the files drawn would try neither rule.
    assert report["carried"] and report["waived"]
