"""Find genes by the names that people use for them, and never guess."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

UNKNOWN, AMBIGUOUS = -1, -2

_VERSIONED = re.compile(r"(ENS[A-Z]*\d+|[NX][MRP]_\d+|AT[1-5CM]G\d+)\.\d+(?:_\d+)?|(\d+)\.0", re.IGNORECASE)
# Several names of one row: ENSG…|TP53, TP53|7157, sp|P04637|P53_HUMAN, P04637;K7PPA8, ENSG…_TP53
# and TP53_ENSG….
_BETWEEN_NAMES = re.compile(r"^(ENS[A-Z]*\d+(?:\.\d+)?)[_: ](?=[A-Z])|[_: ](?=ENS[A-Z]*\d{6})|;")
_ENTREZ_HEADING = re.compile(r"entrez|ncbi|^gene id$", re.IGNORECASE)


class Rank(IntEnum):
    """How far a name is trusted. The lowest rank that knows a name decides what it means."""

    MAPPED = 0  # by the user's own table
    OFFICIAL = 1
    ENTREZ = 2
    SYNONYM = 3


class Found(NamedTuple):
    """For each identifier: its gene's position (or UNKNOWN or AMBIGUOUS), and the name that led there."""

    genes: np.ndarray
    ranks: np.ndarray
    other_case: np.ndarray
    other_species: np.ndarray  # Actb for ACTB, or the reverse


def plain_names(ids: Iterable[Any]) -> list[str]:
    """Identifiers as text, without spaces around them or the version of an accession."""
    names = [str(name).strip() for name in (ids.tolist() if hasattr(ids, "tolist") else ids)]
    return [m[1] or m[2] if "." in name and (m := _VERSIONED.fullmatch(name)) else name for name in names]


def name_table(names: Iterable[Any], genes: Iterable[int] | np.ndarray, rank: Rank) -> pd.DataFrame:
    """Rows for `GeneSets.names`: each name stands for the gene at one position."""
    plain = plain_names(names)
    table = pd.DataFrame(
        {
            "name": pd.Series(plain, dtype=object),
            "key": pd.Series([name.upper() for name in plain], dtype=object),
            "gene": np.fromiter(genes, np.int64),
            "rank": np.int64(rank),
        }
    )
    return table[table["name"] != ""]


def find_genes(ids: Iterable[Any], names: pd.DataFrame) -> Found:
    """Look identifiers up. Within a rank, the exact spelling beats one in another letter case.

    An unknown identifier that joins several names means the gene on which the most trusted of them agree.
    """
    given = plain_names(ids)
    found = _find_whole(given, names)
    joined = {row: name_parts(given[row]) for row in np.flatnonzero(found.genes == UNKNOWN).tolist()}
    pairs = [(row, part) for row, parts in joined.items() if len(parts) > 1 for part in parts]
    if not pairs:
        return found
    rows, parts = zip(*pairs, strict=True)
    table = pd.DataFrame(_find_whole(plain_names(parts), names)._asdict()).assign(row=rows)
    table = table[table["genes"] >= 0]
    table = table[table["ranks"] == table.groupby("row")["ranks"].transform("min")]
    table = table.drop_duplicates(["row", "genes"])
    table.loc[table.duplicated("row", keep=False), "genes"] = AMBIGUOUS
    for field, values in zip(Found._fields, found, strict=True):
        values[table["row"]] = table[field]
    return found


def name_parts(name: str) -> list[str]:
    """The names that an identifier joins, as StringTie's `ENSG00000141510|TP53` does."""
    return [name] if name.isalnum() or "_PAR_Y" in name else _BETWEEN_NAMES.sub(r"\1|", name).split("|")


def _find_whole(given: list[str], names: pd.DataFrame) -> Found:
    wanted = name_table(given, range(len(given)), Rank.OFFICIAL).rename(columns={"gene": "row"})
    wanted["spelling"], spellings = pd.factorize(wanted["name"])
    pairs = wanted.drop_duplicates("spelling").merge(names, on="key", suffixes=("_given", ""))
    pairs["cost"] = 2 * pairs["rank"] + (pairs["name"] != pairs["name_given"])
    best = pairs[pairs["cost"] == pairs.groupby("spelling")["cost"].transform("min")]
    best = best.drop_duplicates(["spelling", "gene"])
    best = best.assign(gene=best["gene"].mask(best.duplicated("spelling", keep=False), AMBIGUOUS))
    spelling = np.full(len(given), len(spellings))
    spelling[wanted["row"]] = wanted["spelling"]

    def per_id(values: Any, default: int) -> np.ndarray:
        per_spelling = np.full(len(spellings) + 1, default)
        per_spelling[best["spelling"]] = values
        return per_spelling[spelling]

    capitalised = [
        mine != theirs and {mine, theirs} == {mine.upper(), mine.capitalize()}
        for mine, theirs in zip(best["name_given"].tolist(), best["name"].tolist(), strict=True)
    ]
    return Found(
        per_id(best["gene"], UNKNOWN),
        per_id(best["rank"], len(Rank)),
        per_id(best["cost"] % 2, False),
        per_id(capitalised, False),
    )


def is_entrez_heading(heading: object) -> bool:
    return bool(_ENTREZ_HEADING.search(str(heading)))


def are_serial_numbers(ids: Iterable[Any]) -> bool:
    """Whether identifiers look like the numbers of rows or spots, which Entrez ids would match by chance."""
    numbers = [int(name) for name in plain_names(ids) if name.isdecimal() and len(name) < 18]
    return bool(numbers) and max(numbers) < 100_000 and max(numbers) - min(numbers) < 50 * len(numbers)
