"""Putting figures, tables and source code on a notebook's page."""

import base64
import inspect
import io
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display

from patlab.plots._style import figure_size


def panels(columns: int = 1, rows: int = 1, **options: Any) -> Any:
    """Start a figure of the course's size and return its Axes: one, or a flat array of them.

    Other options, such as `figsize` and `sharey`, go to `matplotlib.pyplot.subplots`.
    """
    options.setdefault("figsize", figure_size(rows, columns))
    _, axes = plt.subplots(rows, columns, squeeze=False, layout="constrained", **options)
    return axes.item() if axes.size == 1 else axes.ravel()


def show(description: str) -> None:
    """Display the current figure, with a description for those who cannot see it."""
    if not plt.get_fignums():
        raise ValueError("There is no figure to show: start one with panels().")
    figure, png = plt.gcf(), io.BytesIO()
    try:
        figure.savefig(png, format="png", dpi=150)
    finally:
        plt.close(figure)
    width, height = (round(100 * inches) for inches in figure.get_size_inches())
    show_png(png.getvalue(), description, (width, height))


def show_png(png: bytes, description: str, size: tuple[int, int], **options: Any) -> None:
    """Display a picture. Its text form is the description, which is what nbval compares."""
    description = " ".join(description.split())
    data = {"image/png": base64.b64encode(png).decode("ascii"), "text/plain": description}
    metadata = {"image/png": {"width": size[0], "height": size[1], "alt": description}}
    display(data, raw=True, metadata=metadata, **options)


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]], decimals: int = 3) -> None:
    """Display rows under a header, with real numbers rounded to `decimals` places."""

    def text(value: Any) -> str:
        if isinstance(value, Real) and not isinstance(value, Integral):
            return f"{float(value):z.{decimals}f}"
        return re.sub(r"([\\|*_`<\[])", r"\\\1", " ".join(str(value).split()))

    body = [list(row) for row in rows]
    if not body or any(len(row) != len(header) for row in body):
        raise ValueError(f"A table needs rows of {len(header)} values, one for each heading.")
    rule = ["--:" if isinstance(value, Real) else ":--" for value in body[0]]
    lines = [map(text, header), rule, *(map(text, row) for row in body)]
    _markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def show_source(public: Any, *names: str) -> None:
    """Display the source of a function or class, or of the named functions in the same file.

    ``show_source(roc_curve, "sweep")`` shows the function that `roc_curve` is built on. A name
    that the file no longer has is replaced, with a note, by the function that opens the file.
    """
    module, note = sys.modules[public.__module__], ""
    if missing := [name for name in names if not hasattr(module, name)]:
        own = (f for name, f in vars(module).items() if inspect.isfunction(f) and name[0] != "_")
        first = next((f for f in own if f.__module__ == module.__name__), public)
        note = f"*This version has no `{missing[0]}`. Its file opens with `{first.__name__}`.*\n\n"
    parts = [getattr(module, name) if name not in missing else first for name in names] or [public]
    code = "\n\n".join(textwrap.dedent(inspect.getsource(part)) for part in dict.fromkeys(parts))
    _markdown(f"{note}```python\n{code}```")


def _markdown(text: str) -> None:
    display({"text/markdown": text, "text/plain": text}, raw=True)
