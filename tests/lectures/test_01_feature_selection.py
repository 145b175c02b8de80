from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm, pearsonr
from sklearn.metrics import mutual_info_score

from patlab import selection


def test_the_scores_in_the_page_agree_with_their_peers(lecture):
    y = lecture.y_three
    for name, ours in lecture.our_scores.items():
        assert np.allclose(ours, lecture.SCORES[name](lecture.X_three, y))
    for x in lecture.shapes.values():
        bins = lecture.to_bins(x, 8)
        assert np.bincount(bins).tolist() == [25] * 8
        assert lecture.information(bins, y) == pytest.approx(mutual_info_score(bins, y) / np.log(2))
        assert lecture.correlation(x, y) == pytest.approx(abs(pearsonr(x, y)[0]))


def test_with_three_classes_a_feature_is_correlated_with_its_class_means(lecture):
    X, y = lecture.wine.X, lecture.wine.y
    replaced = np.array([X[y == label].mean(axis=0) for label in y])
    expected = [pearsonr(x, means)[0] for x, means in zip(X.T, replaced.T)]
    assert np.allclose(selection.correlation(X, y), expected)


def test_the_filters_in_the_page_agree_with_the_package(lecture):
    X, y = lecture.X_xor, lecture.y_xor
    assert np.allclose(lecture.our_relief, selection.relief(X, y))
    assert np.allclose(lecture.relief(X, y, k=1), selection.relief(X, y, n_neighbors=1))
    assert np.array_equal(lecture.p_values <= 0.05, lecture.probes.get_support())
    assert lecture.our_three == lecture.blanket.get_support(indices=True).tolist()
    wider = selection.MarkovBlanketSelector(5, blanket_size=2).fit(*lecture.wine)
    assert lecture.blanket_filter(*lecture.wine, 5, 2) == wider.get_support(indices=True).tolist()


def test_the_scores_by_hand(lecture):
    x, y = np.array([0, 2, 6, 8]), np.array([-1, -1, 1, 1])
    assert lecture.signal_to_noise(x, y) == 3
    assert lecture.correlation(x, y) == pytest.approx(3 / np.sqrt(10))
    divisions = [np.where(np.isin(x, pair), 1, -1) for pair in combinations(x, 2)]
    assert sum(lecture.signal_to_noise(x, labels) >= 3 for labels in divisions) == 2
    assert np.round(lecture.animal_bits, 3).tolist() == [0, 0, 0.189, 0.311, 1]
    assert round(lecture.eggs_add, 3) == 0.344
    animals = lecture.X_animals
    assert not any(lecture.added_bits(x, animals[:, [4]], lecture.mammal) for x in animals.T)
    assert np.array_equal(animals[3, :4], animals[5, :4])


def test_relief_by_hand(lecture):
    X, y = lecture.X_eight, lecture.y_eight
    others = np.linalg.norm(X - X[0], axis=1).argsort()[1:]
    hit, miss = X[others[y[others] == y[0]][0]], X[others[y[others] != y[0]][0]]
    assert [*X[0], *miss, *hit] == [0.3, 0.7, -0.3, 0.5, 0.5, 0.9]


def test_trunks_formulas(lecture):
    signal = np.cumsum(lecture.mu**2)
    assert signal[[19, 999]].round(1).tolist() == [3.6, 7.5]
    assert lecture.known[:2].round(2).tolist() == [0.16, 0.11]
    approximation = norm.sf(signal / np.sqrt(signal + lecture.dimensions / 10))
    assert np.abs(approximation - lecture.estimated)[19:].max() < 0.005


def test_the_boundary_that_is_drawn_comes_from_the_patterns_that_are_drawn(lecture):
    X, y, w = lecture.X_ten, lecture.y_ten, lecture.w_ten
    assert np.allclose(w, (X[y == 1].mean(axis=0) - X[y == -1].mean(axis=0)) / 2)
    assert abs(np.arctan2(w[1], w[0]) - np.arctan(lecture.mu[1])) < np.radians(2)


