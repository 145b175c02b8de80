"""Pattern classification, written to be read.

Import from the subpackages, as in ``from patlab.learners import KNeighborsClassifier``.
This module loads nothing, so that the command line starts at once.
"""
