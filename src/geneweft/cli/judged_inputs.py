"""What `validate` and `compare` both read: a matrix or a result folder, and known classes."""

from pathlib import Path

from ..io.reading import read
from ..model.classes import as_classes
from ..model.expression import Axis, Expression
from ..model.partition import Partition
from ..pipeline.folder import records_in
from ..pipeline.loading import load_analysis
from .known_classes import known_classes
from .options import Options


def read_matrix(data: Path, reading: Options) -> Expression:
    is_result = data.is_dir() and records_in(data)
    return load_analysis(data).data if is_result and not reading else read(data, **reading)


def read_classes(table: Expression, classes: str | None, axis: Axis) -> Partition | None:
    return None if classes is None else as_classes(known_classes(table, classes, axis)[1])
