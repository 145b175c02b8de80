"""What CART and C4.5 share: the tree itself, and reading it as rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from sklearn.utils.validation import check_is_fitted

from patlab._core.classifiers import VotingClassifier
from patlab._core.types import Indices, Matrix, Vector

LEAF = -1
Categories: TypeAlias = Mapping[int, Sequence[str]]  # a column -> the names of its codes


@dataclass(frozen=True, eq=False)
class Tree:
    """A table with a row for each node. Node 0 is the root, and parents precede their children.

    Nothing is nested and nothing recurses, so a tree of any depth can be used and pickled.

    Attributes
    ----------
    parent : the node above; -1 for the root
    category : the value of the parent's feature that leads here; NaN below a threshold
    counts : the weight of the training patterns of each class, (nodes, K)
    feature : the column that the node asks about; -1 for a leaf
    threshold : values up to this go to the first child; NaN for a question about a category
    margin : the distance from the threshold to the node's nearest training value, which says how
        many digits of the threshold to print
    """

    parent: Indices
    category: Vector
    counts: Matrix
    feature: Indices
    threshold: Vector
    margin: Vector

    @cached_property
    def children(self) -> list[list[int]]:
        """The nodes directly below each node."""
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent[1:].tolist(), start=1):
            children[parent].append(node)
        return children

    @cached_property
    def depth(self) -> Indices:
        """The number of questions above each node."""
        depth = [0]
        for parent in self.parent[1:]:
            depth.append(depth[parent] + 1)
        return np.array(depth)

    @property
    def shares(self) -> Matrix:
        """The class proportions in each node, (nodes, K)."""
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    def walk(self, node: int = 0) -> Iterator[int]:
        """A node and all below it, depth first and from left to right."""
        stack = [node]
        while stack:
            yield (node := stack.pop())
            stack += reversed(self.children[node])

    def threshold_text(self, node: int) -> str:
        """The threshold, with enough digits to separate the node's training values as it does."""
        exact = float(self.threshold[node])
        for digits in range(4, 17):
            rounded = float(f"{exact:.{digits}g}")
            if abs(rounded - exact) < self.margin[node] / 2:
                return repr(rounded).removesuffix(".0")
        return repr(exact)

    def category_text(self, node: int, categories: Categories | None) -> str:
        """The name of the category that leads to a node, or else its code."""
        code = self.category[node]
        names = (categories or {}).get(int(self.feature[self.parent[node]]), ())
        return str(names[int(code)]) if code in range(len(names)) else f"{code:.15g}"

    def support_text(self, node: int) -> str:
        """Such as "47 of 48": the weight of the node's commonest class, and of all classes."""
        amounts = self.counts[node].max(), self.counts[node].sum()
        return " of ".join(f"{a:.1f}".removesuffix(".0") if a >= 1 else f"{a:.2g}" for a in amounts)


def paths(
    tree: Tree, names: Sequence[str], categories: Categories | None
) -> Iterator[tuple[int, list[str]]]:
    """Each leaf with the conditions that lead to it, merged into one for each feature."""
    bounds: dict[int, dict[int, tuple[str, str]]] = {0: {}}  # the texts around a feature's name
    for node in tree.walk():
        known, feature = bounds.pop(node), int(tree.feature[node])
        if feature == LEAF:
            conditions = [
                f"{low} < {names[j]} {high}" if low and high else f"{names[j]} {high or '> ' + low}"
                for j, (low, high) in known.items()
            ]
            yield node, conditions
        elif np.isnan(tree.threshold[node]):
            for child in tree.children[node]:
                answer = f"= {tree.category_text(child, categories)}"
                bounds[child] = known | {feature: ("", answer)}
        else:
            (low, high), cut = known.get(feature, ("", "")), tree.threshold_text(node)
            left, right = tree.children[node]
            bounds[left] = known | {feature: (low, f"<= {cut}")}
            bounds[right] = known | {feature: (cut, high)}


class TreeClassifier(VotingClassifier):
    """A classifier that is one tree, however it was grown."""

    n_features_in_: int
    tree_: Tree

    def get_depth(self) -> int:
        """The largest number of questions that a pattern can be asked."""
        check_is_fitted(self)
        return int(self.tree_.depth.max())

    def get_n_leaves(self) -> int:
        """The number of leaves, and so of rules."""
        check_is_fitted(self)
        return int(np.sum(self.tree_.feature == LEAF))

    def rules(
        self, feature_names: Sequence[str] | None = None, categories: Categories | None = None
    ) -> str:
        """The tree as text to print, with a line for each leaf.

        Parameters
        ----------
        feature_names : list of str, optional
            By default, the columns of the data frame that was fitted, or x[0], x[1], ...
        categories : dict, optional
            For a categorical column, the names of its codes 0, 1, 2, ..., as in a Dataset.
        """
        names, tree, lines = self._feature_names(feature_names), self.tree_, []
        for leaf, conditions in paths(tree, names, categories):
            premise = f"if {' and '.join(conditions)} then" if conditions else "always"
            label = self.classes_[tree.counts[leaf].argmax()]
            lines.append(f"{premise} {label} ({tree.support_text(leaf)})")
        return "\n".join(lines)

    def _feature_names(self, given: Sequence[str] | None) -> list[str]:
        check_is_fitted(self)
        n = self.n_features_in_
        default = getattr(self, "feature_names_in_", [f"x[{j}]" for j in range(n)])
        names = [str(name) for name in (default if given is None else given)]
        if len(names) != n:
            raise ValueError(f"feature_names must hold {n} names, not {len(names)}.")
        return names
