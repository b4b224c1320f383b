import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import geneweft as gw
from benchmarks.quality.sample_checks import in_units, study
from benchmarks.quality.samples import plain_groups
from geneweft.discovery.subtyping.associations import associate
from geneweft.discovery.subtyping.cloud import Cloud
from geneweft.model.design import Column
from geneweft.model.gene_sets import readable_name


def planted(sizes, effect=3.0, n_genes=400, n_markers=30):
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(size=(n_genes, len(truth))) + random.normal(8, 1, (n_genes, 1))
    return values + effect * (np.arange(n_genes)[:, None] // n_markers == truth), truth


@pytest.mark.parametrize(
    "sizes", [[2, 2], [3, 3], [4, 4], [2] * 4, [3] * 4, [20] * 3, [50, 5], [40, 20, 4], [8] * 9]
)
def test_planted_groups_and_their_number_are_found(sizes):
    values, truth = planted(sizes)
    found = gw.subtypes(values, n_draws=8)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.details["confidence"].min() > 0.7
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
    assert "As asked" in gw.subtypes(values, n_clusters=3).findings()[0]
    assert set(gw.subtypes(values, n_clusters=3).cautions()) == {1, 2, 3}
    with pytest.raises(gw.GeneweftError, match="from 1 to 6"):
        gw.subtypes(values, n_clusters=10)


def test_empty_samples_are_set_aside_and_gaps_do_no_harm():
    values, truth = planted([10, 10])
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    values[:, 0], values[20:, 1] = np.nan, np.nan
    found = gw.subtypes(values, n_draws=8)
    assert found.labels.iloc[:2].tolist() == [0, 0]
    assert found.details["reason"].iloc[:3].astype(bool).tolist() == [True, True, False]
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
    # All genes have a variance of 1, which moderation finds out.
    np.testing.assert_allclose(first["t"], first["difference"] / np.sqrt(1 / 12 + 1 / 18), rtol=0.1)


def test_no_leukaemia_group_mixes_b_and_t_cells(shared):
    folder = shared / "data/chiaretti2004"
    data = gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")
    found = gw.subtypes(data)
    counts = pd.crosstab(found.labels.to_numpy(), data.sample_info["BT"].str[0].to_numpy())
    assert counts.min(axis=1).sum() <= 2
    assert "BT" in found.findings()[0]
    assert adjusted_rand_score(data.sample_info["BT"].str[0], found.details["level_1"]) == 1
    assert {"ALL1/AF4", "E2A/PBX1"} <= set(found.levels["name"].str.removeprefix("mostly "))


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


@pytest.mark.parametrize("unit", ["estimated counts", "CPM, 2 decimals"])
def test_a_near_tie_goes_to_fewer_groups(shared, unit):
    """The untreated flies of pasilla almost fall into pairs."""
    counts = study("pasilla")
    found = gw.subtypes(replace(counts, values=in_units(counts.values)[unit]), n_levels=1)
    assert found.labels.tolist() == [1, 1, 1, 1, 2, 2, 2]


def test_groups_within_a_time_course_are_called_stages():
    frame = pd.DataFrame(planted([4, 4])[0])
    assert "stages" not in " ".join(gw.subtypes(frame).notes)
    timed = frame.set_axis([f"heat_{10 * step}min" for step in range(8)], axis=1)
    assert "stages" in gw.subtypes(timed).notes[0]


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


def column(name, values, type="category"):
    codes, levels = pd.factorize(np.asarray(values), sort=True)
    if type == "number":
        return Column(name, type, "trait", np.asarray(values, dtype=float))
    return Column(name, type, "trait", codes.astype(float), tuple(map(str, levels)))


def test_associations_agree_with_scipy():
    random = np.random.default_rng(0)
    labels = random.integers(1, 4, 300)
    age, stage = random.normal(labels * 0.2), (random.random(300) < labels / 9) * 1
    age[:10] = np.nan
    p = associate(labels, [column("age", age, "number"), column("stage", stage)], 0).set_index("column")["p"]
    assert p["age"] == pytest.approx(
        stats.kruskal(*(age[10:][labels[10:] == one] for one in (1, 2, 3))).pvalue
    )
    chi2 = stats.chi2_contingency(pd.crosstab(labels, stage)).statistic
    assert p["stage"] == pytest.approx(stats.chi2.sf(chi2 * 299 / 300, 2))
    small = associate(np.repeat([1, 2], 6), [column("sex", list("FFFFFMFMMMMM"))], 0)
    assert small["p"][0] == pytest.approx(stats.fisher_exact([[5, 1], [1, 5]]).pvalue, abs=0.02)


@pytest.mark.parametrize("name", ["KIT_mutation", "germinal centre"])
def test_groups_are_named_by_the_level_that_they_follow_or_else_by_markers(name):
    values, truth = planted([30, 20, 10])
    sheet = pd.DataFrame({name: np.where(truth == 0, "yes", np.where(np.arange(60) % 2, "no", "unclear"))})
    info = pd.DataFrame({"symbol": [f"G{row}" for row in range(400)]})
    found = gw.subtypes(gw.Expression(values, range(400), range(60), gene_info=info, sample_info=sheet))
    assert found.names[1] == f"{name} = yes"
    assert found.highlights()[1] == f"30 of 30 are {name} = yes"
    assert found.names[3] == "/".join(found.markers.query("cluster == 3")["symbol"][:2]) + " high"
    assert "batch" not in " ".join([*found.findings(), *found.associations["finding"]])


def test_the_terms_of_the_markers_join_the_name():
    values, _ = planted([20, 15, 10])
    frame = pd.DataFrame(values, [f"G{row}" for row in range(400)])
    sets = {f"HALLMARK_SET_{start}": frame.index[start : start + 30].tolist() for start in range(0, 390, 30)}
    found = gw.run(frame, gene_sets=sets).sample_clusters
    assert [name.split("; ")[1] for name in found.names.values()] == [
        readable_name(f"HALLMARK_SET_{n}") for n in (0, 30, 60)
    ]


@pytest.mark.parametrize(("n_groups", "n_samples"), [(2, 60), (10, 300), (40, 240)])
def test_many_groups_are_found_behind_gradients(n_groups, n_samples):
    values, truth = plain_groups(np.random.default_rng(0), n_groups, n_samples, n_factors=40)
    found = gw.subtypes(gw.Expression(values, range(len(values)), range(n_samples), scale="log"))
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.parameters["p_one_group"] < 0.001
    assert "level_2" not in found.details


@pytest.mark.parametrize("sizes", [[1988, 12], [1000, 600, 388, 12]])
def test_a_rare_group_among_many_samples_is_kept(sizes):
    values, truth = planted(sizes, n_markers=40)
    assert adjusted_rand_score(truth, gw.subtypes(values).labels) == 1


def test_groups_nest_and_each_split_has_its_test():
    values, truth = planted([20] * 5)
    values[200:, truth < 3] += np.random.default_rng(1).normal(0, 3, (200, 1))
    found = gw.subtypes(values)
    assert adjusted_rand_score(truth < 3, found.details["level_1"]) == 1
    assert adjusted_rand_score(truth, found.details["level_2"]) == 1
    assert found.labels.tolist() == found.details[f"level_{found.parameters['default_level']}"].tolist()
    assert found.levels["parent"].value_counts().to_dict() == {0: 2, 1: 3, 2: 2}
    assert (found.levels["p"] < 0.001).all()
    assert found.charts()[0].panels[0].layers[0].data["samples"].tolist() == [60, 20, 20, 20, 40, 20, 20]


def test_numbered_levels_name_a_group_by_their_stem():
    values, truth = planted([24, 12])
    sheet = pd.DataFrame({"lineage": [f"{'BT'[group]}{place % 3 + 1}" for place, group in enumerate(truth)]})
    found = gw.subtypes(gw.Expression(values, range(400), range(36), sample_info=sheet))
    assert found.names == {1: "lineage = B", 2: "lineage = T"}


@pytest.mark.parametrize("effect", [0, 3])
def test_repeated_samples_of_a_patient_are_no_subtype(effect):
    random, patients = np.random.default_rng(0), np.arange(90) // 3
    values = random.normal(size=(400, 90)) + 2 * random.normal(size=(400, 30))[:, patients]
    values[:100] += effect * (patients < 10)
    sheet = pd.DataFrame({"patient": [f"P{patient}" for patient in patients]})
    found = gw.subtypes(gw.Expression(values, range(400), range(90), sample_info=sheet))
    assert adjusted_rand_score((patients < 10) * effect, found.labels) == 1
    assert "level_2" not in found.details


def test_the_test_for_one_group_notices_a_rare_one():
    assert Cloud(planted([90, 4])[0].T.astype(np.float32), 0).verdict().has_groups


def test_an_experiment_is_asked_whether_it_groups_by_condition():
    frame = pd.DataFrame(planted([3, 3])[0], columns=[f"{arm}_{n}" for arm in ("ctrl", "trt") for n in "123"])
    assert gw.subtypes(frame).findings()[0].startswith("The samples group by")
    assert "Single genes can still respond" in gw.subtypes(frame[60:]).findings()[0]


@pytest.mark.parametrize("n_factors", [0, 1, 5])
def test_the_p_of_one_group_is_no_smaller_than_it_should_be(n_factors):
    random = np.random.default_rng(n_factors)
    noise = random.standard_t(4, (60, 30, 150)) * random.lognormal(0, 0.2, (60, 30, 1))
    clouds = noise + random.normal(size=(60, 30, n_factors)) @ random.normal(size=(60, n_factors, 150))
    p = np.array([Cloud(cloud.astype(np.float32), 0).verdict().p for cloud in clouds])
    assert (p <= 0.03).sum() <= 3
    assert (p <= 0.25).mean() <= 0.35
