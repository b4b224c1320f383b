import gzip
import threading
import warnings
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import geneweft as gw
from geneweft import example

SETS = {"A": ["g1", "g2", "g3"], "B": ["NA", "g2"]}


def test_annotations_rise_over_is_a_and_part_of_only(obo, gaf):
    sets = gw.read_go(obo, gaf(("a", 2), ("b", 3), ("c", 4), ("d", 8150)))
    assert sets.to_dict() == {
        "GO:0000002": ["a"],
        "GO:0000001": ["a"],
        "GO:0000003": ["b"],
        "GO:0000004": ["c"],
    }
    assert sets.info.loc["GO:0000002"].tolist() == ["child", "process", 2]
    assert "2030-01-31" in sets.notes[0]


@pytest.mark.parametrize("qualifier", ["NOT|involved_in", "NOT", "contributes_to|NOT"])
def test_negated_annotations_do_not_count(obo, gaf, qualifier):
    sets = gw.read_go(obo, gaf(("a", 3), ("b", 3), ("c", 3, {4: qualifier})))
    table = gw.enrich(list("abc"), sets, background=list("abcdefghij"), min_size=2).table
    assert table["p"].tolist() == [pytest.approx(1 / 15)]


def test_old_ids_are_followed_or_reported_but_never_guessed(obo, gaf):
    with pytest.warns(gw.GeneweftWarning, match="40% of the annotations do not fit"):
        sets = gw.read_go(obo, gaf(("a", 20), ("b", 21), ("c", 22), ("d", 12), ("e", 99)))
    assert (sets["GO:0000003"], sets["GO:0000002"]) == (["a", "c"], ["d"])
    assert "without a single replacement: GO:0000021" in sets.notes[2]
    assert "this release lacks: GO:0000099" in sets.notes[3]


def test_a_cycle_in_the_ontology_ends(write, gaf):
    looped = write(
        "o.obo", "[Term]\nid: GO:0000001\nis_a: GO:0000002\n[Term]\nid: GO:0000002\nis_a: GO:0000001"
    )
    assert gw.read_go(looped, gaf(("a", 1))).sizes.tolist() == [1, 1]


def test_evidence_and_aspects_filter(obo, gaf):
    file = gaf(("a", 5), ("b", 5, {7: "IEA"}), ("c", 5, {7: "TAS"}), ("d", 4))
    assert gw.read_go(obo, file, exclude_evidence=["iea"])["GO:0000005"] == ["a", "c"]
    assert gw.read_go(obo, file, evidence="experimental")["GO:0000005"] == ["a"]
    assert list(gw.read_go(obo, file, aspects=["function"])) == ["GO:0000004"]
    with pytest.raises(gw.GeneweftError, match="No such evidence code: IAE"):
        gw.read_go(obo, file, exclude_evidence=["IAE"])


def test_proteins_of_one_gene_merge_but_genes_that_share_a_symbol_do_not(obo, gaf):
    proteins = [("X", 4, {1: "UniProtKB", 2: "P1"}), ("X", 5, {1: "UniProtKB", 2: "P2"})]
    loci = [("Y", 4, {2: "AT1G00010"}), ("Y", 5, {2: "AT1G00020"})]
    match = gw.read_go(obo, gaf(*proteins, *loci)).match(["P1", "AT1G00010", "Y"])
    assert match.membership.sum(axis=0).tolist() == [2, 1, 0]


def test_gene2go_is_read_for_one_taxon(obo, write):
    rows = [(9606, 7157, "enables"), (9606, 60, "NOT enables"), (10090, 22059, "-")]
    text = "".join(f"{taxon}\t{gene}\tGO:0000004\tIDA\t{q}\tx\t-\tFunction\n" for taxon, gene, q in rows)
    file = write("gene2go.gz", gzip.compress(f"#tax_id\tGeneID\n{text}".encode()))
    assert gw.read_go(obo, file, taxon=9606).to_dict() == {"GO:0000004": ["7157"]}
    with pytest.raises(gw.GeneweftError, match=r"several species.*`taxon`"):
        gw.read_go(obo, file)


