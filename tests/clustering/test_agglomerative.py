import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import geneweft as gw
from geneweft.distance import neighbours, screening
from geneweft.distance.agglomeration import dispatch
from geneweft.distance.spaces import space_of
from geneweft.runtime import memory
from tests.distance.oracle import METRICS, all_distances, make_values, pair_distance

LINKAGES = ["single", "complete", "average", "centroid", "ward"]


@pytest.fixture
def large_paths(monkeypatch):
    """Send small inputs the way of large ones."""
    monkeypatch.setattr(dispatch, "_MOST_FOR_PLAIN_MATRIX", 0)
    monkeypatch.setattr(neighbours, "_LEAST_TO_SCREEN", 0)
    monkeypatch.setattr(screening, "_TILE", 64)


def replay(tree, values, metric, linkage, square=None):
    """Check that each merge joined a closest pair of clusters, with distances from their definitions."""
    square = all_distances(values, metric) if square is None else square
    farthest = space_of(values, metric).farthest
    square = np.nan_to_num(square, nan=farthest)
    squares = {"euclidean": square**2, "manhattan": square**2, "squared_euclidean": square}.get(
        metric, 2 * square
    )

    def between(a, b):
        block = square[np.ix_(a, b)]
        if linkage == "centroid" and block.size > 1:
            means = (np.ma.masked_invalid(values[rows]).mean(axis=0).filled(np.nan) for rows in (a, b))
            return np.nan_to_num(pair_distance(*means, metric), nan=farthest)
        if linkage == "ward":
            within = [squares[np.ix_(rows, rows)].sum() / len(rows) for rows in (a + b, a, b)]
            return np.sqrt(max(0, within[0] - within[1] - within[2]))
        return {"single": np.min, "complete": np.max}.get(linkage, np.mean)(block)

    n = len(values)
    members, table = {i: [i] for i in range(n)}, np.full((2 * n, 2 * n), np.inf)
    table[:n, :n] = np.sqrt(squares) if linkage == "ward" else square
    np.fill_diagonal(table, np.inf)
    for node, ((a, b), height) in enumerate(zip(tree.children, tree.heights, strict=True), n):
        assert table[a, b] == pytest.approx(table.min(), rel=1e-9, abs=1e-7)
        assert height == pytest.approx(table[a, b], rel=1e-9, abs=1e-7)
        merged = members.pop(a) + members.pop(b)
        table[[a, b]] = table[:, [a, b]] = np.inf
        for other, rows in members.items():
            table[node, other] = table[other, node] = between(merged, rows)
        members[node] = merged


@pytest.mark.parametrize("kind", ["random", "tied", "incomplete"])
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("linkage", LINKAGES)
def test_each_merge_joins_a_closest_pair(linkage, metric, kind):
    values = make_values(kind, 16, 6)
    replay(gw.hierarchical(values, metric=metric, linkage=linkage), values, metric, linkage)


