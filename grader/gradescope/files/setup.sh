#!/usr/bin/env bash
# Runs once, while Gradescope builds the image. Nothing after it needs the network.
# Gradescope starts this through `bash`, so options on the first line would be ignored.
set -euo pipefail
root="$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd)"
python="${AUTOGRADER_PYTHON:-python3}"

if ! "$python" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-venv libseccomp2
fi

# An environment of our own: Gradescope's runner depends on the packages of the system's Python.
"$python" -m venv "$root/venv"
cd "$root/source"
"$root/venv/bin/python" -m pip install --no-cache-dir -r requirements.txt -c constraints.txt ./*.whl
chmod go-rwx "$root/source"

mkdir -p "$root/results"
cp "$root/source/unfinished.json" "$root/results/results.json"
# Builds the jail and grades the reference, so that a fault fails the build and not a student.
AUTOGRADER_ROOT="$root" "$root/venv/bin/python" -I -m grader.gradescope prepare
