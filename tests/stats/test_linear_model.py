import numpy as np
import pandas as pd
import pytest

from geneweft.model.design import Column
from geneweft.runtime.errors import GeneweftError
from geneweft.stats.contrasts import f_test, t_tests
from geneweft.stats.design_matrix import confounders, design_matrix, require_estimable
from geneweft.stats.empirical_bayes import Moderated, moderate
from geneweft.stats.linear_model import fit_model
from geneweft.stats.moments import group_moments


def factor(name, codes):
    return Column(name, "category", "condition", np.array(codes, float), tuple(map(str, sorted(set(codes)))))


def unmoderated(fit):
    return Moderated(fit.variances, fit.freedom, fit.variances, 0 * fit.freedom)


def least_squares(y, x, w):
    kept = ~np.isnan(y)
    x, y = x[kept] * np.sqrt(w[kept])[:, None], y[kept] * np.sqrt(w[kept])
    beta, _, rank, _ = np.linalg.lstsq(x, y)
    return beta, np.square(y - x @ beta).sum(), len(y) - rank, np.linalg.pinv(x.T @ x, 1e-10), x


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.2, 0.6])
def test_each_gene_is_fitted_as_if_alone(weighted, gaps):
    random = np.random.default_rng(1)
    design = design_matrix([factor("group", [0, 1, 2] * 4), factor("batch", [0] * 6 + [1] * 6)], 12)
    values = np.where(random.random((200, 12)) < gaps, np.nan, random.normal(8, 1, (200, 12)))
    weights = random.uniform(0.1, 10, values.shape) if weighted else None
    fit = fit_model(values, design.matrix, weights=weights)
    for gene, y in enumerate(values):
        beta, squares, freedom, inverse, x = least_squares(
            y, design.matrix, weights[gene] if weighted else np.ones(12)
        )
        estimable = np.isclose(np.diag(inverse @ x.T @ x), 1)
        assert fit.freedom[gene] == freedom
        np.testing.assert_allclose(fit.effects[gene], np.where(estimable, beta, np.nan), atol=1e-6)
        np.testing.assert_allclose(fit.unscaled[gene], np.where(estimable, np.diag(inverse), np.nan), 1e-6)
        np.testing.assert_allclose(fit.variances[gene], squares / freedom if freedom else np.nan, atol=1e-6)


def test_f_is_the_analysis_of_variance_even_if_the_first_group_is_missing():
    from scipy.stats import f_oneway, ttest_ind

    values = np.random.default_rng(2).normal(size=(20, 12))
    values[10:, :3] = np.nan
    design = design_matrix([factor("group", np.repeat(range(4), 3).tolist())], 12)
    fit = fit_model(values, design.matrix, design.contrasts("group"))
    groups = np.split(values, 4, axis=1)
    p = f_test(fit, unmoderated(fit)).p
    np.testing.assert_allclose(p[:10], f_oneway(*groups, axis=1).pvalue[:10])
    np.testing.assert_allclose(p[10:], f_oneway(*groups[1:], axis=1).pvalue[10:])
    pair = fit_model(values[:, 6:], design.matrix[6:], np.array([0, 0, -1, 1]))
    expected = ttest_ind(groups[3], groups[2], axis=1).pvalue
    np.testing.assert_allclose(t_tests(pair, unmoderated(pair)).p[:, 0], expected)


def test_a_sample_with_an_unknown_covariate_is_left_out():
    values = np.random.default_rng(3).normal(size=(5, 8))
    age = Column("age", "number", "trait", np.array([np.nan, 1, 4, 2, 8, 5, 7, 3]))
    slopes = fit_model(values, design_matrix([age], 8).matrix).effects[:, 1]
    np.testing.assert_allclose(slopes, np.polyfit(age.values[1:], values[:, 1:].T, 1)[0])


@pytest.mark.parametrize("robust", [False, True])
def test_the_prior_that_made_the_variances_is_found(robust):
    random = np.random.default_rng(4)
    levels, freedom = random.uniform(0, 10, 20_000), random.integers(0, 6, 20_000)
    prior = np.exp(-levels / 5)
    variances = np.where(freedom > 0, prior * random.f(np.maximum(freedom, 1), 8), np.nan)
    noise = moderate(variances, freedom, levels, robust)
    assert np.median(noise.prior_freedom) == pytest.approx(8, rel=0.25)
    assert np.median(noise.prior_variances / prior) == pytest.approx(1, abs=0.06)
    np.testing.assert_allclose(noise.variances[freedom == 0], noise.prior_variances[freedom == 0])


def test_confounded_columns_are_named():
    columns = [
        factor("sex", [0, 1] * 4),
        factor("day", [0, 0, 1, 1, 2, 2, 3, 3]),
        factor("drug", [0] * 4 + [1] * 4),
    ]
    design = design_matrix(columns, 8)
    assert confounders(design, "sex") == []
    with pytest.raises(GeneweftError, match="drug is confounded with day,"):
        require_estimable(design, "sex", "drug")


def test_group_moments_are_those_of_pandas():
    random = np.random.default_rng(5)
    values = np.where(random.random((50, 9)) < 0.3, np.nan, random.normal(1e6, 1, (50, 9)))
    codes = np.array([0, 1, 2, 0, 1, -1, 0, 2, 1])
    moments, groups = group_moments(values, codes), pd.DataFrame(values.T).groupby(codes)
    np.testing.assert_array_equal(moments.counts, groups.count().loc[0:].T)
    np.testing.assert_allclose(moments.means, groups.mean().loc[0:].T, rtol=1e-12)
    np.testing.assert_allclose(moments.variances, groups.var().loc[0:].T, rtol=1e-6)
