from pathlib import Path

import pytest

from patlab._tools.ledger import LEDGER
from patlab._tools.publishing.editions import CELL_LEDGER
from patlab._tools.publishing.lab import split_arguments
from patlab._tools.publishing.terminals import terminal_folder
from patlab._tools.publishing.updating import copy_course
from tests.tools.sheets import patlab


def test_later_runs_add_and_refresh_data_but_never_overwrite(tmp_path):
    source, mine = tmp_path / "source", tmp_path / "mine"
    (source / "exercises").mkdir(parents=True)

    def publish(text, names):
        for name in names:
            (source / f"exercises/{name}.csv").write_bytes(text)
        return "\n".join(copy_course(mine, source))

    def contents():
        return [path.read_bytes() for path in sorted(mine.glob("exercises/*"))]

    publish(b"first", "abc")
    (mine / "exercises/a.csv").write_bytes(b"my answers")
    (mine / "exercises/b.csv").unlink()
    assert "Kept" not in publish(b"first", "abc")
    assert "Kept your exercises/a.csv" in publish(b"second", "abcd")
    assert contents() == [b"my answers", b"second", b"second", b"second"]
    (mine / LEDGER).write_bytes(b"damaged")
    publish(b"third", "abcd")
    assert contents() == [b"my answers", b"second", b"second", b"second"]


def test_the_copy_has_lectures_and_exercises_but_no_solutions(tmp_path):
    assert patlab("lab", "--copy-only", tmp_path).exit_code == 0
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {LEDGER, CELL_LEDGER, "exercises", "notebooks"}
    assert (tmp_path / "notebooks/00_start_here.ipynb").exists()


@pytest.mark.parametrize(
    ("line", "folder", "options"),
    [
        ("", "patlab-course", ""),
        ("--port 8900", "patlab-course", "--port 8900"),
        ("mine --port=8900", "mine", "--port=8900"),
        ("--no-browser mine --port 8900", "mine", "--no-browser --port 8900"),
    ],
)
def test_other_options_go_to_jupyterlab(line, folder, options):
    assert split_arguments(line.split()) == (Path(folder), options.split())


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    result = patlab("lab", tmp_path / "file")
    assert result.exit_code == 1 and "is a file" in result.output


@pytest.mark.parametrize(
    ("found", "meant"),
    [
        (None, "clone/copy"),
        ("clone", "clone/copy"),
        ("clone/exercises", "clone/copy/exercises"),
        ("clone/copy/mine", "clone/copy/mine"),
        ("elsewhere", "elsewhere"),
    ],
)
def test_a_terminal_opens_in_the_copy_and_not_in_its_namesake(tmp_path, found, meant):
    for name in ("exercises", "mine"):
        (tmp_path / "clone/copy" / name).mkdir(parents=True)
    found = found and str(tmp_path / found)
    assert terminal_folder(found, tmp_path / "clone/copy", tmp_path / "clone") == tmp_path / meant
