"""Lets pickles of format 1 load. A pickle names each class's module, and each attribute."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MODULES = {
    "_history": "_core.history",
    "learners._boosting": "learners._trees.boosting",
    "learners._c45": "learners._trees.c45",
    "learners._cart": "learners._trees.cart",
    "learners._condensed": "learners._neighbours.condensed",
    "learners._forest": "learners._trees.forest",
    "learners._hebb": "learners._linear.hebb",
    "learners._kernel_hebb": "learners._kernel.hebb",
    "learners._kernel_perceptron": "learners._kernel.perceptron",
    "learners._kernel_ridge": "learners._kernel.ridge",
    "learners._linear_discriminant": "learners._bayes.linear_discriminant",
    "learners._logistic": "learners._linear.logistic",
    "learners._mixture_classifier": "learners._bayes.mixture",
    "learners._mlp": "learners._network",
    "learners._naive_bayes": "learners._bayes.naive_bayes",
    "learners._neighbors": "learners._neighbours.nearest_neighbours",
    "learners._parzen": "learners._bayes.parzen",
    "learners._perceptron": "learners._linear.perceptron",
    "learners._prototypes": "learners._neighbours.prototypes",
    "learners._quadratic_discriminant": "learners._bayes.quadratic_discriminant",
    "learners._ridge": "learners._linear.ridge",
    "learners._svm": "learners._kernel.svm",
    "learners._tree": "learners._trees.tree",
}
FUNCTIONS = {"decaying_rate": "falling"}  # each new name, and the old one
ATTRIBUTES = {
    "BernoulliNB": {"_chances": "_probabilities"},
    "KNeighborsClassifier": {"_ballots": "_Y"},
    "LogisticRegression": {"_move": "_update"},
    "MLPClassifier": {"_move": "_update"},
}


def with_old_attributes(cls: type, renamed: dict[str, str]) -> type:
    """A class whose instances, once unpickled, rename their attributes and become a `cls`."""

    def restore(self: Any, state: dict[str, Any]) -> None:
        self.__class__ = cls
        self.__setstate__({renamed.get(name, name): value for name, value in state.items()})

    return type(cls.__name__, (cls,), {"__setstate__": restore})


class OldModules(MetaPathFinder, Loader):
    """Answers the import of a module that has moved, which only `pickle` should ask for."""

    def find_spec(self, name: str, *context: Any) -> ModuleSpec | None:
        moved = name.startswith("patlab.") and name.removeprefix("patlab.") in MODULES
        return ModuleSpec(name, self) if moved else None

    def exec_module(self, old: ModuleType) -> None:
        new = import_module(f"patlab.{MODULES[old.__name__.removeprefix('patlab.')]}")
        for name, thing in vars(new).items():
            if name in ATTRIBUTES:
                thing = with_old_attributes(thing, ATTRIBUTES[name])
            if not name.startswith("__"):
                setattr(old, FUNCTIONS.get(name, name), thing)


sys.meta_path.append(OldModules())
