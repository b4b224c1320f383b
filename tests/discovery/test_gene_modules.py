import itertools
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import geneweft as gw
from geneweft.discovery.coexpression import (
    core_search,
    geometry,
    links,
    material,
    mixture_search,
    noise,
    spheres,
)
from geneweft.discovery.coexpression.traits import traits_of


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


@pytest.mark.parametrize("n_columns", [4, 8, 30])
def test_rising_and_falling_genes_make_two_modules(n_columns):
    trends = np.repeat([[1.0], [-1.0]], 20, axis=0) * np.linspace(-2, 2, n_columns)
    modules = gw.gene_modules(trends + np.random.default_rng(0).normal(0, 0.2, trends.shape))
    assert adjusted_rand_score([0] * 20 + [1] * 20, modules.labels) == 1
    assert modules.table["pattern"].tolist() == [1, 2]
    assert (modules.table["stability"] > 0.9).all()


@pytest.mark.parametrize("n_columns", [20, 300])
def test_planted_modules_come_back_whole_whatever_their_abundance(n_columns):
    values, truth = planted(12, 40, n_columns)
    abundance = np.random.default_rng(1).normal(9, 2, (len(values), 1))
    modules = gw.gene_modules(values + abundance, n_draws=4)
    assert modules.n_clusters == 12
    assert adjusted_rand_score(truth, modules.labels) > 0.98
    assert modules.details["confidence"].mean() > 0.95


def test_genes_beyond_the_tree_and_the_first_batch_are_placed_too(monkeypatch):
    monkeypatch.setattr(mixture_search, "_MOST_IN_TREE", 150)
    monkeypatch.setattr(material, "_FEWEST_SUBJECTS", 100)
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
    assert list(modules.table.columns) == ["cluster", "size", "pattern", "stability", "explained", "hubs"]
    assert (modules.details["reason"] != "").all()
    assert "no module" in modules.findings()[0]
    assert modules.eigengenes is None


@pytest.mark.parametrize("n_columns", [20, 60])
@pytest.mark.parametrize("kind", ["noisier", "brighter"])
def test_noise_is_unassigned_although_some_samples_stand_out(n_columns, kind):
    random = np.random.default_rng(n_columns)
    values, uneven = random.normal(size=(1500, n_columns)), random.normal(0, 0.3, n_columns)
    values = values * np.exp(uneven) if kind == "noisier" else values + uneven
    assert gw.gene_modules(values, n_draws=0).n_clusters == 0


def test_a_response_that_all_genes_share_is_no_matter_of_normalisation():
    assert gw.gene_modules(planted(1, 200, 24, sd=0.7)[0], n_draws=0).sizes.sum() >= 190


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
    assert geometry.gene_points(values, 0.25, with_level=True).shape == (500, n_axes)


@pytest.mark.parametrize("n_noise", [100, 2000])
@pytest.mark.parametrize("n_columns", [20, 77])
def test_noise_added_to_a_time_course_is_unassigned(spellman, n_columns, n_noise):
    real = spellman.values[:, :n_columns]
    added = np.random.default_rng(0).normal(0, np.nanstd(real), (n_noise, n_columns))
    mixed = pd.DataFrame(np.vstack([real, added]), columns=spellman.samples[:n_columns])
    assigned = gw.gene_modules(mixed, n_draws=0).labels.to_numpy() > 0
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
    if kind == "copies" and shape[0] > 8 and shape[1] > 2:
        assert modules.sizes.tolist() == [shape[0]]


