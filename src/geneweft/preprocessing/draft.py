"""A table on its way through several steps, which makes one new matrix at most."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..model.expression import Expression
from ..model.frozen_arrays import handed_over
from ..model.identifiers import id_order
from ..model.merging import MergeRule
from ..runtime.errors import GeneweftError, counted, some_of
from ..runtime.parallel import on_threads
from .duplicates import merge_duplicates
from .row_statistics import evenly, row_counts, row_limits, row_tiles

Result = TypeVar("Result")

_PROBED_CELLS = 300_000
_EXCERPT_CELLS = 20_000_000
_FEWEST_PROBED = 24


class RowSummary(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    n_values: np.ndarray


class Draft:
    """Steps choose rows and columns, and say how values change; the values are worked out in tiles.

    Attributes
    ----------
    genes, samples
        The record of each axis, as the rows of a table without values. `genes` has the notes and the scale.
    rows, columns
        Where those that are left stand in the given table.
    """

    def __init__(self, given: Expression) -> None:
        self.genes, self.samples = given.T.take(slice(0)).T, given.take(slice(0)).T
        self.rows, self.columns = np.arange(given.shape[0]), np.arange(given.shape[1])
        self._source, self._places = given.values, self.rows
        # Each takes a tile, which it must not change, and the tile's rows in the source.
        self._steps: list[Callable[[np.ndarray, np.ndarray], np.ndarray]] = []
        self._summary: RowSummary | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def summary(self) -> RowSummary:
        if self._summary is None:
            parts = self.over_tiles(lambda tile: (*row_limits(tile), row_counts(tile)))
            self._summary = RowSummary(*map(np.concatenate, zip(*parts, strict=True)))
        return self._summary

    def note(self, sentence: str, **changes: Any) -> None:
        self.genes = self.genes.noting(sentence, **changes)

    def block(self, places: np.ndarray | slice) -> np.ndarray:
        """The present values of some rows, not to be changed."""
        rows = self._places[places]
        in_a_run = len(rows) and (np.diff(rows) == 1).all()
        tile = self._source[slice(rows[0], rows[-1] + 1) if in_a_run else rows]
        for step in self._steps:
            tile = step(tile, rows)
        return tile

    def over_tiles(self, function: Callable[[np.ndarray], Result]) -> list[Result]:
        return on_threads(lambda rows: function(self.block(rows)), row_tiles(self.shape))

    def per_row(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return np.concatenate(self.over_tiles(function))

    def column_sums(self, function: Callable[[np.ndarray], np.ndarray] = np.asarray) -> np.ndarray:
        """Of the values, or of a function of them; missing ones are left out."""
        add = np.sum if (self.summary.n_values == self.shape[1]).all() else np.nansum
        return np.sum(self.over_tiles(lambda tile: add(function(tile), axis=0)), axis=0)

    def count(self, condition: Callable[[np.ndarray], np.ndarray]) -> int:
        return sum(self.over_tiles(lambda tile: int(np.count_nonzero(condition(tile)))))

    def probed_columns(self) -> np.ndarray:
        """The samples that stand for all in a first look, whatever their order."""
        most = max(_FEWEST_PROBED, _PROBED_CELLS // max(len(self.rows), 1))
        return evenly(id_order(self.samples.genes), most)

    def probe(self) -> np.ndarray:
        columns = self.probed_columns()
        return self.per_row(lambda tile: tile.take(columns, axis=1))

    def change(self, function: Callable[[np.ndarray], np.ndarray]) -> None:
        """From now on the values are this function of the present ones."""
        self._steps.append(lambda tile, rows: function(tile))
        self._summary = None

    def change_by_row(self, function: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> None:
        """As `change`, for a function that also takes the places that a tile's rows have now."""
        places = np.zeros(len(self._source), dtype=np.int64)
        places[self._places] = np.arange(len(self._places))
        self._steps.append(lambda tile, rows: function(tile, places[rows]))
        self._summary = None

    def restart(self, values: np.ndarray) -> None:
        """Go on from a new matrix of the present rows and columns."""
        self._source, self._places, self._steps, self._summary = values, np.arange(len(values)), [], None

    def drop_genes(self, unwanted: np.ndarray, reason: str, *, noted: bool = True) -> None:
        """As `without`."""
        self.genes = without(self.genes, unwanted, reason) if noted else self.genes.drop(unwanted, reason)
        self._keep(~unwanted)

    def drop_samples(self, unwanted: np.ndarray, reason: str | np.ndarray, *, noted: bool = True) -> None:
        if not unwanted.any():
            return
        names, kept = self.samples.genes[unwanted], np.flatnonzero(~unwanted)
        self.samples, self.columns = self.samples.drop(unwanted, reason), self.columns[kept]
        self.change(lambda tile: tile.take(kept, axis=1))
        if noted:
            self.note(f"Dropped {counted(len(names), 'sample')} with {reason}: {some_of(names)}.")

    def merge_duplicates(self, rule: MergeRule | None) -> None:
        """As `merge_duplicates`, which sees only the rows that repeat an identifier."""
        if self.genes.genes.is_unique:
            return
        repeated = self.genes.genes.duplicated(keep=False)
        places = np.flatnonzero(repeated)
        twins = self._table(self.genes.take(places), self.block(places))
        merged = merge_duplicates(replace(twins, gene_info=twins.gene_info.assign(_place=places)), rule=rule)
        best = merged.gene_info["_place"].to_numpy()
        left_apart = twins.genes.isin(merged.genes[merged.genes.duplicated()])
        slots = places[~twins.genes.duplicated() | left_apart]
        order = np.where(repeated, -1, np.arange(len(repeated)))
        order[slots] = best
        merged_row = np.full(len(self._source), -1)
        merged_row[self._places[best]] = np.arange(len(best))

        def with_merged(tile: np.ndarray, rows: np.ndarray) -> np.ndarray:
            tile, own = tile.copy(), merged_row[rows]
            tile[own >= 0] = merged.values[own[own >= 0]]
            return tile

        self._steps.append(with_merged)
        self._summary, order = None, order[order >= 0]
        self.genes = replace(self.genes.take(order), dropped=merged.dropped, notes=merged.notes)
        self._keep(order)

    def values(self) -> np.ndarray:
        """A new matrix, which the caller may change."""
        values = np.empty(self.shape)
        on_threads(lambda rows: np.copyto(values[rows], self.block(rows)), row_tiles(self.shape))
        return values

    def expression(self, values: np.ndarray | None = None) -> Expression:
        """The finished table. It shares the given matrix if no step changed that."""
        if values is None:
            values = self._source if self._is_untouched() else self.values()
        return self._table(self.genes, handed_over(values))

    def excerpt(self) -> Expression:
        """All samples, and all genes unless that would copy a large matrix."""
        most = max(_EXCERPT_CELLS // self.shape[1], 1000)
        if self._is_untouched() or self.shape[0] <= most:
            return self.expression()
        places = evenly(id_order(self.genes.genes), most)
        return self._table(self.genes.take(places), self.block(places))

    def _is_untouched(self) -> bool:
        return not self._steps and len(self.rows) == len(self._source)

    def _table(self, genes: Expression, values: np.ndarray) -> Expression:
        return replace(
            genes,
            values=values,
            samples=self.samples.genes,
            sample_info=self.samples.gene_info,
            sample_weights=self.samples.gene_weights,
            dropped_samples=self.samples.dropped,
        )

    def _keep(self, places: np.ndarray) -> None:
        self.rows, self._places = self.rows[places], self._places[places]
        if self._summary is not None:
            self._summary = RowSummary(*(part[places] for part in self._summary))


def without(expression: Expression, unwanted: np.ndarray, reason: str) -> Expression:
    """Drop rows, and say so. `reason` completes "Dropped 12 genes with", and may end in ": detail"."""
    kind, _, detail = reason.partition(": ")
    cause = f"{kind} ({detail})" if detail else kind
    if not unwanted.any():
        return expression
    if unwanted.all():
        raise GeneweftError(f"No gene would be left: all {len(unwanted):,} have {cause}. Relax that filter.")
    n_dropped = int(unwanted.sum())
    return expression.drop(unwanted, reason).noting(
        f"Dropped {counted(n_dropped, 'gene')} with {cause}, leaving {len(unwanted) - n_dropped:,}."
    )
