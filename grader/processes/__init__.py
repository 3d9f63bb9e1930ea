"""Starts the processes that grading uses, talks to them, and holds them to their limits.

Start at `session.py`, which is one submission's sandbox as the judge sees it. A session gets its
process from a launcher: `fork_server.py` on Linux, and `plain_child.py` elsewhere. `pool.py` keeps
a launcher for each job, and `forks.py` gives each judge a process of its own.
"""
