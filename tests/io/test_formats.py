"""GCT, CLS, GEO, read counts, platforms and TreeView's files."""

import gzip
import tarfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import geneweft as gw
from geneweft.model.merging import merge_rows
from geneweft.runtime.errors import GeneweftError, GeneweftWarning


@pytest.mark.parametrize(
    ("sizes", "message"),
    [("3\t2", "states 3 rows, but the file has 2"), ("2 5", "states 5 samples"), ("two", "line 2 does not")],
)
def test_a_gct_must_have_the_shape_that_it_states(saved, sizes, message):
    with pytest.raises(GeneweftError, match=message):
        gw.read(saved(f"#1.2\n{sizes}\nName\tDescription\ta\tb\ng1\t17\t1\t2\ng2\t18\t3\t4\n"))


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("3 2 1\n#A B\nB\tB\tA\n", "BBA"),
        ("3 2 1\n# A B\nb b a\n", "BBA"),
        ("3,2,1\n#,A,B\nx,y,x\n", "ABA"),
        ("3 2 1\n# A B\n1 2 2\n", "ABB"),
    ],
)
def test_cls_labels(saved, text, classes):
    assert "".join(gw.read_cls(saved(text))) == classes


def test_cls_numbers_out_of_order_are_ambiguous(saved):
    with pytest.warns(GeneweftWarning, match="label 1 is taken to mean B"):
        assert "".join(gw.read_cls(saved("4 2 1\n# A B\n1 1 0 0\n"))) == "BBAA"
    with pytest.raises(GeneweftError, match="states 5 samples"):
        gw.read_cls(saved("5 2 1\n# A B\n0 0 1 1\n"))
    assert gw.read_cls(saved("#numeric\n#time\n0 0.5 2\n")).tolist() == [0, 0.5, 2]


SERIES = """!Series_title\t"A, b"
!Sample_title\t"one"\t"two"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"tissue: liver"\t"age: 7"
!Sample_characteristics_ch1\t"age: 5"\t""
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
101\t1.5\tnull
102\t3\t4
!series_matrix_table_end
"""


def test_series_characteristics_are_taken_cell_by_cell(saved):
    data = gw.read(saved(SERIES))
    assert data.sample_info.fillna("").to_dict("list") == {
        "title": ["one", "two"],
        "tissue": ["liver", ""],
        "age": [5, 7],
    }
    assert_array_equal(data.values, [[1.5, np.nan], [3, 4]])
    with pytest.raises(GeneweftError, match="cut short"):
        gw.read(saved(SERIES[:-28]))


def test_a_series_matrix_is_a_sample_sheet_for_its_supplementary_table(saved):
    data = gw.read(saved("gene,two,one\ng1,1,2\n"), samples=saved(SERIES, "series.txt"))
    assert data.sample_info["sample"].tolist() == ["GSM2", "GSM1"]


def test_count_files_in_folders_and_archives(saved, tmp_path):
    saved("g1\t1\ng2\t2\n__no_feature\t9\n", "counts/a.htseq.txt")
    saved(gzip.compress(b"g2\t4\ng1\t3\n__no_feature\t9\n"), "counts/b.txt.gz")
    saved("sample,group\na,x\nb,y\n", "counts/sheet.csv")
    with tarfile.open(archive := tmp_path / "all.tar.gz", "w:gz") as packing:
        packing.add(tmp_path / "counts", "counts")
    for path in (tmp_path / "counts", archive):
        with pytest.warns(GeneweftWarning, match=r"Left out 1 file.*sheet\.csv"):
            data = gw.read(path)
        assert data.to_frame().to_dict("list") == {"a": [1, 2], "b": [3, 4]}
        assert (data.scale, data.dropped["id"].tolist()) == ("counts", ["__no_feature"])
    with pytest.raises(GeneweftError, match="do not count the same genes"):
        gw.read([tmp_path / "counts/a.htseq.txt", saved("g1\t1\n", "short.txt")])
    with pytest.raises(GeneweftError, match=r"bad\.txt, line 2, column count: 'x'"):
        gw.read([tmp_path / "counts/a.htseq.txt", saved("g1\t1\ng2\tx\n__no_feature\t9\n", "bad.txt")])


