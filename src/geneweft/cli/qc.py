"""`geneweft qc`: judge the samples alone."""

from pathlib import Path

from ..discovery.samples import intake
from ..io.reading import read
from ..preprocessing.automatic import prepare
from ..preprocessing.roles import read_design
from .options import Options, OutputFolder, with_options
from .results import saving_result


@with_options(roles=read_design, preparing=prepare, reading=read)
def qc(
    data: list[Path], /, *, output: OutputFolder, roles: Options, preparing: Options, reading: Options
) -> None:
    """Judge each sample, and measure the batches.

    These are the checks with which `geneweft run` begins. The verdicts are written to qc.tsv, and what each
    column of the sheet explains to variation.tsv. For example:
    `geneweft qc counts.csv --samples samples.csv -o checks`.

    Parameters
    ----------
    data
        An expression matrix in any format, or folders of per-sample files.
    """
    with saving_result(output, ["qc.tsv", "variation.tsv"]) as save:
        save(intake.qc(read(data, **reading), **roles, **preparing))
