"""What the reductions have in common: a number of named outputs."""

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from patlab._core.types import Data, Matrix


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
