"""Read a file quickly when all of it but the numbers is that of a file already read."""

from dataclasses import dataclass, replace

import numpy as np

from .layouts import SampleFile


@dataclass(frozen=True, eq=False)
class Template:
    """A file's rows with all their text, which the files of one reference share byte for byte."""

    file: SampleFile
    header: bytes
    text: bytes
    numbered_ids: np.ndarray

    @classmethod
    def of(cls, file: SampleFile, raw: bytes) -> "Template | None":
        """None for a file that is not as its program wrote it."""
        scanned = _scanned(raw, file)
        if scanned is None or not np.array_equal(scanned[2][:, file.columns], file.values):
            return None
        return cls(file, scanned[0], scanned[1], scanned[2][:, 0].copy())

    def read(self, raw: bytes, name: str) -> SampleFile | None:
        """None if the file differs in more than its numbers."""
        scanned = _scanned(raw, self.file)
        if scanned is None or scanned[:2] != (self.header, self.text):
            return None
        values = scanned[2][:, self.file.columns]
        sound = 0 <= values.min() <= values.max() < np.inf
        same_ids = np.array_equal(scanned[2][:, 0], self.numbered_ids)
        return replace(self.file, name=name, values=values) if sound and same_ids else None


def _scanned(raw: bytes, like: SampleFile) -> tuple[bytes, bytes, np.ndarray] | None:
    """The last line above the rows, their cells of text, and their numbers."""
    from ..tables.number_scan import POWERS_OF_TEN, scan_numbers

    before = start = 0
    for _ in range(like.n_lines_above):
        before, start = start, raw.find(b"\n", start) + 1
    text = np.frombuffer(raw, dtype=np.uint8)[start:]
    if not raw.endswith(b"\n") or np.count_nonzero(text == ord("\n")) != len(like.ids):
        return None
    values, widths = np.empty((len(like.ids), like.width)), np.empty(len(like.ids), dtype=np.int64)
    rest = np.empty_like(text)
    n_rest = scan_numbers(text, ord("\t"), ord("."), POWERS_OF_TEN, values, widths, rest)
    if (widths != like.width).any():
        return None
    # featureCounts ends its header with the path of the sample.
    return raw[before:start].rpartition(b"\t")[0], rest[:n_rest].tobytes(), values
