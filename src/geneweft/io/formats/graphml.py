"""Networks as GraphML, which Cytoscape, Gephi and igraph open."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from ...model.network import Network
from ...runtime.files import PathLike, replacing

_TYPES = {"f": "double", "i": "int", "b": "boolean"}
_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(network: Network, path: PathLike) -> None:
    """Write a network, with every column of its nodes and edges as an attribute.

    Few readers take mixed graphs, so all edges are directed; that of a "coexpression" edge means nothing.
    """
    nodes, edges = network.nodes, network.edges
    tables = {
        "node": nodes.drop(columns="id"),
        # Cytoscape takes an edge's type from "interaction".
        "edge": edges.drop(columns=["source", "target"]).rename(columns={"kind": "interaction"}),
    }
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for tag, table in tables.items():
            for name, column in table.items():
                kind = _TYPES.get(column.dtype.kind, "string")
                file.write(f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        file.writelines(_elements("node", nodes[["id"]], tables["node"]))
        file.writelines(_elements("edge", edges[["source", "target"]], tables["edge"]))
        file.write("</graph>\n</graphml>\n")


def _elements(tag: str, identity: pd.DataFrame, table: pd.DataFrame) -> Iterator[str]:
    names = [_cells(column, f' {name}="', '"') for name, column in identity.items()]
    data = [_cells(column, f'<data key="{tag}_{name}">', "</data>") for name, column in table.items()]
    ends = [[f"<{tag}"] * len(table), *names, [">"] * len(table), *data, [f"</{tag}>\n"] * len(table)]
    return map("".join, zip(*ends, strict=True))


def _cells(column: pd.Series, before: str, after: str) -> list[str]:
    """Each value between its marks, and nothing for a missing one."""
    codes, values = pd.factorize(column)
    if column.dtype.kind in _TYPES:
        texts = [str(value).lower() for value in values.tolist()]
    else:
        texts = [escape(_NOT_XML.sub("\ufffd", str(value)), _ENTITIES) for value in values]
    return list(np.array([*(before + text + after for text in texts), ""], dtype=object)[codes])
