"""Batches are measured and taken out, as limma and sva do it, and without making groups."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import geneweft as gw
from benchmarks.quality.sample_checks import (
    largest_batch_share,
    made_groups,
    nearest,
    own_second_sample,
    study,
    unbalanced,
)

STORED = Path(__file__).parents[1] / "preprocessing/reference/batches.tsv"


@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
@pytest.mark.parametrize(
    "case",
    ["linear", "linear_protected", "linear_gaps", "combat", "combat_protected", "combat_gaps", "combat_lone"],
)
def test_corrections_match_limma_and_sva(shared, case):
    """The answers are from tests/preprocessing/reference/make_batches.R."""
    data = study("bladderbatch").take(slice(2000))
    (correction, _, kind), values, sheet = (
        case.partition("_"),
        data.values.copy(),
        data.sample_info.astype(str),
    )
    if kind == "gaps":
        rows, columns = np.indices(values.shape) + 1
        values[(rows + 3 * columns) % 41 == 0] = np.nan
        values[0, sheet["batch"] == "3"] = 7
    if kind == "lone":
        sheet.loc[sheet.index[0], "batch"] = "6"
    condition = ["cancer"] if kind in ("protected", "gaps") else []
    data = replace(data, values=values, sample_info=sheet)
    found = gw.remove_batches(data, batch="batch", condition=condition, correction=correction)
    expected = pd.read_csv(STORED, sep="\t", index_col=["case", "row"]).loc[case]
    assert_allclose(found.values[expected.index], expected, atol=1e-4 if correction == "combat" else 1e-6)


def test_unbalanced_batches_make_no_groups_and_true_changes_stay():
    figures = made_groups(0)
    assert figures.loc["linear"].iloc[0] > 2  # what is guarded against
    variance, neighbours, kept = figures.loc["guarded"]
    assert variance < 1 and neighbours < 0.6 and kept > 0.95


def test_the_published_corrections_warn_of_imbalance():
    with pytest.warns(gw.GeneweftWarning, match="unbalanced"):
        gw.remove_batches(
            unbalanced(np.random.default_rng(0))[0], batch="batch", condition="condition", correction="combat"
        )


def test_with_balanced_batches_the_guard_changes_nothing():
    data = unbalanced(np.random.default_rng(0), 0.1, n_genes=300)[0]
    data = replace(data, sample_info=data.sample_info.assign(batch=np.tile([1, 2], 20)))
    guarded, linear = (
        gw.remove_batches(data, batch="batch", correction=way) for way in ("guarded", "linear")
    )
    assert_allclose(guarded.values, linear.values, atol=1e-9)


@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
def test_a_batch_that_coincides_with_the_condition_stays_and_is_called_confounded():
    data = unbalanced(np.random.default_rng(0), 0.1, n_genes=300)[0]
    data = replace(data, sample_info=data.sample_info.assign(batch=np.repeat([1, 2], 20)))
    for kind in ("experiment", "cohort"):
        found = gw.study_of(data, kind=kind)
        assert found.adjusted is found.logs
        assert "is confounded with condition" in found.checks[1].findings()[0]
    with pytest.raises(gw.GeneweftError, match="batch and condition are confounded"):
        gw.remove_batches(data, batch="batch")


def test_a_sample_alone_in_its_batch_keeps_its_values():
    data = unbalanced(np.random.default_rng(0), n_genes=300)[0]
    data = replace(data, sample_info=data.sample_info.assign(batch=[9, *np.tile([1, 2, 3], 13)]))
    assert_allclose(gw.remove_batches(data, batch="batch").values[:, 0], data.values[:, 0])


def test_the_batch_of_pasilla_is_measured_and_removed(shared):
    batches = gw.qc(study("pasilla")).batches
    row = batches.table.set_index("column").loc["type"]
    assert row["follows"] == "PC2" and row["variance"] > 0.15 and row["after"] == 0
    assert "taken out" in batches.findings()[0]
    assert [panel.title for panel in batches.charts()[1].panels] == ["Before", "After"]


@pytest.mark.parametrize("name, batch", [("pasilla", "type"), ("bottomly", "batch")])
def test_no_module_follows_the_batch(shared, name, batch):
    assert largest_batch_share(name, batch) < 0.02


def test_reference_rnas_meet_across_platforms(shared):
    logs = gw.study_of(study("seqc")).adjusted
    rna = logs.sample_info["rna"].to_numpy()
    assert (rna[nearest(logs.values)] == rna).all()


def test_people_meet_their_second_sample(shared):
    found = gw.study_of(study("lcl_three_studies"))
    assert own_second_sample(found.adjusted) > own_second_sample(found.logs)


def test_confounding_and_a_hidden_factor_lead_the_findings(shared):
    assert "confounded with outcome" in gw.qc(study("bladderbatch")).batches.findings()[0]
    assert "hidden factor" in gw.qc(study("zebrafish")).batches.findings()[0]


def test_preprocess_writes_corrected_values(shared, command, tmp_path):
    folder, out = shared / "data/studies/pasilla", tmp_path / "out.tsv"
    given = [folder / "expression.tsv.gz", "--samples", folder / "samples.tsv", "-o", out]
    assert (
        "--correction needs --batch"
        in command("preprocess", *given, "--correction", "combat", fails=True).err
    )
    command("preprocess", *given, "--batch", "type", "--correction", "linear")
    single = (study("pasilla").sample_info["type"] == "single-read").to_numpy()
    values = gw.read(out).values
    assert_allclose(values[:, single].mean(axis=1), values[:, ~single].mean(axis=1), atol=1e-5)


def test_a_named_block_is_protected():
    sheet = pd.DataFrame({"donor": list("aaabbb"), "day": list("xxyxyy")})
    data = gw.Expression([[1, 1, 4, 11, 14, 14]], ["g"], list("uvwxyz"), sample_info=sheet, scale="log")
    corrected = gw.remove_batches(data, batch="day", block="donor", correction="linear")
    assert corrected.values[0] == pytest.approx([2.5] * 3 + [12.5] * 3)
