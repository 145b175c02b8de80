import numpy as np
import pytest
from scipy.stats import kurtosis
from sklearn import decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from patlab.reduction import PCA, FastICA, FisherDiscriminant
from patlab.selection import FilterSelector, mutual_information


def test_the_variance_ratios_of_iris(lecture):
    for shares in (lecture.iris_shares, lecture.iris_pca.explained_variance_ratio_):
        assert shares.round(4).tolist() == [0.9246, 0.0531, 0.0171, 0.0052]
    np.testing.assert_allclose(
        abs(lecture.iris_components), abs(lecture.iris_pca.transform(lecture.iris))
    )


def test_the_methods_in_the_page_agree_with_scikit_learn(lecture):
    variances, W = lecture.pca(lecture.wine)
    peer = decomposition.PCA(svd_solver="full").fit(lecture.wine)
    np.testing.assert_allclose(variances, peer.explained_variance_)
    np.testing.assert_allclose(abs(W), abs(peer.components_), atol=1e-9)
    np.testing.assert_allclose(lecture.singular_values**2 / 149, lecture.iris_variances)
    np.testing.assert_allclose(np.cov(lecture.whitened.T), np.eye(2), atol=1e-12)

    w = LinearDiscriminantAnalysis().fit(lecture.fish, lecture.species).coef_[0]
    assert lecture.w_fisher == pytest.approx(w / np.linalg.norm(w))
    ratios = [lecture.fisher_ratio(z, lecture.variety) for z in lecture.theirs["wine: Fisher"].T]
    assert lecture.wine_ratios == pytest.approx(ratios + [0] * 11, abs=1e-9)
    np.testing.assert_allclose(
        lecture.within + lecture.between, np.cov(lecture.wine.T, bias=True), atol=1e-12
    )
    for name, Z in lecture.theirs.items():
        assert lecture.likeness(lecture.views[name], Z).min() > 0.9995

    found = decomposition.FastICA(fun="cube", random_state=0).fit_transform(lecture.heard)
    for seed in range(5):
        W = lecture.fast_ica(lecture.white_heard, np.random.default_rng(seed))
        assert lecture.likeness(found, lecture.white_heard @ W.T).min() > 0.999


def test_the_cases_by_hand(lecture):
    assert lecture.fisher_ratio(np.array([1, 3, 5, 7]), np.array([0, 0, 1, 1])) == 4
    five = np.array([[2, 2], [-2, -2], [1, -1], [-1, 1], [0, 0]])
    variances, W = lecture.pca(five)
    np.testing.assert_allclose(np.cov(five.T), lecture.example)
    assert variances == pytest.approx([4, 1])
    np.testing.assert_allclose(abs(W @ lecture.example_axes.T), np.eye(2), atol=1e-12)
    assert np.sum((five - five @ W[:1].T @ W[:1]) ** 2) == pytest.approx(4)
    assert np.linalg.svd(five)[1] == pytest.approx([4, 2])

    one_class = five * np.sqrt(5 / 4)  # the same covariance, when we divide by m
    X, y = np.vstack([one_class - [2, 0], one_class + [2, 0]]), np.repeat([1, 2], 5)
    w = np.linalg.solve(lecture.scatter_matrices(X, y)[0], [4, 0])
    assert w == pytest.approx([2.5, -1.5])
    assert [(X @ w)[y == 2].mean(), (X @ w)[y == 2].var()] == pytest.approx([5, 10])
    assert [lecture.fisher_ratio(z, y) for z in (X[:, 0], X @ w)] == pytest.approx([1.6, 2.5])


def test_the_update_of_fastica_cubes_the_weights(lecture):
    S = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])  # exactly independent
    assert [kurtosis(S[:, 0]), kurtosis(S.sum(axis=1))] == pytest.approx([-2, -1])
    c = np.array([0.8, 0.6])
    assert S.T @ (S @ c) ** 3 / 4 - 3 * c == pytest.approx(-2 * c**3)
    steps = [c**power / np.linalg.norm(c**power) for power in (3, 9, 27)]
    assert steps[0].round(2).tolist() == [0.92, 0.39]
    assert steps[1].round(3).tolist() == [0.997, 0.075]
    assert steps[2].round(4).tolist() == [1, 0.0004]


def test_pca_loses_the_classes_where_fisher_keeps_them(lecture):
    (_, most, _, pca_error), (_, little, _, fisher_error) = lecture.gate_rows
    assert pca_error > 0.4 and fisher_error < 0.02
    assert round(most / (most + little), 2) == 0.95
    model = FisherDiscriminant().fit(lecture.fish, lecture.species)
    assert model.components_[0] == pytest.approx(lecture.rivals["Fisher"])
    for seed in range(10):
        X, y = lecture.catch(200, np.random.default_rng(seed))
        assert lecture.fisher_ratio(PCA(1).fit_transform(X), y) < 0.15
        assert lecture.fisher_ratio(FisherDiscriminant().fit_transform(X, y), y) > 4


def test_ica_recovers_sources_where_pca_does_not(lecture):
    for (_, *by_pca), *by_ica in (lecture.signal_rows, lecture.photo_rows):
        assert max(by_pca) < 0.9 and min(min(row[1:]) for row in by_ica) > 0.95
    assert lecture.likeness(lecture.sources, lecture.signals["ICA"]).min() > 0.95
    for sources, mixed in [(lecture.sources, lecture.heard), (lecture.photos, lecture.exposures)]:
        for seed in range(1, 9):
            found = FastICA(random_state=seed).fit_transform(mixed)
            assert lecture.likeness(sources, found).min() > 0.95


