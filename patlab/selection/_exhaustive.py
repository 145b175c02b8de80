"""Exhaustive search: the only one that is sure to find the best subset."""

import math
from decimal import Decimal
from itertools import combinations, islice

from patlab._core.validation import check_integer
from patlab.selection._scoreboard import Score, Scoreboard, SearchResult, check_sizes


def exhaustive_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    max_subsets: int = 1_000_000,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Score all C(n, size) subsets of the given size, or all 2ⁿ - 1 that are not empty.

    The arguments and the result are those of `forward_search`. The history holds the best
    subset of each size.

    Parameters
    ----------
    max_subsets : int
        A larger search is refused before it starts.

    Examples
    --------
    >>> exhaustive_search(lambda subset: -abs(sum(subset) - 7), 5)
    SearchResult(subset=(3, 4), score=0.0, n_evaluations=31)
    >>> exhaustive_search(len, 30, 10)
    Traceback (most recent call last):
    ValueError: An exhaustive search would score 30,045,015 subsets, ...
    """
    check_sizes(n_features, size)
    check_integer("max_subsets", max_subsets)
    count = 2 ** int(n_features) - 1 if size is None else math.comb(n_features, size)
    if count > max_subsets:
        spelt = f"{count:,}" if count < 10**40 else f"{Decimal(count):.1e}"
        raise ValueError(
            f"An exhaustive search would score {spelt} subsets, and max_subsets is "
            f"{max_subsets:,}. Use floating_search, or fewer features."
        )
    board = Scoreboard(score, n_features, size, n_jobs, progress)
    board.bar.total = count
    for k in range(1, n_features + 1) if size is None else [size]:
        subsets = combinations(range(n_features), k)
        while batch := list(islice(subsets, 4096)):
            board.evaluate(batch)
        board.visit(board.best_by_size[k])
    return board.result()
