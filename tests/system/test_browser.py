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
LECTURE, SHEET = "notebooks/15_roc_evaluation.ipynb", "exercises/06_prototypes.ipynb"


def pixels(source):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))).convert("RGB"))


def test_a_lecture_and_an_exercise(page, tmp_path):
    with running_lab([sys.executable, "-m", "patlab"], tmp_path) as lab:
        assert lab["token"] and lab["hostname"] in ("localhost", "127.0.0.1")
        page.goto(f"{lab['url']}?token={lab['token']}")
        expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here", ignore_case=True)
        move_a_slider_save_and_reopen(page, tmp_path / "patlab-course")
        run_the_untouched_sheet(page)
        open_a_hint(page)
        answer_wrongly_and_rightly(page)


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


def run_the_untouched_sheet(page):
    open_notebook(page, SHEET)
    command(page, "notebook:run-all-cells")
    outputs = page.locator(".jp-OutputArea-output:visible")
    last = outputs.filter(has_text="○ folded_share: not attempted")
    expect(last).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(outputs.filter(has_text="kept after editing")).to_be_visible()  # the experiment
    expect(outputs.filter(has_text="Traceback")).to_have_count(0)


def open_a_hint(page):
    hints = page.locator(".jp-MarkdownCell").filter(has_text="Each centre is a weighted mean")
    hints.get_by_text("Hint 1", exact=True).dblclick()  # this unrenders an editable cell
    expect(hints.locator(".cm-content")).to_be_hidden()
    hints.get_by_text("Hint 1", exact=True).click()
    expect(hints.locator("p", has_text="Each centre is a")).to_be_visible()
    expect(hints.locator("p", has_text="They do not add up")).to_be_hidden()


def answer_wrongly_and_rightly(page):
    check = cell_with(page, "to check fuzzy_centers")
    for power, verdict in [("2", "q is not always 2"), ("q", "✓ fuzzy_centers: passed")]:
        mean = f"[np.average(X, 0, u**{power}) for u in U.T]"
        answer = f"def fuzzy_centers(X, U, q): return {mean}"
        editor = cell_with(page, "def fuzzy_centers(").locator(".cm-content")
        editor.click()
        editor.press("ControlOrMeta+a")
        page.keyboard.insert_text(answer)
        expect(editor).to_have_text(answer)
        command(page, "notebook:run-cell")
        check.locator(".jp-Placeholder-content").click()
        page.keyboard.press("Shift+Enter")
        expect(check.locator(".jp-OutputArea-output")).to_contain_text(verdict)
        expect(check.locator(".cm-content")).to_be_hidden()
        expect(page.locator("p", has_text="They do not add up")).to_be_hidden()
