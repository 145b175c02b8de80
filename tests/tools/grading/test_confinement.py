"""`grade --sandbox` and `--total-timeout`, on files and a server that the tests make."""

import csv
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from patlab._core.errors import UserError
from patlab._tools import sandbox
from patlab._tools.runner import Runner
from tests.tools.sheets import answered, patlab, save, solution

# A submission that names, in its error, each thing that it could reach.
LOOK = """import os, pathlib, socket
def works(attempt):
    try:
        return bool(attempt())
    except OSError:
        return False
found = [name for name, path in {files}.items() if works(pathlib.Path(path).read_bytes)]
found += ["server"] * works(lambda: socket.create_connection({address}, 5))
found += ["variable"] * ("INSTRUCTORS_VARIABLE" in os.environ)
works(lambda: pathlib.Path({left!r}).write_text("x"))
def double(x): raise ValueError(f"reached: {{' '.join(found)}}.")"""


@pytest.fixture(scope="module")
def bubblewrap():
    """Asked without patlab, so that a fault of ours fails a test and does not skip it."""
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    if (result := subprocess.run(trial, capture_output=True, text=True)).returncode:
        pytest.skip(f"bubblewrap cannot work here: {result.stderr.strip()}")


def write(path, text="private"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def graded(*options):
    """The rows of the checked questions."""
    assert patlab("grade", "inbox", "--out", "marks", *options).exit_code == 0
    with Path("marks/questions.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if row["status"] != "unmarked"]


def test_a_submission_reaches_nothing_that_it_would_reach_unconfined(
    bubblewrap, course, monkeypatch
):
    files = {
        "solution": course / "solutions/times.ipynb",
        "worked": write(course / "worked/times.json"),
        "marks": write(course / "marks/notes.txt"),
        "submissions": course / "inbox/student-a.ipynb",
        "home": write(course / "home/notes.txt"),
    }
    paths, left = {name: str(path) for name, path in files.items()}, course / "left"
    monkeypatch.setenv("INSTRUCTORS_VARIABLE", "1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        look = LOOK.format(files=paths, address=server.getsockname(), left=str(left))
        save(answered(look), files["submissions"])
        with monkeypatch.context() as patch:
            patch.setenv("HOME", str(course / "home"))
            first, second = graded("--sandbox")
        assert "reached: ." in first["message"] and second["status"] == "passed"
        assert not left.exists()
        first, _ = graded()
    assert f"reached: {' '.join(files)} server variable." in first["message"] and left.exists()


def test_of_the_private_files_only_those_that_a_check_names_can_be_read(bubblewrap, course):
    sheet = solution()
    sheet.cells[2].source += "\nassert open('../solutions/labels').read() == 'private'"
    save(sheet, course / "solutions/times.ipynb")
    write(course / "solutions/labels")
    write(course / "solutions/notes")
    look = "import os\ndef triple(x): raise ValueError(os.listdir('../solutions'))"
    save(answered(triple=look), course / "inbox/student-a.ipynb")
    first, second = graded("--sandbox")
    assert first["status"] == "passed" and "ValueError: ['labels']" in second["message"]


def test_a_confined_kernel_sees_patlab_but_not_the_course_and_keeps_its_limits(
    bubblewrap, tmp_path, monkeypatch
):
    checkout = tmp_path / "checkout"
    shutil.copytree(sandbox.PACKAGE, checkout / "patlab")
    hidden = ["solutions/a.ipynb", "worked/a.json", "patlab/_material/worked/a.json"]
    paths = [str(write(checkout / name)) for name in hidden]
    monkeypatch.setattr(sandbox, "PACKAGE", checkout / "patlab")
    folder = write(tmp_path / "work/data", "given").parent
    look = f"""import json, os, patlab
open("made", "w").close()
seen = [path for path in {paths} if os.path.exists(path)]
print(json.dumps([patlab.__path__[0], os.access(patlab.__path__[0], os.W_OK), seen]))"""
    with Runner(folder, 60, memory=0.3, sandbox=sandbox.Sandbox([checkout / "worked"])) as runner:
        found = json.loads(runner.run(look).text("stdout"))
        assert found == [str(checkout / "patlab"), False, []] and (folder / "made").exists()
        assert "0.3 GB" in runner.run("import time; a = b'x' * 4 * 10**8; time.sleep(60)").fault
        assert runner.run("print(open('data').read(), seen)").text("stdout") == "given []\n"


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for bubblewrap is a script")
@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "bwrap was not found"), ("#!/bin/sh\necho No namespaces >&2; exit 1", "No namespaces")],
)
def test_without_a_working_bubblewrap_nothing_runs_or_is_written(
    course, monkeypatch, script, cause
):
    if script:
        write(course / "bin/bwrap", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(course / "bin"))
    save(answered(f"open({str(course / 'ran')!r}, 'w')"), course / "inbox/student-a.ipynb")
    result = patlab("grade", "inbox", "--out", "marks", "--sandbox")
    assert result.exit_code == 1 and cause in result.output
    assert not (course / "marks").exists() and not (course / "ran").exists()


def test_a_private_folder_among_pythons_own_is_refused(bubblewrap):
    with pytest.raises(UserError, match="cannot hide .*marks, since Python needs"):
        sandbox.Sandbox([Path(sys.prefix, "lib", "marks")])


def test_what_was_earned_before_the_limit_of_a_submission_stays(course):
    save(answered(triple="import time; time.sleep(600)"), course / "inbox/student-a.ipynb")
    first, second = graded("--timeout", 600, "--total-timeout", 4)
    assert (first["status"], second["status"]) == ("passed", "failed")
    assert "as a whole had reached its time limit of 4 s" in second["message"]
