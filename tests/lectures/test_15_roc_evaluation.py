import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import mannwhitneyu
from sklearn import calibration, metrics
from sklearn.model_selection import train_test_split

from patlab import evaluation
from patlab.datasets import load_breast_cancer
from patlab.learners import LinearDiscriminantAnalysis


def test_the_loops_in_the_page_agree_with_their_peers(lecture):
    y = lecture.y_test
    for scores in (lecture.scores, lecture.scores.round()):
        peer = metrics.roc_curve(y, scores, drop_intermediate=False)
        np.testing.assert_allclose(lecture.roc_points(y, scores), peer[:2])
        statistic = mannwhitneyu(scores[y == 1], scores[y == -1]).statistic
        assert lecture.wins(y, scores).sum() == statistic
    assert lecture.searched == -lecture.package_cut_off
    assert all(ours == pytest.approx(theirs) for _, ours, theirs in lecture.practice_rows)


def test_the_cases_by_hand(lecture):
    assert lecture.counts == evaluation.Confusion(tn=159, fp=25, fn=38, tp=63)
    np.testing.assert_allclose(7 * lecture.a_small, [0, 0, 1, 1, 1, 2, 4, 5, 6, 7])
    np.testing.assert_allclose(5 * lecture.h_small, [0, 1, 1, 2, 3, 3, 5, 5, 5, 5])
    assert (lecture.won, lecture.tied) == (25, 4)
    assert np.trapezoid(lecture.h_small, lecture.a_small) == pytest.approx(27 / 35)
    assert ((1 + lecture.outcome) / 2).sum(axis=1).tolist() == [7, 6, 6, 4, 4]
    assert round(lecture.counts.cost(miss_cost=5), 2) == 0.75


def test_gini_is_twice_auc_less_one_with_ties_and_below_chance(lecture):
    for _, ratio, from_auc in lecture.gini_rows:
        assert ratio == pytest.approx(from_auc, abs=1e-12)
    assert len(np.unique(lecture.scores.round())) < 15
    assert lecture.gini_rows[-1][1] < 0 and round(lecture.gini_rows[0][1], 1) == 0.7


def test_replicating_a_class_changes_precision_and_not_the_roc_curve(lecture):
    replicated = evaluation.roc_curve(lecture.y_screening, lecture.scores_screening)
    np.testing.assert_allclose(replicated[:2], lecture.roc[:2])
    prevalence, _, precision, _ = lecture.screening
    hits = prevalence * lecture.counts.hit_rate
    false_alarms = (1 - prevalence) * lecture.counts.false_alarm_rate
    assert precision == pytest.approx(hits / (hits + false_alarms))
    assert precision < 0.1 < 0.6 < lecture.clinic[2]


def test_always_no_has_a_low_error_rate_and_a_balanced_error_rate_of_a_half(lecture):
    assert lecture.always_no.error_rate < 0.015 < lecture.ours.error_rate
    assert lecture.always_no.balanced_error_rate == 0.5


def test_the_answers_to_the_explorers(lecture):
    y, scores = lecture.y_test, lecture.scores
    before, at = (evaluation.confusion(y, lecture.decide(scores, t)) for t in (1.1, 1.2))
    assert before.hit_rate < 0.9 <= at.hit_rate
    assert round(at.false_alarm_rate, 1) == 0.4
    assert np.sum(scores > scores[y == -1].max()) == 6
    even = evaluation.best_threshold(y, scores, prevalence=0.5)
    assert evaluation.best_threshold(y, scores, prevalence=0.01, miss_cost=100) == even


def test_a_moved_threshold_errs_more_and_costs_a_third_less(lecture):
    (*_, default_error, default_cost), *moved = lecture.cost_rows
    for *_, error, cost in moved:
        assert error > default_error and cost / default_cost == pytest.approx(2 / 3, abs=0.04)


def test_the_radius_helps_and_the_other_features_only_on_part_of_the_curve(lecture):
    weak, radius, _ = lecture.auc_rows
    assert radius[2] > weak[3] + 0.05
    assert abs(lecture.gain.mean()) < lecture.standard_error(lecture.gain)
    three, thirty = (
        np.interp([0.02, 0.1, 0.15, 0.5], *lecture.roc_points(lecture.y_test, scores))
        for scores in (lecture.scores_with["and radius"], lecture.scores_with["all 30"])
    )
    assert (thirty[:3] > three[:3]).all() and three[3] - thirty[3] == pytest.approx(1 / 101)


def test_the_interval_has_the_right_width(lecture):
    assert 0.93 < lecture.covers.mean() < 0.97
    assert round(np.mean(lecture.high - lecture.low), 1) == 0.2
    assert 2 * lecture.margin == pytest.approx(np.ptp(lecture.interval), abs=0.002)
    grids = [lecture.wins(lecture.y_trial, trial) for trial in lecture.trials]
    estimate = np.mean([lecture.standard_error(grid) for grid in grids])
    assert estimate == pytest.approx(np.std([grid.mean() for grid in grids]), rel=0.1)


