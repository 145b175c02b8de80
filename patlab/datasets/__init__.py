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
from patlab.datasets._challenge import load_challenge
from patlab.datasets._dataset import Dataset
from patlab.datasets._generated import (
    make_blobs,
    make_chessboard,
    make_moons,
    make_rings,
    make_trunk,
    make_xor,
)
from patlab.datasets._madelon import make_madelon
from patlab.datasets._read_table import read_table

__all__ = [
    "Dataset",
    "load_breast_cancer",
    "load_challenge",
    "load_diabetes",
    "load_digits",
    "load_iris",
    "load_penguins",
    "load_photograph",
    "load_stock",
    "load_wine",
    "make_blobs",
    "make_chessboard",
    "make_madelon",
    "make_moons",
    "make_rings",
    "make_trunk",
    "make_xor",
    "read_table",
]
