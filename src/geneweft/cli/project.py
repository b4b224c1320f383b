"""`geneweft project`."""

from pathlib import Path

from ..discovery.samples.intake import study_of
from ..io.reading import read
from ..pipeline import projection
from ..preprocessing.automatic import prepare
from ..preprocessing.roles import read_design
from ..runtime.errors import GeneweftError
from .options import Options, OutputFolder, with_options
from .results import saving_result


@with_options(carrying=[projection.project, study_of, prepare], roles=read_design, reading=read)
def project(
    folder: Path,
    data: list[Path],
    /,
    *,
    output: OutputFolder,
    carrying: Options,
    roles: Options,
    reading: Options,
) -> None:
    """Carry a result's modules and subtypes over to new samples, and test whether they hold there.

    For example: `geneweft project females males.tsv --samples mice.tsv -o males`. On another platform, give
    both runs their genes' symbols or Entrez ids with `--gene-info`.

    Parameters
    ----------
    folder
        The result of run or cluster.
    data
        The new samples: counts, or an expression matrix in any format.
    """
    if output.resolve() == folder.resolve():
        raise GeneweftError(
            f"The new samples' tables would replace those of {folder}. Give another --output."
        )
    with saving_result(output, ["eigengenes.tsv", "preservation.tsv", "module_traits.tsv"]) as save:
        save(projection.project(folder, read(data, **reading), **carrying | roles))
