import numpy as np
import pytest
from sklearn import ensemble, tree
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV, train_test_split

from patlab.datasets import load_wine, make_moons
from patlab.learners import C45Classifier, DecisionTreeClassifier, RandomForestClassifier


def test_the_gain_is_the_mutual_information_and_the_case_by_hand(lecture):
    for column in lecture.weather.T:
        bits = mutual_info_score(column, lecture.decision) / np.log(2)
        assert lecture.gain(column, lecture.decision) == pytest.approx(bits)
    before = lecture.entropy(lecture.decision)
    after = before - lecture.gain(lecture.weather[:, 0], lecture.decision)
    assert (round(before, 4), round(after, 4)) == (0.9403, 0.6935)
    table = [lecture.entropy(np.arange(10) < k) for k in (10, 9, 6, 5)]
    assert np.round(table, 3).tolist() == [0, 0.469, 0.971, 1]


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_tree_in_the_page_agrees_with_the_package(lecture, depth):
    root = lecture.grow(*lecture.iris, depth)
    model = DecisionTreeClassifier(criterion="entropy", max_depth=depth).fit(*lecture.iris)
    ours = [lecture.predict_one(root, x) for x in lecture.iris.X]
    assert ours == [*model.predict(lecture.iris.X)]


def test_the_tree_in_the_page_agrees_with_scikit_learn(lecture):
    X, y = load_wine()
    root = lecture.grow(X, y, 2)
    peer = tree.DecisionTreeClassifier(criterion="entropy", max_depth=2, random_state=0).fit(X, y)
    assert [lecture.predict_one(root, x) for x in X] == [*peer.predict(X)]
    assert np.sum(np.array(lecture.our_answers) == lecture.iris.y) == 144


def test_boosting_by_hand(lecture):
    rounds = lecture.three_rounds
    assert [step["epsilon"] for step in rounds] == pytest.approx([1 / 5, 1 / 4, 1 / 6])
    assert rounds[1]["weights"] == pytest.approx([1 / 8] * 4 + [1 / 2])
    assert (rounds[2]["stump"].predict(lecture.five) == 1).all()
    assert np.array_equal(np.sign(lecture.vote(rounds, lecture.five)), lecture.five_labels)


def test_the_boosting_loops_agree_with_their_peers(lecture):
    alphas = np.array([step["alpha"] for step in lecture.disc_rounds])
    assert lecture.boosted.estimator_weights_ == pytest.approx(2 * alphas)
    assert np.array_equal(lecture.our_decisions, lecture.boosted.predict(lecture.disc_test))
    peer = ensemble.AdaBoostClassifier(n_estimators=30, random_state=0)
    peer.fit(lecture.disc, lecture.disc_labels)
    assert peer.estimator_weights_ == pytest.approx(2 * alphas[:30])
    assert np.array_equal(lecture.our_vote, lecture.their_vote.predict(lecture.X_test))
    assert np.allclose(lecture.f, lecture.reference.predict(lecture.inputs))


def test_the_exponential_loss_is_the_product_of_the_z_and_bounds_the_error(lecture):
    X, y, rounds = lecture.disc, lecture.disc_labels, lecture.disc_rounds
    epsilon = np.array([step["epsilon"] for step in rounds])
    bound = np.cumprod(2 * np.sqrt(epsilon * (1 - epsilon)))
    assert np.mean(np.exp(-y * lecture.vote(rounds, X))) == pytest.approx(bound[-1])
    assert (lecture.round_errors[:, 0] <= bound).all() and (np.diff(bound) < 0).all()
    for step, following in zip(rounds, rounds[1:20]):
        assert following["weights"][step["stump"].predict(X) != y].sum() == pytest.approx(0.5)


