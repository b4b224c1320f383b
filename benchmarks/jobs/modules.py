"""Modules of a cohort, and their preservation in another."""

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import DATA, Job, Timed, in_r
from ..quality.scoring import scorer, table

_PEER_PERMUTATIONS = 10
PRESERVATION = f"""
kept <- modulePreservation(list(f=list(data=f), m=list(data=m)), list(f=labels[, 1]), verbose=0,
  nPermutations={_PEER_PERMUTATIONS}, randomSeed=1, quickCor=0, savePermutedStatistics=FALSE)
"""


def _glioma():
    return table("modules", "glioma_phillips.tsv.gz")


def blockwise(data):
    call = "found <- blockwiseModules(x, power=12, networkType='signed', numericLabels=TRUE)"
    return in_r("library(WGCNA)", call, "found$colors", x=data.T)


def _recovers_more(data, ours, theirs):
    ours, theirs = (
        scorer("gene_score")(pd.Series(labels, data.index), "modules/human_go.gmt.gz")
        for labels in (ours, theirs)
    )
    assert ours > theirs > 0.5


def _livers():
    females, males = (
        gw.read(DATA / f"studies/wgcna_liver_{sex}/expression.tsv.gz") for sex in ("female", "male")
    )
    modules = pd.read_csv(DATA / "studies/wgcna_liver_female/reference_modules.tsv", sep="\t", index_col=0)
    return females, modules["module"][females.genes], males


def _module_preservation(loaded):
    """WGCNA's time for 200 permutations is reckoned from 10, less its time for the observed statistics."""
    females, modules, males = loaded
    setup = "library(WGCNA); colnames(f) <- colnames(m) <- paste0('g', seq_len(ncol(f)))"
    matrices = {"f": females.values.T, "m": males.values.T, "labels": modules}
    z = f"kept$preservation$Z[[1]][[2]][as.character(1:{modules.max()}), 'Zsummary.pres']"
    whole = in_r(setup, PRESERVATION, z, **matrices)
    observed = in_r(setup, PRESERVATION.replace(f"={_PEER_PERMUTATIONS},", "=0,"), "0", **matrices).seconds
    return Timed(whole.answer, observed + (whole.seconds - observed) * 200 / _PEER_PERMUTATIONS)


def _same_verdicts(loaded, ours, theirs):
    expected = np.array(["not preserved", "weakly preserved", "preserved"])[np.digitize(theirs, [2, 10])]
    assert ours == expected.tolist()


JOBS = [
    Job(
        "modules",
        "Modules of 5,000 genes x 100 gliomas, with their stability, eigengenes and kME",
        _glioma,
        lambda data: gw.gene_modules(data).labels.to_numpy(),
        "WGCNA blockwiseModules",
        blockwise,
        _recovers_more,
        target=15,
    ),
    Job(
        "preservation",
        "Preservation of 18 liver modules, 200 permutations",
        _livers,
        lambda loaded: gw.preservation(*loaded).table["verdict"].tolist(),
        "WGCNA modulePreservation, reckoned from 10 permutations",
        _module_preservation,
        _same_verdicts,
        target=300,
    ),
]
