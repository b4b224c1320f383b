"""Whether blocks read from the values, or clusters of well expressed genes, make something of nothing."""

import warnings

import numpy as np
import pandas as pd

import geneweft as gw
from geneweft.runtime.messages import muted
from geneweft.stats.contrasts import t_tests
from geneweft.stats.corrections import benjamini_hochberg
from geneweft.stats.design_matrix import design_matrix
from geneweft.stats.empirical_bayes import moderate
from geneweft.stats.linear_model import fit_model

from ..job import DATA

_KINDS = {"noise": (0, 0), "hidden factors": (0, 3), "pairs": (1.5, 0)}


def numbered_experiment(random, n_replicates, pair_sd=0, n_factors=0, n_genes=1000):
    """Two conditions that do not differ, whose replicates are numbered alike."""
    values = random.normal(size=(n_genes, 2 * n_replicates))
    values += pair_sd * np.tile(random.normal(size=(n_genes, n_replicates)), 2)
    values += random.normal(0, 0.5, (n_genes, n_factors)) @ random.normal(size=(n_factors, 2 * n_replicates))
    names = [f"{group}_rep{number + 1}" for group in ("ctrl", "trt") for number in range(n_replicates)]
    return gw.Expression(8 + values, range(n_genes), names, scale="log")


def _finds_a_gene(data, columns):
    fit = fit_model(data.values, design_matrix(columns, data.shape[1]).matrix)
    _, p = t_tests(fit, moderate(fit.variances, fit.freedom, robust=False), [1])
    return (benjamini_hochberg(p.ravel()) <= 0.05).any()


def blocks(seed, n_runs=200):
    """How often replicates' numbers become a block, and any gene is called with and without that choice."""
    random, rows = np.random.default_rng(seed), []
    for kind, (pair_sd, n_factors) in _KINDS.items():
        for n_replicates in (2, 3, 6):
            for _ in range(n_runs):
                data = numbered_experiment(random, n_replicates, pair_sd, n_factors)
                with muted():
                    design = gw.read_design(data)
                chosen, plain = design.with_role("condition", "block"), design.with_role("condition")
                calls = [_finds_a_gene(data, columns) for columns in (chosen, plain)]
                rows.append((kind, n_replicates, len(chosen) > 1, *calls))
    table = pd.DataFrame(rows, columns=["data", "replicates", "block", "any gene", "any gene, no block"])
    return table.groupby(["data", "replicates"], sort=False).mean()


def terms(seed, n_runs=100):
    """How often five random clusters of 300 of airway's genes get any term of human GO."""
    random, rows = np.random.default_rng(seed), []
    with muted(), warnings.catch_warnings(action="ignore"):
        data = gw.prepare(gw.read(DATA / "rnaseq/airway_rawcounts.csv"))
        sets = gw.read_annotation(
            ontology=DATA / "go/go-basic.obo.gz",
            annotations=DATA / "go/GO.goa_human_2019.01.29.gz",
            id_map=DATA / "rnaseq/human_ids.tsv.gz",
        )
        ranks = data.to_frame().mean(axis=1).rank(pct=True)
        for name, chances in {"the better half": ranks > 0.5, "by squared rank": ranks**2}.items():
            for run in range(n_runs):
                genes = random.choice(data.genes, 1500, replace=False, p=chances / chances.sum())
                labels = pd.Series(np.arange(1500) % 5 + 1, genes)
                for allowing in (True, False)[: 1 + (run < n_runs // 10)]:
                    found = gw.enrich(
                        labels, sets, background=data, by_expression=allowing, n_draws=99, seed=run
                    )
                    rows.append((name, allowing, len(found.significant) > 0))
    table = pd.DataFrame(rows, columns=["drawn from", "by_expression", "any term"])
    return table.groupby(["drawn from", "by_expression"])["any term"].agg(["mean", "size"])


PARTS = {"blocks": blocks, "terms": terms}
