import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.preprocessing import PolynomialFeatures

from patlab.comparison import compare
from patlab.datasets import make_chessboard


def fresh_samples(lecture, seed, m, count):
    rng = np.random.default_rng(seed)
    return [lecture.draw(m, rng) for _ in range(count)]


@pytest.mark.parametrize("family", ["degree", "kernel width σ"])
def test_the_true_error_is_u_shaped_while_the_training_error_falls(lecture, family):
    training, true = lecture.both_errors[family].T
    assert lecture.bayes_error < true.min() < min(true[0], true[-1]) - 0.04
    assert training[-1] == training.min() < 0.02


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_u_appears_for_other_samples(lecture, seed):
    samples = fresh_samples(lecture, seed, 60, 8)
    rigid, right, flexible = (
        np.mean([lecture.error(model.fit(*s), *lecture.world) for s in samples])
        for model in map(lecture.PolynomialClassifier, [1, 3, 9])
    )
    assert right < min(rigid, flexible) - 0.03


def test_the_answers_about_complexity(lecture):
    by_degree, by_units = (lecture.both_errors[k][:, 1] for k in ("degree", "hidden units"))
    assert by_degree.argmin() + 1 == 3
    assert by_units[-1] < by_degree[-1] - 0.05
    assert lecture.error(lecture.refits[9][0], *lecture.sample) == 0


def test_noise_bias_and_variance_add_up(lecture):
    bias2, variance = lecture.bias2, lecture.variance
    total = lecture.noise + np.add(bias2, variance)
    np.testing.assert_allclose(total, lecture.measured, atol=0.02)
    assert bias2[0] > 5 * variance[0] and variance[6] > 2 * bias2[6]
    assert (np.diff(variance) > 0).all() and (np.diff(bias2[:5]) < 0.005).all()
    assert bias2[-1] > 2 * min(bias2)


def test_the_most_flexible_model_is_worst_with_few_patterns_and_best_with_many(lecture):
    true = np.array([curve[:, 1] for curve in lecture.curves.values()])
    assert true[:, 0].argmax() == true[:, -1].argmin() == 2
    assert true[0, -1] > lecture.bayes_error + 0.08
    line = lecture.PolynomialClassifier(1).fit(*lecture.sets_of_size[1280][0])
    (larger_world,) = fresh_samples(lecture, 1, 100_000, 1)
    assert 0 < lecture.error(line, *larger_world) - lecture.error(line, *lecture.world) < 0.02


def test_what_each_estimate_misses_by(lecture):
    misses = lecture.misses
    assert misses["training error"].mean() < -0.03
    assert misses["out-of-bag"].mean() > 0.02 and round(lecture.truth.mean(), 2) == 0.12
    assert max(misses, key=lambda name: misses[name].std()) == "hold-out"
    for name in ["5-fold", "leave-one-out"]:
        assert abs(misses[name].mean()) < 0.015 and 0.04 < misses[name].std() < 0.06


def test_the_best_score_of_a_search_is_optimistic(lecture):
    best, nested, true = lecture.outcomes["random labels"].mean(axis=0)
    assert round(true - best, 1) == 0.1 and nested == pytest.approx(true, abs=0.025)
    best, nested, true = lecture.outcomes["the wave"].mean(axis=0)
    assert round(true - best, 2) == round(nested - true, 2) == 0.03


@pytest.mark.parametrize("seed", range(1, 3))
def test_it_is_optimistic_for_other_samples_and_nesting_is_not(lecture, seed):
    samples, rng = fresh_samples(lecture, seed, 30, 50), np.random.default_rng(seed + 10)
    best, nested, true = np.mean([lecture.assess_on_wave(*s) for s in samples], axis=0)
    assert best < true - 0.01 and nested > true - 0.02
    best, nested, true = np.mean([lecture.assess_on_coins(X, rng) for X, _ in samples], axis=0)
    assert round(true - best, 1) == 0.1 and nested == pytest.approx(true, abs=0.04)


def test_the_paired_comparisons(lecture):
    significant = [both for both in range(46) if lecture.p_value(60 - both, 45 - both) < 0.05]
    assert significant == list(range(27, 46))
    assert lecture.p_value(5, 1) == 14 / 64
    for b, c in [(5, 1), (4, 4), (3, 4), (0, 9), (33, 18)]:
        assert lecture.p_value(b, c) == pytest.approx(binomtest(b, b + c).pvalue)
    few, many = lecture.test_rows
    assert many[-1] < 0.01 and few[-1] > 0.05 and many[-2] == pytest.approx(many[-1])


def test_the_optimism_of_least_squares(lecture):
    _, training, below, new, above = np.transpose(lecture.optimism_rows)
    np.testing.assert_allclose([training, new], [below, above], atol=0.015)


def test_only_the_corrected_bootstrap_survives_memorising(lecture):
    random, wave = (row[3:] for row in lecture.bootstrap_rows)
    assert random[0] < 0.34 and random[1] == pytest.approx(0.5, abs=0.04)
    assert np.ptp(wave) < 0.01