@pytest.mark.parametrize(
    ("values", "message"), [(np.ones((9, 1)), "2 samples"), (np.ones((9, 4)), "same value")]
)
def test_tables_without_variation_are_refused(values, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.gene_modules(values)


def test_a_gene_within_the_spread_of_replicates_stays_out_although_it_correlates():
    means = np.repeat(np.repeat([[5, 5.01, 5.02, 5.03], [1, 3, 5, 7]], 3, axis=1), 20, axis=0)
    values = means + np.random.default_rng(0).normal(0, 0.3, means.shape)
    data = with_sheet(values, dose=np.repeat(list("abcd"), 3), replicate=[1, 2, 3] * 4)
    for modules in (gw.gene_modules(data), gw.gene_modules(data, replicates="dose")):
        assert modules.labels.iloc[20:].all()
        assert modules.details["reason"].iloc[:20].str.contains("replicates").mean() >= 0.9
        assert modules.parameters["n_replicate_groups"] == 4
    assert gw.gene_modules(data, replicates="none").parameters["n_replicate_groups"] is None


def test_patients_of_one_sex_are_no_replicates():
    modules = gw.gene_modules(with_sheet(planted(4, 30, 20)[0], sex=["F", "M"] * 10), n_draws=0)
    assert modules.parameters["n_replicate_groups"] is None
    assert modules.sizes.tolist() == [30] * 4


def test_a_column_without_replicates_is_refused():
    with pytest.raises(gw.GeneweftError, match="replicates"):
        gw.gene_modules(with_sheet(planted(2, 9, 4)[0], name=list("abcd")), replicates="name")


def test_spheres_settle_as_scikit_learns_do():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(0, 0.3, (400, 5)), random.normal(0.7, 1, (400, 5))])
    start = (points.sum(axis=1) > 1.5).astype(int)
    expected = GaussianMixture(2, covariance_type="spherical", random_state=0).fit_predict(points)
    assert adjusted_rand_score(expected, spheres.settle(points, np.arange(800), start, 20)) > 0.97


def cohort(sizes, n_samples, n_noise, loadings=(0.8, 0.9), seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes) + 1), [n_noise, *sizes])
    weights = random.uniform(*loadings, (len(truth), 1)) * (truth > 0)[:, None]
    factors, own = (
        random.normal(size=(len(sizes) + 1, n_samples)),
        random.normal(size=(len(truth), n_samples)),
    )
    values = weights * factors[truth] + np.sqrt(1 - weights**2) * own
    return pd.DataFrame(values).add_prefix("GSM").rename(index="gene{}".format), truth


@pytest.mark.parametrize(("loadings", "least"), [((0.8, 0.9), 0.97), ((0.5, 0.95), 0.9)])
def test_small_and_large_modules_come_back_whole_from_among_noise(loadings, least):
    data, truth = cohort([10, 30, 100, 400], 60, 600, loadings)
    modules = gw.gene_modules(data)
    assert modules.n_clusters == 4
    assert adjusted_rand_score(truth, modules.labels) > least
    assert modules.table["stability"].median() > 0.9


@pytest.mark.parametrize("n_samples", [24, 30])
def test_a_large_loose_module_is_found_in_a_small_cohort(n_samples):
    data, truth = cohort([20, 60, 60, 200, 500], n_samples, 2000, (0.7, 0.8))
    labels = gw.gene_modules(data).labels.to_numpy()
    best = np.bincount(labels[truth == 5]).argmax()
    assert best and np.mean(truth[labels == best] == 5) > 0.9 and (labels == best).sum() > 400


def test_every_gene_is_placed_by_its_correlation_with_the_eigengenes():
    data, _ = cohort([20, 30, 40], 40, 200)
    modules = gw.gene_modules(data)
    kme = np.corrcoef(data, modules.eigengenes.values)[: len(data), len(data) :]
    details, free = modules.details, modules.labels == 0
    assert (details["nearest"][free] == kme.argmax(axis=1)[free] + 1).all()
    assert (details["nearest"] == modules.labels)[~free].all()
    np.testing.assert_allclose(details["membership"], kme[np.arange(len(kme)), details["nearest"] - 1])
    assert (details["pattern"] == modules.table["pattern"].to_numpy()[details["nearest"] - 1]).all()
    assert modules.table["hubs"][0].split(", ")[0] == details["membership"][modules.labels == 1].idxmax()


