"""How a perceptron is trained, in its primal and its dual form alike: epochs, and when to stop."""

from collections.abc import Callable
from typing import Self

import numpy as np

from patlab._core.classifiers import DiscriminantClassifier
from patlab._core.types import Data, Indices, Matrix, Seed
from patlab._core.validation import (
    check_flag,
    check_integer,
    check_labelled,
    generator,
    warn_at_cap,
)
from patlab.learners._online import check_batch
from patlab.learners._targets import ClassWeight, one_against_rest, pattern_weights

Epoch = Callable[[Indices], int]  # visits the patterns in this order, and counts its mistakes


class PerceptronTraining(DiscriminantClassifier):
    """Runs the epochs of a subclass, which has a neuron for each class, or one for two."""

    def __init__(
        self,
        max_iter: int = 1000,
        n_iter_no_change: int | None = 5,
        average: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
    ) -> None:
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.average = average
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.random_state = random_state

    def _prepare(self, X: Data, Y: Matrix, first: bool) -> Epoch:
        """Get ready to train on X, with a row of targets in Y for each neuron."""
        raise NotImplementedError

    def _finish(self, average: bool) -> Self:
        """Set the fitted attributes, from the last weights or from their mean over all visits."""
        raise NotImplementedError

    def fit(self, X: Data, y: Data) -> Self:
        """Start from zero weights, and train on patterns (m, n) with labels (m,)."""
        X, codes = check_labelled(self, X, y)
        epoch, m = self._begin(X, codes, first=True), len(codes)
        rng, fewest, without_progress = generator(self.random_state), m + 1, 0
        for _ in range(self.max_iter):
            mistakes = self._run(epoch, rng.permutation(m) if self.shuffle else np.arange(m))
            without_progress = 0 if mistakes < fewest else without_progress + 1
            fewest = min(fewest, mistakes)
            if self.converged_ or without_progress == self.n_iter_no_change:
                break
        else:
            advice = "Perhaps no hyperplane separates the classes; if one does, raise max_iter."
            warn_at_cap("The perceptron", self.max_iter, advice)
        return self._finish(self.average and not self.converged_)

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Visit a batch once, in its order. The first call needs `classes`, every label."""
        if isinstance(self.class_weight, str):
            raise ValueError("Class sizes are unknown in advance: give class_weight as a dict.")
        X, codes, first = check_batch(self, X, y, classes)
        self._run(self._begin(X, codes, first), np.arange(len(codes)))
        return self._finish(self.average)

    def _begin(self, X: Data, codes: Indices, first: bool) -> Epoch:
        check_integer("max_iter", self.max_iter)
        check_integer("n_iter_no_change", self.n_iter_no_change, optional=True)
        check_flag("average", self.average)
        check_flag("shuffle", self.shuffle)
        if first:
            self._visits = self.n_iter_ = self.n_mistakes_ = 0
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        return self._prepare(X, one_against_rest(codes, len(self.classes_)).T * weights, first)

    def _run(self, epoch: Epoch, order: Indices) -> int:
        mistakes = epoch(order)
        self._visits += len(order)
        self.n_iter_ += 1
        self.n_mistakes_ += mistakes
        self.converged_ = mistakes == 0
        return mistakes
