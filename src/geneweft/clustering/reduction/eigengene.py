"""The first principal component of one cluster."""

import numpy as np

from ...distance.transforms import unit_rows

_REFILLS = 4
_SMALL_ENOUGH_FOR_ALL = 400


def eigengene(rows: np.ndarray) -> tuple[np.ndarray, float]:
    """The leading profile of the standardised rows, and the share of their variance that it explains.

    It has a standard deviation of 1 and the sign of the rows' mean, and is NaN where no row has a value.
    Other gaps are estimated from the component itself.
    """
    gaps = np.isnan(rows)
    seen = ~gaps.all(axis=0)
    shapes = unit_rows(rows)
    if not seen.all():
        shapes, gaps = shapes[:, seen], gaps[:, seen]
    shapes[gaps] = 0
    profile = np.where(seen, 0, np.nan)
    if not shapes.any():
        return profile, np.nan
    axis = _leading_axis(shapes)
    for _ in range(_REFILLS if gaps.any() else 0):
        at = np.nonzero(gaps)
        shapes[at] = (shapes @ axis)[at[0]] * axis[at[1]]
        shapes = unit_rows(shapes)
        axis = _leading_axis(shapes)
    loadings = shapes @ axis
    # Where rising and falling rows cancel, the first row decides.
    lean = loadings.sum() if abs(loadings.sum()) > 1e-9 else loadings[np.abs(loadings) > 1e-9][0]
    profile[seen] = np.sign(lean) * axis * np.sqrt(len(axis) - 1)
    return profile, float(loadings @ loadings / np.vdot(shapes, shapes))


def _leading_axis(rows: np.ndarray) -> np.ndarray:
    if min(rows.shape) > _SMALL_ENOUGH_FOR_ALL:
        from scipy.sparse.linalg import LinearOperator, eigsh  # slow to import

        products = LinearOperator((rows.shape[1],) * 2, lambda axis: (rows @ axis) @ rows, dtype=float)
        return eigsh(products, 1, v0=rows.sum(axis=0) + rows[0] / 2, ncv=6, tol=1e-5)[1][:, 0]
    if len(rows) >= rows.shape[1]:
        return np.linalg.eigh(rows.T @ rows)[1][:, -1]
    axis = np.linalg.eigh(rows @ rows.T)[1][:, -1] @ rows
    return axis / np.linalg.norm(axis)
