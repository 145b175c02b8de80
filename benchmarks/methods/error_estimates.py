"""McNemar's test and the bootstrap."""

import numpy as np
from mlxtend import evaluate

from benchmarks.race import Race, both_values, largest_gap
from patlab.datasets import make_moons
from patlab.evaluation import bootstrap_error, mcnemar
from patlab.learners import LinearDiscriminantAnalysis


def paired(scale):
    labels = np.random.default_rng(0).integers(3, size=(3, 1000 * scale))
    return (
        lambda: mcnemar(*labels).p_value,
        lambda: evaluate.mcnemar(evaluate.mcnemar_table(*labels), exact=True)[1],
    )


def resampled(scale):
    job = LinearDiscriminantAnalysis(), *make_moons(200 * scale, noise=0.3, random_state=0)
    return (
        lambda: bootstrap_error(*job, n_resamples=100, random_state=0).point632,
        lambda: 1 - evaluate.bootstrap_point632_score(*job, n_splits=100, random_seed=0).mean(),
    )


RACES = [
    Race("McNemar's test", "mlxtend", paired, largest_gap, "measure"),
    Race("Bootstrap error", "mlxtend", resampled, both_values),
]
