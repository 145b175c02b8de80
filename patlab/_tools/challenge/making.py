"""Making a challenge: the public files, and the key beside them."""

import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._core.types import Data, Indices
from patlab._tools.challenge.columns import as_text, cells_of, probes_like, usable_names
from patlab._tools.challenge.key import EXAMPLE, KEY, PARTS, PUBLIC, STARTER, TEST, TRAIN, Key
from patlab._tools.challenge.splitting import linked_rows, split
from patlab._tools.challenge.starter import starter
from patlab.datasets import Dataset, make_madelon, read_table

MAX_CELLS, MAX_CLASSES = 10_000_000, 100
FEW_ROWS = 10  # of a class in one part of the test rows
MADELON_FEATURES, MADELON_PROBES = 20, 480


def make(
    file: Path | None,
    out: Path,
    *,
    madelon: int | None = None,
    probes: int | None = None,
    hide_names: bool = False,
    test_share: float = 0.5,
    term_share: float = 0.3,
    seed: int | None = None,
    **reading: Any,
) -> Iterator[str]:
    """Write a challenge from a table, or from `madelon` generated rows. Yields what to know."""
    if (file is None) == (madelon is None):
        raise UserError("Give either a FILE or --madelon ROWS.")
    if out.is_file():
        raise UserError(f"{out} is a file. Name a folder.")
    if (out / KEY).exists() or (out / PUBLIC).exists():
        raise UserError(f"{out} holds a challenge already. Name another folder.")
    seed = secrets.randbits(128) if seed is None else seed
    rng = np.random.default_rng(seed)
    if probes is None:
        probes = MADELON_PROBES if madelon else 0
    if file:
        data = read_table(file, verbose=False, **reading)
        yield data.description
        _check_size(data.X.shape[0], data.X.shape[1] + probes)
        data = replace(data, X=data.X.toarray()) if sparse.issparse(data.X) else data
    elif madelon:
        if given := [name for name, value in reading.items() if value not in (None, ())]:
            raise UserError(f"--{given[0]} is for a FILE, not for --madelon.")
        hide_names = True
        _check_size(madelon, MADELON_FEATURES + probes)
        # Its own probes are left out: they alone are Gaussian and uncorrelated, which shows them.
        data = make_madelon(madelon, 5, MADELON_FEATURES - 5, 0, random_state=rng)
        data = replace(data, X=data.X.round())

    classes, y = _classes(data)
    links = linked_rows(data.X, data.groups)
    shares = [1 - test_share, test_share * term_share, test_share * (1 - term_share)]
    parts = split(y, links, shares, rng)
    yield from _check_split(classes, y, links, parts)

    labels = np.array(classes)[y]
    table, features = _public_table(data, labels, probes, hide_names, parts > 0, rng)
    train, test = (rng.permutation(np.flatnonzero(side)) for side in (parts == 0, parts > 0))
    part_names = [PARTS[part] for part in parts[test]]
    key = Key(seed, classes, features, y[test].tolist(), part_names, links[test].tolist())
    _write(out, key, table.iloc[train], table.iloc[test, :-1])

    sizes, n = np.bincount(parts), data.X.shape[1]
    yield f"Rows: {sizes[0]:,} to train on, {sizes[1]:,} for the term, {sizes[2]:,} for the end."
    yield f"Columns: {n:,} features and {probes:,} probes."
    if extra := len(features) % n:
        yield (
            f"Warning: {extra:,} of the probes can be found without labels, by comparing columns. "
            f"A multiple of {n:,} probes prevents that."
        )
    if seed < 2**40:
        yield "Warning: a student who guesses this seed may rebuild the key. Leave out --seed."
    yield f"Hand out {out / PUBLIC}. Keep {out / KEY} secret, and back it up."


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise UserError(f"{rows:,} rows of {columns:,} columns exceed {MAX_CELLS:,} cells.")


def _classes(data: Dataset) -> tuple[list[str], Indices]:
    """The classes as the file spelt them, and each row's position among them."""
    values, y = np.unique(data.y, return_inverse=True)
    if not 2 <= len(values) <= MAX_CLASSES:
        raise UserError(
            f"A challenge needs from 2 to {MAX_CLASSES} classes, and the target has "
            f"{len(values):,}. Name the column of classes with --target."
        )
    spellings = data.spellings or {}
    return [as_text(spellings.get(value, str(value))) for value in values.tolist()], y


def _check_split(classes: list[str], y: Indices, links: Indices, parts: Indices) -> Iterator[str]:
    counts = np.zeros((len(classes), len(PARTS)), int)
    np.add.at(counts, (y, parts), 1)
    for name, own in zip(classes, counts):
        if not own.all():
            raise UserError(
                f"The class {name!r} has too few separate rows (of {own.sum():,}) for training, "
                "the term and the end. Remove it from the file, or join it to another class."
            )
    if linked := np.sum(np.bincount(links)[links] > 1):
        yield f"Rows kept in one part with their copies or their group: {linked:,}."
    if rare := [repr(name) for name, own in zip(classes, counts) if own[1:].min() < FEW_ROWS]:
        yield (
            f"Warning: a leaderboard will have under {FEW_ROWS} rows of {', '.join(rare)}, "
            "so chance will decide much of its order."
        )


def _public_table(
    data: Dataset,
    labels: Data,
    probes: int,
    hide_names: bool,
    is_test: Data,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """The features and probes, with the labels last; and the true name of each feature."""
    hide = hide_names or probes > 0
    cells = cells_of(data, hide, rng)
    cells = np.hstack([cells, probes_like(cells, probes, is_test, rng)])
    true_names = [*data.feature_names, *[None] * probes]
    if hide:
        order = rng.permutation(len(true_names))
        cells, true_names = cells[:, order], [true_names[j] for j in order]
        names = [*(f"x{j + 1}" for j in range(len(order))), "label"]
    else:
        names = usable_names([*data.feature_names, data.target_name or "label"])
    table = pd.DataFrame(np.column_stack([cells, labels]), columns=names, dtype=object)
    return table, dict(zip(names, true_names))


def _write(out: Path, key: Key, train: pd.DataFrame, test: pd.DataFrame) -> None:
    """The public folder appears whole. Renaming fails if another run has put one there."""
    ids = pd.RangeIndex(1, len(test) + 1, name="id")
    example = pd.DataFrame({"predicted": train.iloc[:, -1].mode()[0]}, ids)
    files = {
        TRAIN: train.to_csv(index=False),
        TEST: test.set_axis(ids).to_csv(),
        EXAMPLE: example.to_csv(),
        STARTER: starter(key.classes, train.columns[-1]),
    }
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as name:
        draft = Path(name)
        write_whole(draft / KEY, key.to_json())
        for file, text in files.items():
            write_whole(draft / PUBLIC / file, text)
        for part in (PUBLIC, KEY):
            (draft / part).rename(out / part)
