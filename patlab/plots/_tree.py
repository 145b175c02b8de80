"""A decision tree as a diagram, cut back to as much of it as can be read."""

import heapq
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from patlab._core.validation import check_integer
from patlab.learners import C45Classifier, DecisionTreeClassifier
from patlab.plots._style import COLORS

Tree: TypeAlias = Any  # a fitted model's `tree_`
Categories: TypeAlias = Mapping[int, Sequence[str]]

SMALLEST, LARGEST = 7.5, 9.5  # type sizes, in points
LETTER = 0.62  # the width of a letter, as a share of the type size
LEVEL = 5.4  # the least height of a level, likewise
LONGEST = 14  # letters in a line of a leaf or on a branch


def plot_tree(
    ax: Axes,
    model: Any,
    feature_names: Sequence[str] | None = None,
    categories: Categories | None = None,
    *,
    max_depth: int | None = None,
) -> None:
    """Draw a fitted tree, with questions in the nodes and answers on the branches.

    A leaf has the colour of its class, and says how many of its training patterns have that
    class. Type is never made too small to read. If the Axes cannot hold the whole tree, the
    nodes with most patterns are opened first, and a dashed box stands for each branch that is
    left out. A larger figure shows more, and `model.rules()` shows everything.

    Parameters
    ----------
    model : a fitted DecisionTreeClassifier or C45Classifier
    feature_names : list of str, optional
    categories : dict, optional
        For a categorical column, the names of its codes 0, 1, 2, ..., as in a Dataset.
    max_depth : int, optional
        Draw no deeper than this.
    """
    if not isinstance(model, DecisionTreeClassifier | C45Classifier):
        raise ValueError(
            f"plot_tree draws one of patlab's trees, not a {type(model).__name__}. "
            "Of a forest, draw one of its estimators_."
        )
    if max_depth is not None:
        check_integer("max_depth", max_depth)
    names, tree = model._feature_names(feature_names), model.tree_
    ax.set_axis_off()
    width, height = _size_in_points(ax)
    depth = min(max_depth or np.inf, max(1, int(height / (LEVEL * SMALLEST) - 0.6)))

    near = np.flatnonzero(tree.depth <= depth).tolist()
    answers = {node: _shorten(_answer(tree, node, categories)) for node in near}
    labels = [_shorten(str(label)) for label in model.classes_]
    texts = [*labels, *answers.values(), *map(tree.support_text, near)]
    letters = max(map(len, texts)) + 2
    opened = _nodes_to_open(tree, int(width / (letters * LETTER * SMALLEST)), depth)
    x, n_ends = _positions(tree, opened)
    levels = max(tree.depth[list(x)]) + 0.6
    size = min(LARGEST, width / (n_ends * letters * LETTER), height / (levels * LEVEL))
    size = max(size, SMALLEST)
    room = max(letters, int(1.4 * width / (n_ends * LETTER * size)) - 2)
    gap = 1.9 * size * levels / height  # from the middle of a box to its edge, in levels

    def write(node: int, lift: float, text: str, **box: Any) -> None:
        place = x[node], lift - tree.depth[node]
        box = {"boxstyle": "round,pad=0.3", "linewidth": 0.8, "fc": "white", "ec": "#555555"} | box
        ax.text(*place, text, size=size, ha="center", va="center", bbox=box, parse_math=False)

    lines = []
    for node in x:
        best, support = tree.counts[node].argmax(), tree.support_text(node)
        color = COLORS[best % len(COLORS)]
        if node in opened:
            write(node, 0, _wrap(names[tree.feature[node]], room))
        elif tree.children[node]:
            write(node, 0, f"{labels[best]}…\n{support}", ec=color, linestyle="--")
        else:
            tint = 0.75 + 0.25 * np.array(to_rgb(color))
            write(node, 0, f"{labels[best]}\n{support}", fc=tint, ec=color)
        if node:
            left, right, y = x[tree.parent[node]], x[node], -tree.depth[node]
            bar = y + min(0.5 + gap / 2, 1 - gap * 0.9)
            lines += [(left, y + 1), (left, bar), (right, bar), (right, y), (np.nan, np.nan)]
            write(
                node, (bar - y + gap * 0.8) / 2, answers[node], ec="none", boxstyle="square,pad=0.1"
            )
    ax.plot(*np.reshape(lines, (-1, 2)).T, color="#999999", linewidth=0.9)
    ax.set(xlim=(-0.5, n_ends - 0.5), ylim=(0.25 - levels, 0.25))


def _size_in_points(ax: Axes) -> list[float]:
    """The width and height that the Axes will have once its figure is laid out."""
    figure: Any = ax.figure.figure  # the whole figure, also from within a subfigure
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return [pixels * 72 / figure.dpi for pixels in ax.get_window_extent().size]


def _nodes_to_open(tree: Tree, max_ends: int, max_depth: float) -> set[int]:
    """The inner nodes to draw as questions, heaviest first, within the room that there is."""
    opened, n_ends, waiting = set(), 1, [(0.0, 0)]
    while waiting:
        _, node = heapq.heappop(waiting)
        children = tree.children[node]
        if children and n_ends + len(children) - 1 <= max_ends and tree.depth[node] < max_depth:
            opened.add(node)
            n_ends += len(children) - 1
            for child in children:
                heapq.heappush(waiting, (-tree.counts[child].sum(), child))
    return opened


def _positions(tree: Tree, opened: set[int]) -> tuple[dict[int, float], int]:
    """Ends stand at 0, 1, 2, ..., and a question midway between its outer children."""
    shown = [node for node in tree.walk() if node == 0 or tree.parent[node] in opened]
    ends = [node for node in shown if node not in opened]
    x = {node: float(i) for i, node in enumerate(ends)}
    for node in sorted(opened, reverse=True):
        x[node] = (x[tree.children[node][0]] + x[tree.children[node][-1]]) / 2
    return x, len(ends)


def _answer(tree: Tree, node: int, categories: Categories | None) -> str:
    if node == 0:
        return ""
    parent = tree.parent[node]
    if np.isnan(tree.threshold[parent]):
        return tree.category_text(node, categories)
    return f"{'≤' if node == tree.children[parent][0] else '>'} {tree.threshold_text(parent)}"


def _shorten(text: str) -> str:
    """Cut a long name short, but never a threshold."""
    return text if len(text) <= LONGEST or text[0] in "≤>" else text[: LONGEST - 1] + "…"


def _wrap(name: str, letters: int) -> str:
    spaced = name if len(name) <= letters else name.replace("_", " ")
    return textwrap.fill(spaced, letters, max_lines=2, placeholder="…")
