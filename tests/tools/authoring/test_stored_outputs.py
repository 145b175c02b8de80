"""`build` stores what Jupyter shows, and strict nbval accepts the result."""

import subprocess
import sys

import nbformat

from tests.tools.sheets import lecture, patlab, save

# A cell, what Jupyter shows for it in the end, and whether nbval can compare that.
CELLS = [
    ("from IPython.display import clear_output, display", [], True),
    ("1 + 1;  # quietly", [], False),
    ("1 + 1  # not quietly;", ["2"], True),
    ("first = display('old', display_id=True)", ["'later'"], False),
    ("own = display(1, display_id=True)\nown.update(2)", ["2"], False),
    ("first.update('later')", [], True),
    ("display(3, display_id='twice')\n_ = display(4, display_id='twice')", ["4", "4"], False),
    ("for i in range(3):\n    clear_output(wait=True)\n    print(i)", ["2\n"], False),
    ("print('kept')\nclear_output(wait=True)", ["kept\n"], True),
    ("print('gone')\nclear_output()", [], False),
    ("clear_output()\nprint('only')", ["only\n"], True),
    ("", [], True),
]


def test_cleared_updated_and_hidden_outputs(tmp_path):
    notebook = lecture(*(source for source, _, _ in CELLS), "len?")
    notebook.cells[-2].outputs = [nbformat.v4.new_output("stream", text="stale")]
    path = save(notebook, tmp_path / "lecture.ipynb")
    report = patlab("build", path).output
    *cells, paged = nbformat.read(path, 4).cells
    for cell, (source, shown, compared) in zip(cells, CELLS, strict=True):
        assert [o.get("text") or o.data["text/plain"] for o in cell.outputs] == shown, source
        assert cell.metadata.get("tags", []) == ([] if compared else ["nbval-ignore-output"]), (
            source
        )
    assert "number of items" in paged.outputs[0].data["text/plain"]
    assert "cell 2 (1 + 1;  # quietly) is now tagged nbval-ignore-output" in report
    assert patlab("build", path).output == f"{path}: up to date\n"

    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path.name]
    nbval = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert nbval.returncode == 0, nbval.stdout
