"""On-line learning: training on one batch of patterns after another, with `partial_fit`."""

from typing import Any, Self

import numpy as np

from patlab._core.types import Data, Indices, Matrix
from patlab._core.validation import check_data, check_labelled, encode_classes


def check_batch(estimator: Any, X: Data, y: Data, classes: Data) -> tuple[Matrix, Indices, bool]:
    """Validate a batch for `partial_fit`: X as floats, y as codes, and whether it is the first.

    The first call sets `classes_`, from `classes`, since a batch need not hold every class.
    A call that was refused does not count, so the test is for what training leaves behind:
    `intercept_`, or the attribute that the estimator names in `_learnt`.
    """
    first = not hasattr(estimator, getattr(estimator, "_learnt", "intercept_"))
    if classes is None and not hasattr(estimator, "classes_"):
        raise ValueError("The first call of partial_fit needs classes, a list of every label.")
    known = estimator.classes_ if classes is None else encode_classes(classes)[0]
    if not first and not np.array_equal(known, estimator.classes_):
        raise ValueError(
            f"classes is {known.tolist()}, but was {estimator.classes_.tolist()} in the first call."
        )
    X, y = check_data(estimator, X, y, reset=first)
    if unknown := y[~np.isin(y, known)].tolist():
        raise ValueError(f"y holds {unknown[0]!r}, which is not in classes {known.tolist()}.")
    if first and hasattr(estimator, "kernel"):
        estimator._check_first_batch(X)
    estimator.classes_ = known
    return X, np.searchsorted(known, np.asarray(y)), first


class Accumulating:
    """For a classifier that only adds up what it sees, so that batches and one fit agree."""

    def _learn(self, X: Data, codes: Indices, first: bool) -> Self:
        """Take in validated patterns; if they are the `first`, forget all earlier ones."""
        raise NotImplementedError

    def fit(self, X: Data, y: Data) -> Self:
        """Learn afresh from patterns (m, n) and labels (m,)."""
        return self._learn(*check_labelled(self, X, y), first=True)

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Add a batch to all that came before. The first call needs `classes`, every label."""
        return self._learn(*check_batch(self, X, y, classes))