PROBES = "id,a,b\np1,1,2\np2,3,6\np3,5,5\np4,7,7\np5,8,8\np6,9,9\n"
PLATFORMS = [
    "Probe Set ID\tGene Symbol\tGene Title\np1\tG\t\np2\tG\t\np2\tX\t\np3\tH\t\np4\t---\t\np5\tG /// H\t\n",
    "^PLATFORM = GPL1\n#ID = \n!platform_table_begin\nID\tgene_assignment\n"
    "p1\tNM_1 // G // x /// NM_2 // G // y\n"
    "p2\tNM_1 // G // x\np3\tNM_3 // H // x\np4\t---\np5\tNM_1 // G // x /// NM_3 // H // x\n"
    "!platform_table_end\n",
    "probe,to\np1,G\np2,G\np3,H\np4,\np5,G///H\n",
]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(
    ("rule", "row"), [("best", [3, 6]), ("mean", [2, 4]), ("sum", [4, 8]), ("max", [3, 6])]
)
def test_probes_collapse_by_the_stated_rule(saved, platform, rule, row):
    data = gw.read(saved(PROBES), platform=saved(platform, "gpl"), collapse=rule)
    assert data.to_frame().T.to_dict("list") == {"G": row, "H": [5, 5]}
    assert data.gene_info["probe"].tolist() == ["p2", "p3"]
    assert sorted(data.dropped["id"]) == ["p1", "p4", "p5", "p6"]


def test_the_wrong_platform_or_one_without_symbols_is_refused(saved):
    with pytest.raises(GeneweftError, match="only 1 of 6 rows"):
        gw.read(saved(PROBES), platform=saved("ID,Symbol\np1,G\nq2,H\n", "gpl"))
    with pytest.raises(GeneweftError, match="no column of gene symbols among ID, GB_ACC"):
        gw.read(saved(PROBES), platform=saved("ID,GB_ACC,SEQUENCE\np1,NM_1,ACGT\n", "gpl"))


@pytest.mark.parametrize("rule", ["best", "mean", "median", "max", "sum"])
@given(st.permutations(range(12)))
def test_merging_does_not_depend_on_row_order(rule, order):
    values = np.random.default_rng(0).integers(0, 3, (12, 3)) / 10
    values[values == 0] = np.nan
    data = gw.Expression(values, list("aaaabbbccdee"), list("xyz"))
    shuffled = data.take(np.array(order))
    merged = merge_rows(shuffled, shuffled.genes, rule)
    assert list(merged.genes) == list(shuffled.genes.unique())
    assert_array_equal(merged.to_frame().sort_index(), merge_rows(data, data.genes, rule).values)
    if rule != "best":
        expected = data.to_frame().groupby(level=0).agg(rule).replace(0, np.nan)
        assert_allclose(merged.to_frame().sort_index(), expected)


def test_merging_spares_rows_without_a_key_and_distrusts_nearly_empty_ones():
    data = gw.Expression([[9, np.nan, np.nan], [1, 2, 3], [4, 4, 4], [5, 5, 5]], list("ggdd"), list("xyz"))
    merged = merge_rows(data, np.array(["g", "g", None, None]), "best")
    assert merged.values[:, 0].tolist() == [1, 4, 5]


