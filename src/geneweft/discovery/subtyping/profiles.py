"""The values on which samples are compared, with what is mere technique taken out."""

import numpy as np

from ...model.expression import Expression
from ...model.identifiers import id_order
from ...preprocessing.row_statistics import row_means, row_variances
from ...runtime.parallel import on_threads, spans

_MOST_GENES = 6000
# With fewer genes, a sample's overall level and spread are signal.
MANY_GENES = 50
_CELLS_PER_TILE = 1_000_000


def working_genes(logs: Expression) -> np.ndarray:
    """Positions, most variable first: half are the most variable of all, and half an even draw of the rest.

    The most variable genes alone may all belong to gradients.
    """
    tiles = spans(len(logs.genes), 1 + _CELLS_PER_TILE // len(logs.samples))
    variances = np.concatenate(on_threads(lambda tile: row_variances(logs.values[tile]), tiles))
    if logs.gene_weights is not None:
        variances *= logs.gene_weights
    # Rounding keeps ties tied, whatever the order of the samples.
    by_id = id_order(logs.genes, logs.values)
    ranked = by_id[np.argsort(-variances[by_id].astype(np.float32), kind="stable")]
    ranked = ranked[variances[ranked] > 0]
    if len(ranked) <= _MOST_GENES:
        return ranked
    half = _MOST_GENES // 2
    return ranked[np.r_[:half, np.linspace(half, len(ranked) - 1, half).astype(np.int64)]]


def sample_profiles(logs: Expression, genes: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Samples x genes, as deviations from each gene's mean and from each sample's level; 0 where missing."""
    profiles = np.empty((len(samples), len(genes)), dtype=np.float32)
    # A cell that lies a whole range beyond all others, such as a 999 among logs, is clipped.
    low, high = np.nanquantile(
        logs.values[genes[:: 1 + 10 * profiles.size // _CELLS_PER_TILE]], [0.001, 0.999]
    )
    limits = (2 * low - high, 2 * high - low) if low < high else (-np.inf, np.inf)

    def fill(tile: slice) -> None:
        values = logs.values[genes[tile]].clip(*limits)
        profiles[:, tile] = (values - row_means(values)[:, None]).astype(np.float32).T[samples]

    on_threads(fill, spans(len(genes), 1 + _CELLS_PER_TILE // len(samples)))
    if len(genes) >= MANY_GENES:
        profiles -= row_means(profiles)[:, None]
    profiles[np.isnan(profiles)] = 0
    if logs.gene_weights is not None:
        profiles *= np.sqrt(logs.gene_weights[genes])
    return profiles


def standardised(points: np.ndarray, power: float = 1) -> np.ndarray:
    """Each gene of centred samples divided by a power of its standard deviation."""
    spreads = np.sqrt(np.einsum("ij,ij->j", points, points) / len(points))
    return points / np.where(spreads > 1e-6 * spreads.max(), spreads, np.inf) ** power
