"""Sequential minimal optimisation (SMO): a quadratic programme solved two variables at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from patlab._core.gram import KernelRows
from patlab._core.history import Recorder, follow
from patlab._core.types import Data, Vector
from patlab._core.validation import check_integer, check_real, warn_at_cap

TINY = 1e-12  # guards against a division by zero, and against rounding


def pair_steps(
    K: Data, target: Vector, low: Vector, high: Vector, alpha: Vector, tol: float
) -> Iterator["Step"]:
    """Raise one dual coefficient and lower another by as much, until no such pair gains.

    This maximises target·α - αᵀKα/2 with low ≤ α ≤ high. For an SVM the target is y.
    """
    residual, diagonal = target - K @ alpha, K.diagonal().copy()
    while True:
        may_rise = np.where(alpha < high, residual, -np.inf)
        may_fall = np.where(alpha > low, residual, np.inf)
        i, lowest = may_rise.argmax(), may_fall[may_fall.argmin()]
        yield Step(alpha, float(may_rise[i]), float(lowest))
        if may_rise[i] - lowest <= tol:  # the optimality (KKT) conditions hold
            return

        # With distance = ‖Φ(xᵢ) - Φ(xⱼ)‖, moving an amount s from j to i
        # gains slope·s - (distance·s)²/2, at most (slope/distance)²/2.
        slope = residual[i] - may_fall
        distance = np.sqrt(np.maximum(diagonal[i] + diagonal - 2 * K[i], TINY))
        j = (slope / distance).argmax()
        s = min(slope[j] / distance[j] ** 2, high[i] - alpha[i], alpha[j] - low[j])

        alpha = alpha.copy()
        alpha[i], alpha[j] = move(alpha[i], s, high[i]), move(alpha[j], -s, low[j])
        residual -= s * (K[i] - K[j])


def move(value: float, change: float, bound: float) -> float:
    """value + change, or the bound itself if only rounding keeps the sum from it."""
    return bound if abs(change) >= (1 - TINY) * abs(bound - value) else value + change


class Step(NamedTuple):
    """The dual coefficients, and the two residuals that the optimality conditions compare."""

    alpha: Vector
    top: float  # the largest residual whose coefficient may rise
    bottom: float  # the smallest residual whose coefficient may fall

    @property
    def violation(self) -> float:
        """How far the optimality conditions are from holding; zero at the solution."""
        return max(self.top - self.bottom, 0.0)

    @property
    def offset(self) -> float:
        """The bias b: at the solution, the residual of every coefficient that is at no bound."""
        return float(np.mean([r for r in (self.top, self.bottom) if math.isfinite(r)] or 0.0))


@dataclass(frozen=True)
class Solution:
    """What `smo` returns; its docstring describes the fields."""

    alpha: Vector
    offset: float
    n_iter: int
    history: list[Step]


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

    The gradient is the residual, target - Kα. The coefficients α are optimal when none that may
    rise has a larger residual than one that may fall. The support vector machine has the labels
    as its target and Σα = 0; the smallest sphere has half the diagonal of K, and Σα = 1.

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
        `alpha`; `offset`, the residual of the coefficients that are at no bound; `n_iter`; and
        `history`, whose steps have `alpha`, `offset` and `violation`.

    Examples
    --------
    The widest margin between x = 1 and x = 3 has f(x) = -x/2 + 3x/2 - 2:

    >>> solution = smo([[1, 3], [3, 9]], target=[-1, 1], low=[-10, 0], high=[0, 10])
    >>> solution.alpha, solution.offset
    (array([-0.5,  0.5]), -2.0)
    """
    check_real("tol", tol, strict=True)
    check_integer("max_history", max_history, low=3)
    K = K if isinstance(K, KernelRows) else np.asarray(K, dtype=float)
    target, low, high, start = check_problem(K, target, low, high, start)
    run = follow(pair_steps(K, target, low, high, start, tol), max_iter, Recorder(max_history))
    if not run.converged:
        warn_at_cap("SMO", max_iter, "Standardise the features, lower C or raise max_iter.")
    last = run.history[-1]
    return Solution(last.alpha, last.offset, run.n_updates, run.history)


def check_problem(K: Data, *vectors: Data) -> tuple[Vector, Vector, Vector, Vector]:
    """Check the arguments of `smo`, and give target, low, high and start as arrays."""
    if len(K.shape) != 2 or not 0 < (m := K.shape[0]) == K.shape[1]:
        raise ValueError(f"K must be a square matrix, not of shape {K.shape}.")
    if any(np.shape(vector) not in ((), (m,)) for vector in vectors):
        raise ValueError(f"target, low, high and start must be numbers or of length {m}.")
    target, low, high, start = (np.full(m, vector, dtype=float) for vector in vectors)
    if not all(np.isfinite(a).all() for a in (K, target, start) if isinstance(a, np.ndarray)):
        raise ValueError("K, target and start must not contain NaN or infinity.")
    if not ((low <= start) & (start <= high)).all():
        raise ValueError("start must lie between low and high.")
    return target, low, high, start
