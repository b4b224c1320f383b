"""What all written matrices have in common: lines of text, then rows of numbers that text leads."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...runtime.messages import progress
from ...runtime.parallel import spans
from .number_lines import number_lines
from .sheets import text_cells

_BLOCK_CELLS = 2**15


class LabelledRows(NamedTuple):
    head: list[list[str]]  # the cells of each line above the values
    labels: list[list[str]]  # the cells of each column before the values
    values: np.ndarray
    for_treeview: bool = False


def text_chunks(table: LabelledRows, delimiter: str = "\t") -> Iterator[bytes]:
    """The table as delimited UTF-8, in pieces."""
    written = partial(text_cells, delimiter=delimiter, for_treeview=table.for_treeview)
    yield "".join(delimiter.join(written(cells)) + "\n" for cells in table.head).encode()
    columns = list(map(written, table.labels))
    starts = [(delimiter.join(cells) + delimiter).encode() for cells in zip(*columns, strict=True)]
    with progress("Writing", len(starts)) as advance:
        for rows in spans(len(starts), max(1, _BLOCK_CELLS // max(1, table.values.shape[1]))):
            lines = number_lines(table.values[rows], delimiter)
            yield b"\n".join([*map(bytes.__add__, starts[rows], lines), b""])
            advance(len(lines))
