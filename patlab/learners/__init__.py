"""Classifiers and regressors. Each is a scikit-learn estimator."""

from patlab.learners._linear_discriminant import LinearDiscriminantAnalysis
from patlab.learners._neighbors import KNeighborsClassifier
from patlab.learners._svm import SVC

__all__ = ["KNeighborsClassifier", "LinearDiscriminantAnalysis", "SVC"]
