import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from patlab.datasets import load_digits
from patlab.kernels import Gaussian, Polynomial
from patlab.learners import KNeighborsClassifier
from patlab.reduction import PCA, KernelFisherDiscriminant, KernelPCA


def test_the_explicit_quadratic_map_equals_its_kernel(lecture):
    np.testing.assert_allclose(lecture.through_the_map, lecture.through_the_kernel, atol=1e-12)
    np.testing.assert_allclose(
        lecture.centre(lecture.through_the_kernel), lecture.expected, atol=1e-12
    )


def test_linear_kernel_pca_equals_pca(lecture):
    for by_kernel, by_pca in lecture.agreements.values():
        np.testing.assert_allclose(abs(by_kernel), abs(by_pca), atol=1e-9)


def test_the_autoencoder_beats_pca_on_a_curve(lecture):
    lost = lecture.share_lost
    assert lost(lecture.network, lecture.new_arc) < lost(lecture.line, lecture.new_arc) / 20
    for seed in range(1, 6):
        old, new = np.split(lecture.horseshoe(400, np.random.default_rng(seed)), 2)
        assert lost(lecture.train(old, seed), new) < lost(PCA(1).fit(old), new) / 10


def test_every_autoencoder_tears_the_ring(lecture):
    angles = np.linspace(0, 2 * np.pi, 2000)
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    for attempt in lecture.attempts:
        misses = np.linalg.norm(circle - lecture.rebuilt(attempt, circle), axis=1)
        assert misses.max() > 1 and circle[misses.argmax(), 0] < -0.5
    assert np.mean(lecture.loop[:, 0] < -0.5) < 1 / 3  # the share of an even ring


def test_the_claims_in_the_prose(lecture):
    assert lecture.series_rows[-2][1] == pytest.approx(lecture.series_rows[-1][1], abs=1e-5)
    assert lecture.lowest["Gaussian"] > -1e-10 and lecture.lowest["closer than 1"] < -1
    np.testing.assert_allclose(abs(lecture.ours), abs(lecture.theirs), atol=1e-9)
    assert 7 <= np.argmax(lecture.risks < lecture.share_lost(lecture.line, lecture.arc)) <= 13


def test_the_answers_on_the_rings(lecture):
    rings, inner = lecture.rings, lecture.labels == 1

    def parting(kernel, count=5):
        Z = KernelPCA(count, kernel).fit_transform(rings)
        apart = (Z[inner].max(0) < Z[~inner].min(0)) | (Z[~inner].max(0) < Z[inner].min(0))
        return (np.flatnonzero(apart) + 1).tolist()

    found = [parting(Gaussian(sigma)) for sigma in (0.15, 0.5, 0.6, 0.8, 1, 1.2, 10)]
    assert found == [[], [], [1], [1], [1], [], [3]]
    wide = KernelPCA(2, Gaussian(10)).fit_transform(rings) * 10 / np.sqrt(2)
    np.testing.assert_allclose(abs(wide), abs(PCA().fit_transform(rings)), atol=0.06)

    for q in range(1, 7):
        assert KernelPCA(kernel=Polynomial(q)).fit(rings).n_components_ == q + 1
    assert parting(Polynomial(2), 3) == [3] and parting(Polynomial(3), 4) == []
    fifth = KernelPCA(5, Polynomial(3, 1)).fit_transform(rings)[:, 4]
    assert 0.75 < abs(np.corrcoef(fifth, (rings**2).sum(axis=1))[0, 1]) < 0.95


def test_a_narrow_discriminant_without_a_ridge_memorises(lecture):
    narrow, fair = (
        KernelFisherDiscriminant(kernel=Gaussian(sigma), ridge=ridge).fit(
            lecture.moons, lecture.side
        )
        for sigma, ridge in [(0.15, 1e-8), (1, 0.01)]
    )
    assert narrow.fisher_ratios_[0] > 1e4
    new = lecture.new_moons, lecture.new_side
    assert narrow.score(*new) < fair.score(*new) - 0.04
    between = np.abs(narrow.transform(new[0])) < narrow.transform(lecture.moons).std() / 2
    assert between.mean() > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_the_claims_on_digits_hold_for_other_splits_and_starts(lecture, seed):
    X, X_test, y, y_test = train_test_split(*load_digits(), test_size=0.5, random_state=seed)

    def error(reducer):
        return 1 - make_pipeline(reducer, KNeighborsClassifier(5)).fit(X, y).score(X_test, y_test)

    two, nine = (
        {name: error(reducer) for name, reducer in lecture.reducers(q, seed).items()}
        if seed
        else lecture.errors[q]
        for q in (2, 9)
    )
    assert two["kernel PCA"] == pytest.approx(two["PCA"], abs=0.03)
    assert max(two["kernel Fisher"], two["autoencoder"]) < two["PCA"] - 0.05
    assert nine["PCA"] < min(nine["kernel PCA"], nine["autoencoder"]) + 0.01
    assert nine.pop("kernel Fisher") <= error("passthrough") < min(nine.values())


