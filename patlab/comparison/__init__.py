"""Classifiers side by side on the same folds of one data set."""

from patlab.comparison._compare import Comparison, compare

__all__ = ["Comparison", "compare"]
