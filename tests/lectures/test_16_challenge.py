from itertools import product
from pathlib import Path

import nbformat
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict

from patlab import datasets
from patlab.datasets import Dataset, make_madelon
from patlab.evaluation import balanced_error_rate
from patlab.selection import relief, signal_to_noise

CELLS = nbformat.read(Path(__file__).parents[2] / "notebooks/16_challenge.ipynb", 4).cells
TASK, DECISIONS, ENVELOPE = "TASK = 1", "# decision 1", "my_predictions.get"


def cell_with(text):
    (cell,) = [cell for cell in CELLS if cell.cell_type == "code" and text in cell.source]
    return cell


class Student:
    """Edits and runs the cells of the project, on a copy of the lecture's variables."""

    def __init__(self, lecture):
        self.tables = []
        self.variables = vars(lecture) | {
            "show_table": self.show_table,
            "records": {},
            "trials": [],
            "verdict": {},
        }
        self.run("def run_trial")

    def show_table(self, header, rows):
        self.tables.append(list(rows))

    def run(self, text, *edits):
        source = cell_with(text).source
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        exec(source, self.variables)

    def open(self, predictions):
        self.variables["my_predictions"] = predictions
        self.run(ENVELOPE)
        return dict(self.variables["verdict"])


@pytest.fixture
def student(lecture):
    return Student(lecture)


def test_relief_is_far_ahead_of_all_features_and_of_the_class_means(lecture):
    assert lecture.winner == "Relief" and lecture.candidates["Relief"][1] == 20
    for name in "all features", "signal-to-noise":
        assert min(lecture.outcomes[name][1:]) > 0.44
    assert max(lecture.outcomes["Relief"]) < 0.1
    assert min(lecture.baselines.values()) > 0.44


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_lead_holds_on_other_tasks_however_the_rivals_are_tuned(lecture, seed):
    X, y = make_madelon(1500, random_state=seed)

    def error(score, size, width=1, C=3):
        entry = lecture.make_entry(score, size, lecture.gaussian_svm(size, width, C))
        return balanced_error_rate(y[1000:], entry.fit(X[:1000], y[:1000]).predict(X[1000:]))

    settings = [(0.5, 3), (1, 0.3), (1, 30), (2, 3)]
    rivals = [error(signal_to_noise, size, *setting) for size in (20, 500) for setting in settings]
    assert error(relief, 20) + 0.25 < min(rivals)


def test_mutual_information_comes_close_through_the_redundant_features(lecture):
    assert 0 < lecture.outcomes["mutual information"][2] - lecture.outcomes["Relief"][2] < 0.03
    found = {name: counts for name, *counts in lecture.found}
    informative, redundant, _ = found["mutual information"]
    assert informative == 0 and redundant > 10 and found["Relief"] == [5, 15, 0]
    above = [np.sum(lecture.scores[name] > lecture.chance[name]) for name in lecture.filters]
    assert above == [0, 14, 21]


def test_the_prediction_holds_and_the_training_error_does_not(lecture):
    on_training, predicted, on_test = lecture.outcomes["Relief"]
    assert predicted == lecture.predicted and abs(on_test - predicted) < lecture.margin
    assert round(predicted - on_test, 2) == 0.01
    assert on_training < on_test / 3 and lecture.outcomes["all features"][0] == 0


def test_the_loops_in_the_page_agree_with_scikit_learn(lecture):
    theirs = cross_val_predict(lecture.entry, lecture.X, lecture.y, cv=lecture.folds)
    assert np.array_equal(lecture.answers, theirs)
    searched = 1 - lecture.search.cv_results_["mean_test_score"]
    assert lecture.grid["Relief"] == pytest.approx(searched, abs=0.005)


