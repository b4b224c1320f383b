"""The door: scale, samples and design are settled once, for every analysis that follows."""

from typing import Any

from ...model.expression import Data, as_expression
from ...model.study import Placement, Study
from ...preprocessing.automatic import Choices, prepared
from ...preprocessing.draft import Draft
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
    draft = Draft(given)
    logs, depths = prepared(draft, Choices(**options), design.groups if design.kind == "experiment" else None)
    rows, columns = draft.rows, draft.columns
    origin = (
        Placement(given.genes, rows, logs.dropped),
        Placement(given.samples, columns, logs.dropped_samples),
    )
    return Study(logs, logs, design.take(columns), depths, origin=origin)
