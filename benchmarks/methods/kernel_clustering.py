"""Kernel k-means, support vector clustering and spectral clustering."""

import numpy as np
from sklearn import cluster, svm
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from benchmarks.race import Race, largest_gap
from patlab.clustering import KernelKMeans, SpectralClustering, SupportVectorClustering
from patlab.datasets import make_rings
from patlab.kernels import Gaussian
from patlab.optimize import smo

SIGMA, NU = 0.4, 0.1


def rings(scale):
    return make_rings(200 * scale, noise=0.08, random_state=0).X


def on_rings(ours, theirs):
    def setup(scale):
        X = rings(scale)
        return lambda: ours.fit_predict(X), lambda: theirs.fit_predict(X)

    return setup


def same_partition(ours, theirs):
    return f"adjusted Rand index {adjusted_rand_score(ours, theirs):.2f}"


def sphere(scale):
    X = rings(scale)
    m, one_class = len(X), svm.OneClassSVM(gamma=SIGMA**-2, nu=NU, tol=1e-6 * NU * len(X))
    start = (np.arange(m) < NU * m) / (NU * m)

    def theirs():
        alpha = np.zeros(m)
        alpha[one_class.support_] = one_class.fit(X).dual_coef_[0] / (NU * m)
        return alpha

    return lambda: smo(Gaussian(SIGMA)(X, X), 0.5, 0, 1 / (NU * m), start, tol=1e-6).alpha, theirs


def labelled_sphere(scale):
    """No library labels the pieces, so the peer's sphere is asked about each line's midpoint."""
    X = rings(scale)
    one_class = svm.OneClassSVM(gamma=SIGMA**-2, nu=NU, tol=1e-6 * NU * len(X))

    def theirs():
        within = one_class.fit(X).decision_function(X) >= -one_class.tol
        first, second = (X[within][ends] for ends in np.triu_indices(within.sum(), 1))
        one_class.decision_function((first + second) / 2)
        return within

    ours = SupportVectorClustering(Gaussian(SIGMA), nu=NU)
    return lambda: ours.fit_predict(X) >= 0, theirs


RACES = [
    Race(
        "Kernel k-means",
        "scikit-learn, on Nyström features",
        on_rings(
            KernelKMeans(2, kernel=Gaussian(0.8), n_init=30, random_state=0),
            make_pipeline(
                Nystroem(gamma=0.8**-2, random_state=0),
                cluster.KMeans(2, n_init=30, random_state=0),
            ),
        ),
        same_partition,
    ),
    Race(
        "Spectral clustering",
        "scikit-learn",
        on_rings(
            SpectralClustering(2, kernel=Gaussian(0.3), random_state=0),
            cluster.SpectralClustering(2, gamma=0.3**-2, random_state=0),
        ),
        same_partition,
    ),
    Race("Smallest sphere", "scikit-learn's one-class SVM", sphere, largest_gap),
    Race(
        "Support vector clustering",
        "one-class SVM, at midpoints",
        labelled_sphere,
        lambda ours, theirs: f"{np.mean(ours == theirs):.1%} same outliers",
        scales=(1, 3),
    ),
]
