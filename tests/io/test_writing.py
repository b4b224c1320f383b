"""What is written reads back the same, and is safe in a spreadsheet."""

import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

import geneweft as gw
from geneweft.io.tables.sheets import read_sheet, write_table
from geneweft.runtime.errors import GeneweftError

AWKWARD = ["NA", "nan", "007", "1", "2", "1.5", "1,5", "Total", "TIME", "Length", "id", "gene", "#x", "a b c"]
AWKWARD += ["=1+1", "-x", "'=x", "'a", '"q"', 'a"b', "a;b;1", "a\tb", "a\nb", "µ−", "no_feature", "---", "x:"]
texts = st.sampled_from(AWKWARD) | st.text("abAB012_.-,;|' ", min_size=1, max_size=5).map(str.strip).filter(
    bool
)
numbers = st.floats(allow_infinity=False) | st.integers(0, 5).map(float) | st.just(np.nan)


@st.composite
def expressions(draw):
    n_genes, n_samples = draw(st.integers(1, 7)), draw(st.integers(1, 4))
    values = draw(
        arrays(np.float64, (n_genes, n_samples), elements=numbers).filter(lambda v: not np.isnan(v).all())
    )

    def several(elements, count):
        return draw(st.lists(elements, min_size=count, max_size=count))

    names = draw(st.lists(texts, max_size=2, unique=True))
    info = pd.DataFrame({name: several(texts | st.just(""), n_genes) for name in names})
    genes = pd.Index(several(texts, n_genes), name=draw(st.none() | texts), dtype=object)
    return gw.Expression(values, genes, several(texts, n_samples), info)


@pytest.mark.filterwarnings("ignore::geneweft.runtime.errors.GeneweftWarning")
@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".tsv.gz", ".xlsx", ".gct", ".pcl", ".h5ad"])
@given(expressions())
def test_round_trip(suffix, data):
    with tempfile.TemporaryDirectory() as folder:
        gw.write(data, path := Path(folder, "matrix" + suffix))
        back = gw.read(path)
    assert (list(back.genes), list(back.samples)) == (list(data.genes), list(data.samples))
    assert_array_equal(back.values, data.values)
    if suffix != ".pcl" and (suffix != ".gct" or data.gene_info.shape[1] > 1):
        assert back.gene_info.to_dict("list") == data.gene_info.to_dict("list")


def annotated():
    info = pd.DataFrame({"symbol": ["A", "=B()"], "score": [0.5, 1.5], "entrez": [7105, 64102]})
    samples = pd.DataFrame({"group": ["x", "y"], "dose": [0.5, 2]})
    return gw.Expression(np.array([[0.1, np.nan], [3, 1 / 3]]), ["g1", "@g2"], ["a", "+b"], info, samples)


def test_the_text_is_plain_but_for_marks_and_guards(tmp_path):
    gw.write(annotated(), path := tmp_path / "out.tsv")
    assert path.read_text().splitlines() == [
        "id\tsymbol\tscore (annotation)\tentrez\ta\t'+b",
        "g1\tA\t0.5\t7105\t0.1\t",
        "'@g2\t'=B()\t1.5\t64102\t3\t0.3333333333333333",
    ]


def test_text_in_a_workbook_is_typed_as_text(tmp_path):
    gw.write(annotated(), path := tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(path).active[3]
    assert [cell.value for cell in row] == ["@g2", "=B()", "1.5", "64102", 3, 1 / 3]
    assert "".join(cell.data_type for cell in row) == "ssssnn"


@pytest.mark.parametrize("suffix", [".gct", ".h5ad"])
def test_formats_that_keep_the_sample_annotation(tmp_path, suffix):
    gw.write(annotated(), path := tmp_path / f"out{suffix}")
    assert gw.read(path).sample_info.to_dict("list") == annotated().sample_info.to_dict("list")


def test_a_gct_without_annotation_is_version_1_2(tmp_path):
    gw.write(annotated(), path := tmp_path / "out.gct", annotation=False)
    assert path.read_text().startswith("#1.2\n2\t2\nName\tDescription\ta\t")


@pytest.mark.parametrize("suffix", [".tsv", ".xlsx", ".pcl", ".h5ad"])
def test_weights_are_kept(tmp_path, suffix):
    data = gw.Expression(np.eye(2), ["g", "h"], ["a", "b"], gene_weights=[2, 0.5], sample_weights=[0, 3])
    gw.write(data, path := tmp_path / f"out{suffix}")
    back = gw.read(path)
    assert (back.gene_weights.tolist(), back.sample_weights.tolist()) == ([2, 0.5], [0, 3])


def test_a_sample_that_looks_like_annotation_reads_back_as_a_sample(tmp_path):
    values = np.random.default_rng(0).normal(size=(50, 4))
    values[:, 0] = np.arange(50)
    gw.write(values, path := tmp_path / "out.tsv")
    assert_array_equal(gw.read(path).values, values)


def test_tables_of_results(tmp_path):
    frame = pd.DataFrame({"id": ["=A1", "-3", "a\tb"], "p": [1e-300, np.nan, 1.0], "size": [1, 2, 3]})
    write_table(frame, path := tmp_path / "out.tsv")
    assert path.read_text() == 'id\tp\tsize\n\'=A1\t1e-300\t1\n-3\t\t2\n"a\tb"\t1\t3\n'
    assert read_sheet(path)["id"].tolist() == frame["id"].tolist()


def test_convert(command, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("GENEWEFT_CACHE", str(tmp_path / "cache"))
    table, sheet = saved("gene;a;b\ng1;0,1;2\ng2;3;\n"), saved("sample,group\nb,y\na,x\n", "sheet.csv")
    command(
        "convert",
        table,
        "-o",
        tmp_path / "out.csv",
        "--samples",
        sheet,
        "--write-samples",
        tmp_path / "s.tsv",
    )
    assert (tmp_path / "out.csv").read_text() == "gene,a,b\ng1,0.1,2\ng2,3,\n"
    assert (tmp_path / "s.tsv").read_text() == "sample\tgroup\na\tx\nb\ty\n"
    assert "suffix" in command("convert", table, "-o", tmp_path / "out.doc", fails=True).err
    assert "--force" in command("convert", table, "-o", sheet, fails=True).err
    command("convert", tmp_path / "out.csv", "-o", tmp_path / "out.csv", fails=True)


def test_a_matrix_too_wide_for_a_worksheet_leaves_no_file(tmp_path):
    with pytest.raises(GeneweftError, match="16,384 columns"):
        gw.write(np.zeros((1, 20_000)), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
