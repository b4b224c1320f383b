"""What `validate` and `compare` both read: a matrix or a result folder, and known classes."""

from dataclasses import replace
from pathlib import Path

from ..io.reading import read
from ..model.classes import as_classes
from ..model.expression import Axis, Expression
from ..model.partition import Partition
from ..pipeline.folder import RECORD
from ..pipeline.loading import load
from .known_classes import known_classes
from .options import Options


def read_matrix(data: Path, reading: Options) -> Expression:
    if not (data / RECORD).is_file():
        return read(data, **reading)
    table = read(data / "expression.tsv", **reading) if reading else load(data).data
    return replace(table, dropped=table.dropped[:0], dropped_samples=table.dropped_samples[:0])


def read_classes(table: Expression, classes: str | None, axis: Axis) -> Partition | None:
    return None if classes is None else as_classes(known_classes(table, classes, axis)[1])
