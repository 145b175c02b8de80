"""Trees, forests and boosting. scikit-learn has no C4.5, so its entropy tree stands in."""

from sklearn import ensemble, tree

from benchmarks.work import digits, slider
from patlab.learners import (
    AdaBoostClassifier,
    C45Classifier,
    DecisionTreeClassifier,
    RandomForestClassifier,
)

ENTROPY = tree.DecisionTreeClassifier(criterion="entropy", random_state=0)
CART = DecisionTreeClassifier(), tree.DecisionTreeClassifier(random_state=0)
FOREST = RandomForestClassifier(random_state=0), ensemble.RandomForestClassifier(random_state=0)
# Our default for ten classes is depth 4. Boosted stumps would be quicker, and far less accurate.
DEEPER = ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier(max_depth=4), random_state=0)
RACES = [
    slider("CART", *CART),
    digits("CART", *CART),
    digits("CART by entropy", DecisionTreeClassifier(criterion="entropy"), ENTROPY),
    slider("C4.5", C45Classifier(), ENTROPY, peer="scikit-learn's CART"),
    digits("C4.5", C45Classifier(), ENTROPY, peer="scikit-learn's CART"),
    slider("Random forest", *FOREST),
    digits("Random forest", *FOREST),
    slider("AdaBoost", AdaBoostClassifier(), ensemble.AdaBoostClassifier(random_state=0)),
    digits("AdaBoost", AdaBoostClassifier(), DEEPER),
]
