from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import geneweft as gw
from geneweft.clustering.trees import leaf_order
from tests.distance.oracle import make_values


def cost(order, square):
    return square[order[:-1], order[1:]].sum()


def brute_force(tree, square):
    orders = [[[leaf]] for leaf in range(len(square))]
    for left, right in tree.children:
        orders.append([o for a, b in product(orders[left], orders[right]) for o in (a + b, b + a)])
    return min(cost(order, square) for order in orders[-1])


def by_full_tables(tree, square):
    """The published recurrence, with a table of all pairs of ends at each node."""
    n = len(square)
    table = np.where(np.eye(n), 0, np.inf)
    ends = [table[[leaf]][:, [leaf]] for leaf in range(n)]
    for left, right in tree.children:
        between = square[np.ix_(tree.leaves(left), tree.leaves(right))]
        halfway = (ends[left][:, :, None] + between).min(axis=1)
        across = (halfway[:, :, None] + ends[right]).min(axis=1)
        ends.append(np.block([[ends[left] + np.inf, across], [across.T, ends[right] + np.inf]]))
    return ends[-1].min()


@pytest.mark.parametrize("kind", ["random", "tied", "incomplete"])
@pytest.mark.parametrize("linkage", ["single", "average", "ward", "centroid"])
def test_the_order_is_the_best_of_all_flips(linkage, kind):
    for seed, n in enumerate([2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10]):
        values = make_values(kind, n, 6, seed)
        square = np.nan_to_num(gw.distances(values).values, nan=2)
        tree = gw.hierarchical(values, linkage=linkage)
        ordered = gw.optimal_leaf_order(tree, values)
        assert cost(ordered.order, square) == pytest.approx(brute_force(tree, square), abs=1e-12)
        np.testing.assert_array_equal(np.sort(ordered.children), np.sort(tree.children))
        np.testing.assert_array_equal(hierarchy.leaves_list(ordered.linkage), ordered.order)


@pytest.mark.parametrize("seed", range(6))
def test_large_trees_reach_the_optimum_of_the_full_recurrence(seed):
    # A tree that has nothing to do with the distances keeps the most terms alive.
    values = make_values("tied" if seed % 2 else "random", 300, 5, seed)
    tree = gw.hierarchical(values if seed < 2 else make_values("random", 300, 3, 99), linkage="ward")
    square = squareform(pdist(values))
    order = gw.optimal_leaf_order(tree, values, metric="euclidean").order
    assert cost(order, square) == pytest.approx(by_full_tables(tree, square), rel=1e-12)


def test_a_case_that_scipy_misses():
    points = [(9, 9), (2, 1), (5, 0), (1, 0), (2, 8)]
    order = gw.optimal_leaf_order(gw.hierarchical(points, metric="euclidean"), points).order
    assert order.tolist() == [2, 3, 1, 4, 0][::-1]
    assert cost(order, squareform(pdist(points))) == pytest.approx(19.4853, abs=1e-4)


def test_the_known_optimum_of_a_thousand_genes(shared):
    frame = pd.read_csv(shared / "data/chiaretti2004/expression.tsv.gz", sep="\t", index_col=0)
    frame = frame.loc[frame.var(axis=1).nlargest(1000).index]
    order = gw.optimal_leaf_order(gw.hierarchical(frame), frame).order
    assert cost(order, squareform(pdist(frame, "correlation"))) == pytest.approx(383.0157, abs=1e-4)


def test_row_order_and_threads_change_nothing():
    frame = pd.DataFrame(make_values("tied", 900, 5)).rename(index="g{}".format)
    shuffled = frame.sample(frac=1, random_state=0)
    with gw.workers(threads=1):
        first = gw.optimal_leaf_order(gw.hierarchical(frame), shuffled)
    second = gw.optimal_leaf_order(gw.hierarchical(shuffled), shuffled)
    assert first.ids[first.order].equals(second.ids[second.order])


def test_a_tree_thousands_deep():
    values = np.tile([1.0, 2, 4], (3000, 1))
    assert sorted(gw.optimal_leaf_order(gw.hierarchical(values), values).order) == list(range(3000))


def test_ordering_by_weight_compares_the_means_of_branches():
    frame = pd.DataFrame({"x": [0, 1, 10, 11, 30]}, index=list("abcde"))
    tree = gw.hierarchical(frame, metric="euclidean")
    weights = pd.Series({"e": np.nan, "d": 3, "c": 4, "b": 1, "a": 9})
    assert "".join(tree.ids[gw.order_by_weight(tree, weights).order]) == "dcbae"
    assert gw.order_by_weight(tree, [0.1] * 5).order.tolist() == tree.order.tolist()


def test_wide_bands_give_the_same_order(monkeypatch):
    values = make_values("random", 700, 9)
    tree = gw.hierarchical(values)
    expected = gw.optimal_leaf_order(tree, values).order
    monkeypatch.setattr(leaf_order, "_BAND_CELLS", 1000)
    monkeypatch.setattr(leaf_order, "_TILE_COLUMNS", 100)
    np.testing.assert_array_equal(gw.optimal_leaf_order(tree, values).order, expected)
