"""PNG files in a hurry."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def quick_png(rgba: NDArray[np.uint8]) -> bytes:
    """Encode opaque pixels, (height, width, 4), leaving every row unfiltered.

    Pillow tries several filters on each row, which gains nothing on a plot and triples the time.
    """
    height, width, _ = rgba.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # a row's first byte names its filter
    rows[:, 1:] = np.asarray(Image.fromarray(rgba).convert("RGB")).reshape(height, -1)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),  # 8-bit RGB
        b"IDAT" + zlib.compress(rows.data, 1),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
