from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse.csgraph import laplacian
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.svm import SVC

from patlab.clustering import KMeans, SpectralClustering, SupportVectorClustering
from patlab.datasets import make_moons, make_rings
from patlab.kernels import Gaussian


def spectral_accuracy(lecture, data, sigma):
    model = SpectralClustering(2, kernel=Gaussian(sigma), random_state=0)
    return lecture.accuracy(model.fit_predict(data.X), data.y)


def test_spectral_clustering_splits_rings_and_moons(lecture):
    for name, (X, y) in lecture.shapes.items():
        assert lecture.accuracy(lecture.spectral_clustering(X, 2, 0.15), y) == 1
        assert lecture.accuracy(lecture.plain[name].labels_, y) < 0.8
    assert lecture.accuracy(lecture.reference_labels, lecture.moons.y) == 1
    assert (
        lecture.accuracy(lecture.spectral_clustering(lecture.clouds.X, 3, 1), lecture.clouds.y) == 1
    )
    assert lecture.solved_rows[1][1:] == (10, 10)


def test_kernel_k_means_by_hand_and_with_a_linear_kernel(lecture):
    x, start = np.array([-3, -1, 1, 3]), np.array([0, 1, 1, 1])
    K = np.outer(x, x) ** 2
    assert [lecture.distances_to_mean(K, start == c)[3].round(1) for c in (0, 1)] == [0, 28.4]
    assert lecture.kernel_kmeans(K, start).tolist() == [0, 1, 1, 0]
    X, start = lecture.moons.X, lecture.start_labels
    peer = cluster.KMeans(2, init=np.array([X[start == c].mean(axis=0) for c in (0, 1)]), tol=0)
    assert np.array_equal(lecture.kernel_kmeans(X @ X.T, start), peer.fit_predict(X))


def test_the_small_graph_by_hand(lecture):
    A = lecture.small_A

    def ncut(side):
        return A[side][:, ~side].sum() * (1 / A[side].sum() + 1 / A[~side].sum())

    sides = [np.array([True, *rest]) for rest in product([False, True], repeat=6) if not all(rest)]
    assert A.sum(axis=1).tolist() == [8, 8, 10, 10, 8, 9, 1]
    assert np.array_equal(min(sides, key=ncut), lecture.h == 1)
    assert [round(ncut(np.arange(7) < place), 3) for place in (3, 6)] == [0.148, 1.019]
    assert np.allclose(lecture.small_values, np.linalg.eigvalsh(laplacian(A, normed=True)))
    assert lecture.small_values[:2].round(3).tolist() == [0, 0.121]
    assert np.array_equal(lecture.small_U[:, 1] > 0, lecture.h == 1)
    assert np.allclose(lecture.small_U[:, 0], np.sqrt(A.sum(axis=1) / A.sum()))


def test_the_sphere_by_hand(lecture):
    x = lecture.three
    alpha, squared_radius = lecture.smallest_sphere(np.outer(x, x), C=1)
    assert np.allclose([*alpha, squared_radius], [0.5, 0, 0.5, 4])
    weights = np.array([[1 / 3] * 3, [0.75, 0, 0.25], alpha])
    assert (weights @ x**2 - (weights @ x) ** 2).round(2).tolist() == [2.89, 3, 4]
    assert lecture.needed.min() == pytest.approx(lecture.variances.max())


def test_the_circles_solve_the_primal_problem(lecture):
    def primal(guess, C):
        squared = np.sum((lecture.cloud - guess[:2]) ** 2, axis=1)
        return guess[2] + C * np.maximum(squared - guess[2], 0).sum()

    for (nu, (alpha, R2)), outliers in zip(lecture.circles.items(), [0, 6]):
        C, center = 1 / (40 * nu), alpha @ lecture.cloud
        squared = np.sum((lecture.cloud - center) ** 2, axis=1)
        assert primal([*center, R2], C) == pytest.approx(alpha @ squared, abs=1e-5)
        assert minimize(primal, [0, 0, 3], (C,), "Nelder-Mead").fun > alpha @ squared - 1e-9
        assert np.array_equal(squared > R2 + 1e-5, alpha == C) and np.sum(alpha == C) == outliers
        assert np.array_equal(squared < R2 - 1e-5, alpha == 0)
        assert np.count_nonzero(alpha) == outliers + 3


