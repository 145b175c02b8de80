import numpy as np
import pytest
from scipy.spatial.distance import cdist

from patlab._core.arrays import squared_distances


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("outlier", [0, 19])
def test_small_distances_survive_an_offset_and_an_outlier(offset, outlier):
    X = np.random.default_rng(0).normal(offset, size=(20, 12))
    X[outlier] -= 1e9
    others = np.delete(X, outlier, axis=0)
    found = squared_distances(others, X)
    np.testing.assert_allclose(found, cdist(others, X, "sqeuclidean"), atol=1e-9)


def test_small_distances_survive_in_groups_that_lie_far_apart():
    X = np.random.default_rng(0).normal(size=(40, 12))
    X[20:] += 1e9
    np.testing.assert_allclose(squared_distances(X, X), cdist(X, X, "sqeuclidean"), atol=1e-9)
