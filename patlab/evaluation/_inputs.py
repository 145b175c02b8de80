"""Validation of labels and scores, and the rule that settles which class is the positive one."""

from typing import Any

import numpy as np

from patlab._core.types import Data, Labels, Mask, Vector
from patlab._core.validation import as_labels


def as_numbers(name: str, values: Data) -> Vector:
    """A non-empty array of one dimension that holds finite real numbers."""
    numbers = as_labels(name, values)
    if numbers.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be numbers, not values like {numbers[0].item()!r}.")
    return numbers.astype(float)


def check_lengths(y: Labels, name: str, other: Labels) -> None:
    """Require one value of `other` for each label."""
    if len(y) != len(other):
        raise ValueError(f"y and {name} differ in length: {len(y)} and {len(other)}.")


def label_pair(y: Data, predicted: Data) -> tuple[Labels, Labels]:
    """True and predicted labels that can be compared with each other."""
    y, predicted = as_labels("y", y), as_labels("predicted", predicted)
    check_lengths(y, "predicted", predicted)
    if (y.dtype.kind in "US") != (predicted.dtype.kind in "US"):
        raise ValueError("One of y and predicted holds text and the other numbers.")
    if predicted.dtype.kind == "f" and (predicted[~np.isin(predicted, y)] % 1).any():
        raise ValueError("predicted holds scores, not labels: apply a threshold first.")
    return y, predicted


def positive_class(labels: Labels, pos_label: Any) -> Any:
    """The positive class: 1 for labels 0/1, -1/1 or False/True, and otherwise never guessed."""
    present = np.unique(labels).tolist()
    if len(present) > 2:
        raise ValueError(
            f"This measure is for two classes, but there are {len(present)}, starting with "
            f"{present[:3]}. To set one class against the rest, pass y == that class."
        )
    if pos_label is None:
        if set(present) <= {0, 1} or set(present) <= {-1, 1}:
            return 1
        raise ValueError(f"Say which of the labels {present} is the positive one, with pos_label.")
    unlike = isinstance(pos_label, str) != isinstance(present[0], str)
    if unlike or (len(present) == 2 and pos_label not in present):
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels {present}.")
    return pos_label


def scored(measure: str, y: Data, scores: Data, pos_label: Any) -> tuple[Mask, Vector]:
    """Which patterns are positive, and their scores, for a measure that needs both classes."""
    y, scores = as_labels("y", y), as_numbers("scores", scores)
    check_lengths(y, "scores", scores)
    require_two_classes(measure, y)
    return y == positive_class(y, pos_label), scores


def require_two_classes(measure: str, y: Labels) -> None:
    """Refuse labels that are all the same."""
    if (y == y[0]).all():
        raise ValueError(f"{measure} needs both classes, but y holds only one class ({y[0]}).")
