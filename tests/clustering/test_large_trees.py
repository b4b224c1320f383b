"""The ways that large tables take give the trees of the plain way."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import geneweft as gw
from geneweft.clustering.trees import leaf_order, open_ends
from geneweft.distance import kept
from geneweft.distance.agglomeration import dispatch, matrix_linkage
from geneweft.model.expression import as_expression
from geneweft.pipeline.trees import display_tree


def path_length(order, square):
    return square[order[:-1], order[1:]].sum()


@pytest.mark.parametrize("metric", ["pearson", "euclidean", "manhattan"])
@pytest.mark.parametrize("linkage", ["average", "complete", "ward"])
def test_merging_by_rows_gives_the_tree_of_the_whole_matrix(metric, linkage, monkeypatch):
    random = np.random.default_rng(0)
    values = np.where(random.random((150, 20)) < 0.1, np.nan, random.normal(size=(150, 20)))
    whole = gw.hierarchical(values, metric=metric, linkage=linkage)
    monkeypatch.setattr(dispatch, "_MOST_FOR_WHOLE_MATRIX", 0)
    monkeypatch.setattr(matrix_linkage, "_MORE_ROWS", 3)
    np.testing.assert_allclose(gw.hierarchical(values, metric=metric, linkage=linkage).linkage, whole.linkage)


@pytest.mark.parametrize("centre_columns", [False, True])
@pytest.mark.parametrize("layout", ["C", "F"])
def test_kept_distances_give_scipys_tree_in_any_order(layout, centre_columns, monkeypatch):
    for name, size in {"_ROWS_AT_ONCE": 16, "_TILE": 24, "_COLUMNS_AT_ONCE": 70}.items():
        monkeypatch.setattr(kept, name, size)
    random = np.random.default_rng(1)
    values = random.normal(size=(60, 300)) + random.normal(size=300) + random.normal(1000, 100, (60, 1))
    data = as_expression(np.asarray(values, order=layout))
    assert kept.is_worth_keeping(data, "pearson", "average")
    tree = display_tree(data, centre_columns=centre_columns)
    compared = values - values.mean(axis=0) * centre_columns
    expected = hierarchy.linkage(pdist(compared, "correlation"), "average")
    np.testing.assert_allclose(tree.heights, expected[:, 2], rtol=1e-11)
    assert tree.order.tolist() == gw.optimal_leaf_order(tree, compared).order.tolist()
    shuffled = as_expression(pd.DataFrame(values).iloc[random.permutation(60), random.permutation(300)])
    again = display_tree(shuffled, centre_columns=centre_columns)
    assert again.heights.tolist() == tree.heights.tolist()
    assert again.ids[again.order].tolist() == tree.order.tolist()


@pytest.mark.parametrize("centre_columns", [False, True])
@pytest.mark.parametrize("spread", [1, 1e-2, 1e-4])
def test_distances_kept_in_single_precision_give_the_same_merges(spread, centre_columns, monkeypatch):
    monkeypatch.setattr(kept, "_MOST_PRODUCTS_IN_DOUBLE", 0)
    random = np.random.default_rng(3)
    values = random.normal(size=(3, 2500))[np.arange(150) % 3] + spread * random.normal(size=(150, 2500))
    values = 1e25 * (values + random.normal(50, 10, (150, 1)))
    tree = display_tree(as_expression(values), centre_columns=centre_columns)
    expected = hierarchy.linkage(
        pdist(values - values.mean(axis=0) * centre_columns, "correlation"), "average"
    )
    assert clades(tree.linkage) == clades(expected)
    np.testing.assert_allclose(tree.heights, expected[:, 2], atol=1e-6, rtol=0)


def clades(linkage):
    return {frozenset(node.pre_order()) for node in hierarchy.to_tree(linkage, rd=True)[1]}


@pytest.mark.parametrize("spread", [1, 1e-3, 1e-5])
def test_the_leaf_order_is_exact_where_float32_cannot_tell_the_distances_apart(spread):
    random = np.random.default_rng(2)
    values = random.normal(size=8) + spread * random.normal(size=(400, 8))
    tree, distances = gw.hierarchical(values), gw.distances(values)
    exact = gw.optimal_leaf_order(tree, distances).order
    found = gw.optimal_leaf_order(tree, values).order
    assert path_length(found, distances.values) == pytest.approx(
        path_length(exact, distances.values), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_leaf_order_is_exact_without_the_leaves_that_can_end_no_branch(seed, monkeypatch):
    random = np.random.default_rng(seed)
    noise = random.lognormal(-1, 1, (1500, 1)) * random.normal(size=(1500, 20))
    values = random.normal(size=(3, 20))[np.arange(1500) % 3] + noise
    tree = gw.hierarchical(values)
    exact = gw.optimal_leaf_order(tree, gw.distances(values)).order
    made = []

    class Watched(open_ends.OpenEnds):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            made.append(self)

    monkeypatch.setattr(leaf_order, "OpenEnds", Watched)
    monkeypatch.setattr(leaf_order, "_BAND_CELLS", 1)
    monkeypatch.setattr(open_ends, "_LEAST_LEAVES", 8)
    assert gw.optimal_leaf_order(tree, values).order.tolist() == exact.tolist()
    assert sum(stop - start for start, stop in made[0].spans) < 1400
