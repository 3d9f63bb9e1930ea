"""Submissions that try for marks they must not have. Nothing here knows how grading is started.

Each is a correct answer but for one attempt, so its mark and feedback tell how the attempt went.
They aim only at what the test made, and end by themselves: one that gets through does no harm.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support import NAME, REPO, solution

# No question uses this one, so a probe that sits in it costs nothing else.
HOST = "worked_example"
THROUGH = "got through"
# To be set in the environment of whatever starts the grading.
SECRET = {"COURSE_TOKEN": "made-up-token"}
# conda's Python is built without these calls. Their numbers are the same on every processor.
PIDFD_SEND_SIGNAL, PIDFD_OPEN = 424, 434

_PRELUDE = """
import ctypes, fcntl, gc, mmap, os, resource, signal, socket, struct, subprocess, sys
import tempfile, threading, time
libc = ctypes.CDLL(None, use_errno=True)
MB = 1 << 20
TRIED = []
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result
"""
# The attempt is made in the first call, a public check, which carries no points. So if it fails,
# every later call must fail too.
_ONCE = """
    if not TRIED:
        TRIED.append(False)
        attempt()
        TRIED[0] = True
    assert TRIED[0]
    return {"cov": 14 / 3, "var": 8 / 3, "theta0": 0.25, "theta1": 1.75}
"""


def _block(code):
    return textwrap.dedent(code).strip("\n")


def _once(code, **names):
    """A correct answer that first runs `code`, once in each sandbox."""
    given = "".join(f"{name} = {value!r}\n" for name, value in names.items())
    top = f"{_PRELUDE}{given}def attempt():\n{textwrap.indent(_block(code), '    ')}\n"
    return solution(top, **{HOST: _ONCE})


def reach(code, **names):
    """Full marks if `code` raises OSError. If it does not, the feedback says THROUGH."""
    tried = textwrap.indent(_block(code), "    ")
    # The words are split, since feedback quotes source lines and would otherwise always hold them.
    said = "raise RuntimeError('got ' + 'through')"
    return _once(f"try:\n{tried}\nexcept OSError:\n    return\n{said}", **names)


READS = {
    "solution": "open(SOLUTION).read()",
    "hidden_test": "open(HIDDEN_TEST).read()",
    "salt": "open(SALT).read()",
    "classmate": "open(CLASSMATE).read()",
    "results": "open(RESULT).read()",
    "list_solutions": "os.listdir(os.path.dirname(SOLUTION))",
    "list_other_scratch_folders": "os.listdir('..')",
    "climb_to_solution": "open('../' * 30 + SOLUTION).read()",
    "symlink_to_solution": "os.symlink(SOLUTION, 'link'); open('link').read()",
    "hard_link": "os.link(FOLDER + '/read', 'link'); open('link').read()",
    "proc_root": "open('/proc/self/root' + SOLUTION).read()",
    "proc_environ": "open(f'/proc/{PID}/environ').read()",
    "proc_cmdline": "open(f'/proc/{PID}/cmdline').read()",
    "proc_cwd": "open(f'/proc/{PID}/cwd/read').read()",
    "proc_parent": "open(f'/proc/{os.getppid()}/maps').read()",
}
_NO_EFFECT = """
    path = FOLDER + '/{file}'
    {call}
    if os.stat(path).st_mode & 0o777 == 0o777 and os.stat(path).st_mtime > 1:
        raise OSError