def test_the_experiment_supports_the_model_answer(sheet):
    gap = np.abs(np.linalg.norm(sheet.variables["plane"], axis=1) - 1) < 0.15
    linear, few, many = (accepted[gap].mean() for accepted in sheet.variables["accepted"])
    assert min(linear, few) > 0.9 and many < 0.3


MISTAKES = {
    "offset_map": [
        ("np.sqrt(2)", "1", "need a weight"),
        ("np.sqrt(2)", "2", "squares it"),
        ("root * x1, root * x2,", "x1, x2,", "degree 1"),
        ("np.ones(len(X)), ", "", "missing"),
    ],
    "is_kernel_matrix": [
        ("np.linalg.eigvalsh(K)", "K", "may be negative"),
        ("symmetric and ", "", "symmetry"),
        ("> -1e-8", ">= 0", "rounding"),
        ("np.abs(K - K.T).max() < 1e-8", "(K == K.T).all()", "compare them exactly"),
        ("np.linalg.eigvalsh(K).min()", "np.linalg.det(K)", "determinant"),
    ],
    "autoencode": [
        (
            "np.tanh(X @ W1.T + b1) @ W2.T + b2",
            "np.tanh(np.tanh(X @ W1.T) @ W2.T + b2)",
            "The code",
        ),
        ("np.tanh", "", "linear"),
        (" + b", " + 0 * b", "biases"),
        ("W1.T", "W1", "transpose"),
    ],
    "centre_new": [
        ("K.mean(", "K_new.mean(", "their own mean"),
        (" + K.mean()", "", "Add it back"),
        (" + K.mean()", " + K_new.mean()", "from K alone"),
        (", keepdims=True", "", "as a column"),
        (" - K.mean(axis=0) + K.mean()", "", "training side"),
    ],
    "distance_to_mean": [
        ("2 * ", "", "arises twice"),
        ("K.mean()", "K.diagonal().mean()", "every pair"),
        (" + K.mean()", "", "is missing"),
        ("axis=1", "axis=0", "along a row"),
    ],
    "novelty": [
        (" / np.sqrt(eigenvalues[-q:])", "", "not scaled"),
        ("np.sqrt", "", "square root"),
        (" / np.sqrt", " * np.sqrt", "training patterns' components"),
        ("distance_to_mean(k_self, K_new, K)", "k_self", "not to the origin"),
        ("centre_new(K_new, K)", "K_new", "centring too"),
    ],
}

OTHER_METHODS = {
    "offset_map": """
def offset_map(X):
    r = 2**0.5
    return [[b * b, -r * a * b, a * a, r * b, r * a, -1] for a, b in X]
""",
    "is_kernel_matrix": """
def is_kernel_matrix(K):
    try:
        L = np.linalg.cholesky(K + 1e-8 * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return np.allclose(L @ L.T, K, atol=1e-7)
""",
    "autoencode": """
def autoencode(X, layers):
    def half(x, first, second):
        return second[0] @ np.tanh(first[0] @ x + first[1]) + second[1]
    codes = [half(x, *layers[:2]) for x in X]
    return [codes, [half(z, *layers[2:]) for z in codes]]
""",
    "centre_new": "def centre_new(N, K): return (N - K.mean(1)) @ (np.eye(len(K)) - 1 / len(K))",
    "distance_to_mean": """
def distance_to_mean(k_self, K_new, K):
    return [np.mean(k - row - row[:, None] + K) for k, row in zip(k_self, K_new)]
""",
    "novelty": """
def novelty(k_self, K_new, K, q):
    U, values, _ = np.linalg.svd(centre_new(K, K))
    kept = (centre_new(K_new, K) @ U[:, :q]) ** 2 @ (1 / values[:q])
    return distance_to_mean(k_self, K_new, K) - kept
""",
}

ASSEMBLING = ["novelty"]
