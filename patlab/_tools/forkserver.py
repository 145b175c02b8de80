"""Starting kernels quickly, as forks of a process that has imported the libraries already.

That process is this file, run as a script. It never runs a cell, so a kernel inherits nothing
from an earlier one. It does not import patlab, whose modules look for the kernel as they load.
multiprocessing's fork server would not do: its children get the caller's import path, main module
and start method, and a cell would notice each of them.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import psutil

AVAILABLE = sys.platform == "linux"  # Windows has no fork, and macOS's libraries do not survive it
TOKEN = "PATLAB_KERNEL"  # the environment variable that marks a kernel and all that it starts
LIBRARIES = """
    ipykernel.kernelapp ipykernel.debugger IPython.core.completerlib numpy.random pandas
    scipy.stats matplotlib.pyplot matplotlib.backends.backend_agg
    sklearn.datasets sklearn.model_selection sklearn.pipeline
""".split()  # noqa: SIM905


class ForkServer:
    """The server starts when it is first needed, and ends with this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start_kernel(self, command: list[str], folder: Path, environment: dict[str, str]) -> int:
        """Do what `python -m ipykernel_launcher ...` does, and return the process's id."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._connection, theirs = Pipe()
                with theirs:
                    self._process = subprocess.Popen(
                        [sys.executable, __file__],
                        cwd="/",
                        env=environment | {TOKEN: "-" * len(environment[TOKEN])},
                        stdin=theirs.fileno(),
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        start_new_session=True,
                    )
            try:
                self._connection.send((command, folder.absolute(), environment))
                return self._connection.recv()
            except BaseException:  # or the next request would get this one's reply
                self._connection.close()
                self._process.wait()
                raise


def _import_libraries() -> None:
    """Import them, and leave them as they are when a kernel has imported them."""
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    for name in LIBRARIES:
        with contextlib.suppress(Exception):  # the cell that needs it will show the error
            importlib.import_module(name)
    if pandas := sys.modules.get("pandas"):
        pandas.set_option("display.max_columns", 20)  # it took this process for a terminal
    gc.freeze()  # or each kernel's garbage collector would visit, and so copy, all of them


def _serve() -> tuple[list[str], Path, dict[str, str]]:
    """Fork for each request. Only a fork returns, with its request."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # a kernel that ends leaves no zombie
    with Connection(os.dup(0)) as connection, contextlib.suppress(EOFError, ConnectionError):
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        while True:
            request = connection.recv()
            if not (pid := os.fork()):
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return request
            connection.send(pid)
    for process in psutil.Process().children(recursive=True):  # the caller has ended
        with contextlib.suppress(psutil.Error):
            process.kill()
    os._exit(0)


def _become_kernel(command: list[str], folder: Path, environment: dict[str, str]) -> None:
    os.setsid()
    os.chdir(folder)
    if Path("matplotlibrc").exists() or any(p.stem in sys.modules for p in Path().glob("*.py")):
        os.execve(command[0], command, environment)  # that file would change what is imported

    # Other processes see the environment that the server started with, so overwrite its token.
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    ctypes.memmove(getenv(TOKEN.encode()), environment[TOKEN].encode(), len(os.environ[TOKEN]))
    os.environ.update(environment)
    tempfile.tempdir = None
    importlib.import_module("numpy.random").seed()  # Python's own generator does this by itself

    sys.argv = command[2:]
    importlib.import_module("ipykernel.kernelapp").launch_new_instance()


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # this file's folder
    inherited = set(os.environ)  # as against the variables that the libraries set
    _import_libraries()
    command, folder, environment = _serve()
    for name in inherited - environment.keys():
        del os.environ[name]
    _become_kernel(command, folder, environment)
