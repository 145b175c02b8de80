"""The tree of an agglomerative clustering as a picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from patlab._core.types import Data, Matrix
from patlab.plots._style import COLORS

BETWEEN_CLUSTERS = "#AAAAAA"  # for links that join different clusters


def plot_dendrogram(
    ax: Axes, tree: Data, clusters: Data = None, *, names: Data = None, **style: Any
) -> None:
    """Draw each merge as a bracket over its two clusters, at the height of their distance.

    Parameters
    ----------
    tree : a fitted AgglomerativeClustering, or a linkage matrix of shape (m - 1, 4)
    clusters : array of shape (m,), optional
        A label for each pattern. Links within a cluster get its colour in `plot_points`.
    names : m str, optional
        Written under the patterns.
    **style
        Passed to matplotlib's LineCollection, such as `linewidths`.
    """
    merges = _linkage_matrix(tree)
    m, children = len(merges) + 1, merges[:, :2].astype(int).tolist()
    for what, given in [("clusters", clusters), ("names", names)]:
        if given is not None and np.shape(given) != (m,):
            raise ValueError(f"{what} must have an entry for each of the {m} patterns.")

    order = _leaf_order(children)
    x, height = np.argsort(order).tolist(), [0.0] * m + merges[:, 2].tolist()
    codes = [0] * m if clusters is None else np.unique(clusters, return_inverse=True)[1].tolist()
    brackets = []
    for (a, b), top in zip(children, height[m:]):
        brackets.append([(x[a], height[a]), (x[a], top), (x[b], top), (x[b], height[b])])
        x.append((x[a] + x[b]) / 2)
        codes.append(codes[a] if codes[a] == codes[b] else -1)

    colors = [BETWEEN_CLUSTERS if code < 0 else COLORS[code % len(COLORS)] for code in codes[m:]]
    style = {"colors": colors, "linewidths": 1.6 if m <= 40 else 1.0, **style}
    ax.add_collection(LineCollection(brackets, **style), autolim=False)
    margin = 0.5 + m / 100
    ax.set(xlim=(-margin, m - 1 + margin), ylim=(0, 1.05 * max(height) or 1), ylabel="distance")
    if names is None:
        ax.set_xticks([])
    else:
        texts = [str(name) for name in np.asarray(names)[order]]
        ax.set_xticks(range(m), texts, rotation=90 if max(map(len, texts)) > 2 else 0)
    ax.set_xlabel("patterns")


def _leaf_order(children: list[list[int]]) -> list[int]:
    """The patterns from left to right, so that no links cross. A deep tree forbids recursion."""
    m = len(children) + 1
    order, stack = [], [2 * m - 2]
    while stack:
        node = stack.pop()
        if node < m:
            order.append(node)
        else:
            stack += reversed(children[node - m])
    return order


def _linkage_matrix(tree: Data) -> Matrix:
    if hasattr(tree, "fit") and not hasattr(tree, "linkage_matrix_"):
        raise ValueError("The model has no linkage_matrix_: fit patlab's AgglomerativeClustering.")
    merges = np.asarray(getattr(tree, "linkage_matrix_", tree), dtype=float)
    if merges.ndim != 2 or merges.shape[1] != 4 or not np.isfinite(merges).all():
        raise ValueError("A linkage matrix has shape (m - 1, 4), and holds finite numbers.")
    m, children = len(merges) + 1, merges[:, :2]
    each_once = np.array_equal(np.sort(children, axis=None), np.arange(2 * m - 2))
    if not each_once or (children.max(axis=1) >= np.arange(m, 2 * m - 1)).any():
        raise ValueError("A linkage matrix must join each cluster once, after it has been made.")
    return merges
