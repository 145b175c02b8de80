"""Wrappers and recursive elimination, on the standardised breast cancer features.

Forward selection should be at least 5 times faster than scikit-learn's around nearest
neighbours, and 20 times around the linear discriminant. Around neighbours the two end one
pattern apart: a single feature has many equally distant neighbours, which the two classifiers
rank differently, so the searches begin with different features. Noise of 1e-6 in X removes
those ties, and both then choose the same ten.
"""

from mlxtend import feature_selection as mlxtend
from sklearn import discriminant_analysis, feature_selection, neighbors
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

from benchmarks.race import Race
from patlab import selection
from patlab.datasets import load_breast_cancer
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis
from patlab.selection import RFE, WrapperSelector

X, names = load_breast_cancer()
X, y = StandardScaler().fit_transform(X), (names == "malignant").astype(int)
LDA, THEIR_LDA = LinearDiscriminantAnalysis(), discriminant_analysis.LinearDiscriminantAnalysis()
KNN, THEIR_KNN = KNeighborsClassifier(3), neighbors.KNeighborsClassifier(3)


def race(name, ours, theirs, peer="scikit-learn", n=30):
    """Both selectors on the first n features; the peer's learner then judges both subsets."""
    data = X[:, :n]

    def setup(scale):
        return lambda: ours.fit(data, y).transform(data), lambda: theirs.fit(data, y).transform(
            data
        )

    def scores(*chosen):
        means = (cross_val_score(theirs.estimator, columns, y).mean() for columns in chosen)
        return "cross-validated " + " and ".join(f"{mean:.4f}" for mean in means)

    return Race(name, peer, setup, scores, scales=(1,))


def wrapper(learner, size, search=selection.forward_search):
    return WrapperSelector(learner, size, search, progress=False)


def sequential(learner, size, direction="forward"):
    return feature_selection.SequentialFeatureSelector(
        learner, n_features_to_select=size, direction=direction
    )


RACES = [
    race("Forward search, 10 of 30, 3 neighbours", wrapper(KNN, 10), sequential(THEIR_KNN, 10)),
    race("Forward search, 10 of 30, discriminant", wrapper(LDA, 10), sequential(THEIR_LDA, 10)),
    race(
        "Backward search, 4 of 8, scikit-learn's learner",
        wrapper(THEIR_LDA, 4, selection.backward_search),
        sequential(THEIR_LDA, 4, "backward"),
        n=8,
    ),
    race(
        "Floating search, 4 of 8, discriminant",
        wrapper(LDA, 4, selection.floating_search),
        mlxtend.SequentialFeatureSelector(THEIR_LDA, 4, floating=True),
        "mlxtend",
        n=8,
    ),
    race(
        "Exhaustive search, 3 of 6, discriminant",
        wrapper(LDA, 3, selection.exhaustive_search),
        mlxtend.ExhaustiveFeatureSelector(THEIR_LDA, 3, 3, print_progress=False),
        "mlxtend",
        n=6,
    ),
    race(
        "Recursive elimination, 10 of 30",
        RFE(LDA, 10),
        feature_selection.RFE(THEIR_LDA, n_features_to_select=10),
    ),
]