def test_swapped_files_are_explained(obo, gaf):
    file = gaf(("a", 1))
    with pytest.raises(gw.GeneweftError, match="not an ontology"):
        gw.read_go(file, file)
    with pytest.raises(gw.GeneweftError, match="line 1: expected the tab-separated columns of a GAF"):
        gw.read_go(obo, obo)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.gmt", "A\tna\tg1\tg2\tg3\nB\tna\tNA\tg2\n"),
        ("s.gmt", "\ufeffMy sets\r\n\r\nA\t\tg1\t\tg2\tg3\tg3\t\r\nB\tsome, text\t NA \tg2\t\t\r\n"),
        ("s.csv", "A;x;g1;g2;g3\nB;y;NA;g2;\n"),
        ("s.gmx", "A\tB\nna\tna\ng1\tNA\ng2\tg2\ng3\t\n"),
        ("s.gmx", "A\tB\n\t\ng1\tNA\ng2\tg2\ng3\n"),
        ("s.gmx", "A\tB\n\nna\tna\ng1\tNA\ng2\tg2\ng3\n"),
        ("s.tsv", "A\tg1\nA\tg2\nB\tNA\nB\tg2\nA\tg3\n"),
        ("s.csv", "gs_cat,gs_name,gene_symbol\nH,A,g1\nH,A,g2\nH,B,NA\nH,B,g2\nH,A,g3\n"),
        ("s.csv", "gene,pathway\ng1,A\ng2,A\nNA,B\ng2,B\ng3,A\n"),
    ],
)
def test_gene_sets_as_people_save_them(write, name, text):
    assert gw.read_gene_sets(write(name, text)).to_dict() == SETS


def test_two_sets_of_one_name_stay_apart(write):
    with pytest.warns(gw.GeneweftWarning, match="one name to different sets"):
        sets = gw.read_gene_sets(write("s.gmt", "A\t\tg1\nA\t\tg2\nA\t\tg1\n"))
    assert sets.to_dict() == {"A": ["g1"], "A 2": ["g2"]}


@pytest.mark.parametrize(
    "text",
    [
        "NA\t1.5\n007\t-2\nc\t\n",
        "# ranked\nName\tRank\nNA\t1.5\n\n007\t−2\nc\tNA\n",
        "t\tgene\n1.5\tNA\n-2.0e0\t007\n\tc\n",
        ",gene,logFC,t\n1,NA,3,1.5\n2,007,-1,-2\n3,c,0,\n",
        "My ranking\ngene;score\nNA;1,5\n007;-2\nc;\n",
        '"","baseMean","log2FoldChange","stat"\n"NA",9,1,1.5\n"007",9,-1,-2\n"c",0,NA,NA\n',
    ],
)
def test_rankings_as_people_save_them(write, text):
    scores = gw.read_ranking(write("r.rnk", text))
    assert scores.index.tolist() == ["NA", "007", "c"]
    np.testing.assert_array_equal(scores, [1.5, -2, np.nan])


def test_a_bad_score_is_named_and_a_column_is_never_guessed(write):
    with pytest.raises(gw.GeneweftError, match="line 2: the score '3x'"):
        gw.read_ranking(write("r.rnk", "a\t1\nb\t3x\n"))
    for first in ("(2)", "about 2"):
        with pytest.raises(gw.GeneweftError, match="line 2: the score"):
            gw.read_ranking(write("r.rnk", f"ID\tt\na\t{first}\nb\t3\n"))
    assert gw.read_ranking(write("r.rnk", "a\tNA\nb\t3\n")).index.tolist() == ["a", "b"]
    table = write("de.tsv", "gene\tlogFC\tPValue\na\t1\t0.1\nb\t-2\t0.2\n")
    with pytest.raises(gw.GeneweftError, match="`score_column`: logFC, PValue"):
        gw.read_ranking(table)
    assert gw.read_ranking(table, score_column="logfc").tolist() == [1, -2]


@pytest.mark.parametrize("text", ["a\nNA\nc\n", "Genes that went up\nSymbol\na\n\nNA \nc", "a, NA, c\n"])
def test_gene_lists_as_people_type_them(write, text):
    assert gw.read_gene_list(write("l.txt", text)).tolist() == ["a", "NA", "c"]


def test_collections_join_through_the_names_of_their_genes(obo, gaf, write):
    sets = gw.read_annotation(
        ontology=obo, annotations=gaf(("a", 5)), gene_sets=write("s.gmt", "S\t\tID_a\tb\n")
    )
    assert sets.to_dict() == {"GO:0000005": ["a"], "S": ["a", "b"]}
    assert gw.read_annotation() is None
    with pytest.raises(gw.GeneweftError, match="both `ontology`"):
        gw.read_annotation(ontology=obo)