def test_the_margin_covers_95_in_100_pairs_of_samples(lecture):
    rng, covered = np.random.default_rng(0), []
    y = np.repeat([1, -1, 1, -1], [300, 700, 600, 1400])
    for _ in range(1000):
        answers = np.where(rng.random(3000) < np.where(y == 1, 0.2, 0.1), -y, y)
        first, second = (balanced_error_rate(y[p], answers[p]) for p in np.s_[:1000, 1000:])
        covered.append(
            abs(first - second) < lecture.margin_of_error(y[:1000], answers[:1000], 2000)
        )
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_the_numbers_in_the_prose(lecture):
    errors = lecture.curves["Relief"]
    assert errors[40] > errors[10] + 0.05 and min(lecture.curves["signal-to-noise"].values()) > 0.45
    for name in "mutual information", "Relief":
        assert 0.02 < lecture.grid[name][-1] - min(lecture.grid[name]) < 0.06
    assert lecture.standard_error(0.1, 0.1, 50, 50) == pytest.approx(0.03)
    assert round(lecture.standard_error(0.15, 0.15, 50, 50), 3) == 0.036
    assert round(lecture.standard_error(0.15, 0.15, 35, 315), 3) == 0.032
    wrong = lecture.wrong_share
    assert min(p for p in wrong if wrong[p] > 0.1) == 10
    assert round(wrong[20], 1) == 0.3 and 0.45 < wrong[500] < 0.5
    assert np.mean(lecture.my_y == 1) == pytest.approx(1 / 3, abs=0.03)


def test_running_all_the_cells_leaves_the_students_envelope_sealed(lecture):
    assert lecture.verdict == {} and not hasattr(lecture, "my_ber")
    assert [output.text[:25] for output in cell_with(ENVELOPE).outputs] == [
        "The envelope stays sealed"
    ]
    readers = [cell for cell in CELLS if "my_envelope" in cell.source]
    assert readers == [cell_with(TASK), cell_with(ENVELOPE)]


@pytest.mark.parametrize("predictions", [{}, {1: None}, {1: 25}, {2: 0.25}])
def test_only_a_rate_for_this_task_opens_the_envelope(student, predictions):
    assert student.open(predictions) == {} and student.tables == []


def test_the_envelope_scores_the_entry_and_keeps_the_first_result(lecture, student):
    first = student.open({1: 0.25})
    answers = student.variables["my_entry"].predict(lecture.my_X_test)
    ber = 1 - balanced_accuracy_score(lecture.my_envelope, answers)
    assert first == pytest.approx({"predicted BER": 0.25, "test BER": ber, "cost": ber + 0.04})
    student.run(DECISIONS, ("my_budget = 20", "my_budget = 5"))
    assert student.open({1: 0.1}) == first
    student.run(TASK, (TASK, "TASK = 2"))
    assert student.open({1: 0.1}) == {}


def test_running_the_cells_again_keeps_the_trials_and_the_first_result(student):
    student.run(TASK)
    student.run(DECISIONS, ("h=1", "h=0.5"), ("= 20", "= 12"))
    first = student.open({1: 0.15})
    student.run(TASK)
    student.run(DECISIONS)
    better, default = student.tables[-1]
    assert better[1:4] == ("relief", 12, "SVM, width=0.5, C=3") and better[-1] < 0.17 < default[-1]
    assert student.open({1: 0.15}) == first


def test_the_defaults_work_and_the_hints_improve_on_them(lecture, student):
    (hints,) = [cell.source for cell in CELLS if "Hint 3" in cell.source]
    wrapper = hints.split("```python")[1].split("```")[0]
    plain, narrower = "my_entry = make_entry(my_filter, my_budget, my_classifier)", ("h=1", "h=0.5")
    student.run(DECISIONS, narrower)
    student.run(DECISIONS, narrower, ("= 20", "= 10"))
    student.run(DECISIONS, narrower, ("= 20", "= 7"), (plain, wrapper))
    costs = [trial[-1] for trial in lecture.trials + student.tables[-1]]
    assert len(costs) == 4 and costs == sorted(costs, reverse=True) and costs[0] < 0.3
    assert costs[-1] < 0.14 and student.tables[-1][-1][1] == "relief + wrapper"
    assert student.open({1: 0.1})["cost"] < Student(lecture).open({1: 0.1})["cost"] - 0.05


@pytest.mark.parametrize(
    "other",
    ["learners.KNeighborsClassifier(5)", 'learners.LogisticRegression(class_weight="balanced")'],
)
def test_the_other_classifiers_that_are_offered_run(student, other):
    assert any(f"`{other}`" in cell.source for cell in CELLS)
    student.run(DECISIONS, ("gaussian_svm(my_budget, width=1, C=3)", other))
    assert len(student.tables[-1]) == 1


