"""Giving new patterns the columns and the codes of a training table."""

import numpy as np
from scipy import sparse

from patlab._core.errors import UserError
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables.numbers import without_padding
from patlab.datasets._tables.table import UNNAMED, Reading, Row, Table, listed


def expected_layout(rows: list[Row], reading: Reading) -> tuple[bool | None, int, set[str]]:
    """Whether there is a header, the row where the table starts, and words that are no remarks."""
    if reading.like is None:
        return reading.header, 0, set()
    names = {name for name in reading.earlier["columns"] if not UNNAMED.fullmatch(name)}
    header = bool(names) if reading.header is None else reading.header
    wanted = set(map(str.casefold, names if header else []))
    found = [len(wanted.intersection(map(str.casefold, cells))) for _, cells in rows[:50]]
    return header, found.index(max(found)), names.union(*reading.like.categories.values())


def names_like(names: list[str], like: Dataset, reading: Reading) -> list[str]:
    """The training file's names for these columns: by name, or by position if either has none."""
    columns: list[str] = reading.earlier["columns"]
    if not any(all(map(UNNAMED.fullmatch, each)) for each in (names, columns)):
        spelt = {name.casefold(): name for name in set(columns) - set(names)}
        return [name if name in columns else spelt.pop(name.casefold(), name) for name in names]
    unlabelled = [name for name in columns if name != like.target_name]
    for candidate in (columns, unlabelled, like.feature_names):
        if len(candidate) == len(names):
            if candidate != names:
                reading.notes.append(f"By position, the columns are {listed(candidate)}.")
            return candidate
    raise UserError(
        f"It has {len(names)} columns, and the training file has {len(unlabelled)} besides the "
        "target. Without names, columns are matched by position."
    )


def features_like(table: Table, like: Dataset, target: str | None, notes: list[str]) -> Dataset:
    """The training table's features, in its order. An unseen category becomes a missing value."""
    position, names = {name: i for i, name in enumerate(table.names)}, like.feature_names
    if absent := [name for name in names if name not in position]:
        raise UserError(f"It lacks {listed(absent)}, which the training table has.")
    if unused := sorted(position.keys() - {*names, target}, key=position.__getitem__):
        notes.append(f"Left out, because they were not features in training: {listed(unused)}.")
    X = table.X[:, [position[name] for name in names]]
    for i, name in enumerate(names):
        known = like.categories.get(i)
        if known == table.categories.get(name):
            continue
        if known is None:
            raise UserError(f"{name!r} holds categories, but numbers in the training table.")
        codes, words = table.coded(name)
        code_of = {without_padding(word): code for code, word in enumerate(known)}
        code_of |= {word: code for code, word in enumerate(known)}
        new = [code_of.get(word, code_of.get(without_padding(word), np.nan)) for word in words]
        if unseen := [words[code] for code in np.unique(codes[codes >= 0]) if np.isnan(new[code])]:
            notes.append(f"In {name!r}, unseen in training, so read as missing: {listed(unseen)}.")
        X = X.tolil() if sparse.issparse(X) else X
        X[:, [i]] = np.array([*new, np.nan])[codes, None]
    X = (
        sparse.csr_matrix(X)
        if sparse.issparse(like.X)
        else X.toarray()
        if sparse.issparse(X)
        else X
    )
    return Dataset(X, None, list(names), "", dict(like.categories))
