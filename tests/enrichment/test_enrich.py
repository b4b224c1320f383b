import contextlib
import gzip
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.cluster import hierarchy

import geneweft as gw
from geneweft import example
from geneweft.enrichment.tango import best_random_log_p, tango_p
from geneweft.model.gene_sets import as_gene_sets
from geneweft.runtime.seeds import random_stream
from geneweft.stats.hypergeometric import log_upper_tail

TERM, CLUSTER, P = [1, 2, 3, 4, 5], [1, 2, 3, 6], 31 / 969


@pytest.fixture(scope="module")
def study():
    """300 genes, 60 terms, and six clusters of which the first is much like term 0."""
    rng = np.random.default_rng(0)
    genes = [f"g{i}" for i in range(300)]
    sets = {f"t{i}": list(rng.choice(genes, rng.integers(3, 80), replace=False)) for i in range(60)}
    labels = pd.Series(rng.integers(0, 7, 300), genes)
    labels[sets["t0"][:-5]] = 1
    return labels, sets


def test_the_background_is_what_was_measured():
    for sets in ({"T": TERM}, {"T": TERM, "U": range(11, 16)}, {"T": [*TERM, 99, 100]}):
        row = gw.enrich(CLUSTER, sets, background=range(1, 21)).table.iloc[0]
        assert (row["p"], row["odds_ratio"], row["fold"], row["genes"]) == (pytest.approx(P), 21, 3, "1;2;3")


def test_unassigned_genes_stay_in_the_background():
    labels = pd.Series([int(gene in CLUSTER) for gene in range(1, 21)], range(1, 21))
    assert gw.enrich(labels, {"T": TERM}).table["p"].tolist() == [pytest.approx(P)]


def test_both_rules_for_unannotated_genes_are_stated():
    sets = {"T": TERM, "U": [6, 7, 8]}
    everything = gw.enrich(CLUSTER, sets, background=range(1, 21))
    annotated = gw.enrich(CLUSTER, sets, background=range(1, 21), annotated_only=True)
    assert (everything.table["p"][0], annotated.table["p"][0]) == pytest.approx((P, 0.5))
    assert "all 20 genes; 8 of them are in some set" in everything.notes[1]
    assert "the 8 genes that are in some set, of 20" in annotated.notes[1]


def test_a_list_needs_a_background_that_holds_it():
    with pytest.raises(gw.GeneweftError, match="needs a background"):
        gw.enrich(CLUSTER, {"T": TERM})
    with pytest.raises(gw.GeneweftError, match="All genes are in one cluster"):
        gw.enrich({"up": CLUSTER}, {"T": TERM})
    with pytest.raises(gw.GeneweftError, match="not in the background"):
        gw.enrich([30, 31, 1], {"T": TERM}, background=range(1, 21))
    with pytest.warns(gw.GeneweftWarning, match="background lacks: 30"):
        table = gw.enrich([*CLUSTER, 30], {"T": TERM}, background=range(1, 21)).table
    assert table["p"][0] == pytest.approx(P)


def test_a_list_may_use_other_names_than_its_background(obo, gaf):
    sets = gw.read_go(obo, gaf(*[(f"G{n}", 5) for n in TERM]))
    background = [f"ID_G{n}" for n in range(1, 21)]
    table = gw.enrich(["G1", "g2", "ID_G3", "id_g6"], sets, background=background).table
    assert table["p"][0] == pytest.approx(P)


def test_a_gene_with_many_probes_counts_once():
    symbols = [f"G{n}" for n in [*range(1, 21), 1, 1, 1, 6, 4, 4]]
    data = pd.DataFrame({"symbol": symbols, "value": 1.0}, [f"p{n}" for n in range(26)])
    labels = pd.Series([int(n in CLUSTER) for n in range(1, 21)] + [1, 2, 0, 1, 2, 2], data.index)
    result = gw.enrich(labels, {"T": [f"G{n}" for n in TERM]}, background=data)
    assert (result.n_background, result.table["p"][0]) == (20, pytest.approx(P))
    assert result.table["genes"].tolist() == ["G1;G2;G3", "G4"]


