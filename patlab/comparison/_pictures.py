"""The figures of the report."""

import base64
import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from patlab._core.types import Labels, Vector
from patlab.comparison._preparation import commonest, dense, missing_as_zero, preprocessor
from patlab.comparison._standing import Standing
from patlab.datasets import Dataset
from patlab.evaluation import lift_curve, roc_curve
from patlab.plots import plot_points
from patlab.reduction import PCA
from patlab.selection import mutual_information

WIDTH = 4.4  # inches: two fit side by side on a page, and one can be read on a phone
LINES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def curves(rows: list[Standing], y: Labels) -> Iterator[tuple[str, str, str]]:
    """A caption, and pictures of ROC and lift curves, for each class against the rest."""
    classes, counts = np.unique(y, return_counts=True)
    shown = [1] if classes.tolist() in ([0, 1], [-1, 1]) else sorted(np.argsort(-counts)[:10])
    best = [row for row in rows if np.isfinite(row.auc)][: len(LINES)]
    steps = np.linspace(0, 1, 501)

    def picture(k: int, curve: Callable[..., Any], title: str, xlabel: str) -> str:
        figure = Figure((WIDTH, 3.6))
        ax = figure.subplots()
        for row, line in zip(best, LINES):
            folds = [
                (positive, t.scores[:, k])
                for t in row.trials
                if t.scores is not None and t.scores.shape[1] == len(classes)
                if 0 < (positive := y[t.test] == classes[k]).mean() < 1
            ]
            if hit_rates := [np.interp(steps, *curve(*fold)[:2]) for fold in folds]:
                ax.plot([0, *steps], [0, *np.mean(hit_rates, axis=0)], ls=line, label=row.name)
        ax.set(xlabel=xlabel, ylabel="hit rate", title=title)
        ax.legend(loc="lower right")
        return _encoded(figure)

    for k in shown:
        roc = picture(k, roc_curve, "ROC", "false alarm rate")
        lift = picture(k, lift_curve, "Lift", "fraction selected")
        yield f"Finding the class {classes[k]}", roc, lift


def relevance(data: Dataset) -> Vector:
    """Each feature's mutual information with the class, among the patterns that have it."""
    scores = np.zeros(data.X.shape[1])
    if sparse.issparse(data.X):
        scored = commonest(data.X, 2000)  # a rarer feature can tell little
        scores[scored] = mutual_information(missing_as_zero(data.X[:, scored]), data.y)
        return scores
    for i, column in enumerate(data.X.T):
        known = ~np.isnan(column)
        if len(np.unique(data.y[known])) > 1:
            bins = int(np.clip(len(data.categories.get(i, ())), 8, 64))
            scores[i] = (
                mutual_information(column[known, None], data.y[known], bins)[0] * known.mean()
            )
    return scores


def ranking_bars(names: list[str], scores: Vector) -> str:
    """Bars for the fifteen highest scores."""
    top = np.argsort(-scores, kind="stable")[:15][::-1]
    figure = Figure((WIDTH, 1 + 0.26 * len(top)))
    ax = figure.subplots()
    ax.barh(range(len(top)), scores[top], tick_label=[names[i][:24] for i in top])
    ax.set_xlabel("mutual information, bits")
    return _encoded(figure)


def pca_scatter(data: Dataset, scores: Vector) -> str:
    """Up to 2,000 patterns on their first two principal components."""
    rows = np.sort(np.random.default_rng(0).permutation(len(data.y))[:2000])
    X = preprocessor(data).fit_transform(data.X)[rows]
    if sparse.issparse(X):
        X = dense(X[:, np.argsort(-scores)[:500]])
    X = np.pad(X, [(0, 0), (0, max(0, 2 - X.shape[1]))])
    figure = Figure((WIDTH, 4.6))
    ax = figure.subplots()
    names = ["first principal component", "second principal component"]
    points = PCA(2).fit_transform(X) if np.ptp(X, axis=0).any() else X[:, :2]
    plot_points(ax, points, data.y[rows], names=names, legend=None, markersize=4.5)
    labels = [line.get_label()[:25] for line in ax.lines[:20]]  # type: ignore[index]
    figure.legend(ax.lines[:20], labels, loc="outside lower center", ncols=2)
    return _encoded(figure)


def _encoded(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
