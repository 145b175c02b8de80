"""One run of a lecture, in a real kernel, for all the tests that concern it.

nbval runs a copy of the lecture that has one more cell. That cell runs last_cell.py, which saves
the lecture's variables and then moves every control.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

# jsonschema does without this package, which takes a second to import and checks only IRIs.
PYTEST = "import sys, pytest; sys.modules['rfc3987_syntax'] = None; sys.exit(pytest.main())"
NBVAL = "-q --color=no -p nbval --nbval --nbval-current-env --nbval-cell-timeout=300"
SCRIPT = str(Path(__file__).with_name("last_cell.py"))
LAST_CELL = f"__import__('runpy').run_path({SCRIPT!r})['hand_over']()"


class Run:
    """Runs the lecture at `path` in the empty `folder`. `nbval` is the finished process."""

    def __init__(self, path, folder):
        self.folder = folder
        data_only = shutil.ignore_patterns("*.ipynb")
        shutil.copytree(path.parent, folder, ignore=data_only, dirs_exist_ok=True)
        nbformat.write(extended(nbformat.read(path, 4)), folder / path.name)
        (folder / "pytest.ini").touch()  # or the settings of a folder above would apply
        self.nbval = subprocess.run(
            [sys.executable, "-c", PYTEST, *NBVAL.split(), path.name],
            cwd=folder,
            env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def variables(self):
        return Variables(*pickle.loads(self._read("variables.pickle")))

    def controls(self):
        """The report of `patlab verify`: the numbers of explorers and controls, and the faults."""
        return json.loads(self._read("controls.json"))

    def _read(self, name):
        assert (self.folder / name).exists(), f"The lecture did not finish.\n{self.nbval.stdout}"
        return (self.folder / name).read_bytes()


class Variables:
    """A lecture's variables, as attributes."""

    def __init__(self, values, left_behind):
        vars(self).update(values, _left_behind=left_behind)

    def __getattr__(self, name):
        cause = self._left_behind.get(name, "the lecture has no such variable")
        raise AttributeError(f"{name}: {cause}")


def extended(lecture):
    for cell in lecture.cells:
        if "nbval-ignore-output" in cell.metadata.get("tags", []):
            # It may print what it likes, but it must not warn.
            cell.metadata.tags.remove("nbval-ignore-output")
            cell.source, cell.outputs = f"%%capture --no-stderr\n{cell.source}", []
    lecture.cells.append(nbformat.v4.new_code_cell(LAST_CELL, execution_count=1))
    return lecture
