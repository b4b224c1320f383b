import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geneweft as gw
from geneweft.enrichment.multilevel import multilevel_tails, score_tails
from geneweft.enrichment.relabelling import relabelling_of
from geneweft.runtime.seeds import random_stream

CLASSES = ["a"] * 9 + ["b"] * 11
LADDER = pd.Series(49.5 - np.arange(100), [f"g{i}" for i in range(100)])


def walk(scores, members, weight=1):
    """The running sum, straight from the paper."""
    scores = scores.sort_values(ascending=False)
    hits = scores.index.isin(members)
    rises = scores.abs() ** weight * hits
    return (rises / rises.sum() - ~hits / (~hits).sum()).cumsum()


def extreme(sums):
    return sums.iloc[sums.abs().argmax()]


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        rng.normal(1, 1, (300, 20)), [f"g{i}" for i in range(300)], [f"s{i:02}" for i in range(20)]
    )
    data.iloc[:25, :9] += 1.2
    sets = {f"t{i}": list(rng.choice(data.index, rng.integers(15, 60), replace=False)) for i in range(12)}
    return data, {"up": list(data.index[:20]), **sets}


@pytest.mark.parametrize("weight", [0, 1, 1.5])
def test_scores_and_leading_edges_follow_the_definition(study, weight):
    data, sets = study
    result = gw.gsea_preranked(data["s00"] - 1, sets, weight=weight, n_permutations=100)
    for row in result.table.itertuples():
        sums = walk(data["s00"] - 1, sets[row.term], weight)
        turn = sums.abs().argmax()
        edge = sums.index[: turn + 1] if row.es > 0 else sums.index[:turn:-1]
        assert row.es == pytest.approx(extreme(sums), abs=1e-12)
        assert row.leading_edge.split(";") == [gene for gene in edge if gene in sets[row.term]]
        np.testing.assert_allclose(result.running_sum(row.term)["running_sum"], sums, atol=1e-12)


def floored(values):
    return np.maximum(values.std(axis=1), 0.2 * values.mean(axis=1).abs())


def signal_to_noise(a, b):
    return (a.mean(axis=1) - b.mean(axis=1)) / (floored(a) + floored(b))


CONTRASTS = {
    "signal_to_noise": signal_to_noise,
    "t": lambda a, b: (
        (a.mean(axis=1) - b.mean(axis=1))
        / np.sqrt(floored(a) ** 2 / a.count(axis=1) + floored(b) ** 2 / b.count(axis=1))
    ),
    "difference": lambda a, b: a.mean(axis=1) - b.mean(axis=1),
    "ratio": lambda a, b: a.mean(axis=1) / b.mean(axis=1),
    "log2_ratio": lambda a, b: np.log2(a.mean(axis=1) / b.mean(axis=1)),
}


@pytest.mark.filterwarnings("ignore:The scores all have one sign")
@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("metric", CONTRASTS)
def test_class_metrics_follow_their_formulas(study, metric, missing):
    data, sets = study
    data = (data + 4).mask(np.random.default_rng(1).random(data.shape) < missing)
    ranking = gw.gsea(data, CLASSES, sets, metric=metric, n_permutations=32).ranking
    np.testing.assert_allclose(ranking[data.index], CONTRASTS[metric](data.iloc[:, :9], data.iloc[:, 9:]))


