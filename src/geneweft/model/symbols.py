"""Symbols for genes that are known only by accession."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..runtime.errors import GeneweftError
from ..runtime.messages import muted
from .expression import Expression
from .gene_matches import GeneMatch
from .gene_sets import GeneSets


def with_symbols(data: Expression, sets: GeneSets | None) -> Expression:
    """Add the gene sets' names for the genes, where the data have only accessions such as Ensembl's."""
    if sets is None or data.symbols is not None:
        return data
    with suppress(GeneweftError), muted():  # the step that tests the sets says why they do not match
        match = sets.match(data.genes, data.gene_info)
        symbols = _symbols(match, sets)
        telling = (symbols != pd.Index(match.labels).astype(str)) & symbols.str.contains("[A-Za-z]")
        if telling.sum() > match.matched.sum() / 2:
            annotation = data.gene_info.assign(symbol=symbols.to_numpy())
            data = replace(data, gene_info=annotation[["symbol", *data.gene_info]])
            if len(data.dropped):  # so that a search for such a gene finds why it is missing
                gone = _symbols(sets.match([*data.genes, *data.dropped["id"]]), sets)[len(symbols) :]
                data = replace(data, dropped=data.dropped.assign(symbol=gone.to_numpy()))
    return data


def _symbols(match: GeneMatch, sets: GeneSets) -> pd.Index:
    return pd.Index(np.where(match.matched, sets.genes.astype(str)[match.set_genes.clip(0)], ""))
