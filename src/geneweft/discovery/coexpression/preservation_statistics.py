"""The seven statistics of Zsummary (Langfelder et al. 2011), for an unsigned network of power 6."""

import numpy as np

from ...runtime.compilation import complete_kernel

DENSITY = ("mean_correlation", "mean_adjacency", "explained", "mean_kme")
CONNECTIVITY = ("cor_kim", "cor_kme", "cor_cor")
_MOST_STEPS = 500
# Of the first component. Random sets give only a mean and a spread, for which a rough one does.
_EXACT, _ROUGH = 1e-11, 1e-4


def statistics(reference: np.ndarray, correlations: np.ndarray, row_sets: np.ndarray) -> np.ndarray:
    """A row of DENSITY and CONNECTIVITY for each set of rows of `correlations`, as against `reference`."""
    size = len(reference)
    off = reference[~np.eye(size, dtype=bool)].astype(np.float64)
    weights = np.array([np.sign(reference), reference - off.mean()], dtype=np.float32)
    weights[:, np.arange(size), np.arange(size)] = 0
    block, spare = np.empty((size, size), dtype=np.float32), np.empty(size, dtype=np.float32)

    def measured(matrix: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, ...]:
        sums = np.zeros((len(sets), 4))
        connectivity, kme = np.zeros((2, len(sets), size), dtype=np.float32)
        for place, rows in enumerate(sets):
            _gather(matrix, rows, weights, block, sums[place], connectivity[place])
            kme[place, connectivity[place].argmax()] = 1
            _leading_loadings(block, kme[place], spare, _ROUGH if len(sets) > 1 else _EXACT)
        return sums / len(off), connectivity.astype(np.float64), kme.astype(np.float64)

    _, own_connectivity, own_kme = measured(reference, np.arange(size)[None])
    means, connectivity, kme = measured(correlations, row_sets)
    signed, product, mean, square = means.T
    return np.column_stack(
        [
            signed,
            connectivity.sum(axis=1) / len(off),
            np.square(kme).mean(axis=1),
            np.abs(kme @ np.sign(own_kme[0])) / size,
            _correlated(connectivity, own_connectivity[0]),
            np.abs(_correlated(kme, own_kme[0])),
            product / np.maximum(off.std() * np.sqrt(np.abs(square - mean**2)), 1e-12),
        ]
    )


def _correlated(rows: np.ndarray, other: np.ndarray) -> np.ndarray:
    covariances = rows @ (other - other.mean()) / len(other)
    return covariances / np.maximum(rows.std(axis=1) * other.std(), 1e-30)


@complete_kernel
def _gather(
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
    connectivity: np.ndarray,
) -> None:
    """Copy out the rows' correlations, and sum them off the diagonal: by both weights, plain, and squared."""
    for i in range(len(rows)):
        source, target, signs, centred = matrix[rows[i]], block[i], weights[0, i], weights[1, i]
        for j in range(len(rows)):
            target[j] = source[np.uint64(rows[j])]
        target[i] = 0
        signed = product = plain = squares = adjacency = np.float32(0)
        for j in range(len(rows)):
            r = target[j]
            square = r * r
            signed += signs[j] * r
            product += centred[j] * r
            plain += r
            squares += square
            adjacency += square * square * square
        target[i], connectivity[i] = 1, adjacency
        sums[0] += signed
        sums[1] += product
        sums[2] += plain
        sums[3] += squares


@complete_kernel
def _leading_loadings(block: np.ndarray, axis: np.ndarray, stretched: np.ndarray, tolerance: float) -> None:
    """Turn `axis` into each gene's correlation with the first component, by power iteration."""
    size, length = len(axis), 1.0
    for _ in range(_MOST_STEPS):
        squares = 0.0
        for i in range(size):
            row, total = block[i], np.float32(0)
            for j in range(size):
                total += row[j] * axis[j]
            stretched[i] = total
            squares += float(total) ** 2
        length, change = np.sqrt(squares), 0.0
        for i in range(size):
            change += (stretched[i] / length - axis[i]) ** 2
            axis[i] = stretched[i] / length
        if change < tolerance:
            break
    for i in range(size):
        axis[i] *= np.sqrt(length)
