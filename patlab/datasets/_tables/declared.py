"""ARFF and LIBSVM, the formats that leave nothing to guess about their columns."""

import io
import re

import arff
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from patlab._core.errors import UserError
from patlab.datasets._tables.numbers import parse
from patlab.datasets._tables.roles import TARGET_NAME
from patlab.datasets._tables.table import Reading, Table, check_size

MAX_FEATURES = 1_000_000
QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
ATTRIBUTE = rf"""(?im)^([ \t]*@attribute\s+({QUOTED}|[^\s'"]+))\s+"""  # up to its type


def read(text: str, categorical: list[str | int], reading: Reading) -> Table | None:
    """Every column, or None if the text is in neither format."""
    if re.match(r"(?i)(\s*%.*\n)*+\s*@relation", text):
        table = _read_arff(text, reading.notes)
    elif _is_libsvm(text):
        table = _read_libsvm(text, reading)
    else:
        return None
    X, numbers = table.X, [n for mark in reading.missing if (n := parse(mark, ".")) is not None]
    if sparse.issparse(X):
        if categorical:
            raise UserError("The option `categorical` does not work on a sparse file.")
        if 0 in numbers or len(numbers) < len(reading.missing):
            raise UserError("In a sparse file, `missing` takes only numbers other than 0.")
        coded = [i for i, name in enumerate(table.names) if name in table.categories]
        X.data[np.isin(X.data, numbers) & ~np.isin(X.indices, coded)] = np.nan
        return table
    as_codes = table.named(categorical)
    for name, column in zip(table.names, X.T):
        if name not in table.categories:
            column[np.isin(column, numbers)] = np.nan
        if name in table.categories or name in as_codes:
            values = pd.Categorical.from_codes(*table.coded(name))
            values = values.remove_categories(values.categories.intersection(reading.missing))
            column[:] = np.where(values.isna(), np.nan, values.codes)
            table.categories[name] = list(values.categories)
    return table


def _is_libsvm(text: str) -> bool:
    """Whether lines are index:value pairs, after a label if they have one."""
    lines = [line.partition("#")[0] for line in text[:100_000].split("\n")[:50]]
    pairs = r"\s*([+-]?[\d.]+([eE][+-]?\d+)?|\d+:[\d.eE+-]+)(\s+(\d+|qid):[\d.eE+-]*)*\s*"
    return any(":" in line for line in lines) and all(
        re.fullmatch(pairs, line) for line in lines[:-1] or lines if line.strip()
    )


def _read_libsvm(text: str, reading: Reading) -> Table:
    """The labels and then the features, as a sparse matrix."""
    text = re.sub(r"(?m)^(?=[ \t]*\d+:)", "nan ", text)  # a line without a label
    reading.from_zero = reading.earlier.get(
        "from_zero", bool(re.search(r"(?m)^[^#\n]*?\s0:", text))
    )
    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()), zero_based=reading.from_zero)
    except (ValueError, OverflowError) as error:
        raise UserError(f"It is not valid LIBSVM: {error}") from None
    if X.shape[1] > MAX_FEATURES:
        raise UserError(f"It has more than the limit of {MAX_FEATURES:,} features.")
    X = sparse.hstack([sparse.csr_matrix(y[:, None]), X], format="csr")
    X.resize(len(y), max(X.shape[1], len(reading.earlier.get("columns", ()))))
    names = ["label", *(f"x{i}" for i in range(1, X.shape[1]))]
    written = {"label": pd.Series(re.findall(r"(?m)^[ \t]*([^\s#]+)", text))}
    return Table(X, names, {}, written.get, ("label", "as the first value of each line"))


def _read_arff(text: str, notes: list[str]) -> Table:
    """A sparse matrix if the file is sparse, and otherwise an array."""
    # The parser knows less than Weka: no comment after a line, no weights, no tabs between values,
    # no dates, and no fraction in an "integer". Each pattern here passes over quoted text.
    text = re.sub(rf"({QUOTED})|%.*", r"\1", text)
    head, mark, rows = re.split(r"(?im)(^[ \t]*@data\b|\Z)", text, maxsplit=1)
    head = re.sub(rf"{ATTRIBUTE}date\b.*", r"\1 string", head)
    head = re.sub(rf"{ATTRIBUTE}integer\b.*", r"\1 numeric", head)
    head = re.sub(r"(?im)^\s*(@relation|@attribute)\s+", r"\1 ", head)
    rows, weights = re.subn(r"(?m)[, \t] *\{ *[\d.eE+-]+ *\}[ \t]*$", "", rows)
    if weights:
        notes.append(f"Rows with a weight, which was ignored: {weights:,}.")
    if is_sparse := rows.lstrip().startswith("{"):
        rows = rows.replace("\t", " ")
    elif "\t" in rows:
        rows = re.sub(rf"({QUOTED})|(?<=[^\s,]) *\t[ \t]*(?=[^\s,])", lambda m: m[1] or ",", rows)
    check_size(rows.count(","))
    try:
        form = arff.LOD if is_sparse else arff.DENSE
        file = arff.loads(head + mark + rows, encode_nominal=True, return_type=form)
    except (arff.ArffException, ValueError, IndexError) as error:
        raise UserError(f"It is not valid ARFF: {error}") from None
    kinds, data = dict(file["attributes"]), file["data"]
    names, categories = list(kinds), {n: k for n, k in kinds.items() if isinstance(k, list)}
    if not data:
        raise UserError("It has names but no rows of data.")
    if is_sparse:
        if "STRING" in kinds.values():
            raise UserError("A sparse ARFF file can be read only without string and date columns.")
        values = np.array([value for row in data for value in row.values()], dtype=float)
        columns, starts = [i for row in data for i in row], np.cumsum([0, *map(len, data)])
        X = sparse.csr_matrix((values, columns, starts), shape=(len(data), len(names)))
    else:
        X = np.array(data, dtype=object)
        for name, column in zip(names, X.T):
            if kinds[name] == "STRING":
                codes, words = pd.factorize(column, sort=True)
                column[:], categories[name] = np.where(codes < 0, np.nan, codes), list(words)
    named = [name for name in categories if TARGET_NAME.fullmatch(name.strip("@"))]  # @@class@@
    by_name = len(named) == 1 and names[-1] not in categories
    target = (named[0], "by its name") if by_name else (names[-1], "as the last attribute")
    return Table(X.astype(float), names, categories, target=target)
