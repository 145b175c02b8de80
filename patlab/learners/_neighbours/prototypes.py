"""The nearest-neighbour rule on a few prototypes, in place of the whole training set."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from patlab._core.arrays import in_blocks, squared_distances
from patlab._core.classifiers import DiscriminantClassifier
from patlab._core.types import Data, Matrix, Seed
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_labelled,
    check_magnitude,
    generator,
)
from patlab.clustering import KMeans


def find_prototypes(X: Matrix, clusterer: Any, actual: bool) -> Matrix:
    """Cluster the patterns of one class, and keep one representative of each cluster."""
    labels = np.asarray(clusterer.fit_predict(X))
    clusters = [X[labels == label] for label in np.unique(labels[labels >= 0])] or [X]
    return np.array([representative(members, actual) for members in clusters])


def representative(members: Matrix, actual: bool) -> Matrix:
    """A cluster's mean, or if `actual` the member that is nearest to it: (p, n) -> (n,)."""
    mean = members.mean(axis=0)
    return members[((members - mean) ** 2).sum(axis=1).argmin()] if actual else mean


class NearestPrototype(DiscriminantClassifier):
    """A class's discriminant is minus the squared distance to the nearest of its prototypes."""

    def _store(self, groups: list[Matrix]) -> None:
        self._sizes = [len(group) for group in groups]
        self.prototypes_ = np.concatenate(groups)
        self.prototype_labels_ = np.repeat(self.classes_, self._sizes)

    def _scores(self, X: Matrix) -> Matrix:
        def least_by_class(block: Matrix) -> Matrix:
            distances = squared_distances(block, self.prototypes_)
            return np.minimum.reduceat(distances, np.cumsum([0, *self._sizes[:-1]]), axis=1)

        return -in_blocks(least_by_class, check_magnitude(X), len(self.prototypes_))


class PrototypeClassifier(NearestPrototype):
    """Cluster each class, keep one representative of each cluster, and classify by the nearest.

    The score of a class is minus the squared distance to its nearest prototype. Every class gets
    the same number of clusters however rare it is, except that a class with no more distinct
    patterns than that keeps them all.

    Parameters
    ----------
    n_prototypes : int, optional
        The number of clusters in each class. By default, the clusterer's own: 8 for k-means.
    clusterer : estimator with `fit_predict`, optional
        By default, `KMeans` with one run. Patterns that it labels -1, as outliers, are dropped.
    representatives : "averaged" or "actual"
        The mean of each cluster, or the training pattern in it that is nearest to the mean.
    random_state : int, optional
        If given, it seeds the clusterer in place of the clusterer's own.

    Attributes
    ----------
    classes_ : array of shape (K,)
    prototypes_, prototype_labels_ : arrays of shapes (p, n) and (p,)
        In the order of `classes_`.

    Examples
    --------
    >>> X, y = [[0], [1], [5], [8], [12]], ["a", "a", "a", "b", "b"]
    >>> PrototypeClassifier(1).fit(X, y).prototypes_.ravel()
    array([ 2., 10.])
    >>> PrototypeClassifier(1, representatives="actual").fit(X, y).prototypes_.ravel()
    array([1., 8.])
    """

    def __init__(
        self,
        n_prototypes: int | None = None,
        *,
        clusterer: Any = None,
        representatives: str = "averaged",
        random_state: Seed = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.clusterer = clusterer
        self.representatives = representatives
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Find the prototypes of patterns (m, n) with labels (m,)."""
        X, codes = check_labelled(self, X, y)
        check_magnitude(X)
        check_choice("representatives", self.representatives, ["averaged", "actual"])
        clusterer, k = self._clusterer()
        classes = (X[codes == code] for code in range(len(self.classes_)))
        self._store([self._summarise(patterns, clusterer, k) for patterns in classes])
        return self

    def _clusterer(self) -> tuple[Any, int]:
        """The clusterer with our settings, and how many clusters it seeks: 1 if it does not say."""
        if self.clusterer is not None and not hasattr(self.clusterer, "fit_predict"):
            raise ValueError(
                f"clusterer must have a fit_predict method; {self.clusterer!r} has none."
            )
        clusterer = KMeans(n_init=1) if self.clusterer is None else clone(self.clusterer)
        settings = clusterer.get_params(deep=False)
        count = "n_clusters" if "n_clusters" in settings else "n_components"
        if self.n_prototypes is not None:
            check_integer("n_prototypes", self.n_prototypes)
            if count not in settings:
                name = type(clusterer).__name__
                raise ValueError(f"{name} takes no number of clusters: leave n_prototypes as None.")
            clusterer.set_params(**{count: self.n_prototypes})
        seed = int(generator(self.random_state).integers(2**31))
        if self.random_state is not None and "random_state" in settings:
            clusterer.set_params(random_state=seed)
        if (k := getattr(clusterer, count, None)) is not None:
            check_integer(count, k)
        return clusterer, k or 1

    def _summarise(self, X: Matrix, clusterer: Any, k: int) -> Matrix:
        if len({pattern.tobytes() for pattern in X}) <= k:
            return np.unique(X, axis=0)
        return find_prototypes(X, clone(clusterer), self.representatives == "actual")
