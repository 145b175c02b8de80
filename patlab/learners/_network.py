"""The multi-layer perceptron: logistic regression on features that hidden layers learn.

    w = small random weights                                  Network.start
    for each epoch:
        for each mini-batch of the patterns, in a new order:  gradient_descent
            pass the batch forwards through the layers        forward
            pass the gradient of its loss backwards           backward
            w = w - η ∂R/∂w

The right column names the functions of `patlab.optimize` that the estimator puts together.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from patlab._core.classifiers import BayesClassifier
from patlab._core.history import recorder_for
from patlab._core.stochastic_descent import Adam, Plain, Step, stochastic_epoch
from patlab._core.types import Data, Indices, Mask, Matrix, Seed, Vector
from patlab._core.validation import (
    SparseInputMixin,
    check_choice,
    check_flag,
    check_integer,
    check_labelled,
    check_real,
    generator,
    warn_at_cap,
)
from patlab.learners._online import check_batch
from patlab.learners._targets import ClassWeight, class_weights, pattern_weights, targets_and_loss
from patlab.optimize import Network, gradient_descent

SOLVERS = {"adam": "adam", "sgd": "plain"}  # scikit-learn's names for the update rules
DIVERGED = "Training diverged. Lower learning_rate_init, or standardise the features."


class MLPClassifier(SparseInputMixin, BayesClassifier):
    """Layers of units H ← g(H W + b), the last of them linear, trained by back-propagation.

    The outputs are log odds, and the risk is (Σ -log P(yᵢ | xᵢ) + alpha·Σ‖W‖²/2) / m. It has
    many minima, so the result depends on `random_state`. Standardise the features first.

    Parameters
    ----------
    hidden_layer_sizes : int, or sequence of int
        The number of units in each hidden layer. With none, this is logistic regression.
    activation : {"relu", "tanh", "logistic", "identity"}
    solver : {"adam", "sgd"}
        Adam, or plain stochastic gradient descent without momentum.
    alpha : float
        Weight decay. It is divided by the number of patterns, where scikit-learn divides it by
        the size of a batch.
    batch_size : int
    learning_rate_init : float
        The learning rate η.
    max_iter, tol, n_iter_no_change : int, float or None, int
        Training ends when the risk has not fallen by `tol` for `n_iter_no_change` epochs, or with
        a warning after `max_iter` epochs. A `tol` of None asks for exactly `max_iter` epochs.
    early_stopping, validation_fraction : bool, float
        Hold out this share of each class, watch its loss in place of the risk, and keep the
        weights at which that was lowest.
    class_weight : None, "balanced" or {label: weight}
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    coefs_, intercepts_ : lists of arrays of shapes (inputs, units) and (units,)
        Two classes share one output unit.
    n_iter_, loss_curve_ : int, and list of float
        The number of epochs, and the mean risk of the mini-batches in each.
    network_, history_ : Network, and list of steps with `epoch`, `weights`, `risk`, `monitored`
        `network_.output(step.weights, X)` gives the outputs as they were at that step.

    Examples
    --------
    >>> X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], ["same", "differ", "differ", "same"]
    >>> MLPClassifier((8,), "tanh", random_state=0).fit(X, y).predict(X).tolist()
    ['same', 'differ', 'differ', 'same']
    """

    _learnt = "coefs_"

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 1e-4,
        batch_size: int = 200,
        learning_rate_init: float = 0.01,
        max_iter: int = 1000,
        tol: float | None = 1e-4,
        n_iter_no_change: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Train from random weights on patterns (m, n), which may be sparse, and labels (m,)."""
        self._check_parameters()
        X, codes = check_labelled(self, X, y)
        Y, loss = targets_and_loss(codes, len(self.classes_))
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        start, monitor = self._restart(X.shape[1], Y.shape[1], np.bincount(codes)), None
        if self.early_stopping:
            held = validation_set(codes, self.validation_fraction, self._rng)
            monitor = self._mean_loss(X[held], codes[held], weights[held])
            X, Y, weights = X[~held], Y[~held], weights[~held]
        decay = self.alpha / weights.sum()
        descent = gradient_descent(
            self.network_.objective(X, Y, loss, decay, weights / weights.mean()),
            start,
            self.learning_rate_init,
            rule=SOLVERS[self.solver],
            n_patterns=len(Y),
            batch_size=self.batch_size,
            max_iter=self.max_iter,
            tol=self.tol,
            patience=self.n_iter_no_change,
            monitor=monitor,
            warn=False,
            random_state=self._rng,
        )
        if descent.outcome == "diverged":
            warnings.warn(DIVERGED, ConvergenceWarning, stacklevel=2)
        if descent.outcome == "capped" and self.tol is not None:
            warn_at_cap("The network", self.max_iter)
        self.loss_curve_ = descent.risks[1:]
        return self._keep(descent.weights, descent.history)

    def _check_parameters(self) -> None:
        for size in np.ravel(self.hidden_layer_sizes).tolist():
            check_integer("Each of hidden_layer_sizes", size)
        check_choice("solver", self.solver, SOLVERS)
        check_real("alpha", self.alpha)
        check_real("learning_rate_init", self.learning_rate_init, strict=True)
        check_flag("early_stopping", self.early_stopping)
        check_real("validation_fraction", self.validation_fraction, 0, 0.9, strict=True)
        for name in ("batch_size", "max_iter", "n_iter_no_change"):
            check_integer(name, getattr(self, name))

    def _restart(self, n_features: int, n_outputs: int, counts: Indices) -> Vector:
        """Forget all training, and give new random weights."""
        hidden = np.ravel(self.hidden_layer_sizes).tolist()
        activations = [self.activation] * len(hidden) + ["identity"]
        self.network_ = Network([n_features, *hidden, n_outputs], activations)
        self._counts = counts  # patterns seen, by class
        self._rng: np.random.Generator = generator(self.random_state)
        self.loss_curve_ = []
        self._update = (Adam if self.solver == "adam" else Plain)(self.learning_rate_init)
        self._recorder = recorder_for(self.network_.n_weights)
        return self.network_.start(self._rng)

    def _mean_loss(self, X: Matrix, codes: Indices, weights: Vector) -> Callable[[Vector], float]:
        """The loss on these patterns, without the decay, as a function of the weights."""
        Y, loss = targets_and_loss(codes, len(self.classes_))
        return lambda w: weights @ loss(Y, self.network_.output(w, X)).value.ravel() / weights.sum()

    def _keep(self, w: Vector, history: list[Step]) -> Self:
        layers = self.network_.layers(w.copy())
        self.coefs_, self.intercepts_ = [W for W, _, _ in layers], [b for _, b, _ in layers]
        self.n_iter_, self.history_ = len(self.loss_curve_), history
        return self

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """One epoch on these patterns, from the current weights. The first call needs `classes`.

        The decay and "balanced" weights are those that `fit` would use on all the patterns seen
        so far. Nothing is held out, and when to stop is for the caller to say.
        """
        self._check_parameters()
        X, codes, first = check_batch(self, X, y, classes)
        Y, loss = targets_and_loss(codes, len(self.classes_))
        if first:
            self._keep(self._restart(X.shape[1], Y.shape[1], np.zeros_like(self.classes_, int)), [])
        counts = self._counts + np.bincount(codes, minlength=len(self.classes_))
        by_class = class_weights(self.class_weight, self.classes_, counts)
        total = float(by_class @ counts)
        weights = by_class[codes] * counts.sum() / total
        objective = self.network_.objective(X, Y, loss, self.alpha / total, weights)

        self._counts, self._update.eta = counts, self.learning_rate_init
        w, order = self.network_.join(self.coefs_, self.intercepts_), self._rng.permutation(len(Y))
        with np.errstate(over="ignore", invalid="ignore"):
            w, risk = stochastic_epoch(objective, w, self._update, order, self.batch_size)
        if not np.isfinite(w).all():
            warnings.warn(DIVERGED, ConvergenceWarning, stacklevel=2)
            return self
        self.loss_curve_.append(risk)
        if not self._recorder.steps:  # carry on from the history that fit left
            for step in self.history_:
                self._recorder.add(step)
        self._recorder.add(Step(len(self.loss_curve_), w, risk))
        return self._keep(w, self._recorder.steps)

    def _scores(self, X: Data) -> Matrix:
        return self.network_.output(self.network_.join(self.coefs_, self.intercepts_), X)


def validation_set(codes: Indices, fraction: float, rng: np.random.Generator) -> Mask:
    """A random `fraction` of each class, rounded up, but never a class's last pattern."""
    held = np.zeros(len(codes), dtype=bool)
    for code, size in enumerate(np.bincount(codes)):
        members = rng.permutation(np.flatnonzero(codes == code))
        held[members[: min(int(np.ceil(fraction * size)), size - 1)]] = True
    if not held.any():
        raise ValueError("early_stopping needs a class with at least two patterns.")
    return held
