"""One epoch of stochastic gradient descent, for `gradient_descent` and for `partial_fit`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from patlab._core.types import Indices, Objective, Vector


def stochastic_epoch(
    objective: Objective, w: Vector, update: "Plain", order: Indices, batch_size: int
) -> tuple[Vector, float]:
    """Update w once for each mini-batch of the rows in `order`. Also gives the mean risk."""
    total = 0.0
    for first in range(0, len(order), batch_size):
        rows = order[first : first + batch_size]
        risk, gradient = objective(w, rows)
        w = w - update(np.asarray(gradient))
        total += risk * len(rows)
    return w, float(total / len(order))


class Plain:
    """The update η ∂R/∂w. The learning rate η is a number, or a function of the updates so far."""

    def __init__(self, eta: float | Callable[[int], float]) -> None:
        self.eta, self.moves = eta, 0

    def __call__(self, direction: Vector) -> Vector:
        eta = self.eta(self.moves) if callable(self.eta) else self.eta
        self.moves += 1
        return eta * direction


class Adam(Plain):
    """Kingma and Ba's update: η times each weight's mean gradient over its root mean square."""

    mean: Vector | float = 0.0
    square: Vector | float = 0.0

    def __call__(self, gradient: Vector) -> Vector:
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient**2
        # Both moving averages began at 0, so at first they are too small by a known factor.
        t = self.moves + 1
        correction = (1 - 0.999**t) ** 0.5 / (1 - 0.9**t)
        return super().__call__(correction * self.mean / (np.sqrt(self.square) + 1e-8))


class Step(NamedTuple):
    """The weights after so many epochs, and what is known of them."""

    epoch: int
    weights: Vector
    risk: float
    steepness: float = np.inf  # the largest entry of the gradient, which only batch descent sees
    monitored: float | None = None
