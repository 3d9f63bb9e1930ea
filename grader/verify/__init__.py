"""Tries an assignment's suites, to show their author that they are right and fair."""
