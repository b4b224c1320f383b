"""What the markers of each group of samples do."""

from dataclasses import replace

import numpy as np

from ...enrichment.overrepresentation import enrich
from ...model.expression import Expression
from ...model.gene_sets import GeneSets, readable_name
from ...model.partition import Partition
from ...runtime.messages import muted
from .markers import marker_genes
from .result import Subtypes

_N_MARKERS = 200
_LEAST_T = 3
_N_TERMS = 5
_COLUMNS = ["cluster", "term", "name", "overlap", "fold", "p", "p_tango"]


def with_marker_terms(groups: Subtypes, logs: Expression, sets: GeneSets, seed: int) -> Subtypes:
    """With the telling terms of each group's best markers; the first joins a name made of markers."""
    markers = marker_genes(logs, groups.labels_for(logs.samples), _N_MARKERS)
    markers = (
        markers[markers["t"] >= _LEAST_T].sort_values("t", kind="stable").drop_duplicates("id", keep="last")
    )
    if markers.empty:
        return groups
    marked = markers.set_index("id")["cluster"].reindex(logs.genes, fill_value=0).astype(np.int64)
    with muted():
        found = enrich(Partition(marked), sets, background=logs, seed=seed)
    terms = found.telling.groupby("cluster").head(_N_TERMS)[_COLUMNS].reset_index(drop=True)
    first = terms.drop_duplicates("cluster").set_index("cluster")["name"].map(readable_name)
    names = {
        number: f"{name}; {first[number]}" if number in first.index and name.endswith(" high") else name
        for number, name in groups.names.items()
    }
    remarks = {
        number: f"{remark}; markers are in {first[number]}" if number in first.index else remark
        for number, remark in groups.remarks.items()
    }
    return replace(groups, names=names, remarks=remarks, marker_terms=terms)
