"""Whether the cell that was last run for an answer failed, as IPython's history tells it."""

import ast
import re
import warnings
from typing import Any


def cell_failure(name: str, notebook: dict[str, Any], unanswered: bool) -> list[str]:
    """Why the latest cell that defines `name` did not do so, or nothing if it seems to have.

    Such a cell leaves the name as it was: missing, the sheet's stub, or an earlier answer.
    """
    shell = notebook.get("get_ipython", lambda: None)()
    if shell is None:
        return []
    word = re.escape(name)
    defines = re.compile(
        rf"^ *(def|class) +{word}\b|^(\w+, *)*{word}(, *\w+)* *=(?!=)", re.MULTILINE
    )
    cells = [cell for cell in shell.history_manager.input_hist_raw[:-1] if defines.search(cell)]
    if not cells:
        return []
    source = cells[-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            code = shell.transform_cell(source)
            compile(code, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        blank = re.match(r"(\s*\n)?", source)[0].count("\n")  # type: ignore[index]
        return [
            f"The cell of {name} has a syntax error, so none of it ran.",
            f"Line {(error.lineno or 1) + blank} of its cell: {error.text or ''}".rstrip(": "),
            f"{type(error).__name__}: {error.msg}",
        ]
    if unanswered and not re.search(r"NotImplementedError|= *\.\.\.", source):
        return [
            f"The cell of {name} stopped before defining it. Run that cell, and read its error."
        ]
    return []
