"""Checks shared by the methods. Each raises a ValueError that names the cause."""

import math
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from patlab._core.types import Data, Indices, Labels, Matrix, Seed, Vector

MAX_SQUARE = 10_000  # a square matrix of this side takes 800 MB


def check_integer(name: str, value: Any, low: int = 1, high: float = math.inf) -> None:
    """Require a whole number with low <= value <= high."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}.")


def check_real(
    name: str, value: Any, low: float = 0, high: float = math.inf, *, strict: bool = False
) -> None:
    """Require a finite number with low <= value <= high, or low < value if `strict`."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (math.isfinite(number) and low <= number <= high) or (strict and number == low):
        span = f"above {low}" if strict else f"of at least {low}"
        span += f" and at most {high}" if high < math.inf else ""
        raise ValueError(f"{name} must be a finite number {span}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of a few named options."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")


def check_flag(name: str, value: Any) -> None:
    """Require True or False, so that the string "no" cannot pass for yes."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")


def check_square(method: str, side: int, of: str = "patterns", limit: int = MAX_SQUARE) -> None:
    """Refuse a job whose side × side matrix is too large, before any of it is allocated."""
    if side > limit:
        raise ValueError(
            f"{method} needs a {side:,} × {side:,} matrix ({8e-9 * side**2:.1f} GB). "
            f"Its limit is {limit:,} {of}."
        )


def encode_classes(y: Data) -> tuple[Labels, Indices]:
    """The sorted class labels, and y as positions in them."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class ({classes[0]}); at least two are needed.")
    return classes, codes


def check_labelled(estimator: Any, X: Data, y: Data, **options: Any) -> tuple[Matrix, Indices]:
    """Validate a training set, set `classes_`, and return X as floats and y as class codes."""
    X, y = validate_data(estimator, X, y, dtype=np.float64, **options)
    estimator.classes_, codes = encode_classes(y)
    return X, codes


def check_unlabelled(estimator: Any, X: Data, **options: Any) -> Matrix:
    """Validate a training set that has no labels, and return it as floats."""
    return validate_data(estimator, X, dtype=np.float64, **options)


def check_query(estimator: Any, X: Data, **options: Any) -> Matrix:
    """Validate patterns given to a fitted estimator, and return them as floats."""
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, reset=False, **options)


def check_weights(weights: Data, m: int) -> Vector:
    """One weight for each of m patterns; by default, 1."""
    weights = np.ones(m) if weights is None else np.asarray(weights, dtype=float)
    if weights.shape != (m,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError(f"sample_weight must be {m} finite numbers, none of them negative.")
    if not weights.any():
        raise ValueError("Every pattern has a weight of zero; at least one must be positive.")
    return weights


def class_priors(priors: Data, counts: Data) -> Vector:
    """The priors that the user gave, or else each class's share of the counts (K,)."""
    if priors is None:
        return counts / counts.sum()
    given = np.array(priors, dtype=float)
    if given.shape != counts.shape or not (given > 0).all() or not np.isclose(given.sum(), 1):
        raise ValueError(
            f"priors must be {len(counts)} positive numbers that sum to 1, not {priors!r}."
        )
    return given


def generator(random_state: Seed) -> np.random.Generator:
    """A numpy generator from anything that scikit-learn or numpy accepts as a seed."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if not (random_state is None or isinstance(random_state, np.random.Generator)):
        check_integer("random_state", random_state, low=0)
    return np.random.default_rng(random_state)


def warn_at_cap(method: str, cap: int, advice: str = "Raise max_iter.") -> None:
    """Say that an iterative method was stopped by its cap and not by its stopping rule."""
    message = f"{method} had not converged after {cap:,} steps. {advice}"
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
