import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, laplacian
from sklearn import cluster, neighbors, svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from patlab.clustering import KernelKMeans, SpectralClustering, SupportVectorClustering
from patlab.datasets import make_blobs, make_moons, make_rings
from patlab.kernels import Gaussian, Linear, Polynomial
from tests.contract import keeps_contract

METHODS = [KernelKMeans(3), SupportVectorClustering(), SpectralClustering(3)]


def same_partition(a, b):
    return adjusted_rand_score(a, b) == 1


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_contract(method):
    keeps_contract(method)


@pytest.mark.parametrize("seed", range(5))
def test_kernel_k_means_is_k_means_on_the_explicit_features(seed):
    X = make_blobs(90, spread=1.2, random_state=seed).X
    features = (X[:, :, None] * X[:, None, :]).reshape(90, 4)
    start = np.arange(90) % 3
    ours = KernelKMeans(3, kernel=Polynomial(2), init=start).fit(X)
    means = [features[start == j].mean(axis=0) for j in range(3)]
    theirs = cluster.KMeans(3, init=np.array(means), tol=0).fit(features)
    assert (ours.labels_ == theirs.labels_).all() and (ours.predict(X) == ours.labels_).all()
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("init", ["random", "k-means++"])
@pytest.mark.parametrize("seed", range(10))
def test_the_inertia_in_feature_space_never_rises(init, seed):
    X = np.random.default_rng(seed).normal(size=(60, 2))
    model = KernelKMeans(2 + 2 * seed, init=init, n_init=1, random_state=seed).fit(X)
    assert (np.diff([step.inertia for step in model.history_]) <= 1e-9).all()
    assert len(set(model.labels_)) == model.n_clusters


def test_an_empty_cluster_takes_the_pattern_that_is_served_worst():
    model = KernelKMeans(3, kernel=Linear(), init=[0, 0, 1, 1]).fit([[0], [1], [10], [14]])
    assert same_partition(model.labels_, [0, 0, 1, 2]) and model.inertia_ == pytest.approx(0.5)


def test_too_few_distinct_patterns_give_no_inertia_and_a_warning():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        model = KernelKMeans(3, random_state=0).fit([[2], [2], [2], [7], [7]])
    assert model.inertia_ == pytest.approx(0)
    assert model.predict([[2], [7]]).tolist() == model.labels_[[0, 3]].tolist()


def test_spectral_clustering_warns_of_too_few_distinct_patterns():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        SpectralClustering(3, random_state=0).fit([[2], [2], [2], [7], [7]])


@pytest.mark.parametrize(
    "method", [KernelKMeans(5, max_iter=1, random_state=0), SupportVectorClustering(max_iter=1)]
)
def test_the_cap_warns_and_still_labels(method):
    with pytest.warns(ConvergenceWarning, match="had not converged"):
        assert method.fit_predict(make_moons(random_state=0).X).max() >= 0


