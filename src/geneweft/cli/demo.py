from pathlib import Path

from .. import example
from .options import OutputFolder, with_options
from .run import run


@with_options()
def demo(*, output: OutputFolder = Path("geneweft-demo")) -> None:
    """Run the whole analysis on the embedded yeast cell-cycle data of Spellman et al. 1998."""
    run(
        [example.EXPRESSION],
        output=output,
        title="The yeast cell cycle (Spellman et al. 1998)",
        ontology=example.ONTOLOGY,
        annotations=example.ANNOTATIONS,
        promoters=example.PROMOTERS,
    )