def test_counted_information_is_too_high_on_average_but_not_always(lecture):
    rng, y = np.random.default_rng(0), np.resize([-1, 1], 200)
    y_many = np.resize([-1, 1], 200_000)
    truth = lecture.binned_information(rng.normal(0.6 * y_many), y_many)
    counted = selection.mutual_information(rng.normal(0.6 * y, size=(400, 200)).T, y)
    assert counted.mean() > truth + 0.01 and np.mean(counted < truth) > 0.2


def test_with_known_means_trunks_error_falls_for_ever(lecture):
    assert (np.diff(lecture.known) < 0).all() and lecture.known[-1] < 0.005


def test_with_ten_patterns_trunks_error_falls_and_rises(lecture):
    assert lecture.estimated[[0, 19, 999]] == pytest.approx([0.16, 0.06, 0.24], abs=0.007)
    assert 15 < lecture.estimated.argmin() < 30


def test_trunks_exact_error_is_what_test_patterns_show(lecture):
    X, y = lecture.datasets.make_trunk(20_000, 50, random_state=1001)
    w = lecture.estimates[0]
    assert np.mean(np.sign(X @ w[:50]) != y) == pytest.approx(lecture.trunk_error(w)[49], abs=0.007)


def test_relief_finds_the_pair_that_the_other_scores_miss(lecture):
    *others, relief = lecture.pair_found.values()
    assert relief == 40 and max(others) <= 1


def test_the_blanket_filter_drops_the_copy_and_the_ranking_keeps_it(lecture):
    assert lecture.removals[0] == ("flavanoids again", "flavanoids", 0)
    assert lecture.blanket.support_[[6, 13]].tolist() == [True, False]
    assert lecture.ranked.support_[[6, 13]].all()


def test_all_distinguishable_animals_share_the_same_number_of_predicates(lecture):
    same = lecture.shared_traits == 3
    assert np.array_equal(lecture.shared_predicates, np.where(same, 128, 64))
    assert same.sum() == len(same) + 2


def test_the_numbers_in_the_prose(lecture):
    assert round(lecture.noisy_errors[0], 2) == 0.04 and 0.45 < lecture.noisy_errors[-1] < 0.5
    assert 1.8 < lecture.copy_errors[-1] / lecture.copy_errors[0] < 2
    assert np.mean(np.sign(lecture.X_cancel @ [1, -1]) == lecture.y_pair) > 0.98
    assert [row[1] > 0.6 * row[0] for row in lecture.our_scores.values()] == [False, False, True]
    wine, digits = lecture.wine_curve, lecture.digit_curve
    assert wine[13] < 0.05 and min(wine[1], wine[1013]) > 0.25
    assert digits[32] < digits[64] + 0.005 and min(digits.values()) > digits[64] - 0.01
    assert np.array_equal(lecture.ours.get_support(), lecture.theirs.get_support())


def test_a_large_blanket_needs_many_patterns(lecture):
    bits = lecture.bits
    assert round(bits[20_000, 0.6][0], 2) == 0.19
    assert min(bits[200, 0][3:5]) > bits[20_000, 0.6][0] > bits[200, 0.6][0]
    assert max(bits[200, 0.6][6], bits[200, 0][6]) < 0.1
    assert np.subtract(bits[20_000, 0.6], bits[20_000, 0]).min() > 0.15


