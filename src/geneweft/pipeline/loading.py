"""Open a result folder, or anyone's CDT file, as an Analysis."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..io.formats.motif_files import read_motifs
from ..io.formats.treeview import read_cdt
from ..io.reading import read
from ..io.tables.formulas import unguarded
from ..model.identifiers import require_ids
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.errors import GeneweftError
from ..runtime.files import PathLike
from ..runtime.messages import muted
from .analysis import Analysis
from .folder import FORMAT_VERSION, finish_pending_move, read_record
from .saving import RECORD, TABLES


def load(path: PathLike) -> Analysis:
    """Open the folder that `run` or `cluster` wrote, or a CDT file with the trees beside it."""
    path = Path(path)
    if not path.is_dir():
        data, gene_tree, sample_tree = read_cdt(path)
        return Analysis(data, path.name, gene_tree, sample_tree, summary=data.notes[:1], sources=data.sources)
    finish_pending_move(path)
    if (record := read_record(path / RECORD)) is None:
        raise GeneweftError(f"{path} has no {RECORD} of geneweft's, so it holds no finished result.")
    if record.get("format_version") != FORMAT_VERSION:
        raise GeneweftError(f"{path} was written by a later version of geneweft. Upgrade to open it.")
    try:
        with muted():
            return _from_folder(path, record)
    except GeneweftError:
        raise
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise GeneweftError(f"The files of {path} no longer fit its {RECORD} ({error!r}).") from None


def _from_folder(folder: Path, record: dict[str, Any]) -> Analysis:
    tables = {name: _table(folder / f"{name}.tsv", kinds) for name, kinds in record["column_kinds"].items()}
    data = read(folder / "expression.tsv")
    data = replace(
        data,
        sample_info=_by_id(tables.pop("samples", None), data.samples, "samples.tsv"),
        scale=record["scale"],
        dropped=tables.pop("dropped"),
        dropped_samples=tables.pop("dropped_samples", data.dropped_samples),
        notes=tuple(record["decisions"]),
    )
    gene_tree, gene_clusters = _axis("gene", data.genes, record["genes"], tables)
    sample_tree, sample_clusters = _axis("sample", data.samples, record["samples"], tables)
    motifs = read_motifs(folder / "motifs.meme") if "motifs.meme" in record["files"] else []
    pca = _by_id(tables.pop("sample_pca"), data.samples, "sample_pca.tsv") if "sample_pca" in tables else None
    return Analysis(
        data,
        record["title"],
        gene_tree,
        sample_tree,
        gene_clusters,
        sample_clusters,
        **{name: tables.pop(name, None) for name in TABLES},
        motif_matrices={motif.id: motif.frequencies for motif in motifs},
        sample_pca=pca,
        pca_variance=tuple(record["pca_variance"]),
        summary=tuple(record["summary"]),
        methods=record["methods"],
        options=record["options"],
        sources=data.sources,
        found_motifs=motifs,
        further_tables=tables,
    )


def _table(path: Path, kinds: dict[str, str]) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, skip_blank_lines=False)
    table = table.rename(columns=unguarded)
    for name, cells in table.items():
        if name not in kinds:
            table[name] = cells.map(unguarded).astype(object)
        elif kinds[name] == "b":
            table[name] = cells.str.lower() == "true"
        else:
            numbers = cells.map(lambda cell: float(unguarded(cell) or "nan")).astype(float)
            table[name] = numbers if kinds[name] == "f" or numbers.isna().any() else numbers.astype(int)
    return table


def _by_id(table: pd.DataFrame | None, ids: pd.Index, name: str) -> pd.DataFrame:
    """The rows of `ids`, which a spreadsheet may have sorted differently since."""
    if table is None:
        return pd.DataFrame()
    rows = require_ids(ids, pd.Index(table.iloc[:, 0].astype(str)), name)
    return table.iloc[rows, 1:].set_axis(ids)


def _axis(
    axis: str, ids: pd.Index, record: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> tuple[Tree | None, Partition | None]:
    tree = clusters = None
    if made := record.get("tree"):
        tree = Tree(tables.pop(f"{axis}_tree").to_numpy(float), ids, made["metric"], made["linkage"])
    if made := record.get("clusters"):
        table = _by_id(tables.pop(f"{axis}_clusters"), ids, f"{axis}_clusters.tsv")
        clusters = Partition(
            table["cluster"], made["method"], table[made["details"]], None, made["parameters"]
        )
    return tree, clusters