def test_on_the_irises_the_features_matter_more_than_the_classifier(lecture):
    errors = np.array(list(lecture.iris_errors.values()))
    assert errors[0].min() >= 0.2 and errors[1:].max() <= 0.1
    assert (errors.argmax(axis=1) == list(lecture.four).index("tree")).all()
    assert np.ptp(errors[:, [0, 2, 3]], axis=1).max() < 0.02


def test_no_classifier_wins_everywhere(lecture):
    tumours, board = lecture.on_tumours, lecture.on_board
    assert tumours.error.notna().all() and board.error.notna().all()
    assert tumours.error.rank()["logistic regression"] <= 3 and tumours.error.rank()["CART"] >= 13
    assert board.error.rank()["CART"] <= 2
    assert max(table.error.rank()["neural network"] for table in (tumours, board)) <= 4
    assert board.error[["linear discriminant", "perceptron", "logistic regression"]].min() > 0.4
    assert lecture.tuned_error["AdaBoost"] > 0.3


def test_what_tuning_gains_and_what_models_cost(lecture):
    gain = lecture.on_board.error - lecture.tuned_error
    assert gain.idxmax() == "SVM" and gain[["Parzen windows", "Gaussian mixtures"]].min() > 0.05
    assert gain[["random forest", "neural network", "nearest neighbours"]].max() < 0.04
    assert set(gain.index[gain.isna()]) == {"linear discriminant", "perceptron"}
    assert lecture.on_tumours.size_bytes[["CART", "C4.5"]].max() < 5000
    assert lecture.on_tumours.size_bytes[["perceptron", "logistic regression"]].max() < 2000
    assert lecture.on_tumours.size_bytes.idxmax() == "nearest neighbours"
    row = lecture.names.index("nearest neighbours")
    assert lecture.to_test[row, 1] > lecture.to_train[row, 1]


@pytest.mark.parametrize("seed", [1, 2])
def test_tuning_transforms_the_svm_on_other_boards(lecture, seed):
    rivals = {"default": lecture.classifiers["SVM"], "tuned": lecture.searches["SVM"]}
    errors = compare(make_chessboard(300, 3, seed), None, rivals, **lecture.options).table.error
    assert errors["tuned"] < errors["default"] - 0.05


def test_the_libraries_agree(lecture):
    cubic, (X, y) = lecture.cubic, lecture.sample
    ours, theirs = lecture.products(X, 4), PolynomialFeatures(4).fit_transform(X)
    assert np.allclose(np.sort(ours), np.sort(theirs))
    assert lecture.k_fold(cubic, X, y) == pytest.approx(1 - lecture.accuracy)
    singly = cross_val_score(cubic, X, y, cv=LeaveOneOut()).mean()
    assert lecture.k_fold(cubic, X, y, k=60) == pytest.approx(1 - singly)
    assert lecture.out_of_bag(cubic, X, y) == pytest.approx(lecture.boot.out_of_bag)
    assert lecture.nested(*lecture.fifty) == pytest.approx(lecture.their_nested)
    assert lecture.search(*lecture.fifty)[1] == pytest.approx(
        1 - lecture.tuned.fit(*lecture.fifty).best_score_
    )


def test_the_sheets_answers_on_paper(sheet):
    targets = np.random.default_rng(0).normal(1, 2, (200_000, 5))
    errors = [np.mean((targets[:, 4] - c * targets[:, :4].mean(axis=1)) ** 2) for c in (1, 0.5)]
    assert errors == pytest.approx([5, 4.5], abs=0.06)
    given = map(np.array, ([[1], [1], [1]], [6, 2, 4], [0, 1, 1], [1, 3]))
    scores, w = sheet.variables["choose_penalty"](*given)
    assert scores == pytest.approx([6, 9.85], abs=0.005) and w == pytest.approx([3])


def test_the_sheets_cross_validation_usually_chooses_a_good_penalty(sheet):
    ratios = []
    for seed in range(20):
        training, scores, true = sheet.variables["draw_and_choose"](seed)
        assert training.argmin() == 0 and 0 < np.argmin(scores) < 12 and 0 < true.argmin() < 12
        ratios.append(true[np.argmin(scores)] / true.min())
    assert np.mean(np.array(ratios) < 1.15) > 0.7


def test_the_sheets_experiment_supports_the_model_answer(sheet):
    results = sheet.variables["results"]
    for best, true in [
        results[:2],
        *(sheet.variables["mean_of_studies"](s, False) for s in (1, 2)),
    ]:
        assert 0 < true[0] - true[-1] < (best[0] - best[-1]) / 2 and true[-1] - best[-1] > 0.12
    best, true, nested = results
    assert best[0] == pytest.approx(nested[0])
    assert abs(nested[-1] - true[-1]) < (true[-1] - best[-1]) / 2


ASSEMBLING = ["search_scores"]
