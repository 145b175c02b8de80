"""Finding written answers and showing them, without a kernel."""

import base64
import io
import tracemalloc

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from patlab._tools.grading.answers import Fragments, essays, titles
from patlab._tools.grading.papers import Essay, Paper
from patlab._tools.grading.rendering import cell_html, markdown_html
from patlab._tools.grading.reports import publish, reports
from patlab._tools.grading.written import merge_marks
from patlab._tools.ledger import Ledger
from patlab._tools.sheets import blank_sheet
from tests.tools.grading.test_grade import rows
from tests.tools.grading.test_written_marks import enter
from tests.tools.sheets import MODEL_ANSWER, answered, duplicate, graded, solution

HINT = "<details><summary>Hint</summary>\n\n### Think\n\nCount.\n\n</details>"


def png(colour="teal", size=(40, 30)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def plot(data):
    output = new_output("display_data", {"image/png": data, "text/plain": "<Figure>"})
    return new_code_cell("plt.plot(x)", outputs=[output])


def pages(out, work, sheet):
    """The essays of one paper, the marker's page and the student's."""
    found = essays(work, sheet, Fragments(out))
    paper = Paper("a.ipynb", "graded", sheet="s", student="a", essays=found, titles=titles(sheet))
    publish(Ledger(out), reports([paper], Fragments(out), []))
    names = "written.html", "feedback/a.html"
    return found, *((out / name).read_text(encoding="utf-8") for name in names)


def reworded():
    """A later edition, with other words, a hint and a pencil question."""
    sheet = solution()
    sheet.cells[6].source = "## 3. Twice\n\nExplain the doubling."
    sheet.cells[7:7] = [new_markdown_cell(HINT)]
    sheet.cells.append(new_markdown_cell("## 4. Pencil\n\nWhat is 2 + 2?"))
    return sheet


def test_the_marker_sees_all_of_an_answer(tmp_path):
    work = answered(why="![](attachment:a%20b.png)" + " word" * 12_000 + " The end.")
    work.cells[6].source += "\n\nTyped in the question."
    work.cells[7].attachments = {"a b.png": {"image/png": png("red")}}
    work.cells += [duplicate(work.cells[7]), plot(png("blue"))]
    (essay,), written, feedback = pages(tmp_path, work, solution())
    for part in ("Typed in the question.", "The end.", png("red"), png("blue"), "plt.plot(x)"):
        assert written.count(part) == feedback.count(part) == 1
    assert MODEL_ANSWER in written and MODEL_ANSWER not in feedback
    assert essay.text == work.cells[7].source[:20_000]  # the keys of format 1 rest on it
    assert essay.cell.startswith(
        "[See written.html for text in the question's cell, a picture, text beyond 20,000"
    )


def test_an_older_wording_is_no_answer_but_is_not_hidden(tmp_path):
    (essay,), written, feedback = pages(tmp_path, answered(), reworded())
    assert not essay.is_answered and "Why double?" not in feedback
    assert "older wording" in written and "Why double?" in written


def test_a_new_edition_leaves_an_answer_as_it_was(tmp_path):
    work = answered(why="Second.")
    work.cells.insert(7, new_markdown_cell("First."))
    (old,), (new,) = (essays(work, s, Fragments(tmp_path)) for s in (solution(), reworded()))
    assert old.cell == new.cell == "First.\n\nSecond." and old.digest == new.digest


@pytest.mark.parametrize("why", [None, "![](attachment:a)", "word " * 5000], ids=["0", "1", "2"])
def test_a_mark_is_questioned_only_when_its_answer_changes(tmp_path, why):
    def notices(sheet, format_1=False):
        (essay,) = essays(work, sheet, Fragments(tmp_path))
        essay = Essay("why", 3, essay.text) if format_1 else essay
        return merge_marks(path, [Paper("a", "graded", sheet="s", student="a", essays=[essay])])

    work, path = answered(why=why), tmp_path / "written.csv"
    work.cells[7].attachments = {"a": {"image/png": png("red")}}
    notices(solution(), format_1=True)
    enter(path, mark="2")
    assert notices(solution()) == notices(reworded()) == []
    assert [row["mark"] for row in rows(path)] == ["2"]
    work.cells[7].attachments = {"a": {"image/png": png("blue")}}
    assert "has changed" in notices(solution())[0]


def test_hints_and_pencil_questions_belong_to_no_answer(tmp_path):
    work = blank_sheet(reworded())
    work.cells.append(new_markdown_cell("It is 4."))
    (essay,), written, _ = pages(tmp_path, work, reworded())
    assert essay.cell == "" and "s: 3. Twice</h2>" in written and "Explain the doubling" in written
    assert not [text for text in ("Count.", "Pencil", "It is 4.", "differs") if text in written]


def test_tasks_and_code_that_is_marked_by_hand(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\nOne point for axes.\n=== END MARK SCHEME ==="
    task = graded(new_markdown_cell(f"## Draw\n\nPlot it.\n\n{scheme}"), "task", 2)
    task.metadata.nbgrader.update(grade=False, task=True)
    code = graded(new_code_cell("### BEGIN SOLUTION\nsecret = 1\n### END SOLUTION"), "own", 1, True)
    sheet = solution()
    sheet.cells[6:] = [task, new_code_cell(""), new_markdown_cell("## Code"), code]
    work = blank_sheet(sheet)
    assert [essay.cell for essay in essays(work, sheet, Fragments(tmp_path))] == ["", ""]

    work.cells[7].update(source="plt.plot(x)", outputs=plot(png()).outputs)
    work.cells[9].update(source="print(1 < 2)", outputs=[new_output("stream", text="True!")])
    work.cells.insert(8, new_markdown_cell("It rises."))
    found, written, feedback = pages(tmp_path, work, sheet)
    assert [essay.text for essay in found] == ["plt.plot(x)\n\nIt rises.", "print(1 < 2)"]
    for part in ("Plot it.", png(), "It rises.", "print(1 &lt; 2)", "True!"):
        assert part in written and part in feedback
    for part in ("One point for axes.", "secret"):
        assert part in written and part not in feedback


def test_questions_under_one_heading_are_told_apart():
    sheet = reworded()
    assert titles(sheet) == {"double": "double", "triple": "triple", "why": "3. Twice"}
    sheet.cells[0].source = "## The `times` table\n\n```\n# a comment\n```"
    assert titles(sheet)["triple"] == "The times table (triple)"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi><mn>2</mn></msub>"),
        ("so\n$$\na \\\\\n- b\n$$", "<mo>−</mo><mi>b</mi></mtd></mtr>"),
        (r"$\begin{aligned} a &= b \end{aligned}$", "<mo>=</mo><mi>b</mi></mtd>"),
        ("| a | b |\n|-|-|\n| $|x|$ | last |", "<td>last</td>"),
        (r"$\text{a<b}$", "a&lt;b"),
        ("$5% z$", "<mi>z</mi>"),
        ("$x^$", "<code>x^</code>"),
        ("`$a$` and \\$5 or \\$6", "<code>$a$</code> and $5 or $6"),
        ("x <y and z> w <!-- note -->", "x &lt;y and z&gt; w &lt;!-- note --&gt;"),
        ("[1]: source", "[1]: source"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)"),
        ("<b onclick='f()' style='display: none'>x</b>", "<b>x</b>"),
        ("<a href='javascript:f()'>x</a>", '<a rel="noopener noreferrer">x</a>'),
        ("![](figure.png)", "not in the notebook"),
        (f"![](data:image/png;base64,{'A' * 60_000}) *x*", "<em>x</em>"),
        ("half a pair: \ud800", "half a pair: ?"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_markdown(source, shown):
    assert shown in markdown_html(source)


@pytest.mark.parametrize("outputs", [None, [3], [{}], [{"output_type": "x", "data": [1]}]])
def test_damaged_outputs_cost_only_themselves(outputs):
    cell = new_code_cell("mine")
    cell.outputs = outputs
    assert "mine" in cell_html(cell) and "damaged" in cell_html(cell)


def test_pages_are_written_without_holding_the_class_in_memory(tmp_path):
    work = answered()
    work.cells.append(plot("A" * 500_000))
    found = essays(work, solution(), Fragments(tmp_path))
    papers = [Paper(f"{i}", "graded", sheet="s", student=f"{i}", essays=found) for i in range(40)]
    files = reports(papers, Fragments(tmp_path), [])
    tracemalloc.start()
    for _ in range(2):
        publish(Ledger(tmp_path), files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "written.html").stat().st_size / 3
