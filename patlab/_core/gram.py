"""Tables of kernel values, checked, since a kernel may be any function that a user writes."""

import numpy as np

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab.kernels import Linear


def gram(kernel: Kernel, A: Data, B: Data) -> Matrix:
    """k(a, b) for every row a of A and b of B: (p, n), (q, n) -> (p, q)."""
    shape = A.shape[0], B.shape[0]
    if 0 in shape:
        return np.zeros(shape)
    with np.errstate(over="ignore", invalid="ignore"):
        K = np.asarray(kernel(A, B), dtype=float)
        total = K.sum()
    if K.shape != shape:
        raise ValueError(f"The kernel must return a matrix of shape {shape}, not {K.shape}.")
    if not np.isfinite(total):
        raise ValueError("The kernel gave NaN or infinity. If it overflowed, scale the features.")
    return K


def self_similarity(kernel: Kernel, X: Matrix) -> Vector:
    """k(x, x) for every row, without the whole matrix: (m, n) -> (m,)."""
    blocks = (X[i : i + 64] for i in range(0, len(X), 64))
    return np.concatenate([gram(kernel, block, block).diagonal().copy() for block in blocks])


def expansion(kernel: Kernel, X: Data, stored: Data, alpha: Matrix) -> Matrix:
    """Σᵢ αᵢ k(xᵢ, x) for every row x of X, in blocks: (q, n), (m, n), (m, ...) -> (q, ...)."""
    return in_blocks(lambda block: gram(kernel, block, stored) @ alpha, X, stored.shape[0])


def safe_origin(kernel: Kernel, X: Matrix) -> Vector:
    """Where a method that no shift can change should put its origin: (m, n) -> (n,).

    Far from the origin s·t loses its digits, so the linear kernel measures from the mean.
    """
    return X.mean(axis=0) if isinstance(kernel, Linear) else np.zeros(X.shape[1])
