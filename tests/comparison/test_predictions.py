import csv
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patlab import datasets, learners
from patlab.comparison import _compare, compare
from tests.tools.sheets import patlab

LINEAR = {"logistic regression": learners.LogisticRegression()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder to work in, where the command tries one classifier only."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_compare, "course_classifiers", lambda seed: LINEAR)
    return tmp_path


def colours(labels):
    colour = np.arange(60) % len(labels)
    size = np.random.default_rng(0).random(60).round(4)
    names = np.array(["red", "blue", "green"])[colour]
    return pd.DataFrame({"colour": names, "size": size, "class": np.array(labels)[colour]})


def test_best_is_fitted_on_all_the_rows_and_pickles():
    X, y = datasets.load_wine()
    result = pickle.loads(pickle.dumps(compare(X, y, [LogisticRegression()])))
    best = pickle.loads(pickle.dumps(result.best))
    expected = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(best.predict_proba(X), expected, atol=1e-6)
    backwards = pd.DataFrame(X, columns=[f"x{i + 1}" for i in range(13)]).iloc[:, ::-1]
    for frame in backwards, pd.DataFrame(X):
        np.testing.assert_allclose(best.predict_proba(frame), expected, atol=1e-6)
    with pytest.raises(ValueError, match="takes 13 features, not 12"):
        best.predict(X[:, 1:])


def test_a_comparison_pickles_even_if_its_classifier_does_not():
    class Local(learners.GaussianNB):
        pass

    result = compare(*datasets.load_wine(), [Local()])
    assert isinstance(result.best[-1], Local)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_best_matches_columns_and_categories_by_name(folder):
    frame = colours(["r", "b", "g"])
    best = compare(frame[["colour", "size"]], frame["class"], LINEAR).best
    new = pd.DataFrame({"size": [0.5, None], "class": ["r", "g"], "colour": ["red", "green"]})
    new.to_csv("new.csv", index=False)
    assert best.predict(new).tolist() == ["r", "g"]
    assert best.predict(datasets.read_table("new.csv", "class")).tolist() == ["r", "g"]
    with pytest.warns(UserWarning, match="unseen in training.*pink"):
        best.predict(new.assign(colour="pink"))
    with pytest.raises(ValueError, match="lacks the column 'size'"):
        best.predict(new[["colour"]])
    with pytest.raises(ValueError, match="'size' holds text"):
        best.predict(new.assign(size="big"))


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        (["+1", "-1"], ["+1", "-1"]),
        (["1.50", "2"], ["1.50", "2"]),
        (["010", "10", "1"], ["010", "10", "1"]),
        (["=1+1", 'é, "x"', "+"], ["'=1+1", 'é, "x"', "+"]),
    ],
)
def test_the_command_writes_each_new_row_with_the_label_as_spelt(folder, labels, written):
    frame = colours(labels)
    frame.to_csv("old.csv", index=False)
    frame.iloc[::-1, ::-1].to_csv("new.csv", sep=";", decimal=",", index=False)
    result = patlab("compare", "old.csv", "--predict", "new.csv", "--predictions", "out.csv")
    assert result.exit_code == 0 and "own labels, 0 are wrong" in result.output, result.output
    rows = list(csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["predicted"] for row in rows] == (written * 30)[:60][::-1]
    scored = result.output.split("probability of ")[1].split(".\n")[0]
    for row in rows:
        is_scored = scored in ("the predicted class", f"class {row['predicted']}")
        assert (float(row["score"]) > 0.5) == is_scored


def test_the_command_writes_over_nothing(folder):
    colours(["a", "b"]).to_csv("old.csv", index=False)
    (folder / "new.csv").write_text("colour\nred\nblue\n")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for options, cause in [
        (["--predictions", "old.csv"], "exists"),
        (["--predictions", "new.csv"], "exists"),
        (["--predictions", "old.csv/out.csv"], "cannot go inside"),
        (["--predictions", "out", "--out", "./out"], "different names"),
        (["--predictions", "out.csv"], "lacks 'size'"),
        ([], "Give both"),
    ]:
        result = patlab("compare", "old.csv", "--predict", "new.csv", *options)
        assert result.exit_code == 1 and cause in result.output and "±" not in result.output
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_encoding_holds_for_the_new_file_too(folder):
    frame = colours(["a", "b"]).replace({"red": "červená", "blue": "modř"})
    frame.to_csv("old.csv", index=False, encoding="cp1250")
    options = "--encoding", "cp1250", "--predict", "old.csv", "--predictions", "out.csv"
    result = patlab("compare", "old.csv", *options)
    assert "own labels, 0 are wrong" in result.output and "unseen" not in result.output


def test_advice_about_the_new_file_says_that_the_options_are_not_for_it(folder):
    colours(["a", "b"]).to_csv("old.csv", index=False)
    (folder / "new.csv").write_text("colour;size\nred;1,250\nblue;2,500\n")
    result = patlab("compare", "old.csv", "--predict", "new.csv", "--predictions", "out.csv")
    assert result.exit_code == 1 and "decimal mark in doubt" in result.output
    assert "options describe old.csv, not new.csv" in result.output


def test_a_marker_of_missing_values_holds_for_the_new_file_too(folder):
    colours(["a", "b"]).to_csv("old.csv", index=False)
    (folder / "new.csv").write_text("colour,size\nred,0.5\nblue,lost\nred,0.1\n")
    command = "compare", "old.csv", "--predict", "new.csv", "--predictions", "out.csv"
    assert "Except for --encoding and --missing" in patlab(*command).output
    assert "The 3 predictions" in patlab(*command, "--missing", "lost").output


def test_the_command_takes_a_column_of_groups(folder):
    colours(["a", "b"]).assign(patient=np.arange(60) // 6).to_csv("old.csv", index=False)
    assert "10 groups stay in one" in patlab("compare", "old.csv", "--groups", "patient").output


def test_text_is_scaled_by_row_and_only_its_stored_columns_are_used():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    words = np.hstack([rng.integers(10, 200_000, (60, 30)), 5 * y[:, None] + np.arange(5)])
    X = sparse.csr_array((np.ones(words.size), (np.arange(60).repeat(35), words.ravel())))
    result = compare(X, y, LINEAR | {"neighbours": learners.KNeighborsClassifier()}, cv=2)
    assert result.table.error.tolist() == [0, 0, 0.5]
    assert "best 1,000 features" in result.table.note["neighbours"]
    assert result.best[-1].n_features_in_ == len(np.unique(words))
    np.testing.assert_allclose(result.best.predict_proba(40 * X), result.best.predict_proba(X))
