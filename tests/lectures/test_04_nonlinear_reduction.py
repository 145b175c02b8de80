import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.model_selection import train_test_split

from patlab.datasets import make_rings
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.learners import KNeighborsClassifier
from patlab.reduction import PCA, KernelFisherDiscriminant, KernelPCA


def test_the_explicit_quadratic_map_equals_its_kernel(lecture):
    np.testing.assert_allclose(lecture.through_the_map, lecture.through_the_kernel, atol=1e-12)
    deviations = lecture.mapped - lecture.mapped.mean(axis=0)
    np.testing.assert_allclose(
        lecture.centre(lecture.through_the_kernel), deviations @ deviations.T, atol=1e-12
    )


def test_linear_kernel_pca_equals_pca(lecture):
    for by_kernel, by_pca in lecture.agreements.values():
        np.testing.assert_allclose(abs(by_kernel), abs(by_pca), atol=1e-9)


def test_kernel_pca_agrees_with_scikit_learn(lecture):
    peer = decomposition.KernelPCA(5, kernel="precomputed", eigen_solver="dense")
    ours = lecture.kernel_pca(lecture.K, 5)
    np.testing.assert_allclose(abs(ours), abs(peer.fit_transform(lecture.K)), atol=1e-9)
    np.testing.assert_allclose(ours, lecture.agreements["Gaussian"][1], atol=1e-9)  # signs too
    np.testing.assert_allclose(abs(lecture.by_patlab), abs(lecture.by_sklearn), atol=1e-9)


def test_the_cases_by_hand(lecture):
    s, t = lecture.quadratic_map(np.array([[1, 2], [3, 1]]))
    assert s * t == pytest.approx([9, 12, 4])
    alpha = np.array([1, -1, 1])
    assert alpha @ lecture.grams["closer than 1"] @ alpha == -1
    assert lecture.centre(lecture.K_three) @ [1, -2, 1] == pytest.approx([54, -108, 54])
    assert lecture.kernel_pca(lecture.K_three, 1)[:, 0] == pytest.approx([-3, 6, -3])
    projections = lecture.kernel_fisher(lecture.K_three, np.array([1, -1, 1]), ridge=6 / 54)
    assert projections == pytest.approx([0.45, -0.9, 0.45])

    W = [np.ones((1, 1)), np.ones((1, 1)), np.ones((2, 1)), np.array([[1, 1], [1, -1]])]
    arch = [lecture.forward(np.zeros((1, 1)), W, [0, z, [1, -1], 0])[-1][0] for z in (-3, 0, 3)]
    assert np.round(arch, 2).tolist() == [[-1.96, 0.04], [0, 1.52], [1.96, 0.04]]


def test_a_component_is_a_sum_of_kernels_plus_a_constant(lecture):
    assert np.ptp(lecture.small.transform(lecture.positions)[:, 0] - lecture.bumps.sum(1)) < 1e-9
    assert np.sign(lecture.small_alpha).tolist() == [-1, -1, -1, 1, 1]
    assert lecture.series_rows[-1][1] == pytest.approx(np.exp(-0.25), abs=1e-5)


def test_the_gradients_match_finite_differences(lecture):
    X, (W, b) = lecture.arc, lecture.history[300]
    W, b = [w.copy() for w in W], [bias.copy() for bias in b]
    for parameters, derivatives in zip([W, b], lecture.gradients(X, W, b)):
        for layer, array in enumerate(parameters):
            for index in np.ndindex(array.shape):
                risks = []
                for change in (1e-6, -2e-6, 1e-6):
                    array[index] += change
                    risks.append(np.sum((lecture.forward(X, W, b)[-1] - X) ** 2) / len(X))
                slope = (risks[0] - risks[1]) / 2e-6
                assert derivatives[layer][index] == pytest.approx(slope, abs=1e-7)


def test_the_autoencoder_beats_pca_on_a_curve(lecture):
    lost = lecture.share_lost
    by_pca, *by_networks = (lost(lecture.new_arc, X) for X in lecture.rebuilt.values())
    assert max(by_networks) < by_pca / 20
    for seed in range(1, 4):
        old, new = np.split(lecture.horseshoe(400, np.random.default_rng(seed)), 2)
        line, weights = PCA(1).fit(old), lecture.train(old, seed=seed)[-1]
        by_pca = lost(new, line.inverse_transform(line.transform(new)))
        assert lost(new, lecture.forward(new, *weights)[-1]) < by_pca / 10


def test_the_network_learns_the_linear_answer_first(lecture):
    level = lecture.losses[(lecture.moments >= 100) & (lecture.moments <= 200)]
    assert level == pytest.approx(lecture.pca_loss, rel=0.05)
    early = PCA().fit(lecture.stages[0]).explained_variance_
    assert early[1] < early[0] / 100 and early[0] < lecture.line.explained_variance_[0] / 10


def test_every_autoencoder_leaves_a_gap_in_the_ring(lecture):
    angles = np.linspace(0, 2 * np.pi, 2000)
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    for attempt in lecture.attempts:
        assert np.linalg.norm(circle - attempt.reconstruct(circle), axis=1).max() > 1


