"""Eigengenes, trait tests and preservation. WGCNA's answers are made by reference/make_wgcna.R."""

from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geneweft as gw
from geneweft.discovery.coexpression.eigengene_fit import correlations
from geneweft.discovery.coexpression.traits import tested_traits as traits_against
from geneweft.stats.survival import cox
from tests.discovery.test_gene_modules import cohort


def wgcna(name):
    return pd.read_csv(Path(__file__).parent / f"reference/wgcna_{name}.tsv", sep="\t", index_col=0)


def liver(shared, sex):
    folder = shared / f"data/studies/wgcna_liver_{sex}"
    return gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")


def with_sheet(frame, **columns):
    return gw.Expression(frame.to_numpy(), frame.index, frame.columns, sample_info=pd.DataFrame(columns))


@pytest.fixture(scope="module")
def females(shared):
    return liver(shared, "female")


@pytest.fixture(scope="module")
def reference(shared):
    path = shared / "data/studies/wgcna_liver_female/reference_modules.tsv"
    return pd.read_csv(path, sep="\t", index_col=0)["module"]


def test_eigengenes_and_kme_are_wgcnas(females, reference):
    found = gw.eigengenes(females, reference)
    np.testing.assert_allclose(found.values.T / np.sqrt(133), wgcna("eigengenes"), atol=0.008)
    np.testing.assert_allclose(found.kme(females)[::40], wgcna("kme"), atol=0.003)
    np.testing.assert_allclose(found.explained, wgcna("traits")["explained"], atol=0.003)


@pytest.mark.parametrize("shape", [(8, 30), (30, 8), (420, 410)])
def test_an_eigengene_is_the_first_singular_vector(shape):
    random = np.random.default_rng(0)
    values = random.normal(size=shape) + random.normal(size=shape[1])
    found = gw.eigengenes(gw.Expression(values, *map(range, shape), scale="log"), [1] * shape[0]).values.loc[
        1
    ]
    expected = np.linalg.svd(stats.zscore(values, axis=1), full_matrices=False)[2][0] * np.sqrt(shape[1] - 1)
    np.testing.assert_allclose(found, expected * np.sign(expected @ values.mean(axis=0)), atol=1e-3)


def test_correlations_use_the_samples_that_both_rows_have():
    values = np.random.default_rng(0).normal(size=(12, 15))
    values[np.random.default_rng(1).random(values.shape) < 0.2] = np.nan
    values[3] = 1
    np.testing.assert_allclose(correlations(values, values), pd.DataFrame(values.T).corr(), atol=1e-9)


def test_trait_correlations_are_wgcnas(females, reference):
    traits, expected = gw.module_traits(females, reference), wgcna("traits").drop(columns="explained")
    found = traits.table.pivot(index="cluster", columns="column", values="strength")
    np.testing.assert_allclose(found[expected.columns], expected, atol=0.003)
    assert traits.leading.iloc[0][["cluster", "column"]].tolist() == [3, "weight_g"]
    assert (
        len(traits.chart_of(3, "weight_g").panels[0].layers[0].data)
        == females.sample_info["weight_g"].count()
    )
    with pytest.raises(gw.GeneweftError, match="not tested against height"):
        traits.chart_of(3, "height")


def test_each_column_is_tested_by_its_type():
    data, truth = cohort([20], 60, 20)
    random, clusters = np.random.default_rng(0), pd.Series(truth, data.index)
    profile = gw.eigengenes(data, clusters).values.loc[1].to_numpy()
    age, stage = 60 + 5 * profile + random.normal(0, 8, 60), random.choice(["I", "II", "III"], 60)
    months, event = random.exponential(np.exp(-profile)), random.random(60) < 0.7
    sheet = with_sheet(
        data, age=age, stage=stage, smoker=np.where(age > 60, "yes", "no"), months=months, died=event * 1
    )
    table = gw.module_traits(sheet, clusters, survival=("months", "died")).table.set_index("column")

    def larger_p(test):
        return max(test(profile), test(stats.norm.ppf((stats.rankdata(profile) - 0.5) / 60)))

    expected = {
        "age": larger_p(lambda y: stats.pearsonr(y, age).pvalue),
        "smoker": larger_p(lambda y: stats.ttest_ind(y[age > 60], y[age <= 60]).pvalue),
        "stage": larger_p(lambda y: stats.f_oneway(*(y[stage == level] for level in set(stage))).pvalue),
        "months": larger_p(lambda y: cox(months, event * 1.0, y[None]).p[0]),
    }
    assert table["p"].to_dict() == pytest.approx(expected, rel=1e-6)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(table["p"]))
    assert table.loc["smoker", "finding"] == "is higher where smoker is yes"
    assert table.loc["months", "finding"] == "goes with a higher risk (months)"