def test_cdt_files_as_cluster_writes_them(tmp_path):
    data = gw.Expression([[1, 2], [3, np.nan], [5, 6.1234567]], ["a", "b", "c"], ["x", "y"])
    genes = gw.Tree([[2, 0, 0.25, 2], [1, 3, 0.125, 3]], data.genes, "pearson")
    samples = gw.Tree([[0, 1, 4, 2]], ["y", "x"], "euclidean")
    cdt, gtr, atr = gw.write_cdt(data, tmp_path / "out.cdt", gene_tree=genes, sample_tree=samples, decimals=6)
    assert cdt.read_text().splitlines() == [
        "GID\tID\tNAME\tGWEIGHT\ty\tx",
        "AID\t\t\t\tARRY1X\tARRY0X",
        "EWEIGHT\t\t\t\t1\t1",
        "GENE1X\tb\tb\t1\t\t3",
        "GENE2X\tc\tc\t1\t6.123457\t5",
        "GENE0X\ta\ta\t1\t2\t1",
    ]
    assert gtr.read_text() == "NODE1X\tGENE2X\tGENE0X\t0.75\nNODE2X\tGENE1X\tNODE1X\t0.75\n"
    assert atr.read_text() == "NODE1X\tARRY1X\tARRY0X\t0\n"


def test_biopython_reads_a_cdt_without_trees(tmp_path):
    from Bio import Cluster

    gw.write_cdt(pd.DataFrame([[1.5, 2], [3, 4]], ["a", "b"]), path := tmp_path / "k.cdt", gene_order=[1, 0])
    with path.open() as file:
        record = Cluster.read(file)
    assert (record.geneid, record.data.tolist()) == (["b", "a"], [[3, 4], [1.5, 2]])


@pytest.mark.parametrize("seed", range(5))
def test_trees_round_trip(tmp_path, seed):
    values = np.random.default_rng(seed).normal(size=(30, 6))
    data = gw.Expression(values, [f"g{row // 2}" for row in range(30)], list("abcdef"))
    trees = [
        gw.Tree(hierarchy.linkage(side.values, "average", "correlation"), side.genes, "pearson")
        for side in (data, data.T)
    ]
    gw.write_cdt(data, path := tmp_path / "out.cdt", gene_tree=trees[0], sample_tree=trees[1])
    back, *read_trees = gw.read_cdt(path)
    assert_array_equal(back.values, values[np.ix_(trees[0].order, trees[1].order)])
    for tree, read in zip(trees, read_trees, strict=True):
        assert_allclose(read.heights, tree.heights)
        assert_array_equal(read.cut(4).labels, tree.cut(4).labels.to_numpy()[tree.order])
    path.with_suffix(".atr").write_text("NODE1X\tARRY1X\tARRY9X\t0.5\n" * 5)
    with pytest.raises(GeneweftError, match=r"out\.atr, line 1 must join"):
        gw.read_cdt(path)


def test_cls_files_as_gsea_takes_them(saved):
    assert gw.read_cls(saved("# numeric\n# dose\n0 1.5\n")).tolist() == [0, 1.5]
    for labels in ("0 1 0", "ER+,PR+ ER-,PR- ER+,PR+"):
        assert gw.read_cls(saved(f"3 2 1\n# ER+,PR+ ER-,PR-\n{labels}\n")).tolist() == [
            "ER+,PR+",
            "ER-,PR-",
            "ER+,PR+",
        ]


def test_treeview_shows_signed_names_as_they_are_and_formulas_stay_guarded(tmp_path):
    data = gw.Expression(np.eye(3), ["-1a", "=A1", "+cmd|x"], ["+dox", "-dox", "@x"])
    gw.write_cdt(data, path := tmp_path / "t.cdt")
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    assert (rows[0][3:], [row[0] for row in rows[2:]]) == (
        ["+dox", "-dox", "'@x"],
        ["-1a", "'=A1", "'+cmd|x"],
    )
    assert gw.read_cdt(path).data.to_frame().equals(data.to_frame())


def test_a_cdt_without_its_tree_says_so(saved):
    path = saved("GID\tID\tNAME\tGWEIGHT\ta\nGENE0X\tg\tg\t1\t2\nGENE1X\th\th\t1\t3\n", "x.cdt")
    assert "x.gtr is not beside x.cdt, so the genes have no tree." in gw.read_cdt(path).data.notes
