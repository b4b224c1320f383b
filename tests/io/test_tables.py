"""Plain tables, as people save them."""

import datetime
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import geneweft as gw
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = """gene\tname\tliver\tbrain µ\tskin
A1\tkinase\t1.5\t-2.25\t1200.5
B2\tpump, big\t\t0.5\t3
C3\t\t4\t5\t
"""
VALUES = [[1.5, -2.25, 1200.5], [np.nan, 0.5, 3], [4, 5, np.nan]]
CSV = CLEAN.replace("pump, big", '"pump, big"').replace("\t", ",")
SEMICOLONS = CLEAN.replace("\t", ";").replace(".", ",")


def quoted(text, delimiter):
    return "".join(
        delimiter.join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in text.splitlines()
    )


VARIANTS = {
    "clean": CLEAN,
    "commas": CSV,
    "commas and spaces": CSV.replace(",", ", ").replace("pump,  big", "pump, big"),
    "semicolons and decimal commas": SEMICOLONS,
    "tabs and decimal commas": CLEAN.replace(".", ","),
    "quoted decimal commas": quoted(CLEAN.replace(".", ","), ","),
    "pipes": CLEAN.replace("\t", "|"),
    "spaces": quoted(CLEAN, " "),
    "stated separator": "sep=;\n" + SEMICOLONS,
    "thousands": CLEAN.replace("1200.5", "1,200.5"),
    "thousands with points": SEMICOLONS.replace("1200", "1.200"),
    "thousands with spaces": SEMICOLONS.replace("1200", "1\u00a0200"),
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN[:-1],
    "title": "Table S1, all genes\n\n" + CSV,
    "title with numbers": "Heat shock, yeast, 2020, 3, 4\n" + CSV,
    "padded title": "Table S1,,,,\nExported:,2020,,,\n,,,,\n" + CSV,
    "groups above the names": "\t\tinner\t\touter\n" + CLEAN,
    "comments": '# made by "x"; v2, 3, 4, 5, 6\n' + CSV.replace("B2", "# a remark\nB2"),
    "empty rows": CLEAN.replace("\n", "\n\n\t\t\n"),
    "empty columns": "".join(f"\t{line}\t\t\n" for line in CLEAN.splitlines()),
    "footnote": CLEAN + "\nValues are log ratios\n",
    "repeated header": CLEAN.replace("C3", CLEAN.splitlines()[0] + "\nC3"),
    "R's short header": CLEAN.removeprefix("gene\t").replace("\t\n", "\tNA\n"),
    "R's row numbers": "".join(f"{row or ''},{line}\n" for row, line in enumerate(CSV.splitlines())),
    "typographic minus": CLEAN.replace("-", "−"),
    "error cells": CLEAN.replace("big\t", "big\t#DIV/0!").replace("\t\n", "\t#N/A\n"),
    "padded cells": CLEAN.replace("\t", " \t "),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_every_way_of_saving_gives_the_same_matrix(saved, content):
    data = gw.read(saved(content))
    assert list(data.genes) == ["A1", "B2", "C3"]
    assert list(data.samples) == ["liver", "brain µ", "skin"]
    assert data.gene_info.to_dict("list") == {"name": ["kinase", "pump, big", ""]}
    assert_array_equal(data.values, VALUES)
    assert data.dropped.empty


def test_a_workbook_gives_its_largest_sheet_or_the_one_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("values")
    for row in (
        ["Table S1"],
        [],
        [None, "gene", "a", "b"],
        [None, 7105, 0.1, "#N/A"],
        [None, "007", 2, "3.5"],
    ):
        sheet.append(row)
    small = book.create_sheet("small")
    small.append(["gene", "c"])
    small.append([datetime.date(2021, 9, 7), 1])
    book.save(path := tmp_path / "book.xlsx")
    data = gw.read(path)
    assert list(data.genes) == ["7105", "007"]
    assert_array_equal(data.values, [[0.1, np.nan], [2, 3.5]])
    with pytest.warns(GeneweftWarning, match="SEPTIN7"):
        assert list(gw.read(path, worksheet="small").samples) == ["c"]
    with pytest.raises(GeneweftError, match=r"no worksheet big, but .*small"):
        gw.read(path, worksheet="big")


def test_a_decimal_comma_applies_only_to_the_text_cells_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["gene", "a", "b"])
    book.active.append(["g", 1.234, "1,234"])
    book.save(path := tmp_path / "book.xlsx")
    assert_array_equal(gw.read(path, decimal=",").values, [[1.234, 1.234]])


