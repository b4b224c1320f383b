"""The samples on their leading principal components, with each gene centred."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...model.identifiers import id_order
from ...model.section import Section, with_ids
from ...preprocessing.row_statistics import row_means
from ...runtime.blas import serial_blas
from ...runtime.parallel import on_threads, spans
from ...runtime.seeds import random_stream
from .pca import pca

_MOST_CELLS_TO_COPY = 20_000_000
_TILE_CELLS = 2**20
_BLOCK, _PASSES = 40, 4


@dataclass(frozen=True, eq=False, repr=False)
class SampleMap(Section):
    """`scores` has a row for each sample, in PC1, PC2, …; `variance` is the share of each."""

    kind = "sample_pca"
    axis = "samples"

    scores: pd.DataFrame
    variance: tuple[float, ...]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sample_pca": with_ids(self.scores)}


def sample_map(data: Expression, n_components: int = 5) -> SampleMap:
    """A large matrix is not copied: it is read in a few passes, and a missing value is its gene's mean."""
    n_components = min(n_components, *data.shape)
    if data.values.size <= _MOST_CELLS_TO_COPY:
        found = pca(replace(data, values=_centred(data.values)).T, n_components=n_components)
        return SampleMap(found.scores, tuple(np.nan_to_num(found.variance).tolist()))
    scores, total = _krylov_scores(data, n_components)
    names = [f"PC{number + 1}" for number in range(n_components)]
    variance = np.square(scores).sum(axis=0) / total
    return SampleMap(pd.DataFrame(scores, data.samples, names), tuple(variance.tolist()))


def _centred(values: np.ndarray) -> np.ndarray:
    return values - row_means(values)[:, None]


@serial_blas()
def _krylov_scores(data: Expression, count: int) -> tuple[np.ndarray, float]:
    """Scores and the total sum of squares, by block Krylov iteration (Musco and Musco 2015)."""
    n_genes, n_samples = data.shape
    order, tiles = id_order(data.genes), spans(n_genes, max(1, _TILE_CELLS // n_samples))

    def times_products(block: np.ndarray) -> tuple[np.ndarray, float]:
        def part(few: slice) -> tuple[np.ndarray, float]:
            product, squares = np.zeros(block.shape), 0.0
            for span in tiles[few]:
                tile = data.values[order[span]]
                if np.isnan(means := tile.mean(axis=1, keepdims=True)).any():
                    tile, means = np.nan_to_num(_centred(tile)), 0.0
                tile = np.subtract(tile, means, np.empty(tile.shape, np.float32))
                if data.gene_weights is not None:
                    tile *= np.sqrt(data.gene_weights[order[span], None])
                product += tile.T @ (tile @ block)
                squares += np.vecdot(tile, tile).sum(dtype=float)
            return product, squares

        products, squares = zip(*on_threads(part, spans(len(tiles), -(-len(tiles) // 16))), strict=True)
        return np.sum(products, axis=0), sum(squares)

    start = random_stream(0).standard_normal((n_samples, _BLOCK))[np.argsort(id_order(data.samples))]
    basis, images = np.empty((n_samples, 0)), np.empty((n_samples, 0))
    while basis.shape[1] < min(n_samples, _PASSES * _BLOCK):
        block = np.linalg.qr(np.hstack([basis, start]))[0][:, basis.shape[1] :]
        start, total = times_products(block.astype(np.float32))
        basis, images = np.hstack([basis, block]), np.hstack([images, start])
    squares, rotation = np.linalg.eigh(basis.T @ images)
    scores = (basis @ rotation * np.sqrt(squares.clip(0)))[:, ::-1][:, :count]
    return scores * np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(count)]), total