def test_the_answers_about_boosting(lecture):
    training, test = lecture.round_errors.T
    assert test[0] > 1 / 3 and test[49] > lecture.best_tree_error > max(test[99], test[-1])
    assert training[-1] == 0 and np.ptp(test[training.argmin() :]) < 0.01
    heaviest = lecture.disc[lecture.disc_rounds[-1]["weights"].argsort()[-20:]]
    assert np.abs(np.linalg.norm(heaviest, axis=1) - 0.8).mean() < 0.05


def test_boosted_stumps_are_far_better_than_the_best_tree_on_the_sphere(lecture):
    for stump, best_tree, boosted in [
        lecture.sphere_errors,
        *map(lecture.errors_on_sphere, [1, 2]),
    ]:
        assert 0.4 < stump < 0.5 and boosted < 0.7 * best_tree


def test_outlook_has_gain_0_247_and_gain_ratio_0_156(lecture):
    rows = {name: (round(gain, 3), round(ratio, 3)) for name, gain, _, ratio in lecture.ratio_rows}
    assert rows["outlook"] == (0.247, 0.156)
    assert rows["humidity"] == (0.152, 0.152) and rows["date"] == (0.94, 0.247)
    dated = np.column_stack([lecture.codes, np.arange(14)])
    model = C45Classifier(range(5)).fit(dated, lecture.decision)
    assert model.rules() == lecture.weather_tree.rules()
    assert model.tree_.feature[0] == 0 and model.score(dated, lecture.decision) == 1


def test_the_cases_by_hand_for_c45(lecture):
    play = lecture.weather_tree.predict_proba(lecture.unknown_outlook)[0, 0]
    assert play == pytest.approx(9 / 14)
    assert [round(lecture.expected_errors(0, N) / N, 2) for N in (1, 9)] == [0.75, 0.14]
    assert lecture.expected_errors(1, 16) < sum(lecture.expected_errors(0, N) for N in (6, 9, 1))


def test_c45_on_penguins_with_their_missing_values(lecture):
    assert np.isnan(lecture.penguins.X).any(axis=1).sum() == 11
    assert lecture.penguin_error < 0.05
    assert lecture.c45.get_n_leaves() < lecture.unpruned.get_n_leaves()
    nodes = lecture.c45.tree_
    assert max(map(len, nodes.children)) == 3 and (nodes.counts % 1).any()
    assert nodes.counts[nodes.feature < 0].sum() == pytest.approx(344)
    rules = lecture.c45.rules(lecture.penguins.feature_names, lecture.penguins.categories)
    assert "sex = male then Adelie" in rules and "sex = female then Chinstrap" in rules


@pytest.mark.parametrize("seed", [0, 1])
def test_trees_vary_under_resampling_and_forests_less(lecture, seed):
    forests = lecture.disagreement(RandomForestClassifier(40, random_state=seed), seed)
    assert forests < 0.4 * lecture.disagreement(DecisionTreeClassifier(), seed)


def test_a_forest_starts_above_bagging_and_ends_below_it(lecture):
    X, X_test, y, y_test = train_test_split(*lecture.digits, test_size=0.5, random_state=1)
    again = [
        lecture.errors_of_vote(lecture.bag_of_trees(X, y, 40, k), X_test, y_test) for k in (None, 8)
    ]
    for bagging, forest in (lecture.vote_errors.values(), again):
        assert forest[0] > bagging[0] and forest[-1] < bagging[-1] < 0.42 * lecture.one_tree_error
    test_score = lecture.forest.score(lecture.test_images, lecture.test_labels)
    assert lecture.forest.oob_score_ == pytest.approx(test_score, abs=0.015)


def test_pruning_helps_for_this_sample_and_for_others(lecture):
    test = lecture.X_test, lecture.y_test
    assert lecture.pruned.get_n_leaves() == 4
    nodes = lecture.pruned.tree_
    assert np.sum(nodes.counts[nodes.feature < 0].min(axis=1) > 0) == 3
    assert lecture.pruned.score(*test) > lecture.full.score(*test)
    assert np.array_equal(lecture.their_answers, lecture.pruned.predict(lecture.X_test))
    for seed in (2, 3, 4):
        sample = make_moons(300, noise=0.35, random_state=seed)
        search = GridSearchCV(DecisionTreeClassifier(), {"ccp_alpha": lecture.penalties})
        assert search.fit(*sample).score(*test) > DecisionTreeClassifier().fit(*sample).score(*test)


