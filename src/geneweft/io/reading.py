"""One way in for every format of expression data."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..model.expression import Expression
from ..model.merging import MergeRule
from ..runtime.errors import GeneweftError, check_choice, some_of
from ..runtime.files import PathLike
from ..runtime.signatures import as_list
from .annotation.gene_tables import join_genes
from .annotation.platforms import collapse_probes
from .arrays.cel import is_cel
from .arrays.spot_tables import find_header
from .cells.ten_x import matrices_in
from .formats import broad, geo, h5ad
from .formats.stored_matrix import read_stored_matrix
from .own_outputs import is_result, own_matrix, with_recorded_scale
from .portals.deliveries import delivered_with, matrix_in, unpacked_study
from .portals.maxquant import maxquant_header, read_maxquant
from .portals.sheets import with_sheets
from .quantifiers.folders import read_one_sample, read_samples
from .quantifiers.layouts import stated_layout
from .quantifiers.transcripts import sum_transcripts
from .reading_notes import reported, single_cell_warning
from .tables.archives import is_archive
from .tables.expression_table import read_table, without_leaf_names
from .tables.grid import Grid, read_grid
from .tables.matrix import Choices
from .tables.numbers import Decimal, is_number
from .tables.sample_sheets import drop_samples, keep_samples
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
    (b"%%MatrixMarket",): h5ad.SINGLE_CELLS,
}


def read(
    path: PathLike | Sequence[PathLike],
    *,
    samples: PathLike | pd.DataFrame | None = None,
    clinical: Sequence[PathLike] = (),
    only: Sequence[str] = (),
    exclude_samples: Sequence[str] = (),
    tx2gene: PathLike | None = None,
    gene_info: PathLike | None = None,
    platform: PathLike | None = None,
    collapse: MergeRule = "best",
    id_column: str | None = None,
    sample_columns: Sequence[str] = (),
    annotation_columns: Sequence[str] = (),
    na_values: Sequence[str] = (),
    decimal: Decimal | None = None,
    worksheet: str | None = None,
    transpose: bool | None = None,
) -> Expression:
    """Read an expression matrix, recognising its format by its content.

    It takes delimited text, xlsx, PCL, CDT, GCT, RES, GEO series matrices and DataSets, featureCounts,
    MaxQuant and h5ad, gzipped or not; the files of salmon, kallisto, RSEM, STAR, HTSeq or the GDC, in folders
    or tar archives; a cBioPortal study; and the folder of nf-core/rnaseq or of a geneweft result.

    Values and identifiers are kept as they are, repeated identifiers too. Empty cells, NA and spreadsheet
    errors are missing; any other cell that is not a number is an error that names its line and column.
    Rows of totals go to `dropped`, and `notes` says what was found. Time and memory grow with the file.

    Parameters
    ----------
    path
        A file or folder, or several with the counts of one sample each.
    samples
        A sample sheet (CSV, TSV, xlsx or a GEO series matrix), joined by sample name; or a CLS file. By
        default, the one that geneweft or a portal delivered with the data.
    clinical
        Further sheets, as of patients or their survival, which may lack some of the samples.
    only
        Keep the samples with these entries in the sheet, such as "cell_type=B cells".
    exclude_samples
        Samples to leave out, such as rejected replicates: names, patterns such as "blank*", or a file
        that lists them.
    tx2gene
        A GTF, or a table of transcripts and their genes, by which to sum transcripts to genes.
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
        In the files of single samples, the one column to take from each, such as NumReads or TPM.
    annotation_columns
        Columns that are not samples though they hold numbers.
    na_values
        Further cell contents that mean a missing value.
    decimal
        The decimal mark, where a table does not show it (as with 1,234).
    worksheet
        The sheet of an xlsx workbook. By default the largest.
    transpose
        The file has samples in rows and genes in columns. By default, if the columns are plainly genes.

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
    paths = list(map(Path, as_list(path)))
    check_choice("collapse", collapse, MergeRule)
    if decimal not in (None, ".", ","):
        raise GeneweftError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not paths:
        raise GeneweftError("Name a file or folder to read.")
    choices = Choices(
        id_column,
        _listed(sample_columns),
        _listed(annotation_columns),
        _listed(na_values),
        decimal,
        transpose,
    )
    with unpacked_study(paths[0]) if len(paths) == 1 else nullcontext(paths[0]) as given:
        inner = _matrix_in(given) if len(paths) == 1 and given.is_dir() else None
        matrix = inner or given
        data = read_matrix(
            [inner] if inner else paths, choices, worksheet, Path(tx2gene) if tx2gene else None
        )
        delivered = delivered_with(matrix)
        if delivered.has_counts:
            data = replace(data, scale="counts")
        if platform is not None:
            data = replace(data, notes=tuple(each.removesuffix(geo.PLATFORM_ADVICE) for each in data.notes))
        name = some_of(each.resolve().name for each in paths)
        data = reported(data, f"{name}/{inner.relative_to(given)}" if inner else name)
        data = with_sheets(data, given, matrix, samples, as_list(clinical))
    if given != paths[0]:
        data = replace(data, sources=(*paths, *(one for one in data.sources if one.parent != given)))
    data = keep_samples(drop_samples(data, exclude_samples), _listed(only))
    if cautions := single_cell_warning(data):
        data = replace(data, notes=(*data.notes, *cautions))
    if gene_info is not None:
        data = join_genes(data, gene_info)
    elif delivered.genes:
        data = join_genes(
            data, delivered.genes, columns=["Symbol", "Description", "GeneType", "EnsemblGeneID"]
        )
    return data if platform is None else collapse_probes(data, platform, rule=collapse)


