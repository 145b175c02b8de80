"""A figure that is cheap to draw again.

Most of the time that matplotlib spends on a small figure goes into making Axes, laying them out
and setting their tick labels in type. A canvas does those once, keeps the result as pixels, and
draws only the data on top, until a limit, a tick or a label changes.
"""

import io
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
import png
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.ticker import AutoLocator, NullLocator, ScalarFormatter
from numpy.typing import NDArray


class Canvas:
    """Panels arranged by a mosaic such as "ab;cc", and the pixels last drawn on them."""

    _reusable: bool
    _tick_styles: list[list[Any]]

    def __init__(self, mosaic: list[list[str]], figsize: tuple[float, float]) -> None:
        self._mosaic = mosaic
        self.figure = Figure(figsize, dpi=100, facecolor="white", layout="constrained")
        self._agg = FigureCanvasAgg(self.figure)
        self._start_afresh()

    def draw(self, function: Callable[..., Any]) -> None:
        """Call function(*axes) on empty panels and render what it drew."""
        if self._reusable:
            for ax in self.axes:
                _empty(ax, self._tick_styles)
        else:
            self._start_afresh()
        self._reusable = False  # a function that fails may leave anything behind
        function(*self.axes)
        if self._is_plain():
            self._render_over_background()
            self._reusable = True
        elif self._background is not None:  # the panels still have an earlier drawing's layout
            self.draw(function)
        else:
            self._agg.draw()

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The picture as RGBA, (height, width, 4). The next draw overwrites it."""
        return np.asarray(self._agg.get_renderer().buffer_rgba())

    def png(self) -> bytes:
        """The picture, compressed for speed rather than size."""
        height, width, _ = self.pixels.shape
        file = io.BytesIO()
        # Pillow would try several filters on each row, which doubles the time and gains nothing.
        writer = png.Writer(width, height, greyscale=False, alpha=True, compression=1)
        writer.write_packed(file, map(bytes, self.pixels))
        return file.getvalue()

    def _start_afresh(self) -> None:
        self.figure.clear()
        named = self.figure.subplot_mosaic(self._mosaic)  # type: ignore[arg-type]
        self.axes = [named[key] for key in sorted(named)]
        self._tick_styles = [_tick_style(self.axes[0].xaxis), _tick_style(self.axes[0].yaxis)]
        self._reusable = True
        self._room = np.array(-1)
        self._appearance: Any = None
        self._background: Any = None

    def _is_plain(self) -> bool:
        """Colour bars, twin axes, figure titles and axes of categories cannot be undone."""
        figure = self.figure
        units = any(ax.xaxis.have_units() or ax.yaxis.have_units() for ax in self.axes)
        return not (units or figure.texts or figure.legends or len(figure.axes) != len(self.axes))

    def _render_over_background(self) -> None:
        renderer = self._agg.get_renderer()
        appearance = [_appearance(ax) for ax in self.axes]
        if appearance == self._appearance:
            self._agg.restore_region(self._background)
        else:
            self._make_room()
            renderer.clear()
            self.figure.patch.draw(renderer)
            for ax in self.axes:
                ax.apply_aspect()
                for part in _background_parts(ax):
                    part.draw(renderer)
            self._background = self._agg.copy_from_bbox(self.figure.bbox)
            # A new layout may have moved the ticks.
            self._appearance = [_appearance(ax) for ax in self.axes]
        for ax in self.axes:
            parts = _background_parts(ax)
            for part in parts:
                part.set_visible(False)
            ax.draw(renderer)
            for part in parts:
                part.set_visible(True)

    def _make_room(self) -> None:
        """Lay the panels out only when labels need more room, so that they do not jitter."""
        needed = np.array([_room_needed(ax) for ax in self.axes])
        if (needed > self._room).any():
            self._room = np.maximum(needed, self._room)
            ConstrainedLayoutEngine(w_pad=0.07).execute(self.figure)


def _background_parts(ax: Axes) -> list[Any]:
    parts = [*([ax.patch] if ax.get_frame_on() else []), ax.xaxis, ax.yaxis]
    return [part for part in parts if ax.axison and part.get_visible()]


def _appearance(ax: Axes) -> list[Any]:
    """Everything that the background of a panel depends on."""
    ax.apply_aspect()
    appearance: list[Any] = [
        ax.axison,
        ax.get_frame_on(),
        ax.get_facecolor(),
        ax.get_title().count("\n"),
    ]
    appearance += [bool(ax.get_title()), ax.get_xlim(), ax.get_ylim(), ax.get_position().bounds]
    for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
        appearance += [axis.get_visible(), axis.get_scale(), _tick_style(axis)]
        appearance += [axis.get_label_text(), axis.label.get_color()]
        if _has_default_ticks(axis):
            continue  # its ticks follow from the limits, and are slow to work out
        appearance.append(list(axis.get_minorticklocs()))
        for label in axis.get_majorticklabels():
            appearance += [
                label.get_text(),
                label.get_position(),
                label.get_color(),
                label.get_fontweight(),
            ]
    return appearance


def _has_default_ticks(axis: Axis) -> bool:
    """Whether an axis is linear, with the ticks that matplotlib gives it unasked."""
    tickers = axis.get_major_locator(), axis.get_major_formatter(), axis.get_minor_locator()
    usual = [AutoLocator, ScalarFormatter, NullLocator]
    return axis.get_scale() == "linear" and list(map(type, tickers)) == usual


def _room_needed(ax: Axes) -> list[int]:
    """Lines of title and axis labels, and the length of the longest label on the y axis."""
    texts = ax.get_title(), ax.get_xlabel(), ax.get_ylabel()
    widest = max((len(label.get_text()) for label in ax.get_yticklabels()), default=0)
    return [*(len(text.splitlines()) for text in texts), widest * ax.axison]


def _tick_style(axis: Axis) -> list[Any]:
    label = axis.get_major_ticks(1)[0].label1
    type_face = (
        label.get_rotation(),
        label.get_color(),
        label.get_fontsize(),
        label.get_fontweight(),
    )
    alignment = label.get_horizontalalignment(), label.get_verticalalignment()
    return [axis.get_tick_params("major"), axis.get_tick_params("minor"), type_face, alignment]


def _empty(ax: Axes, tick_styles: list[list[Any]]) -> None:
    """Undo a drawing, keeping the ticks that ax.clear() would have to make again."""
    groups = ax.lines, ax.collections, ax.patches, ax.images, ax.texts, ax.artists, ax.tables
    others = [child for child in ax.get_children() if isinstance(child, Axes | Legend)]
    for artist in [artist for group in (*groups, others) for artist in group]:
        artist.remove()
    ax.containers.clear()
    for side in ("left", "right", "center"):
        if ax.get_title(side):
            ax.set_title("", loc=side, color=mpl.rcParams["text.color"])
    for side, spine in ax.spines.items():
        spine.set_visible(mpl.rcParams[f"axes.spines.{side}"])  # type: ignore[index]
    for axis, style in zip((ax.xaxis, ax.yaxis), tick_styles):
        axis.set_visible(True)
        axis.set_label_text("")
        if _tick_style(axis) != style:
            axis.set_tick_params("major", reset=True, **style[0])
            axis.set_tick_params("minor", reset=True, **style[1])
    ax.set_prop_cycle(None)
    ax.relim()
    ax.set_aspect("auto", adjustable="box")
    ax.set_facecolor(mpl.rcParams["axes.facecolor"])
    ax.set_frame_on(True)
    ax.set_axis_on()
    margins = mpl.rcParams["axes.xmargin"], mpl.rcParams["axes.ymargin"]
    if ax.margins() != margins:  # setting them starts a slow autoscaling
        ax.margins(*margins, tight=None)
    if not (_has_default_ticks(ax.xaxis) and _has_default_ticks(ax.yaxis)):
        ax.set_xscale("linear")  # which also brings back the default ticks
        ax.set_yscale("linear")
    ax.set_xlim(0, 1, auto=True)
    ax.set_ylim(0, 1, auto=True)
