"""Nearest neighbours and the linear discriminant."""

from sklearn import discriminant_analysis, neighbors

from benchmarks.work import digits, slider
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis

KNN = KNeighborsClassifier(), neighbors.KNeighborsClassifier()
LDA = LinearDiscriminantAnalysis(), discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr")
RACES = [
    slider("Nearest neighbours", *KNN),
    digits("Nearest neighbours", *KNN),
    slider("Linear discriminant", *LDA),
    digits("Linear discriminant", *LDA),
]
