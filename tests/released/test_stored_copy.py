"""A student's copy of format 1, whose ledger has only the digests of whole files, is updated."""

import shutil
from pathlib import Path

from patlab._tools.ledger import LEDGER
from patlab._tools.notebooks import read_notebook, stamp
from patlab._tools.publishing.updating import copy_course
from patlab._tools.sheets import ANSWER, WRITTEN, blank_sheet, role
from tests.tools.sheets import question, save

HERE = Path(__file__).parent


def test_a_shipped_sheet_and_an_instructors_own_get_every_correction(tmp_path):
    shipped = read_notebook(HERE.parents[1] / "exercises/00_start_here.ipynb")
    own = read_notebook(HERE / "format_1/solutions/times.ipynb.json")
    own.cells += question("tenfold", 10, 1)
    sheets = {"00_start_here": ("second", shipped), "times": ("first", blank_sheet(own))}
    (tmp_path / "mine/exercises").mkdir(parents=True)
    shutil.copy(HERE / "format_1_copy/ledger.json", tmp_path / "mine" / LEDGER)
    for name, (stored, latest) in sheets.items():
        for cell in latest.cells:
            if role(cell) not in (ANSWER, WRITTEN):
                cell.source += "\n# corrected"
        save(latest, tmp_path / f"course/exercises/{name}.ipynb")
        work = HERE / f"format_1/submissions/{stored}.ipynb.json"
        shutil.copy(work, tmp_path / f"mine/exercises/{name}.ipynb")

    list(copy_course(tmp_path / "mine", tmp_path / "course", update=True))
    for name, (stored, latest) in sheets.items():
        work = read_notebook(HERE / f"format_1/submissions/{stored}.ipynb.json")
        answers = {
            cell.id: cell.source
            for cell in work.cells
            if role(cell) in (ANSWER, WRITTEN) and "YOUR CODE HERE" not in cell.source
        }
        merged = read_notebook(tmp_path / f"mine/exercises/{name}.ipynb")
        expected = {cell.id: cell.source for cell in latest.cells} | answers
        assert {cell.id: cell.source for cell in merged.cells} == expected
        assert stamp(merged)["questions"] == stamp(latest)["questions"]
