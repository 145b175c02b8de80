"""Two guides to the number of clusters: the silhouette and the gap statistic."""

from typing import NamedTuple

import numpy as np
from sklearn.utils import check_array

from patlab._core.arrays import in_blocks, squared_distances
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import check_choice, check_integer, check_magnitude, generator
from patlab.clustering._kmeans import KMeans

MAX_SILHOUETTE = 100_000  # patterns, whose 10¹⁰ distances take about a minute


def silhouettes(X: Matrix, codes: Indices, rows: Indices) -> Vector:
    """(b - a)/max(a, b) for some rows of X, whose patterns are sorted by cluster: -> (p,)."""
    sizes, each, own = np.bincount(codes), np.arange(len(rows)), codes[rows]
    distances = np.sqrt(squared_distances(X[rows], X))
    distances[each, rows] = 0  # the root magnifies any rounding there
    sums = np.add.reduceat(distances, sizes.cumsum() - sizes, axis=1)
    a = sums[each, own] / np.maximum(sizes[own] - 1, 1)
    sums[each, own] = np.inf
    b = (sums / sizes).min(axis=1)
    larger = np.maximum(a, b)
    return np.divide(b - a, larger, out=np.zeros_like(a), where=(sizes[own] > 1) & (larger > 0))


def silhouette_score(X: Data, labels: Data) -> float:
    """The mean over the patterns of (b - a)/max(a, b), from -1 to 1. Higher is better.

    a is a pattern's mean distance to the others in its cluster, and b its mean distance to the
    patterns of the nearest other cluster. A pattern alone in its cluster scores 0. The time
    grows as m², though the memory does not, and the limit is 100,000 patterns.

    Parameters
    ----------
    X : array of shape (m, n)
    labels : array of shape (m,)
        From 2 to m - 1 different values, of any type.

    Examples
    --------
    >>> round(silhouette_score([[0], [2], [10]], ["a", "a", "b"]), 3)  # (0.8 + 0.75 + 0)/3
    0.517
    """
    X = check_magnitude(check_array(X, dtype=np.float64, input_name="X"))
    labels = check_array(labels, dtype=None, ensure_2d=False, input_name="labels")
    if labels.shape != (len(X),):
        raise ValueError(f"labels must have the length of X, {len(X)}, not shape {labels.shape}.")
    if len(X) > MAX_SILHOUETTE:
        raise ValueError(
            f"The silhouette compares every pair, and its limit is {MAX_SILHOUETTE:,} patterns. "
            "Score a random sample of them."
        )
    names, codes = np.unique(labels, return_inverse=True)
    if not 2 <= len(names) < len(X):
        raise ValueError(
            "The silhouette needs at least 2 clusters, and fewer clusters than patterns; "
            f"there are {len(names)} for {len(X)}."
        )
    order = codes.argsort(kind="stable")
    X, codes = X[order], codes[order]
    scores = in_blocks(lambda rows: silhouettes(X, codes, rows), np.arange(len(X)), len(X))
    return float(scores.mean())


class Gap(NamedTuple):
    """The chosen number of clusters, and four curves with an entry for each of `ks`."""

    n_clusters: int
    ks: Indices
    gaps: Vector
    errors: Vector
    observed: Vector  # log J of the patterns
    expected: Vector  # the mean of log J over the reference sets


def log_inertias(X: Matrix, ks: Indices, n_init: int, rng: np.random.Generator) -> Vector:
    """log J after k-means, for each k."""
    models = (KMeans(k, n_init=n_init if k > 1 else 1, random_state=rng) for k in ks)
    return np.log([model.fit(X).inertia_ for model in models])


def one_standard_error_rule(gaps: Vector, errors: Vector) -> int:
    """The least k with Gap(k) ≥ Gap(k + 1) - error(k + 1), or else the largest k."""
    return int(np.append(gaps[:-1] >= gaps[1:] - errors[1:], True).argmax()) + 1


def gap_statistic(
    X: Data,
    max_clusters: int = 8,
    *,
    n_references: int = 20,
    reference: str = "box",
    n_init: int = 3,
    random_state: Seed = None,
) -> Gap:
    """Choose k by how much better k-means does on X than on uniform noise of the same extent.

    Gap(k) = mean(log J of B reference sets) - log J of X, where J is the inertia. Its error is
    the standard deviation of the references' log J, times √(1 + 1/B). The choice is the least k
    whose gap is within one error of the next gap, or above it. This is the method of Tibshirani,
    Walther and Hastie, and it can answer 1.

    Parameters
    ----------
    X : array of shape (m, n)
    max_clusters : int
        The largest k tried. If it is chosen, the gap was still rising: try a larger one.
    n_references : int
        B.
    reference : "box" or "principal"
        The noise fills the bounding box of X along its features, or along its principal axes.
        The second is fairer when features are correlated.
    n_init : int
        The number of runs of k-means for each set and each k.
    random_state : int, optional

    Returns
    -------
    Gap
        With `n_clusters`, and the arrays `ks`, `gaps`, `errors`, `observed` and `expected`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal([[0, 0], [9, 9]] * 30)
    >>> gap_statistic(X, 4, n_references=5, random_state=0).n_clusters
    2
    """
    X = check_magnitude(check_array(X, dtype=np.float64, input_name="X"))
    check_integer("max_clusters", max_clusters, low=2)
    check_integer("n_references", n_references, low=2)
    check_integer("n_init", n_init)
    check_choice("reference", reference, ["box", "principal"])
    if max_clusters >= (distinct := len(np.unique(X, axis=0))):
        raise ValueError(
            f"max_clusters must be less than the number of distinct patterns, {distinct}, "
            "or the inertia would be 0 and have no logarithm."
        )
    if reference == "principal":  # a rotation changes the box, and not the inertia of X
        X = X - X.mean(axis=0)
        X = X @ np.linalg.svd(X, full_matrices=False).Vh.T

    rng, ks = generator(random_state), np.arange(1, max_clusters + 1)
    observed = log_inertias(X, ks, n_init, rng)
    noises = (rng.uniform(X.min(axis=0), X.max(axis=0), X.shape) for _ in range(n_references))
    references = np.array([log_inertias(noise, ks, n_init, rng) for noise in noises])
    expected = references.mean(axis=0)
    gaps, errors = expected - observed, references.std(axis=0) * np.sqrt(1 + 1 / n_references)
    return Gap(one_standard_error_rule(gaps, errors), ks, gaps, errors, observed, expected)
