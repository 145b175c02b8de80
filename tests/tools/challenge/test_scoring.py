import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from patlab._core.errors import UserError
from patlab._tools.challenge.entries import read_entry
from patlab._tools.challenge.key import Key
from patlab._tools.challenge.measures import Truth
from patlab.cli import main

FEATURES = {"x1": "size", "x2": None, "body mass": "body mass"}
SMALL = Key(0, ["-1", "+1"], FEATURES, [0, 1, 1], ["term"] * 3, [0, 1, 2])
PLAIN = "id,predicted\n1,-1\n2,+1\n3,+1\n"


def workbook(frame):
    frame.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"id,predicted,score,features,predicted_error\n3,1,2.5,x1;body mass,.2\n1,-1,0\n2,1.0,1\n",
        "ID;Predicted;Score;Features;Predicted error\r\n1;-1;0;x1;20%\r\n2;1;1;;\r\n3;1;2,5;;\r\n"
        ";;;body mass;\r\n".encode("utf-16"),
        b'row,predicted,score_1,features,predicted_error\n1,-1,0,"x1, body mass",.2\n'
        b"2,1,1\n3,1,2.5",
        workbook(
            pd.DataFrame(
                {"id": [1, 2, 3], "predicted": [-1, 1, 1], "score": [0, 1, 2.5]}
                | {"features": ["x1", "body mass", None], "predicted_error": 0.2}
            )
        ),
    ],
    ids=["pandas", "spreadsheet", "compare", "xlsx"],
)
def test_an_entry_reads_alike_however_it_was_saved(content):
    entry = read_entry(content, SMALL)
    assert entry.predicted.tolist() == [0, 1, 1] and entry.scores[1].tolist() == [0, 1, 2.5]
    assert (entry.features, entry.predicted_error, entry.notes) == ({"x1", "body mass"}, 0.2, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "It is empty"),
        ("PK\x03\x04 cut short", "not a whole xlsx"),
        (PLAIN.replace("predicted", "guess"), "column 'predicted'. It begins with 'id,guess'"),
        (PLAIN.replace("id", "predicted"), "more than one column named 'predicted'"),
        (PLAIN.replace("3,", "0,"), "ids 1 to 3, but not '0'"),
        (PLAIN.replace("3,", "2,"), "more than one row: '2'"),
        (PLAIN.replace("3,+1", ""), "have no row: 3"),
        (PLAIN.replace("3,+1", "3,"), "empty for these ids: 3"),
        (PLAIN.replace("+1", "0.7"), "holds '0.7', but the classes are '-1', '+1'"),
        ("predicted\n1\n1\n", "2 predictions for 3 rows"),
        pytest.param(PLAIN * 30_000, "120,000 lines", id="long"),
        pytest.param(PLAIN * 500 + "," * 20_000, "cells", id="wide"),
    ],
)
def test_a_misshapen_entry_is_told_why(text, message):
    with pytest.raises(UserError) as error:
        read_entry(text.encode(), SMALL)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("column", "cell", "note"),
    [
        ("score", "nan", "no number for the ids 1, 2, 3"),
        ("score_yes", "1", "needs the columns 'score_-1', 'score_+1'"),
        ("features", "x1 x9", "no feature 'x9'"),
        ("predicted_error", "25", "such as 0.25 or 25%, not '25'"),
        ("proba", "1", "not read: 'proba'"),
    ],
)
def test_a_fault_in_an_optional_column_costs_only_that_column(column, cell, note):
    text = pd.read_csv(io.StringIO(PLAIN)).assign(**{column: cell}).to_csv()
    entry = read_entry(text.encode(), SMALL)
    assert entry.predicted.tolist() == [0, 1, 1] and note in entry.notes[0]
    assert entry.scores is entry.features is entry.predicted_error is None


@pytest.fixture
def key(tmp_path):
    y = np.random.default_rng(0).choice(3, 600, p=[0.6, 0.3, 0.1]).tolist()
    key = Key(0, ["a", "b", "c"], FEATURES, y, ["term", "final", "final"] * 200, list(range(600)))
    (tmp_path / "key.json").write_text(key.to_json(), "utf-8")
    return key


def entry_of(key, signal, seed=1):
    scores = signal * np.eye(3)[key.labels] + np.random.default_rng(seed).normal(size=(600, 3))
    entry = pd.DataFrame(scores, pd.RangeIndex(1, 601, name="id"), [f"score_{c}" for c in "abc"])
    return entry.assign(predicted=np.array(key.classes)[scores.argmax(axis=1)])


