"""`geneweft differential`."""

from pathlib import Path

from ..discovery.experiments import gene_responses
from ..discovery.samples.intake import study_of
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from ..preprocessing.automatic import prepare
from ..preprocessing.roles import read_design
from .options import Options, OutputFolder, with_options
from .results import saving_result


@with_options(
    testing=gene_responses.differential,
    roles=read_design,
    preparing=[study_of, prepare],
    annotation=read_annotation,
    reading=read,
    without=["survival"],
)
def differential(
    data: list[Path],
    /,
    *,
    output: OutputFolder,
    testing: Options,
    roles: Options,
    preparing: Options,
    annotation: Options,
    reading: Options,
) -> None:
    """Test each gene for a response to the conditions, as limma does.

    For example: `geneweft differential counts.csv --samples sheet.csv -o out`, perhaps with
    `--contrast dex treated control` or `--design "~ donor + strain * time"`.

    Parameters
    ----------
    data
        Counts, or an expression matrix in any format.
    """
    with saving_result(output, ["differential.tsv"]) as save:
        sets = read_annotation(**annotation)
        save(
            gene_responses.differential(read(data, **reading), gene_sets=sets, **testing | roles | preparing)
        )
