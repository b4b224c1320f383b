"""Gene sets from whichever sources the user names: the options that all commands share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from ...model.gene_names import Rank, name_table
from ...model.gene_sets import GeneSets, membership_matrix
from ...runtime.errors import GeneweftError, warn
from ...runtime.files import PathLike
from ...runtime.signatures import as_list
from ..downloads.organisms import find_organism, gene_info_file, go_files
from ..tables.sheets import distinct
from .gene_ontology import Aspect, read_go
from .gene_set_files import read_gene_sets
from .id_maps import sure_genes, with_further_genes, with_id_map


def read_annotation(
    *,
    gene_sets: Sequence[PathLike] = (),
    ontology: PathLike | None = None,
    annotations: PathLike | None = None,
    organism: str | None = None,
    id_map: Sequence[PathLike] = (),
    aspects: Sequence[Aspect] = (),
    evidence: Sequence[str] = (),
    exclude_evidence: Sequence[str] = (),
    taxon: int | None = None,
    ignore_case: bool = False,
) -> GeneSets | None:
    """Read GO, files of gene sets, or both, ready to match your identifiers. None if no source is named.

    Parameters
    ----------
    gene_sets
        One or more files of gene sets: GMT, GMX, or two columns of set and gene.
    ontology
        The Gene Ontology as an OBO file, best go-basic.obo.
    annotations
        The genes' GO terms, as a GAF file or NCBI's gene2go.
    organism
        Download and cache GO and the gene names of human, mouse, rat, yeast, fly, worm, zebrafish or
        arabidopsis. Beside files of gene sets, only the gene names.
    id_map
        Files that link your identifiers to those of the sets: NCBI's gene_info, or a table of your own.
    aspects
        The aspects of GO to use. By default, all three.
    evidence
        Keep only GO annotations with these evidence codes; "experimental" stands for all such codes.
    exclude_evidence
        Leave out GO annotations with these evidence codes, such as IEA.
    taxon
        The NCBI taxon to take from files of several species, such as 9606.
    ignore_case
        Match symbols even if their letter case suggests another species, as Actb does beside ACTB.
    """
    set_files, maps = as_list(gene_sets), as_list(id_map)
    species = None if organism is None else find_organism(organism)
    if species:
        taxon = taxon or species.taxon
        if (ontology or annotations or not set_files) and not (ontology and annotations):
            cached = go_files(species)
            ontology, annotations = ontology or cached[0], annotations or cached[1]
    if (ontology is None) != (annotations is None):
        raise GeneweftError(
            "GO needs both `ontology` (OBO) and `annotations` (GAF or gene2go), or `organism`."
        )
    if not ontology and (aspects or evidence or exclude_evidence):
        raise GeneweftError("Aspects and evidence codes choose among GO annotations, but none were given.")

    collections = [read_gene_sets(path) for path in set_files]
    if ontology and annotations:
        filters = {"aspects": aspects, "evidence": evidence, "exclude_evidence": exclude_evidence}
        collections.insert(0, read_go(ontology, annotations, taxon=taxon, **filters))  # type: ignore[arg-type]
    if not collections:
        if maps:
            raise GeneweftError("`id_map` needs gene sets to map to: add `gene_sets` or GO's files.")
        return None
    sets = collections[0]
    if species:
        try:
            sets = with_id_map(sets, gene_info_file(species), taxon=taxon)
        except GeneweftError as error:
            warn(f"Only the names in the gene sets themselves will match. {error}")
    for path in maps:
        sets = with_id_map(sets, path, taxon=taxon)
    return replace(reduce(_joined, collections[1:], sets), ignore_case=ignore_case)


def _joined(first: GeneSets, second: GeneSets) -> GeneSets:
    """Both collections over the genes of the first, and those of the second that it does not know."""
    genes = sure_genes(second.genes.tolist(), first.names)
    further = second.genes[genes < 0].to_numpy()
    genes[genes < 0] = len(first.genes) + np.arange(len(further))
    first = with_further_genes(
        first, further, name_table(further, genes[genes >= len(first.genes)], Rank.OFFICIAL)
    )
    pairs = second.membership.tocoo()
    added = membership_matrix(pairs.row, genes[pairs.col], (len(second), len(first.genes)))
    info = pd.concat([first.info, second.info])
    return replace(
        first,
        membership=sparse.vstack([first.membership, added], format="csr"),
        info=info.set_axis(distinct(info.index)),
        notes=first.notes + second.notes,
        sources=first.sources + second.sources,
    )
