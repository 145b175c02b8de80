import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patlab import datasets, learners
from patlab.comparison import compare
from tests.tools.sheets import patlab

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def test_the_figures_are_those_of_a_scikit_learn_pipeline():
    X, y = datasets.load_wine()
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.4, np.nan, X)
    estimators = {"peer": LogisticRegression(), "ours": learners.KNeighborsClassifier()}
    table = compare(X, y, estimators, tune=True).table

    def prepared(model):
        return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)

    predicted = cross_val_predict(prepared(LogisticRegression()), X, y, cv=FOLDS)
    auc = cross_val_score(prepared(LogisticRegression()), X, y, cv=FOLDS, scoring="roc_auc_ovr")
    row, error = table.loc["peer"], np.mean(predicted != y)
    assert (row.error, row.auc) == pytest.approx((error, auc.mean()))
    assert row.balanced_error == pytest.approx(1 - balanced_accuracy_score(y, predicted))
    assert row.error_se == pytest.approx(np.sqrt(error * (1 - error) / len(y)), rel=0.05)
    assert table.loc["majority class"].error == pytest.approx(1 - 71 / 178)

    grid = {"kneighborsclassifier__n_neighbors": [5, 1, 3, 11, 25]}
    inner = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(prepared(estimators["ours"]), grid, cv=inner)
    assert table.tuned_error["ours"] == np.mean(cross_val_predict(search, X, y, cv=FOLDS) != y)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        raise ValueError(
            f"{X.shape[1]} columns, {np.isnan(X).sum()} missing, mean {abs(X[:, -1].mean()):.9f}"
        )


class SpyingC45(learners.C45Classifier):
    def fit(self, X, y):
        raise ValueError(f"categories {self.categorical_features}, missing {np.isnan(X).any()}")


def test_preparation_is_fitted_inside_the_fold_and_spares_c45():
    notes = compare(datasets.load_penguins(), estimators=[Spy(), SpyingC45()]).table.note
    assert notes["Spy"] == "Not run: 10 columns, 0 missing, mean 0.000000000"
    assert notes["SpyingC45"] == "Not run: categories [0, 5], missing True"


def test_a_classifier_past_its_limit_gets_a_row_that_says_so():
    X = sparse.eye(20_002, format="csr")
    classifiers = [learners.LinearDiscriminantAnalysis(), learners.BernoulliNB()]
    result = compare(X, np.arange(20_002) % 2, classifiers, cv=2)
    assert "limit" in result.table.note["LinearDiscriminantAnalysis"] and "Not run" in str(result)
    assert result.table.online["BernoulliNB"] and result.table.error["BernoulliNB"] < 0.6


def test_the_default_classifiers_leave_out_what_would_be_slow():
    notes = compare(datasets.make_trunk(8, 1001, random_state=0), cv=2).table.note
    assert "1,000 features" in notes["quadratic discriminant"] and notes["SVM"] == ""


def test_rare_classes_and_a_numeric_target():
    X, y = datasets.load_iris()
    bayes = [learners.GaussianNB()]
    assert "too rare for 5 folds: class virginica (2)" in compare(X[:102], y[:102], bayes).notes[0]
    assert "brackets: class virginica (9)" in compare(X[:109], y[:109], bayes).notes[0]
    with pytest.raises(ValueError, match=r"setosa \(50\), versicolor \(2\)"):
        compare(X[:52], y[:52], bayes)
    with pytest.raises(ValueError, match="looks like a measurement"):
        compare(datasets.load_diabetes())
    with pytest.raises(ValueError, match="differ in length"):
        compare(X, y[1:])


def test_a_data_frame_with_words():
    frame = pd.DataFrame({"word": ["a", "b", None, "b"] * 5, "noise": np.arange(20) // 4})
    table = compare(frame, frame.word == "b", [learners.LinearDiscriminantAnalysis()]).table
    assert table.error.tolist() == [0, 0.5]


def test_a_frame_of_objects_or_with_a_copy_of_the_target():
    X, y = datasets.make_blobs(150, random_state=0)
    bayes, frame = [learners.GaussianNB()], pd.DataFrame(X).astype(object)
    plain = compare(X, y, bayes)
    assert compare(frame, y, bayes).table.auc.equals(plain.table.auc) and len(plain.notes) == 1
    notes = compare(frame.assign(kind=y, name=[f"n{i}" for i in range(150)]), y, bayes).notes
    assert "'kind' has one value for each class" in notes[0] and "150 values" in notes[1]


def test_auc_of_many_classes_is_not_misled_by_patterns_far_from_all():
    X, y = datasets.make_blobs(150, 3 * np.eye(3), spread=0.1, random_state=0)
    X = X * np.random.default_rng(0).choice([1, 1, 1, 1, 1, 9], (150, 1))
    row = compare(X, y, {"p": learners.PrototypeClassifier(1)}).table.loc["p"]
    assert (row.error, row.auc) == (0, 1)


def test_what_is_no_classifier_costs_the_others_nothing():
    X, y = datasets.load_wine()
    table = compare(X, y, [learners.Ridge(), learners.GaussianNB()]).table
    assert "no classifier" in table.note["Ridge"] and table.error["GaussianNB"] < 0.1


def test_mistaken_calls_are_named():
    iris = datasets.load_iris()
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=150)})
    for arguments, cause in [
        (["my.csv"], "read_table"),
        ([frame, "kind"], "not their name"),
        ([iris, [learners.SVC()]], "estimators="),
        ([iris, None, [learners.SVC]], r"such as SVC\(\)"),
        ([iris, None, "SVM"], "not 'SVM'"),
        ([frame, iris.y], "'day' holds times"),
        ([iris.X[:, 0], iris.y], r"1D array instead\.$"),
    ]:
        with pytest.raises(ValueError, match=cause):
            compare(*arguments)


def test_the_command_runs_every_classifier_and_keeps_text_as_text(tmp_path):
    X, y = datasets.make_blobs(60, random_state=0)
    names = np.array(["<script>", "$a_^$", "_c"])[y]
    pd.DataFrame({"<b>x": X[:, 0], "$\\oops$": X[:, 1], "k": names}).to_csv(
        file := tmp_path / "my.csv"
    )
    result = patlab("compare", file, "--target", "k", "--folds", 2, "--out", tmp_path / "r.html")
    assert (
        result.exit_code == 0 and "Not run" not in result.output and result.output.count("±") > 30
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page
    assert page.count('src="data:image/png') == page.count("src=") == 8

    before = file.read_bytes()
    assert "is not a report" in patlab("compare", file, "--out", file).output
    assert "cannot go inside" in patlab("compare", file, "--out", file / "r.html").output
    assert file.read_bytes() == before
    assert patlab("compare", file, "--target", "<b>x").output.count("like a measurement") == 1
