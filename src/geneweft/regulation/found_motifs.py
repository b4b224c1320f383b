"""The motifs of clusters, as a result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..model.motif import Motif
from ..model.section import Section
from ..runtime.errors import counted


@dataclass(frozen=True, eq=False, repr=False)
class ClusterMotifs(Section):
    """The motifs that are enriched in clusters.

    Attributes
    ----------
    table
        A row for each motif of each cluster: `cluster`, `motif`, `consensus`, `with_motif` (of `size` genes
        with a promoter), `fold` (over promoters of like length and GC content), `p`, `p_corrected` (the false
        discovery rate of the whole search) and the `genes`. A new motif also has the `pattern` of IUPAC
        letters that was counted and, given known motifs, the columns of `match_motifs`; a known one has its
        `name`. Clusters that came as text have it as their `cluster_name`.
    motifs
        The weight matrix of each `motif`; `write_meme` saves them.
    n_clusters
        The number of clusters that were searched; 0 if that is not on record.
    known, sites
        From the command: the known motifs that are enriched, and where all these motifs lie.
    noun
        What the clusters are called, as in "module".
    stem
        That of its files.
    """

    kind = "motifs"
    heading = "Promoter motifs"

    table: pd.DataFrame
    motifs: tuple[Motif, ...]
    n_clusters: int
    known: "ClusterMotifs | None" = None
    sites: pd.DataFrame | None = None
    stem: str = "cluster_motifs"
    noun: str = "cluster"

    @property
    def matrices(self) -> dict[str, np.ndarray]:
        """The base frequencies (positions x ACGT) of each `motif`."""
        return {motif.id: motif.frequencies for motif in self.motifs}

    @property
    def summary(self) -> str:
        found = self.table["cluster"].nunique()
        searched = counted(self.n_clusters, self.noun) if self.n_clusters else f"{self.noun}s"
        if not found:
            return f"No motif is enriched in the promoters of the {searched} searched."
        share = f"{found:,} of {searched}" if self.n_clusters else counted(found, self.noun)
        best = self.table.loc[self.table["p"].idxmin()]
        name = best.get("best_match", best.get("name"))
        if not name and best.get("also_like"):
            name = f"somewhat like {best['also_like'].partition(',')[0]}"
        pattern = best.get("pattern", best["consensus"])
        return (
            f"Promoter motifs were found in {share}. The best is "
            f"{best['consensus']}{f' ({name})' if name else ''}: {best['with_motif']:,} of the "
            f"{best['size']:,} promoters of {self.noun} {best.get('cluster_name', best['cluster'])} hold it"
            f"{'' if pattern == best['consensus'] else f', counted as {pattern}'}."
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        sites = {} if self.sites is None else {"sites": self.sites}
        return {self.stem: self.table} | (self.known.tables() if self.known else {}) | sites

    def findings(self) -> tuple[str, ...]:
        if self.known is None:
            return (self.summary,)
        return (
            self.summary,
            f"Known motifs that are enriched in a cluster: {self.known.table['motif'].nunique():,}.",
        )

    def methods_text(self) -> str:
        return (
            "Promoters were searched on both strands for motifs enriched in each cluster (Tavazoie et al. "
            "1999), against promoters of like length and composition, with significance corrected for the "
            "whole search."
        )

    def references(self) -> tuple[str, ...]:
        return ("Tavazoie et al. 1999, Nat Genet 22:281",)

    def __repr__(self) -> str:
        shown = self.table.drop(columns=["motif", "genes", "p", "match_id"], errors="ignore")
        rows = "" if shown.empty else shown.to_string(index=False, max_rows=20, float_format="{:.3g}".format)
        return f"ClusterMotifs: {self.summary}\n{rows}".strip()
