"""The system's Chromium."""

import contextlib
import os
import shutil

from playwright.sync_api import expect, sync_playwright


@contextlib.contextmanager
def offline_page():
    """A page that can reach nothing but this machine."""
    names = [os.environ.get("PATLAB_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    found = [path for name in names if name and (path := shutil.which(name))]
    assert found, "Install Chromium, or name it in PATLAB_CHROMIUM."
    expect.set_options(timeout=120_000)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found[0], args=[offline])
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(120_000)
        yield page
        browser.close()
