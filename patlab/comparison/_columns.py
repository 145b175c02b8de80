"""The first step of a pipeline that predicts from a new table."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from patlab._core.errors import UserError
from patlab._core.types import Data, Vector
from patlab.comparison._preparation import as_patterns, default_names, dense, used_columns
from patlab.datasets import Dataset


# A pickled model names this class and its module, so neither may be renamed.
class TrainingColumns(TransformerMixin, BaseEstimator):
    """Give new patterns the columns and the category codes of the training patterns.

    A Dataset or a data frame is matched by name, and a plain matrix by position.
    """

    def fit(self, X: Data, y: Data = None) -> Self:
        data = as_patterns(X)
        self.names_, self.categories_ = data.feature_names, data.categories
        self.sparse_, self.used_ = sparse.issparse(data.X), used_columns(data.X)
        return self

    def transform(self, X: Data) -> Data:
        if not isinstance(X, Dataset | pd.DataFrame):  # a plain matrix holds the codes already
            X = Dataset(as_patterns(X).X, None, [], "", self.categories_)
        if isinstance(X, pd.DataFrame):
            new = as_patterns(X.iloc[:, self._positions([str(name) for name in X], X.shape[1])])
            positions = list(range(len(self.names_)))
        else:
            new = as_patterns(X)
            positions = self._positions(new.feature_names, new.X.shape[1])
        values = new.X[:, positions]
        for i, position in enumerate(positions):
            if (words := new.categories.get(position)) != self.categories_.get(i):
                values = dense(values)
                values[:, i] = self._recoded(i, values[:, i], words)
        values = values[:, self.used_]
        return sparse.csr_array(values) if self.sparse_ else dense(values)

    def _positions(self, names: list[str], width: int) -> list[int]:
        """Where each training column is: by name, or by position if either side has no names."""
        position, n = {name: i for i, name in enumerate(names)}, len(self.names_)
        absent = [repr(name) for name in self.names_ if name not in position]
        if not absent:
            return [position[name] for name in self.names_]
        if names and self.names_ != default_names(n):
            raise UserError(f"The new table lacks the column {', '.join(absent[:5])}.")
        if width != n:
            raise UserError(f"The model takes {n:,} features, not {width:,}.")
        return list(range(n))

    def _recoded(self, i: int, x: Vector, words: list[str] | None) -> Vector:
        """Column i in the training codes. A category that training did not have is missing."""
        known, result = self.categories_.get(i), np.full(len(x), np.nan)
        unseen = []
        for value in np.unique(x[~np.isnan(x)]):
            if known is None:
                raise UserError(f"{self.names_[i]!r} holds text, but held numbers in training.")
            forms = [words[int(value)]] if words else [f"{value:.15g}", str(value)]
            if codes := [known.index(form) for form in forms if form in known]:
                result[x == value] = codes[0]
            else:
                unseen.append(forms[0])
        if unseen:
            text = f"In {self.names_[i]!r}, unseen in training, so taken as missing: {unseen[:5]}."
            warnings.warn(text, stacklevel=2)
        return result
