"""`geneweft arrays`: raw scans to a matrix."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..io.arrays.scan_files import read_scans
from ..io.own_outputs import beside
from ..model.scans import Slides
from ..preprocessing.arrays.affymetrix import mas5
from ..preprocessing.arrays.two_colour import normalise_slides
from ..runtime.errors import GeneweftError
from .matrix_output import matrix_output
from .options import Force, Options, OutputFile, with_options
from .outputs import output_file


@with_options(reading=read_scans, two_colour=normalise_slides, affymetrix=mas5)
def arrays(
    *files: Path,
    output: OutputFile,
    plot: Annotated[bool, Parameter(show_default=False)] = True,
    force: Force = False,
    reading: Options,
    two_colour: Options,
    affymetrix: Options,
) -> None:
    """Turn raw two-colour or Affymetrix scans into a matrix.

    Two-colour slides become normalised log2 ratios, with MA plots in NAME.ma.png. CEL files become MAS5
    signals. What is known of the samples goes to NAME.samples.tsv. `geneweft run` finds it there.

        geneweft arrays *.gpr --targets targets.txt -o ratios.tsv
        geneweft arrays *.CEL --cdf HG-U133A.cdf -o signals.tsv

    Parameters
    ----------
    files
        GenePix, Spot, Agilent or CEL files, or their folder. A targets, GAL or CDF file may be among them.
    plot
        Draw the MA plots of two-colour slides.
    """
    with ExitStack() as outputs:
        save = outputs.enter_context(matrix_output(output, force))
        scans = read_scans(files, **reading)
        for option in affymetrix if isinstance(scans, Slides) else two_colour:
            raise GeneweftError(f"`{option}` does not apply to this kind of array.")
        if not isinstance(scans, Slides):
            return save(mas5(scans, **affymetrix))
        ratios = normalise_slides(scans, **two_colour)
        save(ratios.expression)
        if plot:
            from ..plot.ma_plots import ma

            ma(ratios).savefig(outputs.enter_context(output_file(beside(output, "ma.png"), force)))
    return None
