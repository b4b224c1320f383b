import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geneweft as gw
from geneweft.model.design import Column, Design
from geneweft.stats.survival import cox, log_rank

GENES = [f"G{row}" for row in range(600)]
BASELINE = np.random.default_rng(0).normal(8, 1.5, (600, 1))


def cohort(sizes, seed):
    truth = np.repeat(np.arange(len(sizes)), sizes) + 1
    values = np.random.default_rng(seed).normal(BASELINE, 1, (600, len(truth)))
    values += 2.5 * (np.arange(600)[:, None] // 60 + 1 == truth)
    return pd.DataFrame(values, GENES, [f"p{seed}_{n:03}" for n in range(len(truth))]), truth.tolist()


@pytest.fixture(scope="module")
def fitted():
    return gw.subtypes(cohort([30, 25, 20], 1)[0])


@pytest.mark.parametrize("sizes", [[10, 10, 10], [0, 0, 1], [0, 20, 0], [2, 1, 0]])
def test_any_mix_of_new_samples_gets_its_subtypes(fitted, sizes):
    data, truth = cohort(sizes, 2)
    assigned = gw.assign_subtypes(fitted, data)
    assert assigned.labels.tolist() == assigned.details["level_1"].tolist() == truth
    assert assigned.details["confidence"].min() > 0.95


def test_another_platform_with_some_of_the_genes_in_any_order(fitted):
    data, truth = cohort([15, 15, 10], 2)
    random = np.random.default_rng(3)
    other = data * random.uniform(0.2, 1, (600, 1)) + random.normal(0, 2, (600, 1))
    assigned = gw.assign_subtypes(fitted, other.rename(index=str.lower).iloc[::-3, ::-1])
    assert assigned.labels[data.columns].tolist() == truth
    assert assigned.presence["verdict"].tolist() == ["present"] * 3


def test_an_unknown_subtype_is_none_of_these_and_a_missing_one_is_not_found(fitted):
    data, truth = cohort([15, 15, 0, 15], 2)
    assigned = gw.assign_subtypes(fitted, data)
    assert assigned.labels.tolist() == [group % 4 for group in truth]
    assert assigned.presence["verdict"].tolist() == ["present", "present", "not found"]


def test_noise_holds_no_subtype_and_a_foreign_sample_fits_none(fitted):
    noise = pd.DataFrame(np.random.default_rng(4).normal(8, 1, (600, 60)), GENES)
    assert set(gw.assign_subtypes(fitted, noise).presence["verdict"]) == {"not found"}
    shuffled = cohort([1], 2)[0].set_axis(GENES[::-1])
    assert "none of the subtypes" in gw.assign_subtypes(fitted, shuffled).findings()[0]


def test_new_samples_get_every_level():
    def nested(seed):
        data, truth = cohort([20, 18, 16, 14, 12], seed)
        data.iloc[300:, :54] += np.random.default_rng(9).normal(0, 3, (300, 1))
        return data, truth

    data, truth = nested(2)
    assigned = gw.assign_subtypes(gw.subtypes(nested(1)[0]), data)
    assert assigned.details["level_1"].tolist() == [1] * 54 + [2] * 26
    assert assigned.details["level_2"].tolist() == truth


def test_saved_subtypes_assign_alike(fitted, tmp_path):
    data = cohort([5, 5, 5], 2)[0]
    loaded = gw.load(fitted.save(tmp_path / "out", figures=[]))
    first, second = (gw.assign_subtypes(groups, data).to_frame() for groups in (fitted, loaded))
    pd.testing.assert_frame_equal(first, second)


def test_what_cannot_be_assigned_is_refused(fitted):
    data = cohort([20], 2)[0]
    with pytest.raises(gw.GeneweftError, match="no subtypes"):
        gw.assign_subtypes(gw.subtypes(data), data)
    with pytest.raises(gw.GeneweftError, match="share 0 genes"):
        gw.assign_subtypes(fitted, data.add_prefix("other", axis=0))


def followed_up(n_patients=80, share_dead=0.7):
    random = np.random.default_rng(0)
    ids = pd.Index([f"s{n:03}" for n in range(n_patients)])
    labels, scores = 1 + np.arange(n_patients) % 2, random.normal(size=(5, n_patients))
    times = random.exponential(np.exp(-scores[0] - labels))
    events = 1.0 * (np.arange(n_patients) < share_dead * n_patients)
    design = Design(ids, (Column("os", "censored_time", "trait", times, events=events),), "cohort")
    return design, gw.Partition(pd.Series(labels, ids)), pd.DataFrame(scores, range(1, 6), ids)


def test_the_table_holds_the_tests_and_their_fdr():
    design, groups, scores = followed_up()
    found, times, events = gw.survival_of(design, groups, scores), design["os"].values, design["os"].events
    table, labels = found.tables()["survival"], groups.labels.to_numpy()
    assert table.columns[:4].tolist() == ["subject", "p", "fdr", "hazard_ratio"]
    assert table["subject"].tolist() == ["subtypes", *"12345"]
    fit = cox(times, events, np.vstack([labels, scores]))
    np.testing.assert_allclose(table["p"], [log_rank(times, events, labels).p, *fit.p[1:]])
    np.testing.assert_allclose(table["hazard_ratio"], np.exp(fit.coefficient))
    np.testing.assert_allclose(table["fdr"], [table["p"][0], *stats.false_discovery_control(fit.p[1:])])
    assert found.highlights()[2].startswith("worse")
    assert list(found.with_modules(groups)[1].highlights()) == [1]
    at_risk = found.charts()[0].panels[0].rows_below
    assert at_risk["label"].tolist() == [
        (times[labels == int(group)] >= x).sum() for group, x, _ in at_risk.values
    ]


def test_each_patient_counts_once():
    design, groups, scores = followed_up()
    twice = np.tile(np.arange(80), 2)
    ids = design.samples.append(design.samples + "b")
    patient = Column("patient", "category", "block", twice.astype(float), tuple(design.samples))
    doubled = Design(ids, (design["os"].take(twice), patient), "cohort")
    found = gw.survival_of(
        doubled,
        gw.Partition(groups.labels.iloc[twice].set_axis(ids)),
        scores[design.samples[twice]].set_axis(ids, axis=1),
    )
    pd.testing.assert_frame_equal(found.table, gw.survival_of(design, groups, scores).table)


@pytest.mark.parametrize("share_dead", [0, 0.1])
def test_too_few_events_are_not_tested(share_dead):
    found = gw.survival_of(*followed_up(share_dead=share_dead))
    assert f"was not tested: it takes 10 events, and has {80 * share_dead:.0f} events" in found.findings()[0]
    assert found.table.empty
    assert not found.charts()
    assert gw.survival_of(Design(found.patients.index)) is None


def study(shared, name, annotated=False):
    folder = shared / "data/studies" / name
    platform = folder / "genes.tsv" if annotated else None
    return gw.study_of(
        gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv", platform=platform)
    )


def test_glioma_subtypes_differ_in_survival_in_a_second_cohort(shared):
    second = study(shared, "glioma_freije")
    assigned = gw.assign_subtypes(gw.subtypes(study(shared, "glioma_phillips")), second)
    assert gw.survival_of(second.design, assigned).p_subtypes < 0.01
    assert set(assigned.presence["verdict"]) == {"present"}


def test_breast_subtypes_follow_er_on_another_platform(shared):
    second = study(shared, "breast_vdx", annotated=True)
    assigned = gw.assign_subtypes(gw.subtypes(study(shared, "breast_nki", annotated=True)), second)
    counts = pd.crosstab(assigned.labels.to_numpy(), second.design["er"].values)
    assert counts.drop(index=0, errors="ignore").max(axis=1).sum() >= 0.75 * 150
    assert stats.chi2_contingency(counts).pvalue < 1e-10


@pytest.mark.parametrize("n_new", [1, 2, 4])
def test_a_module_that_is_off_in_the_new_patients_is_scored(n_new):
    random = np.random.default_rng(0)
    is_off = np.r_[np.arange(30) % 2, np.ones(n_new)]
    logs = random.normal(BASELINE, 0.4, (600, len(is_off))) - 14 * np.outer(np.arange(600) < 60, is_off)
    counts = pd.DataFrame(random.poisson(2**logs), GENES).add_prefix("GSM70")
    result = gw.run(counts.iloc[:, :30])
    scores = gw.project(result, counts.iloc[:, 30:]).eigengenes.values
    assert scores.loc[result.gene_clusters.labels["G0"]].tolist() == pytest.approx([-1] * n_new, abs=0.2)
