"""A student's first hour, in a real browser."""

import base64
import io
import sys

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.system.lab import running_lab
from tests.system.notebook import cell_with, command, open_notebook

pytestmark = pytest.mark.system
LECTURE, SHEET = "notebooks/15_roc_evaluation.ipynb", "exercises/15_roc_evaluation.ipynb"


def pixels(source):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))).convert("RGB"))


def test_a_lecture_and_an_exercise(page, tmp_path):
    with running_lab([sys.executable, "-m", "patlab"], tmp_path) as lab:
        assert lab["token"] and lab["hostname"] in ("localhost", "127.0.0.1")
        page.goto(f"{lab['url']}?token={lab['token']}")
        expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here", ignore_case=True)
        move_a_slider_save_and_reopen(page, tmp_path / "patlab-course")
        answer_untouched_wrongly_and_rightly(page)


def move_a_slider_save_and_reopen(page, folder):
    open_notebook(page, LECTURE)
    command(page, "notebook:run-all-cells")
    picture = page.get_by_alt_text("Histograms of the scores with the cut-off")
    cell = page.locator(".jp-CodeCell").filter(has=picture)
    handle = cell.get_by_role("slider")
    before = picture.get_attribute("src")
    box = handle.scroll_into_view_if_needed() or handle.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 45, box["y"] + box["height"] / 2)
    page.mouse.up()
    expect(picture).not_to_have_attribute("src", before)

    changed = (pixels(before) != pixels(picture.get_attribute("src"))).any(axis=2)
    thirds = [part for half in np.array_split(changed, 2) for part in np.array_split(half, 3, 1)]
    assert all(part.any() for part in thirds[1:]), "the threshold must move every panel"

    command(page, "docmanager:save")
    command(page, "application:close")
    open_notebook(page, LECTURE)
    expect(picture).to_be_visible()
    assert picture.get_attribute("src") != before
    expect(cell).to_contain_text("choose Run > Run All Cells")
    expect(handle).to_have_count(0)

    command(page, "notebook:shutdown-kernel")
    page.reload()
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.naturalWidth") == 900
    assert "widgets" not in nbformat.read(folder / LECTURE, 4).metadata


def answer_untouched_wrongly_and_rightly(page):
    open_notebook(page, SHEET)
    command(page, "notebook:run-all-cells")
    verdicts = page.locator(".jp-OutputArea-output")
    expect(verdicts.filter(has_text="delivered: not attempted")).to_be_visible()
    verdicts = verdicts.filter(has_text="counts_at:")
    expect(verdicts).to_contain_text("○ counts_at: not attempted")

    for comparison, verdict in [(">", "equal to the threshold"), (">=", "✓ counts_at: passed")]:
        answer = f"def counts_at(y, s, t): return np.bincount(y + 1 + (s {comparison} t), None, 4)"
        editor = cell_with(page, "def counts_at(").locator(".cm-content")
        editor.click()
        editor.press("ControlOrMeta+a")
        page.keyboard.insert_text(answer)
        expect(editor).to_have_text(answer)
        command(page, "notebook:run-cell-and-select-next")
        command(page, "notebook:run-cell")
        expect(verdicts).to_contain_text(verdict)
        expect(verdicts).not_to_contain_text("Traceback")
