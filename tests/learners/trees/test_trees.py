import copy
import pickle
import re
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import stats
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_class_weight_classifiers

from patlab.datasets import (
    load_breast_cancer,
    load_digits,
    load_iris,
    load_penguins,
    load_wine,
    make_blobs,
    make_moons,
)
from patlab.learners import (
    AdaBoostClassifier,
    C45Classifier,
    DecisionTreeClassifier,
    KNeighborsClassifier,
    RandomForestClassifier,
)
from patlab.learners._trees.gain_ratio import Split, all_splits, choose_split
from patlab.learners._trees.pruning import pessimistic_errors
from patlab.plots import plot_tree
from tests.contract import classifies_real_data, keeps_contract

TREES = [DecisionTreeClassifier(), C45Classifier(min_samples_leaf=1)]
ALL = [*TREES, RandomForestClassifier(5, random_state=0), AdaBoostClassifier(n_estimators=5)]


def name(model):
    return type(model).__name__


PURE_LEAVES = {
    "check_class_weight_classifiers": "A model that fits every training pattern does so whatever "
    "the weights. scikit-learn's own trees pass only because the check restrains their growth."
}


@pytest.mark.parametrize(("model", "waived"), [*zip(ALL, [PURE_LEAVES, None, None, PURE_LEAVES])])
def test_contract(model, waived):
    keeps_contract(model, waived)


def test_a_pruned_tree_passes_the_check_of_class_weights():
    check_class_weight_classifiers("tree", DecisionTreeClassifier(ccp_alpha=0.001))


@pytest.mark.parametrize(
    ("model", "grid", "floor"),
    [
        (DecisionTreeClassifier(), {"ccp_alpha": [0, 0.01]}, 0.8),
        (C45Classifier(), {"confidence": [None, 0.1]}, 0.8),
        (RandomForestClassifier(random_state=0), {"n_estimators": [5]}, 0.93),
        (AdaBoostClassifier(), {"n_estimators": [5]}, 0.9),
    ],
)
def test_defaults_on_real_data(model, grid, floor):
    classifies_real_data(model, grid, floor)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "options", [{"max_depth": 3}, {"min_samples_leaf": 15}, {"ccp_alpha": 0.02}]
)
def test_cart_agrees_with_scikit_learn(criterion, options):
    rng = np.random.default_rng(0)
    X, y = make_blobs(400, [[0, 0, 0], [1, 1, 0], [0, 1, 1]], random_state=0)
    weights, queries = rng.uniform(0.5, 2, 400), rng.normal(size=(300, 3))
    options = {"criterion": criterion, "class_weight": {1: 2.0}, **options}
    ours = DecisionTreeClassifier(**options).fit(X, y, weights)
    # Without a least decrease, scikit-learn splits a pure node whose impurity rounds to 3e-16.
    theirs = tree.DecisionTreeClassifier(**options, min_impurity_decrease=1e-12, random_state=0)
    theirs.fit(X, y, weights)
    np.testing.assert_allclose(
        ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-12
    )
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


def test_the_pruning_path_agrees_with_scikit_learn_and_with_pruning():
    X, y = make_moons(300, noise=0.4, random_state=0)
    model = DecisionTreeClassifier(min_samples_leaf=12)
    ours = model.cost_complexity_pruning_path(X, y)
    theirs = tree.DecisionTreeClassifier(min_samples_leaf=12).cost_complexity_pruning_path(X, y)
    np.testing.assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(ours.impurities, theirs.impurities, atol=1e-12)
    for alpha, impurity in zip(ours.ccp_alphas, ours.impurities):
        shares = model.set_params(ccp_alpha=alpha).fit(X, y).predict_proba(X)
        assert np.mean(1 - (shares**2).sum(axis=1)) == pytest.approx(impurity)
    assert model.get_n_leaves() == 1


@pytest.mark.parametrize("model", TREES, ids=name)
def test_taking_few_features_at_a_time_changes_nothing(model, monkeypatch):
    X, y = load_wine()
    expected = clone(model).fit(X, y).rules()
    monkeypatch.setattr("patlab._core.arrays.BLOCK", 1000)
    assert clone(model).fit(X, y).rules() == expected


def test_cart_goes_on_past_a_split_that_gains_nothing():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier().fit(X, y).score(X, y) == 1


