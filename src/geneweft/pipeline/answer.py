"""What one step of `run` adds to the analysis."""

from typing import NamedTuple

from ..model.partition import Partition
from ..model.section import Section


class Answer(NamedTuple):
    """The clusters of one axis, and the further results about them, the most important first."""

    clusters: Partition
    sections: tuple[Section, ...] = ()
