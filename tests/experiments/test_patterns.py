import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from benchmarks.quality import experiments
from geneweft.model.study import Study

COURSE = {"strain": np.repeat(["wt", "mut"], 10), "minute": np.tile(np.repeat([0, 15, 30, 60, 120], 2), 2)}


def names_of(found, n_courses):
    return [
        found.names[found.labels.iloc[40 * place : 40 * place + 40].mode()[0]] for place in range(n_courses)
    ]


def test_airway_gives_up_and_down_within_cell_lines(airway):
    found = gw.response_patterns(airway)
    assert sorted(found.names.values()) == ["down with dex", "up with dex"]
    assert found.sizes.sum() == pytest.approx(5037, abs=10)
    zbtb16_fkbp5_dusp1 = found.labels[["ENSG00000109906", "ENSG00000096060", "ENSG00000120129"]]
    assert set(zbtb16_fkbp5_dusp1.map(found.names)) == {"up with dex"}
    assert found.table["stability"].min() > 0.95


@pytest.mark.parametrize(
    ("name", "columns", "patterns", "share"),
    [("fission", ("strain", "minute"), 6, 0.65), ("liver_circadian", ("diet", "zt_hours"), 5, 0.6)],
)
def test_patterns_of_two_replicates_hold_in_the_third(shared, name, columns, patterns, share):
    scores = experiments.held_out(name, *columns)
    assert scores["patterns"].min() >= patterns
    assert scores["held"].min() >= share


@pytest.mark.parametrize("name", experiments.SETTINGS)
def test_planted_patterns_come_back(name):
    scores = experiments.recovery(experiments.SETTINGS[name], seed=1)
    assert scores["ari"] >= 0.9
    assert scores["unchanged"] <= 0.1
    assert scores["recalled"] >= 0.5


def test_noise_gives_no_pattern():
    assert sum(experiments.has_false_pattern(setting, 2) for setting in experiments.SETTINGS.values()) <= 1


def test_pure_noise_with_a_replicate_column_is_said_not_to_respond(shared, command, tmp_path):
    faults = shared / "data/faults"
    said = command(
        "run", faults / "null33.csv.gz", "--samples", faults / "null33.rep.csv", "-o", tmp_path / "out"
    )
    assert "No gene responds" in said.out + said.err
    assert gw.load(tmp_path / "out").gene_clusters.n_clusters == 0
    assert (tmp_path / "out/overview.png").exists()


def test_the_names_of_the_samples_give_the_groups(shared, tmp_path):
    result = gw.run(gw.read(shared / "data/faults/de33.csv.gz"))
    assert sorted(result.gene_clusters.names.values()) == ["down in trt", "up in trt"]
    assert result.gene_clusters.sizes.sum() == pytest.approx(316, rel=0.15)
    result.save(tmp_path / "out")
    loaded = gw.load(tmp_path / "out").gene_clusters
    assert isinstance(loaded, gw.ResponsePatterns)
    assert [panel.title for panel in loaded.charts()[0].panels] == [
        panel.title for panel in result.gene_clusters.charts()[0].panels
    ]


def test_time_courses_are_named_and_overlaid_on_true_time(planted):
    courses = {
        "peaks at 30 min in both strains": [0, 0.5, 2, 0.5, 0] * 2,
        "falls by 15 min and stays down in both strains": [0, -2, -2, -2, -2] * 2,
        "dips at 60 min in wt only": [0, 0, 0, -2, 0] + [-0.4] * 5,
        "up in mut throughout": [0] * 5 + [2] * 5,
    }
    found = gw.response_patterns(planted(COURSE, *np.repeat(list(courses.values()), 2, axis=1)))
    assert names_of(found, 4) == list(courses)
    lines = next(layer for layer in found.charts()[0].panels[0].layers if layer.mark == "lines").data
    assert lines.groupby("group")["x"].agg(list).to_dict() == dict.fromkeys(
        ["wt", "mut"], pytest.approx([0, 15, 30, 60, 120])
    )


