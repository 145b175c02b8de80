"""The course, installed away from the checkout."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.system.lab import running_lab

pytestmark = pytest.mark.system
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def compile_only_what_is_imported(monkeypatch):
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "false")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def passes_nbval(*command, cwd, scratch):
    """The user's own kernel called python3 is broken, so only the environment's can pass."""
    kernel = {"argv": [sys.executable, "-c", "raise SystemExit(1)"], "display_name": "Other"}
    (scratch / "kernels/python3").mkdir(parents=True)
    (scratch / "kernels/python3/kernel.json").write_text(json.dumps(kernel), encoding="utf-8")
    environment = os.environ | {"JUPYTER_PATH": str(scratch)}
    output = run(*command, "--nbval", "notebooks", cwd=cwd, env=environment)
    assert " passed" in output and "xdist" not in output


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_carries_and_opens_the_course(route, tmp_path):
    run("uv", "venv", "--python", sys.executable, tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    install = ["uv", "pip", "install", "--python", programs / "python"]
    if route == "wheel":
        run("uv", "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)  # by way of the sdist
        run(*install, next(tmp_path.glob("*.whl")), cwd=tmp_path)
    else:
        # uv fetches the libraries, which is quick. pip then installs patlab, as a user would.
        run(*install, "pip", "-r", ROOT / "pyproject.toml", cwd=tmp_path)
        run(programs / "python", "-m", "pip", "install", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    assert not list((tmp_path / "env").glob("**/patlab/**/solutions"))

    with running_lab([programs / "patlab"], tmp_path) as lab:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for part in ("notebooks", "exercises"):
            with direct.open(f"{lab['url']}api/contents/{part}?token={lab['token']}") as reply:
                served = {entry["name"] for entry in json.load(reply)["content"]}
            assert served == {path.name for path in (ROOT / part).glob("*.ipynb")}
    lecture = "patlab-course/notebooks/00_start_here.ipynb"
    assert ", 0 faults" in run(programs / "patlab", "verify", lecture, cwd=tmp_path)
    if route == "git":
        passes_nbval(programs / "pytest", "-k", "00_start_here", cwd=ROOT, scratch=tmp_path)


def test_a_clone_installs_the_test_tools_only_when_they_are_wanted(tmp_path):
    run("git", "clone", ROOT, tmp_path)
    uv_run = ["uv", "run", "--python", sys.executable]
    freeze = ["uv", "pip", "freeze", "--python", tmp_path / ".venv"]
    run(*uv_run, "patlab", "lab", "--copy-only", cwd=tmp_path)
    names = {line.partition("==")[0] for line in run(*freeze).split()}
    assert "jupyterlab" in names
    assert not names & {"ruff", "mypy", "sphinx", "dask", "nbgrader", "playwright", "hypothesis"}

    programs = tmp_path / ".venv" / ("Scripts" if os.name == "nt" else "bin")
    outside_uv = {name: value for name, value in os.environ.items() if name != "UV"}
    for command, advice in [
        ([programs / "patlab", "site", "pages"], 'pip install ".[site]"'),
        ([programs / "pytest"], "uv run --group dev pytest"),
    ]:
        result = subprocess.run(
            command, cwd=tmp_path, env=outside_uv, capture_output=True, text=True
        )
        assert result.returncode and advice in result.stderr and "Traceback" not in result.stderr
    assert " passed" in run(*uv_run, "pytest", "tests/core/test_arrays.py", cwd=tmp_path)
    assert "hypothesis==" in run(*freeze)


def test_a_released_copy_installs_and_runs_by_its_readme(tmp_path):
    run(sys.executable, "-m", "patlab", "release", tmp_path, "--only", "15", cwd=ROOT)
    assert "uv run patlab lab" in (tmp_path / "README.md").read_text(encoding="utf-8")
    uv_run = ["uv", "run", "--python", sys.executable]
    student = [*uv_run, "patlab"]
    run(*student, "--version", cwd=tmp_path)
    pins = (tmp_path / "constraints.txt").read_text(encoding="utf-8").splitlines()[1:]
    installed = run("uv", "pip", "freeze", "--exclude-editable", "--python", tmp_path / ".venv")
    assert set(installed.split()) == {pin.partition(";")[0] for pin in pins}
    with running_lab(student, tmp_path):
        copied = sorted(path.stem for path in tmp_path.glob("patlab-course/*/*"))
        assert copied == ["15_roc_evaluation", "15_roc_evaluation", "glossary", "primer"]
    sheet = "patlab-course/exercises/15_roc_evaluation.ipynb"
    result = subprocess.run([*student, "check", sheet], cwd=tmp_path, capture_output=True)
    assert result.stdout.count(b"not attempted") == 7
    passes_nbval(*uv_run, "pytest", cwd=tmp_path, scratch=tmp_path)
