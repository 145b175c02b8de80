import copy
import random

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from patlab._tools.ledger import LEDGER
from patlab._tools.notebooks import fingerprint, read_notebook, stamp
from patlab._tools.publishing import updating
from patlab._tools.publishing.editions import CELL_LEDGER
from patlab._tools.sheets import blank_sheet
from tests.tools.sheets import duplicate, lecture, question, save, solution

NAME = "exercises/times.ipynb"


class Copy:
    """A course with one notebook, and a student's copy of it."""

    def __init__(self, root, notebook):
        self.source, self.folder = root / "course", root / "mine"
        self.path = self.folder / NAME
        self.hand_out(notebook)
        self.lab()

    def hand_out(self, notebook):
        save(notebook, self.source / NAME)

    def lab(self, update=False):
        return "\n".join(updating.copy_course(self.folder, self.source, update))

    def edit(self, **sources):
        work = read_notebook(self.path)
        for cell in work.cells:
            cell.source = sources.get(cell.id.replace("-", "_"), cell.source)
        return save(work, self.path).read_bytes()

    def sources(self):
        return {cell.id: cell.source for cell in read_notebook(self.path).cells}

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*.ipynb*")}


def first():
    sheet = solution()
    for cell in sheet.cells[::3]:
        cell.source = f"## {cell.source}"
    return sheet


def second():
    """The first with a corrected text, a corrected check, and a question in front."""
    sheet = first()
    sheet.cells[0].source += "\nIt takes a number."
    sheet.cells[5].source = sheet.cells[5].source.replace("You added.", "Multiply.")
    sheet.cells[:0] = question("tenfold", 10, 1)
    sheet.cells[0].source = "## Write tenfold."
    return sheet


@pytest.fixture
def mine(tmp_path):
    return Copy(tmp_path, blank_sheet(first()))


def test_an_update_waits_until_it_is_asked_for_and_says_what_it_did(mine):
    before = mine.edit(double_answer="def double(x): return x + x", double_text="My notes")
    assert "An update" not in mine.lab()
    assert "Updated" not in mine.lab(update=True)
    mine.hand_out(blank_sheet(second()))
    assert f"An update waits for {NAME}" in mine.lab() and mine.path.read_bytes() == before
    assert mine.lab(update=True).splitlines()[:4] == [
        f"Updated {NAME}. The earlier one is backups/exercises/times.1.ipynb.bak.",
        "    New: Write tenfold.",
        "    Changed: Write triple.",
        "    Correction held back, because you edited the cell: Write double.",
    ]
    assert stamp(read_notebook(mine.path))["questions"] == ["tenfold", "double", "triple"]
    assert "An update" not in mine.lab()

    # JupyterLab still had the earlier one open, and the student saves it with another answer.
    mine.path.write_bytes(before)
    later = mine.edit(why="It is more.")
    assert "An update waits" in mine.lab() and "Write tenfold." in mine.lab(update=True)
    assert mine.sources()["why"] == "It is more." and "Multiply." in mine.sources()["triple"]
    backups = sorted(mine.folder.glob("backups/*/*"))
    assert [path.read_bytes() for path in backups] == [before, later]


def test_a_save_during_the_update_is_not_overwritten(mine, monkeypatch):
    mine.edit(why="A draft")
    mine.hand_out(blank_sheet(second()))
    merge = updating.merge
    monkeypatch.setattr(updating, "merge", lambda *a: mine.edit(why="Better") and merge(*a))
    assert "saved during" in mine.lab(update=True) and mine.sources()["why"] == "Better"


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_lecture_that_was_only_run_is_refreshed(tmp_path, has_ledger):
    notebook = lecture("1", "2")
    notebook.metadata.patlab = {"format": 1, "fingerprint": fingerprint(notebook)}
    mine = Copy(tmp_path, notebook)
    notebook.cells[0].outputs = [new_output("stream", text="1")]
    run = save(notebook, mine.path).read_bytes()
    mine.lab()
    assert mine.path.read_bytes() == run
    if not has_ledger:
        (mine.folder / CELL_LEDGER).unlink()
    mine.hand_out(lecture("3"))
    assert "Refreshed" in mine.lab() and list(mine.sources().values()) == ["3"]
    assert (mine.folder / "backups").exists() != has_ledger


def test_work_in_a_rewritten_lecture_goes_to_its_end(tmp_path):
    notebook = lecture("a = 1", "b = 2")
    mine = Copy(tmp_path, notebook)
    notebook.cells.append(new_code_cell("print(b)"))
    save(notebook, mine.path)
    assert "waits" not in mine.lab()
    mine.hand_out(lecture("c = 3"))
    mine.lab(update=True)
    assert list(mine.sources().values()) == ["c = 3", "print(b)"]


@pytest.mark.parametrize("damage", [b"", b'{"cells": [', b'{"cells": 3}', b"\xff\x00"])
def test_a_damaged_notebook_is_left_alone(mine, damage):
    mine.path.write_bytes(damage)
    mine.hand_out(blank_sheet(second()))
    assert "left as it is" in mine.lab(update=True) and mine.path.read_bytes() == damage


