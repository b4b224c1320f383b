"""One file of read counts for each sample, as HTSeq writes them: in folders or tar archives."""

import io
import re
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from ...model.expression import Expression, Scale
from ...model.identifiers import find_ids
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.messages import progress
from ..tables.expression_table import without_totals
from ..tables.grid import Grid, as_grid
from ..tables.matrix import Choices, parse_cells
from ..tables.text import open_binary, read_bytes, read_stream, require_size, unpacking

_SUFFIXES = re.compile(
    r"(\.(gz|txt|tsv|csv|tab|out|counts?|htseq(-count)?|gbgout|bam|sam|xlsx))+$", re.IGNORECASE
)
_SUMMARY = re.compile(r"(__)?alignment_not_unique\W")


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_binary(path) as stream:
        return stream.read(262)[257:] == b"ustar"


def is_count_file(grid: Grid) -> bool:
    """Whether this is the output for one sample, which has no header and ends in a summary."""
    return bool(_SUMMARY.match(grid.lines[-1])) and _has_counts(grid) and grid.cells(0)[-1].isdigit()


def read_count_files(paths: Sequence[Path], choices: Choices) -> Expression:
    """The matrix with a column for each count file, in order of name."""
    columns: list[Expression] = []
    sources, skipped = [], []
    files = [file for path in paths for file in _files(path)]
    with progress("Reading counts", len(files)) as advance:
        for file in files:
            found = []
            for name, raw in _contents(file):
                if (grid := _count_grid(raw, name, must_be=file in paths and name == str(file))) is None:
                    skipped.append(PurePosixPath(name).name)
                else:
                    found.append((name, read_count_file(grid, choices)))
            columns += [column for _, column in sorted(found, key=lambda entry: entry[0])]
            sources += [file] if found else []
            advance(1)
    if not columns:
        raise GeneweftError(
            f"{some_of(paths)} holds no count files, which have a gene and a count on each line. "
            "To read a table of several samples, name that file."
        )
    if skipped:
        warn(
            f"Left out {counted(len(skipped), 'file')} without a gene and a count on each line: "
            f"{some_of(skipped)}."
        )
    return replace(side_by_side(columns), sources=tuple(sources))


def read_count_file(grid: Grid, choices: Choices) -> Expression:
    first = grid.cells(0)
    body = grid if first[-1][:1].isdigit() and len(first) > 1 else grid[1:]
    sample = _SUFFIXES.sub("", Path(grid.name).name) or Path(grid.name).name
    # With --additional-attr, HTSeq puts such things as the symbol before the count.
    names = ["gene", *["name"] * (len(grid.cells(len(grid) // 2)) - 2), sample]
    cells = parse_cells(names, body, choices)
    cells.require_full_rows()
    return cells.expression(0, [len(names) - 1])


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))


def _contents(file: Path) -> Iterator[tuple[str, bytes]]:
    """A file's name and bytes, or those of each file in an archive. Nothing is written to disk."""
    if not is_archive(file):
        yield str(file), read_bytes(file)
        return
    unpacked = 0
    try:
        with open_binary(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                name = f"{file}/{member.name}"
                if member.isfile() and not PurePosixPath(name).name.startswith("."):
                    require_size(file, unpacked + member.size, file.stat().st_size)
                    packed = read_stream(archive.extractfile(member), name, member.size)  # type: ignore[arg-type]
                    raw = read_stream(unpacking(io.BufferedReader(io.BytesIO(packed)), name), name)
                    unpacked += len(raw)
                    yield name, raw
    except tarfile.TarError:
        raise GeneweftError(f"{file} is damaged or cut short. Copy or download it again.") from None


def _count_grid(raw: bytes, name: str, must_be: bool) -> Grid | None:
    """The rows of a count file; None for a log, a sample sheet or whatever else lies beside those."""
    try:
        grid = as_grid(raw, name)
    except GeneweftError:
        if must_be:
            raise
        return None
    grid = grid.take([row for row, line in enumerate(grid.lines) if line[0] != "#"])
    if _has_counts(grid):
        return grid
    if must_be:
        raise GeneweftError(
            f"{name} is not the counts of one sample, and only such files can be read together."
        )
    return None


def _has_counts(grid: Grid) -> bool:
    rows = [grid.cells(row) for row in grid.spread(20)]
    fitting = [
        cells
        for cells in rows
        if 2 <= len(cells) <= 4
        and re.fullmatch(r"\d+(\.\d+)?", cells[-1])
        and not any(map(str.isdigit, cells[1:-1]))
    ]
    return 2 * len(fitting) > len(rows)


def side_by_side(columns: list[Expression]) -> Expression:
    first = columns[0]
    values = np.empty((len(first.genes), len(columns)))
    for at, column in enumerate(columns):
        rows = find_ids(first.genes, column.genes, column.samples[0])
        if (rows < 0).any() or len(column.genes) != len(rows):
            raise GeneweftError(
                f"{column.samples[0]} and {first.samples[0]} do not count the same genes: only one has "
                f"{some_of(first.genes.symmetric_difference(column.genes))}. One file may be cut short, "
                "come from another annotation, or not be a sample."
            )
        values[:, at] = column.values[rows, 0]
    samples = pd.Index([column.samples[0] for column in columns], dtype=object)
    whole = bool((values == np.rint(values)).all())
    scale: Scale = "counts" if whole else "unknown"
    return without_totals(Expression(values, first.genes, samples, first.gene_info, scale=scale))
