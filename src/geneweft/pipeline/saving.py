"""Save one result, into a folder of its own or beside others."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..io.stored import store
from ..model.partition import Partition
from ..model.section import Section
from ..runtime.errors import GeneweftError, some_of, warn
from ..runtime.files import PathLike
from .folder import RECORD, Draft, output_folder, read_record
from .loading import load_analysis, report_of
from .provenance import invocation
from .records import (
    FigureFormat,
    about_earlier_calls,
    check_formats,
    outdated_by,
    sections_in,
    storable,
    store_name,
    study_mark,
    write_extras,
    write_tables,
)
from .result_files import CORE_FILES, REPORT


def save_section(section: Section, folder: PathLike, figures: Sequence[FigureFormat] = ("png",)) -> Path:
    check_formats(figures)
    folder, name = Path(folder), f"{section.command or section.kind or type(section).__name__.lower()}.json"
    with output_folder(folder, name, [REPORT]) as draft:
        write_tables(section.tables(), draft)
        if (record := read_record(folder / RECORD)) is not None:
            _refuse_files(CORE_FILES, folder, draft)
        write_extras(section, draft, figures)
        store(storable(section), draft / store_name(name))
        _record(section, draft)
        retired = draft.record["retires"] = about_earlier_calls(folder, name, draft.record.get("calls"))
        if isinstance(section, Partition):
            draft.record["fingerprints"] = [section.fingerprint]
            retired = draft.record["retires"] = outdated_by(folder, [section.fingerprint], [section.kind])
        # The order of the records is that in which `load` finds them.
        sections = [*sections_in(folder, but=[name, *retired]), section]
        sections.sort(key=lambda own: own.command or own.kind)
        analysis = load_analysis(folder, sections) if record else None
        if record and analysis:
            draft.record["study"] = study_mark(analysis.data)
            if not analysis.admits(section):
                _refuse_files(record["files"], folder, draft)
                other = "samples" if analysis.is_described_by(section) else "clusters"
                warn(f"This result is about other {other} than those in {folder}, and is not in its report.")
        page = report_of(folder, analysis, sections, invocation.get().line)
        (draft / REPORT).write_text(page, encoding="utf-8")
    return folder


def _refuse_files(names: Iterable[str], folder: Path, draft: Draft) -> None:
    if taken := [name for name in names if (draft / name).exists()]:
        raise GeneweftError(
            f"This result has its own {some_of(taken)}, and so has the analysis in {folder}. "
            "Choose another output folder."
        )


def _record(section: Section, draft: Draft) -> None:
    asked, facts = invocation.get(), section.facts()
    draft.record.update(
        kind=section.kind,
        describes=section.describes,
        command=asked.line,
        options={**asked.options, **getattr(section, "parameters", {}), **facts.pop("options", {})},
        decisions=getattr(section, "notes", ()),
        summary=section.findings(),
        methods=section.methods_text(),
        references=section.references(),
    )
    draft.record.update(facts)
    draft.record_inputs([*asked.inputs, *getattr(section, "sources", ())])
