import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import geneweft as gw
from geneweft.discovery.design import is_technical
from geneweft.discovery.subtyping import sample_search
from geneweft.discovery.subtyping.associations import associate


def planted(sizes, effect=3.0, n_genes=400, n_markers=30):
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(size=(n_genes, len(truth))) + random.normal(8, 1, (n_genes, 1))
    return values + effect * (np.arange(n_genes)[:, None] // n_markers == truth), truth


@pytest.mark.parametrize("sizes", [[3, 3], [4, 4], [2] * 4, [3] * 4, [20] * 3, [50, 5], [40, 20, 4], [8] * 9])
def test_planted_groups_and_their_number_are_found(sizes):
    values, truth = planted(sizes)
    found = gw.subtypes(values, n_draws=8)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.details["confidence"].min() > 0.7
    assert max(found.parameters["by_count"], key=lambda row: row["votes"])["n_clusters"] == len(sizes)
    json.dumps(found.parameters)


@pytest.mark.parametrize(
    ("effect", "n_genes", "n_markers"),
    [(-3, 400, 30), (6, 9, 3), (3, 3000, 1000)],
    ids=["lost", "few", "many"],
)
def test_markers_may_be_lost_genes_and_few_or_many(effect, n_genes, n_markers):
    values, truth = planted([15, 15, 15], effect, n_genes, n_markers)
    assert adjusted_rand_score(truth, gw.subtypes(values, n_draws=8).labels) == 1


def test_a_group_may_own_all_of_the_most_variable_genes():
    values = np.random.default_rng(0).normal(size=(2000, 12))
    values[:600, 6:] += 3
    assert gw.subtypes(values, n_draws=8).labels.tolist() == [1] * 6 + [2] * 6


def test_a_gradient_through_the_groups_splits_none():
    values, truth = planted([30, 30], effect=2.5, n_markers=60)
    random = np.random.default_rng(1)
    values += np.outer(random.normal(size=len(values)), random.normal(0, 0.6, 60))
    assert adjusted_rand_score(truth, gw.subtypes(values, n_draws=8).labels) == 1


def test_samples_beyond_those_clustered_join_their_group(monkeypatch):
    monkeypatch.setattr(sample_search, "_MOST_SAMPLES", 30)
    values, truth = planted([40, 30, 30])
    assert adjusted_rand_score(truth, gw.subtypes(values, n_draws=8).labels) == 1


@pytest.mark.parametrize("kind", ["independent", "heavy tails", "noisy samples", "correlated"])
def test_one_group_stays_one(kind):
    random, counts = np.random.default_rng(0), []
    for n_samples in range(10, 30):
        noise = random.normal(size=(200, n_samples))
        values = {
            "independent": noise,
            "heavy tails": random.standard_t(3, noise.shape),
            "noisy samples": noise * random.lognormal(0, 0.25, n_samples),
            "correlated": noise + random.normal(size=(200, 3)) @ random.normal(size=(3, n_samples)),
        }[kind]
        counts.append(gw.subtypes(values, n_draws=4).n_clusters)
    assert counts.count(1) >= 18


def test_one_group_has_empty_tables_with_the_usual_columns():
    sheet = pd.DataFrame({"batch": [1, 2] * 5})
    values = np.random.default_rng(0).normal(size=(200, 10))
    found = gw.subtypes(gw.Expression(values, range(200), range(10), sample_info=sheet))
    assert found.labels.tolist() == [1] * 10
    assert found.markers.empty
    assert found.associations.empty
    assert list(found.markers.columns) == ["cluster", "id", "difference", "t"]
    assert list(found.associations.columns) == ["column", "strength", "p", "fdr", "finding"]


@pytest.mark.parametrize("shape", [(1, 2), (1, 9), (2, 3), (2, 4), (5, 5), (60, 2), (60, 4), (3, 70)])
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("n_clusters", [None, 2])
def test_any_small_table_gives_a_label_for_each_sample(shape, ties, n_clusters):
    values = np.random.default_rng(0).normal(size=shape)
    values = values[:, np.arange(shape[1]) % 2] if ties else values
    found = gw.subtypes(values, n_clusters=n_clusters, n_draws=2)
    assert len(found.labels) == shape[1]
    assert found.n_clusters == n_clusters if n_clusters else found.n_clusters >= 1


def test_a_given_number_is_obeyed_and_an_impossible_one_refused_at_once():
    values = planted([3, 3])[0]
    assert gw.subtypes(values, n_clusters=3).n_clusters == 3
    assert [row["n_clusters"] for row in gw.subtypes(values).parameters["by_count"]] == [2, 3]
    with pytest.raises(gw.GeneweftError, match="from 1 to 6"):
        gw.subtypes(values, n_clusters=10)


def test_empty_samples_are_set_aside_and_gaps_do_no_harm():
    values, truth = planted([10, 10])
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    values[:, 0], values[20:, 1] = np.nan, np.nan
    found = gw.subtypes(values, n_draws=8)
    assert found.labels.iloc[:2].tolist() == [0, 0]
    assert found.details["reason"].iloc[:3].tolist() == ["no values", "too few values", ""]
    assert adjusted_rand_score(truth[2:], found.labels.iloc[2:]) == 1


def test_order_and_threads_do_not_matter():
    frame = pd.DataFrame(planted([12, 12, 12], effect=1.2)[0])
    with gw.workers(threads=1):
        first = gw.subtypes(frame, n_draws=8)
    with gw.workers(threads=3):
        second = gw.subtypes(frame.iloc[::-1].sample(frac=1, axis=1, random_state=0), n_draws=8)
    assert first.n_clusters > 1
    pd.testing.assert_series_equal(first.labels, second.labels.sort_index(), check_index_type=False)
    pd.testing.assert_frame_equal(first.markers, second.markers)
    assert first.parameters == second.parameters


def test_markers_are_the_planted_genes():
    values = planted([12, 10, 8])[0]
    markers = gw.subtypes(values, n_draws=8).markers
    assert markers["cluster"].value_counts().tolist() == [25] * 3
    assert (markers["id"] // 30 + 1 == markers["cluster"]).all()
    first = markers.query("cluster == 1")
    inside, outside = values[first["id"], :12], values[first["id"], 12:]
    np.testing.assert_allclose(first["difference"], inside.mean(axis=1) - outside.mean(axis=1))
    np.testing.assert_allclose(first["t"], stats.ttest_ind(inside, outside, axis=1).statistic, rtol=0.3)


@pytest.mark.parametrize("half", [3, 4])
def test_a_batch_effect_is_named(half):
    values = np.random.default_rng(0).normal(size=(200, 2 * half))
    values[:100, half:] += 3
    sheet = pd.DataFrame({"Batch": np.repeat(["A", "B"], half), "treated": [True, False] * half, "lab": "x"})
    with pytest.warns(gw.GeneweftWarning, match="batch effect"):
        found = gw.subtypes(gw.Expression(values, range(200), range(2 * half), sample_info=sheet))
    table = found.associations.set_index("column")
    assert table["strength"].iloc[:2].to_dict() == pytest.approx({"Batch": 1, "treated": 0})
    assert "No sign" in table.loc["treated", "finding"]
    assert "cannot be compared" in table.loc["lab", "finding"]


def test_technical_columns_are_told_by_whole_words():
    assert all(map(is_technical, ["batch_id", "SeqBatch", "Lane", "scan date", "RIN", "flow_cell"]))
    assert not any(map(is_technical, ["label", "platelets", "urine", "date last seen", "cell line", "runx1"]))


def test_associations_agree_with_scipy():
    random = np.random.default_rng(0)
    labels = random.integers(1, 4, 300)
    sheet = pd.DataFrame({"age": random.normal(labels * 0.2), "stage": (random.random(300) < labels / 9) * 1})
    sheet.loc[:9, "age"] = np.nan
    p = associate(labels, sheet, seed=0).set_index("column")["p"]
    ages = [sheet["age"][labels == group].dropna() for group in (1, 2, 3)]
    assert p["age"] == pytest.approx(stats.kruskal(*ages).pvalue)
    chi2 = stats.chi2_contingency(pd.crosstab(labels, sheet["stage"])).statistic
    assert p["stage"] == pytest.approx(stats.chi2.sf(chi2 * 299 / 300, 2))
    small = associate(np.repeat([1, 2], 6), pd.DataFrame({"sex": list("FFFFFMFMMMMM")}), seed=0)
    assert small["p"][0] == pytest.approx(stats.fisher_exact([[5, 1], [1, 5]]).pvalue, abs=0.02)


def test_no_leukaemia_group_mixes_b_and_t_cells(shared):
    folder = shared / "data/chiaretti2004"
    data = gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")
    found = gw.subtypes(data)
    counts = pd.crosstab(found.labels.to_numpy(), data.sample_info["BT"].str[0].to_numpy())
    assert counts.min(axis=1).sum() <= 2
    assert found.associations["column"][0] == "BT"


def test_no_yeast_group_mixes_the_genotypes(shared):
    folder = shared / "data/rnaseq"
    found = gw.subtypes(gw.read([folder / "WT_countdata.tar.gz", folder / "Snf2_countdata.tar.gz"]))
    counts = pd.crosstab(found.labels.to_numpy(), found.ids.str.contains("Snf2"))
    assert counts.to_numpy().sum() == 96
    assert counts.min(axis=1).sum() <= 2


@pytest.mark.parametrize(
    ("file", "expected"),
    [("rnaseq/airway_rawcounts.csv", [1, 2] * 4), ("geo/GSE42872_series_matrix.txt.gz", [1, 1, 1, 2, 2, 2])],
)
def test_small_experiments_split_by_treatment(shared, file, expected):
    assert gw.subtypes(gw.read(shared / "data" / file)).labels.tolist() == expected


def test_groups_within_a_time_course_are_called_stages():
    frame = pd.DataFrame(planted([4, 4])[0])
    assert "stages" not in " ".join(gw.subtypes(frame).notes)
    timed = frame.set_axis([f"heat_{10 * step}min" for step in range(8)], axis=1)
    assert "stages" in gw.subtypes(timed).notes[-1]


@pytest.mark.parametrize("size", [3, 10])
@pytest.mark.parametrize("fault", ["failed array", "wild cell"])
def test_one_fault_hides_no_groups(size, fault):
    random, truth = np.random.default_rng(size), np.repeat([0, 1], size)
    values = random.normal(size=(1000, 2 * size))
    values[:150] += random.normal(0, 2, (150, 2))[:, truth]
    if fault == "failed array":
        values[:, 0] += random.normal(0, 8, 1000)
    else:
        values[5, 0] = 999
    groups = gw.subtypes(gw.Expression(values, range(1000), range(2 * size), scale="log"), n_draws=6)
    assert adjusted_rand_score(truth[1:], groups.labels[1:]) == 1


def test_genes_that_all_weigh_nothing_are_refused():
    data = gw.Expression(np.eye(6), range(6), range(6), scale="log", gene_weights=np.zeros(6))
    with pytest.raises(gw.GeneweftError, match="a weight of 0"):
        gw.subtypes(data, n_clusters=2)


def test_the_ends_of_a_strong_gradient_are_not_piled_into_groups():
    random = np.random.default_rng(0)
    gradients = 3 * random.normal(size=(10, 300, 1)) * random.normal(size=(10, 1, 80))
    tables = gradients + random.normal(size=gradients.shape)
    assert sum(gw.subtypes(values, n_draws=2).n_clusters == 1 for values in tables) >= 9
