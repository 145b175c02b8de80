"""Loss functions. A risk is the mean of a loss over a set of patterns.

Each takes the targets y and the outputs f, and returns the loss and its derivative ∂L/∂f,
which is all that gradient descent needs to know about it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from patlab._core.types import Data, Matrix


class LossAndSlope(NamedTuple):
    """The loss L of each prediction, and ∂L/∂f in the shape of f."""

    value: Matrix
    slope: Matrix


def paired(y: Data, f: Data) -> tuple[Matrix, Matrix]:
    """Both as floats. A column against a row would broadcast into a table, so it is refused."""
    y, f = np.asarray(y, dtype=float), np.asarray(f, dtype=float)
    if y.ndim and f.ndim and y.shape != f.shape:
        raise ValueError(f"y and f must have the same shape, not {y.shape} and {f.shape}.")
    return y, f


def margins(y: Data, f: Data) -> tuple[Matrix, Matrix]:
    """The labels, and z = y·f, which is positive where the decision is right."""
    y, f = paired(y, f)
    if not (np.abs(y) == 1).all():
        raise ValueError("This loss needs labels y of -1 and +1.")
    return y, y * f


def zero_one_loss(y: Data, f: Data) -> LossAndSlope:
    """1 where the decision is wrong, for labels ±1. Here an output of exactly 0 means +1.

    >>> zero_one_loss([1, -1, -1], [0.5, 0.5, 0])
    LossAndSlope(value=array([0., 1., 1.]), slope=array([0., 0., 0.]))
    """
    y, z = margins(y, f)
    return LossAndSlope(1.0 * ((z < 0) | ((z == 0) & (y < 0))), np.zeros_like(z))


def squared_loss(y: Data, f: Data) -> LossAndSlope:
    """(f - y)², for real targets of any shape.

    >>> squared_loss([1, 1], [3, 0])
    LossAndSlope(value=array([4., 1.]), slope=array([ 4., -2.]))
    """
    y, f = paired(y, f)
    return LossAndSlope((f - y) ** 2, 2 * (f - y))


def perceptron_loss(y: Data, f: Data) -> LossAndSlope:
    """max(0, -y·f), for labels ±1. At the corner the slope is that of a mistake.

    >>> perceptron_loss([1, 1], [-2, 3])
    LossAndSlope(value=array([2., 0.]), slope=array([-1.,  0.]))
    """
    y, z = margins(y, f)
    return LossAndSlope(np.where(z > 0, 0.0, np.abs(z)), np.where(z > 0, 0.0, -y))


def hinge_loss(y: Data, f: Data) -> LossAndSlope:
    """max(0, 1 - y·f), for labels ±1. At the corner the slope is 0.

    >>> hinge_loss([1, 1], [0.25, 3])
    LossAndSlope(value=array([0.75, 0.  ]), slope=array([-1.,  0.]))
    """
    y, z = margins(y, f)
    return LossAndSlope(np.maximum(1 - z, 0), np.where(z < 1, -y, 0.0))


def logistic_loss(y: Data, f: Data) -> LossAndSlope:
    """log(1 + exp(-y·f)), for labels ±1: minus the log of P(y) when f is the log odds.

    >>> logistic_loss([1, 1], [0, -1000]).value.round(3).tolist()
    [0.693, 1000.0]
    """
    y, z = margins(y, f)
    return LossAndSlope(np.maximum(-z, 0) + np.log1p(np.exp(-np.abs(z))), -y * expit(-z))


def exponential_loss(y: Data, f: Data) -> LossAndSlope:
    """exp(-y·f), for labels ±1.

    >>> exponential_loss([1, -1], [0, 0])
    LossAndSlope(value=array([1., 1.]), slope=array([-1.,  1.]))
    """
    y, z = margins(y, f)
    value = np.exp(-z)
    return LossAndSlope(value, -y * value)


def cross_entropy_loss(y: Data, f: Data) -> LossAndSlope:
    """-log p of the true class, where p = softmax(f) and each row of y is one-hot.

    The shapes are (m, K), (m, K) -> (m,), (m, K), and the slope is p - y.

    >>> value, slope = cross_entropy_loss([[1, 0]], [[5, 5]])
    >>> value.round(3), slope
    (array([0.693]), array([[-0.5,  0.5]]))
    """
    y, f = paired(y, f)
    f = f - f.max(axis=-1, keepdims=True)  # the same softmax, and exp cannot overflow
    exponentials = np.exp(f)
    total = exponentials.sum(axis=-1, keepdims=True)
    return LossAndSlope((y * (np.log(total) - f)).sum(axis=-1), exponentials / total - y)
