"""The support vector machine, and the dual forms of Hebb's rule, the perceptron and ridge."""

import numpy as np
from sklearn import kernel_ridge, linear_model, neighbors, svm
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline

from benchmarks.race import Race, grid, largest_gap
from benchmarks.work import digits, slider
from patlab.datasets import make_moons
from patlab.kernels import Gaussian, Linear
from patlab.learners import SVC, KernelHebb, KernelPerceptron, KernelRidge

ON_FEATURES = "scikit-learn, on Nyström features"


def on_features(primal, gamma, size):
    """scikit-learn has no dual form of these, but can run the primal on an explicit Φ."""
    return make_pipeline(Nystroem(gamma=gamma, n_components=size, random_state=0), primal)


def ridge(scale):
    X, y = make_moons(200 * scale, noise=0.25, random_state=0)
    points = grid(X)
    ours = KernelRidge(kernel=Gaussian(1), fit_intercept=False)
    theirs = kernel_ridge.KernelRidge(kernel="rbf", gamma=1)
    return lambda: ours.fit(X, y).predict(points), lambda: theirs.fit(X, y).predict(points)


CENTROID, PERCEPTRON = neighbors.NearestCentroid(), linear_model.Perceptron()
PLANE, PIXELS = Gaussian(1), Gaussian(np.sqrt(64))
RACES = [
    slider("SVM", SVC(kernel=PLANE), svm.SVC(gamma=1)),
    digits("SVM", SVC(), svm.SVC()),
    slider("Linear SVM", SVC(kernel=Linear()), svm.SVC(kernel="linear")),
    digits("Linear SVM", SVC(kernel=Linear()), svm.SVC(kernel="linear")),
    slider("Kernel Hebb", KernelHebb(PLANE), on_features(CENTROID, 1, 50), ON_FEATURES),
    digits("Kernel Hebb", KernelHebb(PIXELS), on_features(CENTROID, 1 / 64, 300), ON_FEATURES),
    slider(
        "Kernel perceptron", KernelPerceptron(PLANE), on_features(PERCEPTRON, 1, 50), ON_FEATURES
    ),
    digits(
        "Kernel perceptron",
        KernelPerceptron(PIXELS),
        on_features(PERCEPTRON, 1 / 64, 300),
        ON_FEATURES,
    ),
    Race("Kernel ridge, fit and grid", "scikit-learn", ridge, largest_gap, "slider"),
]
