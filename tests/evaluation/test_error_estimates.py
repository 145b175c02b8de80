import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend import evaluate
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

from patlab.datasets import load_iris, make_moons
from patlab.evaluation import bootstrap_error, mcnemar
from patlab.evaluation._bootstrap import no_information_error, point632_rules
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis, Ridge

LDA = LinearDiscriminantAnalysis()


def disagreeing(b, c):
    """Labels and two predictions, which are also both right thrice and both wrong twice."""
    counts = [b, c, 3, 2]
    return np.ones(sum(counts)), np.repeat([1, 0, 1, 0], counts), np.repeat([0, 1, 1, 2], counts)


@pytest.mark.parametrize(
    ("b", "c"), [(1, 0), (0, 6), (4, 4), (4, 5), (4, 6), (15, 5), (0, 900), (50_000, 50_700)]
)
def test_mcnemar_is_the_exact_binomial_test(b, c):
    expected = stats.binomtest(b, b + c).pvalue
    assert mcnemar(*disagreeing(b, c)) == pytest.approx((b, c, expected), rel=1e-8, abs=0)


@pytest.mark.parametrize("seed", range(5))
def test_mcnemar_agrees_with_mlxtend_on_three_classes(seed):
    y, first, second = np.random.default_rng(seed).choice(["a", "b", "c"], (3, 80))
    table = evaluate.mcnemar_table(y, first, second)
    expected = table[0, 1], table[1, 0], evaluate.mcnemar(table, exact=True)[1]
    assert mcnemar(y, first, second) == pytest.approx(expected)


def test_classifiers_that_never_disagree_give_no_evidence():
    assert mcnemar(*disagreeing(0, 0)) == (0, 0, 1)


@pytest.mark.parametrize("tosses", [5, 6, 17, 40])
def test_equal_classifiers_are_parted_no_more_often_than_the_level(tosses):
    parted = [b for b in range(tosses + 1) if mcnemar(*disagreeing(b, tosses - b)).p_value <= 0.05]
    assert stats.binom.pmf(parted, tosses, 0.5).sum() <= 0.05
    assert bool(parted) == (tosses >= 6)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([0, 1], "differ in length"),
        ([0.2, 0.7, 0.9], "scores"),
        (["0", "1", "1"], "text"),
        ([0, 1, np.nan], "NaN"),
        ([], "empty"),
    ],
)
def test_mcnemar_names_what_is_wrong_with_either_prediction(bad, cause):
    for pair in [(bad, [0, 1, 1]), ([0, 1, 1], bad)]:
        with pytest.raises(ValueError, match=cause):
            mcnemar([0, 1, 1], *pair)


@pytest.mark.parametrize(("method", "field"), [("oob", "out_of_bag"), (".632", "point632")])
def test_bootstrap_error_agrees_with_mlxtend_within_sampling_error(method, field):
    X, y = make_moons(200, noise=0.3, random_state=0)
    ours = bootstrap_error(LDA, X, y, n_resamples=200, random_state=0)
    theirs = evaluate.bootstrap_point632_score(LDA, X, y, method=method, random_seed=0)
    assert getattr(ours, field) == pytest.approx(1 - theirs.mean(), abs=0.01)


def test_out_of_bag_error_of_the_nearest_neighbour_has_a_closed_form():
    """Without pattern i, its j-th neighbour decides if it is drawn and no nearer one is."""
    X, y = make_moons(30, noise=0.4, random_state=0)
    neighbours = np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)[:, 1:]
    decides = -np.diff((1 - np.arange(30) / 29) ** 30)
    expected = np.mean((y[neighbours] != y[:, None]) @ decides)
    errors = bootstrap_error(KNeighborsClassifier(1), X, y, n_resamples=600, random_state=0)
    assert errors.training == 0
    assert errors.out_of_bag == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("given_errors", "expected"),
    [
        ((0, 0.5, 0.5), (0.316, 0.5)),  # memorised noise
        ((0.1, 0.3, 0.5), (0.2264, 0.1 + 0.2 * 0.632 / 0.816)),
        ((0, 0.6, 0.5), (0.3792, 0.3792 + 0.184)),  # worse than chance
        ((0.2, 0.1, 0.5), (0.1368, 0.1368)),
        ((0.5, 0.6, 0.5), (0.5632, 0.5632)),  # nothing learnt, so nothing overfitted
    ],
)
def test_the_632_rules_on_worked_cases(given_errors, expected):
    assert point632_rules(*given_errors)[2:] == pytest.approx(expected)


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_the_632_rules_lie_between_their_ingredients(training, out_of_bag, chance):
    errors = point632_rules(training, out_of_bag, chance)
    assert min(training, out_of_bag) - 1e-12 <= errors.point632 <= errors.point632_plus
    assert errors.point632_plus <= max(training, out_of_bag) + 1e-12


def test_the_error_of_chance_is_the_error_over_all_pairings():
    y, predicted = np.random.default_rng(0).choice(3, (2, 40), p=[0.6, 0.3, 0.1])
    assert no_information_error(y, predicted) == pytest.approx(np.mean(y[:, None] != predicted))


def test_bootstrap_error_takes_what_the_estimator_takes_and_changes_nothing():
    X, y = load_iris()
    X.flags.writeable = False
    model, options = NearestCentroid(), {"n_resamples": 5, "random_state": 1}
    expected = bootstrap_error(model, X, y, **options)
    assert not hasattr(model, "classes_")
    assert expected != bootstrap_error(model, X, y, n_resamples=5, random_state=2)
    assert bootstrap_error(model, X.tolist(), y.tolist(), **options) == expected
    assert bootstrap_error(model, sparse.coo_array(X), y, **options) == expected
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(150)[::-1])
    by_name = make_pipeline(make_column_transformer(("passthrough", list("abcd"))), model)
    assert bootstrap_error(by_name, frame, pd.Series(y, frame.index), **options) == expected


def test_a_sample_may_miss_a_rare_class():
    X, y = np.array([[0.0], [1], [2], [3], [50]]), [0, 0, 0, 0, 1]
    errors = bootstrap_error(KNeighborsClassifier(1), X, y, n_resamples=30, random_state=0)
    assert errors.out_of_bag == pytest.approx(0.2)


def test_samples_that_leave_nothing_out_are_skipped_or_refused():
    outcomes = set()
    for seed in range(12):
        try:
            errors = bootstrap_error(
                DummyClassifier(), [[0], [1]], [0, 1], n_resamples=1, random_state=seed
            )
            outcomes.add(errors.out_of_bag)
        except ValueError as refusal:
            outcomes.add(str(refusal).split(". ")[-1])
    assert outcomes == {1, "Raise n_resamples."}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"n_resamples": 0}, "n_resamples"),
        ({"random_state": -1}, "random_state"),
        ({"y": [0, 1, 0]}, "inconsistent numbers"),
        ({"y": [1, 1, 1, 1]}, "one class"),
        ({"y": [0.1, 0.2, 0.3, 0.4]}, "continuous"),
        ({"X": [[0], [1], [2], [np.nan]]}, "NaN"),
        ({"X": np.empty((0, 1)), "y": []}, "empty"),
        ({"estimator": LinearDiscriminantAnalysis}, "must be a classifier"),
        ({"estimator": Ridge()}, "scores, not labels"),
    ],
)
def test_bootstrap_error_names_what_is_wrong(change, cause):
    with pytest.raises(ValueError, match=cause):
        bootstrap_error(**{"estimator": LDA, "X": [[0], [1], [2], [4]], "y": [0, 0, 1, 1]} | change)
