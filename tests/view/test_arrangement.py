from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, leaves_list
from scipy.spatial.distance import squareform

from geneweft import GeneweftError
from geneweft.model.expression import as_expression
from geneweft.model.partition import as_partition
from geneweft.view.arrangement import APART, arrangements, runs
from geneweft.view.scene import as_findings, scene_of
from tests.view.planted import planted, tree_of


@given(st.integers(0, 1000), st.integers(2, 40))
def test_neighbours_are_joined_at_their_cophenetic_distance(seed, n):
    random = np.random.default_rng(seed)
    tree = tree_of(random.normal(size=(n, 5)), pd.RangeIndex(n))
    labels = random.integers(0, 4, n)
    distances = squareform(cophenet(tree.linkage))
    ways = arrangements(n, tree, as_partition(pd.Series(labels)))
    assert ways["tree"].order.tolist() == leaves_list(tree.linkage).tolist()
    for kind in ways.keys() - {"input"}:
        order, joins = ways[kind].order, ways[kind].joins
        apart = (np.diff(labels[order]) != 0) & (kind == "clusters")
        assert np.array_equal(joins == APART, apart)
        assert np.allclose(tree.heights[joins[~apart]], distances[order[:-1], order[1:]][~apart])
        some = ways[kind].only((random.random(n) < 0.5) | (np.arange(n) == 0))
        joined = some.joins != APART
        assert np.array_equal(~joined, (np.diff(labels[some.order]) != 0) & (kind == "clusters"))
        assert np.allclose(
            tree.heights[some.joins[joined]], distances[some.order[:-1], some.order[1:]][joined]
        )


def test_modules_lie_within_patterns_and_the_unassigned_come_last():
    findings = planted()
    way = next(iter(scene_of(findings).genes.arrangements.values()))
    patterns = findings.gene_clusters.details["pattern"].to_numpy()
    assert [label for label, _, _ in runs(patterns[way.order])] == [1, 2, 3, 0]
    assert len(runs(findings.gene_clusters.labels.to_numpy()[way.order])) == 13


def test_a_cut_keeps_its_tree_and_other_clusters_go_by_number():
    tree = planted().gene_tree
    assert list(arrangements(130, tree, tree.cut(5))) == ["tree", "input"]
    labels = np.arange(12, 0, -1)
    assert labels[arrangements(12, None, as_partition(labels))["clusters"].order].tolist() == list(
        range(1, 13)
    )


def test_an_adaptive_cut_is_shown_with_the_tree_that_it_came_from():
    findings = planted()
    adaptive = replace(findings.gene_clusters, method="adaptive")
    assert list(arrangements(130, findings.gene_tree, findings.gene_clusters)) == [
        "clusters",
        "tree",
        "input",
    ]
    assert list(arrangements(130, findings.gene_tree, adaptive)) == ["tree", "clusters", "input"]


def test_time_courses_are_put_in_order():
    names = ["heat_30min", "cold_10min", "heat_0min", "cold_0min", "heat_5min", "cold_20min"]
    scene = scene_of(as_findings(pd.DataFrame(np.eye(6), columns=names)))
    way = scene.samples.arrangements["design"]
    groups, titles = scene.sample_groups(way)
    courses = {titles[group]: way.order[start:end].tolist() for group, start, end in runs(groups[way.order])}
    assert courses == {"heat": [2, 4, 0], "cold": [3, 1, 5]}


def test_trees_and_clusters_are_matched_to_the_data_by_name():
    given = planted()
    shuffled = given.data.take(np.random.default_rng(1).permutation(130))
    findings = as_findings(shuffled, given.gene_tree, gene_clusters=given.gene_clusters)
    shown, expected = (
        next(iter(scene_of(one).genes.arrangements.values())).order for one in (findings, given)
    )
    assert shuffled.genes[shown].equals(given.data.genes[expected])


def test_new_clusters_do_not_inherit_the_old_terms():
    findings = planted()
    assert not any(
        card.terms
        for card in scene_of(as_findings(findings, gene_clusters=findings.gene_tree.cut(3))).genes.cards
    )


def test_a_tree_of_other_data_is_refused():
    with pytest.raises(GeneweftError, match="130 leaves, but the data have 3 genes"):
        as_findings(as_expression(np.eye(3)), planted().gene_tree)
