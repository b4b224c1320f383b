"""One way in for every format of expression data."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..model.expression import Expression
from ..model.merging import MergeRule
from ..runtime.errors import GeneweftError, check_choice, some_of
from ..runtime.files import PathLike
from .annotation.gene_tables import join_genes
from .annotation.platforms import collapse_probes
from .arrays.cel import is_cel
from .arrays.spot_tables import find_header
from .formats import broad, geo, h5ad, htseq
from .own_outputs import recorded_scale, with_own_sheet
from .reading_notes import reported
from .tables.expression_table import read_table
from .tables.grid import Grid, read_grid
from .tables.matrix import Choices
from .tables.numbers import Decimal, is_number
from .tables.sample_sheets import drop_samples, join_samples
from .tables.text import open_binary

_SCAN = "raw scanner output, which `geneweft arrays` turns into a matrix"
# How files begin that are easily given by mistake, and what they are.
_OTHER_FILES = {
    (b"ATF\t",): _SCAN,
    (b"[CDF]", b"C\0\0\0"): "a chip description, which `geneweft arrays` takes with the CEL files",
    (
        b"^Annotation",
        b"^PLATFORM",
        b"Probe Set ID\tGene Symbol\tGene Title\n",
    ): "a platform, for `platform`",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "a web page; the download may have failed",
    (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "packed by something other than gzip; unpack it first",
    (b"X\n\0\0\0", b"RDX2", b"RDX3"): "in R's own format; save the matrix with write.csv",
    (b"%%MatrixMarket",): "a Matrix Market file; save it as h5ad",
}


def read(
    path: PathLike | Sequence[PathLike],
    *,
    samples: PathLike | pd.DataFrame | None = None,
    exclude_samples: Sequence[str] = (),
    gene_info: PathLike | None = None,
    platform: PathLike | None = None,
    collapse: MergeRule = "best",
    id_column: str | None = None,
    sample_columns: Sequence[str] = (),
    annotation_columns: Sequence[str] = (),
    na_values: Sequence[str] = (),
    decimal: Decimal | None = None,
    worksheet: str | None = None,
    transpose: bool = False,
) -> Expression:
    """Read an expression matrix, recognising its format by its content.

    It takes delimited text, xlsx, PCL, CDT, GCT, RES, GEO series matrices and DataSets, featureCounts and
    h5ad, gzipped or not; HTSeq's files in folders or tar archives; and a geneweft result folder.

    Values and identifiers are kept as they are, repeated identifiers too. Empty cells, NA and spreadsheet
    errors are missing; any other cell that is not a number is an error that names its line and column.
    Rows of totals go to `dropped`, and `notes` says what was found. Time and memory grow with the file.

    Parameters
    ----------
    path
        A file or folder, or several with HTSeq counts.
    samples
        A sample sheet (CSV, TSV, xlsx or a GEO series matrix), joined by sample name; or a CLS file. By
        default, the one that geneweft wrote with the data.
    exclude_samples
        Samples to leave out, such as rejected replicates: names, patterns such as "blank*", or a file
        that lists them.
    gene_info
        A table that describes the genes or probes, as by their symbols. It is joined by identifier, and
        every row stays.
    platform
        A GPL or CHIP file, by which to turn probes into genes.
    collapse
        How the probes of a gene become one row: "best" keeps that with the highest mean.
    id_column
        The column of identifiers. By default the first, unless it only numbers the rows.
    sample_columns
        The columns that are samples, by name or by a pattern such as "*_tpm". The rest become annotation.
    annotation_columns
        Columns that are not samples though they hold numbers.
    na_values
        Further cell contents that mean a missing value.
    decimal
        The decimal mark, where a table does not show it (as with 1,234).
    worksheet
        The sheet of an xlsx workbook. By default the largest.
    transpose
        The file has samples in rows and genes in columns.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("counts.csv").write_text("gene;length;liver;skin\\nALB;2285;9,5;0\\nKRT14;1636;;7\\n")
    >>> gw.read("counts.csv").to_frame()
           liver  skin
    gene
    ALB      9.5   0.0
    KRT14    NaN   7.0
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else [Path(each) for each in path]
    check_choice("collapse", collapse, MergeRule)
    if decimal not in (None, ".", ","):
        raise GeneweftError(f"decimal must be '.' or ',', not {decimal!r}.")
    choices = Choices(
        id_column,
        _listed(sample_columns),
        _listed(annotation_columns),
        _listed(na_values),
        decimal,
        transpose,
    )
    data = _read_any(paths, choices, worksheet)
    if platform is not None:
        data = replace(data, notes=tuple(each.removesuffix(geo.PLATFORM_ADVICE) for each in data.notes))
    data = reported(data.T if transpose else data, some_of(each.resolve().name for each in paths))
    if samples is not None:
        data = join_samples(data, samples)
    elif len(paths) == 1:
        data = with_own_sheet(data, paths[0])
    data = drop_samples(data, exclude_samples)
    if gene_info is not None:
        data = join_genes(data, gene_info)
    return data if platform is None else collapse_probes(data, platform, rule=collapse)


