"""Time the checkout against the released commit: python -m benchmarks.release [KIND...]

Each version has a kernel of its own, with one thread, and both run the released notebooks. They
take turns, cell by cell, so that a busy machine slows them alike. Times are processor times.
"""

import argparse
import ast
import compileall
import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from patlab._tools.notebooks import notebooks_in, read_notebook
from patlab._tools.runner import Runner

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "4153bf01bab7412b91326d37e8637e07b405bb70"
KINDS = "explorers", "lectures", "compare"
LIMIT = 1.25
DATA = {
    "iris": "load_iris()",
    "wine": "load_wine()",
    "breast cancer": "load_breast_cancer()",
    "penguins": "load_penguins()",
    "digits": "load_digits()",
    "2,000 noisy moons": "make_moons(2000, noise=0.35, random_state=0)",
    "4,000 × 20, noisy": "make_madelon(4000, 4, 6, 10, flip=0.1, random_state=0)",
}
Row = tuple[str, str, float, float]  # kind, name, and milliseconds as released and now


def run(kernel: Runner, source: str) -> str:
    """What the code prints."""
    result = kernel.run(source)
    return sys.exit(f"{result.fault}\nin:\n{source}") if result.fault else result.text("stdout")


def value(kernel: Runner, expression: str) -> Any:
    return ast.literal_eval(run(kernel, f"print(repr({expression}))").splitlines()[-1])


def timed(kernel: Runner, source: str) -> float:
    """The milliseconds that the code takes."""
    start = value(kernel, "_clock()")
    run(kernel, source)
    return 1000 * (value(kernel, "_clock()") - start)


@contextmanager
def kernels(released: Path) -> Iterator[list[Runner]]:
    """A fresh kernel for the release, and one for the checkout."""
    with Runner(released / "notebooks", 900) as old, Runner(released / "notebooks", 900) as new:
        for kernel, tree in (old, released), (new, ROOT):
            run(kernel, f"import sys; sys.path[:0] = {[str(tree), str(ROOT)]}")
            run(kernel, "from time import process_time as _clock")
            run(kernel, "from benchmarks import controls as _controls")
            assert Path(value(kernel, "__import__('patlab').__file__")).is_relative_to(tree)
        yield [old, new]


def typical(measure: Callable[[], list[float]], seconds: float = 0) -> list[float]:
    """Repeat measure(), which times both versions, and return the pair with the median ratio.

    It is repeated for so many seconds, and up to twice more while the ratio is above the limit.
    A machine's speed drifts, so pairs taken together compare better than each version's minimum.
    """
    pairs = []
    for _ in range(3):
        end = time.monotonic() + seconds
        pairs.append(measure())
        while time.monotonic() < end:
            pairs.append(measure())
        old, new = sorted(pairs, key=lambda pair: pair[1] / pair[0])[len(pairs) // 2]
        if new <= LIMIT * old:
            break
    return [old, new]


def lecture_rows(path: Path, released: Path, kinds: list[str]) -> Iterator[Row]:
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    sources = [c.source for c in cells if "raises-exception" not in c.metadata.get("tags", [])]
    explorers: list[Row] = []

    def run_lecture() -> list[float]:
        with kernels(released) as both:
            times = [[timed(kernel, source) for kernel in both] for source in sources]
            if "explorers" in kinds and not explorers:  # while the kernels hold them
                explorers.extend(explorer_rows(path, both))
        return [sum(column) for column in zip(*times)]

    if "lectures" in kinds:
        yield "lectures", path.stem, *typical(run_lecture)
    else:
        run_lecture()
    yield from explorers


def explorer_rows(path: Path, both: list[Runner]) -> Iterator[Row]:
    def move_controls(name: str) -> list[float]:
        times = f"max(_controls.control_times(_controls.explorers()[{name!r}], moves=3))"
        return [value(kernel, times) for kernel in both]

    for name in value(both[0], "list(_controls.explorers())"):
        slowest = typical(partial(move_controls, name), seconds=2)
        yield "explorers", f"{path.stem[:2]} {name}", *slowest


def compare_rows(released: Path) -> Iterator[Row]:
    def run_compare(data: str) -> list[float]:
        source = f"compare(datasets.{data}, cv=3, progress=False)"
        return [timed(kernel, source) for kernel in both]

    with kernels(released) as both:
        for kernel in both:
            run(kernel, "from patlab import datasets; from patlab.comparison import compare")
        run_compare(DATA["penguins"])  # the first call imports more
        for name, data in DATA.items():
            yield "compare", name, *typical(partial(run_compare, data), seconds=2)


def rows(released: Path, kinds: list[str], only: list[str]) -> Iterator[Row]:
    if {"explorers", "lectures"} & set(kinds):
        for path in notebooks_in(released / "notebooks"):
            if not only or path.stem[:2] in only:
                yield from lecture_rows(path, released, kinds)
    if "compare" in kinds:
        yield from compare_rows(released)


def unpack_release(folder: Path) -> None:
    command = ["git", "archive", "--format=zip", RELEASE, "patlab", "notebooks"]
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit("The released commit is needed: run this in a clone with its whole history.")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    for tree in folder, ROOT:  # so that neither version is timed while Python compiles it
        compileall.compile_dir(tree / "patlab", quiet=1)


def mark(ratio: float) -> str:
    return f"{ratio:.2f}" + f" **above {LIMIT}**" * int(ratio > LIMIT)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.release", description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of {', '.join(KINDS)}")
    parser.add_argument(
        "--only", nargs="+", type=int, choices=range(17), metavar="NN", help="these lectures alone"
    )
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"{min(unknown)} is none of {', '.join(KINDS)}")
    only = [f"{number:02}" for number in options.only or []]
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")})

    ratios = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        unpack_release(Path(folder))
        print("| Kind | Work | Released, ms | Now, ms | Now ÷ released |\n|:--|:--|--:|--:|--:|")
        for kind, name, old, new in rows(Path(folder), options.kinds or list(KINDS), only):
            ratios[kind][name] = new / old
            print(f"| {kind} | {name} | {old:,.0f} | {new:,.0f} | {mark(new / old)} |", flush=True)
    print("\n| Kind | Timed | Median | Worst | Its ratio |\n|:--|--:|--:|:--|--:|")
    for kind, each in ratios.items():
        worst, middle = max(each, key=each.get), median(each.values())
        print(f"| {kind} | {len(each)} | {middle:.2f} | {worst} | {mark(each[worst])} |")


if __name__ == "__main__":
    main()