def test_a_course_that_comes_back_is_not_said_to_stay(planted):
    hours = np.repeat([0, 4, 8, 12, 16, 20], 3)
    data = planted({"hours": hours}, np.repeat([0, -1, -0.8, 0, 0, -1], 3))
    assert gw.response_patterns(data).names == {1: "dips at 4 h and again at 20 h"}


def test_stages_of_development_are_a_course(planted):
    stages = ["E9.5", "E10.5", "E12.5", "P0", "adult"]
    course = np.repeat(np.linspace(0, 1, 5), 3)
    logs = planted({"any": range(15)}, course, -course).to_frame()
    logs.columns = [f"{stage}_{number}" for stage in stages for number in (1, 2, 3)]
    assert gw.read_design(logs)["group"].levels == tuple(stages)
    assert gw.response_patterns(logs).names == {1: "falls steadily", 2: "rises steadily"}


@pytest.mark.parametrize(
    ("heading", "levels", "name"),
    [
        ("treatment", ["no", "yes"], "up with treatment"),
        ("treatment", ["control", "treated"], "up in treated"),
        ("group", [0, 1], "up in group 1"),
    ],
)
def test_two_levels_are_named_by_the_word_that_says_most(planted, heading, levels, name):
    data = planted({heading: np.repeat(levels, 3)}, np.repeat([0, 1], 3))
    assert gw.response_patterns(data).names == {1: name}


def test_run_takes_another_false_discovery_rate(planted):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 0.4], 3))
    result = gw.run(data, max_fdr=0.01)
    members = result.gene_clusters.members(1)
    assert set(members) == set(gw.differential(data, max_fdr=0.01).responding)
    assert len(members) < len(gw.differential(data).responding)
    assert "max_fdr=0.01" in result.command


def test_two_factors_are_named_by_what_matters(planted):
    sheet = {"genotype": np.repeat(["WT", "KO"], 6), "LPS": np.tile(np.repeat(["no", "yes"], 3), 2)}
    courses = {"up with LPS": [0, 2, 0, 2], "down in KO": [2, 2, 0, 0], "up in KO LPS yes": [0, 0, 0, 2]}
    data = planted(sheet, *np.repeat(list(courses.values()), 3, axis=1))
    assert names_of(gw.response_patterns(data, condition=["genotype", "LPS"]), 3) == list(courses)


def test_given_genes_are_clustered_whether_or_not_they_respond(planted):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 2], 3), np.repeat([2, 0], 3))
    genes = [*data.genes[30:50], "G599"]
    found = gw.response_patterns(data, genes=genes)
    assert found.ids[found.labels > 0].str.lower().tolist() == [gene.lower() for gene in genes]
    assert len(found.labels) == 600
    with pytest.raises(gw.GeneweftError, match="None of the genes given"):
        gw.response_patterns(data, genes=["TP53"])


def test_gaps_and_the_order_of_rows_and_columns_change_nothing(planted):
    data = planted(COURSE, *np.repeat([[0, 1, 2, 1, 0] * 2, [0, 0, 0, 1, 2] * 2], 2, axis=1))
    random = np.random.default_rng(0)
    values = np.where(random.random(data.shape) < 0.1, np.nan, data.values)
    data = gw.Expression(values, data.genes, data.samples, sample_info=data.sample_info, scale="log")
    found = gw.response_patterns(data)
    assert found.n_clusters == 2
    assert (found.labels.iloc[:80] > 0).mean() > 0.95
    shuffled = data.take(random.permutation(600)).T.take(random.permutation(20)).T
    again = gw.response_patterns(shuffled).to_frame().sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(again, found.to_frame(), atol=1e-5)


def test_an_unusual_sample_hardly_bends_the_courses(planted):
    data = planted({"drug": np.repeat(["DMSO", "a", "b"], 4)}, np.repeat([0, 3, 3], 4))
    values = data.values.copy()
    values[:, 5] += np.random.default_rng(1).normal(0, 1.5, len(values))
    data = gw.Expression(values, data.genes, data.samples, sample_info=data.sample_info, scale="log")
    clean = gw.response_patterns(data.T.take(np.arange(12) != 5).T).details["strength"]
    misses = []
    for unusual in ([], [5]):
        study = Study(data, data, gw.read_design(data), unusual=np.array(unusual, dtype=int))
        misses.append((gw.response_patterns(study).details["strength"] - clean).std())
    assert misses[1] < misses[0] / 4


