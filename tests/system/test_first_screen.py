"""What `patlab lab` gives a student who changes no setting, on a projector's 1280 x 720."""

import io
import json
import re
import sys
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.system import lab as launcher
from tests.system.notebook import command
from tests.tools.sheets import answered, save

pytestmark = pytest.mark.system
PATLAB = [sys.executable, "-m", "patlab"]
HINT = "That is one mean for each pattern, where one for each feature is wanted. " * 2


def test_a_students_first_minutes(page, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "SETTINGS", {})
    (tmp_path / "exercises").mkdir()  # as in a clone
    sheet = answered("def double(x): return x + 2")
    sheet.cells[2].source = sheet.cells[2].source.replace("You added.", HINT)
    save(sheet, tmp_path / "patlab-course/exercises/times.ipynb")
    page.set_viewport_size({"width": 1280, "height": 720})
    with launcher.running_lab(PATLAB, tmp_path) as lab:
        page.goto(f"{lab['url']}lab/tree/notebooks/05_clustering.ipynb?token={lab['token']}")
        contents_lead_to_the_table(page)
        no_news_and_no_instructors_menu(page)
        verdicts_are_legible(page, tmp_path)
        the_terminal_opens_in_the_copy(page, tmp_path / "patlab-course")


def contents_lead_to_the_table(page):
    link = page.get_by_role("link", name="Contents", exact=True)
    expect(link).to_have_attribute("href", re.compile("/files/"))
    link.click()
    expect(page.get_by_role("heading", name="Contents")).to_be_in_viewport(timeout=30_000)
    expect(page.get_by_role("link", name="5. Clustering")).to_be_in_viewport(timeout=30_000)


def no_news_and_no_instructors_menu(page):
    assert page.locator("#jp-MainMenu .lm-MenuBar-itemLabel").all_inner_texts() == [
        "File", "Edit", "View", "Run", "Kernel", "Tabs", "Settings", "Help",
    ]  # fmt: skip
    assert page.evaluate("jupyterapp.listPlugins().filter(id => /nbgrader/.test(id))") == []
    assert page.get_by_text("Jupyter news").count() == 0


def contrast(element):
    """WCAG's ratio between the painted background and the ink that stands out most from it."""
    pixels = np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB")) / 255
    linear = np.where(pixels <= 0.04045, pixels / 12.92, ((pixels + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return max(light.max() / np.median(light), np.median(light) / light.min())


def verdicts_are_legible(page, folder):
    command(page, "docmanager:open", path="exercises/times.ipynb")
    page.wait_for_function(
        """() => { const context = jupyterapp.shell.currentWidget?.sessionContext
        return context?.name === "times.ipynb" && context.session?.kernel?.status === "idle" }"""
    )
    command(page, "notebook:run-all-cells")
    for theme in ("Light", "Dark"):
        command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        for verdict in ("✓ triple: passed", "✗ double: not right yet"):
            text = page.locator(".jp-OutputArea-output pre").filter(has_text=verdict)
            ratio = contrast(text)
            print(f"{theme}, {verdict}: {ratio:.1f}")
            assert ratio >= 4.5
            lines = text.evaluate(
                "e => e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)"
            )
            assert round(lines) == len(text.inner_text().strip().splitlines()), "a line was broken"
        page.screenshot(path=folder / f"{theme}.png")


def the_terminal_opens_in_the_copy(page, copy):
    def type_in_terminal(line):
        with page.expect_websocket(lambda socket: "terminals" in socket.url) as opened:
            command(page, "terminal:create-new")
        opened.value.wait_for_event("framereceived")
        page.locator(".jp-Terminal:visible").click()
        page.keyboard.insert_text(f"{line}; exit")
        page.keyboard.press("Enter")
        expect(page.locator(".jp-Terminal")).to_have_count(0)

    command(page, "filebrowser:go-to-path", path="/")
    type_in_terminal("patlab check exercises/times.ipynb > report.txt")
    report = (copy / "report.txt").read_text(encoding="utf-8")
    assert str(copy / "exercises/times.ipynb") in report and "✓ triple: passed" in report


def test_the_users_own_settings_and_relative_paths_hold(tmp_path):
    config = tmp_path / "jupyter/config"
    news = "@jupyterlab/apputils-extension:notification"
    files = {
        config / "labconfig/page_config.json": {"disabledExtensions": {"@jupyter/nbgrader": False}},
        config / "labconfig/default_setting_overrides.json": {news: {"fetchNews": "none"}},
        tmp_path / "mine.json": {"ServerApp": {"base_url": "/mine/"}},
    }
    for path, values in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    (tmp_path / "elsewhere").mkdir()
    options = ["--config=mine.json", "--notebook-dir", "elsewhere", "--LabApp.default_url=/lab"]
    script = f"import sys, patlab.cli; patlab.cli.main(sys.argv[1:] + {options})"
    with launcher.running_lab([sys.executable, "-c", script], tmp_path) as lab:

        def get(address):
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{lab['url']}mine/{address}?token={lab['token']}") as response:
                return response.read().decode()

        assert lab["root_dir"] == str(tmp_path / "elsewhere")
        disabled = get("lab").partition('"disabledExtensions": [')[2].partition("]")
        assert disabled[1] and "nbgrader" not in disabled[0]
        schema = json.loads(get(f"lab/api/settings/{news}"))["schema"]
        assert schema["properties"]["fetchNews"]["default"] == "none"
    assert all(json.loads(path.read_bytes()) == values for path, values in files.items())
