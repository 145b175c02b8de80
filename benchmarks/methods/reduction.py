"""The six reductions, and the kernels."""

import numpy as np
from sklearn import decomposition, discriminant_analysis
from sklearn.base import clone
from sklearn.metrics import pairwise
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline

from benchmarks.race import Race, both_values, grid, largest_gap
from benchmarks.work import digits, slider
from patlab import kernels, reduction
from patlab.datasets import load_digits, make_rings

DIGITS = load_digits().X


def noisy_digits(scale):
    return np.random.default_rng(0).normal(np.tile(DIGITS, (scale, 1)))


def wide(scale):
    rng = np.random.default_rng(0)
    return rng.normal(rng.normal(size=(100, 10)) @ rng.normal(size=(10, 2000 * scale)))


def mixtures(scale):
    rng = np.random.default_rng(0)
    return rng.laplace(size=(2000 * scale, 4)) @ rng.normal(size=(4, 4))


def up_to_sign_and_order(ours, theirs):
    q = ours.shape[1]
    likeness = np.abs(np.corrcoef(ours.T, theirs.T)[:q, q:]).max(axis=1)
    return f"correlation {likeness.min():.4f}"


def transforming(name, ours, theirs, data, **options):
    def setup(scale):
        X = data(scale)
        return lambda: clone(ours).fit_transform(X), lambda: clone(theirs).fit_transform(X)

    return Race(name, "scikit-learn", setup, up_to_sign_and_order, **options)


def kernel_pca_on_a_grid(scale):
    X = make_rings(200 * scale, random_state=0).X
    points = grid(X)
    return (
        lambda: reduction.KernelPCA(2, kernels.Gaussian(1)).fit(X).transform(points),
        lambda: decomposition.KernelPCA(2, kernel="rbf", gamma=1).fit(X).transform(points),
    )


def autoencoders(scale):
    """The peer has no linear hidden layer, so its code passes through tanh as well."""
    X = (DIGITS - DIGITS.mean(axis=0)) / np.sqrt(DIGITS.var(axis=0).mean())
    shared = {"batch_size": 64, "max_iter": 30, "learning_rate_init": 0.01, "random_state": 0}
    ours = reduction.Autoencoder(2, (32,), tol=None, **shared)
    theirs = MLPRegressor(hidden_layer_sizes=(32, 2, 32), activation="tanh", **shared)
    return (
        lambda: np.mean((clone(ours).fit(X).reconstruct(X) - X) ** 2),
        lambda: np.mean((clone(theirs).fit(X, X).predict(X) - X) ** 2),
    )


def kernel_matrix(name, ours, theirs):
    def setup(scale):
        X = DIGITS[: 170 * scale] / 64
        return lambda: ours(X, X), lambda: theirs(X, X)

    return Race(f"{name} kernel matrix", "scikit-learn", setup, largest_gap)


LDA = discriminant_analysis.LinearDiscriminantAnalysis()
# scikit-learn has no kernel discriminant; its users put the linear one after kernel PCA.
KERNEL_LDA = make_pipeline(decomposition.KernelPCA(40, kernel="rbf", random_state=0), LDA)
KFD = reduction.KernelFisherDiscriminant()
RACES = [
    transforming("PCA of digits", reduction.PCA(10), decomposition.PCA(10), noisy_digits),
    transforming("PCA of 100 wide patterns", reduction.PCA(10), decomposition.PCA(10), wide),
    slider("Fisher's discriminant", reduction.FisherDiscriminant(), LDA),
    digits("Fisher's discriminant", reduction.FisherDiscriminant(), LDA),
    transforming(
        "FastICA of four mixtures",
        reduction.FastICA(random_state=0),
        decomposition.FastICA(tol=1e-6, random_state=0),
        mixtures,
    ),
    Race(
        "Kernel PCA, fit and grid",
        "scikit-learn",
        kernel_pca_on_a_grid,
        up_to_sign_and_order,
        "slider",
    ),
    transforming(
        "Kernel PCA of digits",
        reduction.KernelPCA(10, kernels.Gaussian(50)),
        decomposition.KernelPCA(10, kernel="rbf", gamma=1 / 50**2),
        noisy_digits,
        group="digits",
        scales=(1,),
    ),
    slider("Kernel Fisher", KFD, KERNEL_LDA, "scikit-learn's kernel PCA, then LDA"),
    digits("Kernel Fisher", KFD, KERNEL_LDA, "scikit-learn's kernel PCA, then LDA"),
    Race(
        "Autoencoder, 30 epochs on digits",
        "scikit-learn's MLPRegressor",
        autoencoders,
        lambda ours, theirs: "error " + both_values(ours, theirs),
        "digits",
        scales=(1,),
    ),
    kernel_matrix("Gaussian", kernels.Gaussian(1), lambda A, B: pairwise.rbf_kernel(A, B, 1)),
    kernel_matrix(
        "Polynomial", kernels.Polynomial(3, 1), lambda A, B: pairwise.polynomial_kernel(A, B, 3, 1)
    ),
]
