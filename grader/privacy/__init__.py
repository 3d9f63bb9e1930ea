"""Keeps answers, hidden tests and marks out of the files that students are given."""
