"""A grid of flat colours that is cheap to draw."""

from typing import Any

import numpy as np
from matplotlib.image import AxesImage


class Tiles(AxesImage):
    """An image of 8-bit RGBA cells, with its first row at the bottom.

    matplotlib enlarges an image by way of floating-point numbers, so that it can blend cells.
    Nothing is blended here, so each pixel just copies the cell under its centre.
    """

    def make_image(self, renderer: Any, magnification: float = 1, unsampled: bool = False) -> Any:
        transform = self.get_transform()
        if unsampled or magnification != 1 or not transform.is_affine:  # PDF, or a log scale
            return super().make_image(renderer, magnification, unsampled)
        cells = np.ascontiguousarray(self.get_array()).view(np.uint32)[..., 0]
        left, right, bottom, top = self.get_extent()
        (x0, y0), (x1, y1) = transform.transform([(left, bottom), (right, top)])
        x, columns = _cells_under(self.axes.bbox.intervalx, x0, x1, cells.shape[1])
        y, rows = _cells_under(self.axes.bbox.intervaly, y0, y1, cells.shape[0])
        if not (len(rows) and len(columns)):
            return None, 0, 0, None
        pixels = cells.take(columns, axis=1).take(rows, axis=0)
        return pixels[..., None].view(np.uint8), x, y, None


def _cells_under(view: Any, start: float, end: float, n_cells: int) -> tuple[int, Any]:
    """Along one axis: the first pixel that shows the image, and the cell under each from there."""
    first = int(np.floor(max(view[0], min(start, end)) + 0.5))
    last = int(np.floor(min(view[1], max(start, end)) + 0.5))
    shares = (np.arange(first, last) + 0.5 - start) / (end - start)
    return first, (shares * n_cells).astype(int).clip(0, n_cells - 1)
