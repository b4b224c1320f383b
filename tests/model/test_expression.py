from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.model.alignment import align_genes, gene_names_of
from geneweft.model.frozen_arrays import handed_over
from geneweft.model.missing import cell_texts, is_missing

SAMPLES = ["s1", "s2", "s3"]


def with_sheet(sheet):
    return gw.Expression(np.zeros((1, 3)), ["g"], SAMPLES, sample_info=sheet)


@pytest.mark.parametrize(
    "sheet",
    [
        pd.DataFrame({"class": list("cba")}, ["s3", "s2", "S1"]),
        pd.DataFrame({"class": list("cba"), "sample": ["s3", "s2", "s1"]}),
        pd.DataFrame({"class": list("abc"), "sample": SAMPLES})[::-1],
        pd.DataFrame({"class": list("abc")}),
    ],
)
def test_a_sheet_is_joined_by_name_wherever_it_has_names(sheet):
    assert with_sheet(sheet).sample_info["class"].to_dict() == {"s1": "a", "s2": "b", "s3": "c"}


@pytest.mark.parametrize("names", [["s3", "s2", "x1"], ["s3.bam", "s2.bam", "s1.bam"], ["s1", "s1", "s2"]])
def test_a_sheet_of_other_samples_is_refused(names):
    with pytest.raises(gw.GeneweftError, match="sample_info has no row for s1"):
        with_sheet(pd.DataFrame({"class": list("cba")}, names))


def test_gene_annotation_is_joined_by_name_too():
    info = pd.DataFrame({"symbol": list("CBA")}, ["g3", "G2", "g1"])
    data = gw.Expression(np.zeros((3, 1)), ["g1", "g2", "g3"], ["s"], info)
    assert data.symbols.tolist() == list("ABC")
    assert data.drop(np.array([False, True, False]), "flat").dropped.values.tolist() == [["g2", "flat", "B"]]
    with pytest.raises(gw.GeneweftError, match="gene_info has no row for x"):
        gw.Expression(np.zeros((3, 1)), ["g1", "g2", "x"], ["s"], info)


def test_renamed_samples_keep_their_annotation():
    renamed = replace(with_sheet(pd.DataFrame({"class": list("abc")})), samples=["s1", "x", "y"])
    assert renamed.sample_info["class"].tolist() == list("abc")


def read_only_view(array):
    (view := array.view()).flags.writeable = False
    return view


@pytest.mark.parametrize(
    "wrap", [np.asarray, np.transpose, read_only_view, np.ma.array, lambda a: pd.DataFrame(a, copy=False)]
)
def test_writing_into_the_given_array_changes_nothing(wrap):
    values = np.zeros((2, 2))
    made = [gw.Expression(wrap(values), "ab", "xy"), gw.clip(wrap(values)), gw.Distances(wrap(values), "ab")]
    values[:] = 1
    for frozen in made:
        assert not frozen.values.any()
        with pytest.raises(ValueError, match="read-only"):
            frozen.values[0, 0] = 1


def test_a_matrix_that_is_handed_over_is_neither_copied_nor_scanned_again(monkeypatch):
    values = handed_over(np.ones((4, 3)))
    data = gw.Expression(values, "abcd", SAMPLES)
    monkeypatch.setattr(np, "isinf", None)
    for same in (data.T, data.take(slice(2)), data.noting("Done."), replace(data, scale="log")):
        assert np.shares_memory(same.values, values)


def test_infinity_is_found_beside_a_part_that_had_none():
    values = handed_over(np.array([[1.0], [np.inf]]))
    gw.Expression(values[:1], "a", "s")
    with pytest.raises(gw.GeneweftError, match="Infinite values in b"):
        gw.Expression(values, "ab", "s")


@pytest.mark.parametrize(
    "word", ["?", "NA", " n/a ", "#N/A", "", None, "Unknown", "[Not Available]", "'--", "-"]
)
def test_a_missing_cell_is_missing_to_every_step(word):
    cells = ["a", "a", "a", "b", "b", "b", word]
    values = np.random.default_rng(0).normal(size=(60, 7))
    data = gw.Expression(values, range(60), list("tuvwxyz"), sample_info=pd.DataFrame({"group": cells}))
    assert is_missing(word)
    assert gw.read_design(data).groups.tolist() == [0, 0, 0, 1, 1, 1, -1]
    assert gw.classify_samples(data, "group").predictions["id"].tolist() == ["z"]
    assert "Left out 1 sample: z." in gw.gsea(data, "group", {"set": range(20)}, permute="genes").notes
    with pytest.raises(gw.GeneweftError, match="No group is given for z"):
        gw.average_replicates(data, replicates="group")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("none dex LPS", "none dex LPS"),
        ("- + -", "- + -"),
        ("- dex", "- dex"),
        ("WT het null", "WT het null"),
        ("Na K NA", "Na K "),
        ("1 2,5 none null -", "1 2,5   "),
        ("M F - null", "M F  "),
    ],
)
def test_some_words_are_levels_in_the_right_company(cells, expected):
    assert " ".join(cell_texts(cells.split())) == expected


def rows(genes, **info):
    return gw.Expression(np.arange(len(genes), dtype=float)[:, None], genes, ["s"], pd.DataFrame(info))


@pytest.mark.parametrize(
    ("stored", "new", "expected"),
    [
        (rows(["Gene0", "dl", "DL"]), rows(["dl", "GENE0"]), [1, 0, np.nan]),
        (rows(["ENSG01.4", "ENSG02"]), rows(["ENSG02.11", "ENSG01"]), [1, 0]),
        (
            rows(["TP53", "MYC", "X"]),
            rows(list("abcd"), Symbol=["MYC", "TP53", None, "MYC"]),
            [1, 1.5, np.nan],
        ),
        (rows(list("pq"), entrez=[7157.0, 4609.0]), rows(list("abc"), EntrezGene=[4609, 1, 7157]), [2, 0]),
        (rows(list("pqr"), symbol=["MYC", "MYC", "---"]), rows(["---", "MYC"]), [1, 1, np.nan]),
        (rows(list("pq"), symbol=["0", "MYC"]), rows(list("ab"), symbol=["MYC", "0"]), [np.nan, 0]),
        (rows(["MYC", "TP53"]), rows(["ENSG1|TP53", "ENSG2|MYC"]), [1, 0]),
    ],
)
def test_stored_genes_are_found_under_other_names(stored, new, expected):
    np.testing.assert_array_equal(align_genes(gene_names_of(stored), new).values(new.values)[:, 0], expected)


def test_row_numbers_are_not_matched_to_entrez_ids():
    with pytest.raises(gw.GeneweftError, match="share 0 genes"):
        align_genes(gene_names_of(rows(list("abc"), entrez=[1, 2, 3])), rows(range(100)))
