"""A user's own file as a Dataset."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from patlab._errors import UserError
from patlab._typing import Data
from patlab.datasets._dataset import Dataset, from_frame
from patlab.datasets._tables import declared
from patlab.datasets._tables.columns import type_columns
from patlab.datasets._tables.layout import find_table
from patlab.datasets._tables.roles import find_column, guess_target, listed, why_useless
from patlab.datasets._tables.rows import decode, text_rows, workbook_rows

MAX_BYTES = 50 * 2**20
Columns = str | int | Sequence[str | int]


def read_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: str | float | Sequence[str | float] = (),
    categorical: Columns = (),
    drop: Columns = (),
    keep: Columns = (),
    verbose: bool = True,
) -> Dataset:
    """Read a CSV, TSV, whitespace, xlsx, ARFF or LIBSVM file of up to 50 MB.

    What is left open is worked out from the content, and reported. Where the content does not
    settle it, a ValueError names the option that does.

    Parameters
    ----------
    path : str or path
    target : str or int, optional
        The column to predict, by name or by position from 0; -1 is the last.
    header : bool, optional
        Whether the first row of the table names the columns.
    separator, decimal, encoding, sheet : str, optional
        Such as ";", ",", "cp1250", and the name of a worksheet.
    missing : list
        Marks for a gap beyond the usual ones (nothing, ?, NA and the like), such as -999.
    categorical : list of columns
        Columns of numbers that stand for categories.
    drop, keep : lists of columns
        Columns to leave out, and columns to keep although they look like ids.
    verbose : bool
        Print what was decided. It is in the result's `description` in any case.

    Returns
    -------
    Dataset
        Rows whose target is missing are left out.
    """
    path, notes = Path(path).expanduser(), list[str]()
    try:
        if decimal not in (None, ".", ","):
            raise UserError(f"The option `decimal` must be '.' or ',', not {decimal!r}.")
        content = _content(path)
        is_workbook = content.startswith(b"PK\x03\x04")
        text = "" if is_workbook else decode(content, encoding, notes)
        usual: tuple[str, int] | None  # where the format keeps its target
        if declared.is_arff(text):
            table = declared.read_arff(text)
            usual = "as the last attribute", -1
        elif declared.is_libsvm(text):
            table = declared.read_libsvm(text)
            usual = "as the first value of each line", 0
        else:
            if is_workbook:
                rows = workbook_rows(content, sheet, notes)
            else:
                rows, separator = text_rows(text, separator, notes)
            cells, usual = find_table(rows, header, notes), None
            as_text = _named(list(cells), categorical) | _named(list(cells), drop)
            table = type_columns(
                cells, decimal, separator, as_text, [str(m) for m in _each(missing)], notes
            )
        data = _assemble(table, target, usual, categorical, drop, keep, notes)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    (m, n), values = data.X.shape, len(np.unique(data.y))
    title = f"{path.name}: {m:,} patterns, {n:,} features, {values:,} values of the target."
    data = replace(data, description="\n".join([title, *notes]))
    if verbose:
        print(data.description)
    return data


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise UserError("It is a folder." if path.is_dir() else "There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"It is over the limit of {MAX_BYTES >> 20} MB. Take a sample of its rows.")
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("It is an old or locked Excel file. Save it as xlsx or CSV.")
    return content


def _each(values: Data) -> list[Data]:
    return [values] if np.isscalar(values) else list(values)


def _named(names: list[str], columns: Columns) -> set[str]:
    return {find_column(names, column) for column in _each(columns)}


def _assemble(
    table: Dataset | pd.DataFrame,
    target: str | int | None,
    usual: tuple[str, int] | None,
    categorical: Columns,
    drop: Columns,
    keep: Columns,
    notes: list[str],
) -> Dataset:
    """Part the columns into the target, the features and the rest."""
    names = table.feature_names if isinstance(table, Dataset) else list(table)
    dropped = dict.fromkeys(sorted(_named(names, drop)), "as asked")
    if isinstance(table, pd.DataFrame):
        kept = _named(names, keep)
        for name in names:
            if name not in kept and (reason := why_useless(table[name], name == names[0])):
                dropped.setdefault(name, reason)
        table = table.astype(dict.fromkeys(_named(names, categorical), "category"))
    if target is not None:
        target, reason = find_column(names, target), "as asked"
    elif usual:
        target, reason = names[usual[1]], usual[0]
    else:
        assert not isinstance(table, Dataset)  # the sparse formats have a usual place
        target, reason = guess_target(table.drop(columns=list(dropped)))
    notes.append(f"The target is {target!r}, {reason}.")
    dropped.pop(target, None)
    notes += [f"Left out {name!r}: {why}." for name, why in dropped.items()]

    whole = table if isinstance(table, Dataset) else from_frame(table)
    features = [i for i, name in enumerate(names) if name != target and name not in dropped]
    y, known = _labels(whole, names.index(target))
    if not features or not known.any():
        raise UserError(
            "No column is left as a feature." if known.any() else "The target is empty."
        )
    if not known.all():
        notes.append(f"Rows left out for want of a target: {np.sum(~known):,}.")
    categories = {j: whole.categories[i] for j, i in enumerate(features) if i in whole.categories}
    data = Dataset(whole.X[known][:, features], y, [names[i] for i in features], "", categories)
    notes += _remarks(data)
    return data


def _labels(whole: Dataset, position: int) -> tuple[Data, Data]:
    """The target where it is known, as names, whole numbers or reals; and those rows."""
    column = whole.X[:, [position]]
    column = (column.toarray() if sparse.issparse(column) else column).ravel()
    known = np.isfinite(column)
    y = column[known]
    if position in whole.categories:
        return np.array(whole.categories[position])[y.astype(int)], known
    return (y if (y % 1).any() or (np.abs(y) > 2**53).any() else y.astype(int)), known


def _remarks(data: Dataset) -> list[str]:
    """The categories and the gaps, and labels that may be one class spelt in two ways."""
    X, names, remarks = data.X, data.feature_names, []
    gaps = X.indices[np.isnan(X.data)] if sparse.issparse(X) else np.nonzero(np.isnan(X))[1]
    if data.categories:
        remarks.append(f"Categorical: {listed([names[i] for i in data.categories])}.")
    if len(gaps):
        remarks.append(
            f"Missing values: {len(gaps):,}, in {listed([names[i] for i in np.unique(gaps)])}."
        )
    spellings = {names[i]: values for i, values in data.categories.items()}
    for name, values in (spellings | {"the target": np.unique(data.y).tolist()}).items():
        plain = [" ".join(str(value).casefold().split()).rstrip(".") for value in values]
        counts = Counter(plain)
        if alike := [value for value, key in zip(values, plain) if counts[key] > 1]:
            remarks.append(f"In {name}, {listed(alike)} were kept apart. Are they the same?")
    return remarks
