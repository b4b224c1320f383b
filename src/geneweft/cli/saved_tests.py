"""The saved tests of each gene, as the input of a later command."""

from pathlib import Path

from ..discovery.experiments.gene_table import Differential
from ..pipeline.folder import RECORD, records_in
from ..pipeline.loading import load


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
