"""The genes among which a cluster's are judged, each counted once."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..model.expression import as_expression
from ..model.gene_matches import GeneMatch
from ..model.gene_names import find_genes, plain_names
from ..model.gene_sets import GeneSets
from ..model.identifiers import as_ids, id_order
from ..model.partition import Partition, as_partition
from ..runtime.errors import GeneweftError, counted, some_of, warn
from .strata import bands_of, expression_levels


class Universe(NamedTuple):
    """Distinct genes, in an order that does not depend on the input's."""

    membership: sparse.csr_array  # terms by genes
    names: np.ndarray
    labels: np.ndarray
    bands: np.ndarray
    match: GeneMatch
    notes: list[str]


def as_clusters(clusters: Any, background: Any) -> Partition:
    """A partition; a plain list of genes is its cluster 1."""
    if isinstance(clusters, str) or not isinstance(clusters, Iterable):
        return as_partition(clusters)
    if isinstance(clusters, Mapping) and any(isinstance(v, list | set | tuple) for v in clusters.values()):
        pairs = [(gene, str(name)) for name, genes in clusters.items() for gene in genes]
        partition = as_partition(pd.Series([name for _, name in pairs], [gene for gene, _ in pairs]))
        if len(shared := partition.ids[partition.ids.duplicated()]):
            raise GeneweftError(f"{some_of(shared)} stand in the lists twice. Test one list at a time.")
        return partition
    # A column of a table, if its cells are all different, lists genes; any other Series holds labels.
    is_list = (
        isinstance(clusters, pd.Series) and isinstance(clusters.index, pd.RangeIndex) and clusters.is_unique
    )
    if isinstance(clusters, Mapping | pd.DataFrame | pd.Series) and not is_list:
        return as_partition(clusters)
    if background is None:
        raise GeneweftError(
            "A list of genes needs a background: all the genes that were measured, and so could have been "
            "on the list. Give them, or the expression data, as `background`."
        )
    return Partition(pd.Series(1, as_ids(clusters).unique(), dtype=np.int64))


def universe_of(
    clusters: Partition, sets: GeneSets, background: Any, annotated_only: bool, by_expression: bool
) -> Universe:
    ids, gene_info = _background(clusters, background)
    match = sets.match(ids, gene_info)
    labels, notes = _labels(clusters, sets, match, background), [match.summary]
    order = id_order(ids, labels[:, None])
    order = order[match.annotated[order]] if annotated_only else order
    genes = pd.factorize(match.genes[order])[0]
    first = order[np.unique(genes, return_index=True)[1]]
    if len(first) < len(order):
        notes.append(
            f"{counted(len(order), 'identifier')} stand for {counted(len(first), 'gene')}. Each gene counts "
            "once, in the cluster that holds most of its rows."
        )
    n_annotated = match.annotated[first].sum()
    notes.append(
        f"The background is the {n_annotated:,} genes that are in some set, of {len(set(match.genes)):,}."
        if annotated_only
        else f"The background is all {len(first):,} genes; {n_annotated:,} of them are in some set."
    )
    bands = np.zeros(len(first), dtype=np.int8)
    if by_expression and (levels := expression_levels(background)) is not None:
        bands = bands_of(pd.Series(levels[order]).groupby(genes).max().to_numpy())
    if bands.any():
        notes.append(
            f"Clusters are compared with genes that are as well expressed, in {bands.max() + 1} bands."
        )
    membership = match.membership.tocsc()[:, first].tocsr()
    return Universe(membership, match.labels[first], _majority(genes, labels[order]), bands, match, notes)


def _background(clusters: Partition, background: Any) -> tuple[pd.Index, pd.DataFrame | None]:
    if background is None:
        return clusters.ids, clusters.details
    if isinstance(background, pd.DataFrame):
        return background.index, background.select_dtypes(exclude="number")
    if hasattr(background, "gene_info") or hasattr(background, "var_names"):
        expression = as_expression(background)
        return expression.genes, expression.gene_info
    if isinstance(background, str) or not isinstance(background, Iterable):
        raise GeneweftError(f"The background must be genes or expression data, not {background!r}.")
    return as_ids(background), None


def _labels(clusters: Partition, sets: GeneSets, match: GeneMatch, background: Any) -> np.ndarray:
    """The cluster of each row of the background."""
    given = clusters.labels.to_numpy()
    if background is None or match.ids.equals(clusters.ids):
        return given
    # A list may be typed in another case than the data, or hold symbols where the data have accessions.
    rows = _first_rows(plain_names(clusters.ids), plain_names(match.ids))
    for theirs in (match.ids, match.labels):
        lost = np.flatnonzero(rows < 0)
        folded = ([name.upper() for name in plain_names(names)] for names in (clusters.ids[lost], theirs))
        rows[lost] = _first_rows(*folded)
    if len(lost := np.flatnonzero(rows < 0)):
        known = np.flatnonzero(match.matched)
        found = _first_rows(find_genes(clusters.ids[lost], sets.names).genes, match.set_genes[known])
        rows[lost] = np.append(known, -1)[found]
    outside = clusters.ids[(rows < 0) & (given > 0)]
    if 2 * len(outside) > (given > 0).sum():
        raise GeneweftError(
            f"Most of the genes ({some_of(outside, 3)}) are not in the background ({some_of(match.ids[:3])}, "
            "...). It must hold all the genes that were measured, those of the clusters among them."
        )
    if len(outside):
        warn(f"Left out {counted(len(outside), 'gene')} that the background lacks: {some_of(outside)}.")
    order = id_order(clusters.ids, given[:, None])
    order = order[rows[order] >= 0]
    labels = np.zeros(len(match.ids), dtype=np.int64)
    taken, codes = np.unique(rows[order], return_inverse=True)
    labels[taken] = _majority(codes, given[order])
    return labels


def _first_rows(wanted: Any, among: Any) -> np.ndarray:
    rows = {name: row for row, name in reversed(list(enumerate(among)))}
    return np.array([rows.get(name, -1) for name in wanted], dtype=np.int64)


def _majority(genes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each gene's commonest cluster, and that of its earlier row in a tie; 0 only if no row has one."""
    pairs = genes * (labels.max(initial=0) + 1) + labels
    _, rows, votes = np.unique(pairs, return_index=True, return_counts=True)
    rows = rows[np.lexsort([rows, -votes, labels[rows] == 0, genes[rows]])]
    return labels[rows[np.unique(genes[rows], return_index=True)[1]]]
