"""Wrappers and recursive elimination, on the standardised breast cancer features.

Forward selection should be at least 5 times faster than scikit-learn's around nearest
neighbours, and 20 times around the linear discriminant. Around neighbours the two end one
pattern apart: a single feature has many equally distant neighbours, which the two classifiers
rank differently, so the searches begin with different features. Noise of 1e-6 in X removes
those ties, and both then choose the same ten.
"""

from functools import cache, partial

import numpy as np
from mlxtend import feature_selection as mlxtend
from sklearn import discriminant_analysis, feature_selection, neighbors
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.preprocessing import StandardScaler

from benchmarks.methods.optimisers import TheirAnnealing, their_evolution
from benchmarks.race import Race, largest_gap
from patlab import selection
from patlab.datasets import load_breast_cancer
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis
from patlab.selection import RFE, WrapperSelector
from patlab.selection._stochastic import crossover, random_subset, swap

X, names = load_breast_cancer()
X, y = StandardScaler().fit_transform(X), (names == "malignant").astype(int)
LDA, THEIR_LDA = LinearDiscriminantAnalysis(), discriminant_analysis.LinearDiscriminantAnalysis()
KNN, THEIR_KNN = KNeighborsClassifier(3), neighbors.KNeighborsClassifier(3)


def patterns(scale, n):
    """The first n features. Further copies of the patterns are jittered, so that none repeats."""
    noise = np.random.default_rng(0).normal(0, 0.3, (scale - 1, len(X), n))
    return np.vstack([X[:, :n], *(X[:, :n] + noise)]), np.tile(y, scale)


def race(name, ours, theirs, peer="scikit-learn", n=30, scales=(1, 10)):
    """Both selectors on the first n features; the peer's learner then judges both subsets."""

    def setup(scale):
        data, labels = patterns(scale, n)
        return (
            lambda: (ours.fit(data, labels).transform(data), labels),
            lambda: (theirs.fit(data, labels).transform(data), labels),
        )

    def scores(*chosen):
        means = (cross_val_score(theirs.estimator, *data).mean() for data in chosen)
        return "cross-validated " + " and ".join(f"{mean:.4f}" for mean in means)

    return Race(name, peer, setup, scores, "search", scales)


class Searcher:
    """A selector from a peer's search, which minimises the remembered cross-validated error."""

    estimator = THEIR_LDA

    def __init__(self, search):
        self.search = search

    def fit(self, X, y):
        cost = cache(lambda subset: -cross_val_score(THEIR_LDA, X[:, list(subset)], y).mean())
        self.subset = list(self.search(cost, X.shape[1]))
        return self

    def transform(self, X):
        return X[:, self.subset]


def their_annealing(cost, n):
    return TheirAnnealing(cost, (0, 1, 2, 3), partial(swap, n=n), 0.01, 100).anneal()[0]


def their_breeding(cost, n):
    rng = np.random.default_rng(0)
    population = [random_subset(rng, n, 4) for _ in range(10)]
    return their_evolution(cost, population, partial(crossover, size=4), partial(swap, n=n), 10)[0]


def their_plus_two_minus_one(cost, n):
    subset = set()
    for adding in [True, True, False] * 4:
        moves = set(range(n)) - subset if adding else subset
        subset = min((subset ^ {j} for j in moves), key=lambda new: cost(tuple(sorted(new))))
    return subset


def stability(scale):
    data, labels = patterns(scale, 30)
    ours = selection.FilterSelector(selection.correlation, 10)

    def theirs():
        parts = StratifiedShuffleSplit(20, train_size=0.5, random_state=0).split(data, labels)
        best = feature_selection.SelectKBest(k=10)
        return np.mean([best.fit(data[i], labels[i]).get_support() for i, _ in parts], axis=0)

    return (
        lambda: selection.selection_stability(ours, data, labels, random_state=0).frequencies,
        theirs,
    )


def wrapper(learner, size, search=selection.forward_search):
    return WrapperSelector(learner, size, search, random_state=0, progress=False)


def sequential(learner, size, direction="forward"):
    return feature_selection.SequentialFeatureSelector(
        learner, n_features_to_select=size, direction=direction
    )


RACES = [
    race(
        "Forward search, 10 of 30, 3 neighbours",
        wrapper(KNN, 10),
        sequential(THEIR_KNN, 10),
        scales=(1,),
    ),
    race("Forward search, 4 of 8, 3 neighbours", wrapper(KNN, 4), sequential(THEIR_KNN, 4), n=8),
    race("Forward search, 10 of 30, discriminant", wrapper(LDA, 10), sequential(THEIR_LDA, 10)),
    race(
        "Backward search, 4 of 8, scikit-learn's learner",
        wrapper(THEIR_LDA, 4, selection.backward_search),
        sequential(THEIR_LDA, 4, "backward"),
        n=8,
    ),
    race(
        "Floating search, 4 of 8, discriminant",
        wrapper(LDA, 4, selection.floating_search),
        mlxtend.SequentialFeatureSelector(THEIR_LDA, 4, floating=True),
        "mlxtend",
        n=8,
    ),
    race(
        "Exhaustive search, 3 of 6, discriminant",
        wrapper(LDA, 3, selection.exhaustive_search),
        mlxtend.ExhaustiveFeatureSelector(THEIR_LDA, 3, 3, print_progress=False),
        "mlxtend",
        n=6,
    ),
    race(
        "Plus 2, take away 1, 4 of 8, discriminant",
        wrapper(LDA, 4, selection.plus_l_minus_r_search),
        Searcher(their_plus_two_minus_one),
        "a loop over scikit-learn",
        n=8,
    ),
    race(
        "Annealing search, 4 of 30, discriminant",
        wrapper(LDA, 4, partial(selection.annealing_search, temperature=0.01, n_steps=100)),
        Searcher(their_annealing),
        "simanneal, around scikit-learn",
    ),
    race(
        "Genetic search, 4 of 30, discriminant",
        wrapper(LDA, 4, partial(selection.genetic_search, population_size=10, n_generations=10)),
        Searcher(their_breeding),
        "DEAP, around scikit-learn",
    ),
    Race("Stability of a filter", "a loop over scikit-learn", stability, largest_gap),
    race(
        "Recursive elimination, 10 of 30",
        RFE(LDA, 10),
        feature_selection.RFE(THEIR_LDA, n_features_to_select=10),
    ),
]
