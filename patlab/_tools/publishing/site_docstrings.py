"""A Sphinx extension that lets docstrings stay plain text, as they are read in the source."""

import re
from typing import Any


def escape(app: Any, what: str, name: str, thing: Any, options: Any, lines: list[str]) -> None:
    """Keep |x| from being read as a substitution, and coef_ as a link."""
    in_example = False
    for index, line in enumerate(lines):
        in_example = line.lstrip().startswith(">>>") or (in_example and bool(line.strip()))
        if not in_example:
            lines[index] = re.sub(
                r"(`+[^`]*`+)|(\||(?<=\w)_\b)", lambda found: found[1] or f"\\{found[2]}", line
            )


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", escape, priority=100)  # before napoleon reads them
