import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from patlab.clustering import AgglomerativeClustering
from patlab.datasets import load_wine
from patlab.plots import COLORS, plot_dendrogram
from tests.contract import keeps_contract

LINKAGES = ["single", "complete", "average", "centroid", "ward"]
each_linkage = pytest.mark.parametrize("linkage", LINKAGES)


def tree(X, linkage):
    return AgglomerativeClustering(1, linkage=linkage).fit(X).linkage_matrix_


def by_definition(A, B, linkage):
    between = np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))
    return {
        "single": cdist(A, B).min(),
        "complete": cdist(A, B).max(),
        "average": cdist(A, B).mean(),
        "centroid": between,
        "ward": between * np.sqrt(2 * len(A) * len(B) / (len(A) + len(B))),
    }[linkage]


def test_contract():
    keeps_contract(AgglomerativeClustering())


@each_linkage
@given(st.integers(0, 9999), st.integers(2, 60), st.integers(1, 12))
def test_agrees_with_scipy_at_any_offset(linkage, seed, m, n):
    X = np.random.default_rng(seed).normal(size=(m, n))
    np.testing.assert_allclose(tree(X, linkage), hierarchy.linkage(X, linkage), atol=1e-9)
    np.testing.assert_allclose(tree(X + 1e8, linkage), tree(X, linkage), atol=1e-6)


@each_linkage
@given(st.integers(0, 9999))
def test_ties_and_duplicates_give_a_true_tree(linkage, seed):
    X = 0.1 * np.random.default_rng(seed).integers(0, 4, (25, 2))
    merges, members = tree(X, linkage), [[i] for i in range(25)]
    assert hierarchy.is_valid_linkage(merges)
    for a, b, height, size in merges:
        A, B = members[int(a)], members[int(b)]
        members.append(A + B)
        assert size == len(A + B)
        assert height == pytest.approx(by_definition(X[A], X[B], linkage), abs=1e-8)


@pytest.mark.parametrize(
    "cut", [{"n_clusters": 4}, {"n_clusters": None, "distance_threshold": 300}]
)
def test_cuts_agree_with_scikit_learn(cut):
    X = load_wine().X
    ours, theirs = AgglomerativeClustering(**cut).fit(X), cluster.AgglomerativeClustering(**cut)
    assert adjusted_rand_score(ours.labels_, theirs.fit_predict(X)) == 1
    assert ours.n_clusters_ == theirs.n_clusters_
    np.testing.assert_array_equal(ours.children_, theirs.children_)


def test_a_cut_stops_at_the_first_merge_that_is_too_high():
    triangle = AgglomerativeClustering(linkage="centroid").fit([[0, 0], [2, 0], [1, 1.8]])
    assert triangle.distances_ == pytest.approx([2, 1.8])
    assert [triangle.cut(height=h).tolist() for h in (1.9, 2, 2.1)] == [[0, 1, 2]] * 2 + [[0] * 3]


def test_one_pattern_is_one_cluster():
    model = AgglomerativeClustering(1).fit([[3.0]])
    assert model.labels_.tolist() == [0] and model.linkage_matrix_.shape == (0, 4)


@pytest.mark.parametrize(
    "options, m, cause",
    [
        ({}, 22_361, "limit is 22,360 patterns"),
        ({"n_clusters": 4}, 3, "only 3 patterns"),
        ({"distance_threshold": 1}, 3, "let the other be None"),
        ({"n_clusters": None, "distance_threshold": -1}, 3, "distance_threshold"),
        ({"linkage": "median"}, 3, "linkage must be one of"),
    ],
)
def test_impossible_jobs_name_their_cause(options, m, cause):
    with pytest.raises(ValueError, match=cause):
        AgglomerativeClustering(**options).fit(np.zeros((m, 1)))


@each_linkage
def test_the_dendrogram_has_the_brackets_and_leaves_of_scipys(linkage):
    merges, ax = tree(load_wine().X[::8], linkage), Figure().subplots()
    plot_dendrogram(ax, merges, names=range(len(merges) + 1))
    theirs = hierarchy.dendrogram(merges, no_plot=True)
    expected = np.stack([(np.array(theirs["icoord"]) - 5) / 10, theirs["dcoord"]], axis=-1)
    drawn = [bracket.tolist() for bracket in ax.collections[0].get_segments()]
    np.testing.assert_allclose(sorted(drawn), sorted(expected.tolist()))
    assert [label.get_text() for label in ax.get_xticklabels()] == theirs["ivl"]


def test_the_dendrogram_colours_the_links_within_clusters():
    model, ax = AgglomerativeClustering().fit([[0], [1], [7], [9]]), Figure().subplots()
    plot_dendrogram(ax, model, model.labels_)
    first, second, across = map(tuple, ax.collections[0].get_colors())
    assert (first, second) == (to_rgba(COLORS[0]), to_rgba(COLORS[1]))
    assert len(set(across[:3])) == 1  # grey


def test_a_tree_deeper_than_the_recursion_limit_is_drawn():
    ax = Figure().subplots()
    plot_dendrogram(ax, tree(np.arange(1200.0)[:, None] ** 2, "single"))
    assert len(ax.collections[0].get_segments()) == 1199


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([AgglomerativeClustering()], "fit"),
        ([np.zeros((3, 2))], "shape"),
        ([[[0, 3, 1, 2], [1, 2, 2, 3]]], "after it has been made"),
        ([[[0, 1, 1, 2]], [0, 1, 2]], "each of the 2 patterns"),
    ],
)
def test_the_dendrogram_refuses_what_is_not_a_tree(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        plot_dendrogram(Figure().subplots(), *arguments)
