from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.parallel import ThreadingBackend
from mlxtend import feature_selection as mlxtend
from scipy import sparse
from sklearn import feature_selection
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from patlab import datasets, selection
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis
from patlab.selection import RFE, WrapperSelector, exhaustive_search, selection_stability
from tests.contract import keeps_contract

LDA = LinearDiscriminantAnalysis()
SEVEN = [
    exhaustive_search,
    selection.forward_search,
    selection.backward_search,
    selection.floating_search,
    selection.plus_l_minus_r_search,
    partial(selection.annealing_search, n_steps=8),
    partial(selection.genetic_search, population_size=4, n_generations=2),
]


def all_scores(learner, X, y, subsets, **options):
    """The wrapper's score of each subset, through a search that only asks for those."""
    scores = []

    def ask(score, n_features, size):
        scores.extend(map(score, subsets))
        return exhaustive_search(len, 1)

    WrapperSelector(learner, search=ask, **options).fit(X, y)
    return scores


def test_contracts():
    keeps_contract(WrapperSelector(LDA, cv=2))
    keeps_contract(RFE(LDA))


@pytest.mark.parametrize("search", SEVEN)
def test_every_search_works_inside_a_pipeline(search):
    X, y = datasets.make_blobs(60, [[0, 0, 0], [0, 4, 0]], random_state=0)
    learner = DecisionTreeClassifier()
    selector = WrapperSelector(learner, 2, search, cv=2, random_state=0)
    model = make_pipeline(StandardScaler(), selector, learner).fit(X[:40], y[:40])
    assert selector.support_[1] and model.score(X[40:], y[40:]) > 0.9


@pytest.mark.parametrize("search", SEVEN)
def test_a_seed_gives_the_same_result_for_any_number_of_workers(search):
    X, y = datasets.make_xor(40, 4, random_state=0)
    for learner in (ExtraTreeClassifier(), LDA):  # the first is random, and has no seed
        one, two = (
            WrapperSelector(learner, 2, search, 2, n_jobs, random_state=3).fit(X, y)
            for n_jobs in (1, 2)
        )
        assert (one.subset_, one.history_) == (two.subset_, two.history_)


@pytest.mark.parametrize("search", [SEVEN[1], SEVEN[5]])
def test_the_work_goes_to_the_backend_that_the_user_chose(search):
    class Counting(ThreadingBackend):
        calls = 0

        def configure(self, n_jobs=1, *arguments, **options):
            Counting.calls += n_jobs == 3
            return super().configure(n_jobs, *arguments, **options)

    with joblib.parallel_config(backend=Counting(nesting_level=0)):
        WrapperSelector(RidgeClassifier(), 1, search, 2, n_jobs=3).fit(*datasets.load_iris())
    assert Counting.calls


@pytest.mark.parametrize("forward", [True, False])
def test_sequential_searches_agree_with_mlxtend(forward, monkeypatch):
    # mlxtend compares versions as text, and so takes scikit-learn 1.10 to be older than 1.4.
    monkeypatch.setattr("mlxtend.feature_selection.utilities.sklearn_version", "1.9", raising=False)
    X, y = datasets.load_diabetes()
    X, search = X[:, :6], selection.forward_search if forward else selection.backward_search
    ours = WrapperSelector(Ridge(), 3, search, cv=2).fit(X, y)
    theirs = mlxtend.SequentialFeatureSelector(Ridge(), 3, forward, cv=2).fit(X, y)
    assert ours.best_by_size_.keys() == theirs.subsets_.keys()
    for size, best in theirs.subsets_.items():
        assert ours.best_by_size_[size] == (best["feature_idx"], pytest.approx(best["avg_score"]))


