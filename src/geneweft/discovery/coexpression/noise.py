"""Tell the genes that resemble others from those that shuffled values would match as well."""

from typing import NamedTuple

import numpy as np

from ...distance.neighbours import nearest
from ...distance.spaces import space_of
from ...distance.transforms import unit_rows
from ...runtime.seeds import random_stream
from ...stats.corrections import benjamini_hochberg
from .members import share_a_response

_NEIGHBOURS = 8
_BATCH = 15_000
_DECOYS = 2000
_DECOYS_PER_LEVEL = 100
_MOST_COLUMNS = 256
_MOST_NOISE_IN_MODULES = 0.1
# With fewer columns most real genes would fail a test of their own, so only the share of noise is bounded.
_COLUMNS_TO_JUDGE_ONE_GENE = 20
_LEVEL = 0.05
_MOSTLY_NOISE = 0.75
_WITHIN_COLUMNS, _WITHIN_ROWS = 0, 1


def resembles_others(values: np.ndarray, seed: int) -> np.ndarray:
    """Whether each row correlates better with its nearest rows than its shuffled values would."""
    n_genes, n_columns = values.shape
    if n_genes < 2:
        return np.zeros(n_genes, dtype=bool)
    search = _Search(values, random_stream(seed))
    genes = search.of_genes()
    p = _test(search, genes, _WITHIN_ROWS)
    if not share_a_response(values):
        # Noise genes resemble each other if some samples are noisier or brighter than others. Shuffling
        # within columns keeps that, but also part of any real response, so it serves only amid much noise.
        uneven = _test(search, genes, _WITHIN_COLUMNS)
        p = np.maximum(p, uneven) if _noise_share(uneven) > _MOSTLY_NOISE else p
    noise_share = _noise_share(p)
    passes = noise_share * benjamini_hochberg(p) <= _MOST_NOISE_IN_MODULES
    passes &= p <= _where_noise_prevails(p, noise_share * n_genes)
    return passes & (p <= _LEVEL) if n_columns >= _COLUMNS_TO_JUDGE_ONE_GENE else passes


def random_batches(n_genes: int, random: np.random.Generator) -> list[np.ndarray]:
    """Genes seek neighbours only in their own batch, so that time stays linear in their number."""
    return np.array_split(random.permutation(n_genes), -(-n_genes // _BATCH))


class _Matches(NamedTuple):
    distances: np.ndarray  # the mean correlation distance to the nearest genes
    spikiness: np.ndarray  # the sum of fourth powers of the unit row


def _test(search: "_Search", genes: _Matches, axis: int) -> np.ndarray:
    decoys = search.of_decoys(_DECOYS, axis)
    p = _p_values(genes, decoys)
    # A few real genes amid much noise need finer p-values.
    if (n_more := len(search.reference) - _DECOYS) <= 0 or _noise_share(p) <= _MOSTLY_NOISE:
        return p
    return _p_values(genes, _Matches(*np.hstack([decoys, search.of_decoys(n_more, axis)])))


def _p_values(genes: _Matches, decoys: _Matches) -> np.ndarray:
    """Each distance is set against decoys as spiky, since a gene seen in one sample matches any such gene."""
    levels = np.digitize(decoys.spikiness, np.sort(decoys.spikiness)[::_DECOYS_PER_LEVEL])
    table = np.array(decoys)
    usual, spikiness = np.array([np.median(table[:, levels == each], axis=1) for each in np.unique(levels)]).T
    observed, null = (
        each.distances - np.interp(each.spikiness, spikiness, usual) for each in (genes, decoys)
    )
    return (1 + np.searchsorted(np.sort(null), observed + 1e-9)) / (1 + len(null))


def _noise_share(p: np.ndarray) -> float:
    """Storey's estimate: half of the noise genes, and hardly any others, have a p above one half."""
    return min(1.0, 2 * (1 + (p > 0.5).sum()) / len(p))


def _where_noise_prevails(p: np.ndarray, n_noise: float) -> float:
    """The cut that lets in the most real genes less noise genes, whose p-values are spread evenly."""
    cuts = np.sort(p)
    return float(cuts[np.argmax(np.arange(len(p)) - 2 * n_noise * cuts)])


class _Search:
    """Matches genes, and decoys made from the first batch. Wide rows are first projected at random."""

    def __init__(self, values: np.ndarray, random: np.random.Generator) -> None:
        n_genes, n_columns = values.shape
        self.values, self.random = values, random
        self.n_neighbours = min(_NEIGHBOURS, max(1, n_genes // 8))
        self.batches = random_batches(n_genes, random)
        self.projection = (
            random.normal(size=(n_columns, _MOST_COLUMNS)) if n_columns > _MOST_COLUMNS else None
        )
        self.reference = self._shapes(self.batches[0])
        self.points = self._projected(self.reference)

    def of_genes(self) -> _Matches:
        found = np.empty((2, len(self.values)))
        found[:, self.batches[0]] = self._distances(self.points), _spikiness(self.reference)
        for batch in self.batches[1:]:
            shapes = self._shapes(batch)
            found[:, batch] = self._distances(self._projected(shapes)), _spikiness(shapes)
        return _Matches(*found)

    def of_decoys(self, n_decoys: int, axis: int) -> _Matches:
        n_real = len(self.reference)
        drawn = self.reference[self.random.integers(n_real, size=n_decoys)]
        decoys = unit_rows(self.random.permuted(drawn, axis=axis, out=drawn))
        points, positions = np.vstack([self.points, self._projected(decoys)]), np.arange(n_real + n_decoys)
        distances = self._distances(points, positions[n_real:], np.minimum(positions, n_real))
        return _Matches(np.nan_to_num(distances, posinf=1), _spikiness(decoys))

    def _shapes(self, rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(unit_rows(self.values[rows]), copy=False)

    def _projected(self, shapes: np.ndarray) -> np.ndarray:
        return shapes if self.projection is None else shapes @ self.projection

    def _distances(
        self, points: np.ndarray, rows: np.ndarray | None = None, groups: np.ndarray | None = None
    ) -> np.ndarray:
        return nearest(space_of(points, "uncentred"), self.n_neighbours, rows, groups).values.mean(axis=1)


def _spikiness(shapes: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij,ij,ij->i", shapes, shapes, shapes, shapes).round(9)
