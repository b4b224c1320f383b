"""Link genes to their co-expressed neighbours, and to the regulators whose motifs they share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ..distance.neighbours import nearest
from ..distance.spaces import Space, space_of
from ..distance.transforms import unit_rows
from ..distance.usable import set_aside_unusable
from ..model.expression import Data, as_expression
from ..model.gene_sets import GeneSets
from ..model.identifiers import id_order
from ..model.motif import Motif, as_motifs
from ..model.network import Network
from ..model.partition import Clusters, Partition, as_partition
from ..model.promoters import Sequences, as_promoters
from ..runtime.errors import GeneweftError, check_choice, check_count, counted, some_of
from ..runtime.memory import require_memory
from ..runtime.messages import muted, note
from ..runtime.parallel import on_threads
from .cluster_motifs import enrich_motifs
from .link_evidence import LinkEvidence, link_evidence
from .neighbourhoods import neighbourhoods
from .promoter_matches import promoter_positions, with_names_from
from .regulators import motifs_by_regulator, regulator_rows

Correlation = Literal["pearson", "spearman", "uncentred"]

_BYTES_PER_EDGE = 300
_WHOLE_COLUMNS = {"mutual": "boolean", "position": "Int64", "with_motif": "Int64"}


def gene_network(
    data: Data,
    *,
    promoters: Sequences | None = None,
    known: Sequence[Motif] | None = None,
    clusters: Clusters | None = None,
    annotation: GeneSets | None = None,
    n_neighbours: int = 20,
    metric: Correlation = "pearson",
    min_score: float = 8.0,
) -> Network:
    """The co-expression network and, given promoters and known motifs, the regulators of genes and modules.

    Each gene is linked to its nearest neighbours, by correlation over the samples that both have. A link
    from a regulator needs two things: that the gene's promoter matches the motif, and that those of its
    neighbours do too. With m = -ln(the share of promoters that match as well), the score is the gene's m
    times the mean m of its neighbours. For this, five times as many count, less with each rank, and are found
    on principal components of even strength. A match is the total affinity over that expected from length
    and GC content, with sites weighted by their distance from the gene as the data themselves suggest.
    Modules are linked by `enrich_motifs`. Time grows with genes² and with bases x motifs; nothing is random.

    Parameters
    ----------
    data
        Log-scale values, genes as rows. Flat and nearly empty ones are set aside, in `dropped`.
    promoters
        From `read_promoters`, or sequences by gene.
    known
        Motifs from `read_motifs`, each named after its regulator.
    clusters
        Modules to link to regulators: a Partition, or labels by gene.
    annotation
        GO or gene sets whose gene names link the regulators and the promoters to the data's identifiers.
    n_neighbours
        The neighbours of each gene.
    metric
        The correlation.
    min_score
        The lowest score of a link from a regulator to a gene. Under 1 pair in 1,000 reaches 8 by chance.

    Examples
    --------
    >>> import geneweft as gw
    >>> from geneweft import example
    >>> gw.gene_network(gw.read(example.EXPRESSION), n_neighbours=5).edges.columns.tolist()
    ['source', 'target', 'kind', 'correlation', 'mutual']
    """
    check_choice("metric", metric, Correlation)
    check_count("n_neighbours", n_neighbours)
    if not min_score >= 0:
        raise GeneweftError(f"`min_score` must be 0 or more, not {min_score}.")
    if (promoters is None) != (known is None):
        raise GeneweftError(
            "Links from regulators need both the promoters and known motifs, such as JASPAR's."
        )
    expression = as_expression(data)
    if (repeated := expression.genes.astype(str).duplicated()).any():
        raise GeneweftError(
            f"A network needs one row for each identifier, and these repeat: "
            f"{some_of(expression.genes[repeated].unique())}. gw.prepare merges them."
        )
    expression = set_aside_unusable(expression, metric)
    if len(expression.genes) < 2:
        raise GeneweftError("A network needs at least two genes.")
    expression = expression.take(id_order(expression.genes))
    ordered, ids = expression.by_id(), expression.genes.to_numpy(object)
    n_neighbours = min(n_neighbours, len(ids) - 1)
    require_memory(_BYTES_PER_EDGE * len(ids) * n_neighbours, "This network", "Lower `n_neighbours`.")
    space = space_of(ordered.values, metric, ordered.weights)
    nodes = pd.DataFrame({"id": ids, "name": list(map(str, ids)), "kind": "gene"})
    modules = None if clusters is None else as_partition(clusters)
    if modules is not None:
        nodes["cluster"] = modules.labels_for(expression.genes)
    coexpression = _coexpression(space, ids, n_neighbours)
    network = Network(
        nodes,
        coexpression,
        dropped=expression.dropped,
        notes=expression.notes,
        parameters={"n_neighbours": n_neighbours, "metric": metric, "min_score": min_score},
        describes="" if modules is None else modules.fingerprint,
    )
    if promoters is None or known is None:
        return network

    promoters, motifs = as_promoters(promoters), sorted(as_motifs(known), key=lambda motif: motif.id)
    if annotation is not None:
        promoters = with_names_from(annotation, promoters, expression.genes)
    positions = promoter_positions(expression.genes, promoters, expression.gene_info)
    targets = np.flatnonzero(positions >= 0)
    neighbours = neighbourhoods(_profiles(ordered.values[targets], metric), positions[targets], n_neighbours)
    evidence = link_evidence(promoters.take(positions[targets]), motifs, neighbours)
    by_regulator = motifs_by_regulator(motifs)
    rows = regulator_rows(list(by_regulator), expression, promoters, annotation)
    note(f"Found the genes of {(rows >= 0).sum():,} of {counted(len(rows), 'regulator')} in the data.")
    nodes, regulators = _with_regulators(nodes, by_regulator, rows)
    scores, links = _gene_links(evidence, regulators, motifs, min_score)
    links["correlation"] = _correlations(space, links["source"].to_numpy(), targets[links["target"]])
    links = links.assign(source=nodes["id"].to_numpy()[links["source"]], target=ids[targets[links["target"]]])
    edges = [links, coexpression]
    if modules is not None:
        partition = Partition(nodes["cluster"][: len(ids)].set_axis(expression.genes))
        with muted():
            enriched = enrich_motifs(partition, promoters, motifs, gene_info=expression.gene_info).table
        nodes, module_links = _with_modules(nodes, enriched, regulators, motifs, modules.names)
        edges.insert(0, module_links)
    by_gene = pd.DataFrame(scores, expression.genes[targets], nodes["id"].to_numpy()[list(regulators)])
    return replace(network, nodes=nodes, edges=_joined(edges), scores=by_gene)


def _coexpression(space: Space, ids: np.ndarray, n_neighbours: int) -> pd.DataFrame:
    """Each pair once. A gene with few others like it is not linked to its opposites."""
    items, distances = nearest(space, n_neighbours)
    rows, places = np.nonzero(distances < 1)
    low, high = np.sort([rows, items[rows, places]], axis=0)
    _, first, counts = np.unique(low * len(ids) + high, return_index=True, return_counts=True)
    edges = pd.DataFrame({"source": ids[low[first]], "target": ids[high[first]], "kind": "coexpression"})
    return edges.assign(correlation=1 - distances[rows, places][first], mutual=counts == 2)


def _profiles(values: np.ndarray, metric: Correlation) -> np.ndarray:
    values = pd.DataFrame(values).rank(axis=1).to_numpy() if metric == "spearman" else values
    return np.nan_to_num(unit_rows(values, centre=metric != "uncentred"), copy=False)


def _with_regulators(
    nodes: pd.DataFrame, by_regulator: dict[str, list[int]], rows: np.ndarray
) -> tuple[pd.DataFrame, dict[int, list[int]]]:
    """Mark the genes that are regulators, add the others, and give the motifs of each such node."""
    names, rows = np.array(list(by_regulator), dtype=object), rows.copy()
    unmeasured = rows < 0
    rows[unmeasured] = len(nodes) + np.arange(unmeasured.sum())
    nodes = _with_nodes(nodes, names[unmeasured].tolist(), "regulator", 0)
    nodes.loc[rows, "name"], nodes.loc[rows, "kind"] = names, "regulator"
    regulators: dict[int, list[int]] = {}
    for row, positions in zip(rows.tolist(), by_regulator.values(), strict=True):
        regulators.setdefault(row, []).extend(positions)
    return nodes, regulators


def _with_nodes(nodes: pd.DataFrame, names: list[str], kind: str, clusters: np.ndarray | int) -> pd.DataFrame:
    taken = set(map(str, nodes["id"]))
    ids = [f"{name} ({kind})" if name in taken else name for name in names]
    added = pd.DataFrame({"id": ids, "name": names, "kind": kind, "cluster": clusters})
    return pd.concat([nodes, added[nodes.columns]], ignore_index=True) if names else nodes


def _gene_links(
    evidence: LinkEvidence, regulators: dict[int, list[int]], motifs: list[Motif], min_score: float
) -> tuple[np.ndarray, pd.DataFrame]:
    """Promoters x regulators by each regulator's best motif, and the links by node and promoter."""
    by_motif = evidence.own * evidence.support
    best = np.column_stack([np.array(own)[by_motif[:, own].argmax(axis=1)] for own in regulators.values()])
    scores = np.take_along_axis(by_motif, best, axis=1)
    targets, columns = np.nonzero(scores >= min_score)
    require_memory(_BYTES_PER_EDGE * len(targets), "This network", "Raise `min_score`.")
    chosen = best[targets, columns]
    sites = evidence.sites.sort_values(["score", "position"]).drop_duplicates(
        ["promoter", "motif"], keep="last"
    )
    places = sites.set_index(["promoter", "motif"])["position"]
    links = pd.DataFrame(
        {
            "source": np.array(list(regulators))[columns],
            "target": targets,
            "kind": "regulates gene",
            "score": scores[targets, columns],
            "motif": pd.Index([motif.id for motif in motifs])[chosen],
            "match": np.exp(-evidence.own[targets, chosen]),
            "support": evidence.support[targets, chosen],
            "position": places.reindex(pd.MultiIndex.from_arrays([targets, chosen])).to_numpy(),
        }
    )
    return scores, links.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _correlations(space: Space, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Missing where the source is no gene of the data."""
    correlations = np.full(len(sources), np.nan)

    def fill(source: int) -> None:
        own = sources == source
        correlations[own] = 1 - space.block(np.array([source]), targets[own])[0]

    on_threads(fill, np.unique(sources[sources < space.n_items]))
    return correlations


def _with_modules(
    nodes: pd.DataFrame,
    enriched: pd.DataFrame,
    regulators: dict[int, list[int]],
    motifs: list[Motif],
    labels: Mapping[int, str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    pairs = [(nodes["id"][row], motifs[at].id) for row, positions in regulators.items() for at in positions]
    links = enriched.merge(pd.DataFrame(pairs, columns=["source", "motif"]), on="motif")
    links = links.sort_values("p", kind="stable").drop_duplicates(["source", "cluster"])
    numbers, places = np.unique(links["cluster"], return_inverse=True)
    n_before = len(nodes)
    nodes = _with_nodes(
        nodes, [f"module {labels.get(number, number)}" for number in numbers], "module", numbers
    )
    links = links.assign(target=nodes["id"].to_numpy()[n_before + places], kind="regulates module")
    return nodes, links[["source", "target", "kind", "motif", "with_motif", "fold", "p_corrected"]]


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    columns = list(dict.fromkeys(column for table in tables[-2:] + tables for column in table))
    edges = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    return edges.reindex(columns=columns).astype(
        {key: _WHOLE_COLUMNS[key] for key in columns if key in _WHOLE_COLUMNS}
    )