def score(folder, files, *options):
    (folder / "export.zip").write_bytes(zipped(files))
    arguments = ["challenge", "score", str(folder), str(folder / "export.zip"), *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    part = "final" if options else "term"
    return pd.read_csv(folder / part / "leaderboard.csv", index_col="entrant")


@pytest.mark.parametrize(("part", "options"), [("term", []), ("final", ["--final"])])
def test_a_leaderboard_uses_only_its_own_rows(key, tmp_path, part, options):
    entry, used = entry_of(key, 2), np.array(key.parts) == part
    entry = entry.assign(features="x1;x2", predicted_error=0.1)
    other = entry.assign(predicted=entry.predicted.where(used, "a"))
    files = {"student-a.csv": entry, "student-b.csv": other, "student-c.csv": entry_of(key, 0)}
    board = score(tmp_path, {name: each.to_csv() for name, each in files.items()}, *options)
    y, first = np.array(key.classes)[key.labels][used], board.loc["student-a"]
    error = 1 - balanced_accuracy_score(y, entry.predicted[used])
    auc = np.mean([roc_auc_score(y == c, entry[f"score_{c}"][used]) for c in "abc"])
    figures = first[["balanced_error", "auc", "features", "prediction_gap"]].tolist()
    assert figures == pytest.approx([error, auc, 2, error - 0.1], abs=1e-5)
    assert board["rank"].tolist() == [1, 1, 3]
    assert board.tied_with_leader.tolist() == ["yes", "yes", "no"]
    page = (tmp_path / part / "leaderboard.html").read_text("utf-8")
    assert (first.probes == 1) == ("probes" in page.lower()) == (part == "final")
    assert [path.parent.name for path in tmp_path.glob("*/*.html")] == [part]


def test_a_platforms_export_gives_each_student_one_row(key, tmp_path):
    good, weak = entry_of(key, 9).to_csv(), entry_of(key, 0).to_csv()
    files = {
        "studenta_101_50001_entry.csv": weak,
        "studenta_101_50002_entry-1.csv": good,
        "studenta_101_50003_starter.ipynb": "{}",
        "studenta_102_50004_work.zip": zipped({"entry.csv": weak, "example_entry.csv": good}),
        "studentb_LATE_103_50005_entry.csv": "<b>id</b>",
        "=studentc_104_50006_entry.pdf": "%PDF",
        "studentd_105_50007_work.zip": "cut short",
    }
    board = score(tmp_path, files)
    assert board["rank"].dropna().to_dict() == {"studenta (101)": 1, "studenta (102)": 2}
    assert "entry-1.csv counts" in board.note["studenta (101)"]
    assert "not a CSV or xlsx" in board.note["'=studentc"] and "damaged" in board.note["studentd"]
    assert board.late.dropna().to_dict() == {"studentb": "yes"}
    assert "&lt;b&gt;id" in (tmp_path / "term/leaderboard.html").read_text("utf-8")


@pytest.mark.parametrize(
    "form",
    [
        "{}/entry.csv",
        "week1/{}_entry.csv",
        "The_task_{}_attempt_2026-01-02-03-04-05_entry.csv",
        "{}_12{}_assignsubmission_file/entry.csv",
    ],
)
def test_entrants_are_named_as_grading_names_them(key, tmp_path, form):
    names, entry = ["astudent", "bstudent", "cstudent"], entry_of(key, 1).to_csv()
    board = score(tmp_path, {form.format(name, i): entry for i, name in enumerate(names)})
    assert list(board.index) == names


@pytest.mark.parametrize(
    ("sizes", "rates", "copies"),
    [([200, 20], [0.05, 0.3], 1), ([25, 15, 10], [0.02] * 3, 1), ([15, 15], [0.05] * 2, 5)],
)
def test_the_interval_covers_the_true_error(sizes, rates, copies):
    rng, y = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    truth = Truth(y.repeat(copies), np.arange(len(y)).repeat(copies))
    wrong = rng.random((500, len(y))) < np.array(rates)[y]
    low, high = np.transpose([truth.interval(((y + w) % len(sizes)).repeat(copies)) for w in wrong])
    assert np.mean((low <= np.mean(rates)) & (np.mean(rates) <= high)) > 0.91


def test_on_many_rows_the_interval_is_that_of_the_lecture():
    y = np.repeat([0, 1], [8000, 2000])
    wrong = np.arange(10_000) % 10 == 0
    margin = 1.96 * np.sqrt(0.09 / 8000 + 0.09 / 2000) / 2
    interval = Truth(y, np.arange(10_000)).interval(y ^ wrong)
    assert interval == pytest.approx((0.1 - margin, 0.1 + margin), abs=4e-4)


@pytest.mark.parametrize(("worse", "better"), [(0, 0), (4, 0), (7, 0), (15, 9), (22, 8)])
def test_with_equal_classes_the_comparison_is_mcnemars(worse, better):
    y = np.arange(400) % 2
    leader, other = y.copy(), y.copy()
    leader[: 100 + better] ^= 1  # a hundred errors are shared, so the intervals overlap
    other[better : 100 + better + worse] ^= 1
    differ = worse > 0 and binomtest(worse, worse + better).pvalue < 0.05
    assert Truth(y, np.arange(400)).is_behind(other, leader, 2) == differ
