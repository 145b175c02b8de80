"""The leading eigenvectors of a symmetric matrix, also when eigenvalues repeat."""

from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from patlab._core.types import Matrix, Vector


def leading_eigenvectors(S: Matrix, q: int) -> tuple[Vector, Matrix]:
    """The q largest eigenvalues, falling, and their eigenvectors as rows."""
    if len(S) > max(200, 20 * q) and (found := by_lanczos(S, q)):
        return found
    return by_lapack(S, q)


def by_lanczos(S: Matrix, q: int) -> tuple[Vector, Matrix] | None:
    """Quick for a few eigenvectors of a large matrix, but None if it stalls or has missed one."""
    first, second = np.random.default_rng(0).uniform(-1, 1, (2, len(S)))
    with suppress(ArpackError):
        values, V = eigsh(S, q, which="LA", v0=first, maxiter=30)
        # One start may find too few copies of a repeated eigenvalue, so search what is left.
        rest = LinearOperator(S.shape, lambda x: S @ x - V @ (values * (V.T @ x)), dtype=float)
        runner_up = eigsh(rest, 1, which="LA", v0=second, maxiter=30, tol=1e-6)[0][0]
        if runner_up <= values[0] + 1e-12 * abs(values[-1]):
            return values[::-1], V.T[::-1]
    return None


def by_lapack(S: Matrix, q: int) -> tuple[Vector, Matrix]:
    """Always right, in a time that grows as the cube of the matrix's side."""
    values = np.empty(0)
    if 4 * q < len(S):
        with suppress(LinAlgError):
            values, V = eigh(S, subset_by_index=(len(S) - q, len(S) - 1))
    if len(values) < q:  # the routine for a few cannot always cut through a run of equal ones
        values, V = np.linalg.eigh(S)
    return values[::-1][:q], V.T[::-1][:q]


def signs(rows: Matrix) -> Vector:
    """The factor ±1 that makes each row's largest entry positive, or the first of equals."""
    size = np.abs(rows)
    largest = (size >= (1 - 1e-9) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)
