"""What the reductions have in common: named outputs, and the leading eigenvectors of a matrix."""

from contextlib import suppress

import numpy as np
from scipy.sparse.linalg import ArpackError, eigsh
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from patlab._typing import Data, Matrix, Vector

EPSILON = float(np.finfo(float).eps)


def leading_eigenvectors(S: Matrix, q: int) -> tuple[Vector, Matrix]:
    """The q largest eigenvalues of a symmetric matrix, falling, and their eigenvectors as rows."""
    if len(S) > max(200, 20 * q):
        # Lanczos's iteration finds a few far sooner than a dense solver finds them all, but it
        # stalls if they are nearly equal. Its start is fixed, and does not affect the answer.
        start = np.random.default_rng(0).uniform(-1, 1, len(S))
        with suppress(ArpackError):
            values, vectors = eigsh(S, q, which="LA", v0=start, maxiter=30)
            return values[::-1], vectors.T[::-1]
    values, vectors = np.linalg.eigh(S)
    return values[::-1][:q], vectors.T[::-1][:q]


def signs(rows: Matrix) -> Vector:
    """The factor ±1 that makes each row's largest entry positive, or the first of equals."""
    size = np.abs(rows)
    largest = (size >= (1 - 1e-9) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)


class Reduction(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer that makes `n_components_` new features."""

    n_components_: int

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _check_components(self, Z: Data) -> Matrix:
        """Validate what is given to `inverse_transform`."""
        check_is_fitted(self)
        Z = check_array(Z, dtype=np.float64)
        if Z.shape[1] != self.n_components_:
            raise ValueError(
                f"inverse_transform needs a column for each of the {self.n_components_} "
                f"components, not {Z.shape[1]}."
            )
        return Z
