"""What the selectors that are built around a learner have in common."""

from typing import Any

from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from patlab._core.types import Data, Labels, Mask
from patlab._core.validation import encode_classes


class SelectorAroundLearner(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Takes the input that its learner takes, and keeps the columns marked in `support_`."""

    estimator: Any
    support_: Mask

    def _check_training_set(self, X: Data, y: Data) -> tuple[Data, Labels]:
        accepts = get_tags(self).input_tags
        X, y = validate_data(
            self,
            X,
            y,
            accept_sparse="csr" if accepts.sparse else False,
            ensure_all_finite="allow-nan" if accepts.allow_nan else True,
        )
        if is_classifier(self.estimator):
            encode_classes(y)
        return X, y

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags, first = super().__sklearn_tags__(), self.estimator
        while isinstance(first, Pipeline):  # a pipeline may begin by filling in gaps
            first = next(step for _, step in first.steps if step not in (None, "passthrough"))
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(first).input_tags.allow_nan
        tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
        return tags
