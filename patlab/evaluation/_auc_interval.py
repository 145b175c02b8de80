"""How far an AUC measured on a sample may lie from the true one (DeLong's method)."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from patlab._core.types import Data, Vector
from patlab._core.validation import check_real
from patlab.evaluation._inputs import scored


class Interval(NamedTuple):
    low: float
    high: float


def placements(scores: Vector, others: Vector) -> Vector:
    """The share of the others that each score beats, a tie counting a half: (p,), (q,) -> (p,)."""
    others = np.sort(others)
    below, not_above = others.searchsorted(scores, "left"), others.searchsorted(scores, "right")
    return (below + not_above) / (2 * len(others))


def auc_interval(
    y: Data, scores: Data, pos_label: Any = None, *, confidence: float = 0.95
) -> Interval:
    """A confidence interval (low, high) for the area under the ROC curve.

    AUC is the mean placement of the positives among the negatives, and one minus that of the
    negatives among the positives. Its variance is the sum of the variances of those two means.
    The normal interval is built for log(AUC / (1 - AUC)), which keeps it between 0 and 1.
    It is approximate, and too narrow when a class has only a handful of patterns.

    Examples
    --------
    >>> low, high = auc_interval([-1, -1, -1, 1, 1, 1], [1, 2, 4, 3, 5, 6])
    >>> round(low, 2), round(high, 2)
    (0.26, 0.99)
    """
    check_real("confidence", confidence, high=0.999999, strict=True)
    positive, scores = scored("AUC", y, scores, pos_label)
    of_positives = placements(scores[positive], scores[~positive])
    of_negatives = placements(scores[~positive], scores[positive])
    pairs = min(len(of_positives), len(of_negatives))
    auc, tail = of_positives.mean(), (1 - confidence) / 2
    if pairs < 2:
        raise ValueError("An interval for AUC needs at least two patterns of each class.")
    if auc in (0, 1):
        # A perfect ranking has no variance, yet proves little. It contains `pairs` independent
        # pairs, and a true area A ranks them all correctly with probability A ** pairs.
        bound = tail ** (1 / pairs)
        return Interval(bound, 1.0) if auc == 1 else Interval(0.0, 1 - bound)
    variance = sum(each.var(ddof=1) / len(each) for each in (of_positives, of_negatives))
    margin = ndtri(1 - tail) * np.sqrt(variance) / (auc * (1 - auc))
    return Interval(float(expit(logit(auc) - margin)), float(expit(logit(auc) + margin)))
