"""AdaBoost: a weighted vote of weak learners, each trained on what the last got wrong."""

import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from patlab._core.classifiers import BayesClassifier
from patlab._core.history import recorder_for
from patlab._core.types import Data, Indices, Labels, Matrix, Seed, Vector
from patlab._core.validation import check_integer, check_labelled, check_query, generator
from patlab.learners._targets import ClassWeight, pattern_weights
from patlab.learners._trees.cart import DecisionTreeClassifier

MIN_ERROR = 1e-10  # given to a perfect weak learner, so that its vote is large but finite


def boost(new_learner: Callable, X: Matrix, codes: Indices, weights: Vector) -> Iterator["Round"]:
    """Yield rounds until a weak learner is perfect or no better than guessing.

    `codes` are the labels as 0, 1, 2, ...
    """
    n_classes = codes.max() + 1
    while True:
        weights = weights / weights.sum()
        learner = new_learner().fit(X, codes, sample_weight=weights * len(X))
        wrong = learner.predict(X) != codes
        error = weights[wrong].sum()
        if error >= 1 - 1 / n_classes - MIN_ERROR:
            return
        vote = np.log((1 - error) / max(error, MIN_ERROR)) + np.log(n_classes - 1)
        yield Round(weights, learner, error, vote)
        if not wrong.any():
            return
        weights = np.where(wrong, weights * np.exp(vote), weights)


class Round(NamedTuple):
    """One round of boosting: the weights that it began with, and the learner that they gave."""

    weights: Vector
    member: Any
    error: float
    vote: float


class AdaBoostClassifier(BayesClassifier):
    """Boosting for K classes (SAMME), which for two is Freund and Schapire's AdaBoost.

    A weak learner with weighted error ε gets the vote α = log((1 - ε) / ε) + log(K - 1), and
    the weights of the patterns that it got wrong are multiplied by exp(α). A class's score is the
    sum of the votes for it. With two classes the difference estimates the log odds, though after
    many rounds it is overconfident. (scikit-learn divides its scores by the sum of all votes.)

    Parameters
    ----------
    estimator : classifier whose `fit` takes `sample_weight`, optional
        By default, the shallowest tree that has room for a leaf for each class: a stump for two
        classes, and depth 4 for ten.
    n_estimators : int
        The number of rounds, unless a learner is perfect or no better than guessing.
    class_weight : dict or "balanced", optional
        The weights of the first round.
    random_state : int, optional
        Seeds learners that are random and have no seed of their own. The default is not random.

    Attributes
    ----------
    classes_ : array of shape (K,)
    estimators_ : list
        The weak learners. Each predicts positions in `classes_`.
    estimator_weights_, estimator_errors_ : arrays with α and ε for each learner
    history_ : list of (weights, member, error, vote)
        Every round, or evenly spaced rounds of a long or large run.

    Examples
    --------
    No stump can find an interval, but three can:

    >>> X, y = [[1], [2], [3], [4]], [0, 1, 1, 0]
    >>> [AdaBoostClassifier(n_estimators=n).fit(X, y).score(X, y) for n in (1, 3)]
    [0.75, 1.0]
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Boost on patterns (m, n) and labels (m,)."""
        check_integer("n_estimators", self.n_estimators)
        X, codes = check_labelled(self, X, y)
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        recorder = recorder_for(len(X))
        self.estimators_, errors, votes = [], [], []
        for step in islice(boost(self._learner_maker(), X, codes, weights), self.n_estimators):
            recorder.add(step)
            self.estimators_.append(step.member)
            errors.append(step.error)
            votes.append(step.vote)
        if not votes:
            message = "The first weak learner is no better than guessing. Try a deeper tree."
            warnings.warn(message, stacklevel=2)
        self.estimator_errors_, self.estimator_weights_ = np.array(errors), np.array(votes)
        self.history_ = recorder.steps
        return self

    def _learner_maker(self) -> Callable[[], Any]:
        rng, template = generator(self.random_state), self.estimator
        if template is None:
            return lambda: DecisionTreeClassifier(max_depth=(len(self.classes_) - 1).bit_length())
        if not has_fit_parameter(template, "sample_weight"):
            raise ValueError(
                f"estimator must have a fit that takes sample_weight, and {template!r} has not."
            )
        if template.get_params().get("random_state", 0) is None:
            return lambda: clone(template).set_params(random_state=int(rng.integers(2**31)))
        return lambda: clone(template)

    def _votes(self, X: Matrix) -> Iterator[Matrix]:
        """What each weak learner adds to the scores of the classes, (K, m)."""
        for learner, vote in zip(self.estimators_, self.estimator_weights_):
            yield vote * (learner.predict(X) == np.arange(len(self.classes_))[:, None])

    def _scores(self, X: Matrix) -> Matrix:
        return sum(self._votes(X), start=np.zeros((len(self.classes_), len(X)))).T

    def staged_predict(self, X: Data) -> Iterator[Labels]:
        """The classes that the first 1, 2, 3, ... learners would choose together, each (m,)."""
        for scores in accumulate(self._votes(check_query(self, X))):
            yield self.classes_[scores.argmax(axis=0)]
