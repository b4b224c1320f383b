"""The values of an AnnData, which may be sparse, still on disk, or natural logs."""

from typing import Any

import numpy as np

from ..runtime.errors import GeneweftError
from ..runtime.messages import note


def anndata_values(annotated: Any) -> tuple[np.ndarray, bool]:
    """`X` as a new dense matrix with genes in rows, and whether scanpy logged it; then it is in log2."""
    matrix = annotated.X
    if matrix is None:
        raise GeneweftError("The AnnData has no values in X. Copy the layer to analyse there.")
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    if hasattr(matrix, "toarray"):
        require_sound(matrix)
        values = matrix.T.astype(np.float64).toarray(order="C")
    else:
        values = np.array(np.asarray(matrix).T, dtype=np.float64, order="C")
    # scanpy leaves its mark when the counts are put back into X.
    if "log1p" not in annotated.uns or _are_counts(values):
        return values, False
    if (base := annotated.uns["log1p"].get("base") or np.e) != 2:
        values *= np.log2(base)
        note(f"Turned the logs from base {'e' if base == np.e else f'{base:g}'} to base 2.")
    return values, True


def require_sound(matrix: Any) -> None:
    """SciPy trusts a sparse matrix's indices, and would write outside its memory."""
    try:
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    except ValueError as error:
        raise GeneweftError(
            f"The sparse matrix is damaged ({error}). Save it again from its source."
        ) from None


def _are_counts(values: np.ndarray) -> bool:
    seen = values[:: max(1, len(values) // 500)]
    return bool((seen == np.rint(seen)).all() and seen.max(initial=0) > 1)
