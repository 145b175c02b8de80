"""Gram matrices: tables of kernel values. They are checked, since a user may write the kernel."""

from functools import lru_cache

import numpy as np

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Kernel, Matrix, Vector

CACHE = 25_000_000  # kernel values that `KernelRows` may hold: 200 MB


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


def gram_diagonal(kernel: Kernel, X: Data) -> Vector:
    """k(x, x) for every row, without the whole matrix: (m, n) -> (m,)."""
    return in_blocks(lambda block: gram(kernel, block, block).diagonal().copy(), X, width=4096)


def expansion(kernel: Kernel, X: Data, stored: Data, alpha: Matrix) -> Matrix:
    """Σᵢ αᵢ k(xᵢ, x) for every row x of X, in blocks: (q, n), (m, n), (m, ...) -> (q, ...)."""
    return in_blocks(lambda block: gram(kernel, block, stored) @ alpha, X, stored.shape[0])


class KernelRows:
    """A Gram matrix too large to hold: K[i] is computed on demand, and recent rows are cached."""

    def __init__(self, kernel: Kernel, X: Data) -> None:
        self.kernel, self.X, self.shape = kernel, X, (X.shape[0], X.shape[0])
        self.row = lru_cache(CACHE // X.shape[0])(lambda i: gram(kernel, X[i : i + 1], X)[0])

    def __getitem__(self, i: int) -> Vector:
        return self.row(i)

    def __matmul__(self, alpha: Vector) -> Vector:
        return expansion(self.kernel, self.X, self.X[alpha != 0], alpha[alpha != 0])

    def diagonal(self) -> Vector:
        return gram_diagonal(self.kernel, self.X)
