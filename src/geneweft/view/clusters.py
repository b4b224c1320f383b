"""What there is to say about each cluster of genes or of samples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..model.expression import Axis
from ..model.gene_sets import readable_name
from ..model.partition import Partition
from ..runtime.errors import GeneweftError, check_count, some_of
from .findings import Findings

_MOST_TERMS = 5
_MOST_GENES = 6
_SIGNIFICANT = 0.05
# The column of a partition's details that ranks its genes, and what the first are called.
_GENE_RANKINGS = {"strength": "Strongest", "membership": "Most central"}


@dataclass(frozen=True)
class ClusterCard:
    """One cluster, and its evidence.

    Attributes
    ----------
    name
        What it is like, or "" if it has only its number.
    score
        The name and value of its stability or confidence.
    highlights, cautions
        What the results say for it and against it. `precedence` is its place in the order of the former.
    genes
        The rows of the genes that stand for it, which `genes_label` describes.
    terms, motifs
        Rows of the findings' tables, best first.
    trait
        The column of the sheet that it goes with most clearly.
    spread
        The standard deviation of its median gene.
    """

    number: int
    name: str
    size: int
    score: tuple[str, float] | None
    highlights: list[str]
    cautions: list[str]
    precedence: float
    genes: list[int]
    genes_label: str
    terms: list[dict[str, Any]] = field(default_factory=list)
    motifs: list[dict[str, Any]] = field(default_factory=list)
    pattern: int | None = None
    trait: str | None = None
    spread: float = 0


def gene_cards(findings: Findings, spreads: np.ndarray, is_named: np.ndarray) -> list[ClusterCard]:
    """A card for each gene cluster, by number. Genes that have a name stand for it."""
    if (clusters := findings.gene_clusters) is None:
        return []
    summaries = rows_by_cluster(findings.cluster_summary, "cluster", 1)
    enrichment = findings.enrichment
    telling = None if enrichment is None else enrichment[enrichment["telling"].astype(bool)]
    terms = rows_by_cluster(telling, "p", _MOST_TERMS)
    motifs = rows_by_cluster(findings.motifs, "p_corrected", 2)
    traits = rows_by_cluster(_plottable_traits(findings), "p", 1)
    labels = clusters.labels.to_numpy()
    ranking = next((name for name in _GENE_RANKINGS if name in clusters.details), None)
    weights = spreads if ranking is None else clusters.details[ranking].to_numpy(float)
    named = pd.DataFrame({"cluster": labels, "row": np.arange(len(labels)), "rank": -weights})
    genes = rows_by_cluster(named[is_named] if is_named.any() else named, "rank", _MOST_GENES)
    spread = pd.Series(spreads).groupby(labels).median()
    cards = []
    for number, shared in _shared_parts(findings, clusters, "genes").items():
        summary = {key: cell for row in summaries[number] for key, cell in row.items() if pd.notna(cell)}
        cards.append(
            ClusterCard(
                **shared,
                score=("Stability", summary["stability"]) if "stability" in summary else None,
                genes=[gene["row"] for gene in genes[number]],
                genes_label=_GENE_RANKINGS.get(ranking or "", "Most variable"),
                terms=[{**term, "name": _term_name(term)} for term in terms[number]],
                motifs=motifs[number],
                pattern=summary.get("pattern"),
                trait=next((row["column"] for row in traits[number]), None),
                spread=spread[number],
            )
        )
    return cards


def sample_cards(findings: Findings) -> list[ClusterCard]:
    """A card for each cluster of samples, with its markers; none if all are one group."""
    if (clusters := findings.sample_clusters) is None or clusters.n_clusters < 2:
        return []
    markers = rows_by_cluster(findings.markers, "cluster", _MOST_GENES)
    rows = {str(name): row for row, name in enumerate(findings.data.genes.tolist())} if markers else {}
    confidence = clusters.to_frame().reindex(columns=["cluster", "confidence"]).groupby("cluster").mean()
    scores = confidence["confidence"].dropna()
    return [
        ClusterCard(
            **shared,
            score=("Confidence", scores[number]) if number in scores.index else None,
            genes=[rows[name] for marker in markers[number] if (name := str(marker["id"])) in rows],
            genes_label="Markers",
        )
        for number, shared in _shared_parts(findings, clusters, "samples").items()
    ]


def most_notable_first(cards: list[ClusterCard]) -> list[ClusterCard]:
    """Clusters that go with something lead, then those with a best term or motif of their own, and then the
    rest by `_prominence`. Any with a caution come last."""
    explained = sorted((card for card in cards if card.terms or card.motifs), key=_evidence)
    leaders: dict[str, ClusterCard] = {}
    for card in explained:
        leaders.setdefault(card.terms[0]["name"] if card.terms else card.motifs[0]["consensus"], card)
    rest = sorted(cards, key=_prominence, reverse=True)
    ranked = {card.number: card for card in [*leaders.values(), *explained, *rest]}.values()
    return sorted(ranked, key=lambda card: (bool(card.cautions), card.precedence))


def chosen_clusters(only: Sequence[int], numbers: list[int], most: int) -> list[int]:
    """The clusters that the user asks for, each once."""
    chosen = list(dict.fromkeys(np.ravel(only).tolist()))
    if unknown := [number for number in chosen if number not in numbers]:
        raise GeneweftError(f"There is no cluster {some_of(unknown)}; the clusters are {some_of(numbers)}.")
    check_count("The number of clusters", len(chosen), most=most)
    return chosen


def rows_by_cluster(table: pd.DataFrame | None, by: str, most: int) -> dict[int, list[dict[str, Any]]]:
    rows = defaultdict(list)
    if table is not None and len(table):
        for row in table.sort_values(by, kind="stable").groupby("cluster").head(most).to_dict("records"):
            rows[row["cluster"]].append(row)
    return rows


def _plottable_traits(findings: Findings) -> pd.DataFrame | None:
    """The significant ones, but no censored time: its dots would show the living and the dead alike."""
    if (traits := findings.tables().get("module_traits")) is None:
        return None
    columns = () if findings.design is None else findings.design.columns
    censored = [column.name for column in columns if column.type == "censored_time"]
    return traits[(traits["fdr"] <= _SIGNIFICANT) & ~traits["column"].isin(censored)]


def _shared_parts(findings: Findings, clusters: Partition, axis: Axis) -> dict[int, dict[str, Any]]:
    """The name and size of each cluster, and what the results about them say."""
    results = [clusters, *(one for one in findings.sections if one.axis == axis and one.describes)]
    highlights, cautions = [one.highlights() for one in results], [one.cautions() for one in results]
    order = list(dict.fromkeys(number for phrases in highlights for number in phrases))
    return {
        number: {
            "number": number,
            "name": "" if (name := clusters.names.get(number, "")) == str(number) else name,
            "size": size,
            "highlights": [phrases[number] for phrases in highlights if number in phrases],
            "cautions": list(dict.fromkeys(phrases[number] for phrases in cautions if number in phrases)),
            "precedence": order.index(number) if number in order else np.inf,
        }
        for number, size in clusters.sizes.items()
    }


def _evidence(card: ClusterCard) -> float:
    return (card.terms[0]["p"] if card.terms else 1) * (card.motifs[0]["p_corrected"] if card.motifs else 1)


def _prominence(card: ClusterCard) -> float:
    """Size counts least, as the largest clusters are often those of genes that hardly move."""
    return card.spread * (card.size**0.5 * (card.score[1] if card.score else 1)) ** 0.5


def _term_name(term: dict[str, Any]) -> str:
    name = term.get("name")
    return readable_name(name if isinstance(name, str) and name else str(term["term"]))
