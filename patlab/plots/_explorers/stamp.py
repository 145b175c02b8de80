"""An axis or a legend, kept as the pixels that it painted."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image


class Stamp(Artist):
    """An artist's picture on a transparent sheet, which is quick to lay over other pictures."""

    def __init__(self, artist: Artist, renderer: RendererAgg) -> None:
        super().__init__()
        renderer.clear()
        artist.draw(renderer)
        sheet = np.asarray(renderer.buffer_rgba())
        left, top, right, bottom = Image.fromarray(sheet).getbbox() or (0, 0, 1, 1)
        self._corner = left, len(sheet) - bottom  # matplotlib counts rows from the bottom
        self._pixels = sheet[top:bottom, left:right][::-1].copy()

    def replace(self, artist: Any) -> None:
        """Hide the artist, and take its place in the order in which its panel is drawn."""
        self.zorder = np.nextafter(artist.get_zorder(), np.inf)
        artist.set_visible(False)
        artist.axes.add_artist(self)

    def set_clip_path(self, *path: Any, **transform: Any) -> None:
        """A stamp is never clipped to its panel."""

    def draw(self, renderer: Any) -> None:
        renderer.draw_image(renderer.new_gc(), *self._corner, self._pixels)
