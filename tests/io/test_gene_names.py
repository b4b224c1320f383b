"""Identifiers and annotation as their sources write them."""

import pandas as pd
import pytest

import geneweft as gw
from geneweft.model.gene_sets import as_gene_sets
from geneweft.runtime.errors import GeneweftError

OBO = "format-version: 1.2\n\n[Term]\nid: GO:0000001\nname: respiration\nnamespace: biological_process\n"


def gaf_line(symbol, kind="protein", database="UniProtKB"):
    return f"{database}\tP{symbol}\t{symbol}\t\tGO:0000001\tr\tIDA\t\tP\tn\t\t{kind}\ttaxon:9606\t20\tx\n"


def test_identifiers_that_join_names_match_on_either():
    sets = as_gene_sets({"s": ["TP53", "ENSG00000168939", "P04637", "A", "B"]})
    matching = ["ENSG00000141510.18|TP53", "TP53|7157", "ENSG00000141510.18_TP53", "ENSG00000168939.12_4"]
    matching += ["ENSG00000168939.12|SPRY3", "sp|P04637|P53_HUMAN", "P04637;K7PPA8", "TP53_ENSG00000141510"]
    others = ["A|B", "ENSG00000168939.12_PAR_Y", "X|Y"]
    assert sets.match(matching + others).annotated.tolist() == [True] * 8 + [False] * 3


def test_stringtie_s_identifiers(shared):
    folder = shared / "data/faults"
    data, sets = (
        gw.read(folder / "stringtie_gene_count_matrix.csv.gz"),
        gw.read_gene_sets(folder / "sets.gmt"),
    )
    assert sets.match(data.genes).annotated.sum() == 300


@pytest.mark.parametrize("header", ["symbol,entrez\n", "symbol,number\n", ""])
def test_numbered_probes_do_not_match_the_entrez_ids_of_a_map(saved, header):
    entrez = [*range(1, 1200), 10**8]
    table = saved(header + "".join(f"G{number}x,{number}\n" for number in entrez))
    sets = gw.with_id_map(as_gene_sets({"s": [f"G{number}x" for number in entrez]}), table)
    with pytest.raises(GeneweftError, match="numbers of spots or rows"):
        sets.match(list(range(101, 221)))
    assert sets.match(pd.Index(range(101, 221), name="entrez")).annotated.all()


def test_numbered_probes_do_not_match_sets_of_entrez_ids():
    with pytest.raises(GeneweftError, match="numbers of spots or rows"):
        as_gene_sets({"s": [101, 150, 7157, 100_507_436]}).match(list(range(101, 221)))


def test_numbered_probes_match_their_own_map(saved):
    table = saved("probe,symbol\n" + "".join(f"{number},G{number}x\n" for number in range(101, 221)))
    sets = gw.with_id_map(as_gene_sets({"s": ["G101x", "G220x"]}), table)
    assert sets.match(list(range(101, 221))).annotated.sum() == 2


def test_mitochondrial_genes_go_by_their_approved_symbols(saved):
    record = "9606\t4535\tND1\t-\tMTND1\tEnsembl:ENSG00000198888\tMT\t-\td\tc\tMT-ND1\tn\tO\t-\t24\t-\n"
    sets = gw.read_go(saved(OBO, "go.obo"), saved(gaf_line("MT-ND1"), "go.gaf"))
    assert (
        gw.with_id_map(sets, saved(record))
        .match(["ENSG00000198888", "4535", "ND1", "10" * 4])
        .annotated.sum()
        == 3
    )


def test_complexes_are_not_genes(saved):
    lines = [
        gaf_line("A"),
        gaf_line("b", "protein_complex"),
        gaf_line("c", "protein-containing complex", "SGD"),
    ]
    assert gw.read_go(saved(OBO, "go.obo"), saved("".join(lines), "go.gaf")).genes.tolist() == ["A"]


def test_a_line_for_each_gene_and_term(shared, saved):
    path = shared / "data/pipelines/go_slim_mapping.tab.gz"
    table = pd.read_table(path, header=None)
    sets = gw.read_gene_sets(path)
    assert len(sets) == table[5].nunique() - 3  # less the roots
    assert set(sets["rRNA processing"]) == set(table[0][table[5] == "GO:0006364"])
    with pytest.raises(GeneweftError, match="is a GAF or gene2go file"):
        gw.read_gene_sets(saved(gaf_line("A") + gaf_line("B")))
    with pytest.raises(GeneweftError, match="first column repeats"):
        gw.read_gene_sets(saved("".join(f"Y{row // 5}\tx y\tset{row}\n" for row in range(50))))
