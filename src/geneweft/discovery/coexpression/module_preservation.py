"""Whether modules hold together in other samples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from ...model.alignment import align_genes, gene_names_of
from ...model.charts import Chart, Layer, Panel
from ...model.expression import Data, Expression
from ...model.identifiers import id_order
from ...model.partition import Clusters, as_partition
from ...model.section import Section
from ...model.study import Study
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, counted, some_of
from ...runtime.parallel import on_threads, run_tasks, spans
from ...runtime.seeds import random_stream
from ..samples.intake import logs_of
from .eigengene_fit import FEWEST_OF_A_MODULE, correlations, fewest_shared
from .preservation_statistics import CONNECTIVITY, DENSITY, statistics

FEWEST_SAMPLES = 8
STRONG, WEAK, ABSENT, UNTESTED = "preserved", "weakly preserved", "not preserved", "too few genes"
_STRONG_Z, _WEAK_Z, _CHANCE = 10.0, 2.0, 0.01
_MOST_IN_MODULE, _MOST_IN_POOL = 1000, 4000
_BAND = 512


@dataclass(frozen=True, eq=False, repr=False)
class Preservation(Section):
    """How far each module's genes are still correlated, and in the same way, in other samples.

    Attributes
    ----------
    table
        `cluster`, `z_summary`, `verdict`, `z_density`, `z_connectivity`, the module's `size` and how many of
        its genes were `found`, then the seven observed statistics.
    least_z
        The Zsummary from which a module counts as weakly preserved.
    """

    kind: ClassVar[str] = "preservation"
    heading: ClassVar[str] = "Preservation of modules"

    table: pd.DataFrame
    n_permutations: int
    least_z: float
    names: Mapping[int, str] = field(default_factory=dict)

    @property
    def preserved(self) -> tuple[int, ...]:
        """The modules that are preserved, if only weakly."""
        return tuple(self.table.loc[self.table["verdict"].isin([STRONG, WEAK]), "cluster"].tolist())

    @property
    def verdicts(self) -> dict[int, str]:
        """Each tested module's verdict with its Zsummary, from the highest down."""
        tested = self.table.dropna(subset="z_summary").sort_values("z_summary", ascending=False)
        rows = tested[["cluster", "verdict", "z_summary"]].itertuples(index=False)
        return {cluster: f"{verdict} (Zsummary {z:.1f})" for cluster, verdict, z in rows}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"preservation": self.table}

    def findings(self) -> tuple[str, ...]:
        verdicts = self.table["verdict"]
        n_strong, n_weak, n_untested = ((verdicts == verdict).sum() for verdict in (STRONG, WEAK, UNTESTED))
        among = counted(len(verdicts) - n_untested, "module")
        first = f"None of {among} is preserved in the new samples."
        if n_found := n_strong + n_weak:
            first = (
                f"{n_found:,} of {among} {'is' if n_found == 1 else 'are'} preserved in the new samples: "
                f"{n_strong:,} strongly (Zsummary above {_STRONG_Z:g}) and {n_weak:,} weakly."
            )
        if n_untested:
            first += f" Of {n_untested:,} more, too few genes were found."
        lists = {ABSENT: "Not preserved", UNTESTED: "Too few genes were found to test"}
        return first, *(
            f"{opening}: {some_of(self._names(self.table[verdicts == verdict]), 12)}."
            for verdict, opening in lists.items()
            if (verdicts == verdict).any()
        )

    def highlights(self) -> Mapping[int, str]:
        preserved = self.preserved
        return {
            cluster: f"{verdict} in the new data"
            for cluster, verdict in self.verdicts.items()
            if cluster in preserved
        }

    def methods_text(self) -> str:
        return (
            "Preservation was judged by Zsummary (Langfelder et al. 2011), for an unsigned network of power "
            f"6, against {self.n_permutations:,} random sets of the shared genes for each module."
        )

    def references(self) -> tuple[str, ...]:
        return ("Langfelder et al. 2011, PLoS Comput Biol 7:e1001057",)

    def charts(self) -> list[Chart]:
        if (table := self.table.dropna(subset="z_summary").sort_values("z_summary", ascending=False)).empty:
            return []
        points = {"x": np.log10(table["found"]), "y": table["z_summary"], "group": table["verdict"]}
        points |= {"label": self._names(table), "gene_cluster": table["cluster"]}
        sizes = [
            size for size in (5, 10, 20, 50, 100, 200, 500, 1000, 5000) if size <= 2 * table["found"].max()
        ]
        panel = Panel(
            (Layer("points", pd.DataFrame(points)),),
            x_label="genes of the module that were found",
            y_label="Zsummary",
            x_ticks={float(np.log10(size)): str(size) for size in sizes if 2 * size >= table["found"].min()},
            y_guides=(self.least_z, _STRONG_Z),
        )
        caption = (
            "Modules above the upper line are preserved, and those between the lines weakly. "
            "A small module cannot score as high as a large one."
        )
        groups = {STRONG: 1, WEAK: 2, ABSENT: 0}
        return [Chart("preservation", self.heading, (panel,), caption, groups, leads=True)]

    def _names(self, rows: pd.DataFrame) -> list[str]:
        return [self.names.get(cluster, str(cluster)) for cluster in rows["cluster"].tolist()]

    def __repr__(self) -> str:
        shown = self.table.iloc[:, :7].to_string(index=False, max_rows=20, float_format="{:.1f}".format)
        return f"Preservation: {self.findings()[0]}\n{shown}"


