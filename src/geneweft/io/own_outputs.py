"""What geneweft writes beside a matrix, so that the next command needs only the matrix named."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..model.expression import Expression
from ..runtime.errors import GeneweftError
from .formats.stored_matrix import MATRIX
from .tables.sample_sheets import join_samples
from .tables.sheets import as_texts, read_sheet
from .tables.text import read_text


def beside(matrix: Path, ending: str) -> Path:
    """For out/clean.tsv.gz and "dropped.tsv", out/clean.dropped.tsv."""
    return matrix.with_name(f"{Path(matrix.name.removesuffix('.gz')).stem}.{ending}")


def with_own_sheet(data: Expression, path: Path) -> Expression:
    """Join the sheet of a result folder or of a written matrix, unless it is left from other data."""
    if len(data.sample_info.columns) or (path.is_dir() and not own_matrix(path)):
        return data
    sheet = path / "samples.tsv" if path.is_dir() else beside(path, "samples.tsv")
    with suppress(GeneweftError):  # nobody asked for this file
        if sheet.is_file() and sorted(read_sheet(sheet).iloc[:, 0]) == sorted(as_texts(data.samples)):
            return join_samples(data, sheet)
    return data


def own_matrix(folder: Path) -> Path | None:
    return next((path for name in ("expression.tsv", MATRIX) if (path := folder / name).is_file()), None)


def is_result(folder: Path) -> bool:
    return (folder / "run.json").is_file()


def with_recorded_scale(data: Expression, folder: Path) -> Expression:
    with suppress(ValueError, KeyError, TypeError):
        record = json.loads(read_text(folder / "run.json"))
        return replace(data, **{name: record[name] for name in ("scale", "level") if name in record})
    return data