@pytest.mark.parametrize("seed", range(10))
def test_it_does_so_on_other_samples_where_k_means_cannot(lecture, seed):
    for data in make_rings(200, 0.08, seed), make_moons(200, 0.06, seed):
        assert spectral_accuracy(lecture, data, 0.15) == 1
        assert lecture.accuracy(KMeans(2, random_state=0).fit_predict(data.X), data.y) < 0.85


def test_kernel_k_means_splits_rings_with_restarts_and_seldom_moons(lecture):
    (_, ring_runs, _), (_, moon_runs, moon_ratio) = lecture.restart_rows
    assert 0 < ring_runs < 50
    assert lecture.accuracy(lecture.best_runs["rings"].labels_, lecture.rings.y) == 1
    assert moon_runs == 0 and moon_ratio < 1
    _, rings_solved, moons_solved = lecture.solved_rows[0]
    assert rings_solved == 10 and moons_solved <= 3
    assert np.array_equal(lecture.our_labels, lecture.package_labels)


def test_the_cost_of_the_four_methods(lecture):
    memory = {name: measured[:, 1] for name, measured in lecture.costs.items()}
    kmeans = memory.pop("k-means")
    assert kmeans[-1] < 2.2 * kmeans[-2] and len(memory) == 3
    for peaks in memory.values():
        assert 3 < peaks[-1] / peaks[-2] < 4.3 and peaks[-1] > 20 * kmeans[-1]


def test_the_answers_on_kernel_k_means(lecture):
    def endings(data, sigma):
        runs = [lecture.one_run(data, sigma, start) for start in range(10)]
        right = [lecture.accuracy(run.labels_, lecture.shapes[data].y) == 1 for run in runs]
        ratios = [run.inertia_ / lecture.true_inertia(data, sigma) for run in runs]
        return np.array(right), np.array(ratios)

    right, ratios = endings("rings", 0.8)
    assert 0 < right.sum() < 10 and ratios[~right].min() > 1.01
    for data in lecture.shapes:
        right, ratios = endings(data, 0.2)
        assert not right.any() and np.abs(ratios - 1).max() < 0.02
    assert endings("rings", 0.2)[1].min() < 1 < endings("moons", 0.8)[1][0]
    assert np.mean(endings("moons", 0.8)[1] < 1) > 0.5


def test_the_answers_on_the_sphere(lecture):
    def fitted(sigma, nu):
        return SupportVectorClustering(Gaussian(sigma), nu=nu).fit(lecture.cluttered)

    def finds_the_clouds(model):
        inside = model.labels_[:150] >= 0
        found = lecture.accuracy(model.labels_[:150][inside], lecture.clouds.y[inside])
        return model.n_clusters_ == 3 and found == 1

    sweep = [fitted(sigma, 0.01) for sigma in np.linspace(0.4, 3, 27)]
    assert sweep[0].n_clusters_ > 14 and sweep[-1].n_clusters_ == 1
    assert not any(map(finds_the_clouds, sweep))
    assert [finds_the_clouds(fitted(1, nu)) for nu in (0.15, 0.2, 0.3, 0.5)] == [0, 1, 1, 1]
    assert np.array_equal(fitted(0.4, 0.1).labels_, sweep[0].labels_)
    assert lecture.accuracy(lecture.sphere.labels_, lecture.moons.y) == 1
    assert lecture.accuracy(lecture.pieces, lecture.moons.y) == 1
    assert np.abs(lecture.moon_alpha - lecture.their_alpha).max() < 1e-3
    assert lecture.digit_sphere.n_clusters_ == 1


