"""A result's record, and the results that share a folder."""

import hashlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

from ..io.formats.graphml import write_graphml
from ..io.stored import is_own, restore
from ..io.tables.sheets import write_table
from ..model.expression import Expression
from ..model.section import PlainSection, Section
from ..runtime.errors import GeneweftError, check_choice, warn
from . import format_1
from .folder import FORMAT_VERSION, RECORD, Draft, records_in

FigureFormat = Literal["png", "pdf", "svg"]


def check_formats(figures: Sequence[str]) -> None:
    for suffix in figures:
        check_choice("figures", suffix, FigureFormat)


def write_tables(tables: dict[str, Any], draft: Draft) -> None:
    for stem, table in tables.items():
        write_table(table, draft / (stem if "." in stem else f"{stem}.tsv"))


def write_figures(figures: dict[str, Any], draft: Draft, formats: Sequence[str]) -> None:
    for stem, figure in figures.items():
        for suffix in dict.fromkeys(formats):
            figure.savefig(draft / f"{stem}.{suffix}")


def write_extras(section: Section, draft: Draft, formats: Sequence[str]) -> None:
    """Its figures, and the files that other programs open."""
    from ..plot.sections import figures_of

    if formats:
        write_figures(figures_of(section, for_folder=True), draft, formats)
    if export := _EXPORTS.get(type(section).__name__):
        export(section, draft)


def _matrices(found: Any, draft: Draft) -> None:
    from ..io.formats.motif_files import write_meme

    if found.motifs:
        write_meme(found.motifs, draft / f"{found.stem}.meme")


def _graphs(network: Any, draft: Draft) -> None:
    write_graphml(network, draft / "network.graphml")
    if not network.scores.empty:
        write_graphml(network.only("regulates gene", "regulates module"), draft / "regulators.graphml")


def _module_graph(modules: Any, draft: Draft) -> None:
    write_graphml(modules.network, draft / "modules.graphml")


# By the name of a result's class.
_EXPORTS = {"ClusterMotifs": _matrices, "Network": _graphs, "ModuleNetwork": _module_graph}


def storable(section: Section) -> Section:
    """A class of the user's own cannot be rebuilt safely, so its tables and words are kept."""
    if is_own(type(section)):
        return section
    names = (section.kind, section.heading, section.axis, section.command)
    content = (section.tables(), section.findings(), section.methods_text())
    return PlainSection(*names, *content, describes=section.describes)


def store_name(record_name: str) -> str:
    return f"{Path(record_name).stem}.npz"


def require_known_format(path: Path, record: dict[str, Any]) -> None:
    if record.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise GeneweftError(f"{path} was written by a later version of geneweft. Upgrade to open it.")


def stored_beside(record_path: Path) -> Any:
    if not (path := record_path.with_name(store_name(record_path.name))).is_file():
        raise GeneweftError(f"{path} is missing. Put it back, or run the command again.")
    return restore(path)


def read_section(path: Path, record: dict[str, Any]) -> Section:
    require_known_format(path, record)
    section = format_1.section(path, record) if record["format_version"] == 1 else stored_beside(path)
    if not isinstance(section, Section):
        raise GeneweftError(f"{path.with_name(store_name(path.name))} does not belong to {path.name}.")
    return section


def sections_in(folder: Path, but: Collection[str] = (), study: str | None = None) -> list[Section]:
    """The results that were saved on their own, but for those saved beside the analysis of another study."""
    records = _upgraded_records(folder)
    study = study or records.get(RECORD, {}).get("study")
    sections = []
    for name, record in records.items():
        if "kind" in record and name not in but and (study is None or record.get("study", study) == study):
            try:
                sections.append(read_section(folder / name, record))
            except GeneweftError as error:  # no reason to lose the others, or new work
                warn(f"The result of {name} is left out. {error}")
    return sections


def study_mark(data: Expression) -> str:
    """The same for the same samples, whichever of them were set aside."""
    names = sorted(map(str, [*data.samples, *data.dropped_samples["id"]]))
    return hashlib.sha256("\n".join(names).encode()).hexdigest()[:16]


def _upgraded_records(folder: Path) -> dict[str, dict[str, Any]]:
    return {name: format_1.upgraded(folder / name, record) for name, record in records_in(folder).items()}


def outdated_by(folder: Path, clusters: Collection[str], kinds: Collection[str]) -> list[str]:
    """The records that new clusters retire: those of the folder's earlier clusters, or about them."""
    records = _upgraded_records(folder)
    gone = {mark for record in records.values() for mark in record.get("fingerprints", ())} - {*clusters}
    return [
        name
        for name, record in records.items()
        if record.get("fingerprints") or record.get("describes") in gone or record.get("kind") in kinds
    ]


def about_earlier_calls(folder: Path, name: str, calls: str | None) -> list[str]:
    """The records about the genes that an earlier test called, unless those are the folder's clusters too."""
    records = records_in(folder)
    earlier = records.get(name, {}).get("calls")
    if earlier in (None, calls, *records.get(RECORD, {}).get("fingerprints", ())):
        return []
    return [own for own, record in records.items() if record.get("describes") == earlier]
