"""Classifiers that answer with the labels of the nearest stored patterns."""
