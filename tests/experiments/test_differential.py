from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import geneweft as gw
from geneweft.model.symbols import with_symbols

CROSSED = {"genotype": np.repeat(["WT", "KO"], 6), "drug": np.tile(np.repeat(["DMSO", "dex"], 3), 2)}
ONLY_BOTH = np.repeat([0, 0, 0, 2], 3)


def test_two_factors_give_simple_contrasts_and_their_interaction(planted):
    data = planted(CROSSED, ONLY_BOTH)
    result = gw.differential(data, condition=["genotype", "drug"])
    means = data.to_frame().T.groupby(np.repeat(range(4), 3)).mean()
    expected = {
        "dex vs DMSO in WT": [-1, 1, 0, 0],
        "KO vs WT in dex": [0, -1, 0, 1],
        "genotype:drug": [1, -1, -1, 1],
    }
    for test, weights in expected.items():
        np.testing.assert_allclose(result.log2_fold_change[test], weights @ means, atol=1e-9)
    assert (result.fdr["genotype:drug"].iloc[:40] < 0.05).all()
    assert (result.fdr["dex vs DMSO in WT"] < 0.05).sum() <= 1
    assert result.table.columns[:6].tolist() == ["id", "test", "log2_fold_change", "statistic", "p", "fdr"]


def test_a_contrast_is_averaged_over_the_other_factor_by_roles_and_by_formula(planted):
    data = planted(CROSSED, ONLY_BOTH)
    roles = gw.differential(data, condition=["genotype", "drug"], contrast=("drug", "dmso", "dex"))
    formula = gw.differential(data, design="~ genotype * drug", contrast=("drug", "DMSO", "dex"))
    assert roles.tests == ["DMSO vs dex", "DMSO vs dex in WT", "DMSO vs dex in KO"]
    pd.testing.assert_frame_equal(roles["DMSO vs dex"], formula["DMSO vs dex"])
    assert roles.log2_fold_change["DMSO vs dex"].iloc[:40].between(-2.5, -0.5).all()


def test_a_covariate_takes_up_what_it_explains(planted):
    age = np.array([20, 30, 35, 45, 25, 40, 50, 60, 70, 55])
    data = planted({"status": np.repeat(["healthy", "ill"], 5), "age": age}, age / 10)
    assert len(gw.differential(data, condition=["status"], covariate=["age"]).responding) <= 1
    assert (gw.differential(data, design="~ status + age").fdr["age"].iloc[:40] < 0.05).all()


def test_donors_within_conditions_are_the_replicates_of_those_conditions(planted):
    donors = np.repeat(range(6), 4)
    sheet = {"disease": np.where(donors < 3, "healthy", "ill"), "donor": [f"d{n}" for n in donors]}
    data = planted(sheet, 3.0 * (donors >= 3), n_genes=2000)
    own = np.random.default_rng(1).normal(0, 0.5, (2000, 6))[:, donors]
    data = gw.Expression(data.values + own, data.genes, data.samples, sample_info=data.sample_info)
    p = gw.differential(data, condition=["disease"], block=["donor"], batch=["none"]).p["ill vs healthy"]
    assert (p.iloc[:40] < 0.01).all()
    assert (p.iloc[40:] < 0.05).mean() == pytest.approx(0.05, abs=0.02)


def test_one_control_for_several_drugs_and_doses_is_compared_with_each(planted):
    sheet = {"drug": np.repeat(["DMSO", "A", "A", "B", "B"], 2), "dose": np.repeat([0, 1, 10, 1, 10], 2)}
    result = gw.differential(planted(sheet, np.repeat([0, 2, 2, 0, 0], 2)), condition=["drug", "dose"])
    called = result.summary.set_index("test")["called"]
    assert called["A, dose 1 vs DMSO, dose 0"] >= 40
    assert called["B, dose 10 vs DMSO, dose 0"] <= 1


