"""The autoencoder: nonlinear components from a network that rebuilds its input."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from patlab._core.centring import centre
from patlab._core.types import Data, Matrix, Seed, Vector
from patlab._core.validation import (
    check_data,
    check_integer,
    check_query,
    check_real,
    generator,
    warn_at_cap,
)
from patlab.optimize import Network, gradient_descent, squared_loss
from patlab.reduction._base import Reduction


def encoder_and_decoder(n: int, hidden: Sequence[int], q: int) -> Network:
    """n inputs narrow to a code of q and widen again. Only the hidden layers use tanh."""
    half = ["tanh"] * len(hidden) + ["identity"]
    return Network([n, *hidden, q, *reversed(hidden), n], half + half)


class Autoencoder(Reduction):
    """Train an encoder e and a decoder d to minimise the mean of ‖x - d(e(x))‖².

    The new features are the code e(x). Training is stochastic gradient descent with Adam's
    updates, and finds a local minimum that depends on the start. The patterns are centred and
    divided by one common scale, so the features keep their relative weight, as in PCA.

    Parameters
    ----------
    n_components : int
        The size of the code.
    hidden_layer_sizes : sequence of int
        The encoder's layers of tanh units; the decoder mirrors them. With none, the network
        is linear and can do no better than PCA.
    learning_rate_init : float
        The learning rate η.
    batch_size : int
        The number of patterns in each mini-batch.
    max_iter : int
        The cap on epochs, which are passes through the patterns.
    tol : float or None
        Stop when the error, as a share of the total variance, has not fallen by this for 30
        epochs. None asks for
        exactly `max_iter` epochs.
    random_state : int, optional
        Chooses the first weights and the order of the patterns.

    Attributes
    ----------
    weights_ : array
        All weights and biases, in one vector.
    history_ : list of steps
        Each has an `epoch`, its `weights`, and a `risk`: the mean squared error during the
        epoch, as a share of the total variance. A long run is thinned out.
    mean_ : array of shape (n,)
    n_components_, n_iter_ : int

    Examples
    --------
    >>> t = np.linspace(-1, 1, 100)
    >>> X = np.column_stack([t, t**2])
    >>> model = Autoencoder(n_components=1, random_state=0).fit(X)
    >>> bool(np.abs(model.reconstruct(X) - X).mean() < 0.02)
    True
    """

    def __init__(
        self,
        n_components: int = 2,
        hidden_layer_sizes: Sequence[int] = (32,),
        learning_rate_init: float = 0.01,
        batch_size: int = 64,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.hidden_layer_sizes = hidden_layer_sizes
        self.learning_rate_init = learning_rate_init
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Learn to rebuild the patterns (m, n). Labels are ignored."""
        X = check_data(self, X, ensure_min_samples=2)
        check_integer("n_components", self.n_components)
        check_real("learning_rate_init", self.learning_rate_init, strict=True)
        hidden = np.atleast_1d(np.array(self.hidden_layer_sizes, dtype=object)).tolist()
        for size in hidden:
            check_integer("Each of hidden_layer_sizes", size)
        centred, self.mean_, variances = centre(X)
        self._scale = float(np.sqrt(variances.mean())) or 1.0
        centred /= self._scale

        m, n = X.shape
        network, rng = (
            encoder_and_decoder(n, hidden, self.n_components),
            generator(self.random_state),
        )
        # The total variance is now n, so this weight makes the risk a share of it.
        objective = network.objective(centred, centred, squared_loss, weights=np.full(m, 1 / n))
        descent = gradient_descent(
            objective,
            network.start(rng),
            self.learning_rate_init,
            rule="adam",
            n_patterns=m,
            batch_size=self.batch_size,
            max_iter=self.max_iter,
            tol=self.tol,
            patience=30,
            warn=False,
            random_state=rng,
        )
        if descent.outcome == "diverged":
            raise ValueError("Training diverged. Lower learning_rate_init.")
        if descent.outcome == "capped" and self.tol is not None:
            warn_at_cap("The autoencoder", self.max_iter)
        self.weights_, self.history_ = descent.weights, descent.history
        self.n_components_, self.n_iter_ = self.n_components, descent.n_iter
        self._network = network
        return self

    def transform(self, X: Data) -> Matrix:
        """The code of each pattern: (m, n) -> (m, q)."""
        X = (check_query(self, X) - self.mean_) / self._scale
        return self._network.output(self.weights_, X, last=len(self._network.activations) // 2)

    def inverse_transform(self, X: Data) -> Matrix:
        """The pattern that each code stands for: (m, q) -> (m, n)."""
        Z = self._check_components(X)
        decoded = self._network.output(self.weights_, Z, first=len(self._network.activations) // 2)
        return decoded * self._scale + self.mean_

    def reconstruct(self, X: Data, weights: Vector | None = None) -> Matrix:
        """Encode and decode, (m, n) -> (m, n), with the final weights or those of a past step."""
        X = (check_query(self, X) - self.mean_) / self._scale
        weights = self.weights_ if weights is None else weights
        return self._network.output(weights, X) * self._scale + self.mean_
