"""Layers of units, and back-propagation: the chain rule, applied from the output backwards."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Loss, Matrix, Objective, Seed, Vector
from patlab._core.validation import check_choice, check_integer, generator

Layer: TypeAlias = tuple[Matrix, Vector, "Activation"]  # W (inputs, units), b (units,), g


def forward(layers: Sequence[Layer], X: Matrix) -> list[Matrix]:
    """X, and then the output of each layer in turn: H ← g(H W + b)."""
    outputs = [X]
    for W, b, activation in layers:
        outputs.append(activation.g(outputs[-1] @ W + b))
    return outputs


def backward(layers: Sequence[Layer], outputs: list[Matrix], gradient: Matrix) -> list[tuple]:
    """(∂R/∂W, ∂R/∂b) of every layer, given the gradient ∂R/∂H at the output of the last."""
    gradients = []
    for i, (W, _, activation) in reversed(list(enumerate(layers))):
        delta = gradient * activation.slope(outputs[i + 1])  # the error term Δ = ∂R/∂A
        gradients.append((outputs[i].T @ delta, delta.sum(axis=0)))
        if i > 0:
            gradient = delta @ W.T  # ∂R/∂H of the layer below
    return gradients[::-1]


class Activation(NamedTuple):
    """A unit's output h = g(a), and the derivative g'(a) written in terms of h."""

    g: Callable[[Matrix], Matrix]
    slope: Callable[[Matrix], Data]


ACTIVATIONS = {
    "identity": Activation(lambda a: a, lambda h: 1.0),
    "logistic": Activation(expit, lambda h: h * (1 - h)),  # the sigmoid
    "tanh": Activation(np.tanh, lambda h: 1 - h * h),
    "relu": Activation(lambda a: np.maximum(a, 0.0), lambda h: h > 0),
}


class Network:
    """The shape of a layered network. Its weights are kept apart, in one vector for descent.

    Parameters
    ----------
    sizes : sequence of int
        The number of inputs, and then of units in each layer.
    activations : sequence of {"identity", "logistic", "tanh", "relu"}
        One for each layer, the output layer included.

    Examples
    --------
    >>> from patlab.optimize import gradient_descent, squared_loss
    >>> X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[-1], [1], [1], [-1]])
    >>> network = Network([2, 4, 1], ["tanh", "identity"])
    >>> descent = gradient_descent(network.objective(X, y, squared_loss), network.start(0))
    >>> network.output(descent.weights, X).round(2).ravel()
    array([-1.,  1.,  1., -1.])
    """

    def __init__(self, sizes: Sequence[int], activations: Sequence[str]) -> None:
        if not len(sizes) - 1 == len(activations) > 0:
            raise ValueError(
                f"There must be one activation for each size after the first, "
                f"not {len(activations)} for the sizes {list(sizes)}."
            )
        for size in sizes:
            check_integer("Each layer's size", size)
        for name in activations:
            check_choice("activation", name, ACTIVATIONS)
        self.sizes, self.activations = tuple(map(int, sizes)), tuple(activations)
        self.n_weights = sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def layers(self, w: Vector) -> list[Layer]:
        """The (W, b, activation) of each layer. W and b are views of w, not copies."""
        if w.shape != (self.n_weights,):
            raise ValueError(f"The weights must have shape ({self.n_weights},), not {w.shape}.")
        layers, first = [], 0
        for (inputs, units), name in zip(pairwise(self.sizes), self.activations):
            block = w[first : first + (inputs + 1) * units].reshape(inputs + 1, units)
            layers.append((block[:-1], block[-1], ACTIVATIONS[name]))
            first += block.size
        return layers

    @staticmethod
    def join(weights: Sequence[Matrix], biases: Sequence[Vector]) -> Vector:
        """Every layer's W and b in one vector: the inverse of `layers`."""
        return np.concatenate([np.ravel(part) for pair in zip(weights, biases) for part in pair])

    def start(self, random_state: Seed = None) -> Vector:
        """Random weights, in Glorot and Bengio's range, which keeps signals of about one size."""
        rng, blocks = generator(random_state), []
        for inputs, units in pairwise(self.sizes):
            bound = np.sqrt(6 / (inputs + units))
            blocks.append(rng.uniform(-bound, bound, (inputs + 1) * units))
        return np.concatenate(blocks)

    def output(self, w: Vector, X: Matrix, first: int = 0, last: int | None = None) -> Matrix:
        """X passed through `layers[first:last]`, by default all of them: (m, n) -> (m, units)."""
        layers = self.layers(w)[first:last]
        return in_blocks(lambda block: forward(layers, block)[-1], X, 4 * sum(self.sizes[1:]))

    def objective(
        self, X: Matrix, Y: Matrix, loss: Loss, decay: float = 0.0, weights: Vector | None = None
    ) -> Objective:
        """The function (w, rows) -> (R, ∂R/∂w) that `gradient_descent` minimises.

        R is the mean over those rows of X (m, n) of the loss against the targets Y (m, outputs),
        summed over outputs and times the pattern's entry in `weights`, plus decay·‖W‖²/2 for
        every layer. Biases do not decay.
        """

        def risk_and_gradient(w: Vector, rows: Data = slice(None)) -> tuple[float, Vector]:
            layers = self.layers(w)
            outputs = forward(layers, X[rows])
            value, slope = loss(Y[rows], outputs[-1])
            m = len(slope)
            share = 1 / m if weights is None else weights[rows, None] / m
            risk = (share * value.reshape(m, -1)).sum()
            dWs, dbs = zip(*backward(layers, outputs, share * slope))
            for (W, _, _), dW in zip(layers, dWs):
                risk += decay * np.vdot(W, W) / 2
                dW += decay * W
            return risk, self.join(dWs, dbs)

        return risk_and_gradient