def _listed(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _read_any(paths: list[Path], choices: Choices, worksheet: str | None) -> Expression:
    if len(paths) == 1 and (paths[0] / "expression.tsv").is_file():
        data = _read_any([paths[0] / "expression.tsv"], choices, worksheet)
        return replace(data, scale=recorded_scale(paths[0]))
    if len(paths) != 1 or paths[0].is_dir() or htseq.is_archive(paths[0]):
        return htseq.read_count_files(paths, choices)
    (path,) = paths
    start = b""
    if path.is_file():  # a pipe can be read only once
        with open_binary(path) as stream:
            start = stream.read(64)
    for beginnings, kind in _OTHER_FILES.items():
        if start.startswith(beginnings):
            raise GeneweftError(f"{path} is {kind}.")
    if is_cel(start):
        raise GeneweftError(f"{path} is {_SCAN}.")
    if start.startswith(h5ad.SIGNATURE):
        if choices != Choices(transposed=choices.transposed):
            raise GeneweftError(f"{path} is an h5ad file, to which the options for tables do not apply.")
        return replace(h5ad.read_h5ad(path), sources=(path,))
    return replace(_read_rows(read_grid(path, worksheet, choices.decimal or "."), choices), sources=(path,))


def _read_rows(grid: Grid, choices: Choices) -> Expression:
    if broad.is_gct(grid):
        return broad.read_gct(grid, choices)
    if broad.is_res(grid):
        return broad.read_res(grid, choices)
    if geo.is_geo(grid):
        return geo.read_geo(grid, choices)
    if htseq.is_count_file(grid):
        return htseq.side_by_side([htseq.read_count_file(grid, choices)])
    if broad.is_cls("\n".join(grid.lines[:2])):
        raise GeneweftError(f"{grid.name} is a CLS file of classes, for `samples`.")
    if _is_scan(grid) and not choices.sample_columns:
        raise GeneweftError(f"{grid.name} is {_SCAN}.")
    data = read_table(grid, choices)
    from_feature_counts = {"Chr", "Start", "End", "Strand", "Length"} <= set(data.gene_info.columns)
    return replace(
        data,
        gene_info=data.gene_info.drop(columns="GID", errors="ignore"),
        sample_info=data.sample_info.drop(columns="AID", errors="ignore"),
        scale="counts"
        if from_feature_counts and grid.lines[0].startswith("# Program:featureCounts")
        else "unknown",
    )


def _is_scan(grid: Grid) -> bool:
    """Whether a scanner's header is among the first lines, leaving out those of values."""
    rows = [row for row, line in enumerate(grid.lines[:50]) if len(line) < 10_000]
    return (
        find_header(grid.take([row for row in rows if not is_number(grid.cells(row)[-1])][:12]))[0]
        is not None
    )
