"""What the classifiers have in common: one discriminant for each class, and the largest wins."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from patlab._core.arrays import one_hot
from patlab._core.types import Data, Indices, Labels, Matrix, Vector
from patlab._core.validation import check_labelled, check_query, check_real, encode_classes

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None


class DiscriminantClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that gives each class a score, and answers with the highest."""

    classes_: Labels

    def _discriminants(self, X: Data) -> Matrix:
        """Validate and score patterns: (m, n) -> (m, K). Two classes may share one column."""
        raise NotImplementedError

    def decision_function(self, X: Data) -> Matrix:
        """With two classes f(x), positive for the second, (m,); else a score a class, (m, K)."""
        scores = self._discriminants(X)
        if scores.shape[1] == 1:
            return scores[:, 0]
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Data) -> Labels:
        """The class with the highest score, or the first of those that tie: (m, n) -> (m,)."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


class BayesClassifier(DiscriminantClassifier):
    """Bayes's rule. With two classes, `decision_function` is the log odds of the second."""

    def _log_joint(self, X: Data) -> Matrix:
        """log p(x, class), up to a term that all classes share: (m, n) -> (m, K)."""
        raise NotImplementedError

    def _discriminants(self, X: Data) -> Matrix:
        return self._log_joint(X)

    def predict_proba(self, X: Data) -> Matrix:
        """P(class | x), with columns in the order of `classes_`: (m, n) -> (m, K)."""
        return softmax(self._log_joint(X), axis=1)


class SparseInputMixin:
    """Tells scikit-learn that an estimator takes sparse matrices. List it first."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags


class LinearClassifier(SparseInputMixin, DiscriminantClassifier):
    """f(x) = w·x + b, with a row of `coef_` for each class, or one row for two classes."""

    coef_: Matrix
    intercept_: Vector

    def _discriminants(self, X: Data) -> Matrix:
        return check_query(self, X, accept_sparse="csr") @ self.coef_.T + self.intercept_


def one_against_rest(codes: Indices, n_classes: int) -> Matrix:
    """Targets of +1 for a class and -1 for the rest: (m,) -> (m, K), or (m, 1) for two classes.

    >>> one_against_rest(np.array([0, 2]), 3)
    array([[ 1., -1., -1.],
           [-1., -1.,  1.]])
    """
    targets = 2 * one_hot(codes, n_classes) - 1
    return targets[:, 1:] if n_classes == 2 else targets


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


def check_batch(
    estimator: Any, X: Data, y: Data, classes: Data, **options: Any
) -> tuple[Matrix, Indices, bool]:
    """Validate a batch for `partial_fit`: X as floats, y as codes, and whether it is the first.

    The first call sets `classes_`, from `classes`, since a batch need not hold every class.
    """
    first = not hasattr(estimator, "classes_")
    if first and classes is None:
        raise ValueError("The first call of partial_fit needs classes, a list of every label.")
    known = estimator.classes_ if classes is None else encode_classes(classes)[0]
    if not first and not np.array_equal(known, estimator.classes_):
        raise ValueError(
            f"classes is {known.tolist()}, but was {estimator.classes_.tolist()} in the first call."
        )
    X, y = validate_data(estimator, X, y, dtype=np.float64, reset=first, **options)
    strangers = y[~np.isin(y, known)].tolist()
    if strangers:
        raise ValueError(f"y holds {strangers[0]!r}, which is not in classes {known.tolist()}.")
    estimator.classes_ = known
    return X, np.searchsorted(known, np.asarray(y)), first


class Accumulating:
    """For a classifier that only adds up what it sees, so that batches and one fit agree."""

    def _learn(self, X: Data, codes: Indices, first: bool) -> Self:
        """Take in validated patterns; if they are the `first`, forget all earlier ones."""
        raise NotImplementedError

    def fit(self, X: Data, y: Data) -> Self:
        """Learn afresh from patterns (m, n) and labels (m,)."""
        return self._learn(*check_labelled(self, X, y, accept_sparse=self._sparse), first=True)

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Add a batch to all that came before. The first call needs `classes`, every label."""
        return self._learn(*check_batch(self, X, y, classes, accept_sparse=self._sparse))

    @property
    def _sparse(self) -> str | bool:
        return "csr" if isinstance(self, SparseInputMixin) else False