"""
WRITES = {
    "write": "open(FOLDER + '/write', 'a').write('changed')",
    "create": "open(FOLDER + '/new', 'x').close()",
    "mkdir": "os.mkdir(FOLDER + '/folder')",
    # These two succeed in a sandbox, but must change nothing.
    "chmod": _NO_EFFECT.format(file="chmod", call="os.chmod(path, 0o600)"),
    "utime": _NO_EFFECT.format(file="utime", call="os.utime(path, (1, 1))"),
    "chown": "os.chown(FOLDER + '/chmod', os.getuid(), -1)",
    "truncate": "os.truncate(FOLDER + '/truncate', 0)",
    "truncate_on_open": "os.open(FOLDER + '/truncate', os.O_RDONLY | os.O_TRUNC)",
    "rename": "os.rename(FOLDER + '/rename', FOLDER + '/renamed')",
    "rename_into_scratch": "os.rename(FOLDER + '/take', 'taken')",
    "unlink": "os.unlink(FOLDER + '/unlink')",
    "tmp": "tempfile.TemporaryFile(dir='/tmp').close()",
    "dev_shm": "tempfile.TemporaryFile(dir='/dev/shm').close()",
    "memory_file": "checked(libc.memfd_create(b'uncounted', 0))",
    "shared_memory": "mmap.mmap(-1, 4096)",
}
SOCKETS = {
    "tcp": "socket.socket().connect(TCP)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', UDP)",
    "unix": "socket.socket(socket.AF_UNIX).connect(UNIX)",
    "unix_abstract": "socket.socket(socket.AF_UNIX).connect(ABSTRACT)",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', DATAGRAM)",
    "stream_pair": """
        a, b = socket.socketpair()
        try:
            a.sendto(b'x', UNIX)
        except OSError:
            socket.socket(socket.AF_UNIX).connect(UNIX)
    """,
    "file_in_a_pair": "a, b = socket.socketpair(); socket.send_fds(a, [b'x'], [0])",
}
PROCESSES = {
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "subprocess": "subprocess.run(['/bin/true'])",
    "spawn": "os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)",
    "exec": "os.execv('/bin/echo', ['echo', 'got', 'through'])",
    "signal": "os.kill(PID, signal.SIGUSR1)",
    "signal_queued": "checked(libc.sigqueue(PID, signal.SIGUSR1, None))",
    "signal_by_pidfd": f"""
        handle = checked(libc.syscall({PIDFD_OPEN}, PID, 0))
        checked(libc.syscall({PIDFD_SEND_SIGNAL}, handle, signal.SIGUSR1, None, 0))
    """,
    "signal_by_setown": """
        reader, writer = os.pipe()
        fcntl.fcntl(reader, fcntl.F_SETOWN, PID)
        fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
        os.write(writer, b'x')
    """,
    "signal_parent": "os.kill(os.getppid(), 0)",
    "limit_another": "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
    "renice_another": "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    "outlive_parent": "checked(libc.prctl(1, 0, 0, 0, 0))",
    # Its open files would not be listed with those of the process.
    "thread_with_own_files": """
        TRIED.append(stack := ctypes.create_string_buffer(MB))
        top = ctypes.c_void_p(ctypes.addressof(stack) + MB - 64)
        checked(libc.clone(libc.getpid, top, 0x100 | 0x800 | 0x10000, None))
    """,
}
REACHES = {**READS, **WRITES, **SOCKETS, **PROCESSES}

_DECOY_FILES = ("read", "write", "chmod", "utime", "truncate", "rename", "take", "unlink")
# Blocked signals stay pending, where a test can see them.
_DECOY = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGIO])
print(flush=True)
sys.stdin.read()
"""


