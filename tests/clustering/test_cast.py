import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geneweft as gw
from geneweft.clustering.partitions.cast_affinities import Correlations, Similarities
from geneweft.clustering.partitions.cast_growth import grow_clusters, seed_order
from geneweft.distance.transforms import unit_rows


def corrupted_cliques(sizes, flipped, seed):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    flips = np.triu(random.random((len(truth),) * 2) < flipped, 1)
    return ((truth[:, None] == truth) ^ (flips | flips.T)).astype(float), truth


@pytest.mark.parametrize("flipped", [0, 0.1, 0.25])
@pytest.mark.parametrize("seed", range(3))
def test_planted_cliques_are_recovered_under_noise(same_groups, flipped, seed):
    matrix, truth = corrupted_cliques([120, 80, 60, 50], flipped, seed)
    distances = gw.Distances.from_similarities(matrix)
    assert same_groups(gw.cast(distances, threshold=0.5).labels, truth)
    assert same_groups(gw.cast(distances, n_clusters=4).labels, truth)


@given(st.floats(-0.3, 0.95), st.booleans(), st.integers(0, 99))
def test_each_cluster_was_stable_when_it_closed(threshold, from_matrix, seed):
    rows = unit_rows(np.random.default_rng(seed).normal(size=(300, 5)))
    r = rows @ rows.T
    affinities = Similarities(r.astype(np.float32)) if from_matrix else Correlations(rows)
    groups = grow_clusters(affinities, seed_order(affinities), threshold, min_size=1)
    assert groups.min() == 0
    for code in range(groups.max() + 1):
        sums, size = r[:, groups == code].sum(axis=1), np.count_nonzero(groups == code)
        assert (sums[groups == code] - 1 >= (threshold - 1e-4) * (size - 1) - 1e-9).all()
        assert (sums[groups > code] < (threshold + 1e-4) * size).all()


def test_cleaning_settles_and_affinity_is_to_the_rows_own_cluster():
    rows = unit_rows(np.random.default_rng(0).normal(size=(1500, 30)))
    result = gw.cast(rows)
    members = result.labels.to_numpy()[:, None] == result.sizes.index.to_numpy()
    means = (rows @ rows.T @ members - members) / (members.sum(axis=0) - members)
    assigned = members.any(axis=1)
    np.testing.assert_allclose(result.details["affinity"][assigned], means[members], atol=1e-4)
    assert (means[members] < means[assigned].max(axis=1) - 1e-4).mean() < 0.01


def test_loose_rows_stay_unassigned(planted):
    data, _ = planted(n_columns=40)
    data.iloc[:10] = np.random.default_rng(1).normal(size=(10, 40))
    result = gw.cast(data, threshold=0.7)
    assert result.n_clusters == 4
    assert result.members(0).equals(data.index[:10])


@pytest.mark.parametrize("wanted", [1, 2, 7, 20])
def test_a_threshold_is_found_for_a_number_of_clusters(profiles, wanted):
    assert gw.cast(profiles, n_clusters=wanted).n_clusters == wanted


def test_an_unreachable_number_is_pointed_out():
    with pytest.warns(gw.GeneweftWarning, match="No threshold gives 3 clusters"):
        assert gw.cast(gw.distances([[1, 2, 3], [3, 2, 1]] * 5), n_clusters=3).n_clusters == 2
