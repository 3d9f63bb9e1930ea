"""Chooses how student code is confined on this machine, and what it may read.

Start at `routes.py`. Where there is no Landlock, `jail.py` builds a root folder for the sandboxes.
Each sandbox applies the choice to itself, in `sandbox/confine/`.
"""