@pytest.mark.parametrize("kind", ["random", "tied"])
@pytest.mark.parametrize("metric", ["pearson", "uncentred", "euclidean"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_merges_without_a_matrix_join_a_closest_pair(large_paths, linkage, metric, kind):
    values = make_values(kind, 70 if linkage == "centroid" else 140, 4)
    square = squareform(pdist(values, {"pearson": "correlation", "uncentred": "cosine"}.get(metric, metric)))
    replay(gw.hierarchical(values, metric=metric, linkage=linkage), values, metric, linkage, square)


def hard_values(kind):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(1500, 40))
    return {
        "noise": noise,
        "three columns": noise[:, :3],
        "hub": noise * rng.lognormal(size=(1500, 1)),
        "tight far groups": 1e-4 * noise + 100 * rng.normal(size=(5, 40))[rng.integers(5, size=1500)],
        "tiny": noise * 1e-30,
        "huge": noise * 1e30,
    }[kind]


@pytest.mark.parametrize("kind", ["noise", "three columns", "hub", "tight far groups", "tiny", "huge"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_large_trees_have_scipys_heights(linkage, kind):
    values = hard_values(kind)
    tree = gw.hierarchical(values, metric="euclidean", linkage=linkage)
    np.testing.assert_allclose(tree.heights, hierarchy.linkage(values, linkage)[:, 2], rtol=1e-8)
    assert hierarchy.is_valid_linkage(tree.linkage)
    if linkage == "average":
        for ours, theirs in [("pearson", "correlation"), ("squared_euclidean", "sqeuclidean")]:
            expected = hierarchy.linkage(values, linkage, theirs)[:, 2]
            heights = gw.hierarchical(values, metric=ours).heights
            np.testing.assert_allclose(heights, expected, rtol=1e-8, atol=1e-14 * (ours == "pearson"))


@pytest.mark.parametrize("kind", ["tied", "tied incomplete"])
@pytest.mark.parametrize("metric", ["pearson", "euclidean"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_order_of_rows_and_columns_and_threads_change_nothing(linkage, metric, kind):
    frame = pd.DataFrame(make_values(kind, 1600, 7)).rename(index="g{}".format, columns="s{}".format)
    shuffled = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    with gw.workers(threads=1):
        first = gw.hierarchical(frame, metric=metric, linkage=linkage)
    with gw.workers(threads=3):
        second = gw.hierarchical(shuffled, metric=metric, linkage=linkage)
    assert first.ids[first.order].equals(second.ids[second.order])
    np.testing.assert_array_equal(first.linkage[:, 2:], second.linkage[:, 2:])


@pytest.mark.parametrize("linkage", LINKAGES)
def test_thousands_of_identical_rows_merge_at_zero(linkage):
    values = np.vstack([np.tile([1.0, 3, 2, 7], (3000, 1)), make_values("random", 50, 4)])
    tree = gw.hierarchical(values, linkage=linkage)
    assert (tree.heights[:2999] < 1e-12).all()
    assert sorted(tree.order) == list(range(3050))


@pytest.mark.parametrize(
    ("linkage", "heights"),
    [("single", [2, 3, 4, 5]), ("complete", [2, 4, 6, 10]), ("average", [2, 4, 4.5, 8])],
)
def test_worked_example(linkage, heights):
    given = gw.Distances.from_matrix(squareform([2, 6, 10, 9, 3, 9, 8, 7, 5, 4]))
    assert gw.hierarchical(given, linkage=linkage).heights.tolist() == heights


def test_conventions():
    ward = gw.hierarchical([[1, 2, 3], [1, 3, 2], [3, 2, 1]], linkage="ward")
    np.testing.assert_allclose(ward.heights, [1, 2.0817], atol=1e-4)
    ward = gw.hierarchical([[0], [1], [4]], metric="euclidean", linkage="ward")
    np.testing.assert_allclose(ward.heights, [1, 4.0415], atol=1e-4)
    assert gw.hierarchical(gw.Distances.from_matrix(squareform([1, 4, 3]))).heights.tolist() == [1, 3.5]
    assert gw.hierarchical([[1, 2, 3], [101, 102, 103], [3, 2, 1]]).children[0].tolist() == [0, 1]


def test_ties_break_by_identifier_and_cuts_are_exact():
    line = gw.hierarchical([[0], [1], [2], [3]], metric="euclidean", linkage="single")
    assert [line.cut(k).n_clusters for k in (1, 2, 3, 4)] == [1, 2, 3, 4]
    assert [line.cut(height=height).n_clusters for height in (0.9, 1)] == [4, 1]
    frame = pd.DataFrame({"x": [0, 1, 2]}, index=list("abc"))
    for table in (frame, frame[::-1]):
        labels = gw.hierarchical(table, metric="euclidean", linkage="complete").cut(2).labels
        assert labels.to_dict() == {"a": 1, "b": 1, "c": 2}


def test_cuts_are_branches_despite_inversions():
    tree = gw.hierarchical(make_values("random", 60, 30), linkage="centroid")
    assert (np.diff(tree.heights) < 0).any()
    branches = {frozenset(tree.leaves(node)) for node in range(119)}
    for k in range(1, 61):
        clusters = tree.cut(k)
        assert {frozenset(clusters.members(number)) for number in range(1, k + 1)} <= branches


@pytest.mark.parametrize("linkage", LINKAGES)
def test_rows_that_share_too_little_merge_last(linkage):
    na = np.nan
    rows = [[1, 2, na, na], [1, 9, na, na], [na, na, 8, 9], [na, na, 1, 2]]
    assert gw.hierarchical(rows, metric="euclidean", linkage=linkage).cut(2).labels.tolist() == [1, 1, 2, 2]


def test_what_cannot_be_done_is_refused(monkeypatch):
    with pytest.raises(ValueError, match="at least two genes"):
        gw.hierarchical([[1, 2, 3]])
    with pytest.raises(ValueError, match="Infinite values in 1"):
        gw.hierarchical([[1, 2, 3], [1, np.inf, 0]])
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    with pytest.raises(ValueError, match=r"needs about 1\.8 GB .* average linkage"):
        gw.hierarchical(np.random.default_rng(0).random((60_000, 4)), metric="manhattan")


def test_more_rows_than_the_limit_are_refused():
    with pytest.raises(ValueError, match="the limit is 1,000,000"):
        gw.hierarchical(np.zeros((1_000_001, 1)), metric="euclidean")