@pytest.mark.parametrize("nu", [0.02, 0.13, 0.5])
def test_the_sphere_is_the_one_class_svm(nu):
    X = make_moons(150, random_state=0).X
    ours = SupportVectorClustering(Gaussian(0.4), nu=nu, tol=1e-9).fit(X)
    theirs = svm.OneClassSVM(gamma=0.4**-2, nu=nu, tol=1e-8).fit(X)
    assert ours.support_.tolist() == theirs.support_.tolist()
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_[0] / (nu * 150), atol=1e-5)
    np.testing.assert_allclose(
        ours.decision_function(X), 2 * theirs.decision_function(X) / (nu * 150), atol=1e-6
    )
    assert np.sum(ours.labels_ == -1) <= nu * 150 <= len(ours.support_)
    assert (ours.predict(X) == ours.labels_).all()


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e9)])
def test_the_linear_kernel_gives_the_smallest_circle(unit, offset):
    right_angled = unit * np.array([[0, 0], [6, 0], [0, 8], [1, 1], [2, 3]]) + offset
    model = SupportVectorClustering(Linear(), nu=0.01).fit(right_angled)
    assert model.radius_ / unit == pytest.approx(5, rel=1e-5) and model.n_clusters_ == 1
    centre = model.dual_coef_ @ (model.support_vectors_ - offset) / unit
    assert centre == pytest.approx([3, 4], abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_clusters_are_the_components_of_the_graph_of_all_segments(seed):
    X = make_blobs(45, random_state=seed).X
    model = SupportVectorClustering(Gaussian(0.9), nu=0.3, n_points=9).fit(X)
    inside = X[model.labels_ >= 0]
    t = np.linspace(0.1, 0.9, 9)[:, None, None, None]
    points = (t * inside[:, None] + (1 - t) * inside).reshape(-1, 2)
    linked = (model.predict(points) >= 0).reshape(9, len(inside), -1).all(axis=0)
    count, components = connected_components(linked)
    assert count == model.n_clusters_ > 1
    assert same_partition(components, model.labels_[model.labels_ >= 0])


@pytest.mark.parametrize("make", [make_rings, make_moons])
@pytest.mark.parametrize("seed", range(3))
def test_spectral_clustering_agrees_with_scikit_learn(make, seed):
    X, y = make(200, 0.06, seed)
    ours = SpectralClustering(2, kernel=Gaussian(0.15), random_state=0).fit(X)
    theirs = cluster.SpectralClustering(2, gamma=0.15**-2, random_state=0).fit(X)
    assert same_partition(ours.labels_, theirs.labels_) and same_partition(ours.labels_, y)
    spectrum = np.linalg.eigvalsh(laplacian(theirs.affinity_matrix_, normed=True))
    np.testing.assert_allclose(1 - ours.eigenvalues_, spectrum[:10], atol=1e-10)


def test_the_graph_of_neighbours_agrees_with_scikit_learn():
    X = make_moons(random_state=0).X
    chosen = neighbors.kneighbors_graph(X, 10).toarray()
    ours = SpectralClustering(2, n_neighbors=10).fit(X).affinity_matrix_
    assert np.array_equal(ours, (chosen + chosen.T) / 2)


def test_a_pattern_without_links_is_a_cluster_and_more_pieces_than_clusters_warn():
    X = [[0], [1], [2], [1000]]
    assert same_partition(SpectralClustering(2, kernel=Gaussian(1)).fit_predict(X), [0, 0, 0, 1])
    with pytest.warns(UserWarning, match="more than 2 components"):
        model = SpectralClustering(2, kernel=Gaussian(1e-3)).fit(X)
    assert np.isfinite(model.embedding_).all()


@pytest.mark.parametrize(
    "method",
    [
        KernelKMeans(3, random_state=0),
        KernelKMeans(3, kernel=Linear(), random_state=0),
        SpectralClustering(3, random_state=0),
        SpectralClustering(3, n_neighbors=8, random_state=0),
        SupportVectorClustering(Gaussian(1), nu=0.3),
    ],
    ids=repr,
)
@pytest.mark.parametrize("seed", range(3))
def test_a_shift_changes_no_partition(method, seed):
    X = make_blobs(75, random_state=seed).X
    assert same_partition(clone(method).fit_predict(X), clone(method).fit_predict(X + 1e8))


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (KernelKMeans(4), "only 3 patterns"),
        (KernelKMeans(2, init=[0, 1, 2]), "labels from 0 to 1"),
        (KernelKMeans(2, init="best"), "init must be"),
        (SpectralClustering(2, kernel=Linear()), "negative affinity"),
        (SpectralClustering(2, n_neighbors=3), "n_neighbors"),
        (SpectralClustering(2, kernel=Gaussian(1), n_neighbors=1), "not both"),
        (SupportVectorClustering(nu=0), "nu"),
        (SupportVectorClustering(nu=1), "nu"),
    ],
)
def test_impossible_parameters_are_named(method, cause):
    with pytest.raises(ValueError, match=cause):
        method.fit([[-1], [1], [2]])


@pytest.mark.parametrize(("method", "limit"), list(zip(METHODS, [12_909, 12_909, 11_180])))
def test_too_many_patterns_are_refused(method, limit):
    with pytest.raises(ValueError, match=f"limit is {limit:,} patterns"):
        clone(method).fit(np.zeros((limit + 1, 1)))


def test_spectral_clustering_parts_6000_moons_by_their_neighbours():
    X, y = make_moons(6000, noise=0.06, random_state=0)
    labels = SpectralClustering(2, n_neighbors=10, random_state=0).fit_predict(X)
    assert adjusted_rand_score(y, labels) == 1


@pytest.mark.filterwarnings("ignore:The graph")
@pytest.mark.parametrize("n_components", [1, 3, 14])
def test_a_large_sparse_graph_has_the_eigenvalues_that_lapack_finds(n_components):
    centers = [[30 * j, 0] for j in range(n_components)]
    X = make_blobs(2000, centers, random_state=0).X
    model = SpectralClustering(3, n_neighbors=10, n_init=1).fit(X)
    scale = model.affinity_matrix_.sum(axis=1) ** -0.5
    expected = np.linalg.eigvalsh(scale[:, None] * model.affinity_matrix_ * scale)[::-1]
    np.testing.assert_allclose(model.eigenvalues_, expected[:11], atol=1e-7)
