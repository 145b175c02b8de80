import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, neighbors
from sklearn.exceptions import ConvergenceWarning

from patlab import clustering
from patlab.datasets import load_iris, load_wine, make_moons
from patlab.learners import CondensedNearestNeighbor, PrototypeClassifier
from tests.contract import classifies_real_data, keeps_contract

seeds = st.integers(0, 9999)
MODELS = [PrototypeClassifier(random_state=0), CondensedNearestNeighbor(random_state=0)]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


@each_model
def test_contract(model):
    keeps_contract(model)
    classifies_real_data(model, {"random_state": [0, 1]})


def test_one_prototype_a_class_is_the_nearest_centroid_rule():
    X, y = load_wine()
    ours, theirs = PrototypeClassifier(1).fit(X, y), neighbors.NearestCentroid().fit(X, y)
    np.testing.assert_allclose(ours.prototypes_, theirs.centroids_)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


@each_model
def test_it_is_the_nearest_neighbour_rule_on_its_prototypes_at_any_offset(model):
    X, y = load_wine()
    predicted = model.fit(X[::2], y[::2]).predict(X)
    theirs = neighbors.KNeighborsClassifier(1).fit(model.prototypes_, model.prototype_labels_)
    np.testing.assert_array_equal(predicted, theirs.predict(X))
    np.testing.assert_array_equal(predicted, model.fit(X[::2] + 1e9, y[::2]).predict(X + 1e9))


@pytest.mark.parametrize(
    "clusterer",
    [
        clustering.AgglomerativeClustering(4),
        clustering.FuzzyKMeans(4),
        clustering.GaussianMixture(4),
        clustering.CompetitiveLearning(4, n_steps=300),
        clustering.KohonenMap((2, 2), n_steps=300),
        cluster.KMeans(4),
    ],
    ids=repr,
)
def test_any_clusterer_will_do_and_is_left_untouched(clusterer):
    X, y = load_iris()
    before = clusterer.get_params()
    model = PrototypeClassifier(clusterer=clusterer, representatives="actual", random_state=0)
    assert model.fit(X, y).score(X, y) > 0.9 and len(model.prototypes_) == 12
    for prototype, label in zip(model.prototypes_, model.prototype_labels_):
        assert (X[y == label] == prototype).all(axis=1).any()
    assert clusterer.get_params() == before and not hasattr(clusterer, "n_features_in_")


def test_outliers_are_dropped_unless_they_are_the_whole_class():
    X, y = [[0], [1], [2], [50], [20], [30]], [0, 0, 0, 0, 1, 1]
    model = PrototypeClassifier(clusterer=cluster.DBSCAN(1.5, min_samples=2)).fit(X, y)
    assert model.prototypes_.ravel().tolist() == [1, 25]


def test_a_small_or_repetitive_class_keeps_its_distinct_patterns():
    model = PrototypeClassifier(3).fit([[2], [2], [2], [7], [7], [9]], list("aaaaab"))
    assert model.prototypes_.ravel().tolist() == [2, 7, 9]
    assert model.prototype_labels_.tolist() == ["a", "a", "b"]


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"n_prototypes": 0}, "n_prototypes"),
        ({"representatives": "medoid"}, "representatives"),
        ({"clusterer": "k-means"}, "fit_predict"),
        ({"clusterer": clustering.KohonenMap(), "n_prototypes": 3}, "takes no number"),
    ],
)
def test_impossible_parameters_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        PrototypeClassifier(**options).fit(*load_iris())


@given(seeds)
def test_condensing_is_harts_rule_written_out(seed):
    X, y = make_moons(60, noise=0.3, random_state=seed)
    order = np.random.default_rng(seed).permutation(60)
    kept, size = [order[y[order] == label][0] for label in (-1, 1)], 0
    while len(kept) > size:
        size = len(kept)
        for i in order:
            if y[kept][np.linalg.norm(X[kept] - X[i], axis=1).argmin()] != y[i]:
                kept.append(i)
    model = CondensedNearestNeighbor(random_state=seed).fit(X, y)
    assert sorted(model.support_) == sorted(kept)
    np.testing.assert_array_equal(X[model.support_], model.prototypes_)


@given(seeds)
def test_the_condensed_set_makes_no_training_errors_despite_ties(seed):
    X, y = np.argwhere(np.ones((6, 6))), np.random.default_rng(seed).integers(0, 3, 36)
    assert CondensedNearestNeighbor(random_state=seed).fit(X, y).score(X, y) == 1


def test_contradictory_patterns_end_with_the_first_class():
    model = CondensedNearestNeighbor().fit([[1], [1], [1], [5]], ["b", "a", "b", "b"])
    assert model.predict([[1], [5]]).tolist() == ["a", "b"]


def test_the_cap_on_passes_warns():
    with pytest.warns(ConvergenceWarning, match="Condensing"):
        CondensedNearestNeighbor(1, random_state=0).fit(*make_moons(300, 0.3, random_state=0))