def test_p_values_and_corrections_agree_with_scipy(study):
    labels, sets = study
    pairs = pd.MultiIndex.from_product([range(1, 7), sets])
    p = [
        stats.hypergeom.sf((labels[sets[t]] == c).sum() - 1, 300, len(sets[t]), (labels == c).sum())
        for c, t in pairs
    ]
    expected = pd.DataFrame({"p": p, "fdr": stats.false_discovery_control(p)}, pairs)
    expected["p_bonferroni"] = np.minimum(1, 360 * expected["p"])
    table = gw.enrich(labels, sets).table.set_index(["cluster", "term"])
    np.testing.assert_allclose(table[expected.columns], expected.loc[table.index], rtol=1e-9)
    assert (expected.drop(table.index)["p"] == 1).all()


def test_a_shorter_table_keeps_the_best_rows_unchanged(study):
    whole, short = (gw.enrich(*study, max_rows=n).table for n in (None, 20))
    pd.testing.assert_frame_equal(short, whole[whole["p"] <= short["p"].max()].reset_index(drop=True))
    assert 15 < len(short) <= 20


def drawn_from(genes, chances):
    """A gene for each chance, without replacement. The first of those left fills the gap."""
    left, drawn = list(genes), []
    for chance in chances:
        drawn.append(left[pick := int(chance * len(left))])
        left[pick] = left[0]
        del left[0]
    return drawn


@pytest.mark.parametrize("sizes", [[40, 10, 25], [2] * 50, [1]])
def test_tango_finds_the_same_minima_as_brute_force(sizes):
    terms = np.random.default_rng(1).random((700, 120)) < np.linspace(0.03, 0.4, 700)[:, None]
    terms[:, 0], terms[:, 1] = True, False
    labels, sizes = np.repeat(np.arange(len(sizes)), np.sort(sizes)), np.sort(sizes)
    expected = []
    for draw in range(30):
        dealt = drawn_from(range(120), random_stream(5, draw).random(len(labels)))
        overlaps = terms[:, dealt].astype(int) @ (labels[:, None] == np.arange(len(sizes)))
        expected.append(log_upper_tail(overlaps, 120, terms.sum(axis=1)[:, None], sizes).min())
    best = best_random_log_p(sparse.csr_array(terms), np.zeros(120, np.int8), sizes[:, None], 30, 5)
    np.testing.assert_allclose(best, np.sort(expected))


def test_draws_within_bands_find_the_same_minima_as_brute_force():
    bands = np.repeat(np.arange(3, dtype=np.int8), 40)
    terms = np.random.default_rng(1).random((700, 120)) < np.outer(np.linspace(0.02, 0.2, 700), bands + 1)
    terms, counts = terms[terms.any(axis=1)], np.array([[8, 2, 0], [1, 4, 20]])
    expected_overlaps = terms @ counts.T[bands] / 40
    sizes = terms.sum(axis=1)[:, None], counts.sum(axis=1)
    among = np.rint(sizes[0] * sizes[1] / np.where(expected_overlaps > 0, expected_overlaps, 1e-3))
    turn_bands, expected = np.repeat([0, 1, 2, 0, 1, 2], counts.ravel()), []
    for draw in range(8):
        chances, labels = random_stream(5, draw).random(counts.sum()), np.full(120, -1)
        for band in range(3):
            dealt = drawn_from(np.flatnonzero(bands == band), chances[turn_bands == band])
            labels[dealt] = np.repeat([0, 1], counts[:, band])
        overlaps = terms.astype(int) @ (labels[:, None] == np.arange(2))
        expected.append(stats.hypergeom.logsf(overlaps - 1, among, *sizes).min())
    best = best_random_log_p(sparse.csr_array(terms), bands, counts, 8, 5)
    np.testing.assert_allclose(best, np.sort(expected), rtol=2e-2)


@pytest.fixture(scope="module")
def graded():
    """3,000 genes of rising expression, and 80 terms that favour the well expressed ones."""
    rng, genes = np.random.default_rng(0), np.array([f"g{i}" for i in range(3000)])
    levels = np.linspace(0, 12, 3000)
    sets = {
        f"t{i}": rng.choice(genes, 20 + 5 * i, replace=False, p=levels**2 / (levels**2).sum())
        for i in range(80)
    }
    return pd.DataFrame(levels[:, None] + rng.normal(0, 0.2, (3000, 4)), genes), sets


