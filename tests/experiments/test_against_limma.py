"""The stored answers come from reference/make.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.model.study import Study

LIMMA = pd.read_csv(Path(__file__).parent / "reference/limma.tsv", sep="\t", dtype={"id": str})


def assert_as_limma(case, table):
    theirs = LIMMA[LIMMA["case"] == case].set_index("id")
    ours = table.set_index(table["id"].astype(str)).loc[theirs.index]
    assert (len(table), (table["fdr"] <= 0.05).sum()) == tuple(theirs[["n_tested", "n_called"]].iloc[0])
    for column in ("log2_fold_change", "statistic", "p", "fdr"):
        np.testing.assert_allclose(ours[column], theirs[column], rtol=1e-4, err_msg=column)


def as_given(data, **roles):
    return Study(data, data, gw.read_design(data, **roles))


@pytest.mark.parametrize(
    "options", [{}, {"design": "~ celltype + dex"}, {"contrast": ("dex", "treated", "control")}]
)
def test_airway_in_pairs(airway, options):
    assert_as_limma("airway", gw.differential(airway, **options)["treated vs control"])


@pytest.mark.parametrize("options", [{"block": ["none"]}, {"design": "~ strain * minute"}])
def test_fission_with_its_interaction(study, options):
    result = gw.differential(study("fission"), **options)
    assert_as_limma("fission_interaction", result["strain:minute"])
    assert_as_limma("fission_30", result["30 min vs 0 min in wt"])
    if "block" in options:
        assert_as_limma("fission_any", result["any change"])


def test_pasilla_with_its_batch(study):
    assert_as_limma("pasilla", gw.differential(study("pasilla")).table)


def test_arrays_with_gaps(study):
    mice = study("wgcna_liver_female")
    assert_as_limma("gaps_slope", gw.differential(as_given(mice), design="~ weight_g").table)
    few = mice.to_frame().iloc[:, :12].dropna(thresh=10)
    sheet = pd.DataFrame({"group": list("abc") * 4})
    data = gw.Expression(few.to_numpy(), few.index, few.columns, sample_info=sheet)
    result = gw.differential(as_given(data, condition=["group"]))
    assert_as_limma("gaps_t", result["b vs a"])
    assert_as_limma("gaps_f", result["any change"])


@pytest.mark.parametrize("design", [None, "~ ns(minutes, df=5)"])
def test_a_time_course_without_replicates(shared, design):
    logs = pd.read_csv(shared / "data/cho1998/yeast.table.txt", sep="\t", index_col=0).iloc[1:]
    sheet = pd.DataFrame({"minutes": np.arange(17) * 10})
    data = gw.Expression(logs.to_numpy(), logs.index, logs.columns, sample_info=sheet)
    assert_as_limma("spline", gw.differential(as_given(data, time="minutes"), design=design).table)
