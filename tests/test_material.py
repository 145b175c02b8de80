"""The notebooks and documents as files: complete, small, and linked to things that exist."""

import json
import re
from pathlib import Path

import nbformat
import pytest

from patlab._tools.notebooks import fingerprint, grading, stamp

ROOT = Path(__file__).parents[1]
NAMES = sorted(path.stem for path in ROOT.glob("notebooks/[0-9]*.ipynb"))
REFERENCE = ["glossary", "primer"]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
PAGES += [ROOT / part / f"{name}.ipynb" for part in ("notebooks", "exercises") for name in NAMES]
PAGES += [ROOT / f"notebooks/{name}.ipynb" for name in REFERENCE]


def links(path):
    if path.suffix == ".md":
        text = path.read_text(encoding="utf-8")
    else:
        cells = nbformat.read(path, 4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    text = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    targets = re.findall(r"\]\(([^)\s#]+\.\w+)[^)]*\)", text)
    return [(path.parent / target).resolve() for target in targets if "://" not in target]


@pytest.mark.parametrize("name", NAMES + REFERENCE)
def test_a_lecture_is_built_small_and_described(name):
    path = ROOT / f"notebooks/{name}.ipynb"
    lecture = nbformat.read(path, 4)
    assert path.stat().st_size < 700_000
    assert stamp(lecture)["fingerprint"] == fingerprint(lecture), "run patlab build"
    assert "widgets" not in lecture.metadata
    for cell in lecture.cells:
        tags = cell.metadata.get("tags", [])
        assert "nbval-skip" not in tags and "NBVAL_" not in cell.source
        assert "nbval-ignore-output" not in tags or re.search("time|second", cell.source)
        if cell.cell_type == "code" and cell.source.strip():
            assert cell.execution_count, "nbval compares nothing in a cell that was never run"
        for output in cell.get("outputs", []):
            assert output.get("name") != "stderr", "nbval would accept this warning"
            if "image/png" in output.get("data", {}):
                assert len(output.metadata["image/png"]["alt"].split()) >= 5


@pytest.mark.parametrize("name", NAMES)
def test_a_solved_sheet_stores_no_output(name):
    cells = nbformat.read(ROOT / f"solutions/{name}.ipynb", 4).cells
    assert not any(cell.get("outputs") for cell in cells)


def test_lectures_sheets_and_their_tests_go_together():
    """It is the file in tests/lectures that has a lecture and its sheets executed."""
    assert sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb")) == NAMES + REFERENCE
    for pattern in ("solutions/*.ipynb", "exercises/*.ipynb", "tests/lectures/test_[0-9]*.py"):
        assert sorted(path.stem.removeprefix("test_") for path in ROOT.glob(pattern)) == NAMES


def test_no_sheet_or_question_that_students_have_answered_loses_its_id():
    for name, questions in json.loads((ROOT / "tests/question_ids.json").read_bytes()).items():
        sheet = nbformat.read(ROOT / f"solutions/{name}.ipynb", 4)
        assert stamp(sheet)["sheet"] == name
        assert set(questions) <= {grading(cell).get("grade_id") for cell in sheet.cells}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_links_lead_somewhere(path):
    assert [target for target in links(path) if not target.exists()] == []


def test_lectures_link_to_their_neighbours_and_sheets_and_the_contents_to_all():
    lectures = [ROOT / f"notebooks/{name}.ipynb" for name in NAMES]
    for index, path in enumerate(lectures):
        sheet = ROOT / "exercises" / path.name
        assert {*lectures[max(index - 1, 0) : index + 2], sheet} - {path} <= set(links(path))
        assert path in links(sheet)
        # Without the heading, JupyterLab shows lecture 00 wherever it was left.
        assert not index or b"[Contents](00_start_here.ipynb#Contents)" in path.read_bytes()
    assert set(lectures[1:]) <= set(links(lectures[0]))
    assert set(lectures) <= set(links(ROOT / "README.md"))


def test_a_lecture_has_one_name_in_the_contents_and_in_its_neighbours_links():
    def text(name):
        return "\n".join(c.source for c in nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells)

    contents = set(re.findall(r"\[\d+\. ([^]]+)\]\((\w+)", text(NAMES[0])))
    pointers = re.findall(r"\[(?:Previous|Next): ([^]]+)\]\((\w+)", "\n".join(map(text, NAMES)))
    assert set(pointers) == contents and len(contents) == len(NAMES)
