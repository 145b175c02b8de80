"""Would other data have given the same features?"""

from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import is_regressor
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import type_of_target

from patlab._core.types import Data, Labels, Mask, Seed, Vector
from patlab._core.validation import check_integer, check_real, generator
from patlab.selection._scoreboard import check_jobs
from patlab.selection._wrapper import seeded


class Stability(NamedTuple):
    """The agreement between reruns, each feature's share of them (n,), and their masks (R, n)."""

    agreement: float
    frequencies: Vector
    supports: Mask


def agreement(supports: Mask) -> float:
    """The stability index of Nogueira, Sechidis and Brown: (R, n) -> a number up to 1.

    It is 1 - (the mean variance of a feature's being chosen) / (that variance if as many were
    chosen at random).

    >>> agreement(np.array([[1, 1, 0, 0], [1, 1, 0, 0]]))
    1.0
    >>> agreement(np.array([[1, 1, 0, 0], [1, 0, 1, 0]]))
    0.0
    """
    share = supports.mean()
    if share in (0, 1):
        which = "all" if share else "none"
        raise ValueError(f"Stability is undefined: every run kept {which} of the features.")
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def selection_stability(
    selector: Any,
    X: Data,
    y: Data,
    *,
    n_resamples: int = 20,
    fraction: float = 0.5,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Stability:
    """Rerun a selector on random parts of the data, and measure how far the runs agree.

    The parts keep the classes' proportions. They are drawn without replacement, because a
    wrapper's cross-validation would find a repeated pattern on both sides of a fold. They
    overlap, so even on pure noise the agreement is somewhat above 0.

    Parameters
    ----------
    selector : any scikit-learn selector, with `fit` and `get_support`
    X, y : arrays of shapes (m, n) and (m,)
    n_resamples : int
        R, the number of runs.
    fraction : float
        The share of the patterns that each run sees, less than 1.
    n_jobs : int, optional
        The number of joblib workers, or -1 for all. It does not affect the result.

    Returns
    -------
    Stability
        `agreement` is 1 if all runs chose alike and about 0 if they chose at random;
        `frequencies` (n,) says how often each feature was chosen, and `supports` (R, n) when.

    Examples
    --------
    >>> from patlab.datasets import make_blobs
    >>> from patlab.learners import LinearDiscriminantAnalysis
    >>> from patlab.selection import RFE
    >>> X, y = make_blobs(100, [[0, 0, 0], [0, 0, 3]], random_state=0)
    >>> selection_stability(RFE(LinearDiscriminantAnalysis(), 1), X, y, random_state=0)[:2]
    (1.0, array([0., 0., 1.]))
    """
    check_integer("n_resamples", n_resamples, low=2)
    check_real("fraction", fraction, high=1, strict=True)
    check_jobs(n_jobs)
    if fraction == 1:
        raise ValueError("fraction must be below 1, or every run would see the same patterns.")
    if not hasattr(selector, "get_support"):
        raise ValueError(f"{type(selector).__name__} is not a selector: it has no get_support.")
    X, y = check_X_y(X, y, accept_sparse="csr", ensure_all_finite="allow-nan")
    rng = generator(random_state)
    kind = StratifiedShuffleSplit if _are_classes(y, selector) else ShuffleSplit
    parts = kind(n_resamples, train_size=float(fraction), random_state=int(rng.integers(2**31)))
    runs = [(seeded(selector, rng), np.sort(rows)) for rows, _ in parts.split(X, y)]
    fitted = Parallel(n_jobs)(delayed(copy.fit)(X[rows], y[rows]) for copy, rows in runs)
    supports = np.array([copy.get_support() for copy in fitted])
    return Stability(agreement(supports), supports.mean(axis=0), supports)


def _are_classes(y: Labels, selector: Any) -> bool:
    """Whole numbers may be a regression's targets, and a class of one cannot be stratified."""
    if hasattr(selector, "estimator") and is_regressor(selector.estimator):
        return False
    return np.unique(y, return_counts=True)[1].min() > 1 and type_of_target(y) != "continuous"
