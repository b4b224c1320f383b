"""A data set as every analysis starts from it: scale, samples and design are settled."""

from dataclasses import dataclass

from .design import Design
from .expression import Expression
from .section import Section


@dataclass(frozen=True, eq=False)
class Study:
    """All parts have the same samples, in one order; those that failed are gone.

    Attributes
    ----------
    logs
        The expressed genes as normalised log2 values. Tests use these, with the batches as covariates.
    adjusted
        The same rows with the batches taken out, for modules, subtypes and pictures; else `logs` itself.
    counts
        The rows of `logs` as numbers of reads, if the data are counts or can be turned back into them.
    checks
        What was found about the samples and the batches.
    """

    logs: Expression
    adjusted: Expression
    design: Design
    counts: Expression | None = None
    checks: tuple[Section, ...] = ()