@pytest.mark.parametrize(
    "learner",
    [LDA, LinearDiscriminantAnalysis([0.7, 0.2, 0.1]), *map(KNeighborsClassifier, (1, 4, 15))],
)
@pytest.mark.parametrize("data", ["wine", "iris", "whole numbers"])
def test_the_shortcut_gives_the_scores_of_the_plain_route(learner, data, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = datasets.load_iris() if data == "iris" else datasets.load_wine()
    if data == "whole numbers":  # ties everywhere, a constant feature and a copied one
        X = rng.integers(0, 3, X.shape) + 10**9
        X[:, 0], X[:, 1] = 7, X[:, 2]
    n = X.shape[1]
    subsets = [tuple(np.sort(rng.permutation(n)[:k])) for k in (1, 2, 3, 4, 7, 10, 13)]
    plain = [cross_val_score(learner, X[:, s], y, cv=3).mean() for s in subsets]
    monkeypatch.setattr(type(learner), "fit", None)  # so the shortcut must have been used
    assert all_scores(learner, X, y, subsets, cv=3) == pytest.approx(plain, abs=1e-11)


def test_the_neighbours_shortcut_gives_the_same_scores_through_its_spatial_index():
    X, y = datasets.make_xor(2100, n_features=3, random_state=0)
    X[:, 2], learner = X[:, 2].round(1), KNeighborsClassifier(3)  # ties in the last feature
    subsets = [(0, 1), (2,), (0, 1, 2)]
    plain = [cross_val_score(learner, X[:, s], y, cv=2).mean() for s in subsets]
    assert all_scores(learner, X, y, subsets, cv=2) == pytest.approx(plain, abs=1e-11)


@pytest.mark.parametrize("learner", [LDA, KNeighborsClassifier()])
def test_the_shortcut_copes_with_a_fold_that_lacks_a_class(learner):
    X, y = datasets.load_iris()
    plain = cross_val_score(learner, X[:, [0, 2]], y, cv=KFold(2)).mean()
    assert all_scores(learner, X, y, [(0, 2)], cv=KFold(2)) == [pytest.approx(plain)]


@pytest.mark.parametrize("base", [LinearDiscriminantAnalysis, KNeighborsClassifier])
def test_a_subclass_is_not_answered_by_its_parents_shortcut(base):
    class Muddled(base):
        def fit(self, X, y):
            return super().fit(X, y[::-1])

    class Stubborn(base):
        def predict(self, X):
            return np.repeat(self.classes_[0], len(X))

    class Modest(base):
        def score(self, X, y):
            return 0.25

    X, y = datasets.load_iris()
    for learner in (Muddled(), Stubborn(), Modest()):
        plain = cross_val_score(learner, X[:, 2:], y).mean()
        assert plain < 0.5 and all_scores(learner, X, y, [(2, 3)]) == [pytest.approx(plain)]


def test_data_too_wide_for_the_shortcut_take_the_plain_route():
    X, y = datasets.make_trunk(20, 10_001, random_state=0)
    plain = cross_val_score(LDA, X[:, :2], y).mean()
    assert all_scores(LDA, X, y, [(0, 1)]) == [pytest.approx(plain)]


def test_scoring_groups_and_column_names():
    X, y = datasets.make_trunk(60, 3, random_state=0)
    options = {"cv": GroupKFold(3), "scoring": get_scorer("roc_auc")}
    table, groups = pd.DataFrame(X, columns=list("abc")), np.arange(60) // 4
    selector = WrapperSelector(LDA, 1, **options).fit(table, y, groups)
    plain = [cross_val_score(LDA, X[:, [j]], y, groups=groups, **options).mean() for j in range(3)]
    assert selector.score_ == pytest.approx(max(plain))
    assert selector.get_feature_names_out().tolist() == ["abc"[np.argmax(plain)]]


@pytest.mark.parametrize("selector", [WrapperSelector, RFE])
def test_gaps_and_sparse_matrices_reach_a_learner_that_takes_them(selector):
    X, y = datasets.make_blobs(60, [[0, 0, 0], [0, 4, 0]], random_state=0)
    kept = selector(RidgeClassifier(), 1).fit_transform(sparse.csr_array(X), y)
    np.testing.assert_array_equal(kept.toarray(), X[:, [1]])
    X[::7, 1] = np.nan
    kept = selector(make_pipeline(SimpleImputer(), LDA), 1).fit_transform(X, y)
    np.testing.assert_array_equal(kept, X[:, [1]])


def test_the_number_of_features_can_be_tuned():
    model = make_pipeline(WrapperSelector(LDA), LDA)
    search = GridSearchCV(model, {"wrapperselector__n_features_to_select": [1, 5]}, cv=2)
    assert search.fit(*datasets.load_wine()).best_estimator_[0].support_.sum() == 5


@pytest.mark.parametrize(
    "selector, cause",
    [
        (WrapperSelector(LDA, 5), "n_features_to_select.*1 to 4"),
        (WrapperSelector(LDA, search="forward"), "search must be a function"),
        (WrapperSelector(LDA, scoring="roc_auc"), "get_scorer"),
        (WrapperSelector(LDA, n_jobs=0), "n_jobs"),
        (WrapperSelector(KNeighborsClassifier(500)), "only 120 training patterns"),
        (RFE(LDA, 0), "n_features_to_select"),
        (RFE(KNeighborsClassifier()), "has neither"),
        (RFE(make_pipeline(PCA(2), LDA)), "2 weights for 4 features"),
    ],
)
def test_impossible_requests_are_named(selector, cause):
    with pytest.raises(ValueError, match=cause):
        selector.fit(*datasets.load_iris())


@pytest.mark.parametrize("learner", [LDA, RidgeClassifier(), ExtraTreeClassifier(random_state=0)])
@pytest.mark.parametrize("size, step", [(None, 1), (3, 4), (13, 1)])
def test_recursive_elimination_agrees_with_scikit_learn(learner, size, step):
    X, y = datasets.load_wine()
    X = StandardScaler().fit_transform(X)
    theirs = feature_selection.RFE(learner, n_features_to_select=size, step=step).fit(X, y)
    np.testing.assert_array_equal(RFE(learner, size, step).fit(X, y).ranking_, theirs.ranking_)


def test_stability_is_the_mean_overlap_corrected_for_chance():
    X, y = datasets.make_trunk(40, 12, random_state=0)
    found = selection_stability(RFE(LDA, 4, step=4), X, y, n_resamples=8, random_state=0)
    overlaps = (found.supports @ found.supports.T.astype(int))[np.triu_indices(8, 1)]
    assert found.agreement == pytest.approx((overlaps.mean() - 16 / 12) / (4 - 16 / 12))
    assert found.frequencies.sum() == pytest.approx(4) and 0 < found.agreement < 1


def test_stability_is_reproducible_with_a_random_selector_and_any_workers():
    X, y = datasets.make_trunk(40, 6, random_state=0)
    selector = WrapperSelector(LDA, 2, SEVEN[5])
    one, two = (
        selection_stability(selector, X, y, n_resamples=4, random_state=1, n_jobs=n) for n in (1, 2)
    )
    np.testing.assert_array_equal(one.supports, two.supports)


def test_stability_takes_a_regression_and_refuses_what_is_undefined():
    X, y = datasets.load_diabetes()
    assert selection_stability(RFE(Ridge(), 3, 7), X, y, n_resamples=3).supports.shape == (3, 10)
    for selector, options, cause in [
        (RFE(Ridge(), 10), {"n_resamples": 2}, "kept all"),
        (RFE(Ridge()), {"fraction": 1}, "fraction"),
        (RFE(Ridge()), {"n_resamples": 1}, "n_resamples"),
        (Ridge(), {}, "not a selector"),
    ]:
        with pytest.raises(ValueError, match=cause):
            selection_stability(selector, X, y, **options)