@pytest.mark.parametrize("ledger", [b"[]", b"{", b'{"exercises/times.ipynb": {"a": 1}}'])
def test_without_a_ledger_the_fingerprint_tells_answers_from_corrections(mine, ledger):
    mine.edit(double_answer="def double(x): return x + x", why="It is more.")
    (mine.folder / CELL_LEDGER).write_bytes(ledger)
    mine.hand_out(latest := blank_sheet(second()))
    assert "edited" not in mine.lab(update=True)
    answers = {"double-answer": "def double(x): return x + x", "why": "It is more."}
    assert mine.sources() == {cell.id: cell.source for cell in latest.cells} | answers


def test_what_the_fingerprint_cannot_tell_is_kept_and_named(mine):
    mine.edit(double_text="My notes")
    (mine.folder / CELL_LEDGER).unlink()
    mine.hand_out(blank_sheet(second()))
    assert "in case you edited it: Write triple." in mine.lab(update=True)
    assert mine.sources()["double-text"] == "My notes" and "tenfold" in mine.sources()


def revise(sheet, rng, turn):
    """The instructor rewords cells, changes stubs, and adds, withdraws and reorders questions."""
    groups = [sheet.cells[start : start + 3] for start in range(0, len(sheet.cells) - 2, 3)]
    if rng.random() < 0.4:
        groups.pop(rng.randrange(len(groups)))
    groups.append(question(f"added{turn}", 4, 1))
    rng.shuffle(groups)
    sheet.cells = [cell for group in groups for cell in group] + sheet.cells[-2:]
    for cell in sheet.cells:
        if rng.random() < 0.3:
            cell.source += f"\n# revision {turn} of {cell.id}"


def study(work, rng, turn, own):
    """The student runs, edits, adds and duplicates cells. `own` collects what they have written."""
    cells = []
    for index, cell in enumerate(work.cells):
        text = f"# work {turn}.{index}"
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text=f"output {turn}.{index}")]
        if rng.random() < 0.25 or (index == 7 and not own):  # or it would only be refreshed
            own.discard(cell.source)
            cell.source += f"\n{text}"
            own.add(cell.source)
        cells.append(cell)
        if rng.random() < 0.2:
            added = rng.choice([new_code_cell(), new_markdown_cell(), duplicate(cell)])
            added.id, added.source = f"own-{turn}-{index}", f"{text}, added"
            own.add(added.source)
            cells.append(added)
    work.cells = cells


@pytest.mark.parametrize("seed", range(25))
def test_any_work_and_any_revision_merge_exactly(tmp_path, seed):
    rng, sheet, own = random.Random(seed), solution(), set()
    mine = Copy(tmp_path, blank_sheet(sheet))
    for turn in range(3):
        study(work := read_notebook(mine.path), rng, turn, own)
        save(work, mine.path)
        revise(sheet, rng, turn)
        mine.hand_out(latest := blank_sheet(sheet))
        mine.lab(update=True)

        merged = read_notebook(mine.path)
        nbformat.validate(merged)
        expected = [[cell.id, cell.source] for cell in latest.cells]
        ids, place = [cell.id for cell in latest.cells], 0
        for cell in work.cells:
            if cell.id in ids:
                place = [name for name, _ in expected].index(cell.id) + 1
                if cell.source in own:
                    expected[place - 1][1] = cell.source
            elif cell.source in own:
                expected.insert(place, [cell.id, cell.source])
                place += 1
        assert [[cell.id, cell.source] for cell in merged.cells] == expected
        outputs = {(cell.id, cell.source): cell.get("outputs") for cell in work.cells}
        for cell in merged.cells:
            assert (cell.get("outputs") or []) == (outputs.get((cell.id, cell.source)) or [])
        assert stamp(merged) == stamp(latest)
        files = mine.files()
        assert len(mine.lab(update=True).splitlines()) == 1 and mine.files() == files


@pytest.mark.parametrize("seed", range(40))
def test_no_mishap_loses_work(tmp_path, seed):
    rng, sheet, own = random.Random(seed), solution(), set()
    mine = Copy(tmp_path, blank_sheet(sheet))
    study(work := read_notebook(mine.path), rng, 0, own)
    no_ids, same_ids, no_metadata, no_ledger, crlf = (rng.random() < 0.4 for _ in range(5))
    for previous, cell in zip([work.cells[0], *work.cells], work.cells):
        if same_ids and cell.id.startswith("own"):
            cell.id = previous.id
    for cell in work.cells:
        if no_ids:
            del cell["id"]
        if no_metadata:
            cell.metadata = work.metadata = {}
        if crlf:
            cell.source = cell.source.replace("\n", "\r\n")
    save(work, mine.path)
    if no_ledger:
        (mine.folder / LEDGER).unlink()
        (mine.folder / CELL_LEDGER).unlink()
    revise(sheet, rng, 0)
    mine.hand_out(latest := blank_sheet(sheet))
    mine.lab(update=True)

    merged = read_notebook(mine.path)
    nbformat.validate(copy.deepcopy(merged))
    sources, ids = [c.source for c in merged.cells], [c.id for c in merged.cells]
    assert all(sources.count(source) == 1 for source in own)
    assert [name for name in ids if name in {c.id for c in latest.cells}] == [
        cell.id for cell in latest.cells
    ]
    for answer in (source for source in own if source.startswith("def ")):
        signature = answer.partition("\n")[0]  # no stub may come in and replace the answer
        assert [source for source in sources if source.startswith(signature)] == [answer]
    if not no_ledger:
        assert set(sources) <= own | {cell.source for cell in latest.cells}
    files = mine.files()
    mine.lab(update=True)
    assert mine.files() == files
