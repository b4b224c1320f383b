"""The door: scale, samples and design are settled once, for every analysis that follows."""

from typing import Any

from ...model.expression import Data
from ...model.study import Study
from ...preprocessing.automatic import prepare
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
    logs = prepare(data, **options)
    return Study(logs, logs, read_design(logs, **roles))