@pytest.mark.filterwarnings("ignore:.*of the genes tie")
def test_correlations_follow_their_formulas(study):
    data, sets = study
    dose = pd.Series(np.arange(20) // 2, data.columns) ** 2 - 20
    gappy = data.mask(np.random.default_rng(1).random(data.shape) < 0.1)
    for values, metric, expected in (
        (gappy, None, gappy.corrwith(dose, axis=1)),
        (data, "spearman", data.rank(axis=1).corrwith(dose.rank(), axis=1)),
        (data, "uncentred", data @ dose / np.linalg.norm(data, axis=1) / np.linalg.norm(dose)),
    ):
        ranking = gw.gsea(values, dose[::-1], sets, metric=metric, n_permutations=32).ranking
        np.testing.assert_allclose(ranking[data.index], expected, atol=1e-12)


def test_flat_and_silent_genes_get_finite_scores(study):
    data, sets = study
    data = data.copy()
    data.iloc[0], data.iloc[1], data.iloc[2, :9] = 0.1, [0] * 9 + [0.7] * 11, np.nan
    ranking = gw.gsea(data, CLASSES, sets, n_permutations=32).ranking
    assert ranking[["g0", "g1", "g2"]].tolist() == pytest.approx([0, -0.7 / (0.2 + 0.14), 0])


def test_nes_p_fdr_and_fwer_follow_the_paper(study):
    data, sets = study
    sets = dict(list(sets.items())[:6])

    def scores(first):
        ranking = signal_to_noise(data.loc[:, first], data.loc[:, ~first])
        return [extreme(walk(ranking, genes)) for genes in sets.values()]

    first = np.array(CLASSES) == "a"
    es = np.array(scores(first))
    null = np.array([scores(random_stream(0, i).permutation(first)) for i in range(30)])
    means = {sign: np.abs(null).mean(axis=0, where=sign * null > 0) for sign in (1, -1)}
    nes, null_nes = (x / np.where(x > 0, means[1], means[-1]) for x in (es, null))
    table = gw.gsea(data, CLASSES, sets, n_permutations=30).table.set_index("term").loc[list(sets)]
    np.testing.assert_allclose(table["nes"], nes)
    for at, row in enumerate(table.itertuples()):
        sign, size = np.sign(es[at]), abs(nes[at])
        own, pooled, seen = sign * null_nes[:, at], sign * null_nes, sign * nes
        share = (1 + (pooled >= size).sum()) / (1 + (pooled > 0).sum())
        assert row.p == pytest.approx((1 + (own >= size).sum()) / (1 + (own > 0).sum()))
        assert row.fdr == pytest.approx(min(1, share * (seen > 0).sum() / (seen >= size).sum()))
        assert row.fwer == pytest.approx((1 + (pooled.max(axis=1) >= size).sum()) / 31)


def test_p_values_are_uniform_under_the_null():
    rng = np.random.default_rng(0)
    sets = {block: range(20 * block, 20 * block + 20) for block in range(500)}
    # The genes of a set are correlated, which only permuting the phenotype allows for.
    data = rng.normal(size=(10_000, 20)) + np.repeat(rng.normal(size=(500, 20)), 20, axis=0)
    by_phenotype = gw.gsea(data, CLASSES, sets, n_permutations=400).table["p"]
    by_genes = gw.gsea_preranked(pd.Series(rng.normal(size=10_000)), sets, n_permutations=400).table["p"]
    assert stats.kstest(by_phenotype, "uniform").pvalue > 0.01
    assert stats.kstest(by_genes, "uniform").pvalue > 0.01


@pytest.mark.parametrize("weight", [0, 1])
def test_multilevel_tails_match_exact_enumeration(weight):
    weights = np.abs(np.linspace(3, -2, 32)) ** weight
    chosen = np.array(list(itertools.combinations(range(32), 5)))
    steps = weights[chosen] / weights[chosen].sum(axis=1, keepdims=True)
    after = steps.cumsum(axis=1) - (chosen - np.arange(5)) / 27
    rising = np.sort(after.max(axis=1) * (after.max(axis=1) > -(after - steps).min(axis=1)))
    targets = rising[[-10_000, -300, -8]]
    exact = np.log([(rising >= target - 1e-9).mean() for target in targets])
    runs = [multilevel_tails(weights, 5, targets, random_stream(seed)) for seed in range(60)]
    errors = np.array([(run.log_p - exact) / np.sqrt(run.variance) for run in runs])
    assert np.abs(errors.mean(axis=0)).max() < 0.6
    assert 0.7 < errors.std() < 1.4


def test_tails_between_the_sizes_that_are_run_match_the_exact_unweighted_ones():
    # Unweighted, the peak of the running sum is the one-sided Kolmogorov-Smirnov statistic.
    places = np.arange(2000)
    hits = np.isin(places, np.linspace(0, 1100, 70).astype(int))
    exact = stats.ks_2samp(places[hits], places[~hits], alternative="greater", method="exact")
    runs = [
        score_tails(np.ones(2000), np.array([70]), np.array([exact.statistic]), seed) for seed in range(12)
    ]
    assert exact.pvalue < 1e-10
    assert np.mean([run.log_p for run in runs]) == pytest.approx(np.log(exact.pvalue), abs=0.6)


@pytest.mark.parametrize("end", [slice(10), slice(-10, None)])
def test_no_p_value_is_zero(end):
    row = gw.gsea_preranked(LADDER, {"end": LADDER.index[end]}, min_size=5, n_permutations=100).table.iloc[0]
    assert abs(row["es"]) == pytest.approx(1)
    assert abs(math.log2(row["p"] * math.comb(100, 10) / 2)) < 3 * row["p_error"] < 4


def test_a_p_value_beyond_reach_is_marked_as_a_bound():
    scores = pd.Series(np.linspace(1, -1, 5000))
    with pytest.warns(gw.GeneweftWarning, match="smaller still"):
        row = gw.gsea_preranked(scores, {"top": range(0, 80, 2)}, n_permutations=50).table.iloc[0]
    assert row["p"] == 1e-50
    assert np.isnan(row["p_error"])


def test_ties_order_and_threads_change_nothing(study):
    data, sets = study
    data, classes = data.round(), pd.Series(CLASSES, data.columns)
    backwards = {term: sets[term][::-1] for term in reversed(sets)}
    with pytest.warns(gw.GeneweftWarning, match="of the genes tie"):
        with gw.workers(threads=1):
            first = gw.gsea(data, classes, sets, n_permutations=50), gw.gsea_preranked(data["s00"], sets)
        with gw.workers(threads=3):
            second = (
                gw.gsea(data.iloc[::-1, ::-1], classes, backwards, n_permutations=50),
                gw.gsea_preranked(data["s00"][::-1], backwards),
            )
    for one, other in zip(first, second, strict=True):
        pd.testing.assert_frame_equal(one.table, other.table, check_exact=True)


@pytest.mark.filterwarnings("ignore:.*of the genes tie")
def test_a_family_among_tied_genes_is_not_enriched_by_its_names():
    names = [f"A{i}" for i in range(40)] + [f"B{i}" for i in range(960)]
    scores = pd.Series([1.0] * 500 + [-1.0] * 500, names)
    hits = gw.gsea_preranked(scores, {"A": names[:40]}, n_permutations=20).running_sum("A")["hit"]
    assert 150 < np.flatnonzero(hits).mean() < 350


def test_degenerate_sets_get_a_reason_and_no_p_value():
    scores = pd.Series([2, 1, 0, 0, 0, -1], list("abcdef"))
    sets = {"zeros": list("cde"), "all": list("abcdef"), "top": list("ab"), "tiny": ["a"]}
    with pytest.warns(gw.GeneweftWarning) as caught:
        result = gw.gsea_preranked(scores, sets, min_size=2)
    assert "50% of the genes tie" in str(caught[0].message)
    assert result.table["term"].tolist() == ["top"]
    assert result.skipped["reason"].str[:12].tolist() == ["not testable", "it holds eve", "outside the "]


@pytest.mark.filterwarnings("ignore:The scores all have one sign")
def test_a_set_without_a_null_of_its_sign_is_not_significant():
    scores = pd.Series(np.geomspace(1e6, 1, 400))
    with pytest.warns(gw.GeneweftWarning, match="no permutation gave a score of its sign"):
        result = gw.gsea_preranked(scores, {"low": range(200, 400)}, n_permutations=50)
    assert result.table.empty


def test_bad_scores_are_named():
    sets = {"S": ["A", "C"]}
    with pytest.raises(gw.GeneweftError, match=r"scores of A are infinite.*test statistic"):
        gw.gsea_preranked(pd.Series([np.inf, 3, 0.3], list("ABC")), sets)
    twice = pd.Series([3, 2, -1, -4, np.nan], list("ABACD"))
    with pytest.raises(gw.GeneweftError, match="More than one score for A"):
        gw.gsea_preranked(twice, sets)
    for rule, score in (("mean", 1), ("extreme", 3)):
        ranking = gw.gsea_preranked(twice, sets, duplicates=rule, min_size=1).ranking
        assert ranking.to_dict() == {"A": score, "B": 2, "C": -4}


def test_scores_of_one_sign_get_a_warning_unless_unweighted(recwarn):
    scores, sets = pd.Series(np.arange(1.0, 21)), {"low": range(4)}
    assert gw.gsea_preranked(scores, sets, min_size=2, weight=0).table["es"][0] == pytest.approx(-1)
    assert not recwarn
    with pytest.warns(gw.GeneweftWarning, match=r"one sign.*`weight` 0"):
        gw.gsea_preranked(scores, sets, min_size=2)


def test_classes_are_picked_by_name_and_clusters_serve_on_both_sides(study):
    data, sets = study
    samples = gw.Partition(pd.Series([1] * 9 + [2] * 8 + [3, 3, 0], data.columns)[::-1])
    genes = pd.Series([1] * 20 + [0] * 200 + [2] * 80, data.index)
    with pytest.raises(gw.GeneweftError, match=r"3 classes in the clusters: 1, 2, 3. Pick two"):
        gw.gsea(data, samples, genes)
    result = gw.gsea(data, samples, genes, contrast=[2, 1], n_permutations=100)
    expected = signal_to_noise(data.iloc[:, 9:17], data.iloc[:, :9])
    np.testing.assert_allclose(result.ranking[data.index], expected)
    assert result.table.set_index("term").loc["cluster 1", "es"] < -0.8
    assert gw.gsea(data, samples, sets, contrast=["1"], n_permutations=20).classes == ("1", "the rest")
    named = gw.Partition(samples.labels, names={1: "basal", 2: "luminal", 3: "other"})
    for contrast in ([2, 1], ["luminal", "1"]):
        assert gw.gsea(data, named, sets, contrast=contrast, n_permutations=20).classes == (
            "luminal",
            "basal",
        )


def test_the_highest_probe_stands_for_its_gene(study):
    data, sets = study
    probes = pd.concat([data, data[::-1].set_axis(data.index) - 9]).rename_axis("symbol").reset_index()
    ranking = gw.gsea(probes.rename(index="p{}".format), CLASSES, sets, n_permutations=20).ranking
    np.testing.assert_allclose(ranking[data.index], signal_to_noise(data.iloc[:, :9], data.iloc[:, 9:]))


def test_few_samples_and_raw_counts_are_explained(study):
    data, sets = study
    with pytest.raises(gw.GeneweftError, match="needs 3 samples in each class, and a has 2"):
        gw.gsea(data.iloc[:, 7:], CLASSES[7:], sets)
    with pytest.warns(gw.GeneweftWarning, match="only 20 ways"):
        assert gw.gsea(data.iloc[:, 6:12], CLASSES[6:12], sets).table["p"].min() > 0.05
    assert gw.gsea(data.iloc[:, 6:12], CLASSES[6:12], sets, permute="genes").table["p"].min() < 1e-3
    with pytest.raises(gw.GeneweftError, match="Raw counts"):
        gw.gsea(np.random.default_rng(0).poisson(np.linspace(1, 3, 20), (1000, 20)), CLASSES, sets)


def test_the_p53_study(shared):
    folder = shared / "data/gsea"
    data, sets = (
        gw.read(folder / "P53_collapsed_symbols.gct"),
        gw.read_gene_sets(folder / "c2.curated.old.gmt"),
    )
    table = gw.gsea(data, gw.read_cls(folder / "P53.cls"), sets).table.set_index("term")
    found = {"hsp27Pathway": -0.7783, "p53Pathway": -0.7459, "p53hypoxiaPathway": -0.6794}
    others = {"rasPathway": 0.6031, "P53_UP": -0.5995, "radiation_sensitivity": -0.5674}
    assert len(table) == 308
    assert table.loc[[*found, *others], "es"].round(4).to_dict() == found | others
    assert (table.loc[list(found), "fdr"] < 0.05).all()


def test_fgseas_stored_result(shared):
    folder = shared / "data/gsea/fgsea"
    sets = gw.read_gene_sets(folder / "mouse.reactome.gmt")
    ours = gw.gsea_preranked(gw.read_ranking(folder / "naive.vs.th1.rnk"), sets).table
    theirs = pd.read_csv(folder / "fgsea_res.tsv", sep="\t", dtype={"pathway": str}, index_col="pathway")
    theirs = theirs.loc[sets.info.loc[ours["term"], "description"]].reset_index()
    assert len(ours) == 586
    np.testing.assert_allclose(ours["es"], theirs["ES"], atol=1e-12)
    np.testing.assert_allclose(ours["nes"], theirs["NES"], rtol=0.05)
    # The stored p-values come from plain permutations: those with a count of 0 are only upper bounds.
    error = np.hypot(
        ours["p_error"], np.sqrt((1 - theirs["pval"]) / (1 + theirs["nMoreExtreme"])) / np.log(2)
    )
    gaps = np.log2(ours["p"] / theirs["pval"]) / error
    assert gaps.max() < 4
    assert gaps[theirs["nMoreExtreme"] > 0].min() > -4
    assert 0.8 < gaps[theirs["nMoreExtreme"] > 0].std() < 1.2


@pytest.mark.parametrize(("metric", "power"), [("euclidean", 2), ("manhattan", 1)])
def test_distances_rank_the_nearest_gene_first(study, metric, power):
    data, sets = study
    data, dose = data.mask(np.random.default_rng(1).random(data.shape) < 0.1), np.linspace(-1, 2, 20)
    distances = ((data - dose).abs() ** power).mean(axis=1) ** (1 / power)
    ranking = gw.gsea(data, dose, sets, metric=metric, n_permutations=32).ranking
    np.testing.assert_allclose(ranking[data.index], distances.median() - distances, atol=1e-12)


def test_a_control_comes_second_and_na_is_no_class(study):
    data, sets = study
    result = gw.gsea(data, ["treated"] * 9 + ["Control"] * 9 + ["NA", "?"], sets, n_permutations=32)
    assert result.classes == ("treated", "Control")
    assert result.table["es"][0] > 0


STATES = np.repeat([1.0, 0, 1, 0], [15, 6, 6, 15])


def relabelled(**sheet):
    data = gw.Expression(
        np.random.default_rng(0).normal(size=(50, 42)), range(50), range(42), sample_info=pd.DataFrame(sheet)
    )
    drawn = relabelling_of(data, np.arange(42), STATES, (), ())[0].draw(np.random.default_rng(0))
    assert (drawn != STATES).any()
    return drawn


def test_relabelling_stays_within_batches():
    assert relabelled(batch=np.repeat([1, 2], 21)).reshape(2, 21).sum(axis=1).tolist() == [15, 6]


def test_a_patients_samples_are_relabelled_together():
    drawn = relabelled(patient=np.repeat(range(14), 3)).reshape(14, 3)
    assert sorted(drawn.sum(axis=1)) == [0] * 7 + [3] * 7


def test_pairs_swap_within_themselves():
    sums = relabelled(donor=np.tile(range(21), 2)).reshape(2, 21).sum(axis=0)
    assert np.flatnonzero(sums == 1).tolist() == list(range(6, 15))


def test_a_phenotype_that_is_its_batch_is_called_confounded():
    with pytest.warns(gw.GeneweftWarning, match="confounded with batch"):
        relabelled(batch=STATES)
