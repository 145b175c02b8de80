"""Every sheet has the form that CONTRIBUTING.md describes. tests/lectures runs them."""

import ast
import builtins
import json
import re
import symtable
from pathlib import Path

import pytest

from patlab._tools.markers import regions
from patlab._tools.notebooks import read_notebook
from patlab._tools.sheets import ANSWER, CHECK, WRITTEN, role, student_source
from patlab._tools.worked import worked_solutions
from tests.lectures.harness.sheet import stored_answers

ROOT = Path(__file__).parents[1]
LIBRARIES = {"patlab": "patlab", "sklearn": "scikit-learn"}  # a ban may name these as a whole


@pytest.fixture(params=sorted(path.stem for path in ROOT.glob("solutions/*.ipynb")))
def name(request):
    return request.param


@pytest.fixture
def sheet(name):
    return read_notebook(ROOT / f"solutions/{name}.ipynb")


def sections(sheet):
    """Each question's cells, by its heading."""
    found, cells = {}, []
    for cell in sheet.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            found[cell.source.partition("\n")[0]] = cells = []
        cells.append(cell)
    return found


def checks(cells):
    return [cell for cell in cells if role(cell) == CHECK]


def test_titles_follow_one_pattern(name, sheet):
    contents = (ROOT / "notebooks/00_start_here.ipynb").read_text(encoding="utf-8")
    title = re.search(rf"\[(\d+\. [^]]+)\]\({name}", contents)[1]
    assert sheet.cells[0].source.startswith(f"# Exercises {title}\n")
    kinds = {"On paper: ": "p", "The main method: ": "m", "Experiment: ": "e", "Optional: ": "o"}
    kinds["In your own words"] = "w"
    order = ""
    for number, (heading, cells) in enumerate(sections(sheet).items(), 1):
        order += next((k for text, k in kinds.items() if heading.count(f". {text}")), "q")
        assert heading.startswith(f"## {number}. ")
        assert order[-1] != "p" or cells[-1].source.startswith("<details><summary>Answer")
        assert order[-1] != "w" or role(cells[-1]) == WRITTEN
        assert len(checks(cells)) == (order[-1] not in "pw")
        for cell in checks(cells):
            assert ("optional" in cell.metadata.get("tags", [])) == (order[-1] == "o")
    assert sorted(re.sub("[qo]", "", order)) == sorted("ppmew") and re.search("^[^o]*wo*$", order)
    assert f"Questions 1 to {order.index('w') + 1} take about an hour" in sheet.cells[0].source


def test_a_question_has_folded_hints_and_a_worked_solution(name, sheet):
    worked = json.loads((ROOT / f"worked/{name}.json").read_bytes())
    assert worked == worked_solutions(sheet), "run patlab build"
    for cells in sections(sheet).values():
        for check in checks(cells):
            hints = cells[[role(cell) for cell in cells].index(ANSWER) - 1]
            assert hints.source.startswith("<details>") and hints.source.count("<details>") >= 3
            assert f'show_solution({int(name[:2])}, "{check.id}")' in hints.source
            assert "\n\nWhy it works: " in worked[check.id]
    assert all(c.metadata.get("editable") is False for c in sheet.cells if "<details" in c.source)


def test_the_blank_holds_no_line_of_a_model_answer(name, sheet):
    blank = "\n".join(c.source for c in read_notebook(ROOT / f"exercises/{name}.ipynb").cells)
    for cell in sheet.cells:
        for _, first, last in regions(cell.source) if role(cell) == ANSWER else []:
            lines = [line.strip() for line in cell.source.split("\n")[first + 1 : last]]
            assert [line for line in lines if len(line) > 45 and line in blank] == []


def test_each_ban_is_stated_in_its_question(sheet):
    for cells in sections(sheet).values():
        ban = " ".join(re.findall(r"Do not call .*", cells[0].source))
        for check in checks(cells):
            for node in ast.walk(ast.parse(check.source)):
                if isinstance(node, ast.keyword) and node.arg == "forbid":
                    for path in (dotted.split(".") for dotted in ast.literal_eval(node.value)):
                        assert path[-1] in ban or LIBRARIES.get(path[0], "?") in ban, (
                            check.id,
                            path,
                        )


def test_a_check_neither_needs_nor_replaces_the_students_names(sheet):
    def global_names(table):
        own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
        return own.union(*map(global_names, table.get_children()))

    for check in checks(sheet.cells):
        for source in (check.source, student_source(check)):
            table = symtable.symtable(source, check.id, "exec")
            bound = {
                s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()
            }
            assert global_names(table) - bound <= vars(builtins).keys(), check.id
        # Outside its functions, the visible part runs before `check` can protect it.
        outside = [symbol for symbol in table.get_symbols() if not symbol.is_imported()]
        assert [s.get_name() for s in outside if s.get_name()[0] != "_"] == [], check.id


def test_a_check_goes_beyond_one_case_and_names_nine_mistakes_in_ten(name, sheet):
    answers = stored_answers(name)
    for check in checks(sheet.cells):
        visible = student_source(check)
        assert len(re.findall(r"\b(Case|Property)\(", visible)) >= 2 and "Hidden(" in check.source
        assert "keeps_inputs=True" in visible or not re.search(r"Case\(\s*[{_]", visible), check.id
        own = [answer for question, answer in answers if question == check.id]
        assert sum("right" in answer for answer in own) >= 2, check.id
        assert sum("wrong" in answer for answer in own) >= 4, check.id
    wrong = [answer for _, answer in answers if "wrong" in answer]
    assert sum("hint" in answer for answer in wrong) >= 0.9 * len(wrong)


def test_a_sheet_that_draws_uses_the_courses_style(sheet):
    code = "\n".join(cell.source for cell in sheet.cells if cell.cell_type == "code")
    assert "use_style()" in code or "panels(" not in code
