"""Classifiers that model each class's density and apply Bayes's theorem."""
