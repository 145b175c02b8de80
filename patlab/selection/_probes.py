"""Random probes: cut a ranking where useless features begin to appear in it."""

from typing import Self

import numpy as np
from sklearn.utils.validation import validate_data

from patlab._core.types import Data, Matrix, Seed
from patlab._core.validation import check_integer, check_real, generator
from patlab.selection._base import Selector
from patlab.selection._filters import Score, score_features
from patlab.selection._mean_scores import signal_to_noise


def probe_threshold(probe_scores: Matrix, places: int) -> float:
    """The score that a feature must beat to take one of the first places among the probes.

    A useless feature is as likely to take any one place as any other: it is a permutation test.
    """
    falling = np.sort(probe_scores, axis=None)[::-1]
    return float(np.append(falling, -np.inf)[places - 1])


class ProbeSelector(Selector):
    """Keep the features that beat nearly all probes: features that are known to be useless.

    A probe is a real feature whose values are shuffled among the patterns. Shuffling the
    labels makes a probe of every feature at once, and leaves the distances between patterns as
    they were, which matters to Relief. It may be that no feature is kept.

    Parameters
    ----------
    score_func : function
        Takes X and y and returns a score for each feature, higher for a better one.
    alpha : float
        The share of the probes that may pass the cut, and so about the share of the useless
        features that will. It must be at least 1/(number of probes + 1).
    n_shuffles : int
        Each shuffle gives n probes, and costs one call of `score_func`.
    random_state : int, optional

    Attributes
    ----------
    scores_ : array of shape (n,)
    probe_scores_ : array of shape (n_shuffles, n)
    threshold_ : float
        A feature is kept if it scores more than this.
    support_ : array of shape (n,)

    Examples
    --------
    >>> y = np.repeat([-1, 1], 20)
    >>> X = np.column_stack([y + np.sin(np.arange(40)), np.arange(40) % 2])
    >>> ProbeSelector(random_state=0).fit(X, y).support_
    array([ True, False])
    """

    def __init__(
        self,
        score_func: Score = signal_to_noise,
        alpha: float = 0.05,
        n_shuffles: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.score_func = score_func
        self.alpha = alpha
        self.n_shuffles = n_shuffles
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Score the features of patterns (m, n) against labels (m,), true and shuffled."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_real("alpha", self.alpha, 0, 1, strict=True)
        check_integer("n_shuffles", self.n_shuffles)
        n_probes = self.n_shuffles * X.shape[1]
        places = int(self.alpha * (n_probes + 1))
        if places < 1:
            raise ValueError(
                f"{n_probes} probes are too few for alpha={self.alpha}. Raise n_shuffles."
            )
        rng = generator(self.random_state)
        self.scores_ = score_features(self.score_func, X, y)
        self.probe_scores_ = np.array(
            [score_features(self.score_func, X, rng.permutation(y)) for _ in range(self.n_shuffles)]
        )
        self.threshold_ = probe_threshold(self.probe_scores_, places)
        self.support_ = self.scores_ > self.threshold_
        return self
