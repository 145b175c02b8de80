"""Mutual information: how many bits a feature tells about the class, estimated by counting."""

import numpy as np
from scipy import sparse
from scipy.special import entr

from patlab._core.arrays import BLOCK
from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import check_integer
from patlab.selection._columns import check_scored

MAX_BINS = 10_000


def entropy(counts: Data) -> Vector:
    """H = -Σ p log₂ p, for counts along the last axis."""
    return entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)


def information(tables: Data) -> Vector:
    """I(x; y) = H(x) + H(y) - H(x, y), for tables of counts: (..., levels, K) -> (...)."""
    joint = tables.reshape(*tables.shape[:-2], -1)
    bits = entropy(tables.sum(axis=-1)) + entropy(tables.sum(axis=-2)) - entropy(joint)
    return np.maximum(bits.round(12), 0)  # so that no information is exactly 0


def discretise(X: Data, n_bins: int) -> sparse.csc_array:
    """Replace each value by one of `n_bins` levels, whose numbers are only names.

    A column with few enough distinct values gets a level for each. Any other is cut into bins of
    about equal counts, with equal values in the same bin. Zeros keep level 0, and so stay sparse.

    >>> discretise(np.array([[0, 0], [1, 0], [5, 0], [90, 3]]), n_bins=2).toarray().T
    array([[0, 0, 1, 1],
           [0, 0, 0, 1]])
    """
    X = sparse.csc_array(X)
    (m, n), stored = X.shape, np.diff(X.indptr)
    # After the stored values comes one entry for each column, which stands for all its zeros.
    values = np.concatenate([X.data, np.zeros(n)])
    columns = np.concatenate([np.repeat(np.arange(n), stored), np.arange(n)])
    copies = np.concatenate([np.ones(X.nnz), m - stored])

    # Sorted, the equal values of a column form a run.
    order = np.lexsort((values, columns))
    in_order = values[order]
    starts = np.r_[True, (in_order[1:] != in_order[:-1]) | (np.diff(columns[order]) > 0)]
    run = np.cumsum(starts) - 1
    owner, size = columns[order][starts], np.bincount(run, copies[order])

    middle_rank = np.cumsum(size) - size / 2 - m * owner
    few_values = np.bincount(owner, size > 0) <= n_bins
    level = np.where(few_values[owner], np.cumsum(size > 0), n_bins * middle_rank // m)
    levels = np.empty(len(values), dtype=int)
    levels[order] = level[run]
    renamed = (levels[: X.nnz] - np.repeat(levels[X.nnz :], stored)) % n_bins
    return sparse.csc_array((renamed, X.indices, X.indptr), X.shape)


def count_tables(levels: sparse.csc_array, codes: Indices, n_bins: int) -> Indices:
    """For each feature, the number of patterns at each level in each class: (n, n_bins, K)."""
    n, class_sizes, entries = levels.shape[1], np.bincount(codes), levels.tocoo()
    tables = np.zeros((n, n_bins, len(class_sizes)), dtype=int)
    np.add.at(tables, (entries.col, entries.data, codes[entries.row]), 1)
    tables[:, 0] += class_sizes - tables.sum(axis=1)  # the zeros, which are not stored
    return tables


def mutual_information(X: Data, y: Data, n_bins: int = 8) -> Vector:
    """Score each feature by I(x; y) = Σ P(x, y) log₂ [P(x, y) / (P(x) P(y))], in bits.

    The probabilities are estimated by counting. That overestimates: with m patterns and K
    classes, a useless feature with B levels scores about (B - 1)(K - 1) / (2 m ln 2).

    Parameters
    ----------
    X : array or sparse matrix of shape (m, n)
    y : class labels of shape (m,)
    n_bins : int
        A feature with more distinct values than this is cut into bins of about equal counts.

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> mutual_information([[-1, 0], [0, 0], [0, 1], [1, 1]], ["out", "in", "in", "out"])
    array([1., 0.])
    """
    check_integer("n_bins", n_bins, 2, MAX_BINS)
    X, codes = check_scored(X, y)
    X, n = (X.tocsc() if sparse.issparse(X) else X), X.shape[1]
    scratch = X.size // n + n_bins * (codes.max() + 1)  # numbers for each column
    width = max(1, BLOCK // scratch)
    blocks = (discretise(X[:, j : j + width], n_bins) for j in range(0, n, width))
    return np.concatenate([information(count_tables(block, codes, n_bins)) for block in blocks])
