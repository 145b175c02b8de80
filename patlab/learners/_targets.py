"""From class labels to what a learner is trained on: targets, class weights and priors."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from patlab._core.arrays import one_hot
from patlab._core.types import Data, Indices, Labels, Loss, Matrix, Vector
from patlab._core.validation import check_real
from patlab.optimize import cross_entropy_loss, logistic_loss

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None


def one_against_rest(codes: Indices, n_classes: int) -> Matrix:
    """Targets of +1 for a class and -1 for the rest: (m,) -> (m, K), or (m, 1) for two classes.

    >>> one_against_rest(np.array([0, 2]), 3)
    array([[ 1., -1., -1.],
           [-1., -1.,  1.]])
    """
    targets = 2 * one_hot(codes, n_classes) - 1
    return targets[:, 1:] if n_classes == 2 else targets


def targets_and_loss(codes: Indices, n_classes: int) -> tuple[Matrix, Loss]:
    """Two classes need one output and the logistic loss; more need one each, and cross-entropy."""
    if n_classes == 2:
        return one_against_rest(codes, 2), logistic_loss
    return one_hot(codes, n_classes), cross_entropy_loss


def one_row_for_two(by_class: Matrix) -> Matrix:
    """With two classes only the difference of their discriminants counts: second minus first."""
    return np.diff(by_class, axis=0) if len(by_class) == 2 else by_class


def class_weights(class_weight: ClassWeight, classes: Labels, counts: Data) -> Vector:
    """The weight of one pattern of each class, given how many each class has: (K,).

    None weighs all alike, "balanced" gives every class the same total, and a dictionary
    {label: weight} leaves the classes that it does not mention at 1.
    """
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return counts.sum() / (len(classes) * np.maximum(counts, 1))
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f'class_weight must be None, "balanced" or a dictionary, not {class_weight!r}.'
        )
    labels = classes.tolist()
    unknown = [label for label in class_weight if label not in labels]
    # A fold of a cross-validation may lack a class, so a spare label alone is no mistake.
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, but the classes are {labels}.")
    for label, weight in class_weight.items():
        check_real(f"class_weight[{label!r}]", weight, strict=True)
    return np.array([class_weight.get(label, 1) for label in labels], dtype=float)


def pattern_weights(class_weight: ClassWeight, classes: Labels, codes: Indices) -> Vector:
    """The weight of each pattern, from `class_weight` and the class codes: (m,) -> (m,).

    >>> pattern_weights("balanced", np.array(["ill", "well"]), np.array([0, 1, 1, 1, 1]))
    array([2.5  , 0.625, 0.625, 0.625, 0.625])
    """
    return class_weights(class_weight, classes, np.bincount(codes, minlength=len(classes)))[codes]


def class_priors(priors: Data, counts: Data) -> Vector:
    """The priors that the user gave, or else each class's proportion of the counts (K,)."""
    if priors is None:
        return counts / counts.sum()
    given = np.array(priors, dtype=float)
    if given.shape != counts.shape or not (given > 0).all() or not np.isclose(given.sum(), 1):
        raise ValueError(
            f"priors must be {len(counts)} positive numbers that sum to 1, not {priors!r}."
        )
    return given


def log_priors(priors: Vector, counts: Vector) -> Vector:
    """log P(class), or -∞ for a class of which no pattern has arrived yet."""
    return np.log(priors, out=np.full(len(counts), -np.inf), where=counts > 0)