@serial_blas()
def preservation(
    data: Data | Study,
    clusters: Clusters,
    new_data: Data | Study,
    *,
    n_permutations: int = 200,
    seed: int = 0,
) -> Preservation:
    """Test whether clusters of genes hold together in new samples, as WGCNA's `modulePreservation` does.

    Four statistics of density and three of connectivity are set against those of random genes of the new
    data. Zsummary is the mean of the two median Z scores. Above 10 a module is "preserved". It is "weakly
    preserved" above 2, or above what the best of all modules reaches in 1% of permutations, if more.

    Parameters
    ----------
    data, clusters
        The samples in which the clusters were found, and those clusters, from any method.
    new_data
        Other samples, of any platform. Genes are matched by identifier, symbol or Entrez id.
    n_permutations
        The random sets of genes for each module.
    seed
        Fixes these.

    Notes
    -----
    Two genes are compared over the samples that both have. A random 1,000 genes stand for a larger module.

    References
    ----------
    Langfelder et al. 2011, PLoS Comput Biol 7:e1001057.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.preservation(females, gw.gene_modules(females), males).table  # doctest: +SKIP
    """
    check_count("n_permutations", n_permutations, least=10)
    old, new, partition = logs_of(data), logs_of(new_data), as_partition(clusters)
    if (n_samples := min(len(old.samples), len(new.samples))) < FEWEST_SAMPLES:
        raise GeneweftError(
            f"Preservation takes {FEWEST_SAMPLES} samples on each side, and one has {n_samples}."
        )
    labels = partition.labels_for(old.genes)
    if not labels.any():
        raise GeneweftError("No gene is in a cluster, so there is nothing to test.")
    names = gene_names_of(old)
    align_genes(names[labels > 0], new, fewest=fewest_shared(int((labels > 0).sum())))
    shared = align_genes(names, new)
    # One pair for each gene: two probes that lead to one new row would be perfectly correlated there.
    pairs = pd.DataFrame({"old": shared.genes, "new": shared.rows, "cluster": labels[shared.genes]})
    ranks = [np.argsort(id_order(side.genes, side.values)) for side in (new, old)]
    pairs = pairs.iloc[np.lexsort([ranks[0][shared.rows], ranks[1][shared.genes]])].drop_duplicates("old")
    pairs = pairs.drop_duplicates(["new", "cluster"])
    pairs = pairs.iloc[random_stream(seed).permutation(len(pairs))]

    pool = _correlations(new, pairs["new"].drop_duplicates().to_numpy()[:_MOST_IN_POOL])
    modules = {
        cluster: own.head(min(_MOST_IN_MODULE, len(pool)))
        for cluster, own in pairs[pairs["cluster"] > 0].groupby("cluster")
        if len(own) >= FEWEST_OF_A_MODULE
    }
    tasks = [
        (_correlations(old, own["old"].to_numpy()), _correlations(new, own["new"].to_numpy()), cluster)
        for cluster, own in modules.items()
    ]
    found = run_tasks(_against_chance, (pool, n_permutations, seed), tasks, "Testing preservation")
    measures = np.reshape(found, (len(modules), 1 + n_permutations, len(DENSITY + CONNECTIVITY)))
    sizes = pd.DataFrame({"size": pd.Series(labels).value_counts(), "found": pairs["cluster"].value_counts()})
    table, least_z = _verdicts(measures, list(modules), sizes.drop(index=0, errors="ignore").sort_index())
    if partition.names:
        table.insert(3, "name", table["cluster"].map(partition.names))
    return Preservation(table, n_permutations, least_z, partition.names, describes=partition.fingerprint)


def _correlations(logs: Expression, rows: np.ndarray) -> np.ndarray:
    values, matrix = logs.values[rows], np.empty((len(rows), len(rows)), dtype=np.float32)

    def fill(band: slice) -> None:
        matrix[band, : band.stop] = np.nan_to_num(correlations(values[band], values[: band.stop]), copy=False)
        matrix[: band.start, band] = matrix[band, : band.start].T

    on_threads(fill, spans(len(rows), _BAND))
    return matrix


def _against_chance(
    shared: tuple[np.ndarray, int, int], task: tuple[np.ndarray, np.ndarray, int]
) -> np.ndarray:
    """The module's statistics, and then those of each random set."""
    (pool, n_permutations, seed), (old, new, cluster) = shared, task
    random = random_stream(seed, 1, cluster)
    sets = np.array([random.choice(len(pool), len(old), replace=False) for _ in range(n_permutations)])
    return np.vstack([statistics(old, new, np.arange(len(old))[None]), statistics(old, pool, sets)])


def _verdicts(measures: np.ndarray, tested: list[int], sizes: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    chance = measures[:, 1:]
    spread = chance.std(axis=1, ddof=1, keepdims=True)
    z = (measures - chance.mean(axis=1, keepdims=True)) / np.where(spread > 1e-6, spread, np.inf)
    density, connectivity = (np.median(part, axis=2) for part in np.split(z, [len(DENSITY)], axis=2))
    summary = (density + connectivity) / 2
    least_z = max(_WEAK_Z, float(np.quantile(summary[:, 1:].max(axis=0, initial=0), 1 - _CHANCE)))
    own = summary[:, 0]
    verdicts = np.select([own > max(_STRONG_Z, least_z), own > least_z], [STRONG, WEAK], ABSENT)
    columns = {"z_summary": own, "verdict": verdicts, "z_density": density[:, 0]}
    table = pd.DataFrame(columns | {"z_connectivity": connectivity[:, 0]}, tested).reindex(sizes.index)
    observed = pd.DataFrame(measures[:, 0], tested, DENSITY + CONNECTIVITY)
    table = table.fillna({"verdict": UNTESTED}).join(sizes.fillna(0).astype(np.int64)).join(observed)
    return table.rename_axis("cluster").reset_index(), least_z
