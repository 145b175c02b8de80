"""The site, read from disk with no network, at a phone's width."""

import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.tools.sheets import patlab

pytestmark = pytest.mark.system


def test_the_site_reads_offline(page, tmp_path):
    result = patlab("site", tmp_path)
    assert result.exit_code == 0 and not re.search("WARNING|ERROR", result.output), result.output
    for path in tmp_path.rglob("*.html"):
        html = path.read_text(encoding="utf-8")
        targets = re.findall(r'<(?:a|img|script|link) [^>]*?(?:href|src)="([^"#?:]+)["#?]', html)
        assert [t for t in targets if not (path.parent / unquote(t)).exists()] == [], path

    lecture = (tmp_path / "notebooks/05_clustering.html").read_text(encoding="utf-8")
    assert 'href="00_start_here.html#contents"' in lecture

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in sorted(tmp_path.glob("notebooks/*.html")):
        page.goto(path.as_uri())
        is_glossary = path.stem == "glossary"
        expect(page.locator("mjx-container svg").first).to_be_attached()
        page.evaluate("MathJax.startup.promise")
        assert page.locator("[data-mjx-error]").count() == 0, path.name
        assert page.locator(".cell_output img[alt*=' ']").count() >= 3 or is_glossary
        assert page.locator(".cell details:not([open])").count() >= 3 or is_glossary
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name

    page.goto(f"{(tmp_path / 'search.html').as_uri()}?q=gini")
    expect(page.locator("#search-results")).to_contain_text("patlab.evaluation.gini_coefficient")
    expect(page.locator("#search-results")).to_contain_text("15. Evaluating a classifier")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
