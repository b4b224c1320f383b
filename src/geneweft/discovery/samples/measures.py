"""What each sample shows by itself: depth, genes detected, the share of its top genes, gaps and spread."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...model.identifiers import id_order
from ...model.study import Study
from ...preprocessing.row_statistics import evenly, row_limits, row_means, row_tiles, row_variances
from ...runtime.parallel import on_threads

TOP_GENES = 20
_CELLS = 4_000_000
_FEWEST_GENES, _MOST_GENES = 300, 4000


class Measured(NamedTuple):
    """A row of `table` for each sample, and the `rows` of the genes on which samples are best compared."""

    table: pd.DataFrame
    rows: np.ndarray


def measure(study: Study) -> Measured:
    logs, n_samples = study.logs.values, len(study.logs.samples)
    tiles = row_tiles(logs.shape)
    parts = on_threads(lambda rows: (*row_limits(logs[rows]), row_means(logs[rows])), tiles)
    lows, highs, means = map(np.concatenate, zip(*parts, strict=True))
    absolute = study.logs.level == "absolute"
    floor = lows.min() + 1e-9 if absolute and np.mean(lows < lows.min() + 1e-9) > 0.01 else -np.inf

    def sums(rows: slice) -> np.ndarray:
        tile = logs[rows]
        reads = None if study.depths is None else study.reads(rows)
        seen = tile > floor if reads is None else reads > 0
        totals = np.zeros(n_samples) if reads is None else np.nansum(reads, axis=0)
        return np.array([totals, np.count_nonzero(seen, axis=0), np.count_nonzero(np.isnan(tile), axis=0)])

    totals, detected, gaps = np.sum(on_threads(sums, tiles), axis=0)
    table = pd.DataFrame(
        {"reads": np.nan, "genes_detected": detected.astype(np.int64), "top_share": np.nan},
        index=pd.RangeIndex(n_samples),
    )
    table["missing"] = gaps / len(logs)
    if study.depths is not None:
        table["reads"] = totals.round()
        if len(logs) > 10 * TOP_GENES:
            top = np.nan_to_num(study.reads(np.argsort(-highs)[: 10 * TOP_GENES]))
            table["top_share"] = np.sort(top, axis=0)[-TOP_GENES:].sum(axis=0) / totals

    # Rounded, so that the order of the columns cannot change which genes are taken.
    by_id = id_order(study.logs.genes)
    by_level = by_id[np.argsort(means[by_id].round(9), kind="stable")]
    most = int(np.clip(_CELLS // n_samples, _FEWEST_GENES, _MOST_GENES))
    shown = evenly(by_level, most)
    table["spread"] = np.sqrt(row_variances(logs[shown].T))
    table["correlation"] = _correlations(logs[shown], means[shown]) if absolute else np.nan
    bright = by_level[len(by_level) // 2 :] if absolute and len(by_level) > _FEWEST_GENES else by_level
    return Measured(table, evenly(bright, most))


def _correlations(logs: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Of each sample with the genes' means, over the genes that it has."""
    own, usual = logs.T, np.where(np.isnan(logs.T), np.nan, means)
    own, usual = (np.nan_to_num(part - row_means(part)[:, None]) for part in (own, usual))
    sizes = np.linalg.norm(own, axis=1) * np.linalg.norm(usual, axis=1)
    return np.einsum("ij,ij->i", own, usual) / np.where(sizes > 0, sizes, np.inf)
