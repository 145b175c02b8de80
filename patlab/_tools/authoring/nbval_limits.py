"""The cells whose stored output nbval would reject, although it is what Jupyter shows."""

import contextlib
import io
import tokenize
from collections import defaultdict
from typing import Any

from patlab._core.explorers import WIDGET
from patlab._tools.kernel import Result

IGNORE_OUTPUT = "nbval-ignore-output"
UNCOMPARED = ("image/png", "image/jpeg", "text/latex", WIDGET)


def obstacle(source: str, result: Result) -> str:
    """Why nbval cannot compare this cell, or "". Ask once the whole lecture has run."""
    if _ends_in_semicolon(source):
        return "nbval sees the value that a final semicolon hides"
    if _text(result.outputs) != _text(result.sent):
        return "nbval does not follow output that is cleared, updated or paged"
    return ""


def _ends_in_semicolon(source: str) -> bool:
    last = ""
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # a magic need not be Python
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type != tokenize.COMMENT and token.string.strip():
                last = token.string
    return last == ";"


def _text(outputs: list[Any]) -> dict[str, list[Any]]:
    """What nbval compares: each stream as a whole, and the values of each MIME type in order."""
    found = defaultdict[str, list[Any]](list)
    for output in outputs:
        if output.output_type == "stream":
            found[output.name] = ["".join([*found[output.name], output.text])]
        for kind, value in output.get("data", {}).items():
            if kind not in UNCOMPARED:
                found[kind].append(value)
    return found
