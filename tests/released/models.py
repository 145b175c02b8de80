"""Stores a sample of every kind of model and result, as the patlab that runs this file makes them.

    python tests/released/models.py tests/released/format_N/models.pickle.gz

Run it once for each format, with that format's release installed.
"""

import copy
import gzip
import pickle
import sys
from pathlib import Path

import numpy as np

from patlab import clustering, learners, optimize, reduction, selection
from patlab.comparison import compare
from patlab.datasets import make_blobs
from patlab.kernels import Linear

METHODS = "predict", "predict_proba", "decision_function", "transform"
SMALL = {
    "random_state": 0, "n_estimators": 3, "n_steps": 20, "n_clusters": 3, "shape": (2, 2),
    "hidden_layer_sizes": (3,), "max_iter": 20,
}  # fmt: skip


def answers(model, X, y):
    """What a model says, and what it says after it has learnt from one more batch."""
    found = {name: getattr(model, name)(X) for name in METHODS if hasattr(model, name)}
    if hasattr(model, "partial_fit"):
        later = copy.deepcopy(model).partial_fit(X[::2], y[::2])
        found["later"] = getattr(later, "decision_function", later.predict)(X)
    return found or {"labels": model.labels_}


def estimators():
    for package in clustering, learners, reduction, selection:
        for name in package.__all__:
            if hasattr(kind := getattr(package, name), "fit"):
                around = name in ("RFE", "WrapperSelector")
                model = kind(learners.LinearDiscriminantAnalysis()) if around else kind()
                options = {k: v for k, v in SMALL.items() if k in model.get_params()}
                yield name, model.set_params(**options)
    yield "linear SVC", learners.SVC(kernel=Linear())


def samples():
    X, y = make_blobs(30, 2 * np.eye(3), random_state=0)
    models = {name: model.fit(X, y) for name, model in estimators()}
    for name, model in estimators():
        if hasattr(model, "partial_fit") and hasattr(models[name], "classes_"):
            models[f"on-line {name}"] = model.partial_fit(X, y, classes=[0, 1, 2])
    results = [
        optimize.smo(np.eye(2), [-1, 1], -1, 1),
        optimize.gradient_descent(lambda w: (w @ w, 2 * w), [1.0], eta=0.5),
        optimize.simulated_annealing(abs, 3, lambda x, rng: x - 1, n_steps=3, random_state=0),
        selection.forward_search(sum, 3),
        clustering.gap_statistic(X, 2, n_references=2, random_state=0),
        compare(X, y, [learners.GaussianNB()], cv=2),
    ]
    expected = {name: answers(model, X, y) for name, model in models.items()}
    return {"X": X, "y": y, "models": models, "expected": expected, "results": results}


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(gzip.compress(pickle.dumps(samples(), protocol=4), mtime=0))
