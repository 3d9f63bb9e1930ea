"""The system calls that student code may make. Any other raises OSError in that code."""

import errno
import fcntl
import mmap
import os
import socket
import struct
import termios

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync umask
    brk munmap mremap mprotect msync madvise mbind get_mempolicy membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    alarm setitimer getitimer pause poll ppoll select pselect6
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid gettid getppid getuid geteuid getgid getegid getgroups getrlimit
    getrandom uname sysinfo exit exit_group
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    sendto recvfrom shutdown getsockname getpeername
"""
# Landlock does not confine these, and `shutil.copy` and file locks need them. So they succeed and
# do nothing: a sandbox is one process, and has no other to lock out.
_WITHOUT_EFFECT = "chmod fchmod fchmodat fchmodat2 utime utimes futimesat utimensat flock"
# `shutil.copy2` goes on if the file system has no extended attributes.
_UNSUPPORTED = "listxattr llistxattr flistxattr"
# `Path.copy` tries this `ioctl`, then `copy_file_range`. It goes on to `sendfile` only if they fail
# as they do between two file systems.
_FICLONE = 0x40049409
# The low bits of a socket's type. The rest are flags.
_SOCKET_KIND = 0xF
# F_SETOWN is left out: it would send signals to any process of the same user.
_FCNTLS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
_IOCTLS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS, termios.TIOCGWINSZ)
# CLONE_THREAD and CLONE_FILES. Every thread must share the process's descriptors, since that is
# where the judge looks for deleted files that still take up room.
_THREAD = 0x10000 | 0x400
# Larger than any process id. It stands for the sandbox's own, so one compiled filter serves all.
_SELF = 0x5E1F5E1F


def compile_filter() -> bytes:
    """The seccomp filter, which `for_this_process` must complete before it is installed."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def masked(argument: int, mask: int, value: int) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in _ALLOWED.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before its third version Landlock lets O_RDONLY | O_TRUNC empty a read-only file.
        allow(name, masked(flags, os.O_TRUNC, 0))
        allow(name, masked(flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, masked(flags, os.O_ACCMODE, os.O_RDWR))
    # A mapping may be shared or anonymous, but not both: such memory can be held without being
    # counted as the process's own.
    allow("mmap", masked(3, mmap.MAP_SHARED, 0))
    allow("mmap", masked(3, mmap.MAP_ANONYMOUS, 0))
    for name, commands in (("fcntl", _FCNTLS), ("ioctl", _IOCTLS)):
        for command in commands:
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command), action=seccomp.ERRNO(0))
    allow("ioctl", seccomp.Arg(1, seccomp.EQ, _FICLONE), action=seccomp.ERRNO(errno.EXDEV))
    allow("copy_file_range", action=seccomp.ERRNO(errno.EXDEV))
    for name in ("kill", "tgkill"):
        allow(name, seccomp.Arg(0, seccomp.EQ, _SELF))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", masked(0, _THREAD, _THREAD))
    # A filter cannot read clone3's flags. On ENOSYS the C library starts threads with clone.
    allow("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    # asyncio wakes itself through a pair of sockets. Only a stream pair is allowed, since a
    # datagram socket could send to any address. `sendmsg` is not allowed, so no open file can be
    # hidden from the judge inside a socket.
    unix = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    allow("socketpair", unix, masked(1, _SOCKET_KIND, socket.SOCK_STREAM))
    for names, answer in ((_WITHOUT_EFFECT, 0), (_UNSUPPORTED, errno.ENOTSUP)):
        for name in names.split():
            allow(name, action=seccomp.ERRNO(answer))
    reader, writer = os.pipe()
    with open(reader, "rb") as program:
        with open(writer, "wb") as file:
            rules.export_bpf(file)
        return program.read()


def for_this_process(program: bytes) -> bytes:
    """The filter with this process's id in place of `_SELF`, so that it may signal only itself."""
    return program.replace(struct.pack("I", _SELF), struct.pack("I", os.getpid()))
