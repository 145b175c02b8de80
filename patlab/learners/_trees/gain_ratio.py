"""How C4.5 chooses a node's question: by gain ratio, among categories, thresholds and gaps."""

from typing import NamedTuple

import numpy as np

from patlab._core.types import Indices, Mask, Vector
from patlab.learners._trees.splits import (
    TIE,
    TINY,
    Ranked,
    Tally,
    both_sides,
    entropy,
    feature_blocks,
    first_minima,
    halfway,
    tally,
)


class Questions(NamedTuple):
    """The best question about each of some features at one node."""

    feature: Indices
    gain: Vector  # in bits; -inf if the feature allows no question
    split_information: Vector
    threshold: Vector  # NaN for a category
    margin: Vector


def bits(share: Vector) -> Vector:
    """-p log₂ p: what a branch with this share of the patterns adds to the split information."""
    return -share * np.log2(np.maximum(share, TINY))


def category_questions(
    features: Indices, table: Tally, values: Vector, total: float, min_leaf: int
) -> Questions:
    """A branch for each value. At least two branches must hold `min_leaf` patterns."""
    sizes = table.counts.sum(axis=0)
    known = np.array([np.bincount(table.lane, row) for row in table.counts], dtype=float)
    remaining = np.bincount(table.lane, sizes * entropy(table.counts))
    gain = (known.sum(axis=0) * entropy(known) - remaining) / total
    gain[np.bincount(table.lane, sizes >= min_leaf - TIE) < 2] = -np.inf
    split = np.bincount(table.lane, bits(sizes / total)) + bits(1 - known.sum(axis=0) / total)
    return Questions(features, gain, split, *np.full((2, len(features)), np.nan))


def threshold_questions(
    features: Indices, table: Tally, values: Vector, total: float, min_leaf: int
) -> Questions:
    """The threshold of highest gain, charged log₂(thresholds tried) bits for the choice."""
    left, right = both_sides(table.lane, table.counts)
    n_left, n_right = left.sum(axis=0), right.sum(axis=0)
    allowed = np.minimum(n_left, n_right) >= min_leaf - TIE
    remaining = np.where(allowed, n_left * entropy(left) + n_right * entropy(right), np.inf)
    best = first_minima(table.lane, remaining / total)

    known = left[:, best] + right[:, best]
    charge = np.log2(np.maximum(np.bincount(table.lane, allowed), 1))
    gain = (known.sum(axis=0) * entropy(known) - remaining[best] - charge) / total
    shares = np.array([n_left[best], n_right[best], total - known.sum(axis=0)]) / total
    cut = halfway(values[best], values.take(best + 1, mode="clip"))
    return Questions(features, gain, bits(shares).sum(axis=0), *cut)


def all_questions(
    data: Ranked, rows: Indices, weights: Vector, categorical: Mask, min_leaf: int
) -> Questions:
    """The best question about every feature, judged on the patterns whose value is known."""
    found = []
    for kind, ask in (categorical, category_questions), (~categorical, threshold_questions):
        for features in feature_blocks(np.flatnonzero(kind), len(rows), data.n_classes):
            lanes, ranks = np.arange(len(features)), data.ranks[rows[:, None], features]
            table = tally(lanes, ranks, data.codes[rows], weights, data.n_classes)
            values = data.values[table.rank, features[table.lane]]
            table.counts[:, np.isnan(values)] = 0
            found.append(ask(features, table, values, weights.sum(), min_leaf))
    return Questions(*map(np.concatenate, zip(*found)))


def choose_question(gain: Vector, split_information: Vector) -> int | None:
    """Of the questions with at least average gain, that of highest gain ratio, if any gains."""
    useful = np.flatnonzero(gain > TIE)
    if not len(useful):
        return None
    contenders = useful[gain[useful] >= gain[useful].mean() - TIE]
    ratio = gain[contenders] / split_information[contenders]
    return int(contenders[np.argmax(ratio >= ratio.max() - TIE)])