def test_a_node_whose_features_are_all_constant_turns_to_the_others():
    X, y = np.pad(np.arange(8.0)[:, None], [(0, 0), (20, 0)]), np.arange(8) // 2
    assert DecisionTreeClassifier(max_features=1, random_state=0).fit(X, y).score(X, y) == 1


def test_weights_of_very_different_sizes():
    X, y = make_moons(100, noise=0.3, random_state=0)
    weights = 10.0 ** np.random.default_rng(0).integers(-100, 100, 100)
    with np.errstate(over="raise", invalid="raise"):
        assert DecisionTreeClassifier().fit(X, y, weights).score(X, y) == 1


@pytest.mark.parametrize("model", ALL, ids=name)
@pytest.mark.parametrize(
    "pair", [(1.7e9, 1.7e9 + 1), (1e-9, 3e-9), (1 + 2**-52, 1 + 2**-51), (1e300, 1.5e300)]
)
def test_close_values_are_split(model, pair):
    copies = 1 if model in TREES else 10  # a bootstrap sample of two often lacks one
    X, y = np.repeat(pair, copies)[:, None], np.repeat([0, 1], copies)
    fitted = clone(model).fit(X, y)
    assert fitted.score(X, y) == 1
    if model in TREES:
        assert fitted.get_n_leaves() == 2
        assert pair[0] <= float(fitted.rules().split()[3]) < pair[1]


@pytest.mark.parametrize("model", ALL, ids=name)
def test_contradictory_rows_make_one_leaf(model):
    fitted = clone(model).fit([[3, 1]] * 40, ["a"] * 10 + ["b"] * 30)
    assert all(member.get_n_leaves() == 1 for member in getattr(fitted, "estimators_", [fitted]))
    assert fitted.predict_proba([[3, 1]])[0] == pytest.approx([0.25, 0.75], abs=0.1)
    if model in TREES:
        assert fitted.rules() == "always b (30 of 40)"


@pytest.mark.parametrize("model", ALL, ids=name)
@pytest.mark.parametrize("seed", range(3))
def test_units_and_offsets_change_nothing(model, seed):
    rng = np.random.default_rng(seed)
    X, y = load_iris()
    queries, units = rng.normal(X, 0.3), 10.0 ** rng.integers(-12, 12, 4)
    expected = clone(model).fit(X, y).predict_proba(queries)
    found = clone(model).fit((X + 1e6) * units, y).predict_proba((queries + 1e6) * units)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=3),
        C45Classifier(),
        RandomForestClassifier(15, random_state=0),
        AdaBoostClassifier(),
    ],
    ids=name,
)
def test_balanced_weights_find_more_of_a_rare_class(model):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [600, 40])
    X, rare = rng.normal(y[:, None], size=(640, 2)), rng.normal(1, size=(2000, 2))
    plain, balanced = (
        clone(model).set_params(class_weight=w).fit(X, y).predict(rare).mean()
        for w in (None, "balanced")
    )
    assert balanced > plain + 0.05


def test_a_tree_deeper_than_the_stack():
    X, y = np.arange(1100.0)[:, None], np.arange(1100) % 2
    model = DecisionTreeClassifier(ccp_alpha=1e-9).fit(X, y)
    assert model.get_depth() == 1099
    assert pickle.loads(pickle.dumps(copy.deepcopy(model))).score(X, y) == 1
    assert len(model.rules().splitlines()) == 1100
    assert drawn_texts(model)
    c45 = C45Classifier().fit(X, y)
    c45.tree_ = model.tree_
    assert c45.predict_proba([[np.nan], [1099]]) == pytest.approx(np.array([[0.5, 0.5], [0, 1]]))


@pytest.mark.parametrize("model", ALL, ids=name)
def test_a_million_queries_need_little_memory(model):
    fitted, queries = clone(model).fit(*make_moons(random_state=0)), np.zeros((10**6, 2))
    tracemalloc.start()
    fitted.predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize("model", TREES, ids=name)
def test_the_printed_rules_classify_as_the_tree_does(model):
    X, y = load_breast_cancer()
    fitted = clone(model).fit(X, y)
    rules = re.findall(r"if (.*) then (\w+)", fitted.rules())
    tests = [(compile(condition, "rule", "eval"), label) for condition, label in rules]
    for x, predicted in zip(X, fitted.predict(X)):
        assert [label for test, label in tests if eval(test, {"x": x})] == [predicted]


