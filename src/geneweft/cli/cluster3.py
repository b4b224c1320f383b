"""geneweft cluster3"""

import shutil
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from .. import __version__
from ..runtime.errors import GeneweftError, check_count, warn
from .outputs import output_file

if TYPE_CHECKING:
    from ..pipeline.cluster3_job import Adjustments
    from ..pipeline.cluster3_modes import Mode

_METRICS: tuple[Any, ...] = (
    *(None, "uncentred", "pearson", "absolute_uncentred", "absolute_pearson"),
    *("spearman", "kendall", "squared_euclidean", "manhattan"),
)
_LINKAGES: dict[str, Any] = {"m": "complete", "s": "single", "c": "centroid", "a": "average"}
_AVERAGES: dict[str | None, Any] = {None: None, "a": "mean", "m": "median"}


def _flag(name: str) -> Parameter:
    return Parameter(name=name, negative=(), show_default=False)


def cluster3(
    *,
    file: Annotated[Path | None, _flag("-f")] = None,
    job: Annotated[str | None, _flag("-u")] = None,
    log: Annotated[bool, _flag("-l")] = False,
    centre_genes: Annotated[Literal["a", "m"] | None, _flag("-cg")] = None,
    normalise_genes: Annotated[bool, _flag("-ng")] = False,
    centre_arrays: Annotated[Literal["a", "m"] | None, _flag("-ca")] = None,
    normalise_arrays: Annotated[bool, _flag("-na")] = False,
    gene_metric: Annotated[int, _flag("-g")] = 0,
    array_metric: Annotated[int, _flag("-e")] = 0,
    linkage: Annotated[Literal["m", "s", "c", "a"], _flag("-m")] = "m",
    n_clusters: Annotated[int | None, _flag("-k")] = None,
    n_starts: Annotated[int, _flag("-r")] = 10,
    som: Annotated[bool, _flag("-s")] = False,
    width: Annotated[int, _flag("-x")] = 2,
    height: Annotated[int, _flag("-y")] = 1,
    gene_pca: Annotated[bool, _flag("-pg")] = False,
    array_pca: Annotated[bool, _flag("-pa")] = False,
    version: Annotated[bool, _flag("-v")] = False,
    seed: int = 0,
    force: Annotated[bool, _flag("--force")] = False,
) -> None:
    """Take Cluster 3.0's flags and write its files, so that old scripts and Java TreeView keep working.

    The first of -k, -pg, -pa and -s decides what is done; without them, -g and -e give trees.

        geneweft cluster3 -f yeast.txt -cg a -g 2 -e 2 -m a

    Parameters
    ----------
    file
        The table to read.
    job
        The start of the output files' names. By default, the table's path without its extension.
    log
        Take log2. Values of 0 or less become missing.
    centre_genes
        Subtract each gene's mean (a) or median (m).
    normalise_genes
        Scale each gene to a sum of squares of 1.
    centre_arrays
        Subtract each array's mean (a) or median (m).
    normalise_arrays
        Scale each array to a sum of squares of 1.
    gene_metric
        Cluster the genes by: 1 uncentred correlation, 2 Pearson, 3 and 4 their absolute values, 5 Spearman,
        6 Kendall, 7 mean squared difference, 8 city-block distance. With 0, the default, they are not.
    array_metric
        Cluster the arrays, by the same codes.
    linkage
        Complete (m, the default), single (s), centroid (c) or average (a) linkage.
    n_clusters
        Run k-means with this many clusters.
    n_starts
        How often k-means starts anew; by default 10.
    som
        Make a self-organising map.
    width
        The map's first side; by default 2.
    height
        Its second side; by default 1.
    gene_pca
        Find the principal components of the genes.
    array_pca
        Find the principal components of the arrays.
    version
        Print the version.
    seed
        Fixes the random choices of k-means and the map.
    force
        Keep no backup of the files that are replaced, even if geneweft did not write them.
    """
    if version:
        sys.stdout.write(f"geneweft {__version__}, with the flags and files of Cluster 3.0\n")
        return
    if file is None:
        raise GeneweftError("Name the table to read with -f.")
    from ..pipeline import cluster3_modes as modes
    from ..pipeline.cluster3_job import Adjustments

    for flag, code in (("-g", gene_metric), ("-e", array_metric)):
        check_count(flag, code, least=0, most=len(_METRICS) - 1)
    for flag, number in (
        ("-k", 1 if n_clusters is None else n_clusters),
        ("-r", n_starts),
        ("-x", width),
        ("-y", height),
    ):
        check_count(flag, number)
    metrics = _METRICS[gene_metric], _METRICS[array_metric]
    asked = {"-k": n_clusters, "-pg": gene_pca, "-pa": array_pca, "-s": som}
    chosen, *ignored = [flag for flag, given in asked.items() if given] or [""]
    if ignored:
        warn(f"As in Cluster 3.0, {chosen} goes before {' and '.join(ignored)}; run each on its own.")
    if chosen in ("-k", "-s") and not any(metrics):
        raise GeneweftError(f"{chosen} needs a distance for the genes (-g) or the arrays (-e), such as -g 2.")
    mode: Mode
    if n_clusters:
        mode = modes.KMeans(*metrics, n_clusters, n_starts, seed)
    elif gene_pca or array_pca:
        mode = modes.Components(*(("euclidean", None) if gene_pca else (None, "euclidean")))
    elif som:
        mode = modes.Maps(
            modes.metric_for_maps(metrics[0]), modes.metric_for_maps(metrics[1]), (width, height), seed
        )
    else:
        mode = modes.Trees(*metrics, _LINKAGES[linkage])
    steps = Adjustments(
        log, _AVERAGES[centre_genes], normalise_genes, _AVERAGES[centre_arrays], normalise_arrays
    )
    _run(file, job or str(Path(str(file).removesuffix(".gz")).with_suffix("")), steps, mode, force)


def _run(file: Path, job: str, adjustments: "Adjustments", mode: "Mode", force: bool) -> None:
    from ..io.reading import read
    from ..io.tables.sheets import write_table
    from ..pipeline.cluster3_job import run_job

    outputs = {ending: Path(job + ending) for ending in mode.endings()}
    if not force and any(path.exists() and path.samefile(file) for path in outputs.values()):
        raise GeneweftError(f"The result would replace the input, {file}. Give another job name with -u.")
    if folder := next((path for path in outputs.values() if path.is_dir()), None):
        raise GeneweftError(f"{folder} is a folder. Give another job name with -u.")
    with ExitStack() as stack:
        foreign: list[Path] = []

        def draft_of(path: Path) -> Path:
            try:
                return stack.enter_context(output_file(path, force))
            except GeneweftError:
                foreign.append(path)
                return stack.enter_context(output_file(path, force=True))

        drafts = {ending: draft_of(path) for ending, path in outputs.items()}
        # A tree's file is named after its table, which a draft's name does not allow.
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        left_out = run_job(
            read(file, transpose=False), adjustments, mode, lambda ending: scratch / f"job{ending}"
        )
        for ending, draft in drafts.items():
            shutil.copyfile(scratch / f"job{ending}", draft)
        if (record := Path(f"{job}.dropped.tsv")).exists() or len(left_out):
            write_table(left_out, draft_of(record))
        for path in foreign:
            _back_up(path)


def _back_up(path: Path) -> None:
    """Scripts count on Cluster 3.0 overwriting, but the old file may be the only copy of someone's work."""
    backup = next(name for number in count(1) if not (name := Path(f"{path}.~{number}~")).exists())
    shutil.copy2(path, backup)
    warn(f"{path} is not as geneweft wrote it, so it is kept as {backup.name}.")
