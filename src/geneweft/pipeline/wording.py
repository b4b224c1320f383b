"""The words for what no section covers: the data, their preparation and the trees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from typing import TypeVar

from .. import __version__
from ..model.expression import Expression
from ..model.section import Section, for_methods
from ..runtime.errors import counted
from ..view.captions import recipe
from ..view.findings import Findings

Whole = TypeVar("Whole", bound=Findings)

_ORDERS = {
    True: ("optimally (Bar-Joseph et al. 2001)", "Bar-Joseph et al. 2001, Bioinformatics 17:S22"),
    False: ("by weight (Eisen et al. 1998)", "Eisen et al. 1998, PNAS 95:14863"),
}
_VAGUE_NAME = re.compile(r"((raw|gene|expression|expr|counts?|matrix|data|tpm)[ _-]?)*", re.IGNORECASE)


def title(data: Expression) -> str:
    if not data.sources:
        return "expression data"
    first = data.sources[0]
    alike = [source.resolve() for source in data.sources if source.suffix == first.suffix]
    # The home folder would give the user's name away.
    if len(alike) > 2:
        folder = Path(commonpath([source.parent for source in alike]))
        return first.name if folder == Path.home() or not folder.name else folder.name
    names = [first.name, *[first.parent.name] * (first.parent.resolve() != Path.home())]
    return next((name for name in names if not _VAGUE_NAME.fullmatch(name.partition(".")[0])), first.name)


def in_words(result: Whole, seed: int, checks: Sequence[Section] = (), is_optimal: bool = True) -> Whole:
    """With an account of the rows, and the methods of every step that the data's notes and `checks` tell."""
    steps = [f"Data were analysed with geneweft {__version__} (seed {seed})."]
    steps += for_methods(result.data.notes)
    steps += [check.methods_text() for check in checks]
    cited = []
    for noun, tree in zip(result.nouns, (result.gene_tree, result.sample_tree), strict=True):
        if tree is not None:
            order, work = _ORDERS[is_optimal or noun not in (result.axis[:-1], "item")]
            steps.append(
                f"The {noun}s were arranged in a tree ({recipe(tree)}), with leaves ordered {order}."
            )
            cited.append(work)
    text = " ".join(step for step in dict.fromkeys(steps) if step.strip("."))
    return replace(result, account=(_accounting(result), *result.account), steps=text, cited=tuple(cited))


def _accounting(result: Findings) -> str:
    data, (rows, columns) = result.data, result.nouns
    if rows == columns:
        return f"All {counted(len(data.genes), rows)} were clustered, from a table that compares them."
    if result.axis == "samples":
        data, rows, columns = data.T, columns, rows
    word = "in" if rows == "gene" else "on"
    kept = f"{counted(len(data.genes), rows)} {word} {counted(len(data.samples), columns)}"
    if data.dropped.empty:
        return f"All {kept} were analysed."
    kinds = data.dropped["reason"].str.partition(":")[0].value_counts()
    reasons = kinds.index[0] if len(kinds) == 1 else "; ".join(f"{why}: {n:,}" for why, n in kinds.items())
    read = counted(len(data.genes) + len(data.dropped), "row" if rows == "gene" else "column")
    return f"Of {read} read, {kept} were analysed, and {len(data.dropped):,} set aside ({reasons})."
