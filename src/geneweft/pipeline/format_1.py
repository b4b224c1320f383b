"""Open what format 1 wrote. It had no store, so its results come back as their tables and words."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..io.formats.motif_files import read_motifs
from ..model.section import PlainSection, Section
from ..runtime.files import file_hash
from .folder import RECORD
from .saved_tables import listed_clusters, rows_of, saved_table

# By the stem of a record: the kind and the heading of its result.
_COMMANDS = {
    "enrich": ("enrichment", "Enriched terms"),
    "gsea": ("gsea", "Gene set enrichment"),
    "validate": ("validation", "Validation"),
    "compare": ("comparison", "Comparison of methods"),
    "motifs": ("motifs", "Promoter motifs"),
    "network": ("network", "Network"),
    "classify": ("classification", "Prediction"),
}
# By the stem of a table of `run` or `cluster`: its heading and its axis.
_TABLES = {
    "cluster_summary": ("", "genes"),
    "memberships": ("", "genes"),
    "bic": ("", "genes"),
    "enrichment": ("Enriched terms", "genes"),
    "markers": ("Markers", "samples"),
    "associations": ("Associations", "samples"),
}
_NAMES = ("id", "term", "name", "genes", "source", "target", "first", "last", "folded_into", "cluster_name")


def upgraded(path: Path, record: dict[str, Any]) -> dict[str, Any]:
    """A record with the entries that format 2 added; one of a later format stays as it is."""
    if record.get("format_version") != 1:
        return record
    if path.name == RECORD:
        marks = (_fingerprint(path.with_name(f"{axis}_clusters.tsv")) for axis in ("gene", "sample"))
        return record | {"fingerprints": list(filter(None, marks))}
    if path.stem not in _COMMANDS:
        return record
    return record | {"kind": _COMMANDS[path.stem][0], "describes": _described(path, record)}


def analysis_parts(folder: Path, record: dict[str, Any], samples: pd.Index) -> dict[str, Any]:
    """What format 2 keeps in its store, but for the clusters."""
    from ..clustering.reduction.sample_map import SampleMap

    kinds, about_genes = record["column_kinds"], _fingerprint(folder / "gene_clusters.tsv")
    described = {"genes": about_genes, "samples": _fingerprint(folder / "sample_clusters.tsv")}
    sections: list[Section] = [
        PlainSection(
            stem,
            heading,
            axis,
            frames={stem: saved_table(folder / f"{stem}.tsv", kinds[stem])},
            describes=described[axis],
        )
        for stem, (heading, axis) in _TABLES.items()
        if stem in kinds
    ]
    if "motifs" in kinds:
        sections.append(
            _motifs(
                folder, "motifs", {"motifs": saved_table(folder / "motifs.tsv", kinds["motifs"])}, about_genes
            )
        )
    if "sample_pca" in kinds:
        scores = rows_of(samples, folder / "sample_pca.tsv", kinds["sample_pca"])
        sections.append(SampleMap(scores, tuple(record["pca_variance"])))
    return {
        "sections": tuple(sections),
        "axis": record["options"].get("axis", "genes"),
        "account": tuple(record["summary"]),
        "steps": record["methods"],
        "told": ("gene_clusters", "sample_clusters", *(section.kind for section in sections)),
    }


def section(path: Path, record: dict[str, Any]) -> Section:
    """The result of another command, from its upgraded record."""
    files = [path.with_name(Path(name).name) for name in record["files"] if name.endswith((".tsv", ".rnk"))]
    tables = {file.name.removesuffix(".tsv"): _typed(file) for file in files if file.is_file()}
    if "cluster_motifs" in tables:
        return _motifs(path.parent, "cluster_motifs", tables, record["describes"])
    summary = record.get("summary") or record.get("decisions", [])[-1:]
    lines = summary.splitlines() if isinstance(summary, str) else summary
    sentences = tuple(sorted(lines, key=lambda line: not line.startswith("Stability")))
    axis = record.get("options", {}).get("axis") or "genes"
    return PlainSection(
        *_COMMANDS[path.stem], axis, path.stem, tables, sentences, describes=record["describes"]
    )


def _motifs(folder: Path, stem: str, tables: dict[str, pd.DataFrame], describes: str) -> Section:
    from ..regulation.found_motifs import ClusterMotifs

    matrices = tuple(read_motifs(meme)) if (meme := folder / f"{stem}.meme").is_file() else ()
    known = None
    if "known_motifs" in tables:
        known = ClusterMotifs(tables["known_motifs"], (), 0, stem="known_motifs")
    return ClusterMotifs(tables[stem], matrices, 0, known, tables.get("sites"), stem, describes=describes)


def _typed(path: Path) -> pd.DataFrame:
    guessed = pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""], low_memory=False).dropna(
        axis=1, how="all"
    )
    kinds = {name: dtype.kind for name, dtype in guessed.dtypes.items() if dtype.kind in "bif"}
    return saved_table(path, {name: kind for name, kind in kinds.items() if name not in _NAMES})


def _described(path: Path, record: dict[str, Any]) -> str:
    """Format 1 noted the hashes of its inputs; a validation and a network list their clusters themselves."""
    if path.stem == "validate":
        return _fingerprint(path.with_name("validated_clusters.tsv"))
    if path.stem == "network":
        return _fingerprint(path.with_name("nodes.tsv"))
    clusters = path.with_name("gene_clusters.tsv")
    read = [file["sha256"] for file in record.get("inputs", []) if file["name"] == clusters.name]
    if read and clusters.is_file() and file_hash(clusters) in read:
        return _fingerprint(clusters)
    return "other clusters" if read or path.stem in ("enrich", "motifs") else ""


def _fingerprint(path: Path) -> str:
    with suppress(OSError, KeyError, ValueError):
        return listed_clusters(path).fingerprint
    return ""
