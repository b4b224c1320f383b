"""The GO files and gene names of the common organisms, downloaded once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...runtime.errors import GeneweftError
from .transfer import base_url, cached_path, download, download_together


class Organism(NamedTuple):
    species: str
    taxon: int
    gaf: str  # GO's name for its annotation file
    group: str  # NCBI's folder


ORGANISMS = {
    "human": Organism("Homo sapiens", 9606, "HUMAN-uniprot", "Mammalia"),
    "mouse": Organism("Mus musculus", 10090, "MOUSE-mod", "Mammalia"),
    "rat": Organism("Rattus norvegicus", 10116, "RAT-mod", "Mammalia"),
    "yeast": Organism("Saccharomyces cerevisiae", 559292, "YEAST-mod", "Fungi"),
    "fly": Organism("Drosophila melanogaster", 7227, "DROME-mod", "Invertebrates"),
    "worm": Organism("Caenorhabditis elegans", 6239, "CAEEL-mod", "Invertebrates"),
    "zebrafish": Organism("Danio rerio", 7955, "DANRE-mod", "Non-mammalian_vertebrates"),
    "arabidopsis": Organism("Arabidopsis thaliana", 3702, "ARATH-mod", "Plants"),
}


class OrganismFiles(NamedTuple):
    ontology: Path
    annotations: Path
    gene_info: Path


def find_organism(name: str) -> Organism:
    """By common name, species, genus or taxon, in any letter case."""
    wanted = " ".join(str(name).lower().replace("_", " ").split())
    for common, organism in ORGANISMS.items():
        genus, epithet = organism.species.lower().split()
        if wanted in (common, genus, f"{genus} {epithet}", f"{genus[0]}. {epithet}", str(organism.taxon)):
            return organism
    raise GeneweftError(
        f"There is no organism {name!r}; choose from {', '.join(ORGANISMS)}. For another, download its GAF "
        "file from geneontology.org, and pass `ontology` go-basic.obo `annotations` FILE."
    )


def fetch_organism(organism: str, *, refresh: bool = False) -> OrganismFiles:
    """Download an organism's GO files and NCBI's gene names into the cache, unless they are there.

    The variables GENEWEFT_GO_URL and GENEWEFT_GENE_URL name mirrors of the two servers.

    Parameters
    ----------
    refresh
        Replace the cached files by the current release.
    """
    found = find_organism(organism)
    return OrganismFiles(*go_files(found, refresh=refresh), gene_info_file(found, refresh=refresh))


def go_files(organism: Organism, *, refresh: bool = False) -> tuple[Path, Path]:
    """The ontology and the annotations. GO asks that they be of one release, so each organism has its own."""
    root = base_url("GENEWEFT_GO_URL", "https://current.geneontology.org")
    url = f"{root}/annotations/gaf/{organism.gaf}.gaf.gz"
    annotations = cached_path(url)
    ontology = annotations.with_name("go-basic.obo")
    with _offline_advice(
        f"{annotations.name} and go-basic.obo elsewhere, and pass them as `annotations` and `ontology`"
    ):
        download_together({f"{root}/ontology/go-basic.obo": ontology, url: annotations}, refresh=refresh)
    return ontology, annotations


def gene_info_file(organism: Organism, *, refresh: bool = False) -> Path:
    root = base_url("GENEWEFT_GENE_URL", "https://ftp.ncbi.nlm.nih.gov/gene/DATA")
    name = f"{organism.species.replace(' ', '_')}.gene_info.gz"
    with _offline_advice(f"{name} elsewhere, and pass it as `id_map`"):
        return download(f"{root}/GENE_INFO/{organism.group}/{name}", refresh=refresh)


@contextmanager
def _offline_advice(what: str) -> Iterator[None]:
    try:
        yield
    except GeneweftError as error:
        raise GeneweftError(
            f"{error} To work offline, download {what}; then no `organism` is needed."
        ) from None
