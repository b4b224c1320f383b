"""The figures that the manual publishes for gene modules. To change one is a decision: say why."""

import pytest

from benchmarks.quality import genes


def test_yeast_modules_recover_go_terms(shared):
    assert genes.gene_scores(seed=0).loc["mean", "geneweft"] == pytest.approx(3.593, abs=0.02)


def test_noise_genes_stay_out_and_real_ones_in(shared):
    rates = genes.noise_gene_rates(seed=0)["share"]
    assert rates["noise genes unassigned"].filter(like="alone").min() >= 0.995
    assert rates["noise genes unassigned"].min() >= 0.95
    assert rates["real genes assigned"].drop("with noise added to Eisen's first 20 columns").min() >= 0.975
    assert rates["real genes assigned"].min() >= 0.8
