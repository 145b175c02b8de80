import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from patlab.clustering import AgglomerativeClustering, KMeans, gap_statistic
from patlab.datasets import make_moons


def test_the_loop_of_k_means_agrees_with_its_peers(lecture):
    peer = cluster.KMeans(6, init=lecture.first_centers, tol=0).fit(lecture.six)
    assert np.allclose(lecture.our_centers, peer.cluster_centers_)
    assert np.allclose(lecture.our_centers, lecture.packaged.cluster_centers_)
    assert lecture.inertia(lecture.six, peer.labels_) == pytest.approx(peer.inertia_)


def test_the_cases_by_hand(lecture):
    line, labels = lecture.line, lecture.line_labels
    history = KMeans(2, init=[[0], [2]], tol=0).fit(line).history_
    assert [step.inertia for step in history] == [74, 14, 4]
    assert lecture.inertia(line, np.array([0, 1, 1, 1])) == 26
    assert lecture.line_centers.ravel().tolist() == [1, 8]
    assert silhouette_samples(line, labels)[1] == pytest.approx(4 / 6)
    last = [hierarchy.linkage(line, linkage)[-1, 2].round(1) for linkage in lecture.linkages]
    assert last == [5, 9, 7, 7, 9.9]
    assert lecture.inertia(line, np.zeros(4)) == 53


def test_k_means_plus_plus_draws_by_squared_distance(lecture):
    rng = np.random.default_rng(0)
    draws = np.array([lecture.kmeans_plus_plus(lecture.line, 2, rng) for _ in range(4000)])
    second = draws[draws[:, 0, 0] == 0, 1]
    shares = np.mean(second == [0, 2, 7, 9], axis=0)
    assert np.allclose(shares, np.array([0, 4, 49, 81]) / 134, atol=0.04)


def test_the_loops_of_merging_agree_with_scipy(lecture):
    X = lecture.four[:20]
    for name, linkage in [("single", lecture.single), ("ward", lecture.ward)]:
        distances = [merge[0] for merge in lecture.agglomerate(X, linkage)]
        assert np.allclose(distances, hierarchy.linkage(X, name)[:, 2])
    assert np.allclose(lecture.table_distances, hierarchy.linkage(lecture.few)[:, 2])
    whole = lecture.inertia(lecture.few, np.zeros(7))
    assert np.sum(lecture.ward_distances**2) / 2 == pytest.approx(whole)


def test_dbscan_agrees_with_scikit_learn_and_stops_on_the_bridge(lecture):
    found = []
    for X, r in lecture.trials:
        labels, core = lecture.dbscan(X, r, 6)
        peer = cluster.DBSCAN(eps=r, min_samples=6).fit(X)
        assert np.array_equal(labels, peer.labels_)
        assert np.array_equal(np.flatnonzero(core), peer.core_sample_indices_)
        found.append(labels)
    small, right, large, moons = found
    assert np.mean(small[:100] == -1) > 0.4 and large.max() == 0
    assert right.max() == 1 and right[-1] == -1
    assert adjusted_rand_score(right[:100], np.arange(100) % 2) > 0.85
    assert adjusted_rand_score(moons, np.arange(160) % 2) == 1
    assert np.sum(cdist([[0, 0]], lecture.bridge) <= 0.5) == 5


def test_inertia_never_rises(lecture):
    assert lecture.rises == 0
    for history in lecture.runs.values():
        assert 2 <= len(history) <= 10  # the play button reaches the end of every run
        assert (np.diff([step.inertia for step in history]) <= 0).all()


def test_the_inertia_of_iris(lecture):
    assert round(lecture.iris_model.inertia_, 3) == round(lecture.theirs.inertia_, 3) == 78.851
    assert lecture.inertia(lecture.iris.X, lecture.iris.y) > 78.851
    assert lecture.contingency_rows(lecture.iris_model, lecture.iris.y)[2] == (
        "virginica",
        0,
        14,
        36,
    )


def test_kmeans_finds_clusters_in_noise_and_the_gap_usually_says_one(lecture):
    clouds, noise = lecture.silhouettes.values()
    assert max(clouds, key=clouds.get) == 3
    assert {round(score, 1) for score in noise.values()} == {0.4}
    assert [result.n_clusters for result in lecture.chosen.values()] == [3, 1]
    for name, result in lecture.chosen.items():
        assert np.allclose(lecture.gaps[name].T, [result.gaps, result.errors], atol=0.05)
    assert lecture.verdicts.count(1) >= 0.75 * len(lecture.verdicts)


