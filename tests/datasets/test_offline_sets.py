import numpy as np
import pytest

from patlab import datasets


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("iris", (150, 4)),
        ("wine", (178, 13)),
        ("breast_cancer", (569, 30)),
        ("digits", (1797, 64)),
        ("diabetes", (442, 10)),
        ("penguins", (344, 6)),
        ("photograph", (427 * 640, 3)),
        ("stock", (1047, 1)),
    ],
)
def test_bundled_sets(name, shape):
    data = getattr(datasets, f"load_{name}")()
    assert (data.X.shape, data.X.dtype, len(data.feature_names)) == (shape, float, shape[1])
    assert np.shape(data.y) == (() if name == "photograph" else shape[:1])


def test_penguins_keep_their_missing_values_and_categories():
    data = datasets.load_penguins()
    assert np.isnan(data.X).sum() == 19
    assert data.categories == {0: ["Biscoe", "Dream", "Torgersen"], 5: ["female", "male"]}
    assert data.X[0].tolist() == pytest.approx([2, 39.1, 18.7, 181, 3750, 1])


@pytest.mark.parametrize("name", ["blobs", "moons", "rings", "xor", "chessboard", "trunk"])
def test_generators_follow_their_seed_and_refuse_no_patterns(name):
    make = getattr(datasets, f"make_{name}")
    first, again, other = (make(30, random_state=seed).X for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    with pytest.raises(ValueError, match="n_samples"):
        make(0)


def test_generators_have_the_stated_geometry():
    X, y = datasets.make_trunk(40_000, 4, random_state=0)
    assert (y[:, None] * X).mean(axis=0) == pytest.approx([1, 2**-0.5, 3**-0.5, 0.5], abs=0.02)
    assert X[y == 1].std(axis=0) == pytest.approx(1, abs=0.02)
    X, y = datasets.make_rings(noise=0, random_state=0)
    assert np.hypot(*X.T) == pytest.approx(np.where(y == 1, 0.5, 1.5))
    X, y = datasets.make_moons(noise=0, random_state=0)
    assert np.hypot(*(X - y[:, None] * [0.5, 0.25]).T) == pytest.approx(1)
    X, y = datasets.make_chessboard(squares=2, random_state=0)
    assert np.array_equal(y == 1, (X[:, 0] < 1) != (X[:, 1] < 1))
