"""Starts the processes that grading uses, talks to them, and holds them to their limits."""
