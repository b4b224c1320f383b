"""Arrays that nobody can change behind a frozen object's back."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def frozen(values: Any) -> np.ndarray:
    """Read-only float64 values. They are copied unless no way is left to write to them."""
    array = np.asarray(values, dtype=np.float64)
    is_new = array is not values and array.base is None and isinstance(values, np.ndarray | list | tuple)
    if not is_new and any(part.flags.writeable for part in _with_bases(array)):
        array = array.copy(order="K")
    return handed_over(array)


def handed_over(array: np.ndarray) -> np.ndarray:
    """Give up writing to an array that one has made, so that an `Expression` takes it without a copy."""
    for part in _with_bases(array):
        part.flags.writeable = False
    return array


def owner_of(array: np.ndarray) -> np.ndarray:
    """The array whose memory this one is a view of, or else itself."""
    return [*_with_bases(array)][-1]


def _with_bases(array: Any) -> Iterator[np.ndarray]:
    while isinstance(array, np.ndarray):
        yield array
        array = array.base
