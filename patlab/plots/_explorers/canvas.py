"""A figure that is cheap to draw again, and always gives the picture of a fresh one.

Most of the time that matplotlib spends on a small figure goes into making the panels, laying
them out and drawing their ticks. A canvas avoids all three:

1. Before each drawing, a snapshot puts the figure back into the state in which it was made.
2. Afterwards, the snapshot describes all that the drawing changed, other than the data. We call
   that the frame. A frame that was seen before keeps its layout and the pixels of its axes.

Whatever these short cuts cannot handle for certain is left to matplotlib.
"""

import io
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
import png
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import flatten
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox, Transform
from numpy.typing import NDArray

from patlab.plots._explorers.snapshot import Snapshot
from patlab.plots._explorers.stamp import Stamp

MAX_FRAMES = 32


@dataclass
class Layout:
    """Where the panels stand, the room that each takes with its labels, and their stamps."""

    positions: list[Bbox]
    extents: list[Any]
    plain_panels: list[Axes]  # those whose axes a stamp can replace
    stamps: dict[Hashable, Stamp] = field(default_factory=dict)


class Canvas:
    """Panels arranged by a mosaic such as "ab;cc", and the pixels last drawn on them."""

    def __init__(self, mosaic: list[list[str]], figsize: tuple[float, float]) -> None:
        self._mosaic, self._figsize = mosaic, figsize
        self._start_afresh()

    def draw(self, function: Callable[..., Any]) -> None:
        """Call function(*axes) on empty panels and render what it drew."""
        if _style() != self._style or any(map(_shares_an_axis, self.axes)):
            self._start_afresh()  # matplotlib keeps these two outside the figure
        self._blank.restore()
        with mpl.rc_context():
            function(*self.axes)
            if (frame := self._frame()) is None:
                self._agg.draw()
            else:
                self._render(frame)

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
        self._engine = ConstrainedLayoutEngine()
        self._figure = Figure(self._figsize, dpi=100, facecolor="white", layout=self._engine)
        self._agg = FigureCanvasAgg(self._figure)
        self._agg.get_renderer()
        named = self._figure.subplot_mosaic(self._mosaic)  # type: ignore[arg-type]
        self.axes = [named[key] for key in sorted(named)]
        self._children, self._style = self._figure.get_children(), _style()
        self._layouts: dict[Hashable, Layout] = {}
        self._blank = Snapshot(self._figure)

    def _frame(self) -> Hashable | None:
        """All that the layout and the axes depend on, or None if that cannot be said."""
        if (
            self._figure.get_children() != self._children  # as with a colour bar
            or self._figure.get_layout_engine() is not self._engine
            or any(_shares_an_axis(ax) or _has_linked_parts(ax) for ax in self.axes)
            or _style() != self._style
        ):
            return None
        ignored: list[Any] = []
        for ax in self.axes:
            ax.get_xlim()  # matplotlib puts off autoscaling until the limits are asked for
            ignored += [*_data(ax), *_titles(ax), *ax.containers, ax.dataLim]
        changes = self._blank.changes(ignored)
        return changes and (changes, *(_room_taken(t) for ax in self.axes for t in _titles(ax)))

    def _render(self, frame: Hashable) -> None:
        """Lay the panels out for the frame, and again if something reaches outside them."""
        self._figure.set_layout_engine("none")
        start = [ax.get_position(original=True) for ax in self.axes]
        data = [_unclipped_data(ax) for ax in self.axes]
        for artist in sum(data, []):
            artist.set_in_layout(False)
        layout = self._lay_out(frame)

        boxes = {artist: artist.get_tightbbox() for artist in sum(data, [])}
        rooms = zip(data, layout.extents)
        if outside := [a for own, room in rooms for a in own if _leaves(boxes[a], room)]:
            for artist in outside:
                artist.set_in_layout(True)
            self._place(start)
            layout = self._lay_out((frame, self._blank.describe(outside) or object()))
            boxes = {artist: artist.get_tightbbox() for artist in boxes}

        self._use_stamps(layout, boxes)
        self._agg.draw()

    def _lay_out(self, frame: Hashable) -> Layout:
        if frame in self._layouts:
            self._place(self._layouts[frame].positions)
        else:
            self._engine.execute(self._figure)
            if len(self._layouts) == MAX_FRAMES:
                del self._layouts[next(iter(self._layouts))]
            self._layouts[frame] = Layout(
                [ax.get_position(original=True) for ax in self.axes],
                [ax.get_tightbbox(for_layout_only=True) for ax in self.axes],
                [ax for ax in self.axes if not _has_labels_above(ax)],
            )
        for ax in self.axes:
            ax.apply_aspect()
        return self._layouts[frame]

    def _use_stamps(self, layout: Layout, boxes: dict[Artist, Any]) -> None:
        """Replace each axis and legend by a stamp: that of the last picture, if it is the same."""
        keys: dict[Any, Hashable] = {}
        for ax in layout.plain_panels:
            for axis in (ax.xaxis, ax.yaxis):
                if ax.axison and axis.get_visible():
                    keys[axis] = axis
            if (legend := ax.get_legend()) in boxes and (looks := self._blank.describe(legend)):
                keys[legend] = ax, looks, boxes[legend].bounds
        last, renderer = layout.stamps, self._agg.get_renderer()
        layout.stamps = {key: last.get(key) or Stamp(a, renderer) for a, key in keys.items()}
        for artist, key in keys.items():
            layout.stamps[key].replace(artist)

    def _place(self, positions: list[Bbox]) -> None:
        for ax, position in zip(self.axes, positions):
            in_layout = ax.get_in_layout()
            ax.set_position(position.frozen())
            ax.set_in_layout(in_layout)