def test_one_setting_switches_to_a_real_task_which_may_be_sparse(student, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.resize([-1, 1], 200)
    X = sparse.csr_matrix(rng.poisson(0.2 + 2 * np.outer(y == 1, np.arange(40) < 5)).astype(float))
    splits = [Dataset(X[rows], y[rows], [], "") for rows in np.s_[:120, 120:]]
    monkeypatch.setattr(datasets, "load_challenge", {"DEXTER": splits}.get)
    student.run(TASK, (TASK, 'TASK = "DEXTER"'))
    student.run(DECISIONS)
    assert student.open({"DEXTER": 0.1})["test BER"] < 0.2


def test_the_students_file_is_read_compared_and_cleared_away(lecture):
    assert lecture.own.X.shape == (333, 6) and not lecture.example.parent.exists()
    errors = lecture.table.balanced_error
    assert len(errors) == len(lecture.result.table) and errors["majority class"] == 0.5
    level = errors < errors.min() + 2 * lecture.table.balanced_error_se
    assert level.sum() > 5 and level["logistic regression"]
    assert str(lecture.result).startswith("Recommended: logistic regression.")
    assert lecture.new.X.shape == (9, 6) and lecture.new.categories == lecture.own.categories


def test_the_sheets_answers_on_paper(sheet):
    corners = np.array(list(product([-1, 1], repeat=3)))
    y = np.where(abs(corners.sum(axis=1)) == 3, 1, -1)
    assert sheet.variables["pair_scores"](corners, y)[0, 1] == pytest.approx(0.5)
    assert sheet.variables["product_entry"](corners, y, corners, 3) == pytest.approx(y + 0.5)
    y, answers = np.repeat([1, -1], [20, 40]), np.repeat([1, -1, 1], [16, 40, 4])
    for m_test, margin in [(500, 0.107), (10**6, 0.101)]:
        found = sheet.variables["ber_with_margin"](y, answers, m_test)
        assert found == pytest.approx((0.15, margin), abs=5e-4)


def test_the_sheets_entry_solves_most_tasks_and_predicts_its_error(sheet):
    solved = 0
    for seed in range(12):
        bers, k, achieved = sheet.variables["enter_challenge"](seed)
        assert abs(achieved - min(bers)) < 0.1
        solved += k <= 100 and achieved < 0.3 and bers[-1] > min(bers) + 0.05
    assert 8 <= solved < 12


def test_no_pair_helps_on_the_labelling_in_the_sheets_model_answer(sheet):
    corners = np.array(list(product([-1, 1], repeat=4)))
    assert np.allclose(sheet.variables["pair_scores"](corners, corners.prod(axis=1)), 0)


@pytest.mark.parametrize(
    ("first", "entry"), [(0, "library_entry"), *((n, "product_entry") for n in (0, 30, 60))]
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, first, entry):
    run, entry = sheet.variables["small_challenge"], sheet.variables[entry]
    challenges = [run(entry, seed) for seed in range(first, first + 30)]
    achieved = np.array([ber for _, _, ber in challenges])
    honest, hasty = (
        np.array([balanced_error_rate(y, said[way]) for y, said, _ in challenges]) - achieved
        for way in ("honest", "hasty")
    )
    poor = achieved > np.median(achieved)
    assert abs(honest.mean()) < 0.08 and np.mean(abs(honest) > 0.05) > 0.3
    assert np.mean(hasty < 0) > 0.5 and hasty[poor].mean() < hasty[~poor].mean() - 0.05


def test_the_variance_in_the_sheet_agrees_with_a_simulation(sheet):
    s, t, u = np.random.default_rng(0).normal(size=(3, 20_000, 50))
    share = np.mean(30 + np.sum((s - u) ** 2 - (s - t) ** 2, axis=1) < 0)
    assert sheet.variables["overtaken"](30, 50) == pytest.approx(share, abs=0.01)


ASSEMBLING = ["product_entry"]
