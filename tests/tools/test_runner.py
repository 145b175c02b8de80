"""A forked kernel is as good as a fresh one, and a notebook has a time limit as a whole."""

import ast
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from patlab._tools import forkserver
from patlab._tools.kernel import Result
from patlab._tools.runner import Runner

forks = pytest.mark.skipif(not forkserver.AVAILABLE, reason="kernels are forked only on Linux")

CELLS = [
    "import os, signal, sys",
    "sys.path, os.environ['MPLBACKEND'], os.getcwd(), __name__, dir()",
    "signal.getsignal(signal.SIGCHLD), os.system('exit 3'), sys.stdin.read(), sys.flags",
    "%%capture caught\nprint(1)",
    "!echo shell",
    "%pwd",
    "import asyncio; await asyncio.sleep(0, 'awaited')",
    "input()",
    "display(1, display_id=True).update(2)",
    "import ipywidgets; ipywidgets.IntSlider(3).comm.kernel is get_ipython().kernel",
    "import pandas; pandas.DataFrame([range(30)])",
    "import matplotlib.pyplot as plt; plt.plot([1, 2]);",
    "dict(plt.rcParams)",
    "import numpy, logging; logging.warning('logged'); numpy.log(0)",
    "import multiprocessing as mp; mp.current_process().name, mp.get_start_method()",
    "import beside; beside.value",
    "exit()",
]


def value(runner, source):
    result = runner.run(source)
    assert not result.fault
    return ast.literal_eval(result.outputs[-1].data["text/plain"])


def ends(pid):
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@forks
def test_cells_give_what_they_give_in_a_plain_kernel(tmp_path, monkeypatch):
    (tmp_path / "beside.py").write_bytes(b"value = 7")

    def shown():
        with Runner(tmp_path, 60) as runner:
            results = [runner.run(cell) for cell in CELLS]
        return [
            (result.fault, [output.get("data") or output.get("name") for output in result.outputs])
            for result in results
        ]

    forked = shown()
    monkeypatch.setattr(forkserver, "AVAILABLE", False)
    assert forked == shown()
    faults = [fault.partition(":")[0] for fault, _ in forked if fault]
    assert faults == ["StdinNotImplementedError", "it ended the kernel"]
    assert "image/png" in forked[11][1][0]


def test_a_kernel_inherits_nothing_from_another(tmp_path):
    look = """import os, random, tempfile, numpy, matplotlib.pyplot as plt
(random.random(), numpy.random.rand(), tempfile.gettempdir(), os.listdir(tempfile.gettempdir()),
 numpy.pi, plt.get_fignums(), plt.rcParams["lines.linewidth"], os.getenv("LEFT"))"""
    change = """random.seed(0); numpy.random.seed(0); tempfile.mkstemp(); numpy.pi = 3
plt.rc("lines", linewidth=9); os.environ["LEFT"] = "1"; os.chdir("..")"""
    with Runner(tmp_path, 60) as runner:
        first = value(runner, look)
        assert not runner.run(change).fault
    with Runner(tmp_path, 60) as runner:
        second = value(runner, look)
    assert all(one != other for one, other in zip(first[:3], second[:3]))
    assert first[3:] == second[3:] and not Path(first[2]).exists()


@pytest.mark.parametrize(
    ("file", "content", "source"),
    [
        ("pandas.py", "width = 7", "import pandas; pandas.width"),
        (
            "matplotlibrc",
            "lines.linewidth: 7",
            "import matplotlib; matplotlib.rcParams['lines.linewidth']",
        ),
    ],
)
def test_a_file_beside_the_notebook_still_changes_an_import(tmp_path, file, content, source):
    (tmp_path / file).write_text(content, encoding="utf-8")
    with Runner(tmp_path, 60) as runner:
        assert value(runner, source) == 7


@forks
def test_a_fork_that_leaves_its_kernel_ends_with_it(tmp_path):
    source = """import os, time
read, write = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        os.write(write, b"%d" % os.getpid())
        time.sleep(100)
    os._exit(0)
int(os.read(read, 20))"""
    with Runner(tmp_path, 60) as runner:
        pid = value(runner, source)
        assert psutil.pid_exists(pid)
    assert ends(pid)


@forks
def test_the_server_and_its_kernels_end_when_their_caller_ends_abruptly(tmp_path):
    script = """import os, pathlib
from patlab._tools.runner import Runner
runner = Runner(pathlib.Path(), 60)
print(runner.run("import os; print(os.getpid(), os.getppid())").text("stdout"), flush=True)
os._exit(0)"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    kernel, server = map(int, output.split())
    assert ends(kernel) and ends(server)


def test_slow_cells_are_not_run_again_past_the_limit_of_the_whole(tmp_path, monkeypatch):
    """On a simulated clock, where a cell's source is the number of seconds that it needs."""
    taken = []

    def run(source, timeout, memory, stop):
        taken.append(min(float(source), timeout))
        return Result(stopped="too slow" if float(source) > timeout else "")

    kernel = SimpleNamespace(run=run, close=lambda: None)
    monkeypatch.setattr("patlab._tools.runner.Kernel", lambda *arguments: kernel)
    monkeypatch.setattr("patlab._tools.runner.time", SimpleNamespace(monotonic=lambda: sum(taken)))
    with Runner(tmp_path, 30, total_timeout=200) as runner:
        faults = [runner.run(cell).fault for cell in ["25"] * 4 + ["inf"] * 4 + ["0"]]
    late = "the notebook as a whole had reached its time limit of 200 s"
    assert faults == [""] * 4 + ["too slow"] + [late] * 4
    assert taken == [25, 25, 25, 25, 30, 25, 25, 20]
