"""The figures of the report."""

import base64
import io
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from patlab._core.types import Labels, Vector
from patlab.comparison._preparation import dense, preprocessor
from patlab.comparison._standing import Standing
from patlab.datasets import Dataset
from patlab.evaluation import lift_curve, roc_curve
from patlab.plots import plot_points
from patlab.reduction import PCA
from patlab.selection import mutual_information

LINES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def curves(rows: list[Standing], y: Labels) -> Iterator[tuple[str, str]]:
    """A caption and a picture of ROC and lift curves, for each class against the rest."""
    classes, counts = np.unique(y, return_counts=True)
    shown = [1] if classes.tolist() in ([0, 1], [-1, 1]) else sorted(np.argsort(-counts)[:10])
    best = [row for row in rows if np.isfinite(row.auc)][: len(LINES)]
    steps = np.linspace(0, 1, 501)
    for k in shown:
        figure = Figure((9, 3.6))
        axes = figure.subplots(1, 2)
        for ax, curve, xlabel in zip(
            axes, (roc_curve, lift_curve), ("false alarm rate", "fraction selected")
        ):
            for row, line in zip(best, LINES):
                folds = [
                    (y[t.test] == classes[k], t.scores[:, k])
                    for t in row.trials
                    if t.scores is not None
                ]
                hit_rate = np.mean([np.interp(steps, *curve(*fold)[:2]) for fold in folds], axis=0)
                ax.plot([0, *steps], [0, *hit_rate], linestyle=line, label=row.name)
            ax.set(xlabel=xlabel, ylabel="hit rate", title="ROC" if curve is roc_curve else "Lift")
        axes[0].legend(loc="lower right")
        yield f"Finding the class {classes[k]}", _encoded(figure)


def relevance(data: Dataset) -> Vector:
    """Each feature's mutual information with the class, among the patterns that have it."""
    if sparse.issparse(data.X):
        return mutual_information(preprocessor(data).fit_transform(data.X), data.y)
    scores = np.zeros(data.X.shape[1])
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
    figure = Figure((7, 1 + 0.26 * len(top)))
    ax = figure.subplots()
    ax.barh(range(len(top)), scores[top], tick_label=[names[i][:40] for i in top])
    ax.set_xlabel("mutual information with the class, bits")
    return _encoded(figure)


def pca_scatter(data: Dataset, scores: Vector) -> str:
    """Up to 2,000 patterns on their first two principal components."""
    rows = np.sort(np.random.default_rng(0).permutation(len(data.y))[:2000])
    X = preprocessor(data).fit_transform(data.X)[rows]
    if sparse.issparse(X):
        X = dense(X[:, np.argsort(-scores)[:500]])
    X = np.pad(X, [(0, 0), (0, max(0, 2 - X.shape[1]))])
    figure = Figure((7.5, 4.8))
    ax = figure.subplots()
    names = ["first principal component", "second principal component"]
    points = PCA(2).fit_transform(X) if np.ptp(X, axis=0).any() else X[:, :2]
    plot_points(ax, points, data.y[rows], names=names, legend=None, markersize=4.5)
    labels = [line.get_label()[:25] for line in ax.lines[:20]]  # type: ignore[index]
    ax.legend(ax.lines[:20], labels, loc="upper left", bbox_to_anchor=(1, 1))
    return _encoded(figure)


def _encoded(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
