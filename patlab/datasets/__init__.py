"""Data to learn from. Every function here returns a Dataset."""

from patlab.datasets._bundled import (
    load_breast_cancer,
    load_diabetes,
    load_digits,
    load_iris,
    load_penguins,
    load_photograph,
    load_stock,
    load_wine,
)
from patlab.datasets._dataset import Dataset
from patlab.datasets._generated import (
    make_blobs,
    make_chessboard,
    make_moons,
    make_rings,
    make_trunk,
    make_xor,
)

__all__ = [
    "Dataset",
    "load_breast_cancer",
    "load_diabetes",
    "load_digits",
    "load_iris",
    "load_penguins",
    "load_photograph",
    "load_stock",
    "load_wine",
    "make_blobs",
    "make_chessboard",
    "make_moons",
    "make_rings",
    "make_trunk",
    "make_xor",
]
