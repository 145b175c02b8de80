"""A small solved sheet, and ways of making notebooks, for the tests of the course tools."""

import copy

import nbformat
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from patlab._tools.sheets import blank_sheet
from patlab.cli import main

SECRET = "918273"  # stands only in hidden tests
MODEL_ANSWER = "Because twice is more than once."


def patlab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def graded(cell, name, points=None, solution=False):
    cell.id = name
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
    } | ({} if points is None else {"points": points})
    return cell


def question(name, factor, points):
    answer = (
        f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {factor} * x\n    ### END SOLUTION"
    )
    check = f"""from patlab.course import Case, Hidden, check
check(
    "{name}",
    Case({{"x": 5}}, expect={5 * factor}, mistakes=[({5 + factor}, "You added.")]),
    ### BEGIN HIDDEN TESTS
    Hidden(lambda rng: {{"x": {SECRET}}}, expect=lambda x: {factor} * x, hint="Try another x."),
    ### END HIDDEN TESTS
    forbid=["operator.mul"],
)"""
    return [
        new_markdown_cell(f"Write {name}.", id=f"{name}-text"),
        graded(new_code_cell(answer), f"{name}-answer", solution=True),
        graded(new_code_cell(check), name, points),
    ]


def solution():
    essay = new_markdown_cell(f"### BEGIN SOLUTION\n{MODEL_ANSWER}\n### END SOLUTION")
    cells = [*question("double", 2, 1), *question("triple", 3, 2)]
    cells += [new_markdown_cell("Why double?", id="why-text"), graded(essay, "why", 3, True)]
    return new_notebook(cells=cells, metadata={"patlab": {"format": 1, "sheet": "times"}})


def answered(double="def double(x): return x + x", triple="def triple(x): return 3 * x", why=None):
    """The blank sheet with these answers typed in; None leaves a cell untouched."""
    sheet = blank_sheet(solution())
    for index, source in [(1, double), (4, triple), (7, why)]:
        if source is not None:
            sheet.cells[index].source = source
    return sheet


def duplicate(cell, source=None):
    """What JupyterLab's "duplicate cell" gives: the same metadata under a new id."""
    twin = copy.deepcopy(cell)
    twin.id, twin.source = f"{cell.id}-copy", source or cell.source
    return twin


def lecture(*sources):
    return new_notebook(cells=[new_code_cell(source) for source in sources])


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.v4.writes_json(notebook), encoding="utf-8")
    return path
