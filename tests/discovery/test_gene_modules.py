import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import geneweft as gw
from geneweft.discovery import design
from geneweft.discovery.coexpression import geometry, module_search, noise, spheres


def planted(n_modules, size, n_columns, sd=0.4, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(n_modules), size)
    values = random.normal(size=(n_modules, n_columns))[truth] + random.normal(0, sd, (len(truth), n_columns))
    return values, truth


def with_sheet(values, **columns):
    n_genes, n_samples = np.shape(values)
    return gw.Expression(values, range(n_genes), range(n_samples), sample_info=pd.DataFrame(columns))


@pytest.fixture(scope="module")
def spellman(shared):
    return gw.read(shared / "data/example/spellman1998.tsv")


@pytest.mark.parametrize("n_columns", [2, 3, 4, 8, 30])
def test_rising_and_falling_genes_make_two_modules(n_columns):
    trends = np.repeat([[1.0], [-1.0]], 20, axis=0) * np.linspace(-2, 2, n_columns)
    modules = gw.gene_modules(trends + np.random.default_rng(0).normal(0, 0.2, trends.shape))
    assert adjusted_rand_score([0] * 20 + [1] * 20, modules.labels) == 1
    assert modules.table["pattern"].tolist() == [1, 2]
    assert (modules.table["stability"] == 1).all()


@pytest.mark.parametrize("n_columns", [20, 300])
def test_planted_modules_come_back_whole_whatever_their_abundance(n_columns):
    values, truth = planted(12, 40, n_columns)
    abundance = np.random.default_rng(1).normal(9, 2, (len(values), 1))
    modules = gw.gene_modules(values + abundance, n_draws=4)
    assert modules.n_clusters == 12
    assert adjusted_rand_score(truth, modules.labels) > 0.98
    assert modules.details["confidence"].mean() > 0.95


def test_genes_beyond_the_tree_and_the_first_batch_are_placed_too(monkeypatch):
    monkeypatch.setattr(module_search, "_MOST_IN_TREE", 150)
    monkeypatch.setattr(noise, "_BATCH", 200)
    values, truth = planted(5, 100, 24)
    values[np.random.default_rng(1).random(values.shape) < 0.05] = np.nan
    values[::3, 0] = np.nan
    assert adjusted_rand_score(truth, gw.gene_modules(values, n_draws=2).labels) > 0.98


@pytest.mark.parametrize("n_columns", [3, 6, 20, 60])
@pytest.mark.parametrize("kind", ["normal", "heavy"])
def test_pure_noise_is_unassigned(n_columns, kind):
    random = np.random.default_rng(n_columns)
    shape = (800, n_columns)
    modules = gw.gene_modules(random.normal(size=shape) if kind == "normal" else random.standard_t(3, shape))
    assert modules.n_clusters == 0
    assert list(modules.table.columns) == ["cluster", "size", "pattern", "stability"]
    assert (modules.details["reason"] != "").all()
    assert "no module" in modules.notes[-1]


@pytest.mark.parametrize("n_columns", [20, 60])
@pytest.mark.parametrize("kind", ["noisier", "brighter"])
def test_noise_is_unassigned_although_some_samples_stand_out(n_columns, kind):
    random = np.random.default_rng(n_columns)
    values, uneven = random.normal(size=(1500, n_columns)), random.normal(0, 0.3, n_columns)
    values = values * np.exp(uneven) if kind == "noisier" else values + uneven
    assert gw.gene_modules(values, n_draws=0).n_clusters == 0


def test_a_response_that_all_genes_share_is_no_matter_of_normalisation():
    assert gw.gene_modules(planted(1, 200, 24, sd=1)[0], n_draws=0).sizes.sum() >= 190


def test_genes_seen_in_one_sample_hide_no_modules():
    values, truth = planted(4, 100, 30, sd=1)
    spikes = np.eye(30)[np.arange(300) % 30]
    labels = gw.gene_modules(np.vstack([values, spikes]), n_draws=0).labels.to_numpy()
    assert adjusted_rand_score(truth, labels[:400]) > 0.9
    assert not labels[400:].any()


