"""Runs an assignment's pytest cases against a submission, and says which of them pass."""
