"""The door: scale, samples and design are settled once, for every analysis that follows."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model.expression import Data, as_expression
from ...model.study import Placement, Study
from ...preprocessing.automatic import prepare
from ...preprocessing.counts import _depths
from ...preprocessing.roles import read_design
from ...runtime.signatures import options_of


def study_of(data: Data | Study, *, keep_samples: bool = False, **options: Any) -> Study:
    """Prepare the values, read the design, judge the samples and take out the batches.

    Parameters
    ----------
    keep_samples
        Set no failed sample aside.
    **options
        Those of `read_design` and `prepare`.
    """
    if isinstance(data, Study):
        return data
    roles = {name: options.pop(name) for name in options_of(read_design) if name in options}
    given = as_expression(data)
    design = read_design(given, **roles)
    tracked = replace(
        given,
        gene_info=given.gene_info.assign(_row=np.arange(given.shape[0])),
        sample_info=given.sample_info.assign(_row=np.arange(given.shape[1])),
    )
    logs = prepare(tracked, **options)
    rows, columns = logs.gene_info["_row"].to_numpy(), logs.sample_info["_row"].to_numpy()
    logs = replace(
        logs, gene_info=logs.gene_info.drop(columns="_row"), sample_info=logs.sample_info.drop(columns="_row")
    )
    depths = None
    if any(sentence.endswith("from TMM.") for sentence in logs.notes[len(given.notes) :]):
        counts = np.ascontiguousarray(given.values[rows][:, columns].T)
        depths = _depths(counts, "tmm") if given.genes.is_unique and not np.isnan(counts).any() else None
    origin = (
        Placement(given.genes, rows, logs.dropped),
        Placement(given.samples, columns, logs.dropped_samples),
    )
    return Study(logs, logs, design.take(columns), depths, origin=origin)
