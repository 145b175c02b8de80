"""Pattern classification, written to be read.

Import from the subpackages, as in ``from patlab.learners import KNeighborsClassifier``.
This module loads no library, so that the command line starts at once.
"""

from patlab import _moved  # noqa: F401 (it lets the pickles of earlier releases load)
