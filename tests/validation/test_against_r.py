"""Scores of R's own draws must match exactly; scores of our draws must match within sampling error."""

from functools import partial
from math import comb

import numpy as np
import pytest

import geneweft as gw
from geneweft.validation.multiscale_bootstrap import fit_scales
from geneweft.validation.recovery import Tally

ward = partial(gw.hierarchical, metric="euclidean", linkage="ward")
BELOW_DIAGONAL = np.triu_indices(30, 1)  # in R's order, as the matrices are symmetric


def test_gap_agrees_with_clusgap(items, stored):
    expected, found = stored("gap"), gw.gap_statistic(items, ward, n_clusters=range(1, 8), n_draws=300)
    np.testing.assert_allclose(found.table["log_w"], expected["logW"] + np.log(2))  # R halves W
    np.testing.assert_allclose(found.table["gap"], expected["gap"], atol=0.01)
    np.testing.assert_allclose(found.table["error"], expected["SE.sim"], rtol=0.12)
    assert found.n_clusters == expected["chosen"][0]


def test_jaccard_of_fpcs_own_draws(stored):
    whole, *draws = stored("fpc_draws").to_numpy().T
    np.testing.assert_allclose(Tally.of(whole, draws).jaccard, stored("fpc")["few"], atol=1e-9)


@pytest.mark.parametrize("scheme", ["bootstrap", "subsample"])
def test_stability_agrees_with_clusterboot(items, stored, scheme):
    found = gw.stability(
        items, ward, stored("fpc_draws")["whole"].set_axis(items.index), scheme=scheme, n_draws=1500
    )
    # fpc scores 0 for a draw that misses a cluster altogether.
    missed = [
        (1 - size / 30) ** 30 if scheme == "bootstrap" else comb(30 - size, 15) / comb(30, 15)
        for size in found.table["size"]
    ]
    np.testing.assert_allclose(
        found.table["jaccard"] * (1 - np.array(missed)), stored("fpc")[scheme], atol=0.02
    )


def test_consensus_of_consensusclusterplus_own_draws(items, stored):
    draws = np.array(stored("consensus_draws"), np.int32, order="C")
    found, expected = gw.Consensus(items.index, {4: draws}, np.arange(30)), stored("consensus")["few"]
    np.testing.assert_allclose(found.matrix().to_numpy()[BELOW_DIAGONAL], expected, atol=1e-6)
    assert found.table["pac"][0] == pytest.approx(expected.between(0.1, 0.9, inclusive="neither").mean())
    assert found.table["area"][0] == pytest.approx(1 - expected.mean())
    assert gw.adjusted_rand(found.partition(), stored("consensus_classes")["few"].set_axis(items.index)) == 1


def test_consensus_agrees_with_consensusclusterplus(items, stored):
    found = gw.consensus(items, gw.hierarchical, n_clusters=4, n_draws=3000)
    np.testing.assert_allclose(
        found.matrix().to_numpy()[BELOW_DIAGONAL], stored("consensus")["many"], atol=0.05
    )
    assert gw.adjusted_rand(found.partition(), stored("consensus_classes")["many"].set_axis(items.index)) == 1


def test_fit_to_pvclusts_own_counts(stored):
    expected = stored("pvclust")
    counts = expected.iloc[:, 4:]
    found = fit_scales(counts.to_numpy() / 3000, counts.columns.astype(float).to_numpy(), 3000)
    np.testing.assert_allclose(np.transpose(found), expected[["bp", "au", "se.au"]], atol=1e-7)


def test_branch_support_agrees_with_pvclust(items, stored):
    expected, found = stored("pvclust"), gw.branch_support(items, n_draws=300).table
    np.testing.assert_allclose(found["height"], expected["height"], atol=1e-8)
    np.testing.assert_allclose(found["bp"], expected["bp"], atol=0.03)
    assert (abs(found["au"] - expected["au"]) <= 4 * np.hypot(found["au_error"], expected["se.au"])).all()