@pytest.mark.parametrize(
    "options",
    [
        {"condition": ["drug"], "batch": ["day"]},
        {"condition": ["drug"], "block": ["day"]},
        {"design": "~ day + drug"},
    ],
)
@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
def test_a_confounded_design_is_refused_by_name(planted, options):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3), "day": np.repeat(["Monday", "Friday"], 3)})
    with pytest.raises(gw.GeneweftError, match="drug is confounded with day"):
        gw.differential(data, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": "~ genotype + dose"}, "no column 'dose'"),
        ({"design": "~ genotype + (1 | drug)"}, "cannot be read"),
        ({"design": "~ ns(drug, 3)"}, "needs numbers"),
        ({"contrast": ("drug", "dex", "water")}, "no level water. Its levels are DMSO, dex"),
        ({"contrast": ("drug", "dex", "dex")}, "two different levels"),
        ({"max_fdr": 5}, "between 0 and 1"),
    ],
)
def test_bad_options_are_explained(planted, options, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.differential(planted(CROSSED), **options)


def test_a_formula_is_never_run(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(gw.GeneweftError, match="takes columns"):
        gw.differential(planted(CROSSED), design="~ drug + open('ran', 'w')")
    assert not list(tmp_path.iterdir())


def test_conditions_without_replicates_are_refused(planted):
    with pytest.raises(gw.GeneweftError, match="Tests need replicates"):
        gw.differential(planted({"tissue": ["liver", "lung", "skin"]}), condition=["tissue"])


def test_the_command_saves_tests_symbols_and_gene_sets(planted, command, tmp_path):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 1], 3))
    frame = data.to_frame()
    frame.insert(0, "symbol", [f"Gene{i}" for i in range(len(frame))])
    frame.to_csv(tmp_path / "logs.csv", index_label="id")
    data.sample_info.to_csv(tmp_path / "sheet.csv", index_label="sample")
    sets = {"planted": frame["symbol"].iloc[:40], "other": frame["symbol"].iloc[100:400]}
    (tmp_path / "sets.gmt").write_text(
        "".join("\t".join([n, "na", *genes]) + "\n" for n, genes in sets.items())
    )
    inputs = [
        tmp_path / "logs.csv",
        "--samples",
        tmp_path / "sheet.csv",
        "--gene-sets",
        tmp_path / "sets.gmt",
    ]
    command("differential", *inputs, "--contrast", "drug", "dex", "DMSO", "-o", tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/differential.tsv", sep="\t")
    assert set(table["symbol"].iloc[:40]) == set(sets["planted"])
    best = pd.read_csv(tmp_path / "out/contrast_gsea.tsv", sep="\t").iloc[0]
    assert (best["test"], best["name"], best["nes"] > 2) == ("dex vs DMSO", "planted", True)
    loaded = gw.load(tmp_path / "out")
    assert isinstance(loaded, gw.Differential)
    np.testing.assert_allclose(loaded.table["p"], table["p"], rtol=1e-5)
    assert (tmp_path / "out/volcano.png").exists()


@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
def test_a_sample_that_was_set_aside_is_on_record(shared):
    faults = shared / "data/faults"
    result = gw.differential(gw.read(faults / "failed.csv.gz", samples=faults / "failed.sheet.csv"))
    assert "trt_6" in result.findings()[1]
    assert "trt_6" in result.methods_text()


@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
def test_the_folder_accounts_for_each_sample_and_gene(shared, command, tmp_path):
    faults = shared / "data/faults"
    command(
        "differential", faults / "failed.csv.gz", "--samples", faults / "failed.sheet.csv", "-o", tmp_path
    )
    tested, dropped, checks = (
        pd.read_csv(tmp_path / f"{stem}.tsv", sep="\t") for stem in ("differential", "not_tested", "qc")
    )
    given = pd.read_csv(faults / "failed.csv.gz", index_col=0)
    assert sorted([*tested["id"], *dropped["id"]]) == sorted(given.index)
    assert checks["id"].tolist() == given.columns.tolist()
    assert (checks["verdict"] == "failed").sum() == 1
    assert isinstance(gw.load(tmp_path), gw.Differential)


def test_tests_that_join_an_analysis_repeat_neither_its_checks_nor_its_methods(planted, tmp_path):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 1], 3))
    gw.run(data).save(tmp_path, figures=[])
    tests = gw.differential(data, contrast=("drug", "DMSO", "dex"))
    assert "`" not in tests.methods_text()
    whole = gw.load(tests.save(tmp_path, figures=[]))
    assert whole.section("differential").tests == ["DMSO vs dex"]
    assert whole.methods.count("Read as an experiment") == 1
    assert [chart.name for result in whole.results for chart in result.charts()].count("qc") == 1


