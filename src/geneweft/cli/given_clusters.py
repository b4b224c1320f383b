"""What a later command takes from its input: clusters of genes, a list of genes, or the tests of each."""

from pathlib import Path

import pandas as pd

from ..discovery.experiments.gene_table import Differential
from ..io.annotation.gene_lists import is_gene_list, listed_genes
from ..io.formats.clusters import read_clusters
from ..io.tables.grid import read_grid
from ..model.expression import Expression
from ..model.partition import Partition
from ..pipeline.folder import RECORD, records_in
from ..pipeline.loading import load, load_analysis
from ..runtime.errors import GeneweftError


def clusters_in(
    path: Path, column: str | None
) -> tuple[Partition | pd.Index, Expression | pd.DataFrame | None]:
    """The clusters or the listed genes, and the genes that were measured if a result knows them."""
    if column is None and (tests := saved_tests(path)) is not None:
        if tests.responding.empty:
            raise GeneweftError(f"No gene responds in {path}, so there are none to explain. Try gsea.")
        return tests.calls, tests.genes
    if column is None and (listed := gene_list(path)) is not None:
        return listed, None
    groups = read_clusters(path, column=column)
    folder = path.parent if path.name == "gene_clusters.tsv" else path
    if not (folder / RECORD).is_file():
        return groups, None
    analysis = load_analysis(folder)
    stored = analysis.gene_clusters  # it has names that its table lacks
    return stored if stored and stored.fingerprint == groups.fingerprint else groups, analysis.data


def gene_list(path: Path) -> pd.Index | None:
    is_text = path.is_file() and not {".h5ad", ".tar", ".tgz"} & set(path.suffixes)
    return listed_genes(grid) if is_text and is_gene_list(grid := read_grid(path)) else None


def saved_tests(path: Path) -> Differential | None:
    """Those of a result's differential.tsv, or of a folder of `differential` that holds no analysis."""
    is_table = path.name == "differential.tsv"
    folder = path.parent if is_table else path
    records = records_in(folder)
    if "differential.json" in records and (is_table or RECORD not in records):
        return load(folder / "differential.json")
    if is_table and RECORD in records:
        return next((one for one in load(folder).results if isinstance(one, Differential)), None)
    return None
