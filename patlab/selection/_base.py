"""What the selectors have in common: they keep the columns that are marked in `support_`."""

from typing import Any

from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from patlab._core.types import Data, Labels, Mask
from patlab._core.validation import check_data, check_integer, encode_classes


class Selector(SelectorMixin, BaseEstimator):
    """A selector that needs labels, and takes sparse input."""

    support_: Mask

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


class SelectorAroundLearner(MetaEstimatorMixin, Selector):
    """One that is built around a learner, and takes the input that the learner takes."""

    estimator: Any

    def _check_training_set(self, X: Data, y: Data) -> tuple[Data, Labels]:
        X, y = check_data(self, X, y, dtype="numeric")
        if is_classifier(self.estimator):
            encode_classes(y)
        return X, y

    def __sklearn_tags__(self) -> Tags:
        tags, first = super().__sklearn_tags__(), self.estimator
        while isinstance(first, Pipeline):  # a pipeline may begin by imputing missing values
            first = next(step for _, step in first.steps if step not in (None, "passthrough"))
        tags.input_tags.allow_nan = get_tags(first).input_tags.allow_nan
        tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
        return tags


def number_to_keep(wanted: int | None, n: int) -> int:
    """The number of features that was asked for, or by default half of the n."""
    if wanted is None:
        return max(1, n // 2)
    check_integer(f"With {n} feature(s), n_features_to_select", wanted, high=n)
    return wanted
