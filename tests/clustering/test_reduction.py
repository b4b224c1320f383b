import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.clustering.reduction.pca_imputation import fill_gaps


@pytest.mark.parametrize("shape", [(40, 7), (7, 40), (300, 280)])
def test_pca_agrees_with_the_singular_value_decomposition(shape):
    values = np.random.default_rng(0).normal(5, 1, shape) * np.linspace(1, 3, shape[1])
    left, singular, right = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    result = gw.pca(values, n_components=5)
    signs = np.sign(np.diagonal(right[:5] @ result.loadings.to_numpy()))
    np.testing.assert_allclose(result.scores, (left * singular)[:, :5] * signs, atol=1e-8)
    np.testing.assert_allclose(result.variance, (singular**2 / (singular**2).sum())[:5])
    assert (result.loadings.max() > -result.loadings.min()).all()


def test_a_few_components_of_a_large_matrix_are_the_same(planted, monkeypatch):
    data, _ = planted(90, 60)
    whole = gw.pca(data, n_components=3)
    monkeypatch.setattr("geneweft.clustering.reduction.pca._SMALL_ENOUGH_FOR_ALL", 0)
    np.testing.assert_allclose(gw.pca(data, n_components=3).scores, whole.scores, atol=1e-9)


def test_all_components_give_the_data_back(planted):
    data, _ = planted(6, 30)
    result = gw.pca(data)
    np.testing.assert_allclose(result.scores @ result.loadings.T + result.means, data, atol=1e-10)


def test_standardised_pca_decomposes_the_correlations(profiles):
    result = gw.pca(profiles.assign(constant=0.1), standardise=True)
    np.testing.assert_allclose(result.variance[:8] * 8, np.linalg.eigvalsh(profiles.corr())[::-1])


@pytest.mark.parametrize("shape", [(400, 30), (30, 400)])
def test_gaps_are_filled_nearly_as_well_as_the_noise_allows(planted, shape):
    whole, holed = (planted(*shape, missing=share)[0].to_numpy(copy=True) for share in (0, 0.1))
    gaps = np.isnan(holed)
    fill_gaps(holed)
    np.testing.assert_allclose(holed[~gaps], whole[~gaps], atol=1e-12)
    assert np.sqrt(np.mean((holed - whole)[gaps] ** 2)) < 0.4  # the noise is 0.3, and column means give 0.9


def test_centroids_average_what_is_present_and_match_by_name():
    data = pd.DataFrame([[1, np.nan, np.nan], [3, 4, np.nan], [7, 8, 9], [50, 50, 50]], list("abcd"))
    reduced = gw.cluster_profiles(data, {"d": 0, "c": 2, "b": 10, "a": 10})
    assert reduced.genes.tolist() == [2, 10]
    assert reduced.gene_info["size"].tolist() == [1, 2]
    np.testing.assert_array_equal(reduced.values, [[7, 8, 9], [2, 4, np.nan]])


def test_an_eigengene_is_the_first_component_of_the_standardised_members(planted):
    data, truth = planted()
    reduced = gw.cluster_profiles(data, pd.Series(truth + 1, data.index), summary="eigengene")
    members = data[truth == 0].apply(lambda row: (row - row.mean()) / row.std(), axis=1)
    _, singular, right = np.linalg.svd(members)
    expected = right[0] * np.sign(right[0] @ members.mean()) / right[0].std(ddof=1)
    np.testing.assert_allclose(reduced.values[0], expected)
    assert reduced.gene_info.at[1, "explained"] == pytest.approx(singular[0] ** 2 / (singular**2).sum())


def test_the_map_of_a_large_matrix_agrees_with_the_exact_one(monkeypatch):
    from geneweft.clustering.reduction import sample_map

    rng = np.random.default_rng(0)
    values = (
        8
        + rng.normal(size=(900, 6)) * [3, 2, 1, 0.6, 0.4, 0.3] @ rng.normal(size=(6, 400))
        + rng.normal(size=(900, 400))
    )
    data = gw.Expression(values, range(900), range(400))
    left, sizes, _ = np.linalg.svd((values - values.mean(axis=1, keepdims=True)).T, full_matrices=False)
    for most in (10**9, 0):
        monkeypatch.setattr(sample_map, "_MOST_CELLS_TO_COPY", most)
        found = sample_map.sample_map(data)
        np.testing.assert_allclose(found.scores.abs(), np.abs(left * sizes)[:, :5], atol=0.01)
        np.testing.assert_allclose(found.variance, (sizes**2 / (sizes**2).sum())[:5], rtol=1e-6)
