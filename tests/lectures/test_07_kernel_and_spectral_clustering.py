import numpy as np
import pytest

from patlab.clustering import KMeans, SpectralClustering, SupportVectorClustering
from patlab.datasets import make_moons, make_rings
from patlab.kernels import Gaussian


def spectral_agreement(lecture, data, sigma):
    model = SpectralClustering(2, kernel=Gaussian(sigma), random_state=0)
    return lecture.agreement(model.fit_predict(data.X), data.y)


def test_spectral_clustering_splits_rings_and_moons(lecture):
    assert lecture.spectral_agreement == {"rings": 1, "moons": 1}
    assert lecture.agreement(lecture.spectral_labels, lecture.ring_y) == 1


@pytest.mark.parametrize("seed", range(10))
def test_it_does_so_on_other_samples_where_k_means_cannot(lecture, seed):
    for data in make_rings(200, 0.08, seed), make_moons(200, 0.06, seed):
        assert spectral_agreement(lecture, data, 0.15) == 1
        assert lecture.agreement(KMeans(2, random_state=0).fit_predict(data.X), data.y) < 0.85


def test_kernel_k_means_splits_rings_with_restarts_and_seldom_moons(lecture):
    (_, ring_runs, ring_best, _), (_, moon_runs, _, moon_ratio) = lecture.restart_rows
    assert 0 < ring_runs < 50 and ring_best == 1
    assert moon_runs == 0 and moon_ratio < 1
    assert lecture.rings_split == 10 and lecture.moons_split <= 3
    assert np.array_equal(lecture.by_hand, lecture.by_patlab)


def test_the_cost_of_the_four_methods(lecture):
    memory = {name: measured[:, 1] for name, measured in lecture.costs.items()}
    kmeans = memory.pop("k-means")
    assert kmeans[-1] < 2.2 * kmeans[-2] and len(memory) == 3
    for peaks in memory.values():
        assert 3 < peaks[-1] / peaks[-2] < 4.3 and peaks[-1] > 20 * kmeans[-1]


def test_the_answers_on_kernel_k_means(lecture):
    def endings(data, sigma):
        runs = [lecture.one_run(data, sigma, start) for start in range(10)]
        right = [lecture.agreement(run.labels_, lecture.shapes[data].y) == 1 for run in runs]
        ratios = [run.inertia_ / lecture.true_inertia(data, sigma) for run in runs]
        return np.array(right), np.array(ratios)

    right, ratios = endings("rings", 0.8)
    assert 0 < right.sum() < 10 and ratios[~right].min() > 1.01
    assert not endings("rings", 0.2)[0].any()
    assert np.mean(endings("moons", 0.8)[1] < 1) > 0.5


def test_the_answers_on_the_sphere(lecture):
    def fitted(sigma, nu):
        return SupportVectorClustering(Gaussian(sigma), nu=nu).fit(lecture.cluttered)

    def finds_the_clouds(model):
        inside = model.labels_[:150] >= 0
        found = lecture.agreement(model.labels_[:150][inside], lecture.clouds.y[inside])
        return model.n_clusters_ == 3 and found == 1

    sweep = [fitted(sigma, 0.01) for sigma in np.linspace(0.4, 3, 27)]
    assert sweep[0].n_clusters_ > 14 and sweep[-1].n_clusters_ == 1
    assert not any(map(finds_the_clouds, sweep))
    assert [finds_the_clouds(fitted(1, nu)) for nu in (0.15, 0.2, 0.3, 0.5)] == [0, 1, 1, 1]
    assert np.array_equal(fitted(0.4, 0.1).labels_, sweep[0].labels_)
    assert lecture.agreement(lecture.sphere.labels_, lecture.moons.y) == 1
    assert np.abs(lecture.our_alpha - lecture.their_alpha).max() < 1e-3