def _style() -> dict[Any, Any]:
    return dict(mpl.rcParams.copy())


def _shares_an_axis(ax: Axes) -> bool:
    groups = ax.get_shared_x_axes(), ax.get_shared_y_axes()
    return any(len(group.get_siblings(ax)) > 1 for group in groups)


def _has_linked_parts(ax: Axes) -> bool:
    """Whether the frame follows the data, or the data the frame, other than through the limits.

    That is so if an aspect ratio may widen the limits, if the title may have to make way for an
    inset, or if an annotation is placed beside another artist, such as a label.
    """
    widens = ax.get_adjustable() == "datalim" and ax.get_aspect() != "auto"
    annotations = [artist for artist in _data(ax) if hasattr(artist, "xycoords")]
    anchors = flatten([(a.xycoords, a.anncoords) for a in annotations])  # type: ignore[attr-defined]
    return widens or bool(ax.child_axes) or not all(isinstance(a, str | Transform) for a in anchors)


def _titles(ax: Axes) -> list[Text]:
    others = set(ax.texts)
    return [a for a in ax.get_children() if isinstance(a, Text) and a not in others]


def _data(ax: Axes) -> list[Artist]:
    """What a drawing has added to a panel."""
    own = {ax.xaxis, ax.yaxis, ax.patch, *ax.spines.values(), *_titles(ax)}
    return [artist for artist in ax.get_children() if artist not in own]


def _unclipped_data(ax: Axes) -> list[Artist]:
    unclipped = set(ax.get_default_bbox_extra_artists())
    return [artist for artist in _data(ax) if artist in unclipped]


def _room_taken(title: Text) -> Hashable:
    """The layout heeds the top, the bottom and the middle of a title, but not its width."""
    if not (title.get_text() and title.get_visible()):
        return None
    box = title.get_window_extent()
    return title.get_position(), box.y0, box.y1, round(box.x0 + box.x1, 6)


def _has_labels_above(ax: Axes) -> bool:
    """A title makes way for such labels, but it would not for a stamp of them."""
    raised = any(title.get_text() and title.get_position()[1] != 1 for title in _titles(ax))
    return raised or bool(ax.yaxis.get_offset_text().get_text())


def _leaves(box: Bbox | None, room: Bbox) -> bool:
    if box is None or not (box.width or box.height):
        return False
    return bool(box.x0 < room.x0 or box.x1 > room.x1 or box.y0 < room.y0 or box.y1 > room.y1)