def test_the_claims_on_eigenvectors(lecture):
    assert np.abs(lecture.leading["A"][:100]).max() < 1e-3
    assert lecture.accuracy(lecture.leading["N"][:, 1] > 0, np.arange(200) < 100) == 1
    outer, inner = (lecture.unit_rows[lecture.rings.y == label] for label in (-1, 1))
    assert np.abs(outer @ inner.T).max() < 0.1
    assert spectral_accuracy(lecture, lecture.rings, 0.4) == 1
    assert spectral_accuracy(lecture, lecture.moons, 0.3) < 0.95
    for X, _ in lecture.shapes.values():
        labels = lecture.spectral_clustering(X, 2, sigma=2)
        assert SVC(kernel="linear", C=100).fit(X, labels).score(X, labels) > 0.97
    clouds, rings, _ = (np.diff(values[:8]) for values in lecture.spectra.values())
    assert clouds.argmax() == 2 and rings.argmax() > 1


def test_the_graph_of_neighbours_does_best_on_digits(lecture):
    others, neighbours = np.split(np.array(list(lecture.digit_scores.values())), [7])
    assert neighbours.min() > others.max() and set(neighbours.round(2).flat) <= {0.87, 0.88}
    assert max(lecture.digit_scores["kernel k-means, σ = 10"]) < 0.6
    assert round(np.sqrt(lecture.digit_X.var(axis=0).sum())) == 35


def test_the_sheets_answers_on_paper(sheet):
    chosen = kneighbors_graph([[0], [1], [3], [7]], 1).toarray()
    A = (chosen + chosen.T) / 2
    degrees = A.sum(axis=1)
    assert degrees.tolist() == [1, 1.5, 1, 0.5]
    assert round(sheet.variables["normalised_cut"](A, np.array([0, 0, 1, 1])), 3) == 0.533
    values, vectors = np.linalg.eigh(A / np.sqrt(np.outer(degrees, degrees)))
    V = vectors / np.sqrt(degrees)[:, None]
    assert np.allclose(A / degrees[:, None] @ V, V * values)
    assert values[-1] == pytest.approx(1) and np.ptp(V[:, -1]) < 1e-9
    chain = np.diag([4, 2, 3], 1) + np.diag([4, 2, 3], -1)
    cuts = [sheet.variables["normalised_cut"](chain, np.arange(4) > i) for i in range(3)]
    assert np.round(cuts, 2).tolist() == [1.29, 0.45, 1.2]


@pytest.mark.parametrize("seed", range(5))
def test_the_sheets_spectral_clustering_finds_the_moons_and_the_cloud(sheet, seed):
    X = sheet.variables["moons_and_cloud"](seed)
    y = np.append(make_moons(300, noise=0.05, random_state=seed).y, np.full(60, 2))
    assert adjusted_rand_score(y, sheet.variables["neighbour_spectral"](X, 3, 10)[1]) == 1
    assert adjusted_rand_score(y, KMeans(3, random_state=0).fit_predict(X)) < 0.6


@pytest.mark.parametrize("method", ["by_package", "by_best_split"])
def test_the_sheets_experiment_supports_the_model_answer(sheet, method):
    outliers_cut_off = []
    for seed in range(4):
        X, narrowest, cuts, accuracies = sheet.variables["trial"](sheet.variables[method], seed)
        assert (np.diff(cuts) > 0).all() and max(accuracies) == 1
        outliers_cut_off.append(np.flatnonzero(narrowest != narrowest[0]).tolist() == [200, 201])
        remedy = SpectralClustering(2, n_neighbors=10, random_state=0).fit_predict(X)
        assert np.bincount(remedy).min() > 50
    assert outliers_cut_off[0] and np.mean(outliers_cut_off) > 0.5  # the sheet shows the first


ASSEMBLING = ["best_split"]
