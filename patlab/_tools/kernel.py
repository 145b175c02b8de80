"""One Python kernel in a process of its own, under limits of time, memory and output."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

import nbformat
import psutil
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.connect import write_connection_file
from jupyter_client.launcher import launch_kernel

from patlab._core.errors import UserError
from patlab._tools import forkserver
from patlab._tools.forkserver import TOKEN
from patlab._tools.outputs import OutputArea
from patlab._tools.sandbox import MAX_SCRATCH, Sandbox

MAX_OUTPUT = 20 * 2**20  # characters from one cell
POLL = 0.1  # seconds between looks at the limits
NOT_INHERITED = ("MPLBACKEND", "JPY_PARENT_PID")
FORK_SERVER = forkserver.ForkServer()


@dataclass
class Result:
    """What running one cell gave."""

    outputs: list[Any] = field(default_factory=list)  # as shown; a later cell may update them
    sent: list[Any] = field(default_factory=list)  # as they came, with none cleared or updated
    error: Any = None  # the error output, if the cell raised
    stopped: str = ""  # why the kernel had to be replaced, if it had to

    @property
    def fault(self) -> str:
        """What went wrong, or ""."""
        if self.stopped or not self.error:
            return self.stopped
        return f"{self.error.ename}: {self.error.evalue}".removesuffix(": ")

    def text(self, stream: str) -> str:
        """All that the cell wrote to "stdout" or "stderr"."""
        return "".join(output.text for output in self.outputs if output.get("name") == stream)


class Kernel:
    """A kernel of this very Python, whatever kernels and profiles the user has installed."""

    def __init__(self, folder: Path, sandbox: Sandbox | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="patlab-", ignore_cleanup_errors=True)
        self._token = uuid.uuid4().hex
        self._displays: dict[str, list[Any]] = {}
        self._client: Any = None
        self._launched: subprocess.Popen[bytes] | None = None
        self._process: Any = None
        try:
            self._start(folder, Path(self._scratch.name), sandbox)
            self._connect()
        except BaseException:
            self.close()
            raise

    def _start(self, folder: Path, scratch: Path, sandbox: Sandbox | None) -> None:
        address: dict[str, Any] = {"ip": "127.0.0.1"}
        if os.name == "posix" and len(bytes(scratch)) < MAX_SCRATCH:
            # Unlike ports, socket files cannot be snatched by a kernel starting at the same time.
            address = {"transport": "ipc", "ip": str(scratch / "k")}
        file, self._connection = write_connection_file(
            str(scratch / "kernel.json"), key=uuid.uuid4().hex.encode(), **address
        )
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", file]
        command.append("--HistoryManager.enabled=False")
        (scratch / "tmp").mkdir()
        own = {"IPYTHONDIR": str(scratch), "TMPDIR": str(scratch / "tmp"), TOKEN: self._token}
        own["OMP_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")  # kernels share the cores
        if sandbox:
            command, environment = sandbox.confine(command, folder, scratch, own)
        else:
            environment = {k: v for k, v in os.environ.items() if k not in NOT_INHERITED} | own
        if forkserver.AVAILABLE and not sandbox:
            pid = FORK_SERVER.start_kernel(command, folder, environment)
        else:
            quiet = subprocess.DEVNULL
            self._launched = launch_kernel(
                command, stdout=quiet, stderr=quiet, env=environment, cwd=str(folder)
            )
            pid = self._launched.pid
        self._process = psutil.Process(pid)

    def _connect(self) -> None:
        """Wait until the kernel's output arrives. `wait_for_ready` would idle for 0.2 s more."""
        self._client = BlockingKernelClient()
        self._client.load_connection_info(self._connection)
        self._client.context.reconnect_ivl = 10  # milliseconds
        self._client.start_channels(stdin=False, hb=False, control=False)
        deadline = time.monotonic() + 120
        while self._is_alive() and time.monotonic() < deadline:
            self._client.kernel_info()
            with contextlib.suppress(queue.Empty):
                self._client.get_iopub_msg(timeout=POLL)
                return
        raise UserError("Python's kernel did not start.")

    def _is_alive(self) -> bool:
        with contextlib.suppress(psutil.Error):
            return self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE
        return False

    def run(self, source: str, timeout: float, memory: float, stop: Event) -> Result:
        """Run code. After a result that is `stopped`, the kernel is fit only to be closed."""
        request = self._client.execute(source, allow_stdin=False, stop_on_error=False)
        area = OutputArea(self._displays)
        result, size, start = Result(area.shown, area.sent), 0, time.monotonic()
        receive, looked = self._client.get_iopub_msg, start
        while not result.stopped:
            if stop.is_set():
                raise KeyboardInterrupt
            with contextlib.suppress(queue.Empty):
                message = receive(timeout=POLL)
                kind, content = message["msg_type"], message["content"]
                is_ours = message["parent_header"].get("msg_id") == request
                if not is_ours and kind != "update_display_data":  # which a thread may send late
                    pass
                elif kind == "execute_reply":
                    _read_reply(content, result, area)
                    return result
                elif content.get("execution_state") == "idle":
                    receive = self._client.get_shell_msg  # all output is in; the reply remains
                else:
                    size += len(str(content))
                    area.receive(kind, content)
                    if kind == "error":
                        result.error = area.sent[-1]
            if size > MAX_OUTPUT:
                result.stopped = f"it printed more than {MAX_OUTPUT >> 20} MB"
            elif time.monotonic() - looked >= POLL:
                looked = time.monotonic()
                result.stopped = self._broken_limit(looked - start, timeout, memory)
        return result

    def _broken_limit(self, elapsed: float, timeout: float, memory: float) -> str:
        if not self._is_alive():
            return "it ended the kernel"
        if elapsed > timeout:
            return f"it was still running after {timeout:g} s"
        with contextlib.suppress(psutil.Error):
            family = [self._process, *self._process.children(recursive=True)]
            if sum(process.memory_info().rss for process in family) > memory * 2**30:
                return f"it used more than {memory:g} GB of memory"
        return ""

    def close(self) -> None:
        """End the kernel and every process that it started."""
        if self._client:
            self._client.stop_channels()
        if self._process and os.name == "posix":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for process in psutil.process_iter():
            # A process that has left the kernel's group still carries the kernel's token.
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get(TOKEN) == self._token:
                    process.kill()
        if self._launched:
            self._launched.kill()
            self._launched.wait()
        self._scratch.cleanup()


def _read_reply(reply: dict[str, Any], result: Result, area: OutputArea) -> None:
    for payload in reply.get("payload", []):
        if payload.get("source") == "ask_exit":
            result.stopped = "it ended the kernel"
        elif payload.get("source") == "page":
            area.page(payload["data"])
    if reply.get("status") == "error" and not result.error:  # as after a misused magic
        error = {"ename": reply.get("ename", "Error"), "evalue": reply.get("evalue", "")}
        result.error = nbformat.from_dict(error | {"traceback": []})
