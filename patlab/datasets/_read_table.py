"""A user's own file as a Dataset."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables import declared, labelling, matching, roles
from patlab.datasets._tables.columns import type_columns
from patlab.datasets._tables.files import load
from patlab.datasets._tables.layout import find_table
from patlab.datasets._tables.remarks import remarks
from patlab.datasets._tables.table import UNNAMED, Reading, Table, find_column

Columns = str | int | Sequence[str | int]


def read_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    groups: str | int | None = None,
    like: Dataset | None = None,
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
    labels : str or path, optional
        A file with the label of each row: one on each line, or a table that holds `target`.
    groups : str or int, optional
        A column, such as the patient, that goes to the result's `groups` and is no feature.
    like : Dataset, optional
        The training table. The result has its features, in its order and with its codes.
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
        Rows whose target is missing are left out. With `like` they are kept, and `y` is None.
    """
    reading = Reading(header, separator, decimal, encoding, sheet, list(map(str, _each(missing))))
    with _naming(path) as file:
        if len(_each(groups)) > 1:
            raise UserError("The option `groups` takes one column.")
        if like is not None:
            if not isinstance(like, Dataset):
                raise UserError("The option `like` takes the Dataset that `read_table` returned.")
            if _each(categorical) or _each(drop) or _each(keep):
                raise UserError("With `like`, leave out `categorical`, `drop` and `keep`.")
            reading.follow(like)
        table = _read(file, reading, _each(categorical), [*_each(drop), *_each(groups)])

        columns = {} if like or sparse.issparse(table.X) else roles.summaries(table)
        kept, group = table.named([*_each(keep), *_each(categorical)]), table.named(_each(groups))
        left_out = roles.useless_columns(table, columns, kept)
        left_out |= dict.fromkeys(sorted(table.named(_each(drop))), "as asked")
        left_out |= dict.fromkeys(group, "it holds the groups")
        if labels is None:
            candidates = {name: column for name, column in columns.items() if name not in left_out}
            source, name = table, roles.choose_target(table, target, candidates, reading)
        else:
            with _naming(labels) as other:
                source = labelling.read_labels(other, target, table, reading)
            name = source.names[0]
            if "label" in table.names:  # as in every LIBSVM file
                left_out["label"] = "the labels are in another file"

        if like is None:
            data = _features(table, name, left_out, reading.notes)
        else:
            data = matching.features_like(table, like, name, reading.notes)
        if group:
            data = replace(data, groups=labelling.group_names(table, min(group), reading.notes))
        if name is not None:
            data = labelling.with_labels(data, source, name, reading)
    title = f"{file.name}: {data.X.shape[0]:,} patterns, {data.X.shape[1]:,} features"
    title += "." if data.spellings is None else f", {len(data.spellings):,} values of the target."
    description = "\n".join([title, *reading.notes, *remarks(data)])
    if verbose:
        print(description)
    return replace(data, description=description, _reading=reading.record(table.names))


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Put the file's name before the message of any error."""
    file = Path(path).expanduser()
    try:
        yield file
    except UserError as error:
        raise UserError(f"{file}: {error}") from None


def _each(values: Data) -> list[Data]:
    return [] if values is None else [values] if np.isscalar(values) else list(values)


def _read(file: Path, reading: Reading, categorical: Data, unused: Data) -> Table:
    """Every column of the file."""
    content = load(file, reading)
    if isinstance(content, str) and (table := declared.read(content, categorical, reading)):
        return table
    cells = find_table(content, reading)
    if (like := reading.like) is not None:
        cells.names = matching.names_like(cells.names, like, reading)
        numbers = [name for i, name in enumerate(like.feature_names) if i not in like.categories]
        is_text = dict.fromkeys(cells.names, True) | dict.fromkeys(numbers, False)
        is_text.pop(like.target_name or "", None)
        return type_columns(cells, is_text, reading)
    as_text = [find_column(cells.names, column) for column in [*categorical, *unused]]
    return type_columns(cells, dict.fromkeys(as_text, True), reading)


def _features(
    table: Table, target: str | None, left_out: dict[str, str], notes: list[str]
) -> Dataset:
    """The columns that are neither the target nor left out."""
    for name, why in left_out.items():
        is_margin = why == "it is empty" and UNNAMED.fullmatch(name)
        if name != target and not is_margin:
            notes.append(f"Left out {name!r}: {why}.")
    kept = {n: i for i, n in enumerate(table.names) if n not in left_out and n != target}
    if not kept:
        raise UserError("No column is left as a feature. The option `keep` brings one back.")
    categories = {j: table.categories[n] for j, n in enumerate(kept) if n in table.categories}
    return Dataset(table.X[:, list(kept.values())], None, list(kept), "", categories)