def test_the_answers_under_the_explorers(lecture):
    error = {
        m: lecture.trunk_error(lecture.mu + lecture.unit_errors / np.sqrt(m)).mean(axis=0)
        for m in (10, 50, 100)
    }
    assert 15 <= error[10].argmin() + 1 <= 25 and 125 <= error[100].argmin() + 1 <= 175
    assert error[100][-1] < 0.05 < error[10][19] < error[50][-1]

    def clear(score, noise, margin=1.2):
        run = lecture.mixed_scores[score][lecture.noise_counts.index(noise)]
        return np.flatnonzero(run[:4] > margin * run[4:].max()).tolist()

    assert [clear(score, 50) for score in lecture.SCORES] == [[0], [0], [0, 1], [0, 2, 3]]
    assert {2, 3} <= {*clear("Relief", 100, 1)} and not {2, 3} & {*clear("Relief", 200, 1)}
    assert all(run.min() > -0.78 * run.max() for run in lecture.mixed_scores["Relief"])
    for alpha, low, high in [(0.05, 45, 55), (0.001, 0, 3)]:
        kept = lecture.p_values <= alpha
        assert kept[:13].all() and low <= kept[13:].sum() <= high


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_wine_is_ruined_and_rescued_with_other_noise(lecture, seed):
    X = np.hstack([lecture.wine.X, np.random.default_rng(seed).normal(size=(178, 1000))])
    probes = selection.ProbeSelector(selection.correlation, alpha=0.001, random_state=seed)
    assert lecture.cv_error(X, lecture.wine.y) > 0.35
    assert max(lecture.rescued, lecture.cv_error(X, lecture.wine.y, probes)) < 0.08


def test_the_sheets_answers_on_paper(sheet):
    fish = np.array([[10, 100, 7], [12, 120, 5], [16, 160, 8], [22, 220, 10]])
    y = np.array([-1, -1, 1, 1])
    for copies in (1, 1000):
        scores = selection.signal_to_noise(np.tile(fish, (copies, 1)), np.tile(y, copies))
        assert scores == pytest.approx([2, 2, 1.5])
    genes, probes = np.repeat([2, 1, 0], [20, 30, 1950]), np.repeat([2, 1, 0], [10, 90, 9900])
    rates = [sheet.variables["false_discovery_rate"](genes, probes, cut) for cut in (1, 2)]
    assert rates == pytest.approx([0.4, 0.1])


def test_the_sheets_examples(sheet):
    X, y = np.array([[0, 0, 2], [2, 2, 0], [9, 7, 5], [11, 9, 7]]), np.array([-1, -1, 1, 1])
    assert sheet.variables["t_scores"](X, y).round(1).tolist() == [6.4, 4.9, 3.5]
    assert np.corrcoef(X.T)[0, 1:].round(3).tolist() == [0.998, 0.906]
    assert sheet.variables["rank_and_keep"](X, y, 2, 0.95) == [0, 2]
    X, probes = np.array([[0, 0], [2, 2], [9, 1], [11, 3]]), np.array([[0], [2], [5], [7]])
    assert sheet.variables["discover"](X, y, probes, 0.3).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(3))
def test_the_sheets_filter_halves_the_error_and_shows_peaking(sheet, seed):
    with_all, plain, skipping = sheet.variables["filter_errors"](seed)
    five, thirty = map(sheet.variables["numbers_kept"].index, (5, 30))
    for curve in (plain, skipping):
        assert 0.3 < curve[five] / with_all[0] < 0.6
        assert min(curve[0], curve[-1]) > curve[five] + 1.5
    assert skipping[thirty] > plain[thirty] + 4


@pytest.mark.parametrize(("seed", "select"), list(enumerate(["by_formula", "discover"] * 2)))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, select):
    kept = sheet.variables["studies"](sheet.variables[select], seed)
    real, false = kept[..., :30].sum(axis=2), kept[..., 30:].sum(axis=2)
    share = false / np.maximum(real + false, 1)
    assert (np.diff(real.mean(axis=1)) > 0).all()
    assert share.mean(axis=1) == pytest.approx(np.full(5, 0.2), abs=0.09)
    assert share[0].std() > 1.5 * share[-1].std()
    assert kept[-1][:, [0, 2, 3]].all()


ASSEMBLING = ["rank_and_keep", "discover"]
