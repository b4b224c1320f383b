"""The figures that the manual publishes for gene modules. To change one is a decision: say why."""

import pytest

from benchmarks.quality import genes


def test_yeast_modules_recover_go_terms(shared):
    assert genes.gene_scores(seed=0).loc["mean", "geneweft"] == pytest.approx(3.59, abs=0.02)


def test_modules_come_back_in_the_other_half_of_the_samples(shared):
    scores = genes.module_scores(seed=0)
    human = scores.loc["mean of the human sets"]
    assert human["again"] >= 20
    assert human["share"] >= 0.42
    assert human["recovery"] >= 1.55
    assert human["stable again"] / human["stable"] >= 0.85
    assert scores.loc["ecoli_precise", "recovery"] >= 22


def test_noise_genes_stay_out_and_real_ones_in(shared):
    rates = genes.noise_gene_rates(seed=0)["share"]
    assert rates["noise genes unassigned"].filter(like="alone").min() >= 0.995
    assert rates["noise genes unassigned"].min() >= 0.94
    assert rates["real genes assigned"].drop("with noise added to Eisen's first 20 columns").min() >= 0.975
    assert rates["real genes assigned"].min() >= 0.8