def test_enrich_and_gsea_take_the_folder_of_the_tests(planted, command, tmp_path):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 1], 3), np.repeat([0, -1], 3))
    symbols = [f"GENE{i % 500}" for i in range(600)]
    data = replace(data, gene_info=pd.DataFrame({"symbol": symbols}))
    lines = [["rising", "na", *symbols[:30]], ["falling", "na", *symbols[45:75]]]
    (sets := tmp_path / "sets.gmt").write_text("\n".join(map("\t".join, lines)))
    folder = gw.differential(data).save(tmp_path / "out", figures=[])
    command("enrich", folder, "--gene-sets", sets, "-o", folder)
    command("gsea", folder / "differential.tsv", "--gene-sets", sets, "--n-plots", 0, "-o", folder)
    terms, ranked = (gw.load(folder).section(name) for name in ("enrich", "gsea"))
    found = dict(zip(terms.telling["term"], terms.telling["cluster_name"], strict=True))
    assert found == {"falling": "down (dex vs DMSO)", "rising": "up (dex vs DMSO)"}
    assert terms.n_background == 500
    assert np.sign(ranked.table.set_index("term")["nes"]).to_dict() == {"rising": 1, "falling": -1}
    gw.differential(data, contrast=("drug", "DMSO", "dex")).save(folder, figures=[])
    assert not (folder / "enrichment.tsv").exists()


def test_an_f_test_is_no_ranking(planted, command, tmp_path):
    gw.differential(planted(CROSSED, ONLY_BOTH)).save(tmp_path, figures=[])
    assert "no direction" in command("gsea", tmp_path, "-o", tmp_path, fails=True).err


