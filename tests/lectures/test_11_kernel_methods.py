from math import comb, factorial

import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model, svm
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from patlab.datasets import make_moons, make_rings
from patlab.kernels import Gaussian
from patlab.learners import SVC, KNeighborsClassifier, ParzenClassifier


def test_primal_and_dual_agree_to_rounding(lecture):
    np.testing.assert_allclose(lecture.primal, lecture.dual, atol=1e-9)
    assert len(lecture.twin_gaps) == 3 and max(lecture.twin_gaps.values()) < 1e-10


def test_the_features_of_the_kernels(lecture):
    assert 11e6 < comb(64 + 5, 5) < 12e6
    x = np.array([[-0.7], [0.2], [1.1]])
    features = np.hstack([np.exp(-(x**2)) * (2**j / factorial(j)) ** 0.5 * x**j for j in range(30)])
    np.testing.assert_allclose(features @ features.T, lecture.gaussian(x, x, 1))
    gaussian, near = (np.linalg.eigvalsh(K).min() for K in lecture.similarities.values())
    assert gaussian > -1e-9 and near < -1


def test_the_perceptron_in_the_page_is_the_primal_one_on_explicit_features(lecture):
    values, vectors = np.linalg.eigh(lecture.K)
    features = vectors * np.sqrt(values.clip(0))
    peer = linear_model.Perceptron(max_iter=10, tol=None, shuffle=False).fit(features, lecture.y)
    f = lecture.K @ lecture.counts + lecture.bias
    np.testing.assert_allclose(f, peer.decision_function(features), atol=1e-8)
    assert np.count_nonzero(lecture.counts) < len(lecture.X) / 2


def test_the_ridge_curves_are_those_of_scikit_learn(lecture):
    for strength, curve in lecture.curves.items():
        peer = kernel_ridge.KernelRidge(alpha=strength, kernel="rbf", gamma=1)
        peer.fit(lecture.inputs, lecture.targets)
        np.testing.assert_allclose(curve, peer.predict(lecture.line), atol=1e-5)
    assert (np.abs(lecture.curves[1e-6][[0, -1]]) > 2.2).all()


@pytest.mark.parametrize("C", [0.1, 1, 100])
def test_the_smo_in_the_page_agrees_with_libsvm(lecture, C):
    X, y = make_moons(61, noise=0.3, random_state=2)
    X, y = np.vstack([X, X[:1]]), np.append(y, -y[0])  # one pattern with both labels
    K = lecture.gaussian(X, X, 1)
    alpha, b = lecture.smo(K, y, C)[-1]
    peer = svm.SVC(C=C, gamma=1, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(K @ alpha + b, peer.decision_function(X), atol=1e-3)


def test_the_svm_agrees_with_libsvm(lecture):
    theirs = lecture.libsvm.decision_function(lecture.X_test)
    np.testing.assert_allclose(lecture.svm_f, theirs, atol=1e-3)
    np.testing.assert_allclose(lecture.full.decision_function(lecture.X_test), theirs, atol=1e-3)
    assert set(lecture.full.support_) == set(lecture.libsvm.support_)
    assert np.ptp(lecture.ten_errors) < 0.002


def test_the_case_by_hand(lecture):
    K = lecture.two @ lecture.two.T
    _, (alpha, b) = lecture.smo(K, lecture.two_signs, 1)
    assert (alpha.tolist(), b) == ([-0.5, 0.5], -2)
    alpha, _ = lecture.smo(K, lecture.two_signs, 0.25)[-1]
    assert alpha @ lecture.two == 0.5
    assert lecture.objective.min() == pytest.approx(lecture.bound[lecture.allowed].max())


def test_the_soft_margin_and_the_three_kinds_of_pattern(lecture):
    assert np.linalg.norm(lecture.soft[0.3].coef_) < np.linalg.norm(lecture.soft[3].coef_)
    assert lecture.between.sum() == lecture.at_C.sum() == 2
    assert (lecture.yf[lecture.at_zero] > 1).all() and (lecture.yf[lecture.at_C] < 1).all()
    np.testing.assert_allclose(lecture.yf[lecture.between], 1, atol=1e-5)
    assert np.ptp(lecture.multipliers[lecture.between]) < 1e-9


def test_only_the_support_vectors_matter(lecture):
    f = lecture.reduced.decision_function(lecture.X_test)
    np.testing.assert_allclose(f, lecture.svm_f, atol=1e-4)
    assert lecture.kept.mean() < 0.25
    assert lecture.error(lecture.full) >= np.mean(np.sign(lecture.f_test) != lecture.y_test)


@pytest.mark.parametrize("seed", range(1, 9))
def test_on_other_samples_the_change_shrinks_with_the_tolerance(seed):
    X, y = make_moons(120, noise=0.25, random_state=seed)
    for tol in (1e-3, 1e-8):
        full = SVC(10, Gaussian(1), tol=tol).fit(X, y)
        reduced = SVC(10, Gaussian(1), tol=tol).fit(X[full.support_], y[full.support_])
        assert np.abs(full.decision_function(X) - reduced.decision_function(X)).max() < 20 * tol


def test_the_answers_on_potentials(lecture):
    widths = [0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 4.0]
    decisions = {s: np.sign(lecture.potentials(s)[2].sum(axis=1)) for s in widths}
    errors = {s: np.mean(decided != lecture.y_test) for s, decided in decisions.items()}
    assert min(errors, key=errors.get) == 0.3
    assert errors[4.0] == pytest.approx(lecture.error(lecture.straight), abs=0.01)
    nearest = KNeighborsClassifier(1).fit(lecture.X, lecture.y).predict(lecture.X_test)
    assert np.mean(decisions[0.1] == nearest) > 0.97


def test_the_answers_on_smo(lecture):
    runs = {C: np.array([alpha for alpha, _ in path]) for C, path in lecture.smo_runs.items()}
    for run in runs.values():
        assert len(run) <= 14 and np.count_nonzero(run[1]) == 2
        assert (np.diff([lecture.dual_objective(alpha) for alpha in run]) > 0).all()
    assert not runs[10][3][runs[10][1] != 0].any()
    soft, hard = runs[0.05][-1], runs[10][-1]
    assert np.count_nonzero(soft) > np.count_nonzero(hard)
    assert np.linalg.norm(soft @ lecture.points) < np.linalg.norm(hard @ lecture.points)


def test_the_answers_on_c_and_sigma(lecture):
    def fitted(C, sigma):
        return SVC(C, Gaussian(sigma)).fit(lecture.X, lecture.y)

    assert fitted(10, 0.1).score(lecture.X, lecture.y) == 1
    assert lecture.error(fitted(10, 0.1)) > 2 * lecture.error(fitted(1, 1))
    assert lecture.error(fitted(1000, 3)) < 0.1 < lecture.error(fitted(1, 3))
    np.testing.assert_allclose(fitted(0.01, 1).dual_coef_[0], 0.01 * lecture.y)
    assert len(lecture.widest.support_) == 2


def test_the_comparison_on_digits_holds_for_other_splits(lecture):
    assert lecture.n_used[3] < 300 and lecture.n_used[2] > 550
    assert lecture.tuned["kernel perceptron"].kernel.sigma < 0.5
    assert lecture.cv_errors[:, 0].min() > 0.2 and np.sum(lecture.cv_errors < 0.025) >= 6
    errors = [lecture.test_errors]
    for seed in range(1, 6):
        X, X_test, y, y_test = train_test_split(
            lecture.digits.X / 16, lecture.digits.y % 2, train_size=600, random_state=seed
        )
        models = [clone(model).fit(X, y) for model in lecture.tuned.values()]
        errors.append([1 - model.score(X_test, y_test) for model in models])
    linear, *others = np.transpose(errors)
    assert (3 * np.max(others, axis=0) < linear).all()
    assert np.max(others) < 0.025
    _, perceptron, gaussian, nearest = others
    assert np.ptp([perceptron, gaussian, nearest], axis=0).max() < 0.01
    narrow = ParzenClassifier(bandwidth=0.25).fit(lecture.seen, lecture.seen_odd)
    assert 1 - narrow.score(lecture.unseen, lecture.unseen_odd) < 0.6 * lecture.test_errors[1]


@pytest.mark.parametrize("sigma", [0.5, 2])
def test_the_sum_of_potentials_decides_as_parzen_windows_do(lecture, sigma):
    parzen = ParzenClassifier(bandwidth=sigma / np.sqrt(2)).fit(lecture.seen, lecture.seen_odd)
    f = lecture.gaussian(lecture.unseen, lecture.seen, sigma) @ (2 * lecture.seen_odd - 1)
    np.testing.assert_array_equal(parzen.predict(lecture.unseen), f > 0)


def test_with_the_narrowest_kernel_the_bias_often_decides(lecture):
    model = SVC(10, Gaussian(0.5)).fit(lecture.seen, lecture.seen_odd)
    potentials = model.decision_function(lecture.unseen) - model.intercept_
    assert np.mean(np.abs(potentials) < np.abs(model.intercept_)) > 0.3


def test_the_sheets_answers_on_paper(sheet):
    assert round(2 - 2 * Gaussian(3)([[0]], [[3]]).item(), 2) == 1.26
    x, y = np.array([1, 5, 2]), np.array([1, -1, -1])
    K, step = np.outer(x, x), sheet.variables["smo_step"]
    far, near = np.array([1, -1, 0]) / 8, step(K, y, np.zeros(3), 1)
    assert [y @ alpha - alpha @ K @ alpha / 2 for alpha in (far, near)] == [1 / 8, 3 / 2]
    assert near.tolist() == step(K, y, near, 1).tolist() == [1, 0, -1]
    assert (y - K @ near).tolist() == [2, 4, 1]


@pytest.mark.parametrize("seed", range(4))
def test_the_sheets_steps_train_the_svm_that_libsvm_finds(sheet, seed):
    X, y = make_rings(100, noise=0.25, random_state=seed)
    alpha, b, objectives = sheet.variables["train_svm"](X, y)
    kernel = sheet.variables["kernel"]
    libsvm = svm.SVC(C=sheet.variables["C"], gamma=kernel.sigma**-2, tol=1e-6).fit(X, y)
    np.testing.assert_allclose(kernel(X, X) @ alpha + b, libsvm.decision_function(X), atol=0.02)
    assert (np.diff(objectives) > -1e-9).all() and np.count_nonzero(alpha) < 50


@pytest.mark.parametrize(
    ("seed", "scores"), list(enumerate(["width_scores", "five_fold_scores", "five_fold_scores"]))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, scores):
    trial, scores = sheet.variables["trial"], sheet.variables[scores]
    training, left_out, new = map(np.array, trial(scores, seed).values())
    assert training[0] < 0.02 and new[training.argmin()] > 1.3 * new.min()
    assert all(0.7 < curve[end] < 1.4 for curve in (left_out, new) for end in (0, -1))
    assert training[-1] > 0.8 and new[left_out.argmin()] < 1.1 * new.min()
    weakly_regularised = trial(lambda *_: None, seed, penalty=1e-4)["new patients"]
    assert weakly_regularised[-1] < 1.1 * new.min()


def test_the_sheets_stand_in_is_no_answer(sheet):
    assert sheet.submit("width_scores", "width_scores = five_fold_scores")


ASSEMBLING = ["width_scores"]
