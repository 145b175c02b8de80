"""Estimating a classifier's error from bootstrap samples (Efron's .632 rule, and .632+)."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import indexable

from patlab._core.types import Data, Indices, Labels, Mask, Seed
from patlab._core.validation import as_labels, check_integer, encode_classes, generator
from patlab.evaluation._inputs import label_pair


def point632_rules(training: float, out_of_bag: float, chance: float) -> "BootstrapError":
    """Weigh the optimistic training error against the pessimistic out-of-bag error."""
    point632 = 0.368 * training + 0.632 * out_of_bag
    excess = min(out_of_bag, chance) - training
    overfitting = excess / (chance - training) if excess > 0 else 0.0  # from 0 to 1
    extra_weight = 0.632 / (1 - 0.368 * overfitting) - 0.632
    return BootstrapError(training, out_of_bag, point632, point632 + extra_weight * excess)


def no_information_error(y: Labels, predicted: Labels) -> float:
    """The error rate if these predictions were assigned to the patterns at random."""
    return 1 - float(sum(np.mean(y == c) * np.mean(predicted == c) for c in np.unique(y)))


class BootstrapError(NamedTuple):
    training: float
    out_of_bag: float
    point632: float
    point632_plus: float


def bootstrap_error(
    estimator: Any, X: Data, y: Data, *, n_resamples: int = 100, random_state: Seed = None
) -> BootstrapError:
    """Estimate the error rate that a classifier will have when it is fitted to all of X.

    Copies of it are fitted to samples of m patterns drawn with replacement. A sample that holds
    one class alone answers with that class. A classifier that cross-validates inside its own
    `fit` will meet copies of one pattern on both sides of a split, and choose badly.

    Parameters
    ----------
    estimator : any scikit-learn classifier or pipeline
        It is left as it is.
    X, y : shapes (m, n) and (m,)
        X may be anything that the estimator accepts: an array, a sparse matrix, a data frame.
    n_resamples : int
        The number of samples.
    random_state : int, optional
        Seeds the samples. A classifier that draws random numbers needs its own seed too.

    Returns
    -------
    training : float
        The error on X after fitting to X, which is optimistic.
    out_of_bag : float
        Each pattern's error under the samples that lack it, averaged over the patterns. It is
        pessimistic, since a sample holds only about 63.2% of the distinct patterns.
    point632 : float
        0.368 · training + 0.632 · out_of_bag. Too low for a classifier that memorises.
    point632_plus : float
        Efron and Tibshirani's correction, and the one to quote. The weight 0.632 grows to
        0.632 / (1 - 0.368 · R), where R is how far the out-of-bag error has gone from the
        training error towards that of chance.

    Examples
    --------
    >>> from patlab.learners import KNeighborsClassifier
    >>> X = np.random.default_rng(0).normal(size=(400, 5))  # noise, so the true error is 0.5
    >>> errors = bootstrap_error(KNeighborsClassifier(1), X, [0, 1] * 200, random_state=0)
    >>> [round(error, 1) for error in errors]
    [0.0, 0.5, 0.3, 0.5]
    """
    check_integer("n_resamples", n_resamples)
    if isinstance(estimator, type) or not hasattr(estimator, "predict"):
        raise ValueError(f"estimator must be a classifier, such as SVC(), not {estimator!r}.")
    X, y = indexable(X, as_labels("y", y))
    encode_classes(y)
    m, rng = len(y), generator(random_state)
    y, fitted = label_pair(y, clone(estimator).fit(X, y).predict(X))

    errors, trials = np.zeros(m), np.zeros(m)
    for _ in range(n_resamples):
        drawn = rng.integers(m, size=m)
        absent = np.flatnonzero(np.bincount(drawn, minlength=m) == 0)
        if absent.size:
            errors[absent] += _wrong(estimator, X, y, drawn, absent)
            trials[absent] += 1
    if not trials.any():
        raise ValueError("No sample left a pattern out to test on. Raise n_resamples.")
    out_of_bag = float(np.mean(errors[trials > 0] / trials[trials > 0]))
    return point632_rules(float(np.mean(fitted != y)), out_of_bag, no_information_error(y, fitted))


def _wrong(estimator: Any, X: Data, y: Labels, train: Indices, test: Indices) -> Mask:
    if (y[train] == y[train[0]]).all():  # which classifiers refuse to fit
        return y[test] != y[train[0]]
    model = clone(estimator).fit(_rows(X, train), y[train])
    return y[test] != np.ravel(model.predict(_rows(X, test)))


def _rows(X: Data, rows: Indices) -> Data:
    """Some patterns of a list, a data frame, an array or a sparse matrix."""
    table = X.iloc if hasattr(X, "iloc") else X
    return [X[i] for i in rows] if isinstance(X, list | tuple) else table[rows]