@pytest.mark.parametrize(("spread", "offset", "n_axes"), [(0.5, 0, 8), (3, 0, 7), (0.5, 9, 7)])
def test_a_mean_counts_in_log_ratios_but_abundance_does_not(spread, offset, n_axes):
    random = np.random.default_rng(0)
    values = random.normal(size=(500, 8)) + random.normal(offset, spread, (500, 1))
    assert geometry.gene_points(values).shape == (500, n_axes)


@pytest.mark.parametrize("n_noise", [100, 2000])
@pytest.mark.parametrize("n_columns", [20, 77])
def test_noise_added_to_real_data_is_unassigned(spellman, n_columns, n_noise):
    real = spellman.values[:, :n_columns]
    added = np.random.default_rng(0).normal(0, np.nanstd(real), (n_noise, n_columns))
    assigned = gw.gene_modules(np.vstack([real, added]), n_draws=0).labels.to_numpy() > 0
    assert assigned[len(real) :].mean() <= 0.1
    assert assigned[: len(real)].mean() >= (0.95 if n_columns == 77 else 0.6)


def test_the_table_matches_the_labels_and_patterns_are_consecutive(spellman):
    modules = gw.gene_modules(spellman)
    table = modules.table
    assert table["cluster"].tolist() == list(range(1, modules.n_clusters + 1))
    assert table["size"].tolist() == modules.sizes.tolist()
    assert table["size"].min() >= 5
    assert set(np.diff(table["pattern"], prepend=0)) <= {0, 1}
    assert 2 <= table["pattern"].max() <= 8
    assigned = modules.to_frame().query("cluster > 0").merge(table, on="cluster")
    assert (assigned["pattern_x"] == assigned["pattern_y"]).all()
    assert assigned["confidence"].between(0, 1).all()
    assert ((modules.labels == 0) == (modules.details["reason"] != "")).all()
    json.dumps(modules.parameters)


def test_order_and_threads_do_not_matter(spellman):
    frame = spellman.to_frame()
    with gw.workers(threads=1):
        first = gw.gene_modules(frame, n_draws=3)
    with gw.workers(threads=3):
        second = gw.gene_modules(frame.sample(frac=1, random_state=0).iloc[:, ::-1], n_draws=3)
    pd.testing.assert_series_equal(first.labels, second.labels[frame.index])
    pd.testing.assert_frame_equal(first.table, second.table)


def test_intensities_are_logged_once():
    logs = planted(4, 30, 12)[0] + 9
    expected = gw.gene_modules(logs).labels
    assert gw.gene_modules(2**logs).labels.equals(expected)
    assert gw.gene_modules(gw.prepare(2**logs)).labels.equals(expected)


@pytest.mark.parametrize("scale", ["unknown", "log"])
def test_unusable_rows_are_set_aside_even_under_a_repeated_name(scale):
    values, truth = planted(2, 15, 12)
    values = np.vstack([np.full(12, 0.1), np.full(12, np.nan), values])
    values[5, 3] = np.nan
    modules = gw.gene_modules(gw.Expression(values, ["a", "b", "a", *range(29)], range(12), scale=scale))
    assert modules.labels.iloc[:2].tolist() == [0, 0]
    assert "same value" in modules.details["reason"].iloc[0]
    assert "values" in modules.details["reason"].iloc[1]
    assert modules.details["reason"].iloc[2] == ""
    assert adjusted_rand_score(truth, modules.labels.iloc[2:]) == 1


def test_an_empty_sample_plays_no_part():
    values = planted(3, 20, 10)[0]
    padded = gw.Expression(np.column_stack([values, np.full(60, np.nan)]), range(60), range(11), scale="log")
    assert gw.gene_modules(padded).labels.equals(gw.gene_modules(values).labels)


def test_samples_of_no_weight_play_no_part():
    values = planted(3, 20, 10)[0]
    wild = np.hstack([values, np.random.default_rng(1).normal(0, 5, (60, 3))])
    weighted = gw.Expression(wild, range(60), range(13), sample_weights=[1] * 10 + [0] * 3)
    assert gw.gene_modules(weighted).labels.equals(gw.gene_modules(values).labels)