def test_the_claims_on_eigenvectors(lecture):
    assert np.abs(lecture.raw_vectors[:100]).max() < 1e-3
    assert lecture.agreement(lecture.vectors[:, 1] > 0, lecture.ring_y) == 1
    assert spectral_agreement(lecture, lecture.rings, 0.4) == 1
    assert spectral_agreement(lecture, lecture.moons, 0.3) < 0.95
    assert np.diff(lecture.cut_costs["three clouds"]).argmax() == 2
    assert np.diff(lecture.cut_costs["rings"]).argmax() > 1


def test_the_graph_of_neighbours_does_best_on_digits(lecture):
    *others, neighbours = lecture.digit_scores.values()
    assert min(neighbours) > np.max(others) and np.ptp(neighbours) < 0.01
    assert round(np.mean(neighbours), 2) == 0.88


def test_the_experiment_supports_the_model_answer(lecture, sheet):
    cuts, found, agreements = (sheet.variables[name] for name in ("cuts", "found", "agreements"))
    assert (np.diff(cuts) > 0).all() and max(agreements) == 1
    assert np.flatnonzero(found[0] != found[0][0]).tolist() == [200, 201]
    remedy = SpectralClustering(2, n_neighbors=10, random_state=0).fit(sheet.variables["patterns"])
    assert lecture.agreement(remedy.labels_[:200], sheet.variables["moons"].y) > 0.98


MISTAKES = {
    "mean_gap": [
        (".mean()", ".sum()", "gap between the sums"),
        ("within - 2 *", "within -", "cross term twice"),
        (
            "def mean_gap(K, labels):\n"
            "    a, b = labels == 0, labels == 1\n"
            "    return K[a, a].mean() + K[b, b].mean() - 2 * K[a, b].mean()",
            "pairs the members off",
        ),
    ],
    "sphere_radius": [
        ("np.sqrt(", "(", "square of the radius"),
        (" & (alpha < C)", "", "all support vectors"),
        ("(alpha > 0) & ", "", "anywhere inside"),
        (" + alpha @ K @ alpha", "", "length of the centre"),
        ("squared[on_sphere].mean()", "squared.max()", "an outlier"),
        ("K.diagonal()", "1", "need not be 1"),
    ],
    "normalised_cut": [
        ("A[members].sum()", "members.sum()", "number of members"),
        ("A[members].sum()", "A[members][:, members].sum()", "also those that leave"),
        ("~members", "members", "stays inside"),
    ],
    "walk_vector": [
        ("-2] / root", "-2]", "That is u"),
        ("-2] / root", "-2] * root", "wrong way"),
        ("-2]", "-1]", "largest eigenvalue"),
        ("-2]", "1]", "second smallest"),
    ],
    "best_split": [
        ("def best_split(A): return (walk_vector(A) > 0).astype(int)", "changes sign"),
        ("normalised_cut(A, labels)", "labels @ A @ (1 - labels)", "weakest link"),
        (".argsort().argsort()", ".argsort()", "order of the patterns"),
        ("def best_split(A): return np.arange(len(A)) >= 2", "back to front"),
    ],
}

OTHER_METHODS = {
    "mean_gap": """
def mean_gap(K, labels):
    values, vectors = np.linalg.eigh(K)
    features = vectors * np.sqrt(values.clip(0))
    return np.sum((features[labels == 0].mean(0) - features[labels == 1].mean(0)) ** 2)
""",
    "sphere_radius": """
def sphere_radius(K, alpha, C):
    arm = alpha - np.eye(len(K))[next(i for i, a in enumerate(alpha) if 0 < a < C)]
    return (arm @ K @ arm) ** 0.5
""",
    "normalised_cut": """
def normalised_cut(A, labels):
    leaving = (A * (labels[:, None] != labels)).sum(axis=1)
    return sum(np.bincount(labels, leaving) / np.bincount(labels, A.sum(axis=1)))
""",
    "walk_vector": """
from scipy.linalg import eigh
def walk_vector(A):
    D = np.diag(A.sum(axis=1))
    return list(-3 * eigh(D - A, D)[1][:, 1])
""",
    "best_split": """
def best_split(A):
    v = walk_vector(A)
    return v <= min(sorted(v)[:-1], key=lambda t: normalised_cut(A, (v <= t) * 1))
""",
}

ASSEMBLING = ["best_split"]
