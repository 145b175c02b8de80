"""patlab's own methods on five challenge sets: python -m benchmarks.challenge [NAME...]

Each set has a list of ways to prepare its features and a list of learners. Every pairing is
cross-validated on the train split. The best is fitted to all of it and scores the valid split,
once. scikit-learn supplies the folds and the scalers.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import psutil
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from threadpoolctl import threadpool_limits

from patlab.datasets import Dataset, load_challenge
from patlab.evaluation import balanced_error_rate, confusion
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.learners import (
    SVC,
    AdaBoostClassifier,
    BernoulliNB,
    LogisticRegression,
    RandomForestClassifier,
)
from patlab.reduction import PCA
from patlab.selection import FilterSelector, correlation, relief, signal_to_noise


class Plan(NamedTuple):
    """The candidates for one set, by name, and how often the five folds are drawn."""

    preparations: dict[str, list[Any]]
    learners: dict[str, Any]
    repeats: int


def best(score: Any, *sizes: int) -> dict[str, list[Any]]:
    name = score.__name__.replace("_", " ")
    return {f"top {size:,} by {name}": [FilterSelector(score, size)] for size in sizes}


def then(first: dict[str, list[Any]], second: dict[str, list[Any]]) -> dict[str, list[Any]]:
    return {f"{a}, {b}": first[a] + second[b] for a in first for b in second}


def svms(kernels: dict[str, Any], *costs: float) -> dict[str, Any]:
    return {
        f"SVM ({name}, C = {C})": SVC(C, kernel, class_weight="balanced")
        for name, kernel in kernels.items()
        for C in costs
    }


def logistic(*costs: float) -> dict[str, Any]:
    return {
        f"logistic regression (C = {C})": LogisticRegression(C, class_weight="balanced")
        for C in costs
    }


ALL: dict[str, list[Any]] = {"all features": []}
STANDARD = {"standardised": [StandardScaler()]}
UNIT = {"unit rows": [Normalizer()]}
ROOTS = {"square roots": [FunctionTransformer(np.sqrt)]}
CENTRED = {"centred": [StandardScaler(with_std=False)]}
LINEAR = {"linear": Linear()}

PLANS = {
    "ARCENE": Plan(
        then(then(ALL | best(signal_to_noise, 1000, 3000), CENTRED | STANDARD), UNIT),
        svms(LINEAR | {"cubic": Polynomial(3, 1), "Gaussian": Gaussian()}, 1, 10, 100),
        repeats=5,
    ),
    "DEXTER": Plan(
        then(ALL | best(correlation, 300, 1000, 3000), UNIT | then(ROOTS, UNIT)),
        svms(LINEAR, 1, 3, 10) | logistic(10, 100),
        repeats=5,
    ),
    "DOROTHEA": Plan(
        best(correlation, 30, 100, 300, 1000, 3000),
        {f"naive Bayes (α = {a})": BernoulliNB(a, class_prior=[0.5, 0.5]) for a in (0.01, 0.1, 1)}
        | logistic(0.01, 0.1, 1),
        repeats=5,
    ),
    "MADELON": Plan(
        then(
            best(relief, 12, 16, 20),
            STANDARD | then(STANDARD, {"5 whitened components": [PCA(5, whiten=True)]}),
        ),
        svms({f"Gaussian, σ = {s}": Gaussian(s) for s in (0.5, 0.7, 1, 1.4, 2)}, 1, 3, 10),
        repeats=1,
    ),
    "ADA": Plan(
        then(ALL, STANDARD),
        logistic(0.1, 1)
        | {
            f"AdaBoost ({n} stumps)": AdaBoostClassifier(
                n_estimators=n, class_weight="balanced", random_state=0
            )
            for n in (100, 300)
        }
        | {
            f"random forest (leaves of {n})": RandomForestClassifier(
                min_samples_leaf=n, class_weight="balanced", random_state=0
            )
            for n in (3, 10)
        },
        repeats=1,
    ),
}

# Balanced errors on the valid splits, in per cent, of pipelines built with scikit-learn.
REFERENCE = {"ARCENE": 16.9, "DEXTER": 7.0, "DOROTHEA": 15.3, "MADELON": 8.0, "ADA": 19.5}


def cross_validate(plan: Plan, train: Dataset) -> dict[tuple[str, str], float]:
    """Each pairing's mean balanced error. A preparation is fitted once in each fold."""
    X, y = train
    errors: dict[tuple[str, str], list[float]] = {}
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=plan.repeats, random_state=0)
    for fit, held in folds.split(X, y):
        for preparation, steps in plan.preparations.items():
            prepare = make_pipeline(*clone(steps))
            Z, Z_held = prepare.fit_transform(X[fit], y[fit]), prepare.transform(X[held])
            for name, learner in plan.learners.items():
                said = clone(learner).fit(Z, y[fit]).predict(Z_held)
                error = balanced_error_rate(y[held], said)
                errors.setdefault((preparation, name), []).append(error)
    return {pairing: float(np.mean(values)) for pairing, values in errors.items()}


def standard_error(y: np.ndarray, said: np.ndarray) -> float:
    """Of a balanced error: half the sum of two independent proportions."""
    c = confusion(y, said)
    h, a = c.hit_rate, c.false_alarm_rate
    return float(np.sqrt(h * (1 - h) / (c.tp + c.fn) + a * (1 - a) / (c.tn + c.fp)) / 2)


def peak_bytes() -> int:
    """The most memory that this process has held, with Python and its libraries."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def run(name: str) -> list[str]:
    """One row of the table."""
    start, plan = time.process_time(), PLANS[name]
    train, valid = load_challenge(name)
    with threadpool_limits(1):
        errors = cross_validate(plan, train)
        preparation, learner = min(errors, key=errors.__getitem__)
        model = make_pipeline(*clone([*plan.preparations[preparation], plan.learners[learner]]))
        said = model.fit(*train).predict(valid.X)
    error, se = balanced_error_rate(valid.y, said), standard_error(valid.y, said)
    return [
        name,
        f"{preparation}, {learner}",
        str(len(errors)),
        f"{100 * errors[preparation, learner]:.1f}",
        f"{100 * error:.1f} ± {100 * se:.1f}",
        f"{REFERENCE[name]:.1f}",
        f"{time.process_time() - start:.0f}",
        f"{peak_bytes() / 1e6:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", type=str.upper, metavar="NAME", help=", ".join(PLANS))
    names = parser.parse_args().names or list(PLANS)
    if unknown := [name for name in names if name not in PLANS]:
        parser.error(f"There is no plan for {unknown[0]}. Choose from {', '.join(PLANS)}.")
    print("| Set | Chosen | Out of | CV BER % | Valid BER % | scikit-learn | CPU s | Peak MB |")
    print("|:--|:--|--:|--:|--:|--:|--:|--:|", flush=True)
    for name in names:
        with ProcessPoolExecutor(1) as fresh:  # so that the peak memory is this set's own
            try:
                print("|", " | ".join(fresh.submit(run, name).result()), "|", flush=True)
            except ValueError as error:
                sys.exit(str(error))


if __name__ == "__main__":
    main()
