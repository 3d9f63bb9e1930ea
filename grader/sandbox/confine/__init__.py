"""Takes away a sandbox's access to the machine, before any of the student's code runs.

Start at `Confinement.apply` in `shut_in.py`, which is the steps in order. The trusted side chooses
the route, in `grader/confinement/`. docs/security.md says what is guaranteed.

    kernel.py      makes the Linux calls that Python does not wrap, such as Landlock's
    syscalls.py    lists the system calls that are allowed, and compiles them into a seccomp filter
    semaphores.py  gives `multiprocessing` locks that work in a sandbox
    refusals.py    reports the calls that the kernel will refuse, so that a person can be asked
"""
