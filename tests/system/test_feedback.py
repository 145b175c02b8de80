"""The pages of a marks folder, read from disk on a phone's screen and printed."""

import pytest
from nbformat.v4 import new_code_cell, new_output

from tests.tools.grading.test_answers import plot, png
from tests.tools.sheets import MODEL_ANSWER, SECRET, answered, patlab, save, solution

pytestmark = pytest.mark.system
SCRIPT = "document.title = 'ran'"
SVG = f"""<svg xmlns="http://www.w3.org/2000/svg" width="50" height="20"><script>{SCRIPT}</script>
<rect width="50" height="20"/></svg>"""
ANSWER = rf"""It is **twice**, since $\frac{{2x}}{{x}} = 2$ and

$${" + ".join(f"x_{{{i}}}" for i in range(16))}$$

![pasted](attachment:image.png) ![not handed in](figure.png)

<img src="absent.png" onerror="{SCRIPT}"> <script>{SCRIPT}</script> {"long" * 60}"""


def test_an_answer_is_drawn_and_does_nothing_else(page, tmp_path):
    save(solution(), tmp_path / "solutions/times.ipynb")
    work = answered("def double(x): return x + 2", why=ANSWER)
    work.cells[7].attachments = {"image.png": {"image/png": png(size=(1600, 900))}}
    outputs = [{"image/svg+xml": SVG}, {"text/html": f"<script>{SCRIPT}</script>"}]
    work.cells += [
        plot(png("orange")),
        new_code_cell("draw()", outputs=[new_output("display_data", data) for data in outputs]),
    ]
    work.cells.insert(0, new_code_cell("1 / 0"))
    save(work, tmp_path / "in/student-a.ipynb")
    out = tmp_path / "out"
    out.mkdir()
    (out / "adjustments.csv").write_bytes(
        b"student,sheet,question,mark,add,reason\n"
        b"student-a,times,double,0.5,,Nearly right.\nstudent-a,times,,,-1,A day late.\n"
    )
    patlab("grade", tmp_path / "in", "--out", out, "--solutions", tmp_path / "solutions")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 800})
    paths = [out / "summary.html", out / "written.html", out / "feedback/student-a.html"]
    for path in paths:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path.name
        assert page.title() != "ran" and page.locator("script, [onerror]").count() == 0
        if path.name != "summary.html":
            assert page.evaluate("[...document.images].map(i => i.naturalWidth)") == [1600, 40, 50]
            above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
            assert above["y"] + above["height"] <= below["y"]
    assert [url for url in requests if not url.startswith("data:")] == [p.as_uri() for p in paths]

    text = page.inner_text("body")
    for part in ("0.5 of 1", "You added.", "Nearly right.", "Penalty -1: A day late."):
        assert part in text
    assert "Cell 1 failed" in text and "The file that counts: student-a.ipynb" in text
    assert SECRET not in page.content() and MODEL_ANSWER not in page.content()

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 inside its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert page.pdf(format="A4").count(b"/Subtype /Image") >= 2
