"""Series, DataSets and platforms from NCBI's Gene Expression Omnibus."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ...runtime.errors import GeneweftError, warn
from ..formats.geo import empty_table_advice, marked_table, stated_values
from ..tables.grid import read_grid
from ..tables.text import open_binary, read_text
from .transfer import NotOnServer, Refused, base_url, cached_path, download

ACCESSION = re.compile(r"(GSE|GDS|GPL)([1-9]\d{0,8})", re.IGNORECASE | re.ASCII)
_GEO = "https://www.ncbi.nlm.nih.gov/geo"
_ASSEMBLY = "GRCh38.p13"
_FOLDERS = {"GSE": "series", "GDS": "datasets", "GPL": "platforms"}


class GeoTable(NamedTuple):
    """The values measured on one platform, ready for `read(data, platform=platform)`."""

    data: Path
    platform: Path | None
    has_values: bool
    # For a sequencing series, ready for `read(counts, samples=data, gene_info=genes)`.
    counts: Path | None = None
    genes: Path | None = None


class GeoFiles(NamedTuple):
    """A table for each platform of a series, and any supplementary files."""

    tables: tuple[GeoTable, ...]
    supplementary: tuple[Path, ...] = ()


def fetch_geo(accession: str, *, supplementary: bool = False, refresh: bool = False) -> GeoFiles:
    """Download a GEO series (GSE) or DataSet (GDS) with its platforms, unless they are in the cache.

    A human sequencing series comes with the counts that NCBI has made, if there are any.
    The variables GENEWEFT_GEO_URL and GENEWEFT_GEO_QUERY_URL name mirrors of GEO's two servers.

    Parameters
    ----------
    supplementary
        Get the supplementary files of a series too. Sequencing series keep their counts there.
    refresh
        Download again what is already in the cache.
    """
    accession = _checked(accession, "GSE", "GDS")
    folder = _folder(accession)
    try:
        if accession.startswith("GDS"):
            files = [download(f"{folder}/soft/{accession}.soft.gz", refresh=refresh, check=_has_table_end)]
        else:
            wanted = rf"{accession}(?:-GPL\d+)?_series_matrix\.txt\.gz"
            urls = _listed(f"{folder}/matrix/", wanted, refresh)
            files = [download(url, refresh=refresh, check=_has_table_end) for url in urls]
    except NotOnServer:
        raise GeneweftError(
            f"GEO has no table for {accession}. Check the number; it may not be public yet."
        ) from None
    tables = tuple(_with_platform(file, accession, refresh) for file in files)
    if not supplementary:
        return GeoFiles(tables)
    try:
        urls = _listed(f"{folder}/suppl/", rf"{accession}_[^/\\?]+", refresh)
    except NotOnServer:
        warn(f"{accession} has no supplementary files.")
        urls = []
    return GeoFiles(tables, tuple(download(url, refresh=refresh) for url in urls))


def fetch_platform(accession: str, *, refresh: bool = False) -> Path:
    """Download a GEO platform (GPL): NCBI's curated annotation if there is one, or else the submitter's.

    With `refresh` it is downloaded again even if it is in the cache.
    """
    accession = _checked(accession, "GPL")
    query = f"acc.cgi?targ=self&acc={accession}&form=text&view=full"
    submitted, name = f"{_query_url()}/{query}", f"{accession}.txt"
    if refresh or not cached_path(submitted, name).is_file():
        with suppress(NotOnServer):
            return download(
                f"{_folder(accession)}/annot/{accession}.annot.gz", refresh=refresh, check=_has_table_end
            )
    try:
        return download(submitted, name, refresh=refresh, check=_has_table_end)
    except Refused:
        raise GeneweftError(
            f"GEO gives {accession} only to a browser. Open {_GEO}/query/{query} in one, save the text as "
            f"{name}, and pass that as `platform`."
        ) from None


def _checked(accession: str, *kinds: str) -> str:
    found = ACCESSION.fullmatch(accession.strip())
    if not found or found[1].upper() not in kinds:
        raise GeneweftError(
            f"{accession!r} is not an accession such as {' or '.join(kind + '507' for kind in kinds)}."
        )
    return found[0].upper()


def _folder(accession: str) -> str:
    root = base_url("GENEWEFT_GEO_URL", "https://ftp.ncbi.nlm.nih.gov/geo")
    kind, number = accession[:3], accession[3:]
    return f"{root}/{_FOLDERS[kind]}/{kind}{number[:-3]}nnn/{accession}"


def _listed(folder: str, pattern: str, refresh: bool) -> list[str]:
    """The addresses of the files in a folder whose names fit a pattern. Links that lead elsewhere do not."""

    def names(page: Path) -> list[str]:
        links = map(unquote, re.findall(r'href="([^"]+)"', read_text(page), re.IGNORECASE))
        return sorted({link for link in links if re.fullmatch(pattern, link)})

    def lists_some(page: Path) -> bool:
        if not names(page):
            raise NotOnServer("The folder is empty.")
        return True

    name = "-".join(folder.split("/")[-3:-1]) + ".html"
    return [folder + quote(link) for link in names(download(folder, name, refresh=refresh, check=lists_some))]


def _has_table_end(file: Path) -> bool:
    with open_binary(file) as stream:
        return any(line.rstrip().endswith(b"_table_end") for line in stream)


def _with_platform(file: Path, accession: str, refresh: bool) -> GeoTable:
    is_dataset = accession.startswith("GDS")
    above, table = marked_table(read_grid(file), "dataset" if is_dataset else "series_matrix")
    if len(table) < 2:
        is_human = "9606" in stated_values(above, "sample_taxid_ch1") or "Homo sapiens" in stated_values(
            above, "sample_organism_ch1"
        )
        counts = _ncbi_counts(accession, refresh) if is_human else (None, None)
        if counts[0] is None:
            warn(empty_table_advice(above, file.name))
        return GeoTable(file, None, False, *counts)
    platforms = stated_values(above, "dataset_platform " if is_dataset else "sample_platform_id")
    try:
        platform = fetch_platform(platforms[0], refresh=refresh) if platforms else None
    except GeneweftError as error:
        warn(f"{file.name} comes without its platform, so its rows stay probes. {error}")
        platform = None
    return GeoTable(file, platform, has_values=True)


def _ncbi_counts(accession: str, refresh: bool) -> tuple[Path | None, Path | None]:
    """The counts that NCBI makes for most human sequencing series, and the table of their genes."""
    page = f"{_query_url().rpartition('/')[0]}/download/?type=rnaseq_counts"
    names = [f"{accession}_raw_counts_{_ASSEMBLY}_NCBI.tsv.gz", f"Human.{_ASSEMBLY}.annot.tsv.gz"]
    files: list[Path | None] = [None, None]
    try:
        for at, query in enumerate((f"&acc={accession}", "")):
            files[at] = download(f"{page}{query}&format=file&file={names[at]}", names[at], refresh=refresh)
    except NotOnServer:
        pass
    except GeneweftError:
        warn(
            f"GEO did not give a program the counts that NCBI has made. Open "
            f"{_GEO}/download/?acc={accession} in a browser and, if they are there, save {names[0]} and "
            f"{names[1]} beside the series matrix."
        )
    return files[0], files[1]


def _query_url() -> str:
    return base_url("GENEWEFT_GEO_QUERY_URL", f"{_GEO}/query")
