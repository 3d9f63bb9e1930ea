"""Notices when the student's code calls a function that the question forbids."""