def test_identifiers_stay_as_they_are(saved):
    ids = ["nan", "NA", "Act5C", "0001", "2310009E13", "1.10", "TRUE", "#7", "5'end", "null"]
    data = gw.read(saved("id,a,b\n" + "".join(f"{name},1.5,{row}\n" for row, name in enumerate(ids))))
    assert list(data.genes) == ids


def test_symbols_made_into_dates_are_reported_and_kept_apart(saved):
    path = saved("gene,a,b\n7-Sep,1,2\n1-Mar,3,4\n1-Mar,5,6\n2310009E13,7,8\n")
    with pytest.warns(GeneweftWarning, match=r"7-Sep \(SEPTIN7\), 1-Mar \(ambiguous: MARCHF1 or MTARC1\)\."):
        data = gw.read(path)
    assert list(data.genes) == ["7-Sep", "1-Mar", "1-Mar", "2310009E13"]
    assert any("on several rows" in sentence for sentence in data.notes)


def test_annotation_that_starts_late_is_text(saved):
    rows = "".join(f"g{row}\t{'kinase' * (row >= 2000)}\t{row}.5\t1.5\n" for row in range(2002))
    data = gw.read(saved("id\tfamily\ta\tb\n" + rows))
    assert list(data.samples) == ["a", "b"]
    assert data.gene_info["family"].tolist() == [""] * 2000 + ["kinase"] * 2


