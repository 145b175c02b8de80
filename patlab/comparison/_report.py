"""A comparison as a printed table and as a web page."""

import textwrap
import warnings
from pathlib import Path

import numpy as np

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._core.html import templates_of
from patlab.comparison._lectures import references
from patlab.comparison._recommendation import Recommendation
from patlab.comparison._standing import Standing
from patlab.datasets import Dataset

TITLE = "Classifiers compared by patlab"


def cells(rows: list[Standing]) -> list[list[str]]:
    """The header and the rows, as text. The row of a classifier that failed has its name alone."""

    def percent(value: float, se: float) -> str:
        return "-" if np.isnan(value) else f"{100 * value:.1f} ± {100 * se:.1f}"

    def figure(value: float) -> str:
        return "-" if np.isnan(value) else f"{value:,.{1 if value < 10 else 0}f}"

    tuned = ["tuned error %"] if any(np.isfinite(row.tuned_error) for row in rows) else []
    header = ["classifier", "error %", "balanced error %", *tuned, "AUC"]
    table = [[*header, "train ms", "test ms", "size KB", "on-line"]]
    for row in rows:
        values = [
            percent(row.error, row.error_se),
            percent(row.balanced_error, row.balanced_error_se),
            *([percent(row.tuned_error, row.tuned_error_se)] if tuned else []),
            "-" if np.isnan(row.auc) else f"{row.auc:.3f}",
            figure(1000 * row.train_seconds),
            figure(1000 * row.test_seconds),
            figure(row.size_bytes / 1000),
            "yes" if row.online else "no",
        ]
        table.append([row.name, *(values if row.trials else [])])
    return table


def as_text(rows: list[Standing], notes: list[str], advice: Recommendation | None) -> str:
    """The recommendation and the warnings, then aligned columns and how they were measured."""
    table = cells(rows)
    widths = [max(len(line[i]) for line in table if i < len(line)) for i in range(len(table[0]))]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), note]).rstrip()
        for (name, *rest), note in zip(table, ["", *(row.note for row in rows)])
    ]

    def listed(heading: str, points: list[str]) -> str:
        items = [textwrap.fill(p, 96, initial_indent="- ", subsequent_indent="  ") for p in points]
        return "\n".join([textwrap.fill(heading, 96), *items]) if points else ""

    *cautions, method = notes
    parts = [
        listed(advice.headline, [text for text, _ in advice.reasons]) if advice else "",
        listed("Before you trust this:", cautions),
        "\n".join(lines),
        textwrap.fill(f"{method} {advice.order}" if advice else method, 96),
    ]
    return "\n\n".join(filter(None, parts))


def check_destination(path: Path) -> None:
    """Refuse to write over anything but an earlier report."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file for the report, such as report.html.")
    if files := [parent for parent in path.parents if parent.is_file()]:
        raise UserError(f"{files[0]} is a file, so the report cannot go inside it.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if f"<title>{TITLE}</title>".encode() not in file.read(2000):
                raise UserError(f"{path} exists and is not a report. Choose another name.")


def write_page(
    path: Path, rows: list[Standing], data: Dataset, notes: list[str], advice: Recommendation | None
) -> None:
    """One file, with its pictures inside it."""
    import matplotlib  # only a report needs pictures, and they are slow to import

    from patlab.comparison import _pictures
    from patlab.plots import use_style

    check_destination(path)
    featured = sorted(rows, key=lambda row: not advice or row is not advice.choice.row)
    # A dollar sign in a user's label is no formula, and a letter that the font lacks no fault.
    with (
        matplotlib.rc_context({"text.parse_math": False}),
        warnings.catch_warnings(action="ignore"),
    ):
        use_style()
        scores = _pictures.relevance(data)
        pictures = {
            "curves": list(_pictures.curves(featured, data.y)),
            "plane": _pictures.pca_scatter(data, scores),
            "strongest": _pictures.ranking_bars(data.feature_names, scores),
        }
    header, *body = cells(rows)
    template = templates_of("patlab.comparison").get_template("comparison.html")
    page = template.render(
        title=TITLE,
        description=data.description,
        header=header,
        rows=list(zip(body, rows)),
        advice=advice,
        cautions=notes[:-1],
        method=notes[-1],
        lectures=references(path),
        classes=np.unique(data.y).tolist(),
        matrices=[(row.name, row.confusion(data.y).tolist()) for row in featured if row.trials],
        features=[data.feature_names[i] for i in np.argsort(-scores, kind="stable")[:5]],
        **pictures,
    )
    write_whole(path, page)