def test_genes_and_samples_beyond_the_graph_are_placed_too(monkeypatch):
    monkeypatch.setattr(core_search, "_MOST_IN_GRAPH", 200)
    monkeypatch.setattr(material, "_MOST_SAMPLES", 50)
    data, truth = cohort([20, 60, 200], 80, 700)
    modules = gw.gene_modules(data)
    assert adjusted_rand_score(truth, modules.labels) > 0.9
    assert modules.eigengenes.values.shape == (3, 80)


def test_tight_modules_do_not_crowd_looser_ones_out_of_the_graph(monkeypatch):
    monkeypatch.setattr(core_search, "_MOST_IN_GRAPH", 300)
    tight, loose = cohort([100] * 4, 50, 0, (0.97, 0.98))[0], cohort([50] * 3, 50, 200, seed=1)[0]
    sizes = gw.gene_modules(pd.concat([tight, loose], ignore_index=True)).sizes
    assert sorted(sizes) == pytest.approx([50] * 3 + [100] * 4, abs=5)


def test_a_cohorts_modules_do_not_depend_on_order_or_threads(shared):
    data = pd.read_csv(shared / "quality/modules/medulloblastoma_kool.tsv.gz", sep="\t", index_col=0)[::5]
    with gw.workers(threads=1):
        first = gw.gene_modules(data)
    with gw.workers(threads=3):
        second = gw.gene_modules(data.sample(frac=1, random_state=0).iloc[:, ::-1])
    pd.testing.assert_frame_equal(first.details, second.details.loc[data.index])
    pd.testing.assert_frame_equal(first.table, second.table)
    larger = gw.gene_modules(data, min_size=25)
    assert 1 < larger.n_clusters < first.n_clusters
    assert larger.sizes.min() >= 25 > first.sizes.min()


@pytest.mark.parametrize("n_copies", [1, 3])
def test_genes_that_stand_out_in_one_patient_form_no_module(n_copies):
    data, truth = cohort([30], 40, 1000)
    data.iloc[:25, 7] += 9
    values = np.repeat(data.to_numpy(), n_copies, axis=1)
    values += np.random.default_rng(1).normal(0, 0.3, values.shape)
    sheet = with_sheet(
        values, patient=np.repeat(data.columns, n_copies), age=np.repeat(range(30, 70), n_copies)
    )
    modules = gw.gene_modules(sheet, block=["patient"] * (n_copies > 1))
    assert adjusted_rand_score(truth, modules.labels) > 0.9
    assert modules.n_clusters == 1


@pytest.mark.parametrize("n_patients", [8, 14, 40])
def test_noise_that_a_patients_samples_share_forms_no_module(n_patients):
    data, _ = cohort([], n_patients, 1000)
    random = np.random.default_rng(1)
    values = np.repeat(data.to_numpy(), 3, axis=1) + random.normal(0, 0.3, (1000, 3 * n_patients))
    sheet = {"patient": np.repeat(data.columns, 3), "age": np.repeat(30 + np.arange(n_patients), 3)}
    assert gw.gene_modules(with_sheet(values, **sheet), block=["patient"], kind="cohort").n_clusters == 0
    values[:50] += random.normal(0, 3, 3 * n_patients)
    modules = gw.gene_modules(with_sheet(values, **sheet), block=["patient"], kind="cohort")
    assert not modules.details["reason"][:50].str.contains("noise").any()
    assert (modules.labels[:50] > 0).mean() > 0.5 and (modules.labels[50:] > 0).mean() < 0.03


