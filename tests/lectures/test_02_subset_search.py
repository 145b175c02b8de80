import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from scipy.stats import binom
from sklearn.model_selection import cross_val_score, train_test_split

from patlab import selection


def spelt(lecture, result):
    return [lecture.spell(subset) for subset, _ in result.history]


def test_the_criterion_is_the_mahalanobis_distance_and_no_weights_do_better(lecture):
    d, sigma = lecture.differences, lecture.covariance
    whole = lecture.blood(tuple(range(8)))
    assert whole == pytest.approx(mahalanobis(d / 2, -d / 2, np.linalg.inv(sigma)))
    near_best = np.linalg.solve(sigma, d) + np.random.default_rng(0).normal(0, 0.1, (1000, 8))
    assert max(w @ d / np.sqrt(w @ sigma @ w) for w in near_best) < whole
    assert lecture.blood((6, 7)) == pytest.approx(0.5 / np.sqrt(1 + 1 - 2 * 0.98), abs=0.001)


def test_the_best_subsets_are_not_nested(lecture):
    assert list(map(lecture.spell, lecture.best_subsets[:4])) == ["A", "GH", "AGH", "BCGH"]
    assert lecture.blood((0, 1, 2)) == pytest.approx(lecture.blood((1, 2)))
    noise_in_a = np.array([1, -0.55, -0.55, 0, 0, 0, 0, 0])
    assert noise_in_a @ lecture.differences == pytest.approx(0)
    assert np.allclose(lecture.covariance[1:] @ noise_in_a, 0)


def test_the_sequential_searches_in_the_page_agree_with_the_package(lecture):
    for search, size, ours in [
        (selection.exhaustive_search, None, lecture.best_subsets),
        (selection.forward_search, 8, lecture.forward_path),
        (selection.backward_search, 1, lecture.backward_path),
    ]:
        assert [subset for subset, _ in search(lecture.blood, 8, size).history] == ours
    assert lecture.scheduled == lecture.routes["plus 2, take away 1"].subset
    for size in (4, 8, 12, 16):
        theirs = selection.floating_search(lecture.tumours, 30, size)
        assert lecture.floating(lecture.tumours, 30, size) == theirs.subset


def test_forward_search_misses_a_pair_that_only_works_together(lecture):
    assert lecture.spell(lecture.forward_path[5]) == "ABCDEF"
    assert list(map(lecture.spell, lecture.backward_path[-2:])) == ["GH", "G"]
    assert lecture.blood(lecture.backward_path[-2]) > lecture.blood(lecture.forward_path[4])


def test_floating_search_escapes_nesting(lecture):
    routes = lecture.routes
    assert spelt(lecture, routes["forward"]) == ["A", "AB", "ABC", "ABCD"]
    assert spelt(lecture, routes["floating"]) == ["A", "AB", "ABC", "BC", "BCD", "BCDE"]
    timetabled = spelt(lecture, routes["plus 2, take away 1"])
    assert (timetabled[-1], len(timetabled)) == ("BCDE", 12)
    assert [round(route.score, 2) for route in routes.values()] == [2.38, 2.38, 2.27, 3.28]
    assert [round(lecture.blood(s), 2) for s in [(0, 1), (1, 2)]] == [1.85, 2.13]


def test_the_wrapper_in_the_page_agrees_with_its_peers_and_sees_half_the_test_error(lecture):
    X, y, chosen = lecture.X_train, lecture.y_train, lecture.chosen
    assert lecture.wrapper().fit(X, y).subset_ == chosen
    expected = cross_val_score(lecture.their_classifier, X[:, chosen], y).mean()
    assert lecture.cv_accuracy(chosen) == pytest.approx(expected, abs=0.001)
    for curves in (lecture.forward_curves, lecture.backward_curves):
        _, seen, tested = curves[10:20].mean(axis=0)
        assert round(tested / seen) == 2