def test_multiplying_the_scores_keeps_auc_and_spoils_calibration(lecture):
    calibrated, confident = (np.array(diagram) for diagram in lecture.diagrams.values())
    peer = calibration.calibration_curve(lecture.y_test, expit(lecture.scores), n_bins=5)
    np.testing.assert_allclose(calibrated, peer[::-1])
    assert np.abs(calibrated[0] - calibrated[1]).max() < 0.05
    assert confident[:, [0, -1]].round(2).tolist() == [[0.02, 0.97], [0.16, 0.75]]
    (_, auc, brier, cost), (_, same_auc, worse_brier, worse_cost) = lecture.calibration_rows
    assert auc == same_auc and brier < worse_brier and cost < worse_cost
    assert brier == pytest.approx(metrics.brier_score_loss(lecture.y_test, expit(lecture.scores)))


def test_the_averages_over_three_classes(lecture):
    labels = lecture.species_test, lecture.guesses
    assert lecture.macro == pytest.approx(metrics.recall_score(*labels, average="macro"))
    assert lecture.macro == pytest.approx(1 - evaluation.balanced_error_rate(*labels))
    assert lecture.macro < lecture.micro == pytest.approx(metrics.accuracy_score(*labels))
    np.testing.assert_allclose(lecture.precisions, metrics.precision_score(*labels, average=None))
    chinstraps = lecture.table[1]
    assert chinstraps[0] > chinstraps.sum() / 2 and lecture.table.sum(axis=1).argmin() == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_claims_on_real_data_hold_for_other_splits(lecture, seed):
    X, y = load_breast_cancer()
    X, X_test, y, y_test = train_test_split(X, y == "malignant", test_size=0.5, random_state=seed)

    def scores(columns, patterns):
        model = LinearDiscriminantAnalysis().fit(X[:, columns], y)
        return model.decision_function(patterns[:, columns])

    weak = scores(lecture.weak, X_test)
    searched = evaluation.best_threshold(y, scores(lecture.weak, X), miss_cost=5)
    default, *moved = (evaluation.confusion(y_test, weak >= t) for t in (0, searched, -np.log(5)))
    assert all(c.cost(miss_cost=5) < default.cost(miss_cost=5) for c in moved)
    better = evaluation.auc_interval(y_test, scores([*lecture.weak, 0], X_test))
    assert better.low > evaluation.auc_interval(y_test, weak).high


def test_the_sheets_answers_on_paper(sheet):
    y, scores = np.array([1, -1, 1, -1, -1]), np.array([9, 7, 4, 4, 2])
    for weights in ([1, 2, 3, 4, 4], [1, 100, 3, 200, 200]):
        a, h, area = sheet.variables["weighted_roc"](y, scores, np.array(weights))
        np.testing.assert_allclose([a, h], [[0, 0, 0.2, 0.6, 1], [0, 0.25, 0.25, 1, 1]])
        assert area == pytest.approx(0.7)
    lowest = np.random.default_rng(0).random((20_000, 10)).min(axis=1)
    assert np.mean(lowest > 0.1) == pytest.approx(0.35, abs=0.01)
    assert 0.9**29 < 0.05 < 0.9**28


def test_the_sheets_curve_depends_on_the_kinds_of_case_and_not_on_the_prevalence(sheet):
    y, scores, radius = (sheet.variables[name] for name in ("truth", "concavity", "radius"))
    clinic, benign, small = (
        sheet.variables["weighted_roc"](y, scores, weights)
        for weights in sheet.variables["populations"].values()
    )
    np.testing.assert_allclose(clinic[:2], benign[:2])
    assert small[2] < clinic[2] - 0.02
    assert scores[(y == 1) & (radius < 15)].mean() < scores[(y == 1) & (radius >= 15)].mean()


@pytest.mark.parametrize(("seed", "measure"), list(enumerate(["delivered", "by_quantile"] * 2)))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, measure):
    small, small_all, large, large_more = (
        sheet.variables["trials"](sheet.variables[measure], size, wanted, seed)
        for size, wanted in [(50, 0.9), (50, 1.0), (250, 0.9), (250, 0.95)]
    )
    assert all(0.35 < np.mean(hits < 0.9) < 0.65 for hits in (small[0], large[0]))
    assert large[0].std() < 0.7 * small[0].std()
    assert np.mean(small_all[0] < 0.9) > 0.05 and 0.04 < np.mean(large_more[0] < 0.9) < 0.16
    assert large[1].mean() < large_more[1].mean() < small_all[1].mean()


ASSEMBLING = ["delivered"]
