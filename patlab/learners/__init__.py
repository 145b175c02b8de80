"""Classifiers and regressors. Each is a scikit-learn estimator."""

from patlab.learners._bayes.linear_discriminant import LinearDiscriminantAnalysis
from patlab.learners._bayes.mixture import GaussianMixtureClassifier
from patlab.learners._bayes.naive_bayes import BernoulliNB, GaussianNB
from patlab.learners._bayes.parzen import ParzenClassifier
from patlab.learners._bayes.quadratic_discriminant import QuadraticDiscriminantAnalysis
from patlab.learners._kernel.hebb import KernelHebb
from patlab.learners._kernel.perceptron import KernelPerceptron
from patlab.learners._kernel.ridge import KernelRidge
from patlab.learners._kernel.svm import SVC
from patlab.learners._linear.hebb import HebbClassifier
from patlab.learners._linear.logistic import LogisticRegression
from patlab.learners._linear.perceptron import Perceptron
from patlab.learners._linear.ridge import Ridge
from patlab.learners._neighbours.condensed import CondensedNearestNeighbor
from patlab.learners._neighbours.nearest_neighbours import KNeighborsClassifier
from patlab.learners._neighbours.prototypes import PrototypeClassifier
from patlab.learners._network import MLPClassifier
from patlab.learners._trees.boosting import AdaBoostClassifier
from patlab.learners._trees.c45 import C45Classifier
from patlab.learners._trees.cart import DecisionTreeClassifier
from patlab.learners._trees.forest import RandomForestClassifier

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
