"""Naive Bayes, the quadratic discriminant, a mixture for each class, and Parzen windows."""

import tracemalloc

import numpy as np
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import discriminant_analysis, mixture, naive_bayes, neighbors
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from patlab.datasets import load_digits, load_iris, load_wine, make_blobs, make_moons
from patlab.learners import (
    BernoulliNB,
    GaussianMixtureClassifier,
    GaussianNB,
    KNeighborsClassifier,
    ParzenClassifier,
    QuadraticDiscriminantAnalysis,
)
from tests.contract import classifies_real_data, keeps_contract

NAIVE = [GaussianNB(), BernoulliNB()]
UNIT_FREE = [
    GaussianNB(),
    QuadraticDiscriminantAnalysis(),
    GaussianMixtureClassifier(random_state=0),
]
CONTINUOUS = [*UNIT_FREE, ParzenClassifier()]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def close(found, expected, atol=1e-8):
    np.testing.assert_allclose(found, expected, atol=atol)


@pytest.mark.parametrize(
    ("model", "grid", "floor"),
    [
        (GaussianNB(), {"var_smoothing": [0, 0.1]}, 0.88),
        (BernoulliNB(), {"alpha": [0.1, 1]}, 0.7),  # one bit a feature is little for iris
        (QuadraticDiscriminantAnalysis(), {"reg_param": [0, 0.5]}, 0.94),
        (GaussianMixtureClassifier(random_state=0), {"n_components": [1, 2]}, 0.92),
        (ParzenClassifier(), {"bandwidth": [0.3, 1]}, 0.9),
    ],
)
def test_contract(model, grid, floor):
    keeps_contract(model)
    classifies_real_data(model, grid, floor)


@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (GaussianNB(var_smoothing=0.2), naive_bayes.GaussianNB(var_smoothing=0.2)),
        (GaussianNB([0.7, 0.2, 0.1], 0), naive_bayes.GaussianNB(priors=[0.7, 0.2, 0.1])),
        (BernoulliNB(0.5, 0.3), naive_bayes.BernoulliNB(alpha=0.5, binarize=0.3)),
        pytest.param(
            QuadraticDiscriminantAnalysis(reg_param=0.2),
            discriminant_analysis.QuadraticDiscriminantAnalysis(reg_param=0.2),
            marks=pytest.mark.skipif(sklearn.__version__ == "1.9.0", reason="it divides by m - 1"),
        ),
    ],
)
def test_agrees_with_scikit_learn(load, ours, theirs):
    X, y = load()
    X = scale(X)
    close(ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X))
    for name in {"theta_", "var_", "feature_log_prob_", "means_"} & vars(theirs).keys():
        close(getattr(ours, name), getattr(theirs, name))


def test_the_quadratic_discriminant_uses_the_sample_gaussians():
    X, y = load_wine()
    model = QuadraticDiscriminantAnalysis(reg_param=0).fit(X[:, :4], y)
    groups = [X[y == label, :4] for label in model.classes_]
    close(model.covariance_, [np.cov(group.T, bias=True) for group in groups], 1e-6)
    joint = [
        multivariate_normal(g.mean(axis=0), np.cov(g.T, bias=True)).logpdf(X[:, :4])
        + np.log(len(g))
        for g in groups
    ]
    close(model.predict_proba(X[:, :4]), softmax(joint, axis=0).T, 1e-6)


def test_parzen_agrees_with_kernel_density_estimates():
    X, y = load_iris()
    X, y = X[20:], y[20:]
    joint = [
        neighbors.KernelDensity(bandwidth=0.7).fit(X[y == c]).score_samples(X) + np.log(sum(y == c))
        for c in np.unique(y)
    ]
    close(ParzenClassifier(0.7).fit(X, y).predict_proba(X), softmax(joint, axis=0).T, 1e-6)


def test_a_narrow_window_is_the_nearest_neighbour_even_far_from_the_data():
    X, y = make_moons(60, noise=0.4, random_state=0)
    queries = np.random.default_rng(0).normal(0, 30, (200, 2))
    expected = KNeighborsClassifier(1).fit(X, y).predict(queries)
    assert np.array_equal(ParzenClassifier(1e-4).fit(X, y).predict(queries), expected)


