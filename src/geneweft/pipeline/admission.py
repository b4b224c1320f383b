"""All that `run` needs to know of the data as they came, so that it need not keep them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..discovery.samples.intake import study_of
from ..model.expression import Data, Expression, as_expression
from ..model.study import Study
from ..runtime.errors import GeneweftError, counted, some_of, warn
from ..runtime.memory import require_memory
from . import wording

_FEWEST_CELLS, _CELLS_PER_DONOR, _ZEROS_IN_CELLS = 200, 20, 0.7
_DONOR = re.compile(
    r"donor|patient|individual|subject|mouse|animal|^ind$|sample|orig.ident|replicate", re.IGNORECASE
)


class Admitted(NamedTuple):
    study: Study
    title: str
    cautions: tuple[str, ...] = ()
    is_derived: bool = False


def admit(data: Data | Study | Callable[[], Data], options: dict[str, Any]) -> Admitted:
    if isinstance(data, Study):
        if options:
            raise GeneweftError(f"A Study is prepared already: give {some_of(options)} to study_of.")
        return Admitted(data, wording.title(data.logs))
    given = as_expression(data() if callable(data) else data)
    if min(given.shape) < 2:
        sizes = f"{counted(given.shape[0], 'gene')} and {counted(given.shape[1], 'sample')}"
        raise GeneweftError(f"At least two genes and two samples are needed, and the data have {sizes}.")
    require_memory(given.values.nbytes, "The analysis", "Keep fewer genes with geneweft preprocess.")
    cautions = single_cell_warning(given)
    study = study_of(given, **options)
    first = given.values[:, study.input_samples.positions[0]]
    is_derived = bool(np.isin(study.adjusted.values[:, 0], first).mean() < 0.5)
    return Admitted(study, wording.title(given), cautions, is_derived)


def single_cell_warning(data: Expression) -> tuple[str, ...]:
    """Cells would count as independent samples, though they share their donors."""
    n_cells = len(data.samples)
    donors = [
        name
        for name, column in data.sample_info.items()
        if _DONOR.search(str(name)) and 1 < column.nunique() <= n_cells / _CELLS_PER_DONOR
    ]
    if n_cells < _FEWEST_CELLS or not donors:
        return ()
    if (data.values[:: max(1, len(data.genes) // 1000)] == 0).mean() < _ZEROS_IN_CELLS:
        return ()
    sentence = (
        f"These look like {n_cells:,} single cells, from {data.sample_info[donors[0]].nunique():,} levels of "
        f"{donors[0]}. Cells of one donor are not independent, so the p-values here are too small: sum them "
        f"first, with geneweft pseudobulk --by {donors[0]} (add the condition and cell type)."
    )
    warn(sentence)
    return (sentence,)
