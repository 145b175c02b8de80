import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from patlab.datasets import load_digits, make_moons
from patlab.learners import C45Classifier, DecisionTreeClassifier


def test_outlook_has_gain_0_247_and_gain_ratio_0_156(lecture):
    rows = {name: (round(gain, 3), round(ratio, 3)) for name, gain, _, ratio in lecture.ratio_rows}
    assert rows["outlook"] == (0.247, 0.156)
    assert rows["humidity"] == (0.152, 0.152) and rows["date"] == (0.94, 0.247)
    dated = np.column_stack([*lecture.codes, np.arange(14)])
    model = C45Classifier(range(5)).fit(dated, lecture.verdict)
    assert model.rules() == lecture.weather_tree.rules()
    assert model.tree_.feature[0] == 0 and model.score(dated, lecture.verdict) == 1


def test_c45_on_penguins_with_their_gaps(lecture):
    assert np.isnan(lecture.penguins.X).any(axis=1).sum() == 11
    assert lecture.penguin_error < 0.05
    assert lecture.c45.get_n_leaves() < lecture.unpruned.get_n_leaves()
    tree = lecture.c45.tree_
    assert max(map(len, tree.children)) == 3 and (tree.counts % 1).any()
    assert tree.counts[tree.feature < 0].sum() == pytest.approx(344)
    rules = lecture.c45.rules(lecture.penguins.feature_names, lecture.penguins.categories)
    assert "sex = male then Adelie" in rules and "sex = female then Chinstrap" in rules


def assert_forests_vary_less(lecture, trees, forests):
    X, y = lecture.X_test[:1000], lecture.y_test[:1000]
    assert lecture.disagreement(forests, X) < 0.85 * lecture.disagreement(trees, X)
    spreads = [np.var([m.predict_proba(X) for m in ms], axis=0).mean() for ms in (trees, forests)]
    assert spreads[1] < 0.5 * spreads[0]
    assert sum(m.score(X, y) for m in forests) > sum(m.score(X, y) for m in trees)


def test_trees_vary_under_resampling_and_forests_less(lecture):
    assert_forests_vary_less(lecture, *lecture.refits.values())


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_the_claims_on_the_moons_hold_for_other_samples(lecture, seed):
    X, y = make_moons(300, noise=0.35, random_state=seed)
    refits = (lecture.refit(make, X, y, seed) for make in lecture.makers.values())
    assert_forests_vary_less(lecture, *refits)
    full, pruned = (clone(model).fit(X, y) for model in (lecture.full, lecture.pruned))
    test = lecture.X_test, lecture.y_test
    assert pruned.score(*test) > full.score(*test)


def test_the_answers_under_the_explorers(lecture):
    petal, sepal = (np.round(lecture.gains[f"{part} length"], 3) for part in ("petal", "sepal"))
    # The longest setosa petal has 1.9 cm and the shortest other 3.0, so 1.9 is on the very edge.
    best = set(lecture.cuts[petal == 0.918].round(1)) | {1.9}
    assert petal.max() == 0.918 and sorted(best) == pytest.approx(np.arange(19, 30) / 10)
    assert (sepal.max(), lecture.cuts[sepal.argmax()]) == (0.557, 5.5)
    training, test = lecture.depth_errors.T
    assert training[-1] == 0 and test.argmin() in (1, 2) and test[-1] > test.min() + 0.02
    training, test = lecture.round_errors.T
    assert training[-1] < training[2] - 0.02 and np.ptp(test[2:]) < 0.02 < test[0] - test[2]


def test_the_other_claims_in_the_prose(lecture):
    short = lecture.grow(*lecture.iris, depth=2)
    model = DecisionTreeClassifier(criterion="entropy", max_depth=2).fit(*lecture.iris)
    names = {str(name): name for name in model.classes_}
    assert [eval(short, names | {"x": x}) for x in lecture.iris.X] == [
        *model.predict(lecture.iris.X)
    ]
    assert lecture.weather_tree.predict_proba(lecture.unknown_outlook)[0, 0] == pytest.approx(
        9 / 14
    )
    assert lecture.pruned.get_n_leaves() < lecture.full.get_n_leaves() / 4
    test_score = lecture.forest.score(lecture.X_test, lecture.y_test)
    assert lecture.forest.oob_score_ == pytest.approx(test_score, abs=0.04)
    assert lecture.agreement == lecture.same["pruned CART"] == lecture.same["AdaBoost"] == 1
    assert all(errors[-1] < errors.min() + 0.02 for errors in lecture.real_errors.values())