def test_stray_quotes_swallow_no_rows_but_real_ones_hold_line_breaks(saved):
    data = gw.read(saved('id\tname\ta\ng1\t"5 prime\t1\ng2\t3 inch"\t2\ng3\t"two\nlines"\t3\ng4\t"a" b\t4\n'))
    assert data.gene_info["name"].tolist() == ['"5 prime', '3 inch"', "two\nlines", '"a" b']
    assert_array_equal(data.values[:, 0], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,a,b\n\ng1,1,2\ng2,3,4x\ng3,5,6\n", r"table.txt, line 4, column b: '4x' is not a number.*='4x'"),
        ("id,a,b\ng1,low,low\ng2,3,4\ng3,5,6\n", "line 2, column a: 'low'"),
        ("id,a,b\ng1,1,oops\ng2,3,4\n", "line 2, column b: 'oops'"),
        ("id,a,b,c\ng1,1,oops,2\ng2,3,,4\n", "line 2, column b: 'oops'"),
        ("id,a,b\ng1,1,low\ng2,3,low\ng3,3,low\ng4,1,2\n", "column b: 'low'.*`annotation_columns`='b'"),
        ("id,a,b\ng1,1,-Inf\ng2,3,-Inf\ng3,1,2\n", "line 2, column b: '-Inf' is infinite"),
        ("id,a,b\ng1,1,1_0\ng2,3,4\n", "'1_0' is not a number"),
        ("id\ta\tb\ng1\t1,234\t5\ng2\t2,500\t7\n", "line 2, column a: in '1,234'.*`decimal`"),
        ("id\ta\n" + "".join(f"g\t{n}\nh\t{n}.250\n" for n in range(1, 6)), "line 3: in '1.250'.*`decimal`"),
        ("id;a;b\ng1;1.234;5\ng2;2.500;7\n", "line 2: in '1.234'.*`decimal`"),
        ("id\ta\tb\ng1\t1.5\t1,234\ng2\t2.5\t0.5\n", "line 2, column b: in '1,234'"),
        (
            "id\ta\tb\tc\ng1\t1.5\t0,5\t1.5\ng2\t2.5\t1,5\t3.5\n",
            "line 2, column b: '0,5' is not written like",
        ),
        ("id,a,b\ng1,1,2\ng2,3,4,5\ng3,1,2\ng4,1,2\n", "line 3 has 4 cells, but the header has 3"),
        ("id,a,b\ng1,1,2\ng2,3\ng3,1,2\n", "line 3 has 2 cells"),
        ("id,a,b\ng1,,2\ng2,3,4\ng3,1", "line 4 has 2 cells.*cut short"),
        ("gene,a,b\ng1,1,2,3\ng2,3,4,5\n", "line 1 names 3 columns"),
        ("id,a,,b\ng1,1,2,3\ng2,3,4,5\n", "Column 3 .* has no name"),
        ("id,a,b\ng1,(0.5),1\ng2,(1.5),2\ng3,0.2-,2\ng4,1,3\n", r"line 2, column a: '\(0.5\)'"),
        ("id,a,b\ng1,1,x\ng2,3,4\n", r"`na_values`='x'"),
        ("id,a_count,a_TPM\ng1,1,0.5\n", r"columns of count, TPM.*`sample_columns`='\*count\*'"),
        ("Name\tLength\tTPM\tNumReads\nt1\t900\t0.5\t7\n", "columns of TPM, NumReads"),
        ("a,b,YORF\n1,1,EWEIGHT\n0.5,2.5,Y1\n1.5,3,Y2\n", "identifiers must be in the first column"),
        ("gene,sample,value\ng1,a,1.5\ng1,b,2\ng2,a,3\ng2,b,4\n", "by gene and sample. Pivot"),
        ("id,name\ng1,kinase\ng2,pump\n", "no column of numbers"),
        ("id,baseMean,pvalue\ng1,1,0.5\ng2,3,0.1\n", "no samples.*`sample_columns`"),
        ("id,a,b\n,1,2\n,3,4\n", "No row is a gene"),
        ("id,a,b\n", "no rows of values"),
        ("\n \n", "is empty"),
        (b"\x00\x01\x02", "not text"),
        ("ATF\t1.0\n", "geneweft arrays"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_place(saved, content, message):
    with pytest.raises(GeneweftError, match=message):
        gw.read(saved(content))


def test_options_settle_what_the_file_leaves_open(saved):
    path = saved("id\ta\tb\ng1\t1,234\tn.d.\ng2\t-999\t7\n")
    missing = ["n.d.", "-999"]
    assert_array_equal(gw.read(path, decimal=",", na_values=missing).values, [[1.234, np.nan], [np.nan, 7]])
    assert_array_equal(gw.read(path, decimal=".", na_values=missing).values, [[1234, np.nan], [np.nan, 7]])
    path = saved("id,symbol,score,a_tpm,b_tpm,length\ng1,A,0.5,1,2,3\ng2,B,0.7,4,5,6\n")
    assert list(gw.read(path, sample_columns=["*_tpm", "length"]).samples) == ["a_tpm", "b_tpm", "length"]
    data = gw.read(path, id_column="symbol", annotation_columns=["score"])
    assert (list(data.genes), list(data.gene_info)) == (["A", "B"], ["id", "score", "length"])
    with pytest.raises(GeneweftError, match="names Score2, but the columns"):
        gw.read(path, annotation_columns=["Score2"])


def test_samples_in_rows(saved):
    data = gw.read(saved("sample,tissue,age,TP53,sd\ns1,liver,7,1,2\ns2,skin,9,3,4\n"), transpose=True)
    assert (list(data.genes), data.sample_info["tissue"].tolist()) == (["TP53", "sd"], ["liver", "skin"])
    assert_array_equal(data.values, [[1, 3], [2, 4]])


def counts():
    generator = np.random.default_rng(0)
    values = generator.poisson(np.exp(generator.normal(2, 3, (400, 1))), (400, 4))
    return pd.DataFrame(values, pd.Index([f"g{row}" for row in range(400)], name="id"), list("abcd"))


@pytest.mark.parametrize("at", [0, 4])
@pytest.mark.parametrize("logged", [False, True])
@pytest.mark.parametrize("name", ["Entrez ID", "Length", "bp"])
def test_a_column_of_numbers_that_is_no_sample_becomes_annotation(saved, name, logged, at):
    frame = np.log2(counts() + 1) if logged else counts()
    frame.insert(at, name, np.random.default_rng(1).integers(200, 90000, len(frame)))
    data = gw.read(saved(frame.to_csv()))
    assert list(data.samples) == list("abcd")
    assert data.gene_info[name].tolist() == list(map(str, frame[name]))
    assert name in data.notes[1]


@pytest.mark.parametrize("logged", [False, True])
@pytest.mark.parametrize("first", [False, True])
def test_other_quantities_under_any_name_become_annotation(saved, logged, first):
    frame, generator = np.log2(counts() + 1) if logged else counts(), np.random.default_rng(1)
    extra = pd.DataFrame(
        {
            "chance": generator.random(400),
            "effect": generator.normal(0, 1, 400),
            "GC": generator.normal(45, 5, 400),
        },
        frame.index,
    )
    data = gw.read(saved(pd.concat([extra, frame] if first else [frame, extra], axis=1).to_csv()))
    assert list(data.samples) == list("abcd")
    gw.write(pd.concat([frame, extra], axis=1), path := saved("", "meant.tsv"))
    assert gw.read(path).shape == (400, 7)


def test_a_p_value_beside_log_ratios(saved):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(0, 1, (400, 4)), counts().index, list("abcd"))
    assert gw.read(saved(frame.assign(p=generator.random(400)).to_csv())).shape == (400, 4)


@pytest.mark.parametrize(
    ("header", "samples"),
    [
        ("a.AVG_Signal,a.Detection Pval,b.AVG_Signal,b.Detection Pval", "a.AVG_Signal,b.AVG_Signal"),
        ("a,b,Mean WT,KO_vs_WT_log2FC", "a,b"),
        ("x_logFC,x_padj,y_logFC,y_padj", "x_logFC,y_logFC"),
        ("B,T,FDR,Pvalb_1", "B,T,Pvalb_1"),
        ("FDR_1,IgG-Fc,FC,median nerve", "FDR_1,IgG-Fc,FC,median nerve"),
    ],
)
def test_statistics_among_the_samples(saved, header, samples):
    data = gw.read(saved(f"id,{header}\ng1,1.5,0.5,2.5,0.1\ng2,3.5,0.2,1.5,0.3\n"))
    assert list(data.samples) == samples.split(",")


def test_a_faint_or_failed_sample_stays(saved):
    generator = np.random.default_rng(0)
    frame = np.log2(counts() + 9).set_axis(["t0", "t1", "t2", "t3"], axis=1)
    frame["t0"], frame["failed"] = generator.random(400), generator.permutation(frame["t3"])
    assert gw.read(saved(frame.to_csv())).shape == (400, 5)


def test_columns_in_reverse_order(saved):
    data = gw.read(saved("b\ta\tGWEIGHT\tNAME\tYORF\n0.5\t1.5\t2\ta pump\tY1\n2.5\t1\t1\ta kinase\tY2\n"))
    assert (list(data.genes), list(data.samples), list(data.gene_weights)) == (
        ["Y1", "Y2"],
        ["b", "a"],
        [2, 1],
    )


def test_the_y_copy_of_a_gene_is_reported_and_kept_apart(saved):
    data = gw.read(saved("id,a,b\nENSG00000182378.15,5,9\nENSG00000182378.15_PAR_Y,0,0\n"))
    assert "ENSG00000182378.15_PAR_Y" in data.notes[-1]
    assert_array_equal(data.values, [[5, 9], [0, 0]])


def test_samples_are_left_out_by_name_pattern_or_list(saved):
    path = saved("id,/x/wt_1.bam,/x/wt_2.bam,blank_a,blank_b\ng1,1,2,3,4\ng2,5,6,7,9\n")
    data = gw.read(path, exclude_samples=["WT_1", "blank*"])
    assert (data.values.tolist(), len(data.dropped_samples), len(data.dropped)) == ([[2], [6]], 3, 0)
    rejected = saved("wt_2.bam\nof_another_table.bam\n", "rejected.lst")
    assert gw.read(path, exclude_samples=rejected).dropped_samples["id"].tolist() == ["/x/wt_2.bam"]
    for entry, message in (("blank_c", "names no sample.*blank_b"), ("*", "Every sample")):
        with pytest.raises(GeneweftError, match=message):
            gw.read(path, exclude_samples=[entry])


def test_what_geneweft_wrote_comes_with_its_sheet_and_scale(saved):
    table = "id\ta\tb\ng1\t100\t900\n"
    saved("id\tkind\na\twt\nb\tko\n", "out/samples.tsv")
    saved('{"scale": "log"}', "out/run.json")
    data = gw.read(saved(table, "out/expression.tsv").parent)
    assert (data.scale, data.sample_info["kind"].tolist()) == ("log", ["wt", "ko"])
    saved("sample\tkind\na\twt\nb\tko\n", "clean.samples.tsv")
    assert gw.read(saved(table, "clean.tsv")).sample_info["kind"].tolist() == ["wt", "ko"]
    saved("sample\tkind\nx\twt\nb\tko\n", "clean.samples.tsv")  # left from other data
    assert gw.read(saved(table, "clean.tsv")).sample_info.empty


def test_unusual_samples_stay_samples(saved):
    frame = counts() * 1.1
    frame["a"], frame["d"] = counts()["a"], 0
    frame.columns = ["start", "lipid", "mid", "end"]
    assert gw.read(saved(frame.to_csv())).shape == (400, 4)
    ramps = pd.DataFrame(np.outer([1, 2, 3, 4, 5, 6, 21], [0, 1, 2, 3]), list("abcdefg"), list("wxyz"))
    assert gw.read(saved(ramps.to_csv())).shape == (7, 4)
    assert gw.read(saved(",s1,s2,s3,s4\ng1,1,2,3,\ng2,4,5,7,\n")).samples.tolist() == ["s1", "s2", "s3", "s4"]


@pytest.mark.parametrize("label", ["Total", "grand total:", "", "all"])
def test_totals_are_not_genes_or_samples(saved, label):
    frame = counts()
    frame["all four"] = frame.sum(axis=1)
    frame.loc[label] = frame.sum()
    data = gw.read(saved(frame.to_csv()))
    assert_array_equal(data.values, counts())
    assert data.dropped["id"].tolist() == [label]


@pytest.mark.parametrize("header", ["gene,0,10,20", ",3,1,2", "hours,0.5,1,2", "Y,01005,01010,03002"])
def test_numbers_may_name_the_samples(saved, header):
    data = gw.read(saved(f"A title\n{header}\ng1,1.5,2.5,3\ng2,4.5,5,6\n"))
    assert (list(data.samples), list(data.genes)) == (header.split(",")[1:], ["g1", "g2"])


def test_a_table_without_a_header_loses_no_row(saved):
    with pytest.warns(GeneweftWarning, match="no header"):
        assert list(gw.read(saved("g1,1,2,3\ng2,4,5,6\n")).genes) == ["g1", "g2"]
    with pytest.warns(GeneweftWarning, match="no header"):
        assert_array_equal(
            gw.read(saved("0.5 1.5\n2.5 0.1\n1.25 3\n")).values, [[0.5, 1.5], [2.5, 0.1], [1.25, 3]]
        )


def test_a_table_without_identifiers_loses_no_sample(saved):
    assert gw.read(saved(counts().to_csv(index=False))).shape == (400, 4)
    assert list(gw.read(saved("probe,a,b\n101,1.5,2\n102,3,4\n")).genes) == ["101", "102"]


def test_skipped_lines_are_named(saved):
    data = gw.read(saved("id,a\ng1,1\n# a remark\ng2,2\nValues are log ratios\n"))
    assert data.notes[1].endswith("line 3, 5.")


def test_lines_about_the_samples(saved):
    data = gw.read(saved("gene,a,b,c\nkind,wt,wt,ko\nTIME,0,10,20\ng1,1,2,3\ng2,4,5,7\n"))
    assert data.sample_info.to_dict("list") == {"kind": ["wt", "wt", "ko"], "TIME": [0, 10, 20]}
    assert data.shape == (2, 3)


def test_pcl_weights_and_orders(saved):
    text = "YORF\tNAME\tGWEIGHT\tGORDER\tt0\tt1\nEWEIGHT\t\t\t\t1\t0.5\nEORDER\t\t\t\t2\t1\n"
    data = gw.read(saved(text + "Y1\tTFC3\t2\t7\t0.15\t\nY2\t\t\t3\t1\t2\n"))
    assert (data.gene_weights.tolist(), data.sample_weights.tolist()) == ([2, 1], [1, 0.5])
    assert (data.gene_info["GORDER"].tolist(), data.sample_info["EORDER"].tolist()) == ([7, 3], [2, 1])
    assert_array_equal(data.values, [[0.15, np.nan], [1, 2]])


@pytest.mark.parametrize(
    "content",
    [
        ",{0},{1},{2}\n{0},0,1,4\n{1},1,0,3\n{2},4,3,0\n",
        ",{0},{1},{2}\n{0},0\n{1},1,0\n{2},4,3,0\n",
        ",{0},{1},{2}\n{0},0,1,4\n{1},,0,3\n{2},,,0\n",
        "{0} {1} {2}\n{0} 0 1 4\n{1} 1 0 3\n{2} 4 3 0\n",
    ],
)
@pytest.mark.parametrize("names", [("a", "b", "c"), ("1", "2", "3"), ("length", "b", "total")])
def test_a_matrix_of_distances(saved, content, names):
    distances = gw.Distances.from_matrix(gw.read(saved(content.format(*names))))
    assert tuple(distances.ids) == names
    assert_array_equal(distances.values, [[0, 1, 4], [1, 0, 3], [4, 3, 0]])
