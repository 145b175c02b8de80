"""Ways of minimising a risk, shared by the learners and the subset searches."""

from patlab.optimize._annealing import simulated_annealing
from patlab.optimize._backpropagation import Network
from patlab.optimize._genetic import genetic_algorithm
from patlab.optimize._gradient_descent import gradient_descent
from patlab.optimize._losses import (
    cross_entropy_loss,
    exponential_loss,
    hinge_loss,
    logistic_loss,
    perceptron_loss,
    squared_loss,
    zero_one_loss,
)
from patlab.optimize._smo import smo

__all__ = [
    "Network",
    "cross_entropy_loss",
    "exponential_loss",
    "genetic_algorithm",
    "gradient_descent",
    "hinge_loss",
    "logistic_loss",
    "perceptron_loss",
    "simulated_annealing",
    "smo",
    "squared_loss",
    "zero_one_loss",
]
