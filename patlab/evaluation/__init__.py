"""Measuring how good decisions and rankings are."""

from patlab.evaluation._auc_interval import auc_interval
from patlab.evaluation._bootstrap import bootstrap_error
from patlab.evaluation._confusion import (
    Confusion,
    balanced_error_rate,
    confusion,
    mean_squared_error,
)
from patlab.evaluation._curves import (
    average_precision_score,
    best_threshold,
    gini_coefficient,
    lift_curve,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from patlab.evaluation._mcnemar import mcnemar

__all__ = [
    "Confusion",
    "auc_interval",
    "average_precision_score",
    "balanced_error_rate",
    "best_threshold",
    "bootstrap_error",
    "confusion",
    "gini_coefficient",
    "lift_curve",
    "mcnemar",
    "mean_squared_error",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
