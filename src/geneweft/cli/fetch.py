"""`geneweft fetch`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..io.downloads.geo import ACCESSION, fetch_geo, fetch_platform
from ..io.downloads.organisms import fetch_organism
from ..runtime.errors import GeneweftError
from ..runtime.messages import note
from .options import Force, Options, with_options
from .outputs import output_file


@with_options(options=fetch_geo)
def fetch(
    names: list[str],
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    options: Options,
) -> None:
    """Download a GEO series or GO annotations into the cache, and print the path of each file.

    `geneweft fetch GSE42872 -o geo` gets a series with its platform, and `geneweft fetch human` what
    `--organism human` needs. Files that are in the cache need no network.

    Parameters
    ----------
    names
        GEO series (GSE), DataSets (GDS) or platforms (GPL); or organisms, such as human, mouse or yeast.
    output
        A folder to copy the files into.
    """

    def deliver(file: Path) -> str:
        if output is not None:
            with output_file(output / file.name, force) as draft:
                shutil.copyfile(file, draft)
            file = output / file.name
        sys.stdout.write(f"{file}\n")
        return shlex.quote(str(file))

    refresh = options.get("refresh", False)
    for name in map(str.strip, names):
        if name[:3].upper() in ("GSE", "GDS"):
            files = fetch_geo(name, **options)
            for table in files.tables:
                arguments = deliver(table.data)
                arguments += f" --platform {deliver(table.platform)}" if table.platform else ""
                if table.counts:
                    arguments = f"{deliver(table.counts)} --samples {arguments}"
                    arguments += f" --gene-info {deliver(table.genes)}" if table.genes else ""
                if table.has_values or table.counts:
                    note(f"Analyse it with: geneweft run {arguments} -o results")
            for file in files.supplementary:
                deliver(file)
        elif ACCESSION.fullmatch(name):
            deliver(fetch_platform(name, refresh=refresh))
        elif any(map(str.isdigit, name)) and not name.isdigit():
            raise GeneweftError(f"{name} is not a GEO series (GSE), DataSet (GDS) or platform (GPL).")
        else:
            for file in fetch_organism(name, refresh=refresh):
                deliver(file)