@pytest.mark.parametrize("shape", [(1, 5), (2, 2), (2, 9), (3, 3), (5, 100), (9, 4), (600, 2), (600, 3)])
@pytest.mark.parametrize("kind", ["normal", "ties", "copies"])
def test_any_small_table_gives_a_label_for_each_row(shape, kind):
    random = np.random.default_rng(0)
    ramp = np.tile(np.arange(shape[1], dtype=float), (shape[0], 1))
    values = {
        "normal": random.normal(size=shape),
        "ties": ramp % 2 * random.choice([-1, 1], shape),
        "copies": ramp,
    }
    modules = gw.gene_modules(
        replace(gw.Expression(values[kind], *map(range, shape)), scale="log"), n_draws=2
    )
    assert len(modules.labels) == shape[0]
    assert modules.table["size"].sum() == (modules.labels > 0).sum()
    if kind == "copies" and shape[0] > 8:
        assert modules.sizes.tolist() == [shape[0]]


@pytest.mark.parametrize(("values", "message"), [(np.ones((9, 1)), "2 samples"), (np.ones((9, 4)), "varies")])
def test_tables_without_variation_are_refused(values, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.gene_modules(values)


def test_a_gene_within_the_spread_of_replicates_stays_out_although_it_correlates():
    means = np.repeat([[5, 5.01, 5.02, 5.03], [1, 3, 5, 7]], 3, axis=1)
    data = with_sheet(means + np.tile([-0.5, 0, 0.5], 4), time=np.repeat([0, 1, 2, 3], 3), rep=[1, 2, 3] * 4)
    for modules in (gw.gene_modules(data), gw.gene_modules(data, replicates="time")):
        assert modules.labels.tolist() == [0, 1]
        assert "replicates" in modules.details["reason"].iloc[0]
    assert "same time as replicates" in gw.gene_modules(data).notes[0]
    assert gw.gene_modules(data, replicates="none").parameters["n_replicate_groups"] is None


def test_replicates_agree_in_every_describing_column_but_not_in_batch():
    values = np.repeat(planted(4, 30, 4)[0], 2, axis=1) + np.random.default_rng(0).normal(0, 0.1, (120, 8))
    data = with_sheet(
        values, strain=list("aaaabbbb"), dose=[0, 0, 1, 1] * 2, batch=[1, 2] * 4, file=list("stuvwxyz")
    )
    modules = gw.gene_modules(data, n_draws=0)
    assert modules.parameters["n_replicate_groups"] == 4
    assert "strain and dose" in modules.notes[0]


def test_patients_of_one_sex_are_no_replicates():
    modules = gw.gene_modules(with_sheet(planted(4, 30, 20)[0], sex=["F", "M"] * 10), n_draws=0)
    assert modules.parameters["n_replicate_groups"] is None
    assert modules.sizes.tolist() == [30] * 4


def test_a_column_without_replicates_is_refused():
    with pytest.raises(gw.GeneweftError, match="holds the condition"):
        gw.gene_modules(with_sheet(planted(2, 9, 4)[0], name=list("abcd")), replicates="name")


def test_the_sums_of_squares_give_scipys_f_with_missing_values():
    values, codes = np.random.default_rng(0).normal(size=(20, 9)), np.repeat([0, 1, 2], 3)
    values[::3, 1] = np.nan
    between, n_between, within, n_within = design._sums_of_squares(values, codes)
    expected = stats.f_oneway(*np.split(values, 3, axis=1), axis=1, nan_policy="omit").statistic
    np.testing.assert_allclose(between / n_between / (within / n_within), expected)


def test_spheres_settle_as_scikit_learns_do():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(0, 0.3, (400, 5)), random.normal(0.7, 1, (400, 5))])
    start = (points.sum(axis=1) > 1.5).astype(int)
    expected = GaussianMixture(2, covariance_type="spherical", random_state=0).fit_predict(points)
    assert adjusted_rand_score(expected, spheres.settle(points, np.arange(800), start, 20)) > 0.97
