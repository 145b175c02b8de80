"""The confusion matrix as a picture."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from patlab.evaluation import Confusion
from patlab.plots._style import COLORS


def plot_confusion(
    ax: Axes, counts: Confusion, names: Sequence[str] = ("negative", "positive")
) -> None:
    """Draw the four counts and their totals, with the truth in rows and decisions in columns.

    Each cell is shaded by its share of its row, in the colour of that row's class.
    """
    rows = [
        [("correct\nrejections", counts.tn), ("false\nalarms", counts.fp)],
        [("misses", counts.fn), ("hits", counts.tp)],
    ]
    for i, (cells, total) in enumerate(zip(rows, (counts.negatives, counts.positives))):
        for j, (outcome, count) in enumerate(cells):
            shade = (COLORS[i], 0.06 + 0.44 * count / max(total, 1))
            ax.add_artist(Rectangle((j - 0.49, i - 0.49), 0.98, 0.98, facecolor=shade))
            ax.text(j, i - 0.05, f"{count:,}", ha="center", va="bottom", size=12, weight="bold")
            ax.text(j, i + 0.02, outcome, ha="center", va="top", size=8)
        ax.text(1.8, i, f"{total:,}", ha="center", va="center")
    for x, total in [
        (0, counts.total - counts.selected),
        (1, counts.selected),
        (1.8, counts.total),
    ]:
        ax.text(x, 1.7, f"{total:,}", ha="center", va="center")
    ax.set_xticks([0, 1, 1.8], [*names, "total"])
    ax.set_yticks([0, 1, 1.7], [*names, "total"], rotation=90, va="center")
    ax.set(xlim=(-0.5, 2.1), ylim=(1.9, -0.5), xlabel="decision", ylabel="truth", frame_on=False)
    ax.tick_params(length=0)
