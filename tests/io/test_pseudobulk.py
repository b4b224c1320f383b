"""Sums of single cells, against pandas."""

import gzip
import io

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

import geneweft as gw
from geneweft.io.cells import pseudobulk as summing
from geneweft.model.expression import as_expression
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.poisson(0.6, (60, 7)) * (RANDOM.random((60, 1)) > 0.1)
GENES = [f"ENSG0{row}" for row in range(7)]
BARCODES = ["".join(RANDOM.choice(list("ACGT"), 16)) + "-1" for _ in range(60)]
CELLS = pd.DataFrame(
    {
        "donor": np.repeat(["p1", "p2"], 30),
        "kind": RANDOM.choice(["B", "T"], 60),
        "depth": COUNTS.sum(axis=1),
    },
    BARCODES,
)
CELLS["treatment"] = CELLS["donor"].map({"p1": "none", "p2": "dex"})
EXPECTED = pd.DataFrame(COUNTS, BARCODES).groupby([CELLS["donor"], CELLS["kind"]]).sum().T
BY = {"by": ["donor", "kind"], "min_cells": 1}


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch):
    monkeypatch.setattr(summing, "ENTRIES_AT_ONCE", 17)


def annotated(matrix, **more):
    return anndata.AnnData(matrix, CELLS.copy(), pd.DataFrame(index=GENES), **more)


