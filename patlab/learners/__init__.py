"""Classifiers and regressors. Each is a scikit-learn estimator."""

from patlab.learners._boosting import AdaBoostClassifier
from patlab.learners._c45 import C45Classifier
from patlab.learners._cart import DecisionTreeClassifier
from patlab.learners._condensed import CondensedNearestNeighbor
from patlab.learners._forest import RandomForestClassifier
from patlab.learners._hebb import HebbClassifier
from patlab.learners._kernel_hebb import KernelHebb
from patlab.learners._kernel_perceptron import KernelPerceptron
from patlab.learners._kernel_ridge import KernelRidge
from patlab.learners._linear_discriminant import LinearDiscriminantAnalysis
from patlab.learners._logistic import LogisticRegression
from patlab.learners._mixture_classifier import GaussianMixtureClassifier
from patlab.learners._mlp import MLPClassifier
from patlab.learners._naive_bayes import BernoulliNB, GaussianNB
from patlab.learners._neighbors import KNeighborsClassifier
from patlab.learners._parzen import ParzenClassifier
from patlab.learners._perceptron import Perceptron
from patlab.learners._prototypes import PrototypeClassifier
from patlab.learners._quadratic_discriminant import QuadraticDiscriminantAnalysis
from patlab.learners._ridge import Ridge
from patlab.learners._svm import SVC

__all__ = [
    "AdaBoostClassifier",
    "BernoulliNB",
    "C45Classifier",
    "CondensedNearestNeighbor",
    "DecisionTreeClassifier",
    "GaussianMixtureClassifier",
    "GaussianNB",
    "HebbClassifier",
    "KNeighborsClassifier",
    "KernelHebb",
    "KernelPerceptron",
    "KernelRidge",
    "LinearDiscriminantAnalysis",
    "LogisticRegression",
    "MLPClassifier",
    "ParzenClassifier",
    "Perceptron",
    "PrototypeClassifier",
    "QuadraticDiscriminantAnalysis",
    "RandomForestClassifier",
    "Ridge",
    "SVC",
]
