"""Whether a student's value is the expected one, however it is spelt."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

SINGLE_PRECISION = 1e-4  # the least tolerance for a result in float32, which has 7 digits


def _first_large(rows: NDArray[Any]) -> NDArray[Any]:
    """In each row, the first entry that is nearly the largest, so that rounding cannot swap it."""
    size = np.abs(rows)
    first = (size >= 0.999 * size.max(axis=-1, keepdims=True)).argmax(axis=-1, keepdims=True)
    return np.take_along_axis(rows, first, axis=-1)


def _row_signs(value: Any) -> Any:
    rows = np.real_if_close(np.asarray(_numeric(value)))  # np.linalg.eig may answer 1 + 0j
    return rows * np.sign(_first_large(rows))


def _scale(value: Any) -> Any:
    rows = _row_signs(value)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def _relabelling(value: Any) -> Any:
    numbers: dict[Any, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in np.asarray(value).tolist()]


def _order(value: Any) -> Any:
    def key(item: Any) -> Any:
        array = _numeric(item)
        return item if array is None else array.round(6).tolist()

    return sorted(value, key=key)


# Each maps all the right ways of writing an answer to one.
STANDARD_FORMS: dict[str, Callable[[Any], Any]] = {
    "sign": _row_signs,
    "column signs": lambda value: _row_signs(np.transpose(value)).T,
    "scale": _scale,
    "relabelling": _relabelling,
    "order": _order,
}


def matches(got: Any, expected: Any, tolerance: float, standard: Callable[[Any], Any]) -> bool:
    """Compare in standard form. A function in place of a value is asked whether `got` is right."""
    wanted = expected if callable(expected) else standard(expected)
    try:
        with np.errstate(all="ignore"):
            return (
                bool(np.all(expected(got)))
                if callable(expected)
                else _equal(standard(got), wanted, tolerance)
            )
    except Exception:  # the value is not even of a kind that could be right
        return False


def shape_of(value: Any) -> tuple[int, ...] | None:
    """The shape of a number or a regular array of numbers, or None for anything else."""
    array = _numeric(value)
    return None if array is None else array.shape


def _equal(got: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, Mapping):
        return set(got.keys()) == set(expected) and all(
            _equal(got[key], value, tolerance) for key, value in expected.items()
        )
    if isinstance(expected, set | frozenset):
        return len(got) == len(expected) and set(got) == expected
    if isinstance(got, Iterator):
        return False
    wanted, array = _numeric(expected), _numeric(got)
    if wanted is not None:
        if array is None or (array.shape != wanted.shape and (wanted.ndim or array.size != 1)):
            return False
        if array.dtype in (np.float32, np.complex64):
            tolerance = max(tolerance, SINGLE_PRECISION)
        return np.allclose(array, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
    if isinstance(expected, list | tuple | np.ndarray):
        return (
            not isinstance(got, str)
            and len(got) == len(expected)
            and all(_equal(a, b, tolerance) for a, b in zip(got, expected))
        )
    return isinstance(got, str if isinstance(expected, str) else type(expected)) and expected == got


def _numeric(value: Any) -> NDArray[Any] | None:
    try:
        array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
        if array.dtype == object and all(hasattr(x, "__float__") for x in array.flat):
            array = array.astype(float)  # fractions and decimals
    except (TypeError, ValueError):
        return None
    return array + 0.0 if array.dtype.kind in "biufc" else None
