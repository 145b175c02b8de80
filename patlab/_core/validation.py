"""Checks shared by the methods. Each raises a ValueError that names the cause."""

import math
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from patlab._core.types import Data, Indices, Labels, Matrix, Seed

MEMORY_LIMIT = 4e9  # bytes that one fit may ask for; the limits on size follow from this
LARGEST = 1e140  # sums of squares of anything larger overflow


def check_integer(
    name: str, value: Any, low: int = 1, high: float = math.inf, *, optional: bool = False
) -> None:
    """Require a whole number with low <= value <= high, or None if it is `optional`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not ((whole and low <= value <= high) or (optional and value is None)):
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


def check_memory(method: str, size: int, of: str = "patterns", matrices: int = 1) -> None:
    """Refuse a job whose matrices of size × size would not fit, before any is allocated."""
    limit = math.isqrt(int(MEMORY_LIMIT) // (8 * matrices))
    if size > limit:
        raise ValueError(
            f"{method} would need about {8e-9 * matrices * size**2:,.1f} GB of memory for {size:,} "
            f"{of}. It may use {MEMORY_LIMIT / 1e9:g} GB, so its limit is {limit:,} {of}."
        )


def check_magnitude(X: Matrix) -> Matrix:
    """Refuse patterns whose squared distances would be infinite."""
    if max(X.max(), -X.min()) > LARGEST:
        raise ValueError(f"X holds values beyond {LARGEST:.0e}, too large to square. Rescale it.")
    return X


def as_labels(name: str, values: Data) -> Labels:
    """A non-empty array of one dimension, with no missing values."""
    labels = np.asarray(values)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one value for each pattern, not shape {labels.shape}.")
    if not labels.size:
        raise ValueError(f"{name} is empty.")
    if labels.dtype == object:
        kinds = {isinstance(label, str) for label in labels}
        labels = np.array(labels.tolist())
        if len(kinds) > 1 or labels.dtype == object:
            raise ValueError(f"{name} has missing values, or mixes text with numbers.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return labels


def encode_classes(y: Data) -> tuple[Labels, Indices]:
    """The sorted class labels, and y as positions in them."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class ({classes[0]}); at least two are needed.")
    return classes, codes


def check_data(estimator: Any, *arrays: Data, **options: Any) -> Any:
    """Validate X, or X and y. X comes back as floats: sparse or with NaN, if its tags allow."""
    takes = get_tags(estimator).input_tags
    options["accept_sparse"] = "csr" if takes.sparse else False
    options["ensure_all_finite"] = "allow-nan" if takes.allow_nan else True
    return validate_data(estimator, *arrays, **{"dtype": np.float64} | options)


def check_labelled(estimator: Any, X: Data, y: Data, **options: Any) -> tuple[Matrix, Indices]:
    """Validate a training set, set `classes_`, and return X as floats and y as class codes."""
    X, y = check_data(estimator, X, y, **options)
    estimator.classes_, codes = encode_classes(y)
    return X, codes


def check_query(estimator: Any, X: Data) -> Matrix:
    """Validate patterns given to a fitted estimator, and return them as floats."""
    check_is_fitted(estimator)
    return check_data(estimator, X, reset=False)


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


class SparseInputMixin:
    """Tells scikit-learn and `check_data` that an estimator takes sparse X. List it first."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags
