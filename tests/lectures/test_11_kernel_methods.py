import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from patlab.datasets import make_moons
from patlab.kernels import Gaussian
from patlab.learners import SVC, KNeighborsClassifier


def test_primal_and_dual_agree_to_rounding(lecture):
    np.testing.assert_allclose(lecture.primal, lecture.dual, atol=1e-9)
    assert len(lecture.twin_gaps) == 3 and max(lecture.twin_gaps.values()) < 1e-10


def test_the_svm_agrees_with_libsvm(lecture):
    assert lecture.libsvm_gap < 1e-3
    assert set(lecture.ours.support_) == set(lecture.theirs.support_)
    assert np.ptp(lecture.ten_errors) < 0.002


def test_only_the_support_vectors_matter(lecture):
    assert lecture.changes["support vectors only"] < 0.005
    assert lecture.changes["all but the support vectors"] > 1
    assert lecture.supports.mean() < 0.25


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
    runs = {C: lecture.smo_run(C) for C in (0.05, 0.5, 10)}
    assert max(map(len, runs.values())) <= 10
    assert all(np.count_nonzero(run[1].alpha) == 2 for run in runs.values())
    charged = np.array([step.alpha != 0 for step in runs[10]])
    assert (charged[:-1] & ~charged[1:]).any()
    assert any(np.diff([step.violation for step in run]).max() > 0 for run in runs.values())
    soft, hard = runs[0.05][-1].alpha, runs[10][-1].alpha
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
    assert len(lecture.perceptron.support_) < len(lecture.X) / 2


def test_the_order_of_the_methods_on_digits_holds_for_other_splits(lecture):
    assert (np.diff(lecture.test_errors) < 0).all() and np.argmin(lecture.n_charged) == 2
    scores = []
    for seed in range(1, 9):
        X, X_test, y, y_test = train_test_split(
            lecture.digits.X / 16, lecture.digits.y % 2, train_size=600, random_state=seed
        )
        scores.append([clone(m).fit(X, y).score(X_test, y_test) for m in lecture.tuned.values()])
    linear, hebb, perceptron, gaussian = np.transpose(scores)
    assert np.mean(linear < hebb) > 0.5
    assert (np.maximum(linear, hebb) < perceptron).all() and (perceptron < gaussian).all()


def test_the_experiment_supports_the_model_answer(sheet):
    training, left_out, new = map(np.array, sheet.variables["curves"].values())
    assert training[0] < 0.02 and new[training.argmin()] > 1.3 * new.min()
    assert all(0.8 < curve[end] < 1.3 for curve in (left_out, new) for end in (0, -1))
    assert new[left_out.argmin()] < 1.05 * new.min() < 0.7


MISTAKES = {
    "quadratic_form": [
        ("def quadratic_form(X, a): return np.outer(a @ X, a @ X)", "summed the patterns first"),
        ("alpha[:, None]", "alpha[:, None] ** 2", "squared too"),
        ("def quadratic_form(X, a): return X @ np.diag(a) @ X.T", "patterns with patterns"),
    ],
    "margin": [
        ("np.sqrt(", "(", "squared length"),
        ("alpha @ K @ alpha", "alpha @ alpha", "length of α"),
        ("y * (K @ alpha + b)", "abs(K @ alpha + b)", "wrong side"),
        (" + b", "", "bias b is missing"),
        ("return", "alpha = alpha * y; return", "signs already"),
    ],
    "duality_gap": [
        ("np.maximum(0, ", "(", "not a negative one"),
        ("y @ alpha", "alpha.sum()", "sum to zero"),
        ("losses.sum()", "losses.mean()", "not averaged"),
        ("alpha - half_square", "alpha + half_square", "does not cancel"),
    ],
    "left_out_errors": [
        ("inverse @ y / inverse.diagonal()", "y - K @ inverse @ y", "trained on all"),
        (
            "inverse @ y / inverse.diagonal()",
            "y - np.triu(K, 1) @ inverse @ y - np.tril(K, -1) @ inverse @ y",
            "dropped a charge",
        ),
        (" * np.eye(len(K))", "", "diagonal only"),
    ],
    "width_scores": [
        ("np.mean(", "np.sum(", "Take their mean"),
        ("sigma**2", "(2 * sigma**2)", "not by 2σ²"),
        ("np.mean(np.square(errors), axis=1)", "np.mean(errors, axis=1) ** 2", "error first"),
        ("sigma**2", "sigma", "square of σ"),
    ],
}

OTHER_METHODS = {
    "quadratic_form": (
        "def quadratic_form(X, alpha): return sum(a * np.outer(x, x) for a, x in zip(alpha, X))"
    ),
    "margin": """
def margin(K, y, alpha, b):
    length = np.sum(np.outer(alpha, alpha) * K) ** 0.5
    return min(label * (row @ alpha + b) / length for row, label in zip(K, y))
""",
    "duality_gap": """
def duality_gap(K, y, alpha, b, C):
    f = K @ alpha + b
    return alpha @ (f - y) + C * (1 - y * f).clip(0).sum()
""",
    "left_out_errors": """
def left_out_errors(K, y, penalty):
    errors = []
    for i in range(len(y)):
        rest = np.delete(np.arange(len(y)), i)
        A = K[np.ix_(rest, rest)] + penalty * np.eye(len(rest))
        errors.append(y[i] - K[i, rest] @ np.linalg.solve(A, y[rest]))
    return errors
""",
    "width_scores": """
from patlab.kernels import Gaussian
def width_scores(X, y, sigmas, penalty):
    return [np.mean(left_out_errors(Gaussian(s)(X, X), y, penalty) ** 2) for s in sigmas]
""",
}

ASSEMBLING = ["width_scores"]
