"""`geneweft preprocess`: filter, normalise, take out batches and impute."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..io.annotation.gene_lists import read_gene_list
from ..io.reading import read
from ..preprocessing import steps
from ..preprocessing.automatic import prepare
from ..preprocessing.batches.correction import remove_batches
from ..preprocessing.imputation import impute
from .matrix_output import matrix_output
from .options import Force, Options, OutputFile, with_options


@with_options(
    further_steps=steps.preprocess,
    preparing=prepare,
    batches=remove_batches,
    imputing=impute,
    reading=read,
    without=["method"],
)
def preprocess(
    data: list[Path],
    /,
    *,
    output: OutputFile,
    force: Force = False,
    log2: Annotated[bool, Parameter(name="--log2", negative=())] = False,
    genes: Path | None = None,
    further_steps: Options,
    preparing: Options,
    batches: Options,
    imputing: Options,
    reading: Options,
) -> None:
    """Filter, normalise, take out batches and impute.

    The automatic steps of `geneweft run` bring the data on to a log scale. Further steps run only when
    asked for: --ceiling and --min-range on the values as read, and the others afterwards. The dropped genes
    are written beside the output, as NAME.dropped.tsv.

        geneweft preprocess counts.csv -o clean.tsv --most-variable 2000 --standardise genes

    Parameters
    ----------
    data
        The expression matrix, in any format; or HTSeq's files, or folders or archives of them.
    log2
        Take a plain log2 in place of the automatic steps, unless the values are logs already.
    genes
        Keep the genes that this file lists.
    """
    options = further_steps | preparing | batches | imputing
    steps.require_complete(options)
    with matrix_output(output, force) as save:
        listed = None if genes is None else read_gene_list(genes)
        save(steps.preprocess(read(data, **reading), log2=log2, genes=listed, **options))
