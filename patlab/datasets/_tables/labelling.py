"""The labels and the groups of the patterns."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables.columns import type_columns
from patlab.datasets._tables.files import load
from patlab.datasets._tables.layout import find_table
from patlab.datasets._tables.numbers import without_padding
from patlab.datasets._tables.rows import Cells
from patlab.datasets._tables.table import UNNAMED, Reading, Table, find_column, listed


def read_labels(file: Path, target: str | int | None, patterns: Table, main: Reading) -> Table:
    """The one column of labels, from a list of them or from a table."""
    reading = Reading(encoding=main.encoding, missing=main.missing)
    content, rows = load(file, reading), patterns.X.shape[0]
    if isinstance(content, str) and not re.match(r".*[,;\t|]\S.*\n.*[,;\t|]", content):
        lines = [line.strip('", \t') for line in content.rstrip().split("\n")]
        headed = len(lines) == rows + 1 and lines.count(lines[0]) == 1
        name = lines[0] if headed else "column 0"
        reading.notes += [f"Its first line, {name!r}, is taken as their name."] if headed else []
        cells = Cells([name], [(n, [line]) for n, line in enumerate(lines, 1)][headed:], [], ",")
    else:
        cells = find_table(content, reading)
        name = find_column(cells.names, -1 if target is None else target)
    if len(cells.lines) != rows:
        raise UserError(f"It has {len(cells.lines):,} labels for {rows:,} patterns.")
    for key in set(cells.names) & set(patterns.names) - {name}:
        theirs = None if UNNAMED.fullmatch(key) else patterns.text(key)
        if theirs is not None and list(theirs) != list(cells.text(key)[key]):
            raise UserError(f"Its column {key!r} differs from the patterns'. Sort both alike.")
    column = [(line, [label]) for line, label in cells.text(name)[name].items()]
    name = "the labels" if UNNAMED.fullmatch(name) else name
    labels = type_columns(Cells([name], column, [], ","), {}, reading)
    main.notes.append(" ".join([f"The labels are from {file.name}, row by row.", *reading.notes]))
    return labels


def with_labels(data: Dataset, table: Table, name: str, reading: Reading) -> Dataset:
    """Add the target, as names, whole numbers or reals. A training row without it is left out."""
    column, like = table.column(name), reading.like
    known = np.isfinite(column)
    if like is not None and not known.all():
        reading.notes.append(f"Rows without a target: {np.sum(~known):,}. No labels were read.")
        return data
    if not known.any():
        raise UserError(f"The target {name!r} is empty.")
    if not known.all():
        hint = " Are its cells merged? Each row needs its own." if known.mean() < 0.5 else ""
        reading.notes.append(f"Rows left out for a missing target: {np.sum(~known):,}.{hint}")
        groups = None if data.groups is None else data.groups[known]
        data = replace(data, X=data.X[known], groups=groups)
    y, cells = column[known], None if name in table.categories else table.text(name)
    written = pd.Series(y if cells is None else cells.array[known])
    if name in table.categories:
        y = np.array(table.categories[name])[y.astype(int)]
    elif (np.equal(y, np.floor(y)) & (np.abs(y) <= 2**53)).all():
        y = y.astype(int)
    text = y if cells is None else np.asarray(written)
    first = np.flatnonzero(~written.duplicated())
    value_of = dict(zip(text[first].astype(str).tolist(), y[first].tolist()))
    like_names = like is not None and np.asarray(like.y).dtype.kind == "U"
    if _are_names(value_of, len(y), reading.notes) or like_names:
        y, value_of = text.astype(str), {cell: cell for cell in value_of}
    spellings = {value: cell for cell, value in reversed(value_of.items())}
    return replace(data, y=y, target_name=name, spellings=spellings)


def _are_names(value_of: dict[str, Data], rows: int, notes: list[str]) -> bool:
    """Whether the labels only look like numbers: 1.1 and 1.10 are two classes, 1 and 1.0 one."""
    values = pd.Series(value_of)
    alike = values[values.duplicated(keep=False)].sort_values()
    if alike.empty:
        return False
    are_classes = len(values) <= min(100, max(20, rows / 2))
    are_names = are_classes and len(set(map(without_padding, alike.index))) > alike.nunique()
    decision = "were kept apart" if are_names else "were merged (option `categorical`)"
    notes.append(f"In the target, {listed(alike.index)} are equal as numbers, and {decision}.")
    return are_names


def group_names(table: Table, name: str, notes: list[str]) -> Data:
    """The group of each row. A row that has none is a group of its own."""
    codes, names = table.coded(name)
    if alone := np.sum(codes < 0):
        notes.append(f"Rows without a group, each taken as a group of its own: {alone:,}.")
    return np.array([names[c] if c >= 0 else f"(row {i + 1})" for i, c in enumerate(codes)])
