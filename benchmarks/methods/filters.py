"""Feature scores and filters. Relief and the Markov blanket filter have no installed peer."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_selection import SelectKBest, f_classif, mutual_info_classif
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import NearestNeighbors

from benchmarks.race import Race, largest_gap, same_labels
from patlab import selection
from patlab.datasets import make_trunk


def trunk(scale):
    return make_trunk(200 * scale, 200, random_state=0)


def ternary(scale):
    X, y = make_trunk(200 * scale, 40, random_state=0)
    return np.digitize(X, [-0.5, 0.5]), y


def wide_and_sparse(scale):
    X = sparse.random_array((800, 10_000 * scale), density=0.01, format="csr", random_state=0)
    return X.ceil(), np.arange(800) % 2


def race(name, peer, data, ours, theirs, agreement):
    def setup(scale):
        X, y = data(scale)
        return lambda: ours(X, y), lambda: theirs(X, y)

    return Race(name, peer, setup, agreement)


def same_order(ours, theirs):
    return f"rank correlation {spearmanr(ours, theirs, nan_policy='omit').statistic:.2f}"


def f_statistic(X, y):
    return f_classif(X, y)[0]


def counted_bits(X, y):
    return mutual_info_classif(X, y, discrete_features=True) / np.log(2)


def relief_by_neighbour_search(X, y):
    X, margin = X / np.ptp(X, axis=0), 0
    for label in (-1, 1):
        own, other = X[y == label], X[y != label]
        search = NearestNeighbors(n_neighbors=10).fit(own)
        hits, misses = (own[search.kneighbors(Q, return_distance=False)] for Q in (None, other))
        margin += abs(misses - other[:, None]).sum((0, 1)) - abs(hits - own[:, None]).sum((0, 1))
    return margin / (10 * len(X))


def blanket_by_counting(X, y):
    alike, left, losses = abs(np.corrcoef(X.T)), list(range(X.shape[1])), {}
    while len(left) > X.shape[1] // 2:
        pairs = [(i, max(set(left) - {i}, key=alike[i].__getitem__)) for i in left]
        for i, j in set(pairs) - set(losses):
            losses[i, j] = mutual_info_score(3 * X[:, j] + X[:, i], y) - mutual_info_score(
                X[:, j], y
            )
        left.remove(min(pairs, key=losses.get)[0])
    return np.isin(range(X.shape[1]), left)


def probes_by_f_statistic(X, y):
    rng = np.random.default_rng(0)
    probes = [f_statistic(X, rng.permutation(y)) for _ in range(20)]
    return f_statistic(X, y) > np.quantile(probes, 0.95)


def kept_by(selector):
    return lambda X, y: selector.fit(X, y).get_support()


LOOP = "a loop over scikit-learn"
against_f = partial(race, peer="scikit-learn's F", theirs=f_statistic, agreement=same_order)
RACES = [
    against_f("Signal-to-noise", data=trunk, ours=selection.signal_to_noise),
    against_f("Correlation", data=trunk, ours=selection.correlation),
    against_f("Correlation, sparse", data=wide_and_sparse, ours=selection.correlation),
    race(
        "Mutual information",
        "scikit-learn",
        ternary,
        selection.mutual_information,
        counted_bits,
        largest_gap,
    ),
    race("Relief", LOOP, trunk, selection.relief, relief_by_neighbour_search, largest_gap),
    race(
        "Filter",
        "scikit-learn",
        trunk,
        kept_by(selection.FilterSelector(selection.correlation, 20)),
        kept_by(SelectKBest(k=20)),
        same_labels,
    ),
    race(
        "Probes",
        LOOP,
        trunk,
        kept_by(selection.ProbeSelector(selection.correlation, random_state=0)),
        probes_by_f_statistic,
        same_labels,
    ),
    race(
        "Markov blanket filter",
        LOOP,
        ternary,
        kept_by(selection.MarkovBlanketSelector()),
        blanket_by_counting,
        same_labels,
    ),
]