def test_the_answers_about_splits_and_depth(lecture):
    petal, sepal = (np.round(lecture.gains[f"{part} length"], 3) for part in ("petal", "sepal"))
    # The longest setosa petal has 1.9 cm and the shortest other 3.0, so 1.9 is on the very edge.
    best = set(lecture.cuts[petal == 0.918].round(1)) | {1.9}
    assert petal.max() == 0.918 and sorted(best) == pytest.approx(np.arange(19, 30) / 10)
    assert (sepal.max(), lecture.cuts[sepal.argmax()]) == (0.557, 5.5)
    training, test = lecture.depth_errors.T
    assert training[-1] == 0 and test.argmin() in (1, 2) and test[-1] > test.min() + 0.02


def test_only_the_decrease_in_impurity_credits_a_random_number(lecture):
    first, second, number, coin = (row[1:] for row in lecture.importance_rows)
    assert number[0] > 0.08 > 2 * coin[0]
    assert max(abs(number[1]), abs(coin[1])) < 0.01 and min(first[1], second[1]) > 0.1


def test_the_threshold_units_copy_the_tree(lecture):
    assert np.array_equal(lecture.network(lecture.plane), lecture.trees[2].predict(lecture.plane))


def test_the_order_on_real_data_holds_for_another_split(lecture):
    again = lecture.held_out_errors(lecture.digits, seed=1)
    for cart, c45, forest, boosting, linear in (lecture.real_errors["digits"], again):
        assert 2 * max(forest, boosting) < min(cart, c45) + 0.01 and linear < forest + 0.01
    assert all(errors[-1] < errors.min() + 0.005 for errors in lecture.real_errors.values())


def test_the_sheets_answers_on_paper(sheet):
    gains = map(sheet.variables["gini_gain"], np.array([[[3, 1], [1, 3]], [[2, 4], [2, 0]]]))
    assert list(gains) == pytest.approx([1 / 8, 1 / 6])

    y, f = np.array([1, -1, 1, -1]), np.log([2, 1 / 2, 1, 2])
    assert np.allclose(np.exp(-y * f) / 4, [1 / 8, 1 / 8, 1 / 4, 1 / 2])
    answers = y * np.array([[1, 1, 1, -1], [-1, -1, 1, 1]])
    best, alpha, f = sheet.variables["boosting_round"](answers, y, f)
    assert (best, round(alpha, 2)) == (1, 0.55)
    assert np.average(answers[best] != y, weights=np.exp(-y * f)) == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_boosting_lowers_the_loss_in_every_round(sheet, seed):
    loss, test, training = sheet.variables["boosted_moons"](seed)[-1].values()
    assert (np.diff(loss) < 0).all() and (training < loss).all() and np.diff(training).max() > 0
    assert test[-1] < test[0] / 2 and abs(test[-1] - test[49]) < 0.02


def test_the_sheets_experiment_supports_the_model_answer(sheet):
    bagging, boosting = np.stack([sheet.variables["cross_validated"](s) for s in range(3)], axis=1)
    out_of_bag = np.array([sheet.variables["out_of_bag_curve"](s) for s in range(3)])
    assert boosting[:, 3:].max() < 0.1
    for errors in (bagging, out_of_bag):
        assert (errors[:, 3:] > boosting[:, 3:]).all()
        assert np.median(errors) == pytest.approx(1 / 3, abs=0.06)
    deeper, _ = sheet.variables["cross_validated"](0, depth=2)
    assert deeper[-1] < 0.1


ASSEMBLING = ["bagged_error"]
