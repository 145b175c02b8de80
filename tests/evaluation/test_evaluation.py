import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import metrics

from patlab import evaluation as ev

RANKING = [
    ev.roc_curve,
    ev.lift_curve,
    ev.precision_recall_curve,
    ev.roc_auc_score,
    ev.average_precision_score,
    ev.gini_coefficient,
    ev.best_threshold,
    ev.auc_interval,
]
seeds = st.integers(0, 10**6)


def sample(seed):
    """Labels of both classes, and scores with few or many ties."""
    rng = np.random.default_rng(seed)
    y = np.append([0, 0, 1, 1], rng.random(rng.integers(0, 40)) < rng.random())
    return y, rng.normal(y * rng.normal()).round(rng.integers(0, 3))


@given(seeds)
def test_curves_and_areas_agree_with_scikit_learn(seed):
    y, scores = sample(seed)
    pairs = [
        *zip(ev.roc_curve(y, scores), metrics.roc_curve(y, scores, drop_intermediate=False)),
        *zip(ev.precision_recall_curve(y, scores), metrics.precision_recall_curve(y, scores)),
        (ev.roc_auc_score(y, scores), metrics.roc_auc_score(y, scores)),
        (ev.average_precision_score(y, scores), metrics.average_precision_score(y, scores)),
        (ev.gini_coefficient(y, scores), 2 * metrics.roc_auc_score(y, scores) - 1),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@given(seeds)
def test_each_point_of_the_lift_curve_is_its_thresholds_decision(seed):
    y, scores = sample(seed)
    for fraction, hit_rate, threshold in zip(*ev.lift_curve(y, scores)):
        selected = scores >= threshold
        assert (fraction, hit_rate) == pytest.approx((selected.mean(), selected[y == 1].mean()))


@given(seeds)
def test_rates_agree_with_scikit_learn(seed):
    y, scores = sample(seed)
    predicted = (scores >= np.median(scores)).astype(int)
    c = ev.confusion(y, predicted)
    assert [c.tn, c.fp, c.fn, c.tp] == metrics.confusion_matrix(y, predicted).ravel().tolist()
    recall, specificity = (metrics.recall_score(y, predicted, pos_label=k) for k in (1, 0))
    assert (c.hit_rate, c.miss_rate) == pytest.approx((recall, 1 - recall))
    assert (c.specificity, c.false_alarm_rate) == pytest.approx((specificity, 1 - specificity))
    assert c.precision == pytest.approx(metrics.precision_score(y, predicted))
    assert c.f_measure == pytest.approx(metrics.f1_score(y, predicted))
    assert c.error_rate == c.cost() == pytest.approx(metrics.zero_one_loss(y, predicted))
    assert c.fraction_selected == pytest.approx(predicted.mean())
    assert c.balanced_error_rate == pytest.approx(1 - metrics.balanced_accuracy_score(y, predicted))


def test_balanced_error_rate_of_several_classes_and_squared_error():
    y, predicted = np.random.default_rng(0).integers(0, 4, (2, 50))
    expected = 1 - metrics.balanced_accuracy_score(y, predicted)
    assert ev.balanced_error_rate(y, predicted) == pytest.approx(expected)
    unsigned = y.astype(np.uint8), predicted.astype(np.uint8)
    assert ev.mean_squared_error(*unsigned) == pytest.approx(
        metrics.mean_squared_error(y, predicted)
    )


@given(seeds, st.integers(1, 9))
def test_best_threshold_is_the_highest_of_the_cheapest(seed, miss_cost):
    y, scores = sample(seed)

    def cost(t):
        return miss_cost * np.sum(scores[y == 1] < t) + 2 * np.sum(scores[y == 0] >= t)

    expected = min([np.inf, *sorted(scores, reverse=True)], key=cost)
    assert ev.best_threshold(y, scores, miss_cost=miss_cost, false_alarm_cost=2) == expected


@given(seeds)
def test_a_stated_prevalence_acts_like_replication(seed):
    y, scores = sample(seed)
    many = np.repeat(y, 5 - 4 * y), np.repeat(scores, 5 - 4 * y)
    assert ev.best_threshold(y, scores, prevalence=many[0].mean()) == ev.best_threshold(*many)


@pytest.mark.parametrize("gap", [0, 1, 2.5])
def test_auc_interval_covers_the_true_area(gap):
    rng, y, truth = np.random.default_rng(0), np.repeat([0, 1], [80, 40]), norm.cdf(gap / 2**0.5)
    intervals = [ev.auc_interval(y, rng.normal(gap * y), confidence=0.9) for _ in range(500)]
    assert np.mean([low <= truth <= high for low, high in intervals]) == pytest.approx(
        0.9, abs=0.04
    )


def test_a_small_flawless_sample_does_not_prove_a_flawless_ranking():
    assert ev.auc_interval([0, 0, 1, 1], [1, 2, 3, 4]) == pytest.approx((0.025**0.5, 1))
    assert ev.auc_interval([1, 1, 0, 0], [1, 2, 3, 4]) == pytest.approx((0, 1 - 0.025**0.5))


def test_tied_scores():
    y, scores = [1, 0, 0, 0, 0], [0.3] * 5
    assert (ev.roc_auc_score(y, scores), ev.average_precision_score(y, scores)) == (0.5, 0.2)


def test_a_named_positive_class():
    y = pd.Series(["ill", "ill", "well", "well"], index=[9, 3, 5, 1], dtype="category")
    assert ev.roc_auc_score(y, [0.9, 0.8, 0.2, 0.1], pos_label="ill") == 1
    assert ev.confusion(y, ["ill"] * 4, pos_label="well") == ev.Confusion(tn=2, fp=0, fn=2, tp=0)
    with pytest.raises(ValueError, match="pos_label"):
        ev.confusion(y, y)


@pytest.mark.parametrize("measure", RANKING)
@pytest.mark.parametrize(
    ("y", "scores", "options", "cause"),
    [
        ([1, 1, 1], [1, 2, 3], {}, "needs both classes"),
        (["ill", "well"], [1, 2], {}, "pos_label"),
        ([1, 2], [1, 2], {}, "pos_label"),
        (["ill", "well"], [1, 2], {"pos_label": "sick"}, "not one of the labels"),
        ([0, 1, 2], [1, 2, 3], {"pos_label": 1}, "two classes"),
        ([0, 1], [np.nan, 1], {}, "NaN"),
        ([0, 1], [np.inf, 1], {}, "infinity"),
        ([0, None], [0, 1], {}, "missing"),
        ([0, 1], [1], {}, "length"),
        ([], [], {}, "empty"),
        ([0, 1], [[0.5, 0.5], [0.2, 0.8]], {}, "shape"),
        ([0, 1], ["a", "b"], {}, "numbers"),
    ],
)
def test_bad_input_names_its_cause(measure, y, scores, options, cause):
    with pytest.raises(ValueError, match=cause):
        measure(y, scores, **options)


def test_undefined_rates_and_scores_passed_as_decisions_are_refused():
    with pytest.raises(ValueError, match="no selected patterns"):
        _ = ev.confusion([0, 1], [0, 0]).precision
    with pytest.raises(ValueError, match="both classes"):
        ev.balanced_error_rate([1, 1], [1, 0])
    with pytest.raises(ValueError, match="scores, not labels"):
        ev.balanced_error_rate([0, 1], [0.2, 0.9])
    with pytest.raises(ValueError, match="text"):
        ev.balanced_error_rate([0, 1], ["0", "1"])
