"""Lets `python -m grader` run the `grader` command."""

from grader.cli import main

main()
