"""Failed samples leave no trace, unusual ones are named, and sound ones are left alone."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import geneweft as gw
from benchmarks.quality.sample_checks import false_alarms, in_units, sound_experiment, spoiled, study


def experiment(fault=None):
    random = np.random.default_rng(1)
    data = sound_experiment(random, n_groups=2, n_replicates=4)
    return replace(data, values=spoiled(data.values, fault, random))


def reasons(checks):
    named = checks.table[checks.table["verdict"] != "ok"]
    return dict(zip(named["id"], named["verdict"] + ": " + named["reason"], strict=True))


@pytest.mark.parametrize("name, unit", [("airway", None), ("fission", None), ("fission", "CPM")])
def test_a_thinned_library_leaves_the_result_as_it_is_without_it(shared, name, unit):
    data = study(name)
    counts = spoiled(data.values, "thinned", np.random.default_rng(0))
    data = replace(data, values=counts if unit is None else in_units(counts)[unit])
    found, expected = gw.study_of(data), gw.study_of(data.T.take(slice(1, None)).T)
    assert found.checks[0].failed == [data.samples[0]]
    assert found.logs.dropped_samples["id"].tolist() == [data.samples[0]]
    assert_array_equal(found.adjusted.values, expected.adjusted.values)
    assert_array_equal(found.depths, expected.depths)
    assert found.design.to_frame().equals(expected.design.to_frame())
    assert_array_equal(found.design.groups, expected.design.groups)


def test_run_sets_a_failed_library_aside_by_name_unless_told_to_keep_it(shared, command, tmp_path):
    path = shared / "data/faults/failed.csv.gz"
    told = command("run", path, "-o", tmp_path / "out").err
    assert "trt_6 failed and was set aside" in told and "--keep-samples" in told
    assert told.count("Took log2") == 1 and "leaving 5,724" in told  # of the samples that are left
    data = gw.read(path)
    without = gw.run(data.T.take(slice(11)).T)
    assert (
        gw.load(tmp_path / "out").gene_clusters.to_frame()["cluster"].tolist()
        == without.gene_clusters.labels.tolist()
    )
    kept = gw.study_of(data, keep_samples=True)
    assert (len(kept.logs.samples), kept.unusual.tolist(), kept.checks[0].failed) == (12, [11], ["trt_6"])


@pytest.mark.parametrize(
    "fault, sample, words",
    [
        ("few molecules", "S000", "failed: it shows"),
        ("ribosomal", "S000", "20 genes take"),
        ("sorted apart", "S000", "does not resemble"),
        ("pasted twice", "S001", "failed: it is a copy of S000"),
    ],
)
def test_each_technical_fault_is_named_with_its_reason(fault, sample, words):
    found = reasons(gw.qc(experiment(fault)))
    assert list(found) == [sample] and words in found[sample]


@pytest.mark.parametrize("name, pair", [("fission", [0, 6]), ("airway", [0, 1]), ("airway", [0, 3])])
def test_swapped_samples_are_named_and_keep_their_labels(shared, name, pair):
    data = study(name)
    order = np.arange(len(data.samples))
    order[pair] = pair[::-1]
    found = gw.study_of(replace(data, values=data.values[:, order]))
    assert found.unusual.tolist() == pair
    assert "sits among the replicates of" in found.checks[0].table["reason"][0]
    assert_array_equal(found.design.groups, gw.read_design(data).groups)


def test_a_swap_is_named_where_few_genes_respond():
    random = np.random.default_rng(0)
    logs = random.normal(8, 1.5, (4000, 1)) + random.normal(0, 0.25, (4000, 8))
    logs[:36] += np.array([2, 2, 2, 4, 4, 4, 4, 2])
    names = [f"{group}_{number}" for group in ("ctrl", "drug") for number in range(1, 5)]
    assert gw.qc(pd.DataFrame(logs, columns=names)).unusual == ["ctrl_4", "drug_4"]


def test_a_sex_that_contradicts_the_sheet_is_named():
    random, sex = np.random.default_rng(0), np.tile(["F", "M"], 6)
    logs = random.normal(8, 2, (500, 1)) + random.normal(0, 0.4, (500, 12))
    logs[:4] += 5 * np.outer([-1, 1, 1, 1], sex == "M")
    sex[3] = "F"
    data = gw.Expression(logs, range(500), list("abcdefghijkl"), sample_info=pd.DataFrame({"Sex": sex}))
    assert reasons(gw.qc(data)) == {"d": "unusual: its Sex is given as F, but its genes say M"}


def test_an_empty_library_and_one_with_few_values_fail():
    data = experiment()
    assert reasons(gw.qc(replace(data, values=data.values * (np.arange(8) > 0)))) == {
        "S000": "failed: it has no reads"
    }
    logs = gw.prepare(data)
    gappy = logs.values.copy()
    gappy[np.arange(len(gappy)) % 5 > 0, 2] = np.nan
    assert gw.qc(replace(logs, values=gappy)).failed == ["S002"]


def test_most_of_the_yeast_replicates_that_their_authors_rejected_are_named(shared):
    folder = shared / "data/rnaseq"
    checks = gw.qc(gw.read([folder / "Snf2_countdata.tar.gz", folder / "WT_countdata.tar.gz"]))
    rejected = {name.removesuffix(".bam") for name in (folder / "exclude.lst").read_text().split()}
    assert len(reasons(checks).keys() & rejected) >= 7
    assert len(reasons(checks).keys() - rejected) <= 3


def test_one_stray_sample_is_named_and_makes_no_module(shared):
    data = gw.read(shared / "data/pipelines/nfcore/salmon.merged.gene_counts.tsv.gz")
    result = gw.run(data)
    assert gw.qc(data).unusual == ["X3O"]
    values, labels = result.data.to_frame(), result.gene_clusters.labels
    for label in range(1, labels.max() + 1):
        squares = values[labels == label].mean().pipe(lambda profile: (profile - profile.mean()) ** 2)
        assert squares["X3O"] < 0.6 * squares.sum()


@pytest.mark.parametrize("name", ["hpa_tissues", "airway", "seqc"])
def test_tissues_donors_and_a_shallow_platform_are_no_faults(shared, name):
    assert reasons(gw.qc(study(name))) == {}


def test_sound_experiments_raise_no_alarm():
    assert (false_alarms(1, n_experiments=20).iloc[1:] <= 0.05).all()


def test_the_verdicts_do_not_depend_on_order():
    data = experiment("pasted twice")
    turned = data.take(slice(None, None, -1)).T.take(slice(None, None, -1)).T
    first, second = gw.qc(data).table, gw.qc(turned).table[::-1]
    assert first["reason"].tolist() == second["reason"].tolist()
    assert_allclose(first["distance"], second["distance"], rtol=1e-4, atol=1e-5)


def test_the_command_writes_verdicts_that_load_again(shared, command, tmp_path):
    folder = shared / "data/faults"
    command("qc", folder / "failed.csv.gz", "--samples", folder / "failed.sheet.csv", "-o", tmp_path / "qc")
    table = pd.read_csv(tmp_path / "qc/qc.tsv", sep="\t")
    assert table.columns[:3].tolist() == ["id", "verdict", "reason"]
    assert table["verdict"].tolist() == ["ok"] * 11 + ["failed"]
    assert gw.load(tmp_path / "qc").section("qc").failed == ["trt_6"]


def test_a_study_knows_where_its_rows_came_from():
    data = experiment("thinned")
    data = replace(data, genes=[*data.genes[:-1], "g5"])
    found = gw.study_of(data)
    assert found.input_samples.spread(np.ones(7, dtype=int), 0).tolist() == [0] + [1] * 7
    assert_array_equal(data.genes[found.input_genes.positions], found.logs.genes)
    assert_array_equal(found.counts.to_frame().loc["g5"], data.values[[5, -1], 1:].sum(axis=0))


@pytest.mark.parametrize("scale, most", [("counts", 1.6), ("logs", 0.6)])
def test_preparing_makes_one_new_matrix_at_most(scale, most):
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(5, 2, (6000, 1)), (6000, 600)).astype(float)
    values = counts if scale == "counts" else np.sqrt(counts) % 5 + random.normal(8, 2, (6000, 1))
    data = gw.Expression(values, range(6000), range(600))
    tracemalloc.start()
    with gw.workers(threads=1):
        gw.prepare(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < most * values.nbytes


@given(
    st.integers(0, 10**6), st.sampled_from([3, 30, 250]), st.integers(2, 9), st.sampled_from([0, 0.1, 0.6])
)
@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning", "error::RuntimeWarning")
def test_any_table_and_sheet_is_accounted_for_or_refused(seed, n_genes, n_samples, gaps):
    random = np.random.default_rng(seed)
    counts = random.poisson(
        random.lognormal(3, 2, (n_genes, 1)) * random.choice([0, 0.01, 1, 1, 1, 1], n_samples)
    )
    values = random.choice([counts, counts * 0.37, np.log2(counts + 1), random.normal(size=counts.shape)])
    values[random.random(values.shape) < gaps] = np.nan
    sheet = pd.DataFrame(
        {name: random.choice(["a", "b", "b", "c", ""], n_samples) for name in ("condition", "batch", "sex")}
    )
    data = gw.Expression(
        values, random.integers(0, 9 * n_genes, n_genes), range(n_samples), sample_info=sheet
    )
    try:
        found = gw.study_of(data)
    except gw.GeneweftError:
        return
    assert len(found.logs.genes) + len(found.logs.dropped) == n_genes
    assert found.checks[0].table["id"].tolist() == list(range(n_samples))
    assert found.design.samples.equals(found.adjusted.samples)
    assert_array_equal(np.isnan(found.adjusted.values), np.isnan(found.logs.values))
    assert all(check.findings() and check.charts() is not None for check in found.checks)
