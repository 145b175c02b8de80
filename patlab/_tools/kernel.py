"""One Python kernel in a process of its own, under limits of time, memory and output."""

import contextlib
import os
import queue
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from patlab._tools.outputs import OutputArea

MAX_OUTPUT = 20 * 2**20  # characters from one cell
POLL = 0.1  # seconds between looks at the limits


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

    def __init__(self, folder: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="patlab-", ignore_cleanup_errors=True)
        self._token = uuid.uuid4().hex
        self._client: Any = None
        self._displays: dict[str, list[Any]] = {}
        self._manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(Path(self._scratch.name, "kernel.json")),
        )
        if os.name == "posix" and len(self._scratch.name) < 90:  # a socket's path must be short
            # Unlike ports, socket files cannot be snatched by a kernel starting at the same time.
            self._manager.transport, self._manager.ip = "ipc", str(Path(self._scratch.name, "k"))
        environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"}
        environment |= {"IPYTHONDIR": self._scratch.name, "PATLAB_KERNEL": self._token}
        environment.setdefault("OMP_NUM_THREADS", "1")  # several kernels share the cores
        try:
            self._manager.start_kernel(
                cwd=str(folder),
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                extra_arguments=["--HistoryManager.enabled=False"],
            )
            self._process = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
            self._client = self._manager.client()
            self._client.start_channels(hb=False)
            self._client.wait_for_ready(timeout=120)
        except BaseException:
            self.close()
            raise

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
        if not self._manager.is_alive():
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
        if self._manager.has_kernel:
            self._manager.shutdown_kernel(now=True)
        for process in psutil.process_iter():
            # A process that has left the kernel's group still carries the kernel's token.
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get("PATLAB_KERNEL") == self._token:
                    process.kill()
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
