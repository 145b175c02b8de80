import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import discriminant_analysis

from patlab.datasets import load_breast_cancer, load_iris, load_wine
from patlab.learners import LinearDiscriminantAnalysis
from tests.contract import classifies_real_data, keeps_contract


def test_contract():
    keeps_contract(LinearDiscriminantAnalysis())
    classifies_real_data(LinearDiscriminantAnalysis(), {"priors": [None, [0.5, 0.5]]})


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_agrees_with_scikit_learn(load):
    X, y = load()
    ours = LinearDiscriminantAnalysis().fit(X, y)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    np.testing.assert_allclose(ours.covariance_, theirs.covariance_, rtol=1e-6)
    np.testing.assert_allclose(
        ours.decision_function(X).reshape(len(X), -1), X @ ours.coef_.T + ours.intercept_
    )


def test_priors_add_their_log_odds():
    X, y = [[0], [2], [4], [6]], [0, 0, 1, 1]
    model = LinearDiscriminantAnalysis(priors=[0.1, 0.9]).fit(X, y)
    assert model.decision_function([[3]]) == pytest.approx([np.log(9)])
    with pytest.raises(ValueError, match="sum to 1"):
        LinearDiscriminantAnalysis(priors=[1, 1]).fit(X, y)


def test_singular_scatter_keeps_the_direction_that_separates():
    X, y = [[0, 0], [0, 2], [1, 1], [1, 3]], [0, 0, 1, 1]
    model = LinearDiscriminantAnalysis().fit(X, y)
    assert model.coef_[0] / np.linalg.norm(model.coef_) == pytest.approx([1, 0], abs=1e-6)
    assert model.score(X, y) == 1


def test_constant_features_give_the_priors():
    model = LinearDiscriminantAnalysis().fit([[0.1]] * 4, [0, 1, 1, 1])
    assert model.predict_proba([[0.1], [5]]) == pytest.approx(np.tile([0.25, 0.75], (2, 1)))


@given(st.integers(0, 999))
def test_units_and_offsets_change_nothing(seed):
    X, y = load_iris()
    moved = (X + 1e6) * 10.0 ** np.random.default_rng(seed).integers(-9, 9, 4)
    expected = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    found = LinearDiscriminantAnalysis().fit(moved, y).predict_proba(moved)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_too_many_features_are_refused():
    with pytest.raises(ValueError, match="limit is 11,180 features"):
        LinearDiscriminantAnalysis().fit(np.zeros((2, 11_181)), [0, 1])
