"""Each class's mean and variance in each feature, gathered a batch at a time."""

import numpy as np
from scipy import sparse

from patlab._core.arrays import one_hot
from patlab._core.types import Data, Indices, Matrix, Vector


def class_sums(X: Data, codes: Indices, n_classes: int) -> Matrix:
    """Add up the patterns of each class; X may be sparse: (m, n), (m,) -> (K, n)."""
    return one_hot(codes, n_classes).T @ X


def squared(X: Data) -> Data:
    """The square of every entry of a dense or sparse matrix."""
    return X.multiply(X) if sparse.issparse(X) else X * X


class Moments:
    """Running counts, sums and sums of squares for K classes, measured from `origin`.

    A variance taken as E[x²] - E[x]² cancels badly far from zero, so the origin is moved to
    the first pattern. It stays at zero in a feature that holds a zero in the first batch: such
    a feature is not far from zero, and a sparse matrix then stays sparse.
    """

    def __init__(self, X: Data, n_classes: int) -> None:
        full = np.ravel((X != 0).sum(axis=0)) == X.shape[0]
        self.origin = full * (X[:1].toarray()[0] if sparse.issparse(X) else X[0])
        self.counts = np.zeros(n_classes)
        self._sums, self._squares = np.zeros((2, n_classes, X.shape[1]))

    def shift(self, X: Data) -> Data:
        """Patterns as seen from the origin."""
        if sparse.issparse(X):
            ones = sparse.csr_array(np.ones((X.shape[0], 1)))
            return X - ones @ sparse.csr_array(self.origin[None])
        return X - self.origin

    def add(self, X: Data, codes: Indices) -> None:
        """Take in a batch of patterns (m, n) with their class codes (m,)."""
        X, n_classes = self.shift(X), len(self.counts)
        self.counts = self.counts + np.bincount(codes, minlength=n_classes)
        self._sums = self._sums + class_sums(X, codes, n_classes)
        self._squares = self._squares + class_sums(squared(X), codes, n_classes)

    def within_classes(self) -> tuple[Matrix, Matrix]:
        """Means, from the origin, and variances, both (K, n); zero for a class not yet seen."""
        return _mean_and_variance(np.maximum(self.counts, 1)[:, None], self._sums, self._squares)

    def overall(self) -> tuple[Vector, Vector]:
        """The same for all patterns together, both (n,)."""
        return _mean_and_variance(self.counts.sum(), self._sums.sum(0), self._squares.sum(0))


def _mean_and_variance(count: Data, sums: Matrix, squares: Matrix) -> tuple[Matrix, Matrix]:
    means = sums / count
    return means, np.maximum(squares / count - means**2, 0)
