"""Which classifier to use: the simplest of those that cannot be told from the best."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from patlab._core.types import Indices, Labels, Mask, Vector
from patlab.comparison._classifiers import BASELINE, FAMILIES, SIMPLEST_FIRST
from patlab.comparison._standing import Standing


# A pickled Comparison names these classes and their module, so none may be renamed.
@dataclass(eq=False)
class Candidate:
    """A classifier, with its defaults or tuned, and the patterns that it got wrong."""

    row: Standing
    tuned: bool
    wrong: Mask
    balanced_error: float

    @property
    def name(self) -> str:
        return f"{self.row.name} (tuned)" if self.tuned else self.row.name


@dataclass
class Recommendation:
    """The choice, those that are as good, and the reasons, each with the topic that it rests on."""

    choice: Candidate
    tied: list[str]
    headline: str
    reasons: list[tuple[str, str]]
    order: str  # what "simplest" means


def class_weights(y: Labels) -> Vector:
    """A weight for each pattern, such that those of the mistakes add up to the balanced error."""
    _, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    return 1 / (len(counts) * counts[labels])


def lead(first: Mask, second: Mask, y: Labels, units: Indices) -> float:
    """How much lower the first balanced error is than the second, in standard errors.

    If the classifiers are equally good, each unit is as likely to favour one as the other. With
    equal classes and a row in each unit, this is McNemar's (b - c) / √(b + c).

    >>> first, second = np.array([0, 0, 0, 0, 1, 0]) == 1, np.array([1, 1, 1, 1, 1, 0]) == 1
    >>> round(lead(first, second, np.array(list("aaabbb")), np.arange(6)), 6)
    2.0
    """
    gains = np.bincount(units, class_weights(y) * (second.astype(int) - first))
    return float(gains.sum() / max(np.linalg.norm(gains), 1e-12))


def candidates(rows: list[Standing], y: Labels) -> list[Candidate]:
    """Every classifier that ran, and its tuned form if it has one."""
    found, weights = [], class_weights(y)
    for row in (row for row in rows if row.trials):
        for tuned in [False, True] if np.isfinite(row.tuned_error) else [False]:
            wrong = np.zeros(len(y), dtype=bool)
            for trial in row.trials:
                wrong[trial.test] = (trial.tuned if tuned else trial.predicted) != y[trial.test]
            found.append(Candidate(row, tuned, wrong, round(float(weights @ wrong), 12)))
    return found


def recommend(
    rows: list[Standing], y: Labels, units: Indices, of_the_course: bool
) -> Recommendation | None:
    """The course's classifiers are ordered by SIMPLEST_FIRST, and a user's own by their size."""

    def complexity(candidate: Candidate) -> tuple[bool, float]:
        if of_the_course:
            return candidate.tuned, SIMPLEST_FIRST.index(candidate.row.name)
        return candidate.tuned, np.nan_to_num(candidate.row.size_bytes, nan=np.inf)

    rivals = [c for c in candidates(rows, y) if c.row.name != BASELINE]
    if not rivals:
        return None
    labels, counts = np.unique(y, return_counts=True)
    guessing = y != labels[counts.argmax()]
    leader = min(rivals, key=lambda c: c.balanced_error)
    tied = [c for c in rivals if lead(leader.wrong, c.wrong, y, units) <= 1.96]
    tied.sort(key=complexity)
    # Many classifiers have many chances to beat guessing by luck, so they share a risk of 5%.
    needed = -ndtri(0.05 / len(rivals))
    useful = [c for c in tied if lead(c.wrong, guessing, y, units) > needed]
    choice = (useful or tied)[0]

    if useful:
        headline = f"Recommended: {choice.name}."
    else:
        headline = (
            "No recommendation: even the best classifiers are not clearly better than guessing. "
            "Look for better features or more patterns. "
            f"If you ask for predictions, they come from {choice.name}."
        )
    reasons = [(_against_guessing(choice, y), "balanced error")]
    if len(rivals) > 1:
        optimism = (
            f"The lowest of {len(rivals)} errors is partly luck, so it is optimistic. Any choice "
            "made on these folds may do a little worse on new data. For a fair figure, test it "
            "once on rows that were not in this comparison."
        )
        reasons = [(_why(choice, leader, tied), "difference"), *reasons, (optimism, "optimism")]
    families = [f"{kind} ({', '.join(names)})" for kind, names in FAMILIES.items()]
    order = f"first in this order: {'; '.join(families)}"
    order = f"Simplest means {order if of_the_course else 'the smallest stored model'}."
    if any(c.tuned for c in rivals):
        order += " Tuned classifiers come after all the others."
    return Recommendation(choice, [c.row.name for c in tied], headline, reasons, order)


def _why(choice: Candidate, leader: Candidate, tied: list[Candidate]) -> str:
    text = f"The lowest balanced error is {leader.balanced_error:.1%}, from {leader.name}."
    if len(tied) == 1:
        return f"{text} Every other classifier is behind it by more than chance would explain."
    others = ", ".join(c.name for c in tied if c is not leader)
    also = "" if choice is tied[0] else " that is clearly better than guessing"
    return (
        f"{text} These cannot be told from it, because chance could explain the gap: {others}. "
        f"The simplest of these {len(tied)}{also} is {choice.name}."
    )


def _against_guessing(choice: Candidate, y: Labels) -> str:
    classes, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    gain = 100 * (1 - 1 / len(classes) - choice.balanced_error)
    text = (
        f"With {choice.name}, the balanced error is {choice.balanced_error:.1%}. That is "
        f"{abs(gain):.1f} points {'lower' if gain >= 0 else 'higher'} than for always guessing the "
        f"commonest class, {classes[counts.argmax()]}. It is wrong on {choice.wrong.mean():.1%} of "
        f"all patterns, and guessing on {1 - counts.max() / len(y):.1%}."
    )
    missed = np.bincount(labels[choice.wrong], minlength=len(classes))
    if (shares := missed / counts).max() > 0.5:
        k = shares.argmax()
        text += f" It does worst on class {classes[k]}, and misses {missed[k]:,} of {counts[k]:,}."
    return text
