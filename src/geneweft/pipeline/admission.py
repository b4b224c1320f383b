"""All that `run` needs to know of the data as they came, so that it need not keep them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..discovery.samples.intake import study_of
from ..io.reading_notes import single_cell_warning
from ..model.expression import Data, as_expression
from ..model.study import Study
from ..runtime.errors import GeneweftError, counted, some_of
from ..runtime.memory import require_memory
from . import wording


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
