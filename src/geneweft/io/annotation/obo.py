"""The terms of an OBO ontology, and the links along which annotations pass upwards."""

import re
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from ...model.gene_sets import membership_matrix
from ...runtime.errors import GeneweftError
from ...runtime.files import PathLike
from ..tables.text import read_text

# Nine tenths of the file is definitions and synonyms, which one pattern skips faster than a loop can.
_NEEDED = re.compile(
    r"\n(\[|id:|is_a:|name:|namespace:|alt_id:|is_obsolete:|replaced_by:|relationship: *part_of )(.*)"
)
_RELEASE = re.compile(r"^data-version: *(?:\S*releases/)?([^\s/]+)", re.MULTILINE)
_NAME_END = re.compile(r' (?:! .*|\{\w+=".*\})$')


@dataclass
class _Stanza:
    id: str = ""
    name: str = ""
    namespace: str = ""
    obsolete: bool = False
    parents: list[str] = field(default_factory=list)
    alternates: list[str] = field(default_factory=list)
    replacements: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Ontology:
    """The current terms. `positions` also knows alternate ids, and obsolete ones with one replacement."""

    terms: list[str]
    names: list[str]
    namespaces: list[str]
    parents: sparse.csr_array  # terms by their parents, over is_a and part_of
    positions: dict[str, int]
    obsolete: frozenset[str]
    release: str

    def ancestors(self, rows: np.ndarray) -> sparse.csr_array:
        """For each term in `rows`, itself and all terms above it."""
        reached = frontier = membership_matrix(range(len(rows)), rows, (len(rows), len(self.terms)))
        while frontier.nnz:
            frontier = (frontier @ self.parents) > reached
            reached = reached + frontier
        return reached


def read_obo(path: PathLike) -> Ontology:
    text = read_text(path)
    stanzas = {stanza.id: stanza for stanza in _term_stanzas(text) if stanza.id}
    current = [stanza for stanza in stanzas.values() if not stanza.obsolete]
    if not current:
        raise GeneweftError(
            f"{path} has no [Term], so it is not an ontology in OBO format like go-basic.obo."
        )
    positions = {name: row for row, stanza in enumerate(current) for name in stanza.alternates}
    positions |= {stanza.id: row for row, stanza in enumerate(current)}
    obsolete = {n: s for s in stanzas.values() if s.obsolete for n in (s.id, *s.alternates)}
    for name in obsolete.keys() - positions.keys():
        if (replacement := _replacement(name, obsolete, positions)) is not None:
            positions[name] = replacement
    # The full ontology, unlike go-basic, also links one aspect to another.
    links = [
        (row, above)
        for row, stanza in enumerate(current)
        for parent in stanza.parents
        if (above := positions.get(parent)) is not None and current[above].namespace == stanza.namespace
    ]
    release = _RELEASE.search(text[:10_000])
    return Ontology(
        [stanza.id for stanza in current],
        [stanza.name or stanza.id for stanza in current],
        [stanza.namespace for stanza in current],
        membership_matrix([row for row, _ in links], [above for _, above in links], (len(current),) * 2),
        positions,
        frozenset(obsolete),
        release[1] if release else "unknown",
    )


def _term_stanzas(text: str) -> list[_Stanza]:
    stanzas, stanza = [], _Stanza()
    for tag, rest in _NEEDED.findall("\n" + text):
        value = rest.strip()
        if tag == "[":
            stanza = _Stanza()
            if value.startswith("Term]"):
                stanzas.append(stanza)
        elif tag == "name:":
            stanza.name = (
                _NAME_END.sub("", value).replace("\\", "") if "!" in value or "{" in value else value
            )
        elif value:
            word = value.split(None, 1)[0]
            if tag == "id:":
                stanza.id = word
            elif tag == "namespace:":
                stanza.namespace = word
            elif tag == "alt_id:":
                stanza.alternates.append(word)
            elif tag == "replaced_by:":
                stanza.replacements.append(word)
            elif tag == "is_obsolete:":
                stanza.obsolete = word.lower() == "true"
            else:
                stanza.parents.append(word)
    return stanzas


def _replacement(name: str, obsolete: dict[str, _Stanza], positions: dict[str, int]) -> int | None:
    """Follow `replaced_by`, which may lead through further obsolete terms, but never choose among several."""
    seen = set()
    while name not in positions:
        if name in seen or name not in obsolete or len(obsolete[name].replacements) != 1:
            return None
        seen.add(name)
        name = obsolete[name].replacements[0]
    return positions[name]
