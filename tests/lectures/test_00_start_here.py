import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier

from patlab.course import NotAttempted

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def prose():
    cells = nbformat.read(ROOT / "notebooks" / "00_start_here.ipynb", 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_one_neighbour_has_no_training_error_and_some_test_error(lecture):
    assert lecture.training_error == 0 < lecture.test_error < 0.02
    assert np.array_equal(lecture.predicted, lecture.reader.predict(lecture.X_test))
    assert lecture.their_error == pytest.approx(lecture.test_error)


def test_the_contents_link_to_every_lecture_and_sheet(prose):
    rows = re.findall(r"(?m)^\|.*\]\((\w+\.ipynb)\).*\]\(\.\./exercises/(\w+\.ipynb)\)", prose)
    assert all(lecture == sheet for lecture, sheet in rows)
    assert [int(name[:2]) for name, _ in rows] == list(range(len(rows)))
    assert {path.name for path in ROOT.glob("notebooks/[0-9]*.ipynb")} <= {name for name, _ in rows}
    assert "\n## Contents\n" in prose
    assert "](primer.ipynb)" in prose and "](glossary.ipynb)" in prose


def test_it_defines_the_terms_that_every_lecture_assumes(prose):
    assumed = """pattern, feature, label, classifier, training error, test error, overfitting,
    generalisation, hyperparameter, cross-validation, standardisation, confusion matrix,
    decision boundary, pipeline"""
    assert [term for term in re.split(r",\s+", assumed) if f"**{term}**" not in prose.lower()] == []


def test_the_loops_in_the_page_agree_with_scikit_learn(lecture):
    X, y = lecture.X_moons, lecture.y_moons
    folds = PredefinedSplit(np.random.default_rng(0).permutation(len(y)) % 5)
    for k, validated in zip(lecture.tried, lecture.validated):
        peer = KNeighborsClassifier(k).fit(X, y)
        ours = lecture.k_nearest_neighbours(X, y, lecture.X_fresh, k)
        assert np.array_equal(ours, peer.predict(lecture.X_fresh))
        assert validated == pytest.approx(np.mean(cross_val_predict(peer, X, y, cv=folds) != y))
    answers = lecture.pipeline.predict(lecture.X_test)
    assert np.array_equal(lecture.confusions, confusion_matrix(lecture.y_test, answers))


def test_the_cases_by_hand(lecture):
    case = lecture.five, lecture.five_labels, [lecture.new]
    distances = np.linalg.norm(lecture.five - lecture.new, axis=1)
    assert distances.round(2).tolist() == [1, 2, 2.24, 3.16, 5]
    assert lecture.nearest_neighbour(*case) == 1 and lecture.k_nearest_neighbours(*case, 3) == -1
    spreads, differences = lecture.two_features.std(axis=0), np.array([[10, 2.5], [100, 0]])
    assert spreads == pytest.approx([314, 1], rel=0.005)
    assert np.linalg.norm(differences, axis=1) == pytest.approx([10.3, 100], abs=0.02)
    assert np.linalg.norm(differences / spreads, axis=1) == pytest.approx([2.5, 0.32], abs=0.02)


def test_the_diagram_gives_the_shapes_in_the_pipeline(lecture):
    for X, boxes in [(lecture.X_train, lecture.upper), (lecture.X_test, lecture.lower)]:
        for stage, Z in enumerate(
            [X, lecture.select.transform(X), lecture.pipeline[:2].transform(X)]
        ):
            assert boxes[stage].endswith("{:,} × {}".format(*Z.shape))
    assert lecture.upper[3].endswith("{} × {}".format(*lecture.classify.prototypes_.shape))


def test_the_quoted_messages_are_those_that_the_sheet_gives(prose, sheet):
    with pytest.raises(NotAttempted) as blank:
        sheet.submit("city_block", "def city_block(X, x): raise NotImplementedError()")
    wrong = sheet.submit("city_block", "def city_block(X, x): return np.abs(X - x).sum(axis=0)")
    assert f"```text\n{blank.value}\n\n{wrong}\n\n" in prose


def test_the_numbers_in_the_prose(lecture):
    assert (len(lecture.wrong_ones), len(lecture.y_test)) == (9, 599)
    assert lecture.validated[1] == lecture.validated[2] == min(lecture.validated)
    assert lecture.validated == pytest.approx(lecture.on_test[:-1], abs=0.03)
    assert lecture.ks[np.argmin(lecture.on_test)] == 9
    (_, pixels, rows), (_, pixels_slid, rows_slid) = lecture.invariance_rows
    assert pixels < rows == rows_slid < 1 / 3 < pixels_slid
    assert lecture.wine_errors["standardised"] < lecture.wine_errors["as measured"] / 4
    recalls = lecture.confusions.diagonal() / lecture.confusions.sum(axis=1)
    assert lecture.confusions[8, 1] == 3 and recalls.argmin() == 8
    assert round(lecture.standard_error, 3) == round(lecture.simulated.std(), 3) == 0.005
    within = np.abs(lecture.simulated - lecture.test_error) < 2 * lecture.standard_error
    assert within.mean() == pytest.approx(0.95, abs=0.02)
    assert (lecture.X_train.size, lecture.classify.prototypes_.size) == (76_672, 2000)
    assert 0.005 < lecture.pipeline_error - lecture.test_error < 0.015
    dropped = np.flatnonzero(~lecture.select.get_support())
    assert np.isin(dropped % 8, [0, 7]).sum() >= 15


def test_the_answers_under_the_explorers(lecture):
    assert lecture.on_training[0] == 0 < min(lecture.on_training[1:])
    assert set(np.take(lecture.ks, np.argsort(lecture.on_test)[:3])) == {5, 9, 15}
    assert set(lecture.voters[101].predict(lecture.X_fresh)) == {-1}
    blue = lecture.X_moons[lecture.y_moons == -1]
    stray = blue[[blue[:, 1].argmin()]]
    assert lecture.voters[1].predict(stray) == -1 and lecture.voters[9].predict(stray) == 1
    error = lecture.learning_curve
    assert 0.3 < error[10] < 0.7 and error[150] < 0.1 < error[80]
    assert error[20] - error[40] > 5 * (error[600] - error[1198])


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_claims_on_digits_hold_for_other_splits(lecture, seed):
    X, X_test, y, y_test = train_test_split(
        lecture.X, lecture.y, test_size=1 / 3, random_state=seed
    )
    reader, pipeline = (clone(model).fit(X, y) for model in (lecture.reader, lecture.pipeline))
    assert reader.score(X, y) == 1 > reader.score(X_test, y_test) > 0.98
    assert pipeline.score(X_test, y_test) > reader.score(X_test, y_test) - 0.025


def test_the_sheets_answers_on_paper(sheet):
    city_block, vote = sheet.variables["city_block"], sheet.variables["vote"]
    distances = city_block(np.array([[4, 3], [2, 4], [8, 3], [1, 5], [0, 6]]), np.array([2, 1]))
    assert distances.tolist() == [4, 3, 8, 5, 7]
    assert [vote(distances, np.array([1, 7, 4, 1, 4]), k) for k in (1, 3)] == [7, 1]
    X, y = np.array([[0], [1], [3], [7], [9]]), np.array([-1, -1, 1, 1, 1])
    assert sheet.variables["leave_one_out"](X, y, 1) == 0.2


@pytest.mark.parametrize("seed", range(10))
def test_the_sheets_classifier_knows_nine_penguins_in_ten(sheet, seed):
    bills, species = sheet.variables["bills"], sheet.variables["species"]
    X, X_test, y, y_test = train_test_split(bills, species, test_size=1 / 3, random_state=seed)
    for k in (1, 15):
        assert np.mean(sheet.variables["knn_classify"](X, y, X_test, k) == y_test) > 0.9


@pytest.mark.parametrize(("seed", "validate"), list(enumerate(["leave_one_out", "ten_folds"] * 3)))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, validate):
    once, twice, tested = sheet.variables["trial"](sheet.variables[validate], seed)
    assert twice[0] == 0 < min(twice[1:]) and once[0] > 0.2
    assert min(tested[1:]) < tested[0] == pytest.approx(0.3, abs=0.06)


ASSEMBLING = ["knn_classify", "leave_one_out"]
