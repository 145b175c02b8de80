"""Finding groups in patterns that have no labels."""

from patlab.clustering._kmeans import KMeans
from patlab.clustering._mixture import GaussianMixture

__all__ = ["GaussianMixture", "KMeans"]
