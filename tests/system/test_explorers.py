"""Explorers in a real browser: their controls, their pictures, and coming back to them."""

import base64
import re
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from patlab._core.explorers import WIDGET
from tests.system.lab import running_lab
from tests.system.notebook import cell_with, command, open_notebook, wait_until_idle

pytestmark = pytest.mark.system

SET_UP = """from patlab.plots import explore, log, panels, play, show
panels().plot([0, 1])
show('A "rising" line <b>')"""
EXPLORER = '''@explore(C=log(0.01, 1000), k=(0, 2), kind=["a", "b"], centred=False, step=play(3))
def curve(ax, C=1.0, k=0, kind="a", centred=False, step=0):
    """A line of slope C."""
    ax.plot([-1, 1], [-C, C])
    if centred:
        ax.spines["left"].set_position("center")
    print(f"C is {C:g}, {kind}, step {step}")'''
FRAGILE = """@explore(n=(0, 1), on_release=True)
def fragile(ax, n=1):
    ax.plot([1 / n])"""
ADVICE = "To get the controls (C, k, kind, centred, step), run all the cells"

CONTRAST = """element => {
    const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
        .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05)
    let paper = element
    while (getComputedStyle(paper).backgroundColor.startsWith("rgba")) paper = paper.parentElement
    const pair = [getComputedStyle(element).color, getComputedStyle(paper).backgroundColor]
    return Math.max(...pair.map(luminance)) / Math.min(...pair.map(luminance))
}"""


def test_explorers(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 720})
    with running_lab([sys.executable, "-m", "patlab"], tmp_path) as lab:
        path = tmp_path / "patlab-course/own.ipynb"
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source) for source in (SET_UP, EXPLORER, FRAGILE)],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(notebook, path)
        page.goto(f"{lab['url']}lab/tree/own.ipynb?token={lab['token']}")
        wait_until_idle(page, "own.ipynb")
        follow_the_advice(page)
        use_the_keyboard(page)
        read_a_note_in_both_themes(page, tmp_path)
        restart_reload_and_reopen(page, path)


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def follow_the_advice(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    expect(slider(page, "n")).to_have_count(1)
    expect(page.locator(".jp-Notebook")).not_to_contain_text("NameError")


def use_the_keyboard(page):
    cell, picture = cell_with(page, "def curve"), page.get_by_alt_text("A line of slope C.")
    expect(page.get_by_alt_text('A "rising" line <b>')).to_have_count(1)
    start = picture.get_attribute("src")

    cell.get_by_role("checkbox", name="centred").press("Space")
    expect(picture).not_to_have_attribute("src", start)
    page.keyboard.press("Space")
    expect(picture).to_have_attribute("src", start)
    assert base64.b64decode(start.split(",")[1]).startswith(b"\x89PNG")

    slider(page, "C").press("ArrowRight")
    expect(cell).to_contain_text("C is 1.2, a")
    expect(slider(page, "C")).to_have_attribute("aria-valuetext", "1.2")
    page.keyboard.press("End")
    expect(cell).to_contain_text("C is 1000, a")
    expect(cell.locator(".widget-readout").first).to_have_text("1000")
    reached = []
    for _ in range(4):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.ariaLabel"))
    assert "k" in reached, reached

    cell.get_by_role("combobox", name="kind").press("ArrowDown")
    expect(cell).to_contain_text("C is 1000, b, step 0")
    cell.get_by_role("button", name=re.compile("play", re.I)).press("Enter")
    expect(cell).to_contain_text("C is 1000, b, step 2")
    expect(cell).not_to_contain_text("C is 1, a")


def read_a_note_in_both_themes(page, folder):
    slider(page, "n").press("ArrowLeft")
    note = cell_with(page, "def fragile").get_by_role("status")
    expect(note).to_contain_text("ZeroDivisionError")
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        command(page, "apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        page.screenshot(path=folder / f"{theme}.png")
        assert note.evaluate(CONTRAST) >= 4.5
        assert note.evaluate("note => note.scrollWidth <= note.clientWidth")


def restart_reload_and_reopen(page, path):
    def expect_a_picture_and_advice():
        expect(cell_with(page, "def curve")).to_contain_text(ADVICE)
        expect(page.get_by_alt_text("A line of slope C.")).to_be_visible()
        expect(page.get_by_role("slider")).to_have_count(0)
        expect(page.locator(".jp-Notebook")).not_to_contain_text("model not found")

    command(page, "docmanager:save")
    assert WIDGET not in path.read_text("utf-8") and ADVICE in path.read_text("utf-8")
    expect(slider(page, "C")).to_have_count(1)  # saving leaves the page's own controls alone

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect_a_picture_and_advice()
    follow_the_advice(page)
    command(page, "docmanager:save")
    page.reload()
    expect_a_picture_and_advice()

    # As format 1 saved it, with the view of a widget that no kernel has any more.
    command(page, "notebook:shutdown-kernel")
    notebook = nbformat.read(path, 4)
    notebook.cells[1].outputs[0].data = {
        WIDGET: {"model_id": "0" * 32, "version_major": 2, "version_minor": 0},
        "text/plain": "Run this cell to get the controls: C, k, kind, centred, step",
    }
    nbformat.write(notebook, path.with_name("old.ipynb"))
    command(page, "application:close")
    open_notebook(page, "old.ipynb")
    expect_a_picture_and_advice()
    follow_the_advice(page)
    slider(page, "C").press("Home")
    expect(cell_with(page, "def curve")).to_contain_text("C is 0.01, a")
