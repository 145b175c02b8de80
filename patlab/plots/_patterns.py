"""Pictures of patterns, and of a model's decision regions and boundaries."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from patlab._core.types import Data, Matrix
from patlab.plots._style import COLORS, MARKERS
from patlab.plots._tiles import Tiles


def plot_points(
    ax: Axes,
    X: Data,
    y: Data = None,
    *,
    names: Sequence[str] = ("$x_1$", "$x_2$"),
    classes: Data = None,
    legend: str | None = "upper right",
    **style: Any,
) -> None:
    """Scatter patterns of two features, with a colour and a marker shape for each class.

    Parameters
    ----------
    X, y : arrays of shapes (m, 2) and (m,)
        Without y the patterns are grey.
    names : two str
        The labels of the axes.
    classes : array, optional
        All classes, in the order of their colours. Give it when y may lack some of them.
    legend : str or None
        Where the legend goes, in matplotlib's words; None leaves it out.
    **style
        Passed to `ax.plot`, such as `markersize` or `alpha`.
    """
    X, style = _plane(X), normalize_kwargs(style, Line2D)
    style = {"linestyle": "none", "markeredgecolor": "white", "markeredgewidth": 0.4, **style}
    ax.set_xlabel(names[0])
    ax.set_ylabel(names[1])
    if y is None:
        ax.plot(*X.T, **dict[str, Any](marker="o", color="#777777") | style)
        return
    y = np.asarray(y)
    if y.shape != (len(X),):
        raise ValueError(f"y must hold a label for each of {len(X)} patterns, not {y.shape}.")
    for i, label in enumerate(np.unique(y) if classes is None else classes):
        # The lists are equally long, so a second round shifts the markers to stay distinct.
        cycle, place = divmod(i, len(COLORS))
        marker = MARKERS[(place + cycle) % len(MARKERS)]
        appearance: dict[str, Any] = {"color": COLORS[place], "marker": marker, "label": str(label)}
        ax.plot(*X[y == label].T, **appearance | style)
    if legend:
        ax.legend(loc=legend, handletextpad=0.1, borderpad=0.3, labelspacing=0.3)  # type: ignore[call-overload]


def plot_regions(
    ax: Axes,
    model: Any,
    X: Data,
    y: Data = None,
    *,
    limits: Sequence[float] | None = None,
    resolution: int = 150,
    **options: Any,
) -> None:
    """Shade the decision regions of a fitted model, and scatter the patterns on top.

    Parameters
    ----------
    model : a fitted classifier or clusterer, or a function from patterns to labels
    limits : (left, right, bottom, top), optional
        By default, a little more than X covers.
    resolution : int
        The number of grid points along each axis.
    **options
        Passed to `plot_points`.
    """
    X = _plane(X)
    if limits is None:
        low, high = X.min(axis=0), X.max(axis=0)
        margin = np.where(high > low, 0.08 * (high - low), 1)
        limits = np.column_stack([low - margin, high + margin]).ravel().tolist()
    left, right, bottom, top = limits
    predicted = np.asarray(getattr(model, "predict", model)(_grid(limits, resolution)))

    classes = options.pop("classes", getattr(model, "classes_", None))
    if classes is None:
        changes = np.flatnonzero(predicted[1:] != predicted[:-1])  # quicker than sorting the grid
        seen = predicted[np.append(changes, -1)]
        classes = np.unique(seen) if y is None else np.union1d(seen, y)
    codes = np.zeros(len(predicted), dtype=int)
    for i, label in enumerate(classes):
        codes[predicted == label] = i % len(COLORS)
    shades = (255 * (0.78 + 0.22 * to_rgba_array(COLORS))).round().astype(np.uint8)
    ax.set_xlim(left, right)  # before anything is drawn, which spares matplotlib its autoscaling
    ax.set_ylim(bottom, top)
    image = Tiles(ax, interpolation="nearest", origin="lower")
    image.set_data(shades.take(codes.reshape(resolution, resolution), axis=0))
    ax.add_image(image).set_extent((left, right, bottom, top))
    image.set_clip_path(ax.patch)
    plot_points(ax, X, y, classes=classes, **options)


def plot_contours(
    ax: Axes,
    function: Callable[[Matrix], Data],
    levels: Sequence[float] = (0,),
    *,
    resolution: int = 100,
    **style: Any,
) -> None:
    """Draw the curves on which function(patterns) takes the given values, across the present view.

    With a discriminant and the level 0, that is the decision boundary.
    """
    left, right, bottom, top = limits = (*ax.get_xlim(), *ax.get_ylim())
    grid = _grid(limits, resolution)
    x1, x2 = grid.T.reshape(2, resolution, resolution)
    values = np.reshape(function(grid), x1.shape)
    style = {"colors": "#222222", "linewidths": 1.2, **style}
    ax.contour(x1, x2, values, levels, **style)
    ax.set_xlim(left, right)
    ax.set_ylim(bottom, top)


def plot_images(
    ax: Axes, X: Data, shape: tuple[int, int] = (8, 8), *, columns: int = 10, **style: Any
) -> None:
    """Reshape each row of X into a picture of the given shape, and lay them out in rows."""
    X = np.asarray(X, dtype=float)
    height, width = shape
    if X.ndim != 2 or X.shape[1] != height * width or not len(X):
        raise ValueError(f"X must have rows of {height} × {width} values, not shape {X.shape}.")
    columns = min(columns, len(X))
    mosaic = np.full((-(-len(X) // columns) * (height + 1) - 1, columns * (width + 1) - 1), np.nan)
    for i, pattern in enumerate(X):
        top, left = i // columns * (height + 1), i % columns * (width + 1)
        mosaic[top : top + height, left : left + width] = pattern.reshape(shape)
    style = {"cmap": "gray_r", "interpolation": "nearest", **style}
    ax.imshow(mosaic, **style)
    ax.set_axis_off()


def _plane(X: Data) -> Matrix:
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"Only two features can be drawn, but X has shape {X.shape}.")
    return X


def _grid(limits: Sequence[float], resolution: int) -> Matrix:
    """The centres of resolution² cells that tile the view, row by row from the bottom."""
    left, right, bottom, top = limits
    steps = (np.arange(resolution) + 0.5) / resolution
    x1, x2 = np.meshgrid(left + (right - left) * steps, bottom + (top - bottom) * steps)
    return np.column_stack([x1.ravel(), x2.ravel()])
