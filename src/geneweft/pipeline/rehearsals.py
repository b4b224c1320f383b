"""Small jobs that between them call every compiled routine. Run as a module, it does those named."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import geneweft as gw

from .. import example
from ..distance.metrics import Metric
from ..runtime.messages import muted

_FEW, _MANY = 120, 1_300  # rows: on either side of the sizes at which the algorithms change


def _table(n_rows: int, n_columns: int = 12, gaps: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(0)
    values = random.normal(size=(4, n_columns))[np.arange(n_rows) % 4]
    values = values + random.normal(size=values.shape) / 2
    if gaps:
        values[::7, 0] = np.nan
    return pd.DataFrame(values, [f"gene{row}" for row in range(n_rows)]).add_prefix("sample")


def _groups(ids: pd.Index) -> pd.Series:
    return pd.Series(np.arange(len(ids)) % 4 + 1, ids)


def _sets(genes: pd.Index) -> dict[str, list[str]]:
    return {f"set {first}": genes[first::4].tolist() for first in range(4)}


def _leaf_order() -> None:
    # A tree made by hand, so that a run's own process can compile the linkage meanwhile.
    children = np.column_stack([np.append(0, np.arange(_FEW, 2 * _FEW - 2)), np.arange(1, _FEW)])
    for gaps in (False, True):
        data = _table(_FEW, gaps=gaps)
        tree = gw.Tree.from_merges(children, np.arange(_FEW - 1.0), data.index, "pearson", "average")
        gw.optimal_leaf_order(tree, data)


def _enrichment() -> None:
    data = _table(_FEW) + 8
    for background in (None, data):
        gw.enrich(_groups(data.index), _sets(data.index), background=background)


def _motifs() -> None:
    promoters = gw.read_promoters(example.PROMOTERS)
    early = gw.read(example.EXPRESSION).to_frame().iloc[:, 10] > 0.3
    clusters = early.astype(int) + 1
    known = gw.find_motifs(clusters, promoters).motifs
    gw.enrich_motifs(clusters, promoters, known)
    gw.scan_motifs(promoters, known)


def _trees() -> None:
    for n_rows, gaps in ((_FEW, False), (_FEW, True), (_MANY, False)):
        data = _table(n_rows, gaps=gaps)
        for linkage in ("average", "complete", "single", "centroid"):
            gw.hierarchical(data, linkage=linkage)
        gw.divisive(data)
        for metric in get_args(Metric):
            gw.distances(data[:_FEW], metric=metric)
    gw.distances(_table(4, 500), metric="kendall")


def _partitions() -> None:
    for data in (_table(_FEW), _table(_MANY), _table(_MANY, gaps=True)):
        for method in (gw.kmeans, gw.kmedoids, gw.som, gw.cast, gw.fuzzy_cmeans):
            method(data, n_clusters=4)
        gw.impute(data)
    gw.cast(gw.distances(_table(_FEW)), n_clusters=4)


def _validation() -> None:
    data = _table(_FEW)
    for method in (gw.kmeans, gw.hierarchical):
        gw.consensus(data, method, n_clusters=[2, 3], n_draws=4).matrix(2)
        gw.stability(data, method, n_clusters=4, n_draws=4)
    gw.branch_support(data[:10], n_draws=20)
    for metric in ("pearson", "euclidean", "manhattan"):
        gw.silhouettes(data, _groups(data.index), metric=metric)


def _prediction() -> None:
    data = _table(_FEW, 20)
    classes = _groups(data.columns) % 2
    gw.gsea(data, classes.map({0: "control", 1: "treated"}), _sets(data.index), n_permutations=20)
    gw.gsea_preranked(data.iloc[:, 0], _sets(data.index), n_permutations=20)
    gw.classify_genes(data, _sets(data.index))
    gw.classify_samples(data, classes)


def _whole_runs() -> None:
    for data in (gw.read(example.EXPRESSION), _table(_MANY, 40), _table(300, 300)):
        gw.run(data)
    gw.preservation(data := _table(_FEW, 20), _groups(data.index), data, n_permutations=20)
    with tempfile.TemporaryDirectory() as folder:
        gw.write(_table(100_000), Path(folder, "large.tsv"))
        gw.read(Path(folder, "large.tsv"))


REHEARSALS: dict[str, Callable[[], None]] = {
    "leaf order": _leaf_order,
    "enrichment": _enrichment,
    "motifs": _motifs,
    "partitions": _partitions,
    "prediction": _prediction,
    "validation": _validation,
    "trees": _trees,
    "whole runs": _whole_runs,
}


def rehearse(names: Iterable[str]) -> None:
    with muted(), gw.workers(threads=1):
        for name in names:
            REHEARSALS[name]()


if __name__ == "__main__":
    rehearse(sys.argv[1:])
