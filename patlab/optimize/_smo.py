"""Sequential minimal optimisation: a quadratic programme solved two variables at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy

from patlab._core.history import Recorder
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import check_integer, check_real, warn_at_cap

FLAT = 1e-12  # stands in for a squared distance of zero or less: the step then runs to a bound
NEARLY = 1 - 1e-12  # a step that uses this share of its room has reached the bound


class Step(NamedTuple):
    """The weights, and the two residuals that the optimality conditions compare."""

    alpha: Vector
    top: float  # the largest residual whose weight may rise
    bottom: float  # the smallest residual whose weight may fall

    @property
    def violation(self) -> float:
        """How far the optimality conditions are from holding; zero at the solution."""
        return max(self.top - self.bottom, 0.0)

    @property
    def offset(self) -> float:
        """The residual b that all weights strictly between their bounds share at the solution."""
        return float(np.mean([r for r in (self.top, self.bottom) if math.isfinite(r)] or 0.0))


@dataclass(frozen=True)
class Solution:
    """What `smo` returns; its docstring describes the fields."""

    alpha: Vector
    offset: float
    n_iter: int
    history: list[Step]


def pair_steps(
    K: Matrix, target: Vector, low: Vector, high: Vector, alpha: Vector
) -> Iterator[Step]:
    """Move weight from one pattern to another, yielding the state before each move."""
    residual, diagonal = target - K @ alpha, K.diagonal().copy()
    # Added to the residuals, these put the weights that cannot move out of the running.
    full, empty = np.where(alpha < high, 0, -np.inf), np.where(alpha > low, 0, np.inf)

    @lru_cache(maxsize=256)  # the same few patterns are chosen again and again
    def distances(i: int) -> Vector:
        return np.sqrt(np.maximum(diagonal[i] + diagonal - 2 * K[i], FLAT))

    while True:
        may_rise, may_fall = residual + full, residual + empty
        i = int(may_rise.argmax())
        yield Step(alpha, may_rise.item(i), may_fall.item(may_fall.argmin()))

        # Moving s from j to i gains slope·s - (distance·s)²/2, at most (slope/distance)²/2.
        slope, distance = residual[i] - may_fall, distances(i)
        j = int((slope / distance).argmax())
        room_i, room_j = high.item(i) - alpha.item(i), alpha.item(j) - low.item(j)
        s = min(slope.item(j) / distance.item(j) ** 2, room_i, room_j)

        alpha, full[j], empty[i] = alpha.copy(), 0.0, 0.0
        alpha[i] += s
        alpha[j] -= s
        if s >= NEARLY * room_i:
            alpha[i], full[i] = high[i], -np.inf
        if s >= NEARLY * room_j:
            alpha[j], empty[j] = low[j], np.inf
        # residual -= s * (K[i] - K[j]), without making two new arrays at every step
        daxpy(K[i], residual, len(K), -s)
        daxpy(K[j], residual, len(K), s)


def smo(
    K: Data,
    target: Data,
    low: Data,
    high: Data,
    start: Data = 0.0,
    *,
    tol: float = 1e-3,
    max_iter: int = 100_000,
    max_history: int = 200,
) -> Solution:
    """Maximise target·α - αᵀKα/2 with low ≤ α ≤ high, keeping Σα as it is at the start.

    The gradient is the residual, target - Kα. The weights are optimal when none that may rise
    has a larger residual than one that may fall. The support vector machine has the labels as
    its target and Σα = 0; the smallest sphere has half the diagonal of K, and Σα = 1.

    Parameters
    ----------
    K : array of shape (m, m)
        Symmetric. If it has a negative eigenvalue, the maximum may be only a local one.
    target, low, high, start : arrays of shape (m,), or numbers
    tol : float
        Stop when the optimality conditions hold to within this.
    max_iter : int
        Stop and warn after this many steps.
    max_history : int
        The number of steps to keep, evenly spaced.

    Returns
    -------
    Solution
        `alpha`; `offset`, the residual of the weights that are not at a bound; `n_iter`; and
        `history`, whose steps have `alpha`, `offset` and `violation`.

    Examples
    --------
    The widest margin between x = 1 and x = 3 has f(x) = -x/2 + 3x/2 - 2:

    >>> solution = smo([[1, 3], [3, 9]], target=[-1, 1], low=[-10, 0], high=[0, 10])
    >>> solution.alpha, solution.offset
    (array([-0.5,  0.5]), -2.0)
    """
    check_real("tol", tol, strict=True)
    check_integer("max_iter", max_iter)
    check_integer("max_history", max_history, low=3)
    recorder = Recorder[Step](max_history)
    for n_iter, step in enumerate(pair_steps(*_problem(K, target, low, high, start))):
        recorder.add(step)
        if step.top - step.bottom <= tol:
            break
        if n_iter == max_iter:
            warn_at_cap("SMO", max_iter, "Standardise the features, lower C or raise max_iter.")
            break
    return Solution(step.alpha, step.offset, n_iter, recorder.steps)


def _problem(K: Data, *vectors: Data) -> tuple[Matrix, Vector, Vector, Vector, Vector]:
    """The arguments of `smo` as arrays of floats, checked."""
    K = np.asarray(K, dtype=float)
    if K.ndim != 2 or not 0 < len(K) == K.shape[1]:
        raise ValueError(f"K must be a square matrix, not of shape {K.shape}.")
    if any(np.shape(vector) not in ((), (len(K),)) for vector in vectors):
        raise ValueError(f"target, low, high and start must be numbers or of length {len(K)}.")
    target, low, high, start = (np.full(len(K), vector, dtype=float) for vector in vectors)
    if not all(np.isfinite(array).all() for array in (K, target, start)):
        raise ValueError("K, target and start must not contain NaN or infinity.")
    if not ((low <= start) & (start <= high)).all():
        raise ValueError("start must lie between low and high.")
    return K, target, low, high, start
