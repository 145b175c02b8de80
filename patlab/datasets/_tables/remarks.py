"""What a user should know about a table that has been read, and what deserves a second look."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from patlab.datasets._dataset import Dataset
from patlab.datasets._tables.table import listed

MISSING_CODES = [-9999, -999, -99, 999, 9999, 99999]


def remarks(data: Dataset) -> Iterator[str]:
    """The categories and the missing values, and then the warnings."""
    X, names = data.X, data.feature_names
    if data.categories:
        yield f"Categorical: {listed([names[i] for i in data.categories])}."
    missing = X.indices[np.isnan(X.data)] if sparse.issparse(X) else np.nonzero(np.isnan(X).T)[0]
    if len(missing):
        columns = [names[i] for i in np.unique(missing)]
        yield f"Missing values: {len(missing):,}, in {listed(columns)}."
    if not sparse.issparse(X):
        yield from _odd_numbers(data)

    classes, counts = np.unique([] if data.y is None else data.y, return_counts=True)
    if len(counts) and np.median(counts) >= 5 and (lone := classes[counts == 1].tolist()):
        yield f"Only one row has the target {listed(lone)}. Is it a typing error, or a total?"
    spellings = {names[i]: values for i, values in data.categories.items()}
    for name, values in (spellings | {"the target": classes.tolist()}).items():
        plain = [" ".join(str(value).casefold().split()).rstrip(".") for value in values]
        uses = Counter(plain)
        if alike := [value for value, key in zip(values, plain) if uses[key] > 1]:
            yield f"In {name}, {listed(alike)} were kept apart. Are they the same?"


def _odd_numbers(data: Dataset) -> Iterator[str]:
    """Numbers that may be no measurements: serial numbers, and codes for a missing value."""
    X, names = data.X, np.array(data.feature_names, dtype=object)
    numeric = ~np.isin(np.arange(len(names)), list(data.categories))
    rising = numeric & (X[1:] > X[:-1]).all(axis=0)
    rising[rising] = np.equal(X[:, rising], np.floor(X[:, rising])).all(axis=0)
    if len(X) >= 10 and rising.any():
        yield f"Rising from row to row, as an id would: {listed(names[rising])} (option `drop`)."
    for code in MISSING_CODES:
        coded = np.equal(X, code)
        if coded.any():
            far_out = ~((np.abs(X) > abs(code) / 2) & ~coded).any(axis=0)
            if where := list(names[numeric & coded.any(axis=0) & far_out]):
                yield f"In {listed(where)}, does {code} mean a missing value (option `missing`)?"
