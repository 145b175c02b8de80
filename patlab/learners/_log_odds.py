"""What logistic regression and the network share: outputs that are trained to be log odds."""

import numpy as np

from patlab._core.arrays import one_hot
from patlab._core.types import Indices, Matrix
from patlab.learners._base import one_against_rest
from patlab.optimize import cross_entropy_loss, logistic_loss
from patlab.optimize._losses import Loss


def targets_and_loss(codes: Indices, n_classes: int) -> tuple[Matrix, Loss]:
    """Two classes need one output and the logistic loss; more need one each, and cross-entropy."""
    if n_classes == 2:
        return one_against_rest(codes, 2), logistic_loss
    return one_hot(codes, n_classes), cross_entropy_loss


def class_scores(outputs: Matrix) -> Matrix:
    """A column for each class. A lone output is the second class's lead over the first."""
    return np.hstack([np.zeros_like(outputs), outputs]) if outputs.shape[1] == 1 else outputs
