import numpy as np
import pytest

import geneweft as gw
from geneweft.clustering.partitions.fuzzy import estimate_fuzzifier, fit_centres
from geneweft.clustering.partitions.mixture_models import Model, from_labels


def test_fuzzy_memberships_agree_with_r_s_cmeans(profiles, r_says):
    _, shares = fit_centres(profiles.to_numpy(), profiles.groupby(r_says["start"]).mean().to_numpy(), 1.4)
    np.testing.assert_allclose(shares.T, r_says.filter(like="fuzzy_"), atol=5e-4)


def test_the_fuzzifier_is_that_of_the_mfuzz_tutorial():
    # Mfuzz estimates 1.15 for the yeast cell cycle of 2,951 genes in 17 arrays.
    assert estimate_fuzzifier(2951, 17) == pytest.approx(1.15, abs=0.005)


def test_collapsed_fuzzy_clusters_are_pointed_out():
    with pytest.warns(gw.GeneweftWarning, match="all clusters alike"):
        gw.fuzzy_cmeans(np.random.default_rng(0).normal(size=(200, 20)), n_clusters=3, fuzzifier=2)


@pytest.mark.parametrize("method", [gw.fuzzy_cmeans, gw.gaussian_mixture])
def test_memberships_carry_the_numbers_of_the_labels(profiles, method):
    result = method(profiles[::-1], n_clusters=5)
    np.testing.assert_allclose(result.memberships.sum(axis=1), 1)
    assert result.memberships.idxmax(axis=1).tolist() == result.labels.tolist()
    assert result.sizes.is_monotonic_decreasing


@pytest.mark.parametrize("covariance", ["EII", "VII", "EEE", "VVV"])
def test_mixtures_agree_with_mclust_from_the_same_start(profiles, r_says, r_mixtures, covariance):
    model = Model((profiles - profiles.mean()).to_numpy(), covariance)
    fit = model.improve(from_labels(r_says["start"].to_numpy() - 1), 5000, 1e-12)
    assert fit.log_likelihood == pytest.approx(r_mixtures.at[covariance, "log_likelihood"], abs=1e-4)
    assert model.bic(fit) == pytest.approx(r_mixtures.at[covariance, "bic"], abs=1e-3)
    assert (fit.shares.argmax(axis=0) + 1).tolist() == r_says[f"mixture_{covariance}"].tolist()


def test_the_search_does_as_well_as_mclust_s(profiles, r_mixtures):
    result = gw.gaussian_mixture(profiles, max_clusters=10)
    np.testing.assert_allclose(result.bic.loc[1], r_mixtures["bic_of_one"])
    assert result.parameters["covariance"] == r_mixtures["best_bic"].idxmax()
    assert result.parameters["bic"] >= r_mixtures["best_bic"].max() - 0.1


def test_bic_finds_one_cluster_in_noise():
    assert gw.gaussian_mixture(np.random.default_rng(0).normal(size=(300, 4))).n_clusters == 1


def test_long_clusters_side_by_side_are_found(same_groups):
    truth = np.arange(300) % 2
    values = np.random.default_rng(0).normal(size=(300, 2)) * [10, 0.3] + np.outer(truth, [0, 4])
    result = gw.gaussian_mixture(values, max_clusters=4)
    assert result.parameters["covariance"] == "EEE"
    assert same_groups(result.labels, truth)


def test_standardised_and_rounded_rows_lose_their_empty_direction(planted):
    data, _ = planted(200, 6, 3)
    standard = data.sub(data.mean(axis=1), axis=0).div(data.std(axis=1), axis=0)
    exact, rounded = (gw.gaussian_mixture(rows, n_clusters=3).bic for rows in (standard, standard.round(3)))
    assert exact.notna().all(axis=None)
    np.testing.assert_allclose(rounded, exact, atol=3)


def test_mixture_of_few_samples_on_many_genes(planted, same_groups):
    data, truth = planted(30, 400, 3, noise=1)
    assert same_groups(gw.gaussian_mixture(data).labels, truth)