def test_c45_gains_agree_with_a_plain_count():
    rng = np.random.default_rng(0)
    X, y, w = rng.integers(0, 5, (60, 4)) * 1.0, rng.integers(0, 3, 60), rng.uniform(1, 2, 60)
    X[rng.random(X.shape) < 0.2] = np.nan
    splits = list(all_splits(X, np.eye(3)[y].T * w, np.array([1, 0, 1, 0], bool), 1))
    assert sorted(split.feature for split in splits) == [0, 1, 2, 3]

    def information(part):
        return w[part].sum() * stats.entropy(np.bincount(y[part], w[part]), base=2) / w.sum()

    for j, gain, split, *_ in splits:
        x, known = X[:, j], ~np.isnan(X[:, j])
        if j % 2:
            ways = min(([x <= t, x > t] for t in range(4)), key=lambda b: sum(map(information, b)))
        else:
            ways = [x == value for value in range(5)]
        penalty = j % 2 * np.log2(4) / w.sum()
        assert gain == pytest.approx(information(known) - sum(map(information, ways)) - penalty)
        assert split == pytest.approx(stats.entropy([w[b].sum() for b in [*ways, ~known]], base=2))


def test_c45_takes_the_best_ratio_among_gains_of_at_least_the_average():
    assert choose_split([Split(0, 0.6, 3), Split(1, 0.5, 1), Split(2, 0.1, 0.1)]).feature == 1
    assert choose_split([Split(0, 0, 1), Split(1, -1, 1)]) is None
    y = np.arange(16) // 8
    X = np.column_stack([np.arange(16) // 2, y])  # equal gains, with eight branches and with two
    assert C45Classifier([0, 1]).fit(X, y).tree_.feature[0] == 1


def test_c45_shares_out_missing_values_and_unseen_categories():
    X, y = [[7]] * 6 + [[-2.5]] * 2 + [[np.nan]], ["a"] * 6 + ["b"] * 3
    model = C45Classifier([0], confidence=None).fit(X, y)
    assert model.tree_.counts.tolist() == [[6, 3], [0, 2.25], [6, 0.75]]
    shares = model.predict_proba([[np.nan], [99], [7]])
    assert shares == pytest.approx(np.array([[6, 3], [6, 3], [8, 1]]) / 9)


def test_c45_copes_with_a_column_that_is_all_missing():
    X, y = load_iris()
    padded = np.pad(X, [(0, 0), (0, 2)], constant_values=np.nan)
    assert C45Classifier([4]).fit(padded, y).rules() == C45Classifier().fit(X, y).rules()


def test_c45_prunes_by_the_binomial_bound():
    bound = pessimistic_errors(np.array([[15.0, 5.0]]), 0.25) / 20
    assert stats.binom.cdf(5, 20, bound) == pytest.approx(0.25)
    X, y = np.repeat([0, 1, 2], [6, 9, 1])[:, None], [0] * 15 + [1]
    leaves = [C45Classifier([0], confidence=c).fit(X, y).get_n_leaves() for c in (None, 0.25)]
    assert leaves == [3, 1]


def test_c45_names_categorical_columns_in_four_ways():
    data = load_penguins()
    frame = pd.DataFrame(data.X, columns=data.feature_names)
    mask = frame.columns.isin(["island", "sex"])
    ways = data.categories, np.flatnonzero(mask), mask, ["island", "sex"]
    texts = {C45Classifier(way).fit(frame, data.y).rules(None, data.categories) for way in ways}
    assert len(texts) == 1 and "island = Biscoe" in texts.pop()


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
def test_adaboost_agrees_with_scikit_learn(load):
    X, y = load()
    ours = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=8).fit(X, y)
    theirs = ensemble.AdaBoostClassifier(n_estimators=8, random_state=0).fit(X, y)
    np.testing.assert_allclose(ours.estimator_weights_, theirs.estimator_weights_, atol=1e-9)
    np.testing.assert_array_equal(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))