@pytest.fixture
def mirror(tmp_path, monkeypatch, obo, gaf, gene_info):
    """GO and NCBI on a local server, with an empty cache."""
    files = {
        "ontology/go-basic.obo": obo.read_bytes(),
        "annotations/gaf/HUMAN-uniprot.gaf.gz": gzip.compress(gaf(("TP53", 5)).read_bytes()),
        "GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz": gzip.compress(
            gene_info((7157, "TP53", "P53", "Ensembl:ENSG00000141510")).read_bytes()
        ),
    }
    for name, content in files.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_bytes(content)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for variable in ("GENEWEFT_GO_URL", "GENEWEFT_GENE_URL"):
        monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("geneweft.io.downloads.transfer.cache_folder", lambda name: tmp_path / "cache")
    yield tmp_path / "site"
    server.shutdown()
    server.server_close()


def test_an_organism_is_downloaded_once_and_its_release_recorded(mirror):
    assert gw.read_annotation(organism="Homo sapiens").match(["ENSG00000141510.18"]).annotated.all()
    ontology = mirror / "ontology/go-basic.obo"
    ontology.write_text(ontology.read_text().replace("2030-01-31", "2031-02-28"))
    assert "release 2030-01-31" in gw.read_annotation(organism="human").notes[0]
    gw.fetch_organism("HUMAN", refresh=True)
    assert "release 2031-02-28" in gw.read_annotation(organism="human").notes[0]


def test_beside_gene_sets_an_organism_gives_only_names(mirror, write):
    sets = gw.read_annotation(organism="human", gene_sets=[write("s.gmt", "S\t\t7157\n")])
    assert list(sets) == ["S"]
    assert sets.match(["TP53"]).annotated.all()


def test_a_failed_download_explains_local_files(mirror):
    with pytest.raises(
        gw.GeneweftError, match=r"To work offline, download MOUSE-mod.gaf.gz .* `annotations`"
    ):
        gw.read_annotation(organism="mouse")
    with pytest.raises(gw.GeneweftError, match="choose from human, mouse"):
        gw.read_annotation(organism="okapi")


PIECES = [
    *'\t\t\t\n\n,;|"!# ',
    "[Term]\n",
    "id: ",
    "is_a: ",
    "GO:0000001",
    "name: ",
    "is_obsolete: true",
    "NOT",
]
PIECES += ["9606", "1.5", "²", "inf", "NA", "gene", "a", "DB\tID\ta\t\tGO:0000001\tR\tIDA", "9606\t1\tGO:1\t"]


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(content=st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=40))
def test_any_file_gives_a_result_or_a_clear_error(write, obo, gaf, content):
    file, good = write("any.txt", content), gaf(("a", 1))
    readers = [
        lambda: gw.read_go(file, good),
        lambda: gw.read_go(obo, file),
        lambda: gw.read_gene_sets(file),
        lambda: gw.read_gene_sets(write("any.gmx", content)),
        lambda: gw.read_ranking(file),
        lambda: gw.read_gene_list(file),
        lambda: gw.with_id_map(gw.read_gene_sets(write("s.gmt", "S\t\ta\n")), file),
    ]
    for read in readers:
        with (
            warnings.catch_warnings(action="ignore", category=gw.GeneweftWarning),
            suppress(gw.GeneweftError),
        ):
            assert len(read()) > 0


def test_the_example_has_all_of_go_that_its_genes_need(yeast_go):
    genes = gw.read(example.EXPRESSION).genes
    cut = gw.read_go(example.ONTOLOGY, example.ANNOTATIONS)
    whole = yeast_go.match(genes).membership
    assert cut.match(genes).membership.nnz == whole[yeast_go.terms.get_indexer(cut.terms)].nnz == whole.nnz
    assert sum(file.stat().st_size for file in example.FOLDER.iterdir()) < 2e6


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.gmt", "A\tTP53\tMDM2\tBAX\nB\tMYC\tJUN\n"), ("a.gmx", "A\tB\nTP53\tMYC\nMDM2\tJUN\nBAX\n")],
)
def test_sets_typed_without_descriptions_keep_their_first_gene(write, name, text):
    with pytest.warns(gw.GeneweftWarning, match="TP53, MYC are taken as genes"):
        assert gw.read_gene_sets(write(name, text)).to_dict() == {
            "A": ["BAX", "MDM2", "TP53"],
            "B": ["JUN", "MYC"],
        }


@pytest.mark.parametrize(
    "descriptions", [("KEGG", "KEGG"), ("hsa04115", "hsa04110"), ("Death", "Growth"), ("1", "2")]
)
def test_short_descriptions_are_no_genes(write, descriptions):
    path = write("a.gmt", "A\t{}\tTP53\tBAX\nB\t{}\tMYC\n".format(*descriptions))
    assert gw.read_gene_sets(path).to_dict() == {"A": ["BAX", "TP53"], "B": ["MYC"]}