def test_repeated_samples_of_a_patient_count_once():
    data, truth = cohort([20], 60, 20)
    random, clusters = np.random.default_rng(0), pd.Series(truth, data.index)
    data += (truth > 0)[:, None] * np.repeat(random.normal(0, 2, 30), 2)
    age, visit = random.normal(60, 9, 30), ["before", "during"] * 30
    sheet = with_sheet(
        data, patient=np.repeat([f"P{n}" for n in range(30)], 2), age=np.repeat(age, 2), visit=visit
    )
    traits = gw.module_traits(sheet, clusters, block=["patient"])
    table, pairs = traits.table.set_index("column"), traits.values.loc[1].to_numpy().reshape(30, 2)
    ranks = stats.norm.ppf((stats.rankdata(pairs) - 0.5) / 60).reshape(30, 2)
    assert table["n"].tolist() == [30, 30]
    assert table.loc["age", "p"] == pytest.approx(
        max(stats.pearsonr(y.mean(axis=1), age).pvalue for y in (pairs, ranks))
    )
    assert table.loc["visit", "p"] == pytest.approx(max(stats.ttest_rel(*y.T).pvalue for y in (pairs, ranks)))


def test_shuffled_traits_seldom_go_with_any_module(females, reference):
    study = gw.study_of(females)
    fitted, random = gw.eigengenes(study, reference), np.random.default_rng(0)
    designs = (study.design.take(random.permutation(134)) for _ in range(20))
    assert sum(len(traits_against(fitted, design, ()).leading) > 0 for design in designs) <= 1


def test_preservation_gives_wgcnas_statistics_and_verdicts(shared, females, reference):
    table, expected = gw.preservation(females, reference, liver(shared, "male")).table, wgcna("preservation")
    verdicts = pd.cut(
        expected["Zsummary.pres"], [-9, 2, 10, 99], labels=["not preserved", "weakly preserved", "preserved"]
    )
    assert table["verdict"].tolist() == verdicts.tolist()
    errors = (table.set_index("cluster").iloc[:, -7:] - expected.iloc[:, -7:].to_numpy()).abs()
    assert errors[["mean_correlation", "mean_adjacency", "cor_kim", "cor_cor"]].max(axis=None) < 1e-4
    # One male lacks 43% of module 17's genes, which WGCNA imputes for the eigengene alone.
    assert errors.drop(index=17).max(axis=None) < 0.01


def test_nothing_is_preserved_among_shuffled_genes(shared, females, reference):
    males = liver(shared, "male").to_frame()
    shuffled = males.set_axis(np.random.default_rng(0).permutation(males.index))
    assert gw.preservation(females, reference, shuffled, n_permutations=50).preserved == ()


def test_preservation_does_not_depend_on_order_and_names_modules_with_too_few_genes():
    (old, truth), (new, _) = cohort([30, 30, 30], 40, 300), cohort([30, 30, 30], 30, 300, seed=1)
    new[truth == 2] = np.random.default_rng(0).normal(size=(30, 30))
    clusters, new = pd.Series(truth, old.index), new[:-27]
    table = gw.preservation(old, clusters, new).table
    assert table["verdict"].tolist() == ["preserved", "not preserved", "too few genes"]
    with gw.workers(threads=2):
        pd.testing.assert_frame_equal(
            table, gw.preservation(old[::-1], clusters, new.iloc[::-1, ::-1]).table, atol=1e-3
        )
    with pytest.raises(gw.GeneweftError, match="8 samples"):
        gw.preservation(old, clusters, new.iloc[:, :5])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data, truth = cohort([30, 40, 50], 50, 200)
    symbols = pd.DataFrame({"symbol": [f"SYM{row}" for row in range(len(data))]})
    sheet = pd.DataFrame({"weight": 30 + 4 * data[truth == 1].mean().to_numpy() + np.arange(50) % 3})
    sets = {"first": data.index[truth == 1].tolist(), "none": data.index[:30].tolist()}
    result = gw.run(gw.Expression(data.to_numpy(), data.index, data.columns, symbols, sheet), gene_sets=sets)
    return result.save(tmp_path_factory.mktemp("old") / "out", figures=())


