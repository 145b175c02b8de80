"""Bayes classifiers, Hebb's rule and the perceptron."""

import numpy as np
from scipy import sparse
from sklearn import discriminant_analysis, linear_model, mixture, naive_bayes, neighbors
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from benchmarks.race import Race, same_labels
from benchmarks.work import digits, slider
from patlab import learners


class DensityPerClass(ClassifierMixin, BaseEstimator):
    """Bayes's rule on one of scikit-learn's density estimates, for which it has no classifier."""

    def __init__(self, density):
        self.density = density

    def fit(self, X, y):
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        self.densities_ = [clone(self.density).fit(X[y == label]) for label in self.classes_]
        return self

    def predict(self, X):
        scores = np.column_stack([density.score_samples(X) for density in self.densities_])
        return self.classes_[(scores + np.log(self.counts_)).argmax(axis=1)]


def words(name, ours, theirs):
    """Fit and predict on sparse messages, each with 50 of 20,000 words."""

    def setup(scale):
        m, rng = 1000 * scale, np.random.default_rng(0)
        y = np.arange(m) % 2
        columns = rng.integers(0, 16_000, (m, 50)) + 4000 * y[:, None]
        rows = np.repeat(np.arange(m), 50)
        X = sparse.csr_matrix((np.ones(50 * m), (rows, columns.ravel())), shape=(m, 20_000))
        return lambda: clone(ours).fit(X, y).predict(X), lambda: clone(theirs).fit(X, y).predict(X)

    return Race(f"{name}, sparse words", "scikit-learn", setup, same_labels)


PAIRS = {
    "Gaussian naive Bayes": (learners.GaussianNB(), naive_bayes.GaussianNB(var_smoothing=0.03)),
    "Bernoulli naive Bayes": (learners.BernoulliNB(), naive_bayes.BernoulliNB()),
    "Quadratic discriminant": (
        learners.QuadraticDiscriminantAnalysis(),
        discriminant_analysis.QuadraticDiscriminantAnalysis(reg_param=0.03),
    ),
    "Mixture for each class": (
        learners.GaussianMixtureClassifier(random_state=0),
        DensityPerClass(mixture.GaussianMixture(2, reg_covar=0.03, random_state=0)),
    ),
    "Parzen windows": (
        learners.ParzenClassifier(1.0),
        DensityPerClass(neighbors.KernelDensity(bandwidth=1.0)),
    ),
    "Hebb's rule": (learners.HebbClassifier(), neighbors.NearestCentroid()),
    "Perceptron": (learners.Perceptron(), linear_model.Perceptron()),
}
RACES = [race(name, *pair) for name, pair in PAIRS.items() for race in (slider, digits)]
RACES += [words(name, *PAIRS[name]) for name in ("Bernoulli naive Bayes", "Perceptron")]
