"""GO terms as gene sets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...model.gene_sets import GeneSets, membership_matrix
from ...runtime.errors import GeneweftError, check_choice, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.messages import note
from ...runtime.signatures import as_list
from .gaf import Associations, read_associations
from .obo import Ontology, read_obo

Aspect = Literal["process", "function", "component"]

_ASPECTS = {
    "biological_process": "process",
    "molecular_function": "function",
    "cellular_component": "component",
}
_EXPERIMENTAL = {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"}
_INFERRED = {"IBA", "IBD", "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "IEA"}
_STATED = {"TAS", "NAS", "IC", "ND"}
_WORRYING_LOSS = 0.05


def read_go(
    ontology: PathLike,
    annotations: PathLike,
    *,
    aspects: Sequence[Aspect] = (),
    evidence: Sequence[str] = (),
    exclude_evidence: Sequence[str] = (),
    taxon: int | None = None,
) -> GeneSets:
    """Read the Gene Ontology as gene sets: each term with the genes annotated to it or below it.

    Annotations pass upwards over `is_a` and `part_of` only. Those marked NOT are left out. Alternate ids
    and obsolete terms with one `replaced_by` are followed; other obsolete terms, and terms that this
    release of the ontology lacks, are counted in the notes and left out. So are the three root terms.

    Parameters
    ----------
    ontology
        An OBO file, best go-basic.obo.
    annotations
        A GAF file or NCBI's gene2go.
    aspects
        The aspects of GO to use. By default, all three.
    evidence
        Keep only these evidence codes; "experimental" stands for all experimental ones.
    exclude_evidence
        Leave out these evidence codes, such as IEA.
    taxon
        The NCBI taxon to take from a file of several species, such as 9606.

    Examples
    --------
    >>> from geneweft import example
    >>> sets = gw.read_go(example.ONTOLOGY, example.ANNOTATIONS)
    >>> "MCM2" in sets["GO:0042555"]
    True
    """
    aspects = as_list(aspects)
    for aspect in aspects:
        check_choice("aspects", aspect, Aspect)
    wanted, unwanted = _codes(evidence), _codes(exclude_evidence)
    graph, found = read_obo(ontology), read_associations(annotations, taxon)
    table = found.table
    if wanted or unwanted:
        codes = table["evidence"].str.strip().str.upper()
        table = table[(codes.isin(wanted) | (not wanted)) & ~codes.isin(unwanted)]
        if table.empty:
            raise GeneweftError(
                f"The evidence filter leaves nothing. {annotations} has {some_of(set(codes))}."
            )
    cited = [term.strip() for term in table["term"].cat.categories]
    citations = table["term"].cat.codes.to_numpy()
    rows = np.array([graph.positions.get(term, -1) for term in cited])[citations]
    notes = _notes(graph, found, pd.Series(np.bincount(citations, minlength=len(cited)), cited))
    sets = _propagated(graph, found, rows[rows >= 0], table["gene"].to_numpy()[rows >= 0])
    sets = sets.take(sets.info["aspect"].isin(aspects)) if aspects else sets
    if not len(sets):
        raise GeneweftError(
            f"{annotations} uses no term of {ontology}" + (" in those aspects" if aspects else "") + ". Its "
            f"terms look like {some_of(cited[:2])}, and the ontology's like {some_of(graph.terms[:2])}."
        )
    note(*notes)
    sources = (Path(ontology), Path(annotations))
    return replace(sets, notes=notes, sources=sources)


def _codes(given: Sequence[str]) -> set[str]:
    codes = set(" ".join(as_list(given)).upper().replace(",", " ").split())
    known = _EXPERIMENTAL | _INFERRED | _STATED
    if unknown := codes - known - {"EXPERIMENTAL"}:
        raise GeneweftError(
            f"No such evidence code: {some_of(sorted(unknown))}. "
            f"Use experimental, or {', '.join(sorted(known))}."
        )
    return codes | _EXPERIMENTAL if "EXPERIMENTAL" in codes else codes


def _propagated(graph: Ontology, found: Associations, terms: np.ndarray, genes: np.ndarray) -> GeneSets:
    used, rows = np.unique(terms, return_inverse=True)
    direct = membership_matrix(rows, genes, (len(used), len(found.genes)))
    above = graph.ancestors(used)
    kept = [row for row in np.unique(above.indices) if graph.names[row] not in _ASPECTS]
    info = pd.DataFrame(
        {
            "name": [graph.names[row] for row in kept],
            "aspect": [_ASPECTS.get(graph.namespaces[row], graph.namespaces[row]) for row in kept],
            "depth": np.diff(graph.ancestors(np.array(kept)).indptr) - 1,
        },
        index=[graph.terms[row] for row in kept],
    )
    return GeneSets((direct.T @ above[:, kept]).T.tocsr(), info, found.genes, found.names)


def _notes(graph: Ontology, found: Associations, uses: pd.Series) -> tuple[str, ...]:
    """The release, and what became of the annotations. `uses` counts those of each term."""
    dated = f" dated {found.date}" if found.date else ""
    notes = [
        f"GO release {graph.release}, with {counted(uses.sum(), 'annotation')} of "
        f"{counted(len(found.genes), 'gene')}{dated}"
        + (f", not counting {found.n_negated:,} marked NOT." if found.n_negated else ".")
    ]
    uses = uses[uses > 0]
    now = np.array([graph.terms[graph.positions[t]] if t in graph.positions else "" for t in uses.index])
    obsolete = uses.index.isin(graph.obsolete)
    fates = {
        "Moved {} from alternate or obsolete ids to the current terms: {}.": (now != "")
        & (now != uses.index),
        "Left out {} to obsolete terms without a single replacement: {}.": (now == "") & obsolete,
        "Left out {} to terms that this release lacks: {}.": (now == "") & ~obsolete,
    }
    for sentence, mask in fates.items():
        if mask.any():
            notes.append(
                sentence.format(counted(uses[mask].sum(), "annotation"), some_of(uses.index[mask], 3))
            )
    if _WORRYING_LOSS < (lost := uses[now == ""].sum() / uses.sum()) < 1:
        warn(
            f"{lost:.0%} of the annotations do not fit GO release {graph.release}. Use files of one release."
        )
    return tuple(notes)
