"""Read the design of a study from its sheet, or from the names of its samples."""

from collections.abc import Sequence

from ..model.design import Design
from ..model.expression import Data, as_expression
from ..model.sample_groups import PerSample


def read_design(
    data: Data,
    *,
    condition: Sequence[str] = (),
    time: str | None = None,
    block: Sequence[str] = (),
    batch: Sequence[str] = (),
    survival: tuple[str, str] | None = None,
    replicates: PerSample | None = None,
) -> Design:
    """Type each column of the sample sheet, and give it a role.

    Parameters
    ----------
    condition
        The columns that say how each sample was treated, or what it is.
    time
        The column of a time course.
    block
        The columns that name a donor, pair or cell line.
    batch
        The columns that say how the samples were handled.
    survival
        The two columns of a censored time: the time, and whether the event happened.
    replicates
        The column whose value replicates share, or "none".
    """
    return Design(as_expression(data).samples)
