"""A user's own file as a Dataset."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables import declared
from patlab.datasets._tables.columns import type_columns
from patlab.datasets._tables.layout import find_table
from patlab.datasets._tables.remarks import remarks
from patlab.datasets._tables.roles import UNNAMED, find_column, guess_target, useless_columns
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
        Markers of a missing value, such as -999, beyond the usual ones (nothing, ?, NA).
    categorical : list of columns
        Columns of numbers that stand for categories.
    drop, keep : lists of columns
        Columns to leave out, and columns to keep although they look like ids or dates.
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
        if header is not None and not isinstance(header, bool):
            raise UserError(f"The option `header` must be True or False, not {header!r}.")
        content, markers = _content(path), [str(marker) for marker in _each(missing)]
        is_workbook = content.startswith(b"PK\x03\x04")
        text = "" if is_workbook else decode(content, encoding, notes)
        if (is_arff := declared.is_arff(text)) or declared.is_libsvm(text):
            table = declared.read_arff(text) if is_arff else declared.read_libsvm(text)
            if markers:
                declared.mark_missing(table, markers)
        else:
            if is_workbook:
                rows = workbook_rows(content, sheet, decimal or ".", notes)
            else:
                rows, separator = text_rows(text, separator, notes)
            cells = find_table(rows, header, notes)
            as_text = _named(cells, categorical) | _named(cells, drop)
            table = type_columns(cells, decimal, separator, as_text, markers, notes)

        left_out = dict.fromkeys(sorted(_named(table, drop)), "as asked")
        if isinstance(table, pd.DataFrame):
            table = table.astype(dict.fromkeys(_named(table, categorical), "category"))
            kept = _named(table, keep) | _named(table, categorical)
            useless = useless_columns(table)
            left_out = {name: why for name, why in useless.items() if name not in kept} | left_out
        elif _each(categorical):
            raise UserError("The option `categorical` does not work on a sparse file.")

        if target is not None:
            target, reason = find_column(_names(table), target), "as asked"
        elif is_arff:
            target, reason = declared.arff_target(table)
        elif isinstance(table, Dataset):
            target, reason = "label", "as the first value of each line"
        else:
            target, reason = guess_target(table.drop(columns=list(left_out)))
        notes.append(f"The target is {target!r}, {reason}.")
        data = _assemble(table, target, left_out, notes)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    (m, n), values = data.X.shape, len(np.unique(data.y))
    title = f"{path.name}: {m:,} patterns, {n:,} features, {values:,} values of the target."
    data = replace(data, description="\n".join([title, *notes, *remarks(data)]))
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
    return [] if values is None else [values] if np.isscalar(values) else list(values)


def _names(table: Dataset | pd.DataFrame) -> list[str]:
    return table.feature_names if isinstance(table, Dataset) else list(table)


def _named(table: Dataset | pd.DataFrame, columns: Columns) -> set[str]:
    return {find_column(_names(table), column) for column in _each(columns)}


def _assemble(
    table: Dataset | pd.DataFrame, target: str, left_out: dict[str, str], notes: list[str]
) -> Dataset:
    """Split the columns into the target, the features and the rest."""
    for name, why in left_out.items():
        is_margin = why == "it is empty" and UNNAMED.fullmatch(name)
        if name != target and not is_margin:
            notes.append(f"Left out {name!r}: {why}.")
    whole = table if isinstance(table, Dataset) else Dataset._from_frame(table)
    names = _names(table)
    features = [i for i, name in enumerate(names) if name != target and name not in left_out]
    if not features:
        raise UserError("No column is left as a feature. The option `keep` brings one back.")
    y, known = _labels(whole, names.index(target))
    if not known.any():
        raise UserError(f"The target {target!r} is empty.")
    if not known.all():
        hint = " Are its cells merged? Each row needs its own." if known.mean() < 0.5 else ""
        notes.append(f"Rows left out for a missing target: {np.sum(~known):,}.{hint}")
    categories = {j: whole.categories[i] for j, i in enumerate(features) if i in whole.categories}
    return Dataset(whole.X[known][:, features], y, [names[i] for i in features], "", categories)


def _labels(whole: Dataset, position: int) -> tuple[Data, Data]:
    """The target where it is known, as names, whole numbers or reals; and those rows."""
    column = whole.X[:, [position]]
    column = (column.toarray() if sparse.issparse(column) else column).ravel()
    known = np.isfinite(column)
    y = column[known]
    if position in whole.categories:
        return np.array(whole.categories[position])[y.astype(int)], known
    are_whole = not (y % 1).any() and (np.abs(y) <= 2**53).all()
    return y.astype(int) if are_whole else y, known