def test_mixtures_agree_with_scikit_learn_where_the_clumps_are_plain():
    X, clump = make_blobs(200, [[0, 0], [2, 0], [0, 8], [2, 9]], random_state=0)
    X, y = scale(X), clump % 2
    theirs = mixture.GaussianMixture(2, reg_covar=0.03, random_state=0)
    joint = [theirs.fit(X[y == c]).score_samples(X) for c in (0, 1)]
    ours = GaussianMixtureClassifier(random_state=0).fit(X, y)
    close(ours.decision_function(X), joint[1] - joint[0], 1e-4)


def test_one_component_is_the_quadratic_discriminant():
    X, y = load_iris()
    one = GaussianMixtureClassifier(1, reg_covar=1e-9).fit(X, y)
    quadratic = QuadraticDiscriminantAnalysis(reg_param=0).fit(X, y)
    close(one.predict_proba(X), quadratic.predict_proba(X), 1e-6)


def test_em_warns_at_its_cap():
    with pytest.warns(ConvergenceWarning, match="EM"):
        GaussianMixtureClassifier(3, reg_covar=1e-6, max_iter=1, random_state=0).fit(*load_iris())


@each([*CONTINUOUS, BernoulliNB()])
def test_priors_add_their_log_odds(model):
    X, y = make_moons(40, noise=0.3, random_state=0)
    name = "class_prior" if isinstance(model, BernoulliNB) else "priors"
    tilted = clone(model).set_params(**{name: [0.1, 0.9]}).fit(X, y)
    close(tilted.decision_function(X) - clone(model).fit(X, y).decision_function(X), np.log(9))
    with pytest.raises(ValueError, match="sum to 1"):
        tilted.set_params(**{name: [1, 1]}).fit(X, y)


@each([*CONTINUOUS, GaussianNB(var_smoothing=0)])
@pytest.mark.parametrize("value", [3, 0.1, 0, 1.7e9])
def test_zero_variance_gives_the_priors(model, value):
    model = clone(model).fit([[value]] * 4, [0, 1, 1, 1])
    close(model.predict_proba([[value], [value + 5]]), [[0.25, 0.75]] * 2)


@each(CONTINUOUS)
def test_a_constant_feature_changes_nothing(model):
    X, y = load_iris()
    padded = clone(model).fit(np.insert(X, 1, 0.1, axis=1), y)
    close(padded.predict_proba(np.insert(X, 1, 7, axis=1)), clone(model).fit(X, y).predict_proba(X))


@each([*CONTINUOUS, GaussianNB(var_smoothing=0), QuadraticDiscriminantAnalysis(reg_param=0)])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [0, 2], [1, 1], [1, 3]], [0, 0, 1, 1]),  # singular scatter
        ([[1.7e9], [1.7e9 + 1]], [0, 1]),  # close values, and classes of one pattern
        ([[1e-9], [3e-9]], [0, 1]),
        ([[2], [2], [2], [7], [7]], [0, 0, 0, 1, 1]),  # too few distinct points
        (np.random.default_rng(0).normal(size=(6, 40)), [0, 1, 2] * 2),  # deficient rank
    ],
)
def test_degenerate_classes_are_told_apart(model, X, y):
    if isinstance(model, ParzenClassifier) and len(y) == 4:
        model = ParzenClassifier(0.3)
    model = clone(model).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    assert model.score(X, y) == 1


@each(UNIT_FREE)
@settings(max_examples=8)
@given(seed=st.integers(0, 999))
def test_units_and_offsets_change_nothing(model, seed):
    X, y = load_wine()
    moved = (X + 1e6) * 10.0 ** np.random.default_rng(seed).integers(-9, 9, X.shape[1])
    expected = clone(model).fit(X, y).predict_proba(X)
    close(clone(model).fit(moved, y).predict_proba(moved), expected, 1e-6)


@given(st.integers(0, 999))
def test_parzen_ignores_offsets_rotations_and_a_common_unit(seed):
    (X, y), rng = load_wine(), np.random.default_rng(seed)
    X = scale(X)
    moved = (X @ np.linalg.qr(rng.normal(size=(13, 13)))[0] + 1e6) * 10.0 ** rng.integers(-9, 9)
    expected = ParzenClassifier().fit(X, y).predict_proba(X)
    close(ParzenClassifier().fit(moved, y).predict_proba(moved), expected, 1e-6)