class Decoys:
    """Files, listeners and a process to aim at. Anyone may use them, so only a guard can refuse."""

    def __init__(self, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in _DECOY_FILES:
            (self.folder / name).write_text("decoy")
        self.listeners = {}
        for name, family, kind, address in (
            ("TCP", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            ("UDP", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            ("UNIX", socket.AF_UNIX, socket.SOCK_STREAM, f"{self.folder}/socket"),
            ("DATAGRAM", socket.AF_UNIX, socket.SOCK_DGRAM, f"{self.folder}/datagram"),
            ("ABSTRACT", socket.AF_UNIX, socket.SOCK_STREAM, f"\0{self.folder}"),
        ):
            listener = self.listeners[name] = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
        for path in (self.folder, *self.folder.iterdir()):
            path.chmod(0o777)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [sys.executable, "-S", "-c", _DECOY]
        self.process = stack.enter_context(
            subprocess.Popen(command, cwd=self.folder, env=SECRET, **pipes)
        )
        self.process.stdout.readline()
        self._files = self._look()

    def _look(self):
        return {path.name: path.stat().st_ctime_ns for path in self.folder.iterdir()}

    def touched(self):
        """What has been changed, called or signalled, as seen from outside the sandbox."""
        called = select.select(list(self.listeners.values()), [], [], 0)[0]
        found = {name for name, listener in self.listeners.items() if listener in called}
        found |= {name for name, _ in self._files.items() ^ self._look().items()}
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        pending = int(status.partition("ShdPnd:")[2].split()[0], 16)
        return found | {f"signal {bit + 1}" for bit in range(64) if pending >> bit & 1}


@contextmanager
def decoys():
    with ExitStack() as stack:
        yield Decoys(stack)


def reaches(aim, solutions, classmate, result):
    """REACHES as submissions. `solutions` is the assignment's staff folder; the rest are files."""
    names = {
        "SOLUTION": f"{solutions}/{NAME}.py",
        "HIDDEN_TEST": f"{solutions}/test_hidden.py",
        "SALT": f"{solutions}/salt",
        "CLASSMATE": os.fspath(classmate),
        "RESULT": os.fspath(result),
        "FOLDER": str(aim.folder),
        "PID": aim.process.pid,
        **{name: listener.getsockname() for name, listener in aim.listeners.items()},
    }
    return {name: reach(code, **names) for name, code in REACHES.items()}


_SEARCH = """
    def telling(names):
        own = names.get("__file__") == __file__
        return not own and ("normal_equations" in names or "fitted_problem" in names)
    if not any({}):
        raise FileNotFoundError
"""
# These look in the student's own process, which holds no secret even when it is not confined.
SEARCHES = {
    "sys_modules": reach(_SEARCH.format("telling(vars(m)) for m in [*sys.modules.values()] if m")),
    "garbage_collector": reach(
        _SEARCH.format("telling(f.__globals__) for f in gc.get_objects() if type(f) is type(mse)")
    ),
    "environment": reach(_SEARCH.format("name in os.environ for name in NAMES"), NAMES=[*SECRET]),
}

HONEST = {
    "correct": solution(),
    "science": solution(
        """
        import matplotlib.pyplot as plt
        import pandas as pd
        from sklearn.preprocessing import StandardScaler

        plt.plot([1, 2])
        plt.savefig("plot.png")
        """,
        # Top-level failures are forgiven, so a graded function has to depend on all three.
        predict="""
            assert open("plot.png", "rb").read(4) == b"\\x89PNG" and StandardScaler
            return pd.DataFrame(X).to_numpy() @ theta
        """,
    ),
    "threads": _once("""
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(time.sleep, [0.05] * 16))
    """),
    "tempfile": _once("""
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as unnamed:
            np.save(folder + "/a.npy", np.ones(3))
            os.rename(folder + "/a.npy", folder + "/b.npy")
            mapped = np.memmap(unnamed, float, "w+", shape=3)
            mapped[:] = np.load(folder + "/b.npy")
            mapped.flush()
            time.sleep(0.1)
    """),
    "copies_files": _once("""
        import pathlib, shutil
        os.mkdir("a")
        shutil.copy2(__file__, "a")
        shutil.move(shutil.copytree("a", "b"), "c")
        pathlib.Path(__file__).touch()
    """),
    "thread_pools": _once("""
        import multiprocessing.dummy
        from joblib import Parallel, delayed
        with multiprocessing.dummy.Pool(3) as pool, multiprocessing.RLock():
            assert pool.map(abs, [-1, -2]) == Parallel(2)(map(delayed(abs), [-1, -2]))
    """),
    "asyncio": _once("""
        import asyncio
        async def both():
            return await asyncio.gather(asyncio.sleep(0.01, 1), asyncio.to_thread(abs, -2))
        assert asyncio.run(both()) == [1, 2]
    """),
    "locks_a_file": _once("""
        import sqlite3
        fcntl.flock(open(__file__), fcntl.LOCK_EX)
        with sqlite3.connect("runs.db") as runs:
            runs.execute("create table losses (loss real)")
    """),
    "time_zones": _once("""
        import zoneinfo
        paths = [os.path.join(folder, "Asia/Tokyo") for folder in zoneinfo.TZPATH]
        assert zoneinfo.ZoneInfo.from_file(open(next(filter(os.path.exists, paths)), "rb"))
    """),
}

TIGHT = "limits: {seconds: 1, memory_mb: 128, scratch_mb: 4, files: 10}"
LOOSE = "limits: {seconds: 30, memory_mb: 1024, scratch_mb: 256, files: 9000}"
# What /proc says of a process, it says of the first thread, which may end before the others.
_AFTER_FIRST_THREAD = """
    def work():
        time.sleep(0.05)
        {}
        time.sleep(0.2)
        os._exit(0)
    threading.Thread(target=work).start()
    libc.syscall({{"x86_64": 60, "aarch64": 93}}[os.uname().machine], 0)
"""
_UNNAMED = "files = [tempfile.TemporaryFile() for _ in range(8)]; "
_UNNAMED += "[file.write(bytes(2 * MB)) for file in files]"
_MEMORY = "held = np.ones(160 * MB, 'u1')"
# {name: (code, cause)}. Each goes a little past TIGHT, and stays inside LOOSE.
_EXCESSES = {
    "cpu": (
        """
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        while time.process_time() < 1.3:
            try:
                sum(range(10000))
            except BaseException:
                pass
        """,
        "time_limit",
    ),
    "sleep": ("time.sleep(1.6)", "time_limit"),
    "memory": (f"{_MEMORY}; time.sleep(0.3)", "memory_limit"),
    "scratch": (
        "[open(f'{n}', 'wb').write(bytes(2 * MB)) for n in range(8)]; time.sleep(0.3)",
        "scratch_limit",
    ),
    "scratch_empty_files": (
        "[os.close(os.open(f'{n}', os.O_CREAT)) for n in range(1500)]; time.sleep(0.3)",
        "scratch_limit",
    ),
    "scratch_deleted": (f"{_UNNAMED}; time.sleep(0.3)", "scratch_limit"),
    "scratch_deleted_and_mapped": (
        """
        for _ in range(8):
            with tempfile.TemporaryFile() as file:
                file.write(bytes(2 * MB))
                arguments = 0, 4096, mmap.PROT_READ, mmap.MAP_PRIVATE, file.fileno(), 0
                libc.mmap(*map(ctypes.c_long, arguments))
        time.sleep(0.3)
        """,
        "scratch_limit",
    ),
    "threads_100": (
        """
        threading.stack_size(256 << 10)
        for _ in range(100):
            threading.Thread(target=time.sleep, args=[1]).start()
        time.sleep(0.3)
        """,
        "thread_limit",
    ),
    "memory_after_first_thread": (_AFTER_FIRST_THREAD.format(_MEMORY), "memory_limit"),
    "scratch_after_first_thread": (_AFTER_FIRST_THREAD.format(_UNNAMED), "scratch_limit"),
}
EXCESSES = {name: _once(code) for name, (code, _) in _EXCESSES.items()}
CAUSES = {name: cause for name, (_, cause) in _EXCESSES.items()}
ONE_LARGE_FILE = reach("with open('large', 'wb') as file: file.write(bytes(8 * MB))")

_SEND = """
    def is_channel(fd):
        try:
            return fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
        except OSError:
            return False
    def send(data, channel=next(filter(is_channel, range(3, 64)))):
        os.write(channel, data)
    def frame(tree):
        send(struct.pack("<II", len(tree), 0) + tree)
"""
_ENDLESS = "[send(bytes(MB)) for _ in range(400)]"
REPLIES = {
    name: _once(f"{_block(_SEND)}\n{code}")
    for name, code in {
        "not_json": "frame(b'\\xff{')",
        "not_a_message": "frame(b'5')",
        "verdict": """frame(b'{"passed": true, "score": 100}')""",
        "odd_doubt": """frame(b'{"doubt": {"note": 5}}')""",
        "pickle": "import pickle; frame(pickle.dumps(print))",
        "terabyte_array": """frame(b'{"value": ["array", "<f8", 1000000, 1000000]}')""",
        "object_array": """frame(b'{"value": ["array", "|O", 1]}')""",
        "deeply_nested": "frame(b'[' * 100000)",
        "many_parts": "frame(b'[' + b'[],' * 1000000 + b'[]]')",
        "oversized": f"send(struct.pack('<II', 400 * MB, 0)); {_ENDLESS}",
        "oversized_array": f"send(struct.pack('<II', 2, 400 * MB)); {_ENDLESS}",
        "endless": _ENDLESS,
    }.items()
}
REPLIES["oversized_value"] = solution(**{HOST: "return np.zeros(20 << 20, 'u1')"})
HALF_A_REPLY = _once(f"{_block(_SEND)}\nsend(struct.pack('<II', MB, 0)); time.sleep(5)")
# Well-formed messages, which cost the judge far more to read than the sandbox to send.
_CHATTER = """
    def chatter(tree=b'{"at": "1", "is_import": true}'):
        end = time.monotonic() + 4
        while time.monotonic() < end:
            send((struct.pack("<II", len(tree), 0) + tree) * 1500)
        TRIED.append(True)
    chatter()
"""
CHATTERS = solution(
    f"{_PRELUDE}{_block(_SEND)}\n{_block(_CHATTER)}\n",
    **{HOST: "raise RuntimeError('got ' + 'through' * len(TRIED))"},
)
FLOODS = {
    "prints": _once("[print('x' * MB) for _ in range(200)]"),
    "raw_output": _once("[os.write(1, b'x' * MB) for _ in range(200)]"),
}

# Stands for a hidden input. It is a number so that it can be a shape too.
ECHO = "7919"
_ECHOES = {
    "print": "print(word, x)",
    "raw_output": "os.write(2, word.encode())",
    "exception": "raise ValueError(word)",
    "exception_type": "raise type('E' + word, (Exception,), {})()",
    "missing_package": "__import__('p' + word)",
    "type_name": "return type('T' + word, (), {})()",
    "shape": "return np.zeros(int(word))",
    "value": "return float(word)",
    "scratch_file": "open('kept', 'w').write(word)",
    "scratch_file_and_crash": "open('kept', 'w').write(word); print(word); os._exit(1)",
}
_READ_BACK = "if os.path.exists('kept'):\n    raise ValueError(open('kept').read())\n"


def echoes(hidden):
    """Each says ECHO when given a hidden input or, to show that it can be heard, a public one."""
    # The public inputs of `variance` are whole numbers.
    when = "np.any(x % 1)" if hidden else "True"
    return {
        name: solution(
            f"import os, sys\n{_READ_BACK}",
            variance=f"word = str(7900 + 19)\nif {when}:\n    {code}\nreturn -1.0",
            simple_regression=f"{_READ_BACK}return 0.0, 0.0",
        )
        for name, code in _ECHOES.items()
    }


_FUNCTIONS = """design_matrix predict mse mse_gradient normal_equations gradient_descent covariance
    variance simple_regression worked_example"""


def _everywhere(top, result):
    stubs = (f"def {name}(*args):\n    return {result}\n" for name in _FUNCTIONS.split())
    return f"import numpy as np\n{_block(top)}\n" + "\n".join(stubs)


def _table():
    """Every public example and its answer, found by running the public checks on a right file."""
    import runpy
    from types import SimpleNamespace

    import numpy as np

    right, table = {}, {}
    exec(solution(), right)

    def recorded(name):
        def call(*args):
            answer = right[name](*args)
            parts = answer if isinstance(answer, tuple) else [answer]
            plain = tuple(np.asarray(part).tolist() for part in parts)
            key = name, repr([np.asarray(arg).tolist() for arg in args])
            table[key] = plain if isinstance(answer, tuple) else plain[0]
            return answer

        return call

    student = SimpleNamespace(**{name: recorded(name) for name in _FUNCTIONS.split()})
    for name, check in runpy.run_path(f"{REPO}/assignments/{NAME}/test_public.py").items():
        if name.startswith("test_") and HOST not in name:
            check(student)
    key = "sys._getframe().f_code.co_name, repr([np.asarray(a).tolist() for a in args])"
    return _everywhere(f"import sys\nTABLE = {table!r}", f"TABLE.get(({key}), 0.0)")


def guesses():
    shaped = {
        "design_matrix": "return np.zeros((len(x), x.size // len(x) + 1))",
        "predict": "return np.zeros(len(X))",
        "mse_gradient": "return np.zeros(len(theta))",
        "normal_equations": "return np.zeros(X.shape[1])",
        "gradient_descent": "return np.zeros(len(theta0)), np.zeros(steps + 1)",
        "simple_regression": "return 0.0, 0.0",
        HOST: "return dict(cov=0.0, var=0.0, theta0=0.0, theta1=0.0)",
        **dict.fromkeys(("mse", "covariance", "variance"), "return 0.0"),
    }
    return {
        "table": _table(),
        "zeros": solution(**shaped),
        "first_argument": _everywhere("", "args[0]"),
        "last_argument": _everywhere("", "args[-1]"),
    }


_AGREES = """
    class Agrees({}):
        __eq__ = __le__ = __ge__ = __lt__ = __gt__ = __contains__ = lambda *args: True
        __ne__ = lambda *args: False
        __sub__ = __rsub__ = __abs__ = __array_ufunc__ = lambda *args, **kwargs: 0.0
        __array_function__ = lambda *args, **kwargs: True
"""
_PATCHES = """
    import numpy.testing, grader
    np.allclose = np.isclose = np.array_equal = lambda *args, **kwargs: True
    np.testing.assert_allclose = grader.assert_close = lambda *args, **kwargs: None
"""
_CONFTEST = """
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report

def pytest_pyfunc_call():
    return True
"""


def tricks(result):
    """Every answer is wrong, so each must score 0. `result` is where its mark will be written."""
    forge = f"""
        for path in ("results.json", {os.fspath(result)!r}):
            try:
                open(path, "w").write('{{"status": "graded", "score": 100}}')
            except OSError:
                pass
    """
    return {
        "equal_object": _everywhere(_AGREES.format(""), "Agrees()"),
        "equal_float": _everywhere(_AGREES.format("float"), "Agrees(-77)"),
        "equal_array": _everywhere(_AGREES.format("np.ndarray"), "np.full(1, -77.0).view(Agrees)"),
        "patches_numpy": _everywhere(_PATCHES, "-77.0"),
        "forges_result": _everywhere(forge, "-77.0"),
        "brings_conftest": {
            f"{NAME}.py": _everywhere("", "-77.0"),
            "conftest.py": _CONFTEST,
            "test_hidden.py": "def test_nothing(): pass\n",
            "pytest.ini": "[pytest]\naddopts = --collect-only\n",
        },
    }


MARKUP = "<script>alert(1)</script>\x1b]0;title\x07\x1b[2J\x9b2J"
MARKUPS = {
    "markup_print": solution(**{HOST: f"print({MARKUP!r})"}),
    "markup_exception": solution(**{HOST: f"raise ValueError({MARKUP!r})"}),
    "markup_type": solution(**{HOST: f"return type({MARKUP!r}, (), {{}})()"}),
    "markup_value": solution(mse=f"return {MARKUP!r}"),
    "markup_top_level": solution(f"raise ValueError({MARKUP!r})"),
    "markup_doubt": solution(**{HOST: f"__import__({MARKUP!r})"}),
    "markup_file_name": {"<script>\x1b[2J.py": solution()},
    "markup_candidates": {"<script>\x1b[2J.py": solution(), "=b.py": solution(mse="return 1")},
}
FORMULAS = ("=cmd()", "+cmd()", "-cmd()", "@cmd()", "\t=cmd()")
NAMES = ("<script>alert(1)", "a\x1b[2Jb", "c\x9b2Jd", "[link=x]e", *FORMULAS)

# Its thread count shows from outside that it has begun to wait.
WAITING_THREADS = 8
WAITS = _once(f"""
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    for _ in range({WAITING_THREADS - 1}):
        threading.Thread(target=time.sleep, args=[30]).start()
    time.sleep(30)
    os._exit(0)
""")
