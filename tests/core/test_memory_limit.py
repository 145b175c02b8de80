import re
import tracemalloc

import numpy as np
import pytest

from patlab import clustering, learners, reduction, selection
from patlab.kernels import Polynomial

ALLOWED = 30e6
CUBIC = Polynomial(3)  # of the three kernels, it needs most working memory


@pytest.mark.parametrize(
    "model",
    [
        clustering.AgglomerativeClustering(),
        clustering.GaussianMixture(2, n_init=2, max_iter=9, random_state=0),
        clustering.KernelKMeans(2, kernel=CUBIC, n_init=1, random_state=0),
        clustering.SpectralClustering(2, n_init=1),
        clustering.SupportVectorClustering(Polynomial(2)),
        learners.KernelPerceptron(CUBIC, n_iter_no_change=1),
        learners.KernelRidge(kernel=CUBIC),
        learners.LinearDiscriminantAnalysis(),
        learners.QuadraticDiscriminantAnalysis(),
        reduction.KernelFisherDiscriminant(kernel=CUBIC),
        reduction.KernelPCA(),
        selection.MarkovBlanketSelector(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_job_at_the_stated_limit_takes_about_the_memory_that_is_allowed(model, monkeypatch):
    def fit(m, n):
        model.fit(np.random.default_rng(0).normal(size=(m, n)), np.arange(m) % 2)

    monkeypatch.setattr("patlab._core.validation.MEMORY_LIMIT", ALLOWED)
    with pytest.raises(ValueError, match="GB of memory") as refusal:
        fit(2000, 2000)
    limit, of = re.search(r"limit is ([\d,]+) (\w+)", str(refusal.value)).groups()
    limit = int(limit.replace(",", ""))
    tracemalloc.start()
    fit(limit, 2) if of == "patterns" else fit(10, limit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.5 * ALLOWED < peak < 1.2 * ALLOWED