@pytest.mark.parametrize("n_genes", [2, 3, 12])
def test_a_small_panel_gets_its_pattern(n_genes):
    logs = np.random.default_rng(0).normal(8, 0.1, (n_genes, 6))
    logs[0, 3:] += 3
    found = gw.response_patterns(
        pd.DataFrame(logs, columns=[f"{g}_{n}" for g in ("WT", "KO") for n in "123"])
    )
    assert found.names[found.labels.iloc[0]] == "up in KO"


def test_the_summary_counts_the_responding_genes_once(planted):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 2], 3), np.repeat([2, 0], 3))
    result = gw.run(data)
    counts, leaders = result.summary[:2]
    assert f"{result.gene_clusters.sizes[1]} " in counts
    assert re.fullmatch(
        r"The clearest responses: (g0[0-3]\d,? ){3}\(up\); (g0[4-7]\d,? ){3}\(down\)\.", leaders
    )


def test_a_contrast_that_calls_genes_is_named_where_the_f_test_calls_none(planted):
    tests = gw.differential(planted({"drug": np.repeat(["DMSO", "a", "b"], 3)}))
    fdr = pd.DataFrame(1.0, tests.fdr.index, tests.tests)
    fdr.loc[:"g002", "b vs DMSO"] = 0.01
    assert "b vs DMSO calls the most genes: 3" in replace(tests, fdr=fdr).findings()[0]


def test_a_gene_that_one_condition_lacks_is_not_said_not_to_respond(planted):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 4)}, np.repeat([0, 2], 4))
    values = data.values.copy()
    values[-3:, :4] = np.nan
    data = gw.Expression(values, data.genes, data.samples, sample_info=data.sample_info, scale="log")
    assert set(gw.response_patterns(data).details["reason"].iloc[-3:]) == {"has too few values to be tested"}
    assert "left 3 genes untested" in gw.differential(data).findings()[0]


@pytest.mark.parametrize("name", ["cluster", "median"])
def test_a_condition_may_be_named_like_a_column_of_the_results(planted, name):
    data = planted({name: np.repeat(["B", "NK", "T"], 3)}, np.repeat([2, 0, 0], 3))
    found = gw.response_patterns(data, condition=[name])
    assert found.courses[f"{name}_level"].tolist() == ["B", "NK", "T"]
    assert len(found.charts()[0].panels) == 1


def test_doses_are_named_in_their_order(planted):
    doses = np.repeat(["0", "1 nM", "10 nM", "100 nM", "1 uM"], 3)
    courses = {"rises steadily": [0, 0.5, 1, 1.5, 2], "falls at 1 nM and stays down": [2, 0, 0, 0, 0]}
    data = planted({"dose": doses}, *np.repeat(list(courses.values()), 3, axis=1))
    assert names_of(gw.response_patterns(data), 2) == list(courses)


def test_single_treatments_are_tested_against_a_replicated_control(planted):
    data = planted({"treatment": ["DMSO", "DMSO", "dex", "LPS", "IFN"]}, [0, 0, 2, 0, 0])
    assert gw.run(data).gene_clusters.names[1] == "up in dex"


def test_validation_keeps_the_stability_that_the_replicates_gave(planted, command, tmp_path):
    result = gw.run(planted(COURSE, *np.repeat([[0, 1, 2, 1, 0] * 2, [0, 0, 0, 1, 2] * 2], 2, axis=1)))
    command("validate", result.save(tmp_path / "out", figures=[]), "-o", tmp_path / "out")
    patterns = result.gene_clusters
    for judged in (gw.validate(result.data, patterns), gw.load(tmp_path / "out").section("validate")):
        assert judged.table["jaccard"].tolist() == patterns.table["stability"].tolist()
        assert judged.partition.details["confidence"].equals(patterns.details["confidence"])
        assert not any("stands in" in sentence for sentence in judged.findings())
