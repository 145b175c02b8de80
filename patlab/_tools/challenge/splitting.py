"""Dividing the rows between training, the term's test and the final test."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from patlab._core.types import Data, Indices, Matrix


def linked_rows(X: Matrix, groups: Data) -> Indices:
    """A number for each row, shared with its copies and with its group, if `groups` is given."""
    copies = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X + 0.0), index=False))[0]
    if groups is None:
        return copies
    m = len(X)  # Each row is an edge between its set of copies and its group.
    edges = sparse.coo_matrix((np.ones(m), (copies, m + pd.factorize(groups)[0])), (2 * m, 2 * m))
    return pd.factorize(connected_components(edges, directed=False)[1][copies])[0]


def split(y: Indices, links: Indices, shares: list[float], rng: np.random.Generator) -> Indices:
    """The part of each row. Linked rows stay together, and each class is divided by `shares`."""
    counts = np.zeros((links.max() + 1, y.max() + 1))
    np.add.at(counts, (links, y), 1 / np.bincount(y)[y])  # as a fraction of the class
    order = rng.permutation(len(counts))
    order = order[np.argsort(-np.bincount(links)[order], kind="stable")]  # the large ones first
    filled, parts = np.zeros((len(shares), counts.shape[1])), np.zeros(len(counts), int)
    for link in order:
        own = counts[link]
        parts[link] = np.argmin((filled + own / 2) @ own / shares)  # where its classes are scarcest
        filled[parts[link]] += own
    return parts[links]
