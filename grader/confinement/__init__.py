"""Chooses how student code is confined on this machine, and what it may read.

Each sandbox applies that choice to itself, in `sandbox/confine/`.
"""
