"""How long a perceptron trains, in its primal and its dual form alike."""

from collections.abc import Callable
from typing import Any

import numpy as np

from patlab._core.types import Indices
from patlab._core.validation import check_flag, check_integer, generator


def make_passes(model: Any, one_pass: Callable[[Indices], int], m: int) -> bool:
    """Visit the m patterns again and again, and say whether that ended before `max_iter`.

    `one_pass(order)` counts its mistakes. Training ends when the model has converged, or when
    `n_iter_no_change` passes in a row have brought no new low in that count.
    """
    check_integer("max_iter", model.max_iter)
    check_flag("shuffle", model.shuffle)
    if model.n_iter_no_change is not None:
        check_integer("n_iter_no_change", model.n_iter_no_change)
    rng, fewest, stale = generator(model.random_state), m + 1, 0
    for _ in range(model.max_iter):
        mistakes = one_pass(rng.permutation(m) if model.shuffle else np.arange(m))
        fewest, stale = (mistakes, 0) if mistakes < fewest else (fewest, stale + 1)
        if model.converged_ or stale == model.n_iter_no_change:
            return True
    return False