def test_a_word_never_seen_in_a_class_does_not_veto_it():
    X, y = [[1, 1, 1, 0]] * 5 + [[0, 0, 0, 1]] * 5, [1] * 5 + [-1] * 5
    assert BernoulliNB().fit(X, y).predict([[1, 1, 1, 1]]) == [1]
    assert np.isfinite(BernoulliNB(alpha=1e-30).fit(X, y).decision_function(X)).all()


@each(NAIVE)
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix])
def test_sparse_input_gives_the_dense_answer(model, form):
    X, y = load_digits()
    X, y = np.column_stack([X, X[:, 20] + 1.7e9])[:300], y[:300]
    expected = clone(model).fit(X, y).predict_proba(X)
    close(clone(model).fit(form(X), y).predict_proba(form(X)), expected)


@each(NAIVE)
def test_sparse_input_is_never_made_dense(model):
    X = sparse.eye_array(2000, 50_000, format="csr")  # 800 MB if dense
    tracemalloc.start()
    accuracy = clone(model).fit(X, np.arange(2000) % 2).score(X, np.arange(2000) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy == 1 and peak < 20e6


@each([GaussianNB(), GaussianNB([0.2, 0.3, 0.5]), BernoulliNB(binarize=1e6 + 3)])
def test_batches_give_the_same_model_as_one_fit(model):
    X, y = load_iris()
    X, online = X + 1e6, clone(model)
    online.partial_fit(X[:1], y[:1], classes=np.unique(y))
    close(online.predict_proba(X[-2:]), [[1, 0, 0]] * 2)  # no other class has been seen
    for batch in np.array_split(np.arange(1, 150), 7):
        online.partial_fit(X[batch], y[batch])
    expected = clone(model).fit(X, y).predict_proba(X)
    close(online.predict_proba(X), expected)
    close(online.fit(X, y).predict_proba(X), expected)


def test_a_refused_batch_is_not_counted():
    model = GaussianNB(priors=[1, 1])
    with pytest.raises(ValueError, match="priors"):
        model.partial_fit([[0], [1]], [0, 1], classes=[0, 1])
    model.set_params(priors=None).partial_fit([[0], [1]], [0, 1])
    assert model.class_count_.tolist() == [1, 1]


@each(NAIVE)
def test_bad_batches_are_refused(model):
    model = clone(model)
    with pytest.raises(ValueError, match="needs classes"):
        model.partial_fit([[0]], ["a"])
    model.partial_fit([[0]], ["a"], classes=["b", "a"])
    with pytest.raises(ValueError, match="'c', which is not in classes"):
        model.partial_fit([[0]], ["c"])
    with pytest.raises(ValueError, match="in the first call"):
        model.partial_fit([[0]], ["a"], classes=["a", "c"])
    with pytest.raises(ValueError, match="2 features"):
        model.partial_fit([[0, 1]], ["a"])
    assert model.class_count_.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (GaussianNB(var_smoothing=-1), "var_smoothing"),
        (BernoulliNB(alpha=0), "alpha"),
        (BernoulliNB(binarize=-1), "binarize"),
        (QuadraticDiscriminantAnalysis(reg_param=2), "reg_param"),
        (ParzenClassifier(0), "bandwidth"),
        (GaussianMixtureClassifier(0), "n_components"),
        (GaussianMixtureClassifier(covariance_type="round"), "covariance_type"),
    ],
)
def test_impossible_parameters_are_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*load_iris())


@each([QuadraticDiscriminantAnalysis(), GaussianMixtureClassifier()])
def test_too_many_features_are_refused(model):
    with pytest.raises(ValueError, match="limit is .* features"):
        model.fit(np.eye(4, 9000), [0, 1, 2, 3])


def test_parzen_predicts_in_blocks():
    model = ParzenClassifier().fit(*make_moons(1000, random_state=0))
    tracemalloc.start()
    model.predict(np.zeros((10_000, 2)))  # 40 MB for each class, if done at once
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
