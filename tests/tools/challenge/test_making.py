import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from patlab._tools.challenge.entries import read_entry
from patlab._tools.challenge.key import Key
from patlab._tools.notebooks import read_notebook
from patlab.cli import main


def make(*arguments):
    result = CliRunner().invoke(main, ["challenge", "make", *map(str, arguments)])
    assert not isinstance(result.exception, Exception), result.exception
    return result


def public(folder):
    options = {"dtype": str, "keep_default_na": False}
    return [pd.read_csv(folder / "public" / name, **options) for name in ("train.csv", "test.csv")]


@pytest.fixture
def table(tmp_path):
    """Sorted by class, with numbers spelt by class, 30 repeated rows and 3 rows a patient."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [150, 90, 60])
    size = (y + rng.normal(size=300)).round(2)
    frame = pd.DataFrame(
        {
            "size": [f"{value:.{2 + c}f}" for value, c in zip(size, y)],
            "weight": (size + rng.normal(0, 0.1, 300)).round(3),
            "colour": rng.choice(["red", "=blue", ""], 300),
            "patient": [f"p{i // 3}" for i in range(300)],
            "kind": np.array(["1.1", "1.10", "2"])[y],
        }
    )
    pd.concat([frame, frame[::10]]).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv", "--target", "kind", "--seed", 0


def test_every_row_is_kept_with_its_label_and_none_shows_it(table, tmp_path):
    make(*table, "--drop", "patient", "--out", tmp_path / "c")
    (train, test), key = public(tmp_path / "c"), Key.read(tmp_path / "c")
    assert list(test) == ["id", "size", "weight", "colour"]
    test["kind"], test["part"] = np.array(key.classes)[key.labels], key.parts
    both = pd.concat([train.assign(part="train"), test])
    source = pd.read_csv(table[0], dtype={"kind": str})
    assert sorted(zip(both.weight.astype(float), both.kind)) == sorted(
        zip(source.weight, source.kind)
    )
    shares = pd.crosstab(both.kind, both.part, normalize="index")[["train", "term", "final"]]
    assert np.allclose(shares, [0.5, 0.15, 0.35], atol=0.02)
    assert both.groupby(["size", "weight", "colour"]).part.nunique().max() == 1
    assert not both["size"].str.contains(r"\.\d*0$").any()
    assert set(both.colour) == {"red", "'=blue", ""}
    for secret in (key.labels, np.array(key.parts) == "term"):
        assert abs(np.corrcoef(test.id.astype(int), secret)[0, 1]) < 0.3


def test_a_group_stays_in_one_part(table, tmp_path):
    make(*table, "--groups", "patient", "--out", tmp_path / "c")
    (train, test), key = public(tmp_path / "c"), Key.read(tmp_path / "c")
    both = pd.concat([train.assign(part="train"), test.assign(part=key.parts)])
    both = both.astype({"size": float, "weight": float})
    joined = pd.read_csv(table[0]).merge(both, on=["size", "weight"])
    assert "patient" not in both and joined.groupby("patient").part.nunique().tolist() == [1] * 100


def test_probes_look_like_the_features_and_say_nothing_of_the_class(table, tmp_path):
    make(*table, "--drop", "patient", "--probes", 3, "--out", tmp_path / "c")
    key = Key.read(tmp_path / "c")
    real = [name for name, true in key.features.items() if true]
    probes = [name for name, true in key.features.items() if not true]
    train, test = public(tmp_path / "c")
    for side in (train, test):
        assert sorted(map(sorted, side[real].values)) == sorted(map(sorted, side[probes].values))
    numbers = train.apply(pd.to_numeric, errors="coerce")
    correlations = numbers.corrwith(train.label == "2").abs()
    assert correlations[probes].max() < 0.3 < correlations[real].min()
    files = {path.name: path.read_text("utf-8") for path in (tmp_path / "c/public").iterdir()}
    assert set(files) == {"train.csv", "test.csv", "example_entry.csv", "starter.ipynb"}
    assert not any(word in "".join(files.values()) for word in ("colour", "blue", "table.csv"))


def test_the_secret_seed_differs_and_makes_the_same_challenge_again(tmp_path):
    task = "--madelon", 100, "--probes", 20, "--out"
    assert "guesses" not in make(*task, tmp_path / "a").output
    make(*task, tmp_path / "b")
    make(*task, tmp_path / "c", "--seed", Key.read(tmp_path / "a").seed)
    a, b, c = (public(tmp_path / name)[1] for name in "abc")
    assert a.shape == (50, 41) and a.equals(c) and not a.equals(b)
    assert "guesses this seed" in make(*task, tmp_path / "d", "--seed", 2026).output


def test_a_challenge_is_never_overwritten(tmp_path):
    make("--madelon", 100, "--out", tmp_path)
    key = (tmp_path / "key.json").read_bytes()
    assert "holds a challenge already" in make("--madelon", 100, "--out", tmp_path).output
    assert (tmp_path / "key.json").read_bytes() == key and json.loads(key)["format"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "weight"], "from 2 to 100 classes"),
        (["--term-share", 0.0001], "too few separate rows"),
        (["--probes", 10**9], "exceed"),
        (["--madelon", 100], "either a FILE or"),
    ],
)
def test_a_task_that_cannot_be_made_leaves_nothing(table, tmp_path, options, message):
    result = make(*table, *options, "--out", tmp_path / "c")
    assert result.exit_code == 1 and message in result.output and not (tmp_path / "c").exists()


@pytest.mark.parametrize("options", [[], ["--probes", 3]])
def test_the_starter_writes_a_whole_entry(table, tmp_path, monkeypatch, options):
    make(*table, "--drop", "patient", *options, "--out", tmp_path / "c")
    monkeypatch.chdir(tmp_path / "c/public")
    cells = read_notebook(tmp_path / "c/public/starter.ipynb").cells
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
    key = Key.read(tmp_path / "c")
    entry = read_entry((tmp_path / "c/public/entry.csv").read_bytes(), key)
    assert entry.notes == [] and entry.features == set(key.features) and len(entry.scores) == 3
    assert 0.2 < entry.predicted_error < 0.6 and np.mean(entry.predicted == key.labels) > 0.45
    assert read_entry((tmp_path / "c/public/example_entry.csv").read_bytes(), key).notes == []
