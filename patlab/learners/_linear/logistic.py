"""Logistic regression: a linear discriminant trained to be the log odds of the classes."""

from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize

from patlab._core.centring import centre
from patlab._core.classifiers import BayesClassifier
from patlab._core.history import recorder_for
from patlab._core.stochastic_descent import Adam, Step, stochastic_epoch
from patlab._core.types import Data, Indices, Loss, Matrix, Vector
from patlab._core.validation import (
    SparseInputMixin,
    check_integer,
    check_labelled,
    check_real,
    warn_at_cap,
)
from patlab.learners._online import check_batch
from patlab.learners._targets import ClassWeight, class_weights, pattern_weights, targets_and_loss

BATCH_SIZE = 16  # patterns to an update in partial_fit


def linear_risk(
    Wb: Matrix, X: Data, Y: Matrix, loss: Loss, weights: Vector, decay: float
) -> tuple[float, Matrix]:
    """R = Σ weightᵢ·L(yᵢ, xᵢW + b) + decay·‖W‖²/2 and its gradient. b is the last row of Wb."""
    W, b = Wb[:-1], Wb[-1]
    value, slope = loss(Y, X @ W + b)
    slope = weights[:, None] * slope
    risk = weights @ value.ravel() + decay * np.vdot(W, W) / 2
    return risk, np.vstack([X.T @ slope + decay * W, slope.sum(axis=0)])


def decaying_rate(eta: float, updates: int) -> float:
    """A learning rate that falls slowly, so that on-line learning settles and yet can go on."""
    return eta / np.sqrt(1 + updates)


class LogisticRegression(SparseInputMixin, BayesClassifier):
    """Model P(y | x) = 1 / (1 + exp(-y·f(x))) with f(x) = w·x + b, and maximise the likelihood.

    That is, minimise Σ log(1 + exp(-yᵢ·f(xᵢ))) + ‖w‖²/2C. With more than two classes each has
    its own f, and their softmax gives the probabilities. The risk is convex, and `fit` goes to
    its minimum by L-BFGS, a quasi-Newton method: it estimates the curvature as it descends.

    Parameters
    ----------
    C : float
        The weight of the data against the penalty. `np.inf` leaves the penalty out.
    class_weight : None, "balanced" or {label: weight}
        Multiplies the loss of each class's patterns.
    max_iter : int
    tol : float
        `fit` stops when no entry of the mean risk's gradient, in standard units, exceeds this.
    eta : float
        The first learning rate of `partial_fit`, which wants standardised features.

    Attributes
    ----------
    classes_ : array of shape (K,)
    coef_, intercept_ : arrays of shapes (K, n) and (K,), with one row for two classes
    n_iter_ : int
    history_ : list of steps with `epoch`, `risk` and `weights`
        The weights have a column for each row of `coef_`, and the intercept as their last row.

    Examples
    --------
    >>> X, y = [[0]] * 4 + [[1]] * 4, [-1, -1, -1, 1, -1, 1, 1, 1]
    >>> LogisticRegression(C=np.inf).fit(X, y).predict_proba([[0], [1]]).round(2)
    array([[0.75, 0.25],
           [0.25, 0.75]])
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        class_weight: ClassWeight = None,
        max_iter: int = 1000,
        tol: float = 1e-5,
        eta: float = 0.3,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.eta = eta

    def fit(self, X: Data, y: Data) -> Self:
        """Find the weights from patterns (m, n), which may be sparse, and labels (m,)."""
        self._check_parameters()
        X, codes = check_labelled(self, X, y)
        Y, loss = targets_and_loss(codes, len(self.classes_))
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        weights, decay = weights / weights.sum(), 1 / (self.C * weights.sum())
        self._restart(X.shape[1], Y.shape[1], np.bincount(codes))

        # The search runs about the mean pattern, and in units in which the risk starts equally
        # curved along every weight. The minimum is the same, and raw features do not slow it.
        Z, origin, variance = centre(X)
        curvature = np.append(variance + 4 * decay, 1)[:, None]
        unit, epochs = 1 / np.sqrt(np.where(curvature > 0, curvature, 1)), count(1)

        def objective(v: Vector) -> tuple[float, Vector]:
            Wb = unit * v.reshape(len(unit), -1)
            risk, gradient = linear_risk(Wb, Z, Y, loss, weights, decay)
            return risk, (unit * gradient).ravel()

        def record(intermediate_result: Any) -> None:
            Wb = unit * intermediate_result.x.reshape(len(unit), -1)
            Wb[-1] -= origin @ Wb[:-1]
            self._recorder.add(Step(next(epochs), Wb, float(intermediate_result.fun)))

        start = np.zeros(len(unit) * Y.shape[1])
        options = {"maxiter": self.max_iter, "maxfun": np.inf, "gtol": self.tol, "ftol": 1e-15}
        result = minimize(
            objective, start, jac=True, method="L-BFGS-B", callback=record, options=options
        )
        if result.status == 1:
            warn_at_cap("Logistic regression", self.max_iter, "Raise max_iter, or lower C.")
        return self._keep_last_step()

    def _check_parameters(self) -> None:
        if not (isinstance(self.C, float) and np.isposinf(self.C)):
            check_real("C", self.C, strict=True)
        check_integer("max_iter", self.max_iter)
        check_real("tol", self.tol)
        check_real("eta", self.eta, strict=True)

    def _restart(self, n_features: int, n_outputs: int, counts: Indices) -> None:
        """Forget all training. At zero weights every class is equally likely."""
        zero = np.zeros((n_features + 1, n_outputs))
        self._counts = counts  # patterns seen, by class
        self._update, self._recorder = Adam(self.eta), recorder_for(zero.size)
        self._recorder.add(Step(0, zero, np.log(len(self.classes_))))
        self._keep_last_step()

    def _keep_last_step(self) -> Self:
        self.history_ = self._recorder.steps
        self.n_iter_, Wb = self.history_[-1][:2]
        self.coef_, self.intercept_ = Wb[:-1].T.copy(), Wb[-1].copy()
        return self

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """One epoch of Adam on mini-batches of these patterns, in their order.

        The first call needs `classes`. The penalty and "balanced" weights are those that `fit`
        would use on all the patterns seen so far.
        """
        self._check_parameters()
        X, codes, first = check_batch(self, X, y, classes)
        Y, loss = targets_and_loss(codes, len(self.classes_))
        if first:
            self._restart(X.shape[1], Y.shape[1], np.zeros(len(self.classes_), dtype=int))
        counts = self._counts + np.bincount(codes, minlength=len(self.classes_))
        weights = class_weights(self.class_weight, self.classes_, counts)[codes]
        decay = 1 / (self.C * counts.sum())

        def objective(Wb: Matrix, rows: Indices) -> tuple[float, Matrix]:
            return linear_risk(Wb, X[rows], Y[rows], loss, weights[rows] / len(rows), decay)

        self._counts, self._update.eta = counts, partial(decaying_rate, self.eta)
        Wb, order = np.vstack([self.coef_.T, self.intercept_]), np.arange(len(codes))
        Wb, risk = stochastic_epoch(objective, Wb, self._update, order, BATCH_SIZE)
        self._recorder.add(Step(self.n_iter_ + 1, Wb, risk))
        return self._keep_last_step()

    def _scores(self, X: Data) -> Matrix:
        return X @ self.coef_.T + self.intercept_
