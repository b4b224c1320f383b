from pathlib import Path

from ..clustering.methods import OPTION_SOURCES, choose_method
from ..io.reading import read
from ..pipeline import one_method
from ..pipeline.analysis import Analysis
from ..pipeline.compiling import compiling_ahead
from ..pipeline.folder import RECORD
from ..pipeline.result_files import CORE_FILES
from .options import Options, OutputFolder, with_options
from .results import saving_result


@with_options(
    clustering=one_method.cluster, method_options=OPTION_SOURCES, drawing=Analysis.save, reading=read
)
def cluster(
    data: Path,
    *,
    output: OutputFolder,
    clustering: Options,
    method_options: Options,
    drawing: Options,
    reading: Options,
) -> None:
    """Cluster genes or samples by one method, on the values as given.

    For example: `geneweft cluster ratios.tsv -o out --linkage ward -k 20`, or
    `geneweft cluster logs.tsv -o out --method kmeans --axis samples -k 3`.

    Parameters
    ----------
    data
        An expression matrix, or a square table of distances or similarities.
    """
    choose_method(clustering.get("method", "hierarchical"), **method_options)  # refuse misfits before reading
    with (
        compiling_ahead("leaf order"),
        saving_result(output, [RECORD, "heatmap.png", *CORE_FILES], **drawing) as save,
    ):
        save(one_method.cluster(read(data, **reading), **clustering | method_options))
