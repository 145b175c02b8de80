"""The folder in which a sheet is marked, laid out like a course."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from patlab._tools.ledger import visible_files
from patlab._tools.notebooks import Notebook
from patlab._tools.sheets import CHECK, exercise_path, role


def sheet_data(sheet: Notebook, solutions: Path) -> dict[str, Path]:
    """The files that a sheet may open, by their names in the workspace.

    These are the data in exercises/, and the private files in the folder of solved sheets.
    The student's code can read both, so a private one is there only if a check names it.
    """
    checks = "\n".join(cell.source for cell in sheet.cells if role(cell) == CHECK)
    public = visible_files(exercise_path(solutions / "sheet").parent)
    files = {f"exercises/{name}": path for name, path in public.items()}
    for name, path in visible_files(solutions).items():
        if f"../solutions/{name.partition('/')[0]}" in checks:
            files[f"solutions/{name}"] = path
    return {name: path for name, path in files.items() if ".ipynb" not in name}


@contextlib.contextmanager
def workspace(data: Mapping[str, Path], own: Mapping[str, bytes]) -> Iterator[Path]:
    """A temporary exercises/ folder with the data, and the student's own files where they fit."""
    with tempfile.TemporaryDirectory(prefix="patlab-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "exercises")
        folder.mkdir()
        for name, path in data.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(scratch, name))
        for name, content in own.items():
            strictest = PureWindowsPath(name)
            if not strictest.anchor and ".." not in strictest.parts:
                with contextlib.suppress(OSError, ValueError):  # its name is taken, or impossible
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    with (folder / name).open("xb") as file:
                        file.write(content)
        yield folder