def test_both_definitions_depend_on_scale(lecture):
    (_, *centimetres), (_, *millimetres) = lecture.unit_rows
    assert 6 * centimetres[0] < centimetres[1] and millimetres[0] > 6 * millimetres[1]
    assert list(lecture.regions.values()) == [4, 2, 1]


def test_the_answers_about_linkages(lecture):
    for linkage in lecture.linkages:
        moons, bridge, triangle = (
            lecture.trees[name, linkage] for name in ("moons", "bridge", "triangle")
        )
        assert (adjusted_rand_score(moons.labels_, np.arange(160) % 2) == 1) == (
            linkage == "single"
        )
        if linkage == "single":
            assert np.flatnonzero(bridge.labels_).tolist() == [113]
        else:
            assert adjusted_rand_score(bridge.labels_[:100], np.arange(100) % 2) > 0.9
        assert (triangle.distances_[-1] < triangle.distances_[-2]) == (linkage == "centroid")


def test_the_numbers_in_the_prose(lecture):
    heights = [merge[0] for merge in lecture.merges]
    np.testing.assert_allclose(heights, lecture.small_tree.distances_)
    assert np.round(heights, 2)[[0, 3, 4]].tolist() == [0.78, 1.72, 3.01]
    random, spread_out = (
        np.mean(found < 1.01 * lecture.least) for found in lecture.endings.values()
    )
    assert 0.015 < random < spread_out - 0.25 and spread_out < 1
    assert max(lecture.bird_scores, key=lecture.bird_scores.get) == 2
    assert lecture.bird_gap.n_clusters == 3
    assert sum(max(row[1:]) for row in lecture.bird_rows) == 342 - 15
    assert lecture.colour_errors[2] > lecture.colour_errors[4] > lecture.colour_errors[16]
    assert lecture.same_tree


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_claims_hold_for_other_seeds(lecture, seed):
    assert round(KMeans(3, random_state=seed).fit(lecture.iris.X).inertia_, 3) == 78.851
    assert gap_statistic(lecture.standard, 4, n_references=10, random_state=seed).n_clusters == 3
    X, y = make_moons(160, noise=0.05, random_state=seed)
    assert adjusted_rand_score(AgglomerativeClustering().fit_predict(X), y) < 0.9


def test_the_sheets_answers_on_paper(sheet):
    X, weights, start = np.array([[0], [4], [10]]), np.array([1, 1, 5]), np.array([[0], [6]])
    for iterations, centers, J in [(1, [0, 9], 21), (2, [2, 10], 8)]:
        found, inertia = sheet.variables["weighted_kmeans"](X, weights, start, iterations)
        assert [*found.ravel(), inertia] == pytest.approx([*centers, J])
    line, labels = np.array([[0], [2], [6], [7], [11], [20], [22]]), [0, 0, 0, 1, 1, 2, 2]
    distances = cdist(line, line)
    for table, s in [(distances, -0.4), (10 * distances, -0.4), (distances + 15.0, -0.1)]:
        np.fill_diagonal(table, 0)
        assert silhouette_samples(table, labels, metric="precomputed")[2] == pytest.approx(s)


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_k_means_finds_the_clouds(sheet, seed):
    places, counts = sheet.variables["counted_patterns"](seed)
    start = sheet.variables["start"]
    runs = [sheet.variables["weighted_kmeans"](places, counts, start, i) for i in range(1, 9)]
    centers, inertias = zip(*runs)
    assert len(places) < 300 and (np.diff(inertias) < 1e-6).all()
    assert cdist(sheet.variables["true_centers"], centers[-1]).min(axis=1).max() < 0.1
    plain = cluster.KMeans(3, init=start, max_iter=2).fit(np.repeat(places, counts, axis=0))
    assert np.allclose(plain.cluster_centers_, centers[1])


@pytest.mark.parametrize(
    ("seed", "method"), list(enumerate(["silhouettes", "silhouette_samples"] * 2))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, method):
    names, results = sheet.variables, []
    for X in names["versions"].values():
        labels, values, in_noise = names["trial"](X, names[method], seed)
        results.append((values.mean(), in_noise, names["pair_agreement"](labels, names["wine"].y)))
    measured, standardised = results
    assert measured[0] > 1.9 * standardised[0] and measured[2] < standardised[2] - 0.2
    assert measured[1] > 0.5 and standardised[1] < 0.15


ASSEMBLING = []
