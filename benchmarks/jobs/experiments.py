"""From counts to moderated tests, and on to patterns of response."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import DATA, Job, in_r
from .whole_process import GENEWEFT

LIMMA = """
y <- DGEList(x); y <- calcNormFactors(y[filterByExpr(y, group=group[, 1]), , keep.lib.sizes=FALSE])
fit <- eBayes(lmFit(voom(y, design), design), robust=TRUE)
top <- topTable(fit, coef=tested[, 1], number=Inf, sort.by="none")
"""
DEG_PATTERNS = """
dds <- DESeq(DESeqDataSetFromMatrix(x, sheet, ~ strain * minute), test="LRT", reduced=~ 1, quiet=TRUE)
p <- results(dds)$padj; called <- which(p <= 0.05)
found <- degPatterns(assay(vst(dds))[called, ], sheet, time="minute", col="strain", plot=FALSE)
"""


def _study(name):
    folder = DATA / "studies" / name
    return gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")


def _dummies(column):
    return np.eye(column.nunique())[pd.factorize(column)[0], 1:]


def _fission():
    data = _study("fission")
    strain, minute = (_dummies(data.sample_info[name]) for name in ("strain", "minute"))
    design = np.column_stack([np.ones(len(strain)), strain, minute, strain * minute])
    groups = data.sample_info.groupby(["strain", "minute"]).ngroup().to_numpy()
    return data, groups, design, np.arange(7, 12)


def _cell_lines():
    data = _study("lcl_three_studies")
    study, sex = (_dummies(data.sample_info[name]) for name in ("study", "sex"))
    return data, sex[:, 0], np.column_stack([np.ones(len(sex)), study, sex]), np.array([3])


def _differential(options, loaded):
    """The peer is handed its design matrix. This reads the sheet, judges the samples and tests each term."""
    return gw.differential(loaded[0], **options).fdr.iloc[:, 0].to_numpy()


def _limma(loaded):
    data, groups, design, tested = loaded
    matrices = {"x": data.values, "group": groups, "design": design, "tested": tested + 1}
    return in_r("library(edgeR); library(statmod)", LIMMA, "top$adj.P.Val", **matrices)


def _same_fdr(loaded, ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)


def _run(data):
    study = DATA / "studies/fission"
    with tempfile.TemporaryDirectory() as folder:
        inputs = [study / "expression.tsv.gz", "--samples", study / "samples.tsv"]
        subprocess.run([GENEWEFT, "run", *inputs, "-o", "out", "--quiet"], cwd=folder, check=True)
        genes = pd.read_csv(Path(folder, "out/gene_clusters.tsv"), sep="\t", index_col="id")
    return data.genes.isin(genes.index[genes["cluster"] > 0])


def _deg_patterns(data):
    setup = """suppressMessages({library(DESeq2); library(DEGreport)})
    dimnames(x) <- list(paste0("g", seq_len(nrow(x))), paste0("s", seq_len(ncol(x))))
    sheet <- data.frame(strain=factor(levels[, 1]), minute=factor(levels[, 2]), row.names=colnames(x))"""
    levels = np.column_stack([pd.factorize(data.sample_info[name])[0] for name in ("strain", "minute")])
    return in_r(setup, DEG_PATTERNS, "rownames(x) %in% found$df$genes", x=data.values, levels=levels)


def _mostly_the_same_genes(data, ours, theirs):
    assert (ours & (theirs > 0)).sum() >= 0.8 * min(ours.sum(), theirs.sum())


def _tests(name, title, load, **options):
    peer = "edgeR and limma", _limma, _same_fdr
    ours = partial(_differential, options)
    return Job(f"differential_{name}", f"Counts to moderated tests, {title}", load, ours, *peer, target=10)


JOBS = [
    _tests("fission", "fission, strain x minute", _fission, design="~ strain * minute"),
    _tests("lcl", "170 cell lines", _cell_lines, condition=["sex"], batch=["study"], block=["none"]),
    Job(
        "response_patterns",
        "Counts to response patterns, fission, whole process with report",
        partial(_study, "fission"),
        _run,
        "DESeq2 and DEGreport",
        _deg_patterns,
        _mostly_the_same_genes,
        target=100,
    ),
]
