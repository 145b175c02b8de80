"""patlab's own methods on five challenge sets: python -m benchmarks.challenge [NAME...]

Each set has a list of ways to prepare its features and a list of learners. Every pairing is
cross-validated on the train split. The best is fitted to all of it and scores the valid split,
once. A simple baseline from scikit-learn gets the same folds and the same valid split.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import psutil
from sklearn import naive_bayes, svm
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from threadpoolctl import threadpool_limits

from patlab.datasets import Dataset, load_challenge
from patlab.evaluation import balanced_error_rate
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.learners import (
    SVC,
    AdaBoostClassifier,
    BernoulliNB,
    GaussianMixtureClassifier,
    LogisticRegression,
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


def mixtures(*sizes: int) -> dict[str, Any]:
    return {
        f"{size} Gaussians a class (reg_covar = {share})": GaussianMixtureClassifier(
            size, reg_covar=share, random_state=0
        )
        for size in sizes
        for share in (0.003, 0.01)
    }


N_FOLDS = 5
ALL: dict[str, list[Any]] = {"all features": []}
STANDARD = {"standardised": [StandardScaler()]}
UNIT = {"unit rows": [Normalizer()]}
ROOTS = {"square roots": [FunctionTransformer(np.sqrt)]}
CENTRED = {"centred": [StandardScaler(with_std=False)]}
WHITENED = {"5 whitened components": [PCA(5, whiten=True)]}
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
        then(then(best(relief, 16, 20), STANDARD), WHITENED),
        svms({f"Gaussian, σ = {s}": Gaussian(s) for s in (0.7, 1)}, 3) | mixtures(16, 20, 24),
        repeats=2,
    ),
    "ADA": Plan(
        then(ALL, STANDARD),
        logistic(0.1, 1)
        | {"AdaBoost (300 stumps)": AdaBoostClassifier(n_estimators=300, class_weight="balanced")},
        repeats=2,
    ),
}

BASELINES = {
    "ARCENE": svm.SVC(kernel="linear"),
    "DEXTER": make_pipeline(Normalizer(), svm.SVC(kernel="linear")),
    "DOROTHEA": make_pipeline(
        SelectKBest(chi2, k=300), naive_bayes.BernoulliNB(class_prior=[0.5, 0.5])
    ),
    # scikit-learn has no Relief.
    "MADELON": make_pipeline(FilterSelector(relief, 20), StandardScaler(), svm.SVC(gamma=0.5)),
    "ADA": HistGradientBoostingClassifier(class_weight="balanced", random_state=0),
}

COLUMNS = [
    "Set",
    "Chosen",
    "Out of",
    "CV",
    "CV, baseline",
    "CV, difference",
    "Valid",
    "Valid, baseline",
    "Valid, difference",
    "CPU s",
    "Peak MB",
]


def cross_validate(plan: Plan, train: Dataset, folds: list) -> dict[tuple[str, str], list[float]]:
    """Each pairing's balanced error in each fold. A preparation is fitted once in each fold."""
    X, y = train
    errors: dict[tuple[str, str], list[float]] = {}
    for fit, held in folds:
        for preparation, steps in plan.preparations.items():
            prepare = make_pipeline(*clone(steps))
            Z, Z_held = prepare.fit_transform(X[fit], y[fit]), prepare.transform(X[held])
            for name, learner in plan.learners.items():
                said = clone(learner).fit(Z, y[fit]).predict(Z_held)
                error = balanced_error_rate(y[held], said)
                errors.setdefault((preparation, name), []).append(error)
    return errors


def over_folds(values: np.ndarray) -> str:
    """The mean and its standard error, in per cent, of one value for each fold.

    Folds share training patterns. Nadeau and Bengio's correction allows for that, by adding the
    ratio of held-out patterns to training patterns.
    """
    variance = values.var(ddof=1) * (1 / len(values) + 1 / (N_FOLDS - 1))
    return f"{100 * values.mean():.1f} ± {100 * np.sqrt(variance):.1f}"


def over_patterns(values: np.ndarray, y: np.ndarray) -> str:
    """The mean of the two class means and its standard error, in per cent."""
    classes = values[y < 0], values[y > 0]
    mean = sum(part.mean() for part in classes) / 2
    variance = sum(part.var() / len(part) for part in classes) / 4
    return f"{100 * mean:.1f} ± {100 * np.sqrt(variance):.1f}"


def peak_bytes() -> int:
    """The most memory that this process has held, with Python and its libraries."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def run(name: str) -> list[str]:
    """One row of the table, in the order of COLUMNS."""
    start, plan, baseline = time.process_time(), PLANS[name], BASELINES[name]
    train, valid = load_challenge(name)
    splitter = RepeatedStratifiedKFold(n_splits=N_FOLDS, n_repeats=plan.repeats, random_state=0)
    folds = list(splitter.split(*train))
    with threadpool_limits(1):
        errors = cross_validate(plan, train, folds)
        preparation, learner = min(errors, key=lambda pairing: np.mean(errors[pairing]))
        ours = np.array(errors[preparation, learner])
        theirs = 1 - cross_val_score(baseline, *train, cv=folds, scoring="balanced_accuracy")
        model = make_pipeline(*plan.preparations[preparation], plan.learners[learner])
        our_mistakes, their_mistakes = (
            (clone(each).fit(*train).predict(valid.X) != valid.y).astype(float)
            for each in (model, baseline)
        )
    return [
        name,
        f"{preparation}, {learner}",
        str(len(errors)),
        f"{100 * ours.mean():.1f}",
        f"{100 * theirs.mean():.1f}",
        over_folds(ours - theirs),
        over_patterns(our_mistakes, valid.y),
        over_patterns(their_mistakes, valid.y),
        over_patterns(our_mistakes - their_mistakes, valid.y),
        f"{time.process_time() - start:.0f}",
        f"{peak_bytes() / 1e6:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", type=str.upper, metavar="NAME", help=", ".join(PLANS))
    names = parser.parse_args().names or list(PLANS)
    if unknown := [name for name in names if name not in PLANS]:
        parser.error(f"There is no plan for {unknown[0]}. Choose from {', '.join(PLANS)}.")
    print("|", " | ".join(COLUMNS), "|")
    print("|:--|:--|" + "--:|" * (len(COLUMNS) - 2), flush=True)
    for name in names:
        with ProcessPoolExecutor(1) as fresh:  # so that the peak memory is this set's own
            try:
                print("|", " | ".join(fresh.submit(run, name).result()), "|", flush=True)
            except ValueError as error:
                sys.exit(str(error))


if __name__ == "__main__":
    main()