def test_the_marks_of_one_condition_are_called_what_they_are():
    data, _ = cohort([30], 26, 500)
    data.iloc[:25, 7] += 12
    modules = gw.gene_modules(
        data.set_axis([f"tissue {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], axis=1)
    )
    lone = modules.labels.iloc[0]
    assert modules.cautions() == {lone: "follows one sample, tissue h"}
    assert modules.table["stability"][lone - 1] == 0


def test_copies_of_one_probe_are_no_module():
    data, _ = cohort([30], 40, 300)
    modules = gw.gene_modules(
        pd.concat([data, *(data.iloc[[0, -1]].add_suffix(f".{n}", axis=0) for n in range(9))])
    )
    assert modules.n_clusters == 1
    assert modules.labels.iloc[-18:].tolist() == [0, 1] * 9


def test_only_the_given_genes_are_clustered():
    data, truth = cohort([40, 40, 40], 30, 100)
    modules = gw.gene_modules(data, genes=data.index[truth < 3].str.upper())
    assert modules.n_clusters == 2
    assert (modules.details["reason"][truth == 3] == "not among the genes given").all()


def test_half_of_the_genes_shifting_is_one_module(shared):
    sizes = gw.gene_modules(gw.read(shared / "data/faults/half_shifted.tsv.gz")).sizes
    assert sizes.tolist() == [pytest.approx(1000, abs=20)]


def test_two_samples_make_no_claim():
    modules = gw.gene_modules(np.random.default_rng(0).normal(size=(500, 2)))
    assert modules.n_clusters == 0
    assert "two samples" in modules.findings()[0]


@pytest.mark.parametrize("replicates", [None, "none"])
@pytest.mark.parametrize("name", ["null33.csv.gz", "null_frac_filtered.csv.gz"])
def test_counts_of_pure_noise_give_no_module(shared, name, replicates):
    assert gw.gene_modules(gw.read(shared / "data/faults" / name), replicates=replicates).n_clusters == 0


def test_no_liver_module_rests_on_one_mouse(shared):
    data = gw.read(shared / "data/studies/wgcna_liver_female/expression.tsv.gz")
    modules, frame = gw.gene_modules(data), data.to_frame()
    for number, profile in modules.eigengenes.values.iterrows():
        others = frame.loc[modules.members(number)[:30]].drop(columns=profile.abs().idxmax())
        assert np.median(others.T.corr()) > 0.2


def test_a_module_of_two_mice_is_not_stable_and_one_that_a_mouse_sways_never_leads(shared):
    folder = shared / "data/studies/wgcna_liver_female"
    study = gw.study_of(gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv"))
    modules = gw.gene_modules(study)
    squares = modules.eigengenes.values**2
    shares = squares.div(squares.sum(axis=1), axis=0)
    swayed = set(shares.index[shares.max(axis=1) > 0.5])
    assert swayed and swayed == set(modules.cautions()) == set(modules.by_stability[-len(swayed) :])
    assert not swayed & set(traits_of(study, modules, modules.eigengenes).trusted)
    of_two = shares[["F2_80"]].idxmax().item()
    assert np.sort(shares.loc[of_two])[-2:].sum() > 0.9
    assert modules.table["stability"][of_two - 1] < 0.7


def test_links_weigh_the_jaccard_index_of_exact_neighbourhoods():
    points = np.random.default_rng(0).normal(size=(150, 6))
    squares = cdist(points, points, "sqeuclidean")
    usual, near = np.sort(squares)[:, 1:13].mean(axis=1), []
    for gene, row in enumerate(squares):
        candidates = np.argsort(row)[1:25]
        near.append({gene, *candidates[np.argsort((row - usual / 2)[candidates])[:12]]})
    expected = [
        [len(a & b) / len(a | b) * (i != j and (j in a or i in b)) for j, b in enumerate(near)]
        for i, a in enumerate(near)
    ]
    np.testing.assert_allclose(links.neighbour_graph(points).toarray(), expected)


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_improves_the_communities(seed):
    random = np.random.default_rng(seed)
    weights = np.triu(random.random((30, 30)) * (random.random((30, 30)) < 0.2), 1)
    weights += weights.T
    labels = links.communities(links.Groups.of_genes(sparse.csr_array(weights)), 0.1)

    def quality(labels):
        return (weights - 0.1)[labels[:, None] == labels].sum()

    for node, other in itertools.product(range(30), repeat=2):
        if weights[node, other]:
            assert quality(np.where(np.arange(30) == node, labels[other], labels)) <= quality(labels) + 1e-9
