"""The look that all of the course's figures share."""

from typing import Any

import matplotlib as mpl
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which stay apart under colour blindness, then two of Paul Tol's.
COLORS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
    "#56B4E9", "#444444", "#882255", "#999933", "#999999",
)  # fmt: skip
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "*")

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.axisbelow": True,
    "axes.edgecolor": "#555555",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10.5,
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "font.size": 10,
    "grid.color": "#e5e5e5",
    "image.cmap": "cividis",
    "image.interpolation": "nearest",
    "legend.edgecolor": "#dddddd",
    "legend.fontsize": 9,
    "legend.framealpha": 0.9,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


def use_style() -> None:
    """Give every later figure the course's colours, type sizes and layout."""
    mpl.rcParams.update(STYLE)


def figure_size(rows: int, columns: int) -> tuple[float, float]:
    """Inches for a grid of panels that fits a notebook's page."""
    width = 6.0 if columns == 1 else 9.0
    height = 3.6 if columns <= 2 else 9.3 / columns
    return width, height if rows == 1 else rows * min(height, 2.9)
