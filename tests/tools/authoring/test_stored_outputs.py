"""`build` stores what Jupyter shows, and strict nbval accepts the result."""

import subprocess
import sys

import nbformat

from patlab._tools.runner import Runner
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


FRAGILE = """from patlab.plots import explore
@explore(k=(0, 2))
def fragile(ax, k=0):
    print("k is", k)
    ax.plot([1 / k])"""


def test_an_explorers_text_and_first_error_follow_its_controls(tmp_path):
    with Runner(tmp_path, timeout=120) as runner:
        outputs = runner.run(FRAGILE).outputs
        assert outputs[-1].data["text/plain"].startswith("k is 0\nZeroDivisionError")
        assert runner.run("fragile.set(k=2)").outputs == []
        assert len(outputs) == 3 and outputs[-1].data == {"text/plain": "k is 2"}


def test_a_lecture_whose_explorer_fails_at_the_start_is_not_built(tmp_path):
    result = patlab("build", save(lecture(FRAGILE), tmp_path / "notebooks/fragile.ipynb"))
    assert result.exit_code == 1 and "ZeroDivisionError" in result.output
