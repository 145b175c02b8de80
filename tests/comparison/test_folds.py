from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from patlab import datasets, learners
from patlab.comparison import compare

NEAREST = {"1-NN": learners.KNeighborsClassifier(1)}


def noise(m=100, n=4):
    return np.random.default_rng(0).normal(size=(m, n)), np.arange(m) % 2


def fold_of_each_row(result):
    tests = [trial.test for trial in result._rows[0].trials]
    return np.repeat(range(len(tests)), list(map(len, tests)))[np.concatenate(tests).argsort()]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_copies_stay_in_one_fold_and_add_no_certainty(form):
    X, y = noise()
    X[::7, 0], X[::5, 1] = np.nan, 0.0
    X = np.vstack([X, X, np.where(X == 0, -0.0, X)])
    result = compare(form(X), np.tile(y, 3), NEAREST)
    assert np.ptp(fold_of_each_row(result).reshape(3, -1), axis=0).max() == 0
    assert "features: 200." in result.notes[0] and str(result).startswith("No recommendation")
    assert result.table.error_se["1-NN"] == pytest.approx(0.5 / np.sqrt(100), rel=0.05)


def test_thousands_of_copies_stay_together_in_even_folds():
    X, y = noise(2500)
    folds = fold_of_each_row(compare(np.vstack([X, X]), np.tile(y, 2), [learners.GaussianNB()]))
    assert (folds[:2500] == folds[2500:]).all()
    assert np.bincount(2 * folds[:2500] + y).tolist() == [250] * 10


def test_the_search_keeps_copies_together_too():
    X = noise(200, 2)[0]
    y = (X[:, 0] > 0) ^ (np.arange(200) % 5 == 0)
    result = compare(np.tile(X, (3, 1)), np.tile(y, 3), NEAREST, tune=True, cv=3)
    # A search that saw copies would choose few neighbours, which follow the wrong labels.
    assert result.table.tuned_error["1-NN"] < 0.28 < result.table.error["1-NN"]


def test_rows_that_must_repeat_are_separate_patterns():
    X = np.random.default_rng(0).integers(2, size=(200, 3))
    result = compare(X, X.sum(axis=1) % 2, NEAREST)
    assert result.table.error["1-NN"] == 0 and "separate patterns: 192" in result.notes[0]
    X, y = noise()
    result = compare(X * y[:, None], y, NEAREST)  # one class is always the same row
    assert result.table.balanced_error["1-NN"] < 0.3 and "patterns: 49" in result.notes[0]


def test_groups_stay_in_one_fold_with_any_copies_of_their_rows():
    X, y = noise(40)
    patient = np.repeat(np.arange(40), 4)
    X, y = X[patient] + 0.01 * noise(160)[0], y[patient]
    X[8] = X[0]
    assert compare(X, y, NEAREST).table.error["1-NN"] < 0.05
    data = replace(datasets.Dataset(X, y, list("abcd"), ""), groups=patient.astype(str))
    for result in compare(X, y, NEAREST, groups=patient), compare(data, estimators=NEAREST):
        folds = fold_of_each_row(result)
        assert np.ptp(folds.reshape(40, 4), axis=1).max() == 0 and folds[0] == folds[8]
        assert result.table.error["1-NN"] > 0.3


def test_a_class_in_few_groups(tmp_path):
    X, y = noise(60)
    groups = np.arange(60) // 6
    y[:12], y[-6:] = 2, 3
    result = compare(X, y, NEAREST, groups=groups)
    assert "one group only: class 3 (6)" in result.notes[0] and result.table.auc.notna().all()
    result.write_html(tmp_path / "report.html")


def test_groups_that_cannot_make_folds_are_refused():
    X, y = noise()
    for groups, cause in [
        (np.arange(100) % 3, "5 folds need 5 groups, but there are 3"),
        (y, "in one group only"),
        ("patient", "each of the 100 patterns"),
    ]:
        with pytest.raises(ValueError, match=cause):
            compare(X, y, NEAREST, groups=groups)
