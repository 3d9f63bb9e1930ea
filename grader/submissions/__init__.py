"""From the files that one student handed in to the one that is graded.

Nothing here parses Python: hostile source can crash a parser, so that is left to the sandbox.
"""
