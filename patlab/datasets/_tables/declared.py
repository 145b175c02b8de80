"""ARFF and LIBSVM, the formats that leave nothing to guess about their columns."""

import io
import re

import arff
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables.numbers import parse
from patlab.datasets._tables.roles import TARGET_NAME

MAX_FEATURES = 1_000_000
ATTRIBUTE = r"""(?im)^([ \t]*@attribute\s+('.*?'|".*?"|[^\s'"]+))\s+"""  # up to its type


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?i)(\s*%.*\n)*+\s*@relation", text))


def is_libsvm(text: str) -> bool:
    """Whether lines are a label and then index:value pairs."""
    lines = [line.partition("#")[0] for line in text[:100_000].split("\n")[:50]]
    pairs = r"\s*[+-]?[\d.]+(\s+(\d+|qid):[\d.eE+-]*)*\s*"
    return any(":" in line for line in lines) and all(
        re.fullmatch(pairs, line) for line in lines[:-1] or lines if line.strip()
    )


def read_libsvm(text: str) -> Dataset:
    """Every column, the labels first, as a sparse matrix."""
    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()))
    except (ValueError, OverflowError) as error:
        raise UserError(f"It is not valid LIBSVM: {error}") from None
    if X.shape[1] > MAX_FEATURES:
        raise UserError(f"It has more than the limit of {MAX_FEATURES:,} features.")
    names = ["label", *(f"x{i + 1}" for i in range(X.shape[1]))]
    return Dataset(sparse.hstack([sparse.csr_matrix(y[:, None]), X], format="csr"), None, names, "")


def read_arff(text: str) -> Dataset | pd.DataFrame:
    """Every column: as a sparse matrix if the file is sparse, and otherwise as a frame."""
    # The parser knows no dates, and cuts the fraction off an "integer", which Weka does not.
    text = re.sub(rf"{ATTRIBUTE}date\b.*", r"\1 string", text)
    text = re.sub(rf"{ATTRIBUTE}integer\b.*", r"\1 numeric", text)
    text = re.sub(r"(?im)^\s*(@relation|@attribute)\s+", r"\1 ", text)
    is_sparse = bool(re.search(r"(?i)@data\s*(%.*\s*)*+\{", text))
    try:
        file = arff.loads(
            text, encode_nominal=True, return_type=arff.LOD if is_sparse else arff.DENSE
        )
    except (arff.ArffException, ValueError, IndexError) as error:
        raise UserError(f"It is not valid ARFF: {error}") from None
    names, kinds = zip(*file["attributes"])
    categories = {i: list(kind) for i, kind in enumerate(kinds) if isinstance(kind, list)}
    if not file["data"]:
        raise UserError("It has names but no rows of data.")
    if is_sparse:
        if "STRING" in kinds:
            raise UserError("A sparse ARFF file can be read only without string and date columns.")
        return Dataset(_sparse_rows(file["data"], len(names)), None, list(names), "", categories)

    def column(i: int, values: Data) -> Data:
        if i in categories:
            return pd.Categorical.from_codes(
                [-1 if v is None else v for v in values], categories[i]
            )
        return pd.Categorical(values) if kinds[i] == "STRING" else np.array(values, dtype=float)

    return pd.DataFrame({names[i]: column(i, v) for i, v in enumerate(zip(*file["data"]))})


def arff_target(table: Dataset | pd.DataFrame) -> tuple[str, str]:
    """The last attribute and why, unless that is a number and a nominal one is named as a class."""
    if isinstance(table, Dataset):
        names, nominal = table.feature_names, [table.feature_names[i] for i in table.categories]
    else:
        names, nominal = list(table), list(table.select_dtypes("category"))
    named = [name for name in nominal if TARGET_NAME.fullmatch(name.strip("@"))]  # Weka's @@class@@
    if len(named) == 1 and names[-1] not in nominal:
        return named[0], "by its name"
    return names[-1], "as the last attribute"


def mark_missing(table: Dataset | pd.DataFrame, missing: list[str]) -> None:
    """Turn the user's own markers of a missing value into NaN, in place."""
    numbers = [value for mark in missing if (value := parse(mark, ".")) is not None]
    if isinstance(table, pd.DataFrame):
        for name, column in table.items():
            if column.dtype == "category":
                table[name] = column.cat.remove_categories(
                    column.cat.categories.intersection(missing)
                )
            else:
                table[name] = column.mask(column.isin(numbers))
    elif 0 in numbers or len(numbers) < len(missing):
        raise UserError("In a sparse file, the option `missing` takes only numbers other than 0.")
    else:
        X = table.X
        X.data[np.isin(X.data, numbers) & ~np.isin(X.indices, list(table.categories))] = np.nan


def _sparse_rows(rows: list[dict[int, float | None]], width: int) -> Data:
    values = np.array([value for row in rows for value in row.values()], dtype=float)
    columns = [index for row in rows for index in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((values, columns, starts), shape=(len(rows), width))
