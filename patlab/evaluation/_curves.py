"""Measures of a ranking: what happens to the decisions as the threshold is lowered.

Every function takes true labels `y` and real `scores`, both of shape (m,). A pattern is
selected when its score is at least the threshold. `pos_label` names the positive class: it is
1 for labels 0/1, -1/1 and booleans, and required for any others.
"""

from typing import Any, NamedTuple

import numpy as np

from patlab._core.types import Data, Indices, Mask, Vector
from patlab._core.validation import check_real
from patlab.evaluation._inputs import scored


def sweep(positive: Mask, scores: Vector) -> tuple[Indices, Indices, Vector]:
    """False alarms, hits and the threshold, as it falls from infinity through each score."""
    order = np.argsort(-scores)
    positive, scores = positive[order], scores[order]
    # No threshold can separate equal scores, so count only at the end of each run of them.
    ends = np.append(scores[1:] != scores[:-1], True)
    fp, tp = np.cumsum(~positive)[ends], np.cumsum(positive)[ends]
    return np.append(0, fp), np.append(0, tp), np.append(np.inf, scores[ends])


class RocCurve(NamedTuple):
    false_alarm_rate: Vector
    hit_rate: Vector
    thresholds: Vector


class LiftCurve(NamedTuple):
    fraction_selected: Vector
    hit_rate: Vector
    thresholds: Vector


class PrecisionRecallCurve(NamedTuple):
    precision: Vector
    recall: Vector
    thresholds: Vector


def roc_curve(y: Data, scores: Data, pos_label: Any = None) -> RocCurve:
    """Hit rate (true positive rate) against false alarm rate (false positive rate).

    The curve runs from (0, 0) to (1, 1), with a point for each score.

    Examples
    --------
    >>> curve = roc_curve([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8])
    >>> curve.false_alarm_rate, curve.hit_rate
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]))
    >>> curve.thresholds
    array([inf, 0.8, 0.4, 0.1])
    """
    fp, tp, thresholds = sweep(*scored("A ROC curve", y, scores, pos_label))
    return RocCurve(fp / fp[-1], tp / tp[-1], thresholds)


def lift_curve(y: Data, scores: Data, pos_label: Any = None) -> LiftCurve:
    """Hit rate against the fraction of all patterns that is selected.

    Examples
    --------
    >>> lift_curve([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8]).fraction_selected
    array([0.  , 0.25, 0.75, 1.  ])
    """
    fp, tp, thresholds = sweep(*scored("A lift curve", y, scores, pos_label))
    return LiftCurve((fp + tp) / (fp[-1] + tp[-1]), tp / tp[-1], thresholds)


def precision_recall_curve(y: Data, scores: Data, pos_label: Any = None) -> PrecisionRecallCurve:
    """Precision and recall (the hit rate) for rising thresholds, as scikit-learn orders them.

    A last point, precision 1 at recall 0, closes the curve by convention. It has no threshold.

    Examples
    --------
    >>> curve = precision_recall_curve([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8])
    >>> curve.precision.round(2), curve.recall
    (array([0.5 , 0.67, 1.  , 1.  ]), array([1. , 1. , 0.5, 0. ]))
    """
    fp, tp, thresholds = sweep(*scored("A precision-recall curve", y, scores, pos_label))
    precision = np.append(1, tp[1:] / (fp + tp)[1:])
    return PrecisionRecallCurve(precision[::-1], tp[::-1] / tp[-1], thresholds[:0:-1])


def roc_auc_score(y: Data, scores: Data, pos_label: Any = None) -> float:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    A tied pair counts a half.

    Examples
    --------
    >>> roc_auc_score([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    fp, tp, _ = sweep(*scored("AUC", y, scores, pos_label))
    return float(np.trapezoid(tp, fp) / (tp[-1] * fp[-1]))


def average_precision_score(y: Data, scores: Data, pos_label: Any = None) -> float:
    """The precision at which a positive pattern is first selected, averaged over them all.

    Examples
    --------
    >>> average_precision_score([1, 0, 0, 0, 0], [0.3] * 5)
    0.2
    """
    fp, tp, _ = sweep(*scored("Average precision", y, scores, pos_label))
    return float(np.average(tp[1:] / (fp + tp)[1:], weights=np.diff(tp)))


def gini_coefficient(y: Data, scores: Data, pos_label: Any = None) -> float:
    """The area between the lift curve and the diagonal, divided by that of the ideal ranking.

    It equals 2·AUC - 1, so it is negative for a ranking that is worse than chance.

    Examples
    --------
    >>> gini_coefficient([-1, -1, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.75
    """
    fp, tp, _ = sweep(*scored("The Gini coefficient", y, scores, pos_label))
    m = fp[-1] + tp[-1]
    achieved = np.trapezoid(tp / tp[-1], (fp + tp) / m) - 1 / 2
    ideal = (1 - tp[-1] / m) / 2
    return float(achieved / ideal)


def best_threshold(
    y: Data,
    scores: Data,
    pos_label: Any = None,
    *,
    miss_cost: float = 1,
    false_alarm_cost: float = 1,
    prevalence: float | None = None,
) -> float:
    """The threshold at which these patterns cost least; of equally cheap ones, the highest.

    It is one of the scores, or infinity if selecting nothing is cheapest. The threshold is
    fitted to these patterns, so measure its cost on others.

    Parameters
    ----------
    miss_cost, false_alarm_cost : float
        The cost of each kind of error.
    prevalence : float, optional
        The share of positives where the threshold will be used, if it differs from that in y.

    Examples
    --------
    >>> y, scores = [-1, 1, -1, 1], [1, 2, 3, 4]
    >>> best_threshold(y, scores, miss_cost=5), best_threshold(y, scores, false_alarm_cost=5)
    (2.0, 4.0)
    """
    check_real("miss_cost", miss_cost)
    check_real("false_alarm_cost", false_alarm_cost)
    fp, tp, thresholds = sweep(*scored("Choosing a threshold", y, scores, pos_label))
    if prevalence is None:
        prevalence = float(tp[-1] / (tp[-1] + fp[-1]))
    check_real("prevalence", prevalence, high=1)
    cost = miss_cost * prevalence * (1 - tp / tp[-1])
    cost = cost + false_alarm_cost * (1 - prevalence) * fp / fp[-1]
    cheapest = np.isclose(cost, cost.min(), rtol=1e-10, atol=0)  # rounding must not break a tie
    return float(thresholds[cheapest.argmax()])
