"""Rows of numbers as text, exactly and quickly."""

import numpy as np
import orjson

_EXACT_INTEGERS = 2.0**53


def number_lines(values: np.ndarray, delimiter: str) -> list[bytes]:
    """Each row of finite or missing values, in the fewest digits that read back to the same number."""
    if not values.size:
        return [b""] * len(values)
    mark, whole = delimiter.encode(), values == np.rint(values)
    integers = whole.all() and np.abs(values).max() < _EXACT_INTEGERS
    # A JSON array is a delimited row already, and orjson formats it many times faster than repr.
    array = np.ascontiguousarray(values, dtype=np.int64 if integers else np.float64)
    text = orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY)
    text = text.translate(bytes.maketrans(b",", mark), b"nul" if np.isnan(values).any() else b"")
    lines = [line[2:] for line in text[:-2].split(b"]")]
    for row in () if integers else np.flatnonzero(whole.any(axis=1)).tolist():
        lines[row] = lines[row].replace(b".0" + mark, mark).removesuffix(b".0")
    return lines