def test_the_best_of_a_thousand_guessers(lecture):
    assert round(binom.sf(34, 50, 0.5), 4) == 0.0033
    assert np.mean(lecture.the_best < 0.7) == pytest.approx(0.04, abs=0.01)
    assert [round(lecture.any_one.mean(), 2), round(lecture.the_best.mean(), 2)] == [0.5, 0.72]


def test_on_noise_selecting_before_looks_good_and_selecting_inside_gives_chance(lecture):
    assert np.allclose(lecture.filtered[0], [lecture.wrong_way, lecture.right_way])
    again = [
        [lecture.accuracy_of_best_ten(X, lecture.y_noise, inside) for inside in (False, True)]
        for X in np.random.default_rng(1).normal(size=(10, 50, 1000))
    ]
    for accuracies in (lecture.filtered, lecture.wrapped, again):
        before, inside = np.transpose(accuracies)
        assert before.min() > 0.55 and before.mean() > 0.68
        assert inside.mean() == pytest.approx(0.5, abs=0.08)


def test_the_random_searches_in_the_page_find_the_best_four_tests(lecture):
    assert set(lecture.found.values()) == {lecture.best_subsets[3]}
    for seed in range(1, 4):
        for search in (lecture.anneal, lecture.evolve):
            assert search(lecture.blood, 8, 4, np.random.default_rng(seed)) == (1, 2, 6, 7)
    for search in (lecture.anneal, lecture.evolve):
        subset = search(lecture.tumours, 30, 8, np.random.default_rng(0))
        assert len(subset) == 8 and lecture.tumours(subset) > 0.98 * lecture.greedy.score


def test_correlated_features_get_opposite_weights_only_if_their_differences_are_unequal(lecture):
    sigma = lecture.covariance[6:, 6:]
    assert np.linalg.solve(sigma, lecture.differences[6:]).round(1).tolist() == [12.5, -12.5]
    assert np.allclose(np.linalg.solve(sigma, [1, 1]), 1 / 1.98)
    rng, y = np.random.default_rng(0), np.resize([-1, 1], 50)
    samples = rng.multivariate_normal([0, 0], sigma, (40, 50)) + y[:, None] / 2
    assert np.mean([lecture.classifier.fit(X, y).coef_.prod() < 0 for X in samples]) > 0.5


def test_the_random_searches(lecture):
    def mean(runs):
        return np.mean([run.score for run in runs])

    assert mean(lecture.annealed[0.1]) > mean(lecture.annealed[10]) + 0.05
    assert mean(lecture.bred[0.1]) > mean(lecture.bred[1])
    for run in lecture.annealed[0]:
        assert np.all(np.diff([value for _, value in run.history]) >= 0)
    typical = [np.median([run.score for run in lecture.bred[rate]]) for rate in (0, 0.1)]
    assert typical[0] == pytest.approx(typical[1], abs=0.02)
    assert all(run.history[20] == run.history[-1] for run in lecture.bred[0])
    scores = [run.score for runs in lecture.contest.values() for run in runs]
    assert min(scores) < lecture.greedy.score < max(scores) < 1.025 * min(scores)
    assert sum(run.score < lecture.greedy.score for run in lecture.contest["genetic"]) >= 3
    for name in ("floating", "plus 2, take away 1"):
        assert lecture.contest[name][0].subset == lecture.greedy.subset


def test_recursive_elimination_drops_the_best_single_test_and_keeps_the_pair(lecture):
    assert 0 not in lecture.squared_weights[1] and len(lecture.squared_weights) == 6
    assert lecture.kept == lecture.rfe.get_support(indices=True).tolist() == [6, 7]
    for seed in range(1, 6):
        rng = np.random.default_rng(seed)
        X = rng.multivariate_normal(np.zeros(8), lecture.covariance, 400)
        X += np.outer(lecture.y_blood, lecture.differences / 2)
        ranking = selection.RFE(lecture.classifier, 2).fit(X, lecture.y_blood).ranking_
        assert ranking[0] >= 5 and ranking[6:].tolist() == [1, 1]


