"""What is a sample and what is the identifier, in real counts with all kinds of other columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind

import geneweft as gw
from geneweft.runtime.errors import GeneweftError

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["ctl_1", "ctl_2", "ctl_3", "dex_1", "dex_2", "dex_3"]


@pytest.fixture(scope="module")
def counts(shared):
    table = pd.read_csv(shared / "data/rnaseq/airway_rawcounts.csv", index_col=0, nrows=600)
    return table.iloc[:, [0, 2, 4, 1, 3, 5]].set_axis(NAMES, axis=1).rename_axis("gene")


@pytest.fixture
def reread(saved):
    return lambda frame, index=True, **options: gw.read(saved(frame.to_csv(index=index)), **options)


FORMS = {
    "counts": lambda counts: counts,
    "expressed": lambda counts: counts[counts.min(axis=1) > 0],
    "per million": lambda counts: (1e6 * counts / counts.sum()).round(2),
    "logs": lambda counts: np.log2(counts + 1).round(3),
    "ratios": lambda counts: np.log2(counts + 1).sub(np.log2(counts + 1).mean(axis=1), axis=0).round(3),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("at", [0, 3, 6])
def test_numeric_annotation_under_any_name(counts, reread, form, at):
    clean, random = FORMS[form](counts), np.random.default_rng(0)
    frame, n = clean.copy(), len(clean)
    frame.insert(at, "pctGC", random.normal(45, 6, n).round(1))
    frame.insert(at, "n_exons", random.poisson(8, n) + 1)
    frame.insert(at, "tx_bp", random.lognormal(7.7, 0.7, n).round())
    assert reread(frame).samples.tolist() == NAMES


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "order",
    [
        [*NAMES, "treated", "control"],
        ["control", "treated", "overall", *NAMES],
        [*NAMES[:3], "control", *NAMES[3:], "treated"],
        ["ctl_1", "dex_1", "ctl_2", "dex_2", "ctl_3", "dex_3", "control", "treated"],
    ],
)
def test_group_means_under_any_name(counts, reread, form, order):
    clean = FORMS[form](counts)
    means = {"control": clean[NAMES[:3]], "treated": clean[NAMES[3:]], "overall": clean}
    frame = clean.assign(**{name: part.mean(axis=1).round(3) for name, part in means.items()})
    assert sorted(reread(frame[order]).samples) == NAMES


@pytest.mark.parametrize("name", ["{}_FPKM", "{}.1", "{}", "n{}"])
@pytest.mark.parametrize("is_interleaved", [False, True])
@pytest.mark.parametrize("is_logged", [False, True])
def test_of_the_same_samples_in_two_units_the_counts_are_taken(
    counts, reread, name, is_interleaved, is_logged
):
    fpkm = (1e7 * counts / counts.sum()).div(np.random.default_rng(0).lognormal(1, 0.7, 600), axis=0)
    other = (np.log2(fpkm + 1) if is_logged else fpkm).round(3).rename(columns=name.format)
    frame = pd.concat([other, counts], axis=1)
    data = reread(frame.iloc[:, np.arange(12).reshape(2, 6).T.ravel()] if is_interleaved else frame)
    assert (data.samples.tolist(), data.gene_info.shape[1]) == (NAMES, 0)
    assert_array_equal(data.values, counts)


def test_two_units_without_counts_are_refused(counts, reread):
    per_million = FORMS["per million"](counts)
    with pytest.raises(GeneweftError, match=r"same 6 samples in 2 units, as in ctl_1, ctl_1\.x"):
        reread(pd.concat([per_million, (per_million * np.arange(2.5, 8)).add_suffix(".x")], axis=1))


@pytest.mark.parametrize("study", ["seqc", "pancreas_moffitt", "lcl_three_studies", "wgcna_liver_female"])
def test_every_real_sample_stays_whatever_its_name(shared, reread, study):
    table = pd.read_table(shared / f"data/studies/{study}/expression.tsv.gz", index_col=0, nrows=500)
    random = np.random.default_rng(0)
    for n_samples in (3, 4, 6, 12, 30):
        chosen = table.iloc[:, np.sort(random.choice(table.shape[1], n_samples, replace=False))]
        names = ["".join(random.choice(list("bcfhjkw"), 8)) for _ in range(n_samples)]
        assert reread(chosen.set_axis(names, axis=1)).samples.tolist() == names


@pytest.mark.parametrize("fate", ["shallow", "scrambled", "empty"])
def test_a_failed_library_stays_for_the_checks_to_name(counts, reread, fate):
    random = np.random.default_rng(0)
    failed = {
        "shallow": random.binomial(counts["dex_3"], 1e-4),
        "scrambled": random.permutation(counts["dex_3"]),
        "empty": 0,
    }
    assert reread(counts.assign(liver=failed[fate])).samples[-1] == "liver"


@pytest.mark.parametrize(
    "leading",
    [
        lambda n: {
            "#chr": [f"chr{1 + row % 22}" for row in range(n)],
            "start": range(n),
            "end": range(1, n + 1),
        },
        lambda n: {"Chromosome": np.arange(n) % 22 + 1},
        lambda n: {"contig": [f"chr{1 + row % 22}" for row in range(n)]},
        lambda n: {"kind": ["coding", "lncRNA"] * (n // 2)},
        lambda n: {"": np.random.default_rng(0).permutation(3 * n)[:n] + 1},
        lambda n: {"No.": range(1, n + 1)},
        lambda n: {"Length": np.random.default_rng(0).integers(200, 9000, n)},
    ],
)
def test_the_identifiers_are_found_behind_places_and_row_numbers(counts, reread, leading):
    data = reread(pd.concat([pd.DataFrame(leading(600)), counts.reset_index()], axis=1), index=False)
    assert (data.genes.tolist(), data.samples.tolist()) == (counts.index.tolist(), NAMES)


def test_places_without_names_are_not_merged_by_chromosome(saved):
    data = gw.read(saved("chr,start,end,a,b\nchr1,5,9,1.5,2\nchr1,20,30,3,4.5\n"))
    assert data.genes.tolist() == ["chr1:5-9", "chr1:20-30"]


@pytest.mark.parametrize("form", ["counts", "logs", "ratios"])
def test_samples_in_rows_are_turned(counts, reread, saved, form):
    clean = FORMS[form](counts)
    turned = clean.T.rename_axis("sample").assign(tissue=list("xxxyyy"))
    data = reread(turned)
    assert_allclose(data.values, clean)
    assert (data.sample_info["tissue"].tolist(), "turned" in data.notes[1]) == (list("xxxyyy"), True)
    assert reread(turned, transpose=False).shape == reread(turned, transpose=True).T.shape == (6, 600)
    gw.write(clean.T, path := saved("", "meant.tsv"))
    assert gw.read(path).shape == (6, 600)


def test_unknown_names_are_turned_by_the_levels_but_a_panel_of_many_samples_is_not(counts, reread):
    nameless = counts.set_axis([f"f{row}" for row in range(600)]).rename_axis(None)
    assert reread(nameless.T).shape == (600, 6)
    random = np.random.default_rng(0)
    panel = random.poisson(np.outer(random.lognormal(5, 1.5, 20), random.lognormal(0, 0.7, 400)))
    assert reread(pd.DataFrame(panel).add_prefix("f", axis=0).add_prefix("s")).shape == (20, 400)


@pytest.mark.parametrize(
    ("file", "shape", "first"),
    [
        ("novogene_human_deg.xls.gz", (3000, 12), "ENSG00000000003"),
        ("odd_annot.csv.gz", (6000, 6), "ENSG00000205089"),
        ("gtex.normalized_expression.bed.gz", (3000, 12), "ENSG00000000003.17"),
        ("transposed.csv.gz", (3000, 6), "ENSG00000205089"),
    ],
)
def test_tables_as_providers_deliver_them(shared, file, shape, first):
    data = gw.read(shared / "data/faults" / file)
    assert (data.shape, data.genes[0]) == (shape, first)


@pytest.mark.parametrize("at", [0, 2, 5])
@pytest.mark.parametrize(
    "names",
    [["liver", "lung", "skin", "heart", "gut", "brain"], ["WT_a", "WT_b", "old WT", "KO", "KO_b", "KO_c"]],
)
def test_an_array_of_mere_background_stays_a_sample(counts, reread, names, at):
    frame = (counts + 5.5).set_axis(names, axis=1)
    frame[names[at]] = np.random.default_rng(0).lognormal(3, 0.3, 600).round(1)
    assert reread(frame).samples.tolist() == names


@pytest.mark.parametrize("name", ["total", "stat", "GI", "P1_ID", "SUM-159", "median lobe", "30 min"])
def test_a_sample_that_is_named_like_annotation_stays(counts, reread, name):
    assert reread(counts.rename(columns={"ctl_1": name})).samples.tolist() == [name, *NAMES[1:]]


@pytest.mark.parametrize("form", ["counts", "logs", "ratios"])
@pytest.mark.parametrize("statistic", ["sum", "median", "min", "max", "std", "sem", "var"])
def test_statistics_of_the_samples_are_none(counts, reread, form, statistic):
    clean = FORMS[form](counts)
    parts = {f"ctl_{statistic}": clean[NAMES[:3]], f"dex {statistic}": clean[NAMES[3:]]}
    parts |= {} if form == "ratios" else {f"all.{statistic}": clean}
    frame = clean.assign(**{name: part.agg(statistic, axis=1).round(3) for name, part in parts.items()})
    assert reread(frame).samples.tolist() == NAMES


def test_a_total_of_some_samples_is_still_known_by_its_name(counts, reread):
    assert reread(counts.assign(total=counts.sum(axis=1) + counts["ctl_1"])).samples.tolist() == NAMES


def test_an_odd_column_does_not_hide_the_units(counts, reread):
    score = (counts.mean(axis=1) * np.random.default_rng(0).lognormal(0, 0.2, 600)).rename("score")
    frame = pd.concat(
        [counts.add_suffix("_count"), FORMS["per million"](counts).add_suffix("_TPM"), score], axis=1
    )
    assert_array_equal(reread(frame).values, counts)


@pytest.mark.parametrize(
    ("wanted", "other"), [("MaxLFQ Intensity", "Spectral Count"), ("Quantity", "NrOfPrecursorsIdentified")]
)
def test_of_a_protein_s_measures_the_quantity_is_proposed(counts, reread, wanted, other):
    frame = pd.concat(
        [(counts // 50).add_suffix(f" {other}"), (counts * 1.5).add_suffix(f" {wanted}")], axis=1
    )
    with pytest.raises(GeneweftError, match=rf"'\*{wanted}\*'"):
        reread(frame)


@pytest.mark.parametrize(
    "leading",
    [
        {"start": np.arange(50) * 5000, "end": np.arange(50) * 5000 + 900},
        {"Code Class": ["Endogenous"] * 36 + ["Positive"] * 6 + ["Negative"] * 8},
        {"Row": np.arange(50) + 2},
        {"No": np.arange(50) * 7 + 3},
    ],
)
def test_the_identifiers_of_a_short_table_are_found(counts, reread, leading):
    data = reread(pd.concat([pd.DataFrame(leading), counts[:50].reset_index()], axis=1), index=False)
    assert (data.genes.tolist(), data.samples.tolist()) == (counts.index[:50].tolist(), NAMES)


def test_a_bed_file_s_empty_score_is_no_sample(counts, reread):
    places = {"chrom": "chr1", "start": range(600), "end": range(5, 605), "name": counts.index}
    frame = pd.DataFrame({**places, "score": 0, "strand": "+"}).join(counts.reset_index(drop=True))
    assert reread(frame, index=False).samples.tolist() == NAMES


def test_a_row_for_each_value_is_refused_whatever_else_it_has(counts, reread):
    with pytest.raises(GeneweftError, match="row for each value, by gene and variable"):
        reread(counts.reset_index().melt("gene").assign(hours=np.repeat([0, 1.5, 3] * 2, 600)), index=False)


@pytest.mark.parametrize("form", ["logs", "ratios"])
@pytest.mark.parametrize("n_genes", [5, 600])
def test_knockouts_that_are_named_after_genes_are_not_turned(counts, reread, form, n_genes):
    knockouts = ["RPL3", "SLC2A1", "CDK4", "MCM2", "EIF4E", "ATP5A"]
    frame = FORMS[form](counts)[:n_genes].set_axis(knockouts, axis=1).reset_index(drop=True)
    assert reread(frame.add_prefix("b", axis=0).rename_axis("gene")).samples.tolist() == knockouts


@pytest.mark.parametrize(
    ("genes", "level"),
    [(["ISG15", "MX1", "OAS1", "RSAD2"], 8), (["b1", "b2", "b3", "b4"], 0), (["ENSG00000187608", "q1"], 8)],
)
def test_a_few_genes_that_rise_together_are_not_turned(reread, genes, level):
    random = np.random.default_rng(0)
    values = level + random.normal(0, 2, 400) + random.normal(0, 0.3, (len(genes), 400))
    assert reread(pd.DataFrame(values, genes).add_prefix("m")).genes.tolist() == genes


@pytest.mark.parametrize("form", ["counts", "per million", "logs"])
@pytest.mark.parametrize(
    "names", [["SD", *NAMES[1:]], [*NAMES[:3], "average_1", "average_2", "average_3"], [*NAMES[:5], "Mean"]]
)
def test_samples_that_are_named_like_summaries_stay(counts, reread, form, names):
    assert reread(FORMS[form](counts).set_axis(names, axis=1)).samples.tolist() == names


@pytest.mark.parametrize("form", ["counts", "per million", "logs"])
def test_summaries_of_the_samples_as_otherwise_scaled_are_no_samples(counts, reread, form):
    clean = FORMS[form](counts)
    scaled = clean * [1.1, 0.9, 1, 0.8, 1.2, 1]
    made = {"mean_dex": scaled[NAMES[3:]].mean(axis=1), "SD": scaled.std(axis=1), "avg": scaled.mean(axis=1)}
    assert reread(clean.assign(**made).round(3 * (form != "counts"))).samples.tolist() == NAMES


def test_mirdeep2_s_totals_and_normalised_block_are_no_samples(counts, reread):
    leading = {"read_count": counts.sum(axis=1), "precursor": counts.index + "p", "total": counts.sum(axis=1)}
    frame = pd.concat(
        [pd.DataFrame(leading), counts, FORMS["per million"](counts).add_suffix("(norm)")], axis=1
    )
    assert_array_equal(reread(frame.rename_axis("#miRNA")).values, counts)


@pytest.mark.parametrize("form", ["expressed", "logs", "ratios"])
def test_a_test_s_statistics_are_no_samples_but_t_and_b_cells_are(counts, reread, form):
    clean = FORMS[form](counts[counts.min(axis=1) > 20])
    t, p = ttest_ind(clean[NAMES[3:]], clean[NAMES[:3]], axis=1)
    tested = clean.assign(t=t, F=t**2, **{"P.Value": p, "B": -np.log(p) - 4})
    assert reread(tested).samples.tolist() == NAMES
    cells = ["T", "B", "NK", "F", "mono", "DC"]
    assert reread(clean.set_axis(cells, axis=1).assign(pvalue=p)).samples.tolist() == cells


@pytest.mark.parametrize("form", ["counts", "logs"])
@pytest.mark.parametrize("prefix", ["", "Gm"])
def test_in_a_turned_table_the_samples_measures_are_no_genes(counts, reread, form, prefix):
    genes = FORMS[form](counts).rename(lambda name: prefix + name[-6:] if prefix else name).T
    first = pd.DataFrame({"RIN": np.linspace(7, 9.5, 6), "BMI": range(20, 26)}, NAMES)
    data = reread(pd.concat([first, genes], axis=1).assign(age=range(40, 46)).rename_axis("sample"))
    assert (data.genes.tolist(), data.sample_info.columns.tolist()) == (list(genes), ["RIN", "BMI", "age"])


def test_many_samples_of_any_name_are_turned_and_ratios_that_cannot_be_judged_get_a_warning(reread):
    random, names = np.random.default_rng(0), [f"{letter}x" for letter in "abcdefghijklmn"]
    ratios = pd.DataFrame(random.normal(size=(14, 1200)), names).add_prefix("q")
    assert reread(ratios + random.uniform(2, 14, 1200)).samples.tolist() == names
    with pytest.warns(match="if they are samples, give `transpose`"):
        assert reread(ratios).genes.tolist() == names
