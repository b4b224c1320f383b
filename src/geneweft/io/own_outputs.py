"""What geneweft writes beside a matrix, so that the next command needs only the matrix named."""

import json
from contextlib import suppress
from pathlib import Path
from typing import get_args

from ..model.expression import Expression, Scale
from ..runtime.errors import GeneweftError
from .tables.sample_sheets import join_samples
from .tables.sheets import as_texts, read_sheet
from .tables.text import read_text


def beside(matrix: Path, ending: str) -> Path:
    """For out/clean.tsv.gz and "dropped.tsv", out/clean.dropped.tsv."""
    return matrix.with_name(f"{Path(matrix.name.removesuffix('.gz')).stem}.{ending}")


def with_own_sheet(data: Expression, path: Path) -> Expression:
    """Join the sheet of a result folder or of a written matrix, unless it is left from other data."""
    if len(data.sample_info.columns) or (path.is_dir() and not (path / "expression.tsv").is_file()):
        return data
    sheet = path / "samples.tsv" if path.is_dir() else beside(path, "samples.tsv")
    with suppress(GeneweftError):  # nobody asked for this file
        if sheet.is_file() and sorted(read_sheet(sheet).iloc[:, 0]) == sorted(as_texts(data.samples)):
            return join_samples(data, sheet)
    return data


def recorded_scale(folder: Path) -> Scale:
    with suppress(ValueError, KeyError, TypeError):
        if (scale := json.loads(read_text(folder / "run.json"))["scale"]) in get_args(Scale):
            return scale
    return "unknown"
