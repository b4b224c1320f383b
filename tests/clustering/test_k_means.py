import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import geneweft as gw
from geneweft.clustering.partitions.hartigan.starts import fit_points, refine


def sum_of_squares(values, labels):
    frame = pd.DataFrame(np.asarray(values))
    return float(np.square(frame - frame.groupby(np.asarray(labels)).transform("mean")).sum().sum())


def assert_no_move_helps(values, labels):
    sizes = np.bincount(labels)
    squared = cdist(values, pd.DataFrame(values).groupby(labels).mean(), "sqeuclidean")
    own = (np.arange(len(values)), labels)
    leaving = squared[own] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    joining = squared * sizes / (sizes + 1)
    joining[own] = np.inf
    assert (joining.min(axis=1) >= leaving * (1 - 1e-7) - 1e-12).all()


def test_agrees_with_r_from_the_same_start(profiles, r_says, same_groups):
    fit = refine(profiles.to_numpy(), r_says["start"].to_numpy() - 1)
    assert same_groups(fit.labels, r_says["kmeans_from_start"])


def test_finds_the_best_of_r_s_500_starts(profiles, r_says, same_groups):
    result = gw.kmeans(profiles, n_clusters=6, n_starts=200)
    assert same_groups(result.labels, r_says["kmeans_best"])
    assert result.parameters["sum_of_squares"] == pytest.approx(sum_of_squares(profiles, result.labels))


@given(st.sampled_from([30, 700]), st.integers(1, 25), st.integers(1, 9), st.booleans(), st.integers(0, 99))
def test_ends_where_no_move_helps_even_under_ties(n, k, width, spread, seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 3, (n, width)) * 1.0 if seed % 2 else random.normal(size=(n, width))
    fit = fit_points(values, k, n_starts=2, seed=seed, spread=spread)
    assert set(fit.labels) == set(range(k))
    assert fit.sum_of_squares == pytest.approx(sum_of_squares(values, fit.labels), abs=1e-8)
    assert_no_move_helps(values, fit.labels)


def test_an_outlier_does_not_blur_the_rest():
    values = np.random.default_rng(0).normal(size=(600, 3))
    values[0] = 1e6
    assert_no_move_helps(values, fit_points(values, 8, n_starts=1).labels)


@pytest.mark.parametrize("n_rows", [120, 600])
@pytest.mark.parametrize("start", ["kmeans++", "random", "average"])
def test_each_start_recovers_planted_clusters(planted, same_groups, n_rows, start):
    data, truth = planted(n_rows)
    assert same_groups(gw.kmeans(data, n_clusters=4, start=start).labels, truth)


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_correlation_ignores_level_and_amplitude(planted, same_groups, metric):
    data, truth = planted(missing=0.1)
    random = np.random.default_rng(1)
    scaled = data * random.uniform(0.01, 100, (120, 1)) + random.normal(0, 500, (120, 1))
    assert same_groups(gw.kmeans(scaled, n_clusters=4, metric=metric).labels, truth)


def test_more_clusters_than_distinct_rows_are_refused():
    with pytest.raises(gw.GeneweftError, match="only 2 distinct rows"):
        gw.kmeans([[1, 2, 3], [2, 4, 6], [3, 2, 1]], n_clusters=3, metric="pearson")


def test_medoids_agree_with_r_s_pam(profiles, r_says, same_groups):
    result = gw.kmedoids(profiles, n_clusters=5, metric="manhattan")
    assert same_groups(result.labels, r_says["pam"])
    assert sorted(result.labels[result.details["medoid"]]) == [1, 2, 3, 4, 5]


@given(st.integers(1, 6), st.integers(0, 99))
def test_no_swap_of_a_medoid_helps(k, seed):
    values = np.random.default_rng(seed).integers(0, 4, (14, 3))
    distances = cdist(values, values, "cityblock")
    result = gw.kmedoids(values, n_clusters=k, metric="manhattan", n_starts=1, seed=seed)
    medoids = np.flatnonzero(result.details["medoid"])
    total = result.parameters["sum_of_distances"]
    assert result.n_clusters == len(medoids) == k
    assert total == distances[medoids].min(axis=0).sum()
    for slot in range(k):
        others = distances[np.delete(medoids, slot)].min(axis=0, initial=np.inf)
        assert np.minimum(distances, others).sum(axis=1).min() >= total


def test_medoids_are_the_same_without_the_matrix(profiles, monkeypatch):
    with_matrix = gw.kmedoids(profiles, n_clusters=9)
    monkeypatch.setattr("geneweft.clustering.partitions.k_medoids._KEEP_MATRIX_UP_TO", 0)
    monkeypatch.setattr("geneweft.clustering.partitions.k_medoids._BLOCK_CELLS", 1)
    assert gw.kmedoids(profiles, n_clusters=9).labels.equals(with_matrix.labels)
