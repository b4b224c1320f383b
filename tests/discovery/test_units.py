"""One experiment gives one answer, in whatever unit it comes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geneweft as gw
from benchmarks.quality.sample_checks import agreement, answer, in_units, study

UNITS = list(in_units(np.ones((2, 2))))


@pytest.fixture(scope="module")
def airway(shared):
    """A third of the genes, in each unit, and the answer from their counts."""
    counts = study("airway").take(slice(0, None, 3))
    return counts, in_units(counts.values), answer(counts)


@pytest.mark.parametrize("unit", UNITS)
def test_real_counts_give_the_same_answer_in_each_unit(airway, unit):
    counts, units, expected = airway
    genes, groups = agreement(expected, answer(replace(counts, values=units[unit])))
    assert genes >= 0.85
    assert groups == 1


@pytest.mark.parametrize("unit", ["counts x 126", "CPM", "ln(count + 0.5)"])
def test_the_reads_come_back_exactly_where_nothing_was_rounded(airway, unit):
    counts, units, _ = airway
    found = gw.study_of(replace(counts, values=units[unit]))
    assert_array_equal(found.counts.values, counts.values[found.input_genes.positions])
    assert_allclose(found.logs.values, gw.study_of(counts).logs.values, atol=1e-9)


@pytest.mark.parametrize("unit", ["fractional counts", "CPM", "log2(CPM + 1)", "log2(count + 1)"])
def test_filtered_tables_without_a_floor_agree_too(shared, unit):
    counts = study("pasilla")
    kept = counts.values.min(axis=1) > 15
    given = replace(counts, values=in_units(counts.values)[unit]).take(kept)
    assert len(set(gw.differential(given).responding) ^ (known := answer(counts.take(kept))[0])) < 0.15 * len(
        known
    )


def test_the_order_of_rows_and_columns_changes_no_unit(airway):
    counts, units, _ = airway
    table = replace(counts, values=units["log2(TPM + 0.001)"])
    turned = table.take(slice(None, None, -1)).T.take(slice(None, None, -1)).T
    assert_allclose(gw.prepare(turned).values[::-1, ::-1], gw.prepare(table).values, atol=1e-9)


def test_prepared_logs_stay_as_they_are_when_read_again(airway):
    logs = gw.prepare(airway[0]).values.round(6)
    assert_array_equal(gw.prepare(logs).values, logs)


def test_a_short_list_in_a_normalised_unit_keeps_its_common_rise(airway):
    cpm = airway[1]["CPM"][:1500] * np.tile([1, 4], 4)
    logs = gw.prepare(cpm).values
    assert np.median(logs[:, 1::2] - logs[:, ::2]) > 1.3


def test_fractional_counts_of_noise_give_no_module(shared):
    data = gw.read(shared / "data/faults/null_frac_filtered.csv.gz")
    assert gw.recognise_scale(data).scale == "counts"
    assert gw.run(data).gene_clusters.n_clusters == 0


def test_coverage_sums_become_reads(shared):
    assert 1e7 < np.median(gw.study_of(study("tcga_brca")).depths) < 1e8


def test_half_of_the_genes_may_rise_without_being_taken_for_depth(shared):
    data = gw.read(shared / "data/faults/half_shifted.tsv.gz")
    assert_array_equal(gw.prepare(data).values, data.values)


def test_a_panel_keeps_a_change_of_all_its_genes_and_asks_for_depths(shared):
    panel = gw.read(shared / "data/faults/panel20.csv")
    with pytest.warns(gw.GeneweftWarning, match="the change stays.*`depths`"):
        logs = gw.study_of(panel).logs.values
    assert logs[:, 6:].mean() - logs[:, :6].mean() == pytest.approx(2, abs=0.4)

    sizes = panel.values.sum(axis=0) / np.repeat([1, 4], 6)
    logs = gw.prepare(replace(panel, sample_info=pd.DataFrame({"size": sizes})), depths="size").values
    assert logs[:, 6:].mean() - logs[:, :6].mean() == pytest.approx(2, abs=0.15)


def test_a_panel_loses_depths_that_do_not_follow_the_conditions():
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(7, 1, (40, 1)) * np.tile([1, 2, 4], 2))
    with pytest.warns(gw.GeneweftWarning, match="only 40 genes"):
        found = gw.study_of(pd.DataFrame(counts, columns=[f"{c}_{i}" for c in ("wt", "ko") for i in "123"]))
    assert np.ptp(found.logs.values.mean(axis=0)) < 0.05


@pytest.mark.parametrize("logged", [False, True])
def test_zeros_among_protein_intensities_are_gaps(shared, logged):
    signals = pd.read_csv(shared / "data/faults/lfq.tsv.gz", sep="\t", index_col=0).reset_index(drop=True)
    logs = np.log2(signals.where(signals > 0))
    ready = gw.prepare(logs.fillna(0) if logged else signals)
    assert_allclose(ready.values, logs.loc[ready.genes])


def test_whether_logs_are_levels_or_ratios_is_recorded(shared, airway):
    assert gw.prepare(airway[0]).level == "absolute"
    assert gw.prepare(gw.read(shared / "data/eisen1998/figure2.txt")).level == "relative"
    assert gw.centre(gw.prepare(airway[0])).level == "relative"


@pytest.mark.parametrize("floor", [10, 20, 100])
def test_logs_of_whole_intensities_on_a_floor_are_not_taken_for_reads(shared, floor):
    logs = np.log2(gw.read(shared / "data/golub1999/all_aml_train.gct").values.clip(floor))
    assert gw.study_of(logs).depths is None


def test_log_cpm_with_many_faint_genes_is_no_log_ratio(shared):
    for name in ("melanoma_riaz", "pickrell_lcl"):
        assert gw.prepare(gw.read(shared / f"quality/modules/{name}.tsv.gz")).level == "absolute"
    assert gw.prepare(gw.prepare(study("zebrafish")).values).level == "absolute"
    assert gw.prepare(np.random.default_rng(0).normal(0, 3, (3000, 1)) + np.eye(3000, 4)).level == "relative"


def test_ratios_with_a_pile_on_their_lowest_value_stay_ratios(shared):
    data = gw.read(shared / "data/gasch2000/expression.tsv.gz")
    assert_array_equal(gw.prepare(data).values, data.values)


def test_logs_of_small_counts_are_not_counts_though_many_are_whole():
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(-1, 1, (3000, 1)), (3000, 6))
    counts[0] = 5_000_000
    assert gw.recognise_scale(np.log2(counts + 1)).scale == "log"


def test_values_around_zero_are_not_logged():
    scores = np.random.default_rng(0).normal(size=(5, 12))
    assert_array_equal(gw.log2(scores).values, scores)


FOUR_AND_FOUR = [f"{group}_{number}" for group in ("ctrl", "drug") for number in range(1, 5)]


@pytest.mark.filterwarnings("ignore:The samples. depths")
def test_a_third_of_a_panel_may_rise_without_the_rest_falling():
    rng = np.random.default_rng(0)
    logs = rng.normal(8, 1.5, (60, 1)) + rng.normal(0, 0.2, (60, 8)) + np.tile([0, 0.5], 4)
    logs[:20, 4:] += 2
    found = gw.differential(pd.DataFrame(rng.poisson(2**logs), columns=FOUR_AND_FOUR), scale="counts")
    changes = found.log2_fold_change.to_numpy()[:, 0]
    assert [changes[:20].mean(), changes[20:].mean()] == pytest.approx([2, 0], abs=0.1)


@pytest.mark.parametrize(
    ("loading", "change"), [([0, 0.6, 0, 0.6, 0.9, 0, 0.9, 0.6], 0), ([0] * 4 + [1] * 4, 1)]
)
def test_a_short_list_of_proteins_loses_its_loading_and_keeps_a_common_change(loading, change):
    rng = np.random.default_rng(0)
    logs = rng.normal(25, 2, (800, 1)) + rng.normal(0, 0.2, (800, 8)) + loading
    found = gw.differential(pd.DataFrame(2**logs, columns=FOUR_AND_FOUR))
    assert np.median(found.log2_fold_change) == pytest.approx(change, abs=0.05)