def test_false_discoveries_grow_with_features_and_fall_with_patterns(lecture):
    found = lecture.false_discoveries
    assert (round(found[50][1]), round(found[50][-1])) == (1, 4)
    assert np.all(np.diff(found[50]) > 0) and found[200][-1] < 0.1


def test_the_wrapper_is_least_stable_and_the_filter_most(lecture):
    steady, wrapped, embedded = lecture.reruns.values()
    assert steady.agreement > 0.8 > embedded.agreement > 0.4 > wrapped.agreement
    assert np.count_nonzero(wrapped.frequencies) > 15
    assert all(ours == pytest.approx(theirs) for _, ours, theirs in lecture.indices)


def test_every_search_is_optimistic_on_these_splits_and_on_others(lecture):
    *searched, (_, seen, everything) = lecture.means.values()
    assert seen == pytest.approx(everything, abs=0.005)
    assert all(0.02 < tested - seen < 0.03 for _, seen, tested in searched)
    assert all(tested > everything - 1.5 / 285 for *_, tested in searched)
    X, y = lecture.X, lecture.y
    splits = [
        train_test_split(X, y, test_size=0.5, stratify=y, random_state=s) for s in range(8, 18)
    ]
    others = [lecture.trial(selection.forward_search, split) for split in splits]
    size, seen, tested = np.mean(others, axis=0)
    assert size < 7 and tested > seen + 0.01


def test_scikit_learn_chooses_the_same_features(lecture):
    assert all(ours == theirs for _, ours, theirs in lecture.practice_rows)
    assert {"0", "3", "20", "23"} < set(lecture.practice_rows[1][1].split(", "))
    weights = lecture.our_rfe.estimator_.coef_[0]
    assert weights[0] * weights[1] < 0 and weights[3] * weights[4] < 0


def test_the_sheets_searches_on_paper(sheet):
    table = {(): 0, (0,): 10, (1,): 8, (2,): 6, (0, 1): 14, (0, 2): 13, (1, 2): 19, (0, 1, 2): 20}
    assert [J - 2 * len(subset) for subset, J in table.items()] == [0, 8, 6, 4, 10, 9, 15, 14]
    assert selection.forward_search(table.get, 3, 2, progress=False).subset == (0, 1)
    assert selection.backward_search(table.get, 3, 2, progress=False).subset == (1, 2)
    path = sheet.variables["stepwise_search"](lambda s: table[tuple(sorted(s))], 3, (), 2)
    assert [sorted(subset) for subset in path] == [[], [0], [0, 1], [0, 1, 2], [1, 2]]


def test_the_sheets_leak_on_paper(sheet):
    X, y = np.array([[0, 1], [4, 3], [5, 8], [13, 0]]), np.array([-1, -1, 1, 1])
    for rows, feature, nearest in [(4, 0, 2), (3, 1, 0)]:
        assert sheet.variables["widest_gaps"](X[:rows], y[:rows], 1).tolist() == [feature]
        assert abs(X[:3, feature] - X[3, feature]).argmin() == nearest


def test_the_sheets_search_ends_where_its_start_leads(sheet):
    search, blood, spell = (sheet.variables[name] for name in ("stepwise_search", "blood", "spell"))
    up, down = (search(blood, 8, start, 0.1) for start in [(), tuple(range(8))])
    assert [spell(subset) for subset in up] == ["none", "A", "AB", "ABC", "BC", "BCD", "BCDE"]
    assert spell(down[-1]) == "BCGH" and blood(down[-1]) > blood(up[-1]) + 0.8


@pytest.mark.parametrize(
    ("seed", "methods"),
    list(enumerate([("by_correlation", "in_three_folds"), ("widest_gaps", "honest_accuracy")] * 2)),
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, methods):
    inside, before = sheet.variables["two_curves"](*map(sheet.variables.get, methods), seed)
    assert inside[-1] < inside[0] - 0.03 and before[-1] > before[0] + 0.05


ASSEMBLING = ["honest_accuracy"]