def test_a_run_writes_eigengenes_traits_and_a_network(folder):
    result = gw.load(folder)
    first = result.gene_clusters.labels["gene200"]
    traits = pd.read_csv(folder / "module_traits.tsv", sep="\t")
    assert traits.columns[:5].tolist() == ["cluster", "column", "strength", "p", "fdr"]
    assert traits.loc[traits["fdr"] <= 0.05, "cluster"].tolist() == [first]
    assert pd.read_csv(folder / "eigengenes.tsv", sep="\t").shape == (3, 51)
    assert pd.read_csv(folder / "pattern_enrichment.tsv", sep="\t")["term"].tolist() == ["first"]
    graph = networkx.read_graphml(folder / "modules.graphml")
    source, target, link = next(iter(graph.edges(data=True)))
    frame = result.data.to_frame()
    assert link["correlation"] == pytest.approx(frame.loc[source].corr(frame.loc[target]), abs=1e-4)
    assert networkx.number_weakly_connected_components(graph) == 3
    sections = (result.gene_clusters, result.section("module_traits"), result.section("module_network"))
    names = [name for section in sections for name in section.figures()]
    assert names == ["eigengene_tree", "module_traits", "eigengene_traits", "module_network"]


@pytest.mark.parametrize("n_samples", [1, 2, 50])
def test_old_samples_get_their_own_eigengenes_back_however_few(folder, n_samples):
    result = gw.load(folder)
    found = gw.project(result, result.data.to_frame().iloc[:, :n_samples], n_permutations=10, scale="log")
    np.testing.assert_allclose(
        found.eigengenes.values, result.gene_clusters.eigengenes.values.iloc[:, :n_samples], atol=1e-4
    )
    assert (found.preservation is None) == (n_samples < 8)


def test_modules_are_carried_to_another_platform(folder, tmp_path, command):
    new, truth = cohort([30, 40, 50], 40, 200, seed=1)
    weight = 30 + 4 * new[truth == 1].mean()
    weight.rename("weight").rename_axis("sample").to_csv(tmp_path / "sheet.csv")
    other = (new / 2 + 9).set_axis([f"Sym{row}" for row in range(len(new))])[::2]
    other.to_csv(tmp_path / "new.csv")
    said = command(
        "project", folder, tmp_path / "new.csv", "--samples", tmp_path / "sheet.csv", "-o", tmp_path / "out"
    )
    assert "rises with weight in the old samples" in said.out + said.err
    found, first = gw.load(tmp_path / "out"), gw.load(folder).gene_clusters.labels["gene200"]
    assert found.preservation.preserved == (1, 2, 3)
    assert found.eigengenes.values.loc[first].corr(weight) > 0.97
    assert found.traits.leading["cluster"].tolist() == [first]
    header = (tmp_path / "out/preservation.tsv").read_text().split("\t")[:3]
    assert header == ["cluster", "z_summary", "verdict"]


def test_too_few_shared_genes_and_the_old_folder_are_refused(folder, tmp_path, command):
    cohort([30, 40, 50], 20, 200)[0][:205].to_csv(tmp_path / "new.csv")
    assert (
        "or more are needed"
        in command("project", folder, tmp_path / "new.csv", "-o", tmp_path / "out", fails=True).err
    )
    assert not (tmp_path / "out").exists()
    assert (
        "another --output" in command("project", folder, tmp_path / "new.csv", "-o", folder, fails=True).err
    )
