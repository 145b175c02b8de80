import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from patlab import datasets, learners
from patlab._core.files import shipped_course
from patlab.comparison import compare
from patlab.comparison._classifiers import SIMPLEST_FIRST, course_classifiers
from patlab.comparison._lectures import SECTIONS, references
from patlab.comparison._recommendation import lead
from patlab.evaluation import mcnemar

BAYES = [learners.GaussianNB()]


def words(result):
    return " ".join(str(result).split())


def test_the_lead_is_mcnemars_statistic_and_copies_do_not_raise_it():
    y, (first, second) = np.arange(400) % 2, np.random.default_rng(0).random((2, 400)) < 0.3
    b, c, _ = mcnemar(y, y ^ first, y ^ second)
    units = np.arange(400)
    assert lead(first, second, y, units) == pytest.approx((b - c) / np.sqrt(b + c))
    copied = [np.tile(part, 5) for part in (first, second, y, units)]
    assert lead(*copied) == pytest.approx(lead(first, second, y, units))


def test_the_simplest_of_equals_is_recommended_in_the_stated_order():
    assert sorted(SIMPLEST_FIRST) == sorted(course_classifiers(0))
    X, y = datasets.make_blobs(40, [[0, 0], [9, 9]], random_state=0)
    result = compare(X, y, cv=2)
    assert words(result).startswith("Recommended: logistic regression.")
    assert "50.0 points lower" in words(result) and "optimistic" in words(result)
    assert isinstance(result.best[-1], learners.LogisticRegression)


def test_a_simple_classifier_that_is_clearly_worse_is_passed_over():
    X = np.random.default_rng(0).normal(size=(300, 2))
    X += 2 * np.sign(X)
    estimators = {
        "neighbours": learners.KNeighborsClassifier(),
        "quadratic": learners.QuadraticDiscriminantAnalysis(),
        "line": learners.LogisticRegression(),
    }
    text = words(compare(X, X[:, 0] * X[:, 1] > 0, estimators))
    assert text.startswith("Recommended: quadratic.") and "of these 2 is" in text
    assert "smallest stored model" in text


def test_a_tuned_classifier_is_recommended_if_tuning_clearly_helps():
    X, y = datasets.make_blobs(90, [[0, 0], [4, 4]], random_state=0)
    result = compare(X, y, {"tree": learners.DecisionTreeClassifier(ccp_alpha=9)}, tune=True, cv=3)
    assert words(result).startswith("Recommended: tree (tuned).")
    assert result.best[-1].ccp_alpha < 9 and result.best.score(X, y) > 0.9


def test_without_a_classifier_that_ran_there_is_no_best():
    result = compare(*datasets.load_wine(), [learners.Ridge()])
    assert "Recommended" not in str(result)
    with pytest.raises(ValueError, match="no classifier that ran"):
        _ = result.best


def test_features_that_give_the_class_away_and_identifiers_are_named():
    rng = np.random.default_rng(0)
    y = np.arange(400) // 200
    code = np.array(list("acebdf"))[3 * y + rng.integers(3, size=400)]
    frame = pd.DataFrame({
        "honest": rng.normal(size=400) + 3 * y,
        "sorted": y * (np.arange(400) > 300),
        "bill": rng.random(400) + (y ^ (np.arange(400) == 7)),
        "dose": np.where(y, rng.random(400), np.nan),
        "ward": code,
        "serial": 1000 + 7 * np.arange(400),
        "ticket": rng.permutation(400),
    })  # fmt: skip
    notes = {note.split("'")[1]: note for note in compare(frame, y, BAYES).notes[:-1]}
    assert list(notes) == ["bill", "dose", "ward", "serial", "ticket"]
    assert ["leakage" in note for note in notes.values()] == [True] * 3 + [False] * 2


@pytest.mark.skipif("PATLAB_DATA" not in os.environ, reason="PATLAB_DATA is not set")
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("iris.data", -1),
        ("wine.data", 0),
        ("breast-cancer-wisconsin.data", -1),
        ("seeds_dataset.txt", -1),
        ("data.csv", "diagnosis"),
        ("penguins.csv", "species"),
        ("weather.nominal.arff", None),
        ("heart_scale", None),
        ("Raisin_Dataset.xlsx", "Class"),
    ],
)
def test_no_feature_of_a_clean_table_is_suspected(name, target):
    data = datasets.read_table(Path(os.environ["PATLAB_DATA"], "tables", name), target)
    notes = compare(data, estimators=BAYES, cv=2).notes
    assert [note for note in notes if note.startswith("'")] == []


def test_every_reference_is_to_a_heading_of_its_lecture():
    for lecture, heading in SECTIONS.values():
        cells = json.loads((shipped_course() / f"notebooks/{lecture}.ipynb").read_bytes())["cells"]
        lines = [line for cell in cells for line in cell["source"]]
        assert any(re.fullmatch(f"#+ {re.escape(heading)}\n?", line) for line in lines), heading


@pytest.mark.parametrize("copy", ["patlab-course", "my course #1"])
def test_links_lead_to_a_copy_from_inside_it_and_from_beside_it(tmp_path, copy):
    words, installed = references(tmp_path / "r.html")["ROC"]
    assert words == "lecture 15, “The ROC curve”" and installed.startswith("file:///")
    assert installed.endswith("/notebooks/15_roc_evaluation.ipynb#The-ROC-curve")
    lecture = tmp_path / copy / "notebooks/15_roc_evaluation.ipynb"
    lecture.parent.mkdir(parents=True)
    lecture.touch()
    for folder in tmp_path, tmp_path / copy, lecture.parent, tmp_path / copy / "work/reports":
        address, section = references(folder / "r.html")["ROC"][1].split("#")
        assert (folder / unquote(address)).resolve() == lecture and section == "The-ROC-curve"