def test_the_answers_on_the_rings(lecture):
    rings, inner = lecture.rings, lecture.labels == 1

    def parting(kernel, count=5):
        Z = KernelPCA(count, kernel).fit_transform(rings)
        apart = (Z[inner].max(0) < Z[~inner].min(0)) | (Z[~inner].max(0) < Z[inner].min(0))
        return (np.flatnonzero(apart) + 1).tolist()

    found = [parting(Gaussian(sigma)) for sigma in (0.15, 0.5, 0.6, 0.8, 1, 1.2, 10)]
    assert found == [[], [], [1], [1], [1], [], [3]]
    assert lecture.success_rows == [(0.15, 0, 0, 0), (0.8, 17, 0, 0), (4, 0, 0, 20)]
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


def test_kernel_fisher_is_the_regularised_discriminant_of_the_mapped_patterns(lecture):
    np.testing.assert_allclose(
        lecture.our_z / lecture.our_z.std(), lecture.their_z / lecture.their_z.std(), atol=1e-9
    )
    P, y = lecture.quadratic_map(lecture.moons[:45]), lecture.side[:45]  # unequal classes
    within = sum(np.mean(y == c) * np.cov(P[y == c].T, bias=True) for c in (-1, 1))
    ridge = 0.1 * P.var(axis=0).sum() * np.eye(3)
    w = np.linalg.solve(within + ridge, P[y == 1].mean(axis=0) - P[y == -1].mean(axis=0))
    assert np.corrcoef(P @ w, lecture.kernel_fisher(P @ P.T, y, 0.1))[0, 1] > 1 - 1e-12


@pytest.mark.parametrize("split", range(2))
def test_the_claims_on_digits_hold_for_another_split(lecture, split):
    X, X_test, y, y_test = train_test_split(*lecture.digits, test_size=0.5, random_state=split)

    def error(name, count):
        if split == 0:
            return lecture.errors[name, count]
        return 1 - lecture.tuned(lecture.candidates(count)[name], X, y).score(X_test, y_test)

    two, nine = ({name: error(name, count) for name in lecture.methods} for count in (2, 9))
    assert two["kernel PCA"] == pytest.approx(two["PCA"], abs=0.03)
    assert max(two["kernel Fisher"], two["autoencoder"]) < min(two["PCA"], two["Fisher"]) - 0.05
    assert nine["PCA"] < min(nine["kernel PCA"], nine["autoencoder"]) + 0.01
    all_pixels = 1 - KNeighborsClassifier(5).fit(X, y).score(X_test, y_test)
    assert nine.pop("kernel Fisher") <= all_pixels < min(nine.values())
    assert np.sqrt(X.var(axis=0).sum()) == pytest.approx(35, abs=1)


def test_mds_is_pca_and_tsne_keeps_neighbours(lecture):
    by_pca = decomposition.PCA(2, svd_solver="full").fit_transform(lecture.some_digits)
    np.testing.assert_allclose(abs(lecture.by_mds), abs(by_pca), atol=1e-8)

    def beside_its_class(Z):
        nearest = cdist(Z, Z).argsort(axis=1)[:, 1]
        return np.mean(lecture.some_labels[nearest] == lecture.some_labels)

    assert beside_its_class(lecture.by_mds) < 0.7 and beside_its_class(lecture.by_tsne) > 0.95


def test_the_sheets_answers_on_paper(sheet):
    K, K_new = np.array([[1, 0.5], [0.5, 1]]), np.array([[0.7, 0.3], [0, 0]])
    peer = decomposition.KernelPCA(1, kernel="precomputed").fit(K)
    np.testing.assert_allclose(peer.eigenvalues_, [0.5])
    np.testing.assert_allclose(abs(peer.transform(K)), 0.5)
    np.testing.assert_allclose(abs(peer.transform(K_new)), [[0.4], [0]], atol=1e-12)
    centred = sheet.variables["centre_new"](K_new, K)
    np.testing.assert_allclose(centred, [[0.2, -0.2], [0, 0]], atol=1e-12)
    np.testing.assert_allclose(sheet.variables["distance_to_mean"](1, K_new, K), [0.75, 1.75])
    np.testing.assert_allclose(sheet.variables["novelty"](1, K_new, K, 1), [0.59, 1.75])


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_third_component_separates_new_rings(sheet, seed):
    new, Z = sheet.variables["project_rings"](seed)
    inner, outer = Z[new.y == 1], Z[new.y == -1]
    separates = (inner.min(axis=0) > outer.max(axis=0)) | (outer.min(axis=0) > inner.max(axis=0))
    assert separates.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("seed", "route"), list(enumerate(["by_your_function", "by_a_feature_map"] * 2))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, route):
    errors_of, plane = sheet.variables[route], sheet.variables["plane"]
    training, regions = sheet.variables["detect"](errors_of, seed)
    between = np.abs(np.linalg.norm(plane, axis=1) - 1) < 0.15
    linear, few, many = (accepted[between].mean() for accepted in regions)
    assert min(linear, few) > 0.8 and many < 0.5
    assert np.abs(errors_of(plane, training, Linear(), 2)).max() < 1e-9
    S = np.vstack([training, make_rings(1000, random_state=100 + seed).X])
    errors = errors_of(S, training, Gaussian(0.5), 30)
    assert np.mean(errors[200:] > np.quantile(errors[:200], 0.95)) > 0.05


ASSEMBLING = ["kernel_components", "novelty"]
