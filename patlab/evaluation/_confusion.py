"""Measures of finished decisions: the confusion matrix and the rates that it gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from patlab._core.types import Data
from patlab._core.validation import check_real
from patlab.evaluation._inputs import (
    as_numbers,
    check_lengths,
    label_pair,
    positive_class,
    require_two_classes,
)


@dataclass(frozen=True)
class Confusion:
    """The four outcomes of a two-class decision, counted.

    A rate whose denominator is zero is undefined, and raises a ValueError that says why.

    Attributes
    ----------
    tn, fp, fn, tp : int
        True negatives (correct rejections), false positives (false alarms), false negatives
        (misses) and true positives (hits).
    """

    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def positives(self) -> int:
        """fn + tp: the patterns that truly are positive."""
        return self.fn + self.tp

    @property
    def negatives(self) -> int:
        """tn + fp: the patterns that truly are negative."""
        return self.tn + self.fp

    @property
    def selected(self) -> int:
        """fp + tp: the patterns that were called positive."""
        return self.fp + self.tp

    @property
    def total(self) -> int:
        """All patterns."""
        return self.positives + self.negatives

    @property
    def error_rate(self) -> float:
        """(fn + fp) / total."""
        return _rate("error rate", self.fn + self.fp, self.total, "patterns")

    @property
    def hit_rate(self) -> float:
        """tp / positives. Also called the true positive rate, sensitivity and recall."""
        return _rate("hit rate", self.tp, self.positives, "positive patterns")

    @property
    def miss_rate(self) -> float:
        """fn / positives = 1 - hit rate. Also called the false negative rate, or type II error."""
        return _rate("miss rate", self.fn, self.positives, "positive patterns")

    @property
    def false_alarm_rate(self) -> float:
        """fp / negatives. Also called the false positive rate, or type I error."""
        return _rate("false alarm rate", self.fp, self.negatives, "negative patterns")

    @property
    def specificity(self) -> float:
        """tn / negatives = 1 - false alarm rate."""
        return _rate("specificity", self.tn, self.negatives, "negative patterns")

    @property
    def precision(self) -> float:
        """tp / selected."""
        return _rate("precision", self.tp, self.selected, "selected patterns")

    @property
    def fraction_selected(self) -> float:
        """selected / total."""
        return _rate("fraction selected", self.selected, self.total, "patterns")

    @property
    def balanced_error_rate(self) -> float:
        """The mean of the miss rate and the false alarm rate."""
        return (self.miss_rate + self.false_alarm_rate) / 2

    @property
    def f_measure(self) -> float:
        """2 tp / (positives + selected): the harmonic mean of precision and hit rate."""
        either = self.positives + self.selected
        return _rate("F measure", 2 * self.tp, either, "positive or selected patterns")

    def cost(self, miss_cost: float = 1, false_alarm_cost: float = 1) -> float:
        """The mean cost of a decision, when a right one is free."""
        check_real("miss_cost", miss_cost)
        check_real("false_alarm_cost", false_alarm_cost)
        spent = miss_cost * self.fn + false_alarm_cost * self.fp
        return _rate("cost", spent, self.total, "patterns")


def _rate(name: str, part: float, whole: int, of: str) -> float:
    if whole == 0:
        raise ValueError(f"The {name} is undefined, since there are no {of}.")
    return part / whole


def confusion(y: Data, predicted: Data, pos_label: Any = None) -> Confusion:
    """Count the correct rejections, false alarms, misses and hits.

    Parameters
    ----------
    y, predicted : arrays of shape (m,)
        The true and the predicted labels, of two classes.
    pos_label : optional
        The positive class. It is 1 for labels 0/1, -1/1 and booleans; otherwise it is required.

    Examples
    --------
    >>> counts = confusion([-1, -1, -1, 1, 1], [-1, -1, 1, 1, 1])
    >>> counts
    Confusion(tn=2, fp=1, fn=0, tp=2)
    >>> counts.hit_rate, counts.error_rate
    (1.0, 0.2)
    """
    y, predicted = label_pair(y, predicted)
    positive = positive_class(np.concatenate([y, predicted]), pos_label)
    outcomes = 2 * (y == positive) + (predicted == positive)
    return Confusion(*np.bincount(outcomes, minlength=4).tolist())


def balanced_error_rate(y: Data, predicted: Data) -> float:
    """The error rate within each class of y, averaged over the classes, however many.

    Examples
    --------
    >>> balanced_error_rate(["well"] * 9 + ["ill"], ["well"] * 10)
    0.5
    """
    y, predicted = label_pair(y, predicted)
    require_two_classes("The balanced error rate", y)
    _, codes = np.unique(y, return_inverse=True)
    return float(np.mean(np.bincount(codes, weights=y != predicted) / np.bincount(codes)))


def mean_squared_error(y: Data, predicted: Data) -> float:
    """The mean of (y - predicted)², for numeric targets of shape (m,).

    Examples
    --------
    >>> mean_squared_error([1, 2], [1, 4])
    2.0
    """
    y, predicted = as_numbers("y", y), as_numbers("predicted", predicted)
    check_lengths(y, "predicted", predicted)
    return float(np.mean((y - predicted) ** 2))
