"""The support vector machine, and the dual forms of Hebb's rule, the perceptron and ridge."""

import numpy as np
from sklearn import kernel_ridge, linear_model, neighbors, svm
from sklearn.base import BaseEstimator
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

from benchmarks.race import Race, grid, largest_gap, same_labels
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


def large_svm(n_features):
    """30,000 noisy moons, whose Gram matrix would take 7.2 GB. Further features are noise."""

    def setup(scale):
        X, y = make_moons(30_000, noise=0.25, random_state=0)
        X = np.hstack([X, np.random.default_rng(0).normal(0, 0.1, (len(X), n_features - 2))])
        ours, theirs = SVC(kernel=Gaussian(1)), svm.SVC(gamma=1)
        return lambda: ours.fit(X, y).predict(X[:500]), lambda: theirs.fit(X, y).predict(X[:500])

    return Race(f"SVM, 30,000 × {n_features}", "scikit-learn", setup, same_labels, "large", (1,))


class TheirKernelHebb(BaseEstimator):
    """The nearest mean in feature space, exactly, from scikit-learn's kernel."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.groups_ = [X[y == label] for label in self.classes_]
        self.lengths_ = np.array([rbf_kernel(group, gamma=1).mean() for group in self.groups_])
        return self

    def predict(self, X):
        def nearest(block):
            means = [rbf_kernel(block, group, gamma=1).mean(axis=1) for group in self.groups_]
            return (np.transpose(means) - self.lengths_ / 2).argmax(axis=1)

        return self.classes_[np.concatenate([nearest(block) for block in np.array_split(X, 20)])]


CENTROID, PERCEPTRON = neighbors.NearestCentroid(), linear_model.Perceptron()
PLANE, PIXELS = Gaussian(1), Gaussian(np.sqrt(64))
RACES = [
    slider("SVM", SVC(kernel=PLANE), svm.SVC(gamma=1)),
    digits("SVM", SVC(), svm.SVC()),
    large_svm(2),
    large_svm(20),
    slider("Linear SVM", SVC(kernel=Linear()), svm.SVC(kernel="linear")),
    digits("Linear SVM", SVC(kernel=Linear()), svm.SVC(kernel="linear")),
    slider("Kernel Hebb", KernelHebb(PLANE), TheirKernelHebb(), "scikit-learn's exact kernel"),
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