def _slides(planted, ratios, *courses):
    dyes = {"Cy3": ["a", "b"] * (len(ratios) // 2), "Cy5": ["b", "a"] * (len(ratios) // 2)}
    data = planted({**dyes, "ratio": ratios})
    values = data.values - data.values.mean(axis=1, keepdims=True).round(6)
    values = values + np.random.default_rng(1).normal(0, 0.2 / len(ratios) ** 0.5, (len(values), 1))
    for place, course in enumerate(courses):
        values[40 * place : 40 * place + 40] += course
    return gw.Expression(values, data.genes, data.samples, sample_info=data.sample_info, scale="log")


def test_slides_that_repeat_one_ratio_are_tested_against_zero(planted):
    slides = _slides(planted, ["mutant / wild type"] * 4, 2, -2)
    result = gw.run(slides)
    changes = result.section("differential").log2_fold_change["mutant vs wild type"]
    np.testing.assert_allclose(changes, slides.values.mean(axis=1))
    assert result.gene_clusters.names == {1: "down in mutant", 2: "up in mutant"}
    assert result.gene_clusters.labels[:80].tolist() == [2] * 40 + [1] * 40
    assert not len(gw.differential(_slides(planted, ["mutant / wild type"] * 4)).responding)


def test_dyes_are_no_condition_once_their_swaps_are_undone(planted):
    slides = _slides(planted, ["a / pool"] * 4 + ["b / pool"] * 4)
    assert [column.name for column in gw.read_design(slides).with_role("condition")] == ["ratio"]


def test_genes_that_only_move_together_give_no_gene_set(planted):
    data = planted({"drug": ["ctrl"] * 4 + ["dex"] * 4}, np.array([1, -1, 1, -2, 2, -1, 1, 0]) / 2)
    result = gw.differential(data, gene_sets={"together": data.genes[:40], "other": data.genes[100:140]})
    assert result.gsea["p"].min() < 0.001
    assert result.gsea["fdr"].isna().all()
    assert "GSEA" not in " ".join(result.findings())


def test_a_confounded_batch_is_among_the_findings(planted):
    sheet = {"drug": np.repeat(["DMSO", "dex"], 3), "batch": np.repeat(["b1", "b2"], 3)}
    assert "confounded with drug" in gw.differential(planted(sheet, np.repeat([0, 1], 3))).findings()[1]


def test_only_interactions_are_called_so_and_they_have_no_up_or_down(planted):
    data = planted({f"{name}:ch1": cells for name, cells in CROSSED.items()}, ONLY_BOTH)
    by_roles = gw.differential(data, condition=["genotype:ch1", "drug:ch1"]).findings()[0]
    assert by_roles.endswith("; in 40 genes the effect of drug:ch1 depends on genotype:ch1.")
    by_formula = gw.differential(planted(CROSSED, ONLY_BOTH), design="~ genotype * drug").findings()[0]
    assert "genes change with the interaction genotype:drug" in by_formula


def test_each_contrast_gets_the_gsea_that_it_would_get_alone(planted):
    data = planted({"drug": np.repeat(["DMSO", "a", "b"], 3)}, np.repeat([0, 0.1, -0.1], 3))
    values = data.values.copy()
    values[-25:, 6:] = np.nan
    data = gw.Expression(values, data.genes, data.samples, sample_info=data.sample_info, scale="log")
    sets = {f"set {first}": data.genes[first : first + 20 + first // 4] for first in range(0, 560, 20)}
    result = gw.differential(data, gene_sets=sets)
    assert result.gsea["test"].unique().tolist() == result.tests[1:]
    for test, ours in result.gsea.set_index("term").groupby("test"):
        alone = gw.gsea_preranked(result.statistic[test], sets).table.set_index("term").loc[ours.index]
        pd.testing.assert_frame_equal(ours[["size", "es"]], alone[["size", "es"]])
        np.testing.assert_allclose(ours["nes"], alone["nes"], rtol=0.06)
        misses = np.abs(np.log2(ours["p"] / alone["p"].clip(lower=1e-10)))
        assert (misses < 0.2 + 4 * alone["p_error"]).all()
        moved = false_discovery_control(ours["p"]) <= 0.25
        assert moved.any()
        assert ours["leading_edge"].equals(alone["leading_edge"].where(moved, ""))


def test_genes_that_were_set_aside_get_their_symbols_too(planted, tmp_path):
    data = planted({"drug": np.repeat(["DMSO", "dex"], 3)}, np.repeat([0, 1], 3)).to_frame()
    data.index = [f"ENSG{i:011}" for i in range(len(data))]
    data.iloc[-1] = 7.0
    symbols = [f"ABC{i}" for i in range(len(data))]
    pd.DataFrame({"ensembl": data.index, "symbol": symbols}).to_csv(tmp_path / "ids.csv", index=False)
    (tmp_path / "sets.gmt").write_text("\t".join(["all", "na", *symbols]) + "\n")
    sets = gw.read_annotation(gene_sets=[tmp_path / "sets.gmt"], id_map=tmp_path / "ids.csv")
    assert with_symbols(gw.prepare(data), sets).dropped["symbol"].tolist() == ["ABC599"]


def test_a_cohort_with_one_category_is_tested_by_it(planted):
    data = planted(
        {"status": np.tile(["normal", "tumour"], 10), "age": np.arange(40, 60)}, np.tile([0, 1], 10)
    )
    assert gw.differential(data, kind="cohort").tests == ["tumour vs normal"]


def test_a_cohort_is_tested_by_its_one_grouping():
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame(
        {
            "status": ["case", "control"] * 15,
            "sex": rng.choice(["F", "M"], 30),
            "age": rng.integers(30, 70, 30),
        }
    )
    data = gw.Expression(rng.normal(8, 1, (300, 30)), range(300), range(30), sample_info=sheet)
    assert len(gw.differential(data)["case vs control"]) == 300


@pytest.mark.parametrize("as_counts", [True, False])
def test_one_gross_outlier_hides_no_response(as_counts):
    rng = np.random.default_rng(0)
    logs = rng.normal(9, 1.5, (1000, 1)) + rng.normal(0, [0.25, 1.8, 0.25, 0.25, 0.25, 0.25], (1000, 6))
    logs[:100, 3:] += np.tile([2, -2], 50)[:, None]
    names = [f"{group}_{number}" for group in ("ctrl", "drug") for number in (1, 2, 3)]
    found = gw.differential(pd.DataFrame(rng.poisson(2**logs) if as_counts else logs, columns=names))
    called = found.responding.astype(int)
    assert (called < 100).sum() >= 95
    assert (called >= 100).sum() <= 12
    assert "ctrl_2" in found.model
