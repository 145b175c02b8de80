"""`read_table` beside `pandas.read_csv`, by processor time: python -m benchmarks.tables"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.race import seconds
from patlab.datasets import read_table

SHAPES = (200, 3000), (200_000, 10)
FORMS = {  # how the numbers are made from normal ones, and how the file is written
    "17 digits": (lambda X: X, {}),
    "3 decimals": (lambda X: X.round(3), {}),
    "small whole numbers": (lambda X: np.abs(3 * X).astype(int), {}),
    "spaces": (lambda X: X.round(3), {"sep": " "}),
    "decimal commas": (lambda X: X.round(3), {"sep": ";", "decimal": ","}),
}


def main(path: Path) -> None:
    print("| Rows × features | Numbers | Ours, ms | pandas, ms | Ours ÷ pandas | Same values |")
    print("|:--|:--|--:|--:|--:|:--|")
    rng = np.random.default_rng(0)
    for m, n in SHAPES:
        for name, (numbers, form) in FORMS.items():
            frame = pd.DataFrame(numbers(rng.normal(size=(m, n)))).add_prefix("x")
            frame.assign(label=rng.choice(["no", "yes"], m)).to_csv(path, index=False, **form)
            ours = partial(read_table, path, verbose=False)  # which is told nothing of the form
            theirs = partial(pd.read_csv, path, **form)
            same = np.array_equal(ours().X, frame)
            our_time, their_time = seconds(ours, theirs, budget=3)
            print(
                f"| {m:,} × {n:,} | {name} | {1000 * our_time:,.0f} | {1000 * their_time:,.0f} "
                f"| {our_time / their_time:.1f} | {'yes' if same else 'no'} |",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "table.csv")