def _listed(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str, as_list(names)))


def _matrix_in(folder: Path) -> Path | None:
    return own_matrix(folder) or matrix_in(folder)


def read_matrix(
    paths: list[Path], choices: Choices, worksheet: str | None = None, tx2gene: Path | None = None
) -> Expression:
    """The values in one file, or in the files of single samples, with genes in rows and nothing joined."""
    path = paths[0]
    if len(paths) > 1 or path.is_dir() or is_archive(path):
        if path.is_dir() and matrices_in(path):
            raise GeneweftError(f"{path} holds {h5ad.SINGLE_CELLS}.")
        data = read_samples(paths, choices, tx2gene)
    else:
        is_own = path == own_matrix(path.parent) and is_result(path.parent)
        data = _read_file(path, replace(choices, is_own=is_own), worksheet, tx2gene)
        data = replace(data, sources=(path, *data.sources))
        data = with_recorded_scale(data, path.parent) if is_own else data
    data = data.T if choices.transposed else data
    return data if tx2gene is None or tx2gene in data.sources else sum_transcripts(data, tx2gene)


def _read_file(path: Path, choices: Choices, worksheet: str | None, tx2gene: Path | None) -> Expression:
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
        return h5ad.read_h5ad(path)
    if path.suffix == ".npz":
        with h5ad.naming_damage(path):
            return replace(read_stored_matrix(path), sources=())
    grid = read_grid(path, worksheet, choices.decimal or ".")
    if not choices.is_own and (found := stated_layout(grid)):
        return read_one_sample(found, choices, tx2gene)
    return _read_rows(grid, choices)


def _read_rows(grid: Grid, choices: Choices) -> Expression:
    if broad.is_gct(grid):
        return broad.read_gct(grid, choices)
    if broad.is_res(grid):
        return broad.read_res(grid, choices)
    if geo.is_geo(grid):
        return geo.read_geo(grid, choices)
    if not choices.is_own and (header := maxquant_header(grid)) is not None:
        return read_maxquant(grid, header, choices)
    if broad.is_cls("\n".join(grid.lines[:2])):
        raise GeneweftError(f"{grid.name} is a CLS file of classes, for `samples`.")
    if _is_scan(grid) and not choices.sample_columns:
        raise GeneweftError(f"{grid.name} is {_SCAN}.")
    data = read_table(grid, choices)
    from_feature_counts = {"Chr", "Start", "End", "Strand", "Length"} <= set(data.gene_info.columns)
    return replace(
        without_leaf_names(data),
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
