"""How good an entry is on one part of the test rows, and how sure that is."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from patlab._core.types import Indices, Vector
from patlab.evaluation import balanced_error_rate, roc_auc_score

RISK = 0.05


@dataclass(frozen=True)
class Truth:
    """The class of each row, with every class present, and the group that it shares with others."""

    y: Indices
    groups: Indices

    def error(self, predicted: Indices) -> float:
        return balanced_error_rate(self.y, predicted)

    def auc(self, scores: dict[int, Vector]) -> float:
        """The mean over the classes that have scores, each against the rest."""
        return float(np.mean([roc_auc_score(self.y == c, own) for c, own in scores.items()]))

    def interval(self, predicted: Indices) -> tuple[float, float]:
        """A 95% interval for the balanced error.

        Two right and two wrong rows are added, shared among the classes, so that a class without
        errors still has a variance (Price and Bonett's rule). The rows of a group may all be wrong
        together, so they count as fewer rows (Kish's effective sample size).
        """
        sizes = np.bincount(self.y)
        k, weights = len(sizes), 1 / sizes[self.y]
        worth = np.sum(weights**2) / np.sum(np.bincount(self.groups, weights) ** 2)  # of one row
        errors, trials = worth * np.bincount(self.y, predicted != self.y), worth * sizes + 4 / k
        rates = (errors + 2 / k) / trials
        variance = np.sum(rates * (1 - rates) / trials) / k**2
        margin, error = ndtri(1 - RISK / 2) * np.sqrt(variance), self.error(predicted)
        low, high = np.clip([rates.mean() - margin, rates.mean() + margin], 0, 1)
        return min(float(low), error), max(float(high), error)

    def is_behind(self, predicted: Indices, leader: Indices, entries: int) -> bool:
        """Whether the leader's lower balanced error is more than chance, row by row.

        This is McNemar's test, with each class weighted equally and each group counted as one
        observation. Any of the other entries might have led by luck, so they share the risk.
        """
        extra_errors = (predicted != self.y).astype(int) - (leader != self.y)
        differences = np.bincount(self.groups, extra_errors / np.bincount(self.y)[self.y])
        differences = differences[~np.isclose(differences, 0)]
        if not differences.size:
            return False
        excess = differences.sum() - np.abs(differences).min()  # the correction for continuity
        return bool(ndtr(-excess / np.linalg.norm(differences)) < RISK / max(2, entries - 1))
