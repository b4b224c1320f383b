"""Principal components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.expression import Data, as_expression
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, check_count, counted, some_of
from ...runtime.memory import require_memory
from ...runtime.parallel import on_threads, spans
from ...runtime.seeds import random_stream
from .pca_imputation import fill_gaps

_USUAL_COMPONENTS = 50
_SMALL_ENOUGH_FOR_ALL = 1000
_STRIP = 256


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents:
    """The rows of a matrix along its axes of greatest variance, named PC1, PC2, ….

    Attributes
    ----------
    scores
        The coordinates of each row.
    loadings
        The weight of each column in each axis. The largest is positive.
    variance
        Each component's share of the total variance.
    singular_values
        The root of each component's sum of squares.
    means
        The mean of each column, which was taken off first.
    """

    scores: pd.DataFrame
    loadings: pd.DataFrame
    variance: pd.Series
    singular_values: pd.Series
    means: pd.Series

    def __repr__(self) -> str:
        shares = some_of(f"{name} {share:.1%}" for name, share in self.variance.items())
        return f"PrincipalComponents of {counted(len(self.scores), 'row')}: {shares}"


def pca(data: Data, *, n_components: int | None = None, standardise: bool = False) -> PrincipalComponents:
    """Place the rows along the axes of greatest variance. For a map of the samples, pass `data.T`.

    Columns are centred, and multiplied by the roots of their weights. Missing values are estimated from the
    leading components, by regularised iterative PCA. The cost is rows x columns x the smaller of the two.

    Parameters
    ----------
    n_components
        How many components to give; by default all, up to 50.
    standardise
        Also divide each column by its standard deviation (n - 1). Constant columns stay at 0.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.pca([[0, 0], [1, 2], [2, 4]]).variance.round(3).tolist()
    [1.0, 0.0]
    """
    expression = as_expression(data)
    if expression.shape[0] < 2 or not expression.shape[1]:
        raise GeneweftError(f"PCA needs at least two rows and a column, not the shape {expression.shape}.")
    n_components = min(*expression.shape, _USUAL_COMPONENTS) if n_components is None else n_components
    check_count("n_components", n_components, most=min(expression.shape))
    if (empty := np.isnan(expression.values).all(axis=1)).any():
        raise GeneweftError(f"There are no values in {some_of(expression.genes[empty])}; remove those rows.")
    table = expression.by_id()
    values = table.values
    fill_gaps(values)
    values -= (means := values.mean(axis=0))
    if standardise:
        spread = values.std(axis=0, ddof=1)
        values /= np.where(spread > 1e-12 * np.abs(means), spread, np.inf)
    if table.weights is not None:
        values *= np.sqrt(table.weights)
    scores, axes = principal_axes(values, n_components)
    squares = np.vecdot(scores.T, scores.T)
    names = pd.Index([f"PC{number + 1}" for number in range(n_components)])
    return PrincipalComponents(
        pd.DataFrame(table.restore_rows(scores), expression.genes, names),
        pd.DataFrame(table.restore_columns(axes.T).T, expression.samples, names),
        pd.Series(squares / (np.einsum("ij,ij", values, values) or 1), names, name="variance"),
        pd.Series(np.sqrt(squares), names, name="singular_value"),
        pd.Series(table.restore_columns(means), expression.samples, name="mean"),
    )


@serial_blas()
def principal_axes(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows' coordinates on the leading right singular vectors, and those vectors as columns."""
    if len(values) >= values.shape[1]:
        axes = _leading_eigenvectors(values, count)
    else:
        axes = np.linalg.qr(values.T @ _leading_eigenvectors(values.T, count))[0]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    return values @ axes, axes


def _leading_eigenvectors(tall: np.ndarray, count: int) -> np.ndarray:
    """Those of the products between the columns."""
    width = tall.shape[1]
    require_memory(24 * width**2, f"PCA in {width:,} dimensions", "Keep only the most variable genes.")
    products = np.zeros((width, width))

    def fill(strip: slice) -> None:
        products[strip, : strip.stop] = tall[:, strip].T @ tall[:, : strip.stop]
        products[: strip.start, strip] = products[strip, : strip.start].T

    on_threads(fill, spans(width, _STRIP)[::-1], "PCA")
    if width <= _SMALL_ENOUGH_FOR_ALL or 10 * count > width or not products.any():
        return np.linalg.eigh(products)[1][:, ::-1][:, :count]
    from scipy.sparse.linalg import eigsh  # slow to import, and needed only for large matrices

    return eigsh(products, count, which="LA", v0=random_stream(0).standard_normal(width))[1][:, ::-1]