def test_well_expressed_genes_are_not_enriched_for_being_so(graded):
    data, sets = graded
    lists = [np.random.default_rng(seed).choice(data.index[1900:], 200, replace=False) for seed in range(20)]
    found = [len(gw.enrich(genes, sets, background=data, n_draws=199).significant) for genes in lists]
    assert np.count_nonzero(found) <= 3
    for blind in ({"background": data, "by_expression": False}, {"background": data.index}):
        assert len(gw.enrich(lists[0], sets, **blind).significant) > 20


def test_a_true_term_stands_out_among_well_expressed_genes(graded):
    data, sets = graded
    result = gw.enrich([*sets["t4"][:20], *data.index[2000::7]], sets, background=data)
    assert result.significant["term"].tolist() == ["t4"]
    assert result.n_background == 3000
    counts = np.rint(2**data)
    assert gw.enrich(sets["t4"], {"t4": sets["t4"]}, background=counts).n_background == 3000


def test_the_means_of_log_ratios_are_no_levels_of_expression(graded):
    data, sets = graded
    ratios = (data - 6) / 4
    for background in (ratios, 2**ratios * np.exp(np.random.default_rng(0).normal(0, 0.2, ratios.shape))):
        assert not gw.enrich(sets["t4"], sets, background=background).parameters["by_expression"]


def test_a_table_of_tests_gives_only_its_column_of_levels(graded):
    data, sets = graded
    tests = pd.DataFrame({"t": 50.0 * data.index.isin(sets["t4"]), "P.Value": 0.5}, data.index)
    assert not gw.enrich(sets["t4"], sets, background=tests).parameters["by_expression"]
    tables = [
        gw.enrich(sets["t4"], sets, background=one).table
        for one in (tests.assign(AveExpr=data.mean(axis=1)), data)
    ]
    pd.testing.assert_frame_equal(*tables)


def test_airways_better_expressed_half_has_no_terms_by_chance(shared):
    folder = shared / "data"
    data = gw.prepare(gw.read(folder / "rnaseq/airway_rawcounts.csv"))
    sets = gw.read_annotation(
        gene_sets=folder / "gsea/c2.curated.old.gmt", id_map=folder / "rnaseq/human_ids.tsv.gz"
    )
    means = data.to_frame().mean(axis=1)
    drawn = means[means > means.median()].sample(1500, random_state=0).index
    labels = pd.Series(np.arange(1500) % 5 + 1, drawn)
    assert gw.enrich(labels, sets, background=data).significant.empty
    assert len(gw.enrich(labels, sets, background=data, by_expression=False).significant)


def test_tango_calls_one_random_clustering_in_twenty():
    genes = gw.read(example.EXPRESSION).genes
    terms = gw.read_go(example.ONTOLOGY, example.ANNOTATIONS).match(genes).membership
    terms = terms[np.flatnonzero(terms.sum(axis=1) >= 3)].astype(np.int32)
    sizes, rng = np.array([200, 100, 50, 20]), np.random.default_rng(0)
    members = np.repeat(np.eye(5, 4, dtype=np.int32), [*sizes, 430], axis=0)
    by_size = log_upper_tail(np.arange(201)[:, None, None], 800, np.arange(801)[:, None], sizes)
    term_sizes = terms.sum(axis=1)[:, None]
    best = np.array(
        [by_size[terms @ rng.permutation(members), term_sizes, range(4)].min() for _ in range(1500)]
    )
    assert (
        0.035
        < np.mean(
            tango_p(best, best_random_log_p(terms, np.zeros(800, np.int8), sizes[:, None], 4000, 0)) <= 0.05
        )
        < 0.065
    )


def test_redundant_terms_fold_and_independent_ones_stay():
    sets = {"a": range(30), "like a": range(33), "within a": range(15), "b": range(100, 120)}
    sets["a and b"] = [*range(30), *range(100, 120), *range(300, 650)]
    table = gw.enrich([*range(28), *range(100, 118)], sets, background=range(1000)).table.set_index("term")
    assert table["folded_into"].to_dict() == {
        "a": "",
        "like a": "a",
        "within a": "a",
        "b": "",
        "a and b": "a",
    }
    assert table.index[table["telling"]].tolist() == ["a", "b"]