def test_adaboost_makes_its_last_member_useless_and_keeps_its_bound():
    X, y = make_moons(noise=0.3, random_state=0)
    model = AdaBoostClassifier(n_estimators=20).fit(X, y)
    for last, following in zip(model.history_, model.history_[1:]):
        wrong = model.classes_[last.member.predict(X)] != y
        assert following.weights[wrong].sum() == pytest.approx(0.5)
    errors, margins = model.estimator_errors_, y * model.decision_function(X)
    bound = np.prod(2 * np.sqrt(errors * (1 - errors)))
    assert 1 - model.score(X, y) <= bound == pytest.approx(np.exp(-margins / 2).mean())


def test_adaboost_stops_at_a_perfect_member_and_warns_of_a_useless_one():
    assert len(AdaBoostClassifier().fit([[0], [1]], [0, 1]).estimators_) == 1
    with pytest.warns(UserWarning, match="no better than guessing"):
        model = AdaBoostClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert model.predict_proba([[0, 0]]).tolist() == [[0.5, 0.5]]


def test_adaboost_seeds_random_members():
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1, max_features=1), n_estimators=6)
    first, again, other = (
        model.set_params(random_state=seed).fit(*load_wine()).estimator_errors_.tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_a_forest_is_the_mean_of_its_trees_and_its_out_of_bag_score_is_honest():
    X, y = make_moons(2300, noise=0.4, random_state=0)
    forest = RandomForestClassifier(30, oob_score=True, random_state=0).fit(X[:300], y[:300])
    shares = np.mean([member.predict_proba(X) for member in forest.estimators_], axis=0)
    np.testing.assert_allclose(forest.predict_proba(X), shares)
    theirs = ensemble.RandomForestClassifier(30, random_state=0).fit(X[:300], y[:300])
    assert np.abs(shares - theirs.predict_proba(X)).mean() < 0.06
    assert forest.oob_score_ == pytest.approx(forest.score(X[300:], y[300:]), abs=0.05)
    assert forest.score(X[:300], y[:300]) > forest.oob_score_ + 0.1


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (DecisionTreeClassifier(criterion="error"), "criterion"),
        (DecisionTreeClassifier(max_depth=0), "max_depth"),
        (DecisionTreeClassifier(max_features=5), "max_features"),
        (DecisionTreeClassifier(ccp_alpha=-1), "ccp_alpha"),
        (C45Classifier([4]), "categorical_features holds 4"),
        (C45Classifier("colour"), "categorical_features holds 'colour'"),
        (C45Classifier([True, False]), "mask of length 4"),
        (C45Classifier(confidence=0.95), "confidence"),
        (RandomForestClassifier(max_features="all"), "max_features"),
        (AdaBoostClassifier(KNeighborsClassifier()), "sample_weight"),
    ],
)
def test_impossible_parameters_are_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*load_iris())


def drawn_texts(model, *names, figsize=(9, 4), **options):
    figure = Figure(figsize, layout="constrained")
    plot_tree(ax := figure.subplots(), model, *names, **options)
    FigureCanvasAgg(figure).draw()
    return ax.texts


@pytest.mark.parametrize("figsize", [(4, 3), (9, 4)])
@pytest.mark.parametrize(
    ("load", "model"),
    [
        (load_digits, DecisionTreeClassifier()),
        (load_breast_cancer, DecisionTreeClassifier()),
        (load_penguins, C45Classifier([0, 5])),
    ],
)
def test_a_drawn_tree_is_legible(load, model, figsize):
    data = load()
    texts = drawn_texts(model.fit(*data), data.feature_names, data.categories, figsize=figsize)
    boxes = [text.get_bbox_patch().get_window_extent() for text in texts]
    assert len(texts) >= 5 and min(text.get_size() for text in texts) >= 7.5
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(texts[0].figure.bbox.contains(*corner) for b in boxes for corner in b.corners())


def test_a_drawn_tree_says_what_it_leaves_out():
    model = DecisionTreeClassifier().fit([[1], [2], [4], [7]], ["a", "$b$", "$b$", "a"])
    texts = {text.get_text() for text in drawn_texts(model, ["size"], max_depth=1)}
    assert texts == {"size", "≤ 1.5", "> 1.5", "a\n1 of 1", "$b$…\n2 of 3"}
    with pytest.raises(ValueError, match="estimators_"):
        drawn_texts(RandomForestClassifier())
    with pytest.raises(ValueError, match="feature_names"):
        drawn_texts(model, ["one", "two"])
