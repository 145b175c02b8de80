"""Finding groups in patterns that have no labels."""

from patlab.clustering._agglomerative import AgglomerativeClustering
from patlab.clustering._competitive import CompetitiveLearning
from patlab.clustering._fuzzy import FuzzyKMeans
from patlab.clustering._kernel_kmeans import KernelKMeans
from patlab.clustering._kmeans import KMeans
from patlab.clustering._kohonen import KohonenMap
from patlab.clustering._mixture import GaussianMixture
from patlab.clustering._number import gap_statistic, silhouette_score
from patlab.clustering._spectral import SpectralClustering
from patlab.clustering._support_vector import SupportVectorClustering

__all__ = [
    "AgglomerativeClustering",
    "CompetitiveLearning",
    "FuzzyKMeans",
    "GaussianMixture",
    "KMeans",
    "KernelKMeans",
    "KohonenMap",
    "SpectralClustering",
    "SupportVectorClustering",
    "gap_statistic",
    "silhouette_score",
]