def test_each_planted_cluster_keeps_its_number():
    labels = pd.Series(np.repeat(np.arange(1, 13), 10))
    telling = gw.enrich(labels, {f"t{n}": labels.index[labels == n] for n in range(12, 0, -1)}).telling
    assert telling[["cluster", "term"]].to_numpy().tolist() == [[n, f"t{n}"] for n in range(1, 13)]


def test_order_and_threads_change_nothing(study):
    labels, sets = study
    with gw.workers(threads=1):
        first = gw.enrich(labels, sets, seed=3).table
    with gw.workers(threads=3):
        second = gw.enrich(labels[::-1], {term: sets[term][::-1] for term in reversed(sets)}, seed=3).table
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_size": 200}, "No gene set has"), ({"n_draws": 10}, "from 19"), ({"alpha": 5}, "between 0 and 1")],
)
def test_bad_options_are_refused(study, options, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.enrich(*study, **options)


def test_counts_and_p_values_agree_with_goatools(tmp_path):
    from goatools.anno.gaf_reader import GafReader
    from goatools.go_enrichment import GOEnrichmentStudy
    from goatools.obo_parser import GODag

    for packed in (example.ONTOLOGY, example.ANNOTATIONS):
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    sets = gw.read_go(example.ONTOLOGY, example.ANNOTATIONS)
    with contextlib.redirect_stdout(io.StringIO()):
        graph = GODag(str(tmp_path / "go-basic.obo"), optional_attrs={"relationship"})
        annotations = GafReader(str(tmp_path / "sgd.gaf")).get_id2gos_nss()
        genes = sorted(annotations)
        study = GOEnrichmentStudy(
            genes,
            annotations,
            graph,
            relationships={"part_of"},
            alternative="greater",
            methods=["bonferroni"],
        )
        study.pval_obj.calc_pvalue = lambda k, n, marked, population: stats.hypergeom.sf(
            k - 1, population, marked, n
        )
        rows = study.run_study(genes[:40])
    theirs = {
        row.GO: (row.study_count, row.pop_count, row.p_uncorrected)
        for row in rows
        if row.study_count and row.depth
    }
    ours = gw.enrich(genes[:40], sets, background=genes, min_size=1).table.set_index("term")
    assert set(ours.index) == set(theirs)
    np.testing.assert_allclose(
        ours[["overlap", "term_size", "p"]], [theirs[term] for term in ours.index], rtol=1e-9
    )


def test_eisens_clusters_get_the_expected_terms(shared, yeast_go):
    data = gw.read(shared / "data/eisen1998/figure2.txt")
    tree = hierarchy.linkage(np.nan_to_num(data.values), "average", "correlation")
    labels = pd.Series(hierarchy.fcluster(tree, 0.35, "distance"), data.genes)
    result = gw.enrich(labels, yeast_go)
    best = result.telling.groupby("cluster")["name"].first()
    assert result.match.matched.sum() >= 2450
    ribosomal, proteasomal, histone = labels[["YLR075W", "YGL011C", "YBR009C"]]
    assert best[ribosomal] in ("cytosolic ribosome", "cytoplasmic translation")
    assert (best[proteasomal], best[histone]) == ("proteasome complex", "nucleosome")


def test_airway_is_enriched_through_a_table_of_identifiers(shared):
    folder = shared / "data"
    data = gw.prepare(gw.read(folder / "rnaseq/airway_rawcounts.csv")).to_frame()
    change = data.iloc[:, 1::2].mean(axis=1) - data.iloc[:, ::2].mean(axis=1)
    sets = gw.read_annotation(
        gene_sets=folder / "gsea/h.all.v7.0.symbols.gmt", id_map=folder / "rnaseq/human_ids.tsv.gz"
    )
    result = gw.enrich(change.nlargest(500).index, sets, background=data)
    assert "HALLMARK_TNFA_SIGNALING_VIA_NFKB" in result.telling["term"].tolist()
    assert result.table["genes"][0].startswith("ENSG")


def test_a_component_speaks_for_a_function_that_fits_hardly_better():
    sets = as_gene_sets({"dimerization": range(9), "nucleosome": [*range(8), 50, 51]})
    sets = replace(sets, info=sets.info.assign(aspect=["function", "component"]))
    table = gw.enrich(range(8), sets, background=range(800), alpha=0.001).table
    assert table[["term", "folded_into"]].to_numpy().tolist() == [
        ["dimerization", "nucleosome"],
        ["nucleosome", ""],
    ]
