"""k-means, linkages, fuzzy k-means, mixtures, on-line clustering and the prototype classifiers."""

import numpy as np
from minisom import MiniSom
from scipy.cluster import hierarchy
from skfuzzy.cluster import cmeans
from sklearn import cluster, metrics, mixture, neighbors
from sklearn.base import BaseEstimator, ClassifierMixin

from benchmarks.race import Race, both_values, largest_gap, same_labels
from benchmarks.work import digits, slider
from patlab import clustering
from patlab.datasets import load_digits, make_blobs
from patlab.learners import CondensedNearestNeighbor, PrototypeClassifier


def blobs(m):
    return make_blobs(m, spread=1, random_state=0).X


def million(scale):
    return make_blobs(1_000_000, 4 * np.argwhere(np.ones((2, 5))), spread=1, random_state=0).X


def kmeans(patterns, k):
    def setup(scale):
        X = patterns(scale)
        start = np.random.default_rng(0).choice(X, k, replace=False)
        return (
            lambda: clustering.KMeans(k, init=start).fit(X).labels_,
            lambda: cluster.KMeans(k, init=start).fit(X).labels_,
        )

    return setup


def linkage(name):
    def setup(scale):
        X = blobs(300 * scale)

        def theirs():
            tree = hierarchy.linkage(X, name)
            hierarchy.fcluster(tree, 3, "maxclust")
            return tree

        ours = clustering.AgglomerativeClustering(3, linkage=name)
        return lambda: ours.fit(X).linkage_matrix_, theirs

    return Race(f"Agglomerative, {name}", "scipy", setup, largest_gap)


def fuzzy(scale):
    X = blobs(300 * scale)
    ours = clustering.FuzzyKMeans(3, n_init=1, tol=1e-10, random_state=0)
    return lambda: ours.fit(X).objective_, lambda: cmeans(X.T, 3, 2, 1e-4, 1000, seed=0)[4][-1]


def gaussians(patterns, k):
    def setup(scale):
        X = patterns(scale)
        options = {"reg_covar": 0.01, "max_iter": 10, "tol": 0, "random_state": 0}
        return (
            lambda: clustering.GaussianMixture(k, **options).fit(X).lower_bound_,
            lambda: mixture.GaussianMixture(k, **options).fit(X).lower_bound_,
        )

    return setup


def competitive(scale):
    X = blobs(300 * scale)
    options = {"init": X[:3], "random_state": 0}
    ours = clustering.CompetitiveLearning(3, n_steps=len(X), **options)
    theirs = cluster.MiniBatchKMeans(
        3, batch_size=1, max_iter=1, max_no_improvement=None, **options
    )
    return lambda: ours.fit(X).labels_, lambda: theirs.fit(X).labels_


def silhouette(scale):
    X, y = make_blobs(300 * scale, random_state=0)
    return lambda: clustering.silhouette_score(X, y), lambda: metrics.silhouette_score(X, y)


def gap(scale):
    """The reference sets are random, so the gaps agree only to within their standard error."""
    X = blobs(300 * scale)

    def theirs():
        rng = np.random.default_rng(0)
        sets = [X, *rng.uniform(X.min(axis=0), X.max(axis=0), (5, *X.shape))]
        models = [cluster.KMeans(k, n_init=3 if k > 1 else 1, random_state=0) for k in range(1, 6)]
        logs = np.log([[model.fit(each).inertia_ for model in models] for each in sets])
        return logs[1:].mean(axis=0) - logs[0]

    return lambda: clustering.gap_statistic(X, 5, n_references=5, random_state=0).gaps, theirs


class TheirPrototypes(ClassifierMixin, BaseEstimator):
    """The same classifier from scikit-learn's parts."""

    def fit(self, X, y):
        classes, kmeans = np.unique(y), cluster.KMeans(8, random_state=0)
        centers = np.vstack([kmeans.fit(X[y == label]).cluster_centers_ for label in classes])
        self.nearest_ = neighbors.KNeighborsClassifier(1).fit(centers, classes.repeat(8))
        return self

    def predict(self, X):
        return self.nearest_.predict(X)


SKLEARN = "scikit-learn"
PROTOTYPES = PrototypeClassifier(random_state=0), TheirPrototypes()
CONDENSED = CondensedNearestNeighbor(random_state=0), neighbors.KNeighborsClassifier(1)


def kohonen(scale):
    """The schedules differ, so the maps are compared by the mean distance to the nearest unit."""
    X, steps = blobs(300 * scale), 2000 * scale

    def fit(units):
        return metrics.pairwise_distances_argmin_min(X, units)[1].mean()

    def peer():
        som = MiniSom(
            8,
            8,
            2,
            sigma=4,
            decay_function="linear_decay_to_zero",
            sigma_decay_function="linear_decay_to_one",
            random_seed=0,
        )
        som.random_weights_init(X)
        som.train(X, steps, random_order=True)
        return fit(som.get_weights().reshape(-1, 2))

    ours = clustering.KohonenMap(n_steps=steps, final_radius=1, random_state=0)
    return lambda: fit(ours.fit(X).cluster_centers_), peer


RACES = [
    Race("k-means", SKLEARN, kmeans(lambda scale: blobs(300 * scale), 3), same_labels),
    Race(
        "k-means on digits",
        SKLEARN,
        kmeans(lambda _: load_digits().X, 10),
        same_labels,
        scales=(1,),
    ),
    Race("k-means, a million 2-D points", SKLEARN, kmeans(million, 10), same_labels, scales=(1,)),
    *map(linkage, ["single", "complete", "average", "centroid", "ward"]),
    Race("Fuzzy k-means", "scikit-fuzzy", fuzzy, both_values),
    Race("Gaussian mixture", SKLEARN, gaussians(lambda scale: blobs(300 * scale), 3), both_values),
    Race(
        "Gaussian mixture on digits",
        SKLEARN,
        gaussians(lambda _: load_digits().X, 10),
        both_values,
        scales=(1,),
    ),
    Race("Competitive learning", "scikit-learn, batches of 1", competitive, same_labels),
    Race("Kohonen map", "MiniSom", kohonen, both_values),
    Race("Silhouette", SKLEARN, silhouette, largest_gap),
    Race("Gap statistic", "a loop over scikit-learn", gap, largest_gap),
    slider("Prototypes", *PROTOTYPES),
    digits("Prototypes", *PROTOTYPES),
    slider("Condensed nearest neighbour", *CONDENSED, peer="scikit-learn, uncondensed"),
    digits("Condensed nearest neighbour", *CONDENSED, peer="scikit-learn, uncondensed"),
]
