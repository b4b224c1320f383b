"""Findings with known structure, for the tests of the figures and the report."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage

import geneweft as gw
from geneweft.clustering.reduction.sample_map import SampleMap
from geneweft.model.expression import Expression
from geneweft.model.motif import Motif
from geneweft.model.partition import Partition
from geneweft.model.section import PlainSection
from geneweft.model.tree import Tree
from geneweft.regulation.cluster_motifs import ClusterMotifs
from geneweft.view.findings import Findings

AWKWARD = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "a\"b'c&amp;",
    "$x^2$ ${title} \\frac",
    "β-актин",
    "=1+1",
    "@SUM(A1)",
    "-2+3",
]


def tree_of(values, ids):
    return Tree(linkage(np.nan_to_num(values), "average", "correlation"), ids, "pearson", "average")


def chain(n):
    """The deepest tree there is, with every merge at height 0."""
    children = np.column_stack([np.append(0, np.arange(n, 2 * n - 2)), np.arange(1, n)])
    return Tree.from_merges(children, np.zeros(n - 1), pd.RangeIndex(n), "euclidean", "single")


def planted(n_clusters=12, size=10, n_samples=12):
    """Clusters in shuffled rows, each with a term of its own, and as many unassigned genes as one holds."""
    random = np.random.default_rng(0)
    labels = random.permutation(np.repeat(np.arange(n_clusters + 1), size))
    shapes = random.normal(size=(n_clusters + 1, n_samples)) * (np.arange(n_clusters + 1) > 0)[:, None]
    values = (shapes[labels] + random.normal(0, 0.3, (len(labels), n_samples))).round(3)
    values[3, 2] = np.nan
    genes = pd.Index([f"g{row}" for row in range(len(labels))])
    samples = pd.Index(
        [f"patient {chr(65 + column % 26)}{column // 26 or ''}" for column in range(n_samples)]
    )
    about = pd.DataFrame(
        {"description": [f"SYM{row} family{label}x protein" for row, label in enumerate(labels)]}
    )
    sheet = pd.DataFrame({"sex": np.resize(["F", "M"], n_samples), "age": np.arange(n_samples).astype(str)})
    numbers = np.arange(1, n_clusters + 1)
    patterns = np.where(labels > 0, labels % 3 + 1, 0)
    p = 10.0 ** -(3 + numbers % 7)
    terms = {
        "cluster": numbers,
        "term": [f"T:{n}" for n in numbers],
        "name": [f"process {n}" for n in numbers],
    }
    figures = {
        "overlap": 8,
        "term_size": 9,
        "fold": 9.0,
        "p": p,
        "fdr": 10 * p,
        "p_tango": 0.001,
        "telling": True,
    }
    motif = {
        "cluster": 2,
        "motif": "m",
        "consensus": "ACGT",
        "with_motif": 7,
        "size": size,
        "fold": 4.0,
        "p": 1e-7,
        "p_corrected": 1e-4,
    }
    tables = {
        "cluster_summary": {"cluster": numbers, "size": size, "pattern": numbers % 3 + 1, "stability": 0.9},
        "enrichment": terms | figures,
        "markers": {"cluster": [1, 2], "id": ["g5", "g6"], "difference": [1.0, -1.0], "t": [5.0, -5.0]},
        "associations": [
            {"column": "sex", "strength": 1.0, "p": 0.002, "fdr": 0.004, "finding": "They follow sex."}
        ],
    }
    clusters = Partition(pd.Series(labels, genes), details=pd.DataFrame({"pattern": patterns}))
    about_genes = {"describes": clusters.fingerprint}
    return Findings(
        Expression(values, genes, samples, about, sheet, scale="log"),
        "Planted",
        tree_of(values, genes),
        tree_of(values.T, samples),
        clusters,
        Partition(pd.Series(np.resize([1, 2], n_samples), samples)),
        sections=(
            *(
                PlainSection(stem, frames={stem: pd.DataFrame(rows)}, **about_genes)
                for stem, rows in tables.items()
            ),
            ClusterMotifs(
                pd.DataFrame([motif]), (Motif("m", np.eye(4)),), n_clusters, stem="motifs", **about_genes
            ),
            SampleMap(pd.DataFrame(random.normal(size=(n_samples, 2)), samples, ["PC1", "PC2"]), (0.5, 0.25)),
        ),
        account=("Twelve clusters were planted.",),
        steps="Genes were clustered.",
        told=("gene_clusters", "sample_clusters", "motifs"),
    )


def awkward():
    """Findings in which every piece of text could be taken for markup, mathematics or a formula."""
    plain = planted(3, 2, len(AWKWARD))
    names = pd.Index(AWKWARD)
    sheet = pd.DataFrame({AWKWARD[0]: np.resize(AWKWARD[2:4], len(names))})
    about = pd.DataFrame({"description": AWKWARD[::-1]})
    terms = {"enrichment": plain.enrichment.assign(name=[AWKWARD[0], AWKWARD[3], AWKWARD[5]])}
    return replace(
        plain.with_sections(PlainSection("enrichment", frames=terms)),
        data=Expression(plain.data.values, names, names, about, sheet, notes=(AWKWARD[1],)),
        title=AWKWARD[0],
        gene_clusters=Partition(plain.gene_clusters.labels.set_axis(names), names={1: AWKWARD[3]}),
        sample_clusters=Partition(plain.sample_clusters.labels.set_axis(names)),
        account=tuple(AWKWARD),
        steps=" ".join(AWKWARD),
    )


@cache
def time_course():
    """The run of a time course in two strains, in which 60 genes peak at 30 min and 60 fall."""
    random = np.random.default_rng(0)
    sheet = pd.MultiIndex.from_product(
        [["wt", "mutant"], [0, 30, 120], range(3)], names=["strain", "minute", "n"]
    )
    sheet = sheet.to_frame(index=False).sample(frac=1, random_state=0).drop(columns="n")
    sheet.index = [f"GSM{number}" for number in random.choice(9000, len(sheet), replace=False) + 1000]
    logs = random.normal(9, 1, (600, 1)) + random.normal(0, 0.1, (600, len(sheet)))
    logs[:60] += random.uniform(1.5, 3, (60, 1)) * (sheet["minute"] == 30).to_numpy()
    logs[60:120] -= random.uniform(1.5, 3, (60, 1)) * (sheet["minute"] == 120).to_numpy()
    genes = pd.Index([f"ENSG{row:011}" for row in range(600)])
    about = pd.DataFrame({"symbol": [f"SYM{row}" for row in range(600)]})
    return gw.run(gw.Expression(random.poisson(2**logs), genes, sheet.index, about, sheet))
