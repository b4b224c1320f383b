from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..pipeline.analysis import Analysis
from ..pipeline.folder import output_folder
from ..pipeline.loading import Results, load, report_of
from ..pipeline.result_files import REPORT
from .options import Force
from .outputs import output_file


def view(
    result: Path, /, *, output: Annotated[Path | None, Parameter(alias="-o")] = None, force: Force = False
) -> None:
    """Make the interactive report for a result folder, or for anyone's CDT file with its trees.

    For example: `geneweft view eisen.cdt`.

    Parameters
    ----------
    result
        A folder of results, or a CDT file with its GTR and ATR files beside it.
    output
        The HTML file. By default report.html in the folder, or the CDT's name with .html.
    """
    found = load(result)
    sections = found.sections if isinstance(found, Analysis | Results) else [found]
    page = report_of(result, found if isinstance(found, Analysis) else None, sections)
    if output is None and result.is_dir():
        if force:
            (result / REPORT).unlink(missing_ok=True)
        with output_folder(result, "view.json") as folder:
            (folder / REPORT).write_text(page, encoding="utf-8")
        return
    with output_file(output or result.with_suffix(".html"), force) as draft:
        draft.write_text(page, encoding="utf-8")
