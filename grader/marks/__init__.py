"""Turns what was found into marks: points, the staff's overrides and the late penalty."""
