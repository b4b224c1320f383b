"""Open a result folder, or anyone's CDT file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..io.formats.treeview import read_cdt
from ..io.reading import read
from ..model.expression import Expression
from ..model.partition import Partition
from ..model.section import HasResults, Section
from ..model.tree import Tree
from ..runtime.errors import GeneweftError, some_of
from ..runtime.files import PathLike, file_hash
from ..runtime.messages import muted
from . import format_1
from .analysis import Analysis
from .folder import RECORD, finish_pending_move, read_record, records_in
from .records import read_section, require_known_format, sections_in, stored_beside
from .result_files import MEANINGS
from .saved_tables import rows_of, saved_table


@dataclass(frozen=True, repr=False)
class Results(HasResults):
    """Several results that share a folder with no analysis. `section` picks one."""

    sections: tuple[Section, ...]

    @property
    def results(self) -> tuple[Section, ...]:
        return self.sections

    def __repr__(self) -> str:
        return f"Results: {some_of((section.kind for section in self.sections), 20)}"


def load(path: PathLike) -> Any:
    """Open what was saved, as the type that it had.

    The folder of `run` or `cluster` gives an `Analysis`, with all results saved into it since among its
    `sections`; so does a CDT file with the trees beside it. A folder of one other result gives that result,
    as does a record such as out/gsea.json. Where there are several, `.section("gsea")` picks one.
    """
    path = Path(path)
    if path.suffix == ".json" and (record := read_record(path)):
        record = format_1.upgraded(path, record)
        return read_section(path, record) if "kind" in record else load(path.parent)
    if not path.is_dir():
        data, gene_tree, sample_tree = read_cdt(path)
        return Analysis(data, path.name, gene_tree, sample_tree, account=data.notes, sources=data.sources)
    finish_pending_move(path)
    sections = sections_in(path)
    if read_record(path / RECORD) is not None:
        return load_analysis(path, sections)
    if not sections:
        raise GeneweftError(f"{path} has no {RECORD} of geneweft's, so it holds no finished result.")
    return sections[0] if len(sections) == 1 else Results(tuple(sections))


def load_analysis(folder: Path, sections: Sequence[Section] = ()) -> Analysis:
    """The folder's analysis, with those of the `sections` that are not about other samples or clusters."""
    if (record := read_record(folder / RECORD)) is None:
        raise GeneweftError(f"{folder} has no {RECORD}, so it is no result of run or cluster.")
    require_known_format(folder, record)
    try:
        with muted():
            analysis = _from_folder(folder, record)
    except GeneweftError:
        raise
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise GeneweftError(f"The files of {folder} no longer fit its {RECORD} ({error!r}).") from None
    own = filter(analysis.admits, sections)
    return analysis.with_sections(*(one.without_repeats(analysis.results, analysis.steps) for one in own))


def report_of(folder: Path, analysis: Analysis | None, sections: Sequence[Section], command: str = "") -> str:
    """The page of a folder, in the colours with which it was saved."""
    from ..report.page import render, render_sections

    if analysis is None:
        recorded = (record.get("command") for record in records_in(folder).values())
        return render_sections(sections, command or next(filter(None, recorded), ""))
    return render(analysis, **(read_record(folder / RECORD) or {}).get("drawing", {}))


def _from_folder(folder: Path, record: dict[str, Any]) -> Analysis:
    data = _data(folder, record)
    if record["format_version"] == 1:
        parts = format_1.analysis_parts(folder, record, data.samples)
    else:
        parts = stored_beside(folder / RECORD)
    for axis, ids in (("gene", data.genes), ("sample", data.samples)):
        if made := record[f"{axis}s"].get("tree"):
            linkage = saved_table(folder / f"{axis}_tree.tsv").to_numpy(float)
            parts[f"{axis}_tree"] = Tree(linkage, ids, made["metric"], made["linkage"])
        parts[f"{axis}_clusters"] = _clusters(folder, record, axis, ids, parts.get(f"{axis}_clusters"))
    if "samples.tsv" in record["files"] and _is_edited(folder, record, "samples.tsv"):
        parts["design"] = None
    return Analysis(
        data, record["title"], **parts, options=record["options"], sources=data.sources
    ).with_clusters()


def _data(folder: Path, record: dict[str, Any]) -> Expression:
    data, kinds = read(folder), record["column_kinds"]
    sheet = (
        rows_of(data.samples, folder / "samples.tsv", kinds["samples"])
        if "samples" in kinds
        else pd.DataFrame()
    )
    dropped = {
        name: saved_table(folder / f"{name}.tsv")
        for name in ("dropped", "dropped_samples")
        if f"{name}.tsv" in record["files"]
    }
    meanings = {name: record[name] for name in MEANINGS if name in record}
    return replace(data, sample_info=sheet, notes=tuple(record["decisions"]), **meanings, **dropped)


def _clusters(
    folder: Path, record: dict[str, Any], axis: str, ids: pd.Index, stored: Partition | None
) -> Partition | None:
    """Those that were stored, unless the user has changed the labels in their table since."""
    if not (made := record[f"{axis}s"].get("clusters")):
        return None
    name = f"{axis}_clusters"
    if stored is not None and not stored.ids.astype(str).equals(ids.astype(str)):
        stored = None
    if stored is not None and not _is_edited(folder, record, f"{name}.tsv"):
        return stored if stored.ids.equals(ids) else replace(stored, labels=stored.labels.set_axis(ids))
    table = rows_of(ids, folder / f"{name}.tsv", record["column_kinds"][name])
    if stored is None:
        return Partition(table["cluster"], made["method"], table[made["details"]], None, made["parameters"])
    return stored if stored.labels.tolist() == table["cluster"].tolist() else Partition(table["cluster"])


def _is_edited(folder: Path, record: dict[str, Any], name: str) -> bool:
    return file_hash(folder / name) != record["files"][name]
