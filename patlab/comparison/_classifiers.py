"""The course's classifiers, and the grid of hyperparameters on which each is tuned."""

from typing import Any

from patlab import learners

BASELINE = "majority class"

# The order in which a recommendation prefers classifiers whose errors cannot be told apart.
FAMILIES = {
    "a linear boundary": ["logistic regression", "linear discriminant", "perceptron"],
    "one Gaussian for each class": ["naive Bayes", "quadratic discriminant"],
    "one tree": ["CART", "C4.5"],
    "a few centres for each class": ["prototypes", "Gaussian mixtures"],
    "stored training patterns": ["nearest neighbours", "Parzen windows", "SVM"],
    "many trees or units": ["AdaBoost", "random forest", "neural network"],
}
SIMPLEST_FIRST = [name for family in FAMILIES.values() for name in family]


def course_classifiers(seed: int) -> dict[str, Any]:
    """One classifier of each family, with its defaults."""
    return {
        "nearest neighbours": learners.KNeighborsClassifier(),
        "prototypes": learners.PrototypeClassifier(random_state=seed),
        "Parzen windows": learners.ParzenClassifier(),
        "naive Bayes": learners.GaussianNB(),
        "linear discriminant": learners.LinearDiscriminantAnalysis(),
        "quadratic discriminant": learners.QuadraticDiscriminantAnalysis(),
        "Gaussian mixtures": learners.GaussianMixtureClassifier(random_state=seed),
        "perceptron": learners.Perceptron(random_state=seed),
        "logistic regression": learners.LogisticRegression(),
        "SVM": learners.SVC(),
        "neural network": learners.MLPClassifier(random_state=seed),
        "CART": learners.DecisionTreeClassifier(random_state=seed),
        "C4.5": learners.C45Classifier(),
        "random forest": learners.RandomForestClassifier(random_state=seed),
        "AdaBoost": learners.AdaBoostClassifier(random_state=seed),
    }


def too_slow(estimator: Any, m: int, n: int) -> str:
    """Why one of the course's classifiers would hold up the others for many minutes, or ""."""
    limits: dict[type, tuple[int, int, str]] = {
        learners.KNeighborsClassifier: (m, 50_000, "patterns"),
        learners.ParzenClassifier: (m, 50_000, "patterns"),
        learners.SVC: (m, 50_000, "patterns"),
        learners.LinearDiscriminantAnalysis: (n, 10_000, "features"),
        learners.QuadraticDiscriminantAnalysis: (n, 1000, "features"),
        learners.GaussianMixtureClassifier: (n, 1000, "features"),
        learners.RandomForestClassifier: (m * n, 5_000_000, "values"),
        learners.AdaBoostClassifier: (m * n, 2_000_000, "values"),
    }
    size, limit, unit = limits.get(type(estimator), (0, 0, ""))
    return f"Too slow here: its limit in a comparison is {limit:,} {unit}." if size > limit else ""


def parameter_grid(estimator: Any, n_features: int) -> dict[str, list[Any]]:
    """A small grid for one of patlab's classifiers; empty if there is nothing to tune."""
    spread = n_features**0.5  # of standardised patterns about their mean
    grids: dict[type, dict[str, list[Any]]] = {
        learners.KNeighborsClassifier: {"n_neighbors": [5, 1, 3, 11, 25]},
        learners.PrototypeClassifier: {"n_prototypes": [None, 1, 3, 10]},
        learners.ParzenClassifier: {"bandwidth": [None, 0.25, 0.5, 1, 2]},
        learners.GaussianNB: {"var_smoothing": [0.03, 1e-6, 0.3]},
        learners.QuadraticDiscriminantAnalysis: {"reg_param": [0.03, 0.001, 0.3]},
        learners.GaussianMixtureClassifier: {"n_components": [2, 1, 4]},
        learners.LogisticRegression: {"C": [1, 0.01, 0.1, 10]},
        learners.SVC: {"C": [1, 10, 100], "kernel__sigma": [None, spread / 2, 3 * spread]},
        learners.MLPClassifier: {"alpha": [1e-4, 1]},
        learners.DecisionTreeClassifier: {"ccp_alpha": [0, 0.003, 0.01, 0.03]},
        learners.C45Classifier: {"confidence": [0.25, 0.05, 0.5]},
        learners.RandomForestClassifier: {"min_samples_leaf": [1, 5]},
        learners.AdaBoostClassifier: {"n_estimators": [50, 150]},
    }
    grid = grids.get(type(estimator), {})
    if getattr(estimator, "kernel", None) is not None:  # the user's kernel may have no sigma
        grid.pop("kernel__sigma", None)
    return grid
