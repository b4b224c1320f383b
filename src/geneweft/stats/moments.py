"""Each gene's count, mean and spread in each group of samples."""

from typing import NamedTuple

import numpy as np

from ..runtime.parallel import on_threads, spans

_TILE_CELLS = 1 << 18


class GroupMoments(NamedTuple):
    """Genes by groups: the values present, their mean (NaN if none), and their squares about that mean."""

    counts: np.ndarray
    means: np.ndarray
    squares: np.ndarray

    @property
    def variances(self) -> np.ndarray:
        """Within each group, with the divisor n - 1."""
        return self.squares / np.where(self.counts > 1, self.counts - 1, np.nan)

    @property
    def freedom(self) -> np.ndarray:
        """Of each gene's pooled variance."""
        return np.maximum(self.counts - 1, 0).sum(axis=1)

    @property
    def pooled_variances(self) -> np.ndarray:
        return self.squares.sum(axis=1) / np.where(self.freedom > 0, self.freedom, np.nan)

    @property
    def grand_means(self) -> np.ndarray:
        totals = self.counts.sum(axis=1)
        return np.nansum(self.counts * self.means, axis=1) / np.where(totals > 0, totals, np.nan)

    @property
    def between_squares(self) -> np.ndarray:
        return np.nansum(self.counts * np.square(self.means - self.grand_means[:, None]), axis=1)


def group_moments(values: np.ndarray, codes: np.ndarray) -> GroupMoments:
    """`codes` give each column's group, from 0; columns with a negative code are left out."""
    members = (codes[:, None] == np.arange(codes.max() + 1)).astype(float)

    def of_tile(rows: slice) -> tuple[np.ndarray, ...]:
        tile = np.array(values[rows], dtype=np.float64)
        tile -= (origin := np.fmax.reduce(tile, axis=1, keepdims=True))  # keeps the squares from cancelling
        counts = np.tile(members.sum(axis=0), (len(tile), 1))
        if (gaps := np.isnan(tile)).any():
            tile[gaps] = 0
            counts -= gaps @ members
        sums = tile @ members
        means = sums / np.where(counts > 0, counts, np.nan)
        raw = np.square(tile, out=tile) @ members
        squares = raw - sums * means
        return counts, means + origin, np.where(squares > 1e-13 * raw, squares, 0)

    tiles = on_threads(of_tile, spans(len(values), max(_TILE_CELLS // len(codes), 16)) or [slice(0)])
    return GroupMoments(*(np.concatenate(part) for part in zip(*tiles, strict=True)))
