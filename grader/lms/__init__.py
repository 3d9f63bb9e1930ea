"""Reads an LMS's bulk download and its gradebook, and fills that gradebook in."""