def write_ten_x(saved, start, rows, genes=GENES):
    mmwrite(text := io.BytesIO(), sparse.coo_array(np.column_stack([COUNTS[rows], COUNTS[rows, 0]]).T))
    saved(
        "".join(f"{gene}\tG\tGene Expression\n" for gene in genes) + "CD3\tCD3\tAntibody Capture\n",
        f"{start}features.tsv",
    )
    saved("\n".join(BARCODES[: len(COUNTS[rows])]), f"{start}barcodes.tsv")
    return saved(gzip.compress(text.getvalue()), f"{start}matrix.mtx.gz")


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("place", ["X", "layer", "raw"])
def test_the_counts_of_an_anndata_wherever_they_are(tmp_path, form, place):
    counts, logs = form(COUNTS.astype(np.float32)), form(np.log1p(COUNTS))
    cells = annotated(counts) if place == "X" else annotated(logs, layers={"spliced": form(COUNTS // 2)})
    if place == "layer":
        cells.layers["umis"] = counts
    elif place == "raw":
        cells.raw = annotated(counts)
        cells = cells[:, :3].copy()
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    for source in (cells, path, anndata.read_h5ad(path, backed="r")):
        sums = gw.pseudobulk(source, **BY)
        assert_array_equal(sums.values, EXPECTED)
    assert (sums.samples[0], sums.scale, sums.genes.tolist()) == ("p1_B", "counts", GENES)
    assert sums.sample_info.iloc[0].to_dict() == {
        "donor": "p1",
        "kind": "B",
        "treatment": "none",
        "n_cells": (CELLS["kind"][:30] == "B").sum(),
    }


def test_normalised_values_are_not_summed_unless_named():
    with pytest.raises(GeneweftError, match="no raw counts"):
        gw.pseudobulk(annotated(COUNTS / 2), **BY)
    assert_array_equal(gw.pseudobulk(annotated(COUNTS / 2), layer="X", **BY).values, EXPECTED / 2)
    with pytest.raises(GeneweftError, match=r"donors is none\. They have donor"):
        gw.pseudobulk(annotated(COUNTS), by=["donors"])


def test_summing_over_a_condition_gets_a_warning():
    with pytest.warns(GeneweftWarning, match="differ in treatment were summed together"):
        gw.pseudobulk(annotated(COUNTS), by=["kind"])


def test_small_groups_and_cells_without_a_label_are_reported():
    cells = annotated(COUNTS)
    cells.obs["kind"] = ["rare", "rare", None, "NA", "t", *["T"] * 55]
    sums = gw.pseudobulk(cells, by=["donor", "kind"])
    assert_array_equal(sums.values.T, [COUNTS[4:30].sum(axis=0), COUNTS[30:].sum(axis=0)])
    assert sums.dropped_samples[["id", "reason"]].to_numpy().tolist() == [["p1_rare", "only 2 cells"]]
    assert "Left out 2 cells" in sums.notes[1]


def test_cell_ranger_s_text_and_hdf5(saved, tmp_path):
    sheet = saved(CELLS[::-1].rename(lambda name: name[:-2]).to_csv())
    sums = gw.pseudobulk(write_ten_x(saved, "run/", slice(None)).parent, samples=sheet, **BY)
    assert_array_equal(sums.values, EXPECTED)
    assert sums.dropped["id"].tolist() == ["CD3"]
    matrix = sparse.csr_array(COUNTS)
    with h5py.File(path := tmp_path / "filtered_feature_bc_matrix.h5", "w") as store:
        texts = {
            "barcodes": BARCODES,
            "features/id": GENES,
            "features/name": GENES,
            "features/feature_type": ["Gene Expression"] * 7,
        }
        for name, values in (
            {name: getattr(matrix, name) for name in ("data", "indices", "indptr")}
            | {name: np.array(cells, "S") for name, cells in texts.items()}
        ).items():
            store[f"matrix/{name}"] = values
    assert_array_equal(gw.pseudobulk(path, samples=sheet, **BY).values, EXPECTED)
    for given in (path, tmp_path / "run"):
        with pytest.raises(GeneweftError, match="geneweft pseudobulk"):
            gw.read(given)


@pytest.mark.parametrize("start", ["all/{}/outs/filtered_feature_bc_matrix/", "all/{}_"])
def test_one_run_for_each_donor_with_barcodes_that_repeat(saved, tmp_path, start):
    write_ten_x(saved, start.format("p1"), slice(30))
    write_ten_x(saved, start.format("p2"), slice(30, 60))
    write_ten_x(saved, "all/p1/outs/raw_feature_bc_matrix/", slice(None))
    by_column = CELLS.set_axis(BARCODES[:30] * 2)
    by_name = by_column.set_axis(by_column["donor"] + "_" + by_column.index)[["kind"]]
    for sheet in (by_column, by_name):
        sums = gw.pseudobulk(
            tmp_path / "all", samples=saved(sheet.to_csv()), by=["sample", "kind"], min_cells=1
        )
        assert_array_equal(sums.values, EXPECTED)
    sums = gw.pseudobulk(tmp_path / "all", samples=saved("name,sex\np2,f\np1,m\n"), by=["sample"])
    assert sums.sample_info["sex"].to_dict() == {"p1": "m", "p2": "f"}
    with pytest.raises(GeneweftError, match="names the cells"):
        gw.pseudobulk(tmp_path / "all", samples=saved(by_column[["kind"]].to_csv()), by=["kind"])
    write_ten_x(saved, start.format("p3"), slice(30), [*GENES[:6], "other"])
    with pytest.raises(GeneweftError, match=r"p3.* different references"):
        gw.pseudobulk(tmp_path / "all", by=["sample"])


def test_damaged_matrices(shared, saved, tmp_path):
    with pytest.raises(GeneweftError, match="damaged"):
        gw.read(shared / "data/faults/badindex.h5ad")
    for index in (7, -1, 10**9):
        annotated(sparse.csr_matrix(COUNTS)).write_h5ad(path := tmp_path / "cells.h5ad")
        with h5py.File(path, "r+") as store:
            store["X/indices"][5] = index
        for reader in (gw.read, lambda path: gw.pseudobulk(path, **BY)):
            with pytest.raises(GeneweftError, match="damaged"):
                reader(path)
    matrix = write_ten_x(saved, "run/", slice(None))
    matrix.write_bytes(b"".join(gzip.decompress(matrix.read_bytes()).splitlines(keepends=True)[:-3]))
    with pytest.raises(GeneweftError, match="cut short"):
        gw.pseudobulk(matrix, samples=CELLS, **BY)


@pytest.mark.parametrize(
    ("record", "base"), [({}, np.e), ({"base": None}, np.e), ({"base": 10}, 10), ({"base": 2}, 2)]
)
def test_scanpy_s_logs_come_as_log2(tmp_path, record, base):
    cells = annotated(sparse.csr_matrix(np.log1p(COUNTS) / np.log(base)), uns={"log1p": record})
    cells.write_h5ad(path := tmp_path / "logs.h5ad")
    for data in (gw.read(path), as_expression(anndata.read_h5ad(path, backed="r"))):
        assert data.scale == "log"
        assert_allclose(data.values, np.log2(COUNTS.T + 1))


def test_from_a_table_of_cells_to_a_sheet_that_is_found_again(shared, command, tmp_path):
    folder = shared / "data/studies/sc_kang"
    files = (folder / "expression.tsv.gz", "--samples", folder / "samples.tsv")
    command("pseudobulk", *files, "--by", "donor", "condition", "cell_type", "-o", tmp_path / "sums.tsv")
    sums = gw.read(tmp_path / "sums.tsv", only=["cell_type=B cells"])
    with pytest.warns(GeneweftWarning, match="geneweft pseudobulk --by donor"):
        cells = gw.read(files[0], samples=files[2])
    cells = cells.T.take((cells.sample_info["cell_type"] == "B cells").to_numpy()).T
    expected = cells.to_frame().T.groupby([cells.sample_info["donor"], cells.sample_info["condition"]]).sum()
    assert_array_equal(sums.values.T, expected)
    assert sums.sample_info["condition"].tolist() == ["ctrl", "stim"] * 2


@pytest.mark.parametrize(
    ("study", "test", "expected"),
    [
        ("sc_kang", "stim vs ctrl in B cells", {"ISG20", "IFIT1", "IFI6"}),
        ("sc_pig_airway", "CFTRKO vs WT in Secretory cell", {"CFTR"}),
    ],
)
def test_from_cells_to_the_response_of_one_cell_type(shared, study, test, expected):
    folder = shared / "data/studies" / study
    sums = gw.pseudobulk(
        folder / "expression.tsv.gz", samples=folder / "samples.tsv", by=["donor", "condition", "cell_type"]
    )
    table = gw.differential(sums).tables()["differential"]
    assert expected <= set(table[(table["test"] == test) & (table["fdr"] < 0.05)].nsmallest(10, "p")["id"])
