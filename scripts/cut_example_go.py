"""Cut the example's part of GO from a release: python scripts/cut_example_go.py go-basic.obo.gz sgd.gaf.gz"""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import geneweft as gw
from geneweft import example
from geneweft.io.annotation.obo import read_obo
from geneweft.io.tables.text import read_text

TAGS = ("[Term]", "id:", "name:", "namespace:", "is_a:", "relationship: part_of")
CREDIT = "Cut to the genes of geneweft's example. Gene Ontology Consortium and SGD, CC BY 4.0."


def cut_annotations(ontology: str, annotations: str) -> tuple[list[str], set[str]]:
    """One line for each gene, qualifier, term and evidence code of the example's genes; and their terms."""
    sets = gw.read_go(ontology, annotations)
    match = sets.match(gw.read(example.EXPRESSION).genes)
    symbols = set(sets.genes[match.set_genes[match.matched]])
    lines = read_text(annotations).splitlines()
    rows = {}
    for cells in (line.split("\t") for line in lines if not line.startswith("!")):
        if cells[2] in symbols:
            cells[9] = ""
            rows.setdefault((cells[1], cells[3], cells[4], cells[6]), cells)
    dated = next(line for line in lines if line.startswith("!date-generated"))
    header = [lines[0], "!generated-by: GOC", dated, f"!{CREDIT}"]
    return header + ["\t".join(rows[key]) for key in sorted(rows)], {key[2] for key in rows}


def cut_ontology(ontology: str, used: set[str]) -> list[str]:
    """The terms in use and all above them, without definitions and synonyms."""
    graph = read_obo(ontology)
    above = graph.ancestors(np.array([graph.positions[term] for term in used]))
    wanted = {f"id: {graph.terms[row]}" for row in above.indices}
    header, *stanzas = (stanza.splitlines() for stanza in read_text(ontology).split("\n\n") if stanza.strip())
    lines = [*header[:2], "ontology: go", f"remark: {CREDIT}"]
    for stanza in stanzas:
        if stanza[1] in wanted:
            lines += ["", *(line.partition(" ! ")[0] for line in stanza if line.startswith(TAGS))]
    return lines


def write_symbols() -> None:
    """Give the example's table a column of symbols from its annotations. All other cells stay as they are."""
    sets, genes = gw.read_go(example.ONTOLOGY, example.ANNOTATIONS), gw.read(example.EXPRESSION).genes
    match = sets.match(genes)
    symbols = np.where(match.matched, sets.genes[match.set_genes], "")
    table = pd.read_csv(example.EXPRESSION, sep="\t", dtype=str, keep_default_na=False)
    table = table.drop(columns="symbol", errors="ignore")
    table.insert(1, "symbol", np.where(symbols == genes, "", symbols))
    table.to_csv(example.EXPRESSION, sep="\t", index=False, lineterminator="\n")


def save(lines: list[str], path: Path) -> None:
    path.write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))
    print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    annotation_lines, terms = cut_annotations(*sys.argv[1:])
    save(annotation_lines, example.ANNOTATIONS)
    save(cut_ontology(sys.argv[1], terms), example.ONTOLOGY)
    write_symbols()
