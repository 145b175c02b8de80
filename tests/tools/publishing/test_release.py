import platform
import re
import tomllib
from importlib import metadata

import pytest
import yaml
from packaging.requirements import Requirement

from patlab._tools.publishing.versions import constraints
from tests.test_material import ROOT, links
from tests.tools.git import commit, git
from tests.tools.sheets import MODEL_ANSWER, SECRET, answered, patlab, save, solution


def test_lectures_are_added_a_few_at_a_time_with_no_dead_link_or_secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # no course here, so patlab's own is released
    first = tmp_path / "copy/notebooks/00_start_here.ipynb"
    for only, numbers in [(["0", "01"], "00 01"), (["15"], "00 01 15")]:
        assert patlab("release", "copy", "--only", *only).exit_code == 0
        for part in ("notebooks", "exercises"):
            names = sorted(path.stem.partition("_")[0] for path in tmp_path.glob(f"copy/{part}/*"))
            assert names == numbers.split() + ["glossary", "primer"] * (part == "notebooks")
        for path in [*tmp_path.glob("copy/*/*.ipynb"), tmp_path / "copy/README.md"]:
            assert all(target.exists() for target in links(path)), path
            assert not re.search(
                r"BEGIN SOLUTION|HIDDEN TESTS|Hidden\(", path.read_text(encoding="utf-8")
            )
        assert any("15_" in target.name for target in links(first)) == ("15" in numbers)


def test_an_instructors_own_sheet_is_released_blank_and_their_edits_are_kept(course):
    patlab("release", "copy")
    everything = b"".join(
        path.read_bytes() for path in course.glob("copy/**/*.*") if path.is_file()
    )
    assert SECRET.encode() not in everything and MODEL_ANSWER.encode() not in everything
    assert (course / "copy/exercises/times.ipynb").exists()
    assert "MIT License" in (course / "copy/LICENSE").read_text(encoding="utf-8")
    (course / "copy/README.md").write_bytes(b"Due on Friday.")
    patlab("release", "copy")
    assert (course / "copy/README.md").read_bytes() == b"Due on Friday."


def misspelt():
    sheet = solution()
    sheet.cells[1].source = sheet.cells[1].source.replace("SOLUTION", "SOLUTOIN")
    return sheet


@pytest.mark.parametrize(
    ("notebook", "place", "cause"),
    [
        (misspelt(), "solutions", "cell 2 (double-answer)"),
        (solution(), "notebooks", "belongs in solutions/"),
        (solution(), "exercises", "not a blank sheet"),
        (answered(), "exercises", "not a blank sheet"),
    ],
)
def test_anything_that_could_leak_an_answer_stops_the_release(course, notebook, place, cause):
    save(notebook, course / place / "z.ipynb")
    result = patlab("release", "copy")
    assert result.exit_code == 1 and cause in result.output and not (course / "copy").exists()


@pytest.mark.parametrize(("arguments", "cause"), [(".", "course itself"), ("copy --only 99", "99")])
def test_slips(course, arguments, cause):
    result = patlab("release", *arguments.split())
    assert result.exit_code == 1 and cause in result.output


def test_a_copy_is_pinned_to_the_python_and_libraries_that_it_was_made_on(course):
    patlab("release", "copy")
    copy = {path.name: path.read_text(encoding="utf-8") for path in course.glob("copy/*.*")}
    lines = copy["constraints.txt"].splitlines()[1:]
    assert tomllib.loads(copy["pyproject.toml"])["tool"]["uv"]["constraint-dependencies"] == lines
    pins = {pin.name: pin for pin in map(Requirement, lines)}
    assert {"numpy", "tornado", "rfc3339-validator"} <= pins.keys()  # direct, indirect, an extra's
    assert not {"patlab", "hypothesis", "distributed"} & pins.keys()
    for name, pin in pins.items():
        assert str(pin.specifier) == f"=={metadata.version(name)}" and pin.marker.evaluate()
        assert not pin.marker.evaluate({"python_full_version": "3.10.9"})
    python = platform.python_version().rpartition(".")[0]
    assert f"python={python}" in yaml.safe_load(copy["environment.yml"])["dependencies"]
    assert copy[".python-version"].strip() == python


def test_a_pin_spares_a_python_that_cannot_have_it(tmp_path, monkeypatch):
    for name, field in [("top", "Requires-Dist: fussy"), ("fussy", "Requires-Python: >=3.11.5,<4")]:
        (tmp_path / f"{name}-2.dist-info").mkdir()
        text = f"Name: {name}\nVersion: 2\n{field}\n"
        (tmp_path / f"{name}-2.dist-info/METADATA").write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert constraints("top", "3.11") == ["fussy==2; python_full_version >= '3.11.5'"]
    assert constraints("top", "3.13") == ["fussy==2; python_full_version >= '3.13'"]


def test_the_instructor_is_told_when_a_release_moves_the_pins(course, monkeypatch):
    assert "differ" not in patlab("release", "copy").output + patlab("release", "copy").output
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "9.0+own" if n == "numpy" else version(n))
    assert "libraries here differ" in patlab("release", "copy").output
    assert "numpy==9.0;" in (course / "copy/constraints.txt").read_text(encoding="utf-8")


def test_git_gives_students_the_bytes_that_were_released(course):
    (course / "exercises").mkdir()
    (course / "exercises/data.csv").write_bytes(b"a,b\r\n1,2\n")
    patlab("release", "copy", "--data", "data.csv")
    commit(course / "copy")
    git("clone", "--config", "core.autocrlf=true", course / "copy", course / "clone")
    for name in ("exercises/data.csv", "exercises/times.ipynb"):
        assert (course / "clone" / name).read_bytes() == (course / "copy" / name).read_bytes()


def test_a_copy_installs_what_the_checkout_installs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patlab("release", "copy", "--only", "00", "--worked", "0")
    copy, checkout = (
        tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
        for folder in (tmp_path / "copy", ROOT)
    )
    assert copy["hatch"] == checkout["hatch"]
    assert copy["uv"]["cache-keys"] == checkout["uv"]["cache-keys"]
