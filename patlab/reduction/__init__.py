"""Making fewer, new features out of the given ones."""

from patlab.reduction._autoencoder import Autoencoder
from patlab.reduction._fisher import FisherDiscriminant
from patlab.reduction._ica import FastICA
from patlab.reduction._kernel_fisher import KernelFisherDiscriminant
from patlab.reduction._kernel_pca import KernelPCA
from patlab.reduction._pca import PCA

__all__ = [
    "Autoencoder",
    "FastICA",
    "FisherDiscriminant",
    "KernelFisherDiscriminant",
    "KernelPCA",
    "PCA",
]
