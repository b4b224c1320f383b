"""Modules of co-expressed genes, with no number to choose."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...distance.transforms import unit_rows
from ...model.expression import ById, Data, Expression, as_expression
from ...model.partition import Partition
from ...model.sample_groups import PerSample, sample_groups
from ...preprocessing.imputation import impute
from ...preprocessing.row_statistics import row_means
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, counted, some_of
from ...runtime.messages import muted, note
from ...runtime.seeds import random_stream
from ..design import find_replicates, varies_beyond_replicates
from ..intake import Placement, input_rows, on_log_scale
from .eigengene_fit import Eigengenes
from .geometry import gene_points
from .module_search import Genes, find_modules, gather_patterns, recovery
from .noise import random_batches, resembles_others

_LIKE_REPLICATES = "varies no more than its replicates"
_LIKE_NOISE = "resembles no other genes more than noise would"
_ALONE = "too few similar genes for a module"
_MIN_SIZE = 5


@dataclass(frozen=True, eq=False, repr=False)
class GeneModules(Partition):
    """Genes in modules. `details` holds each gene's `pattern` and `confidence`, or its `reason` for a 0.

    Attributes
    ----------
    table
        A row for each module: `cluster`, `size`, `pattern` and `stability`. The modules of a pattern have
        consecutive numbers.
    notes
        What was decided and found, in plain sentences.
    """

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    eigengenes: Eigengenes | None = None

    @property
    def patterns(self) -> Partition:
        """The genes by broad pattern."""
        return Partition(self.details["pattern"], "patterns")

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n  patterns: {some_of(self.patterns.sizes, 12)}"


@serial_blas()
def gene_modules(
    data: Data, *, replicates: PerSample | None = None, n_draws: int = 10, seed: int = 0
) -> GeneModules:
    """Find modules of co-expressed genes, gather them into broad patterns, and leave noise unassigned.

    Data that are not logs yet go through `prepare`. Genes stay out, with the label 0 and a reason, if they
    are flat or nearly empty, vary no more than their replicates, or match other genes no better than
    shuffled values do. The rest are joined by Ward's method, in a space that weighs shape above amplitude
    and keeps the strongest response from drowning the others; the branches then settle as a mixture of
    Gaussian spheres. Rising and falling genes are kept apart.

    Parameters
    ----------
    replicates
        The sample sheet's column whose value replicates share, or a group for each sample. By default,
        samples that the sheet describes alike and that behave alike; "none" uses no replicates.
    n_draws
        How often modules are sought again in a random half of the genes. A module's stability is its mean
        Jaccard index with its best match, and a gene's confidence how often it lies in that match.
    seed
        The seed of the shuffles and draws.

    Notes
    -----
    n genes give up to 1.25 √n modules of 5 genes or more; an isolated branch of one shape stays whole.
    Missing values are imputed from similar genes, but count as no evidence against noise. The tree holds at
    most 15,000 genes, and any others join the likeliest module, so that beyond this size time is linear, as
    memory always is.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> trends = np.repeat([[1.0], [-1.0]], 20, axis=0) * np.linspace(-2, 2, 8)
    >>> noise = np.random.default_rng(0).normal(0, 0.2, trends.shape)
    >>> gw.gene_modules(trends + noise).sizes.tolist()
    [20, 20]
    """
    check_count("n_draws", n_draws, least=0)
    given = as_expression(data)
    logs = on_log_scale(given)
    codes, notes = _replicates(given, logs, replicates)
    measured = logs.by_id()
    reasons = _reasons_to_stay_out(measured, codes, seed)
    fits = reasons == ""
    values = _completed(measured, seed)[fits] if fits.any() else measured.values[fits]
    rows = Placement(given.genes, input_rows(logs)[measured.rows], logs.dropped)
    del logs, measured  # each as large as the data
    min_size = min(_MIN_SIZE, int((reasons != _LIKE_REPLICATES).sum()) // 4)
    found, confidence, table = _modules(values, min_size, n_draws, seed)
    reasons[fits] = np.where(found == 0, _ALONE, "")

    assigned = rows._replace(positions=rows.positions[fits])
    labels = assigned.spread(found, 0)
    details = {
        "pattern": np.append(0, table["pattern"])[labels],
        "confidence": assigned.spread(confidence, np.nan),
        "reason": rows.reasons(reasons),
    }
    notes.append(_finding(table, details["reason"]))
    for sentence in notes:
        note(sentence)
    parameters = {
        "n_clusters": len(table),
        "n_patterns": table["pattern"].nunique(),
        "n_replicate_groups": None if codes is None else len(np.unique(codes)),
        "n_draws": n_draws,
        "seed": seed,
    }
    return GeneModules(
        pd.Series(labels, given.genes),
        "gene_modules",
        pd.DataFrame(details, given.genes),
        parameters=parameters,
        table=table,
        notes=tuple(notes),
    )


def _replicates(
    given: Expression, logs: Expression, replicates: PerSample | None
) -> tuple[np.ndarray | None, list[str]]:
    """A code for each column of `logs` that its replicates share, and a sentence on it."""
    columns = input_rows(logs.T)
    if replicates is None:
        if (found := find_replicates(logs, given.sample_info.iloc[columns])) is None:
            return None, []
        names, codes = found
        return codes, [
            f"Took samples with the same {' and '.join(names)} as replicates, in "
            f"{counted(codes.max() + 1, 'group')}. `replicates` overrides this."
        ]
    if isinstance(replicates, str) and replicates.lower() == "none":
        return None, []
    codes, groups = pd.factorize(sample_groups(given, replicates)[columns], sort=True)
    if not 1 < len(groups) < len(codes):
        raise GeneweftError(
            f"`replicates` puts {len(codes):,} samples into {counted(len(groups), 'group')}. It takes two "
            "groups or more, and one with two samples: name the column that holds the condition."
        )
    return codes, [f"Compared genes with the spread of replicates, in {counted(len(groups), 'group')}."]


def _reasons_to_stay_out(measured: ById, codes: np.ndarray | None, seed: int) -> np.ndarray:
    reasons = np.full(len(measured.values), "", dtype=object)
    rows = np.arange(len(reasons))
    if codes is not None:
        varies = varies_beyond_replicates(measured.values, codes[measured.columns])
        reasons[~varies] = _LIKE_REPLICATES
        rows = rows[varies]
    # Among a handful of genes resemblance says little, and replicates have vouched for these.
    if codes is None or len(rows) >= 50:
        values = measured.values if codes is None else measured.values[rows]
        reasons[rows[~resembles_others(values, seed)]] = _LIKE_NOISE
    return reasons


def _completed(measured: ById, seed: int) -> np.ndarray:
    """Fill gaps, in place, from similar genes of the same batch."""
    values, has_gaps = measured.values, np.isnan(measured.values).any(axis=1)
    for rows in map(np.sort, random_batches(len(values), random_stream(seed, 2))):
        if has_gaps[rows].any():
            batch = values[rows]
            batch[:, np.isnan(batch).all(axis=0)] = row_means(batch)[:, None]
            with muted():
                values[rows] = impute(batch).values
    if measured.weights is None:
        return values
    level = np.average(values, axis=1, weights=measured.weights)[:, None]
    return level + (values - level) * np.sqrt(measured.weights / measured.weights.mean())


def _modules(
    values: np.ndarray, min_size: int, n_draws: int, seed: int
) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """The label and confidence of each row, and the table of modules."""
    labels = patterns = np.zeros(0, dtype=np.int64)
    confidence, stability = np.full(len(values), np.nan), np.nan
    if len(values):
        genes = Genes.of(gene_points(values), unit_rows(values), seed)
        labels, patterns = gather_patterns(genes.shapes, find_modules(genes, genes.core), min_size)
        if n_draws and len(patterns):
            tally = recovery(genes, labels, n_draws)
            confidence, stability = tally.confidence, tally.jaccard  # type: ignore[assignment]
    numbers, sizes = np.unique(labels[labels > 0], return_counts=True)
    table = pd.DataFrame({"cluster": numbers, "size": sizes, "pattern": patterns, "stability": stability})
    return labels, confidence, table


def _finding(table: pd.DataFrame, reasons: np.ndarray) -> str:
    counts = pd.Series(reasons[reasons != ""]).value_counts().sort_index()
    listed = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
    left_out = f" Left {counted(counts.sum(), 'gene')} unassigned ({listed})." if listed else ""
    if table.empty:
        return f"Found no module of genes.{left_out}"
    return (
        f"Found {counted(len(table), 'module')} of {counted(table['size'].sum(), 'gene')} in all, in "
        f"{counted(table['pattern'].nunique(), 'broad pattern')}.{left_out}"
    )