def test_the_order_on_digits_holds_for_another_split(lecture):
    X, X_test, y, y_test = train_test_split(*load_digits(), test_size=0.5, random_state=1)
    again = [1 - clone(m).fit(X, y).score(X_test, y_test) for m in lecture.contenders.values()]
    for cart, c45, bagging, forest, boosting, _ in (lecture.real_errors["digits"], again):
        assert forest < bagging < 0.65 * cart and 2 * forest < c45
        assert boosting == pytest.approx(bagging, abs=0.03)


def test_the_experiment_supports_the_model_answer(sheet):
    assert min(sheet.variables["bagging"]) > 0.28
    assert max(sheet.variables["boosting"][4:]) < 0.1


MISTAKES = {
    "gini_gain": [
        (", weights=sizes", "", "count equally"),
        ("parent - np.average", "np.average", "impurity left"),
        ("    sizes =", "    counts = counts.T\n    sizes =", "columns are swapped"),
    ],
    "ratio_with_gaps": [
        ("known.mean() * ", "", "multiplied by the share"),
        ("bits(x)", "bits(x[known])", "leaves out the gaps"),
        ("bits(y[known])", "bits(y)", "known patterns alone"),
        ("gain / bits(x)", "gain", "That is the gain"),
    ],
    "collapse_price": [
        ("(len(leaves) - 1)", "len(leaves)", "its price too"),
        ("/ m /", "/ leaves.sum() /", "whole training set"),
        ("(as_leaf - as_branch)", "as_leaf", "makes errors too"),
    ],
    "best_stump": [
        ("    values =", "    weights = np.ones(len(x))\n    values =", "heavy pattern"),
        ("(values[:-1] + values[1:]) / 2", "values[:-1]", "midway"),
        ("-1 if falling else 1", "1 if falling else -1", "above the threshold"),
        ("-1 if falling", "-1 if errors[best, 1] <= errors[best, 0]", "Both signs"),
    ],
    "out_of_bag_error": [
        ("draws == 0", "draws >= 0", "trained on a pattern"),
        ("errors[unseen.any(axis=0)]", "errors", "seen by every member"),
        ("(1 - y * majority) / 2", "y != majority", "half an error"),
    ],
    "bagged_error": [
        ("best_stump(x, y, weights)", "best_stump(x, y, np.ones(len(x)))", "its own row"),
        ("(x, y, weights)", "(x[weights > 0], y[weights > 0], weights[weights > 0])", "dropping"),
        ("sign, -sign", "1, -1", "reversed"),
    ],
}

OTHER_METHODS = {
    "gini_gain": """
def gini_gain(c):
    shares = c / c.sum(axis=1)[:, None]
    return c.sum(axis=1) @ ((shares - c.sum(axis=0) / c.sum()) ** 2).sum(axis=1) / c.sum()
""",
    "ratio_with_gaps": """
def ratio_with_gaps(x, y):
    from collections import Counter
    from scipy.stats import entropy
    def H(*columns): return entropy(list(Counter(zip(*columns)).values()))
    k = x == x
    return k.mean() * (H(x[k]) + H(y[k]) - H(x[k], y[k])) / H(np.where(k, x, -1))
""",
    "collapse_price": """
def collapse_price(leaves, m):
    return sum(max(row) - row[leaves.sum(axis=0).argmax()] for row in leaves) / m / len(leaves[1:])
""",
    "best_stump": """
def best_stump(x, y, w):
    v = sorted(set(x))
    scored = [(-s * (w * y) @ np.sign(x - t), t, -s) for t in np.convolve(v, [0.5, 0.5], "valid")
              for s in (1, -1)]
    return [min(scored)[1], -min(scored)[2]]
""",
    "out_of_bag_error": """
def out_of_bag_error(votes, draws, y):
    means = np.ma.array(votes * y, mask=draws > 0).mean(axis=0).compressed()
    return np.heaviside(-means, 0.5).mean()
""",
    "bagged_error": """
def bagged_error(x, y, draws):
    t, s = np.transpose([best_stump(x, y, row) for row in draws])
    return out_of_bag_error(s[:, None] * np.sign(x - t[:, None]), draws, y)
""",
}

ASSEMBLING = ["bagged_error"]
