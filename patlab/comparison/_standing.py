"""A classifier's results on all folds, summarised in one row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from patlab._core.types import Indices, Labels, Mask
from patlab.comparison._trial import Trial
from patlab.evaluation import balanced_error_rate, roc_auc_score


# A pickled Comparison names this class and its module, so neither may be renamed.
@dataclass
class Standing:
    """One classifier's figures. Those that could not be measured are NaN."""

    name: str
    online: bool
    note: str = ""
    error: float = np.nan
    error_se: float = np.nan
    balanced_error: float = np.nan
    balanced_error_se: float = np.nan
    auc: float = np.nan
    tuned_error: float = np.nan
    tuned_error_se: float = np.nan
    train_seconds: float = np.nan
    test_seconds: float = np.nan
    size_bytes: float = np.nan
    trials: list[Trial] = field(default_factory=list, repr=False)

    def confusion(self, y: Labels) -> Indices:
        """Counts over all folds, with the truth in rows and the sorted classes in both ways."""
        classes = np.unique(y)
        truth = np.concatenate([y[trial.test] for trial in self.trials])
        predicted = np.concatenate([trial.predicted for trial in self.trials])
        return (truth == classes[:, None]).astype(int) @ (predicted[:, None] == classes)


def summarise(
    name: str, estimator: Any, outcomes: list[Trial | str], y: Labels, units: Indices
) -> Standing:
    """Errors are counted over all patterns. AUC is averaged, as folds' scores need not agree."""
    row = Standing(name, hasattr(estimator, "partial_fit"))
    if failures := [outcome for outcome in outcomes if isinstance(outcome, str)]:
        row.note = f"Not run: {failures[0]}"
        return row
    row.trials = trials = [outcome for outcome in outcomes if isinstance(outcome, Trial)]
    classes, truth = np.unique(y), np.concatenate([y[trial.test] for trial in trials])
    predicted = np.concatenate([trial.predicted for trial in trials])
    wrong, units = predicted != truth, np.concatenate([units[trial.test] for trial in trials])

    row.note = max(trial.note for trial in trials)
    row.error, row.error_se = float(wrong.mean()), standard_error(wrong, units)
    row.balanced_error = balanced_error_rate(truth, predicted)
    each = [standard_error(wrong[truth == label], units[truth == label]) for label in classes]
    row.balanced_error_se = float(np.linalg.norm(each) / len(classes))
    areas = [
        roc_auc_score(y[trial.test] == label, column)
        for trial in trials
        if trial.scores is not None and trial.scores.shape[1] == len(classes)
        for label, column in zip(classes, trial.scores.T)
        if 0 < np.mean(y[trial.test] == label) < 1  # a fold of whole groups may lack a class
    ]
    row.auc = float(np.mean(areas)) if areas else np.nan
    if len(tuned := [trial.tuned for trial in trials if trial.tuned is not None]) == len(trials):
        wrong = np.concatenate(tuned) != truth
        row.tuned_error, row.tuned_error_se = float(wrong.mean()), standard_error(wrong, units)
    costs = [(trial.train_seconds, trial.test_seconds, trial.size) for trial in trials]
    row.train_seconds, row.test_seconds, row.size_bytes = np.median(costs, axis=0).tolist()
    return row


def standard_error(wrong: Mask, units: Indices) -> float:
    """Of a proportion. Laplace smoothing keeps it above 0 when there are no errors.

    It is larger if the rows of a unit tend to be right or wrong together.
    """
    rate = (wrong.sum() + 1) / (len(wrong) + 2)
    deviations = wrong - wrong.mean()
    together, apart = np.sum(np.bincount(units, deviations) ** 2), np.sum(deviations**2)
    inflation = max(1, together / apart) if apart else 1
    return float(np.sqrt(inflation * rate * (1 - rate) / len(wrong)))