def test_ica_fails_on_four_gaussian_sources(lecture):
    recovery = lecture.recovery
    assert max(recovery["Gaussian"]) < 0.95 < min(recovery["flat"] + recovery["peaked"])


def test_the_answers_to_the_explorers(lecture):
    assert (lecture.spreads.argmax(), lecture.ratios.argmax()) == (34, 120)
    assert lecture.ratios[[114, 126]].max() < lecture.ratios.max() / 2 < lecture.ratios[115]
    assert lecture.shares_kept[20] < 0.9 < lecture.shares_kept[21]
    assert np.argmin(lecture.pixel_errors(4)) == 14

    for angle in (20, 50, 90, 135):
        A = np.array([lecture.direction(0), 0.8 * lecture.direction(angle)])
        for kind, recordings in lecture.pairs.items():
            fits = [lecture.quiet_ica(S @ A) for S in recordings]
            worst = min(
                lecture.likeness(S, fit.transform(S @ A)).min() for S, fit in zip(recordings, fits)
            )
            assert worst < 0.9 if kind == "Gaussian" else worst > 0.99


def test_the_claims_in_the_prose(lecture):
    assert lecture.lost == pytest.approx(lecture.digit_pca.explained_variance_[10:].sum())
    assert lecture.fooled.score(lecture.new_noise, lecture.variety) < 0.45
    real = FisherDiscriminant().fit(lecture.wine, lecture.variety).fisher_ratios_
    for seed in range(5):
        noise = np.random.default_rng(seed).normal(size=lecture.pure_noise.shape)
        assert (FisherDiscriminant().fit(noise, lecture.variety).fisher_ratios_ > real).all()


def test_the_claims_on_digits(lecture):
    pixels, plain, white, fisher = map(np.array, lecture.test_errors.values())
    assert (fisher[:4] < np.minimum(plain, white)[:4]).all() and (plain < pixels / 1.5)[:6].all()
    assert plain[5:] == pytest.approx(lecture.all_pixels, abs=0.003)


@pytest.mark.parametrize("split", range(3, 6))
def test_the_claims_on_digits_hold_for_other_splits(lecture, split):
    def error(reducer):
        return lecture.digit_error(reducer, split)

    for q in (3, 4):
        pixels = FilterSelector(mutual_information, q)
        assert error(FisherDiscriminant(q)) < error(PCA(q)) < error(pixels)
    assert error(PCA(20)) == pytest.approx(error("passthrough"), abs=0.01)
    assert error(PCA(45, whiten=True)) > error(PCA(45)) + 0.015


def test_the_sheets_answers_on_paper(sheet):
    covariance = np.array([[5, 2], [2, 2]])
    square = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1], [0, 0]])  # its covariance is I
    X = square @ np.linalg.cholesky(covariance).T + [1, 2]
    peer = decomposition.PCA().fit(X)
    np.testing.assert_allclose(peer.explained_variance_, [6, 1])
    np.testing.assert_allclose(peer.transform([[4, 6]]) ** 2, [[20, 5]])
    np.testing.assert_allclose(sheet.variables["pca_rebuild"](X, np.array([[4, 6]]), 0.8), [[5, 4]])

    classes = np.array([[[0, 0], [2, 2]], [[3, 0], [5, 2]]])
    np.testing.assert_allclose(sum(np.cov(c.T, bias=True) for c in classes) / 2, np.ones((2, 2)))
    assert (classes @ [1, -1]).tolist() == [[0, 0], [3, 3]]
    classes = np.random.default_rng(0).normal(size=(2, 4, 10))
    assert np.linalg.matrix_rank(sum(np.cov(c.T) for c in classes), tol=1e-9) == 8 - 2


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_pca_reconstructs_new_digits(sheet, seed):
    new, rebuilt = sheet.variables["rebuild_digits"](seed)
    X, y = sheet.variables["digits"][new], sheet.variables["numerals"][new]
    close, blurred, as_threes = rebuilt.values()
    kept = [np.linalg.matrix_rank(R - R.mean(axis=0), tol=1e-6) for R in (close, blurred)]
    assert abs(kept[0] - 21) <= 1 and abs(kept[1] - 5) <= 1
    lost = [np.sum((X - R) ** 2, axis=1) / X.var(axis=0).sum() for R in rebuilt.values()]
    assert lost[0].mean() < 0.12 and lost[1].mean() > 0.4
    assert lost[2][y == 3].mean() < 0.15 < 0.4 < lost[2][y != 3].mean()
    before, after = (np.linalg.norm(R - X[y == 3].mean(axis=0), axis=1) for R in (X, as_threes))
    assert after[y != 3].mean() < 0.85 * before[y != 3].mean()


@pytest.mark.parametrize(
    ("seed", "project"), list(enumerate(["by_your_function", "by_the_package"] * 2))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, project):
    training, test = sheet.variables["error_curves"](sheet.variables[project], seed)
    assert 4 <= sheet.variables["sizes"][test.argmin()] <= 16
    assert min(test[0], test[-1]) > 1.5 * test.min() and test[2:6].max() < test.min() + 2
    assert training[0] > 4 and training[-1] == 0


ASSEMBLING = ["pca_rebuild"]
