import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

import geneweft as gw

NAN = np.nan


def simulated(kind, n_genes=1500, n_samples=8, seed=0):
    random = np.random.default_rng(seed)
    noise = random.normal(0, 0.5, (n_genes, n_samples))
    signal = np.exp2(random.normal(8, 2, (n_genes, 1)) + noise)
    abundance = np.exp2(random.normal(4, 4, (n_genes, 1)) + noise)
    counts = random.poisson(abundance * np.linspace(1, 2, n_samples)).astype(float)
    tpm = counts / random.uniform(1, 5, (n_genes, 1))
    tpm *= 50 * n_genes / tpm.sum(axis=0)
    cells = random.poisson(abundance / 300).astype(float)
    return {
        "counts": counts,
        "filtered counts": counts[counts.min(axis=1) >= 10],
        "estimated counts": counts * np.where(random.random(counts.shape) < 0.5, 1, 0.937),
        "single cells": cells,
        "faint cells": cells[cells.max(axis=1) <= 12],
        "signals": signal,
        "whole signals": (signal + 20).round(),
        "floored signals": signal.clip(100).round(),
        "MAS4": (signal + random.normal(-100, 150, signal.shape)).round(),
        "TPM": tpm,
        "fractions": tpm / tpm.sum(axis=0),
        "proteins": signal * 1e5 * (random.random(signal.shape) > 0.2),
        "ratios": np.exp2(noise),
        "wide ratios": np.exp2(4 * noise),
        "log ratios": noise,
        "log2 signals": np.log2(signal),
        "log10 signals": np.log10(signal),
        "log2 proteins": np.log2(signal) + 20,
        "log2 TPM": np.log2(tpm + 1),
        "log10 TPM": np.log10(tpm[tpm.min(axis=1) > 1] + 1),
        "log cells": np.log1p(cells),
        "methylation": random.beta(0.4, 0.4, signal.shape),
        "z-scores": gw.standardise(signal).values,
        "calls": np.sign(noise.round()),
        "grades": random.choice(4, signal.shape, p=[0.6, 0.2, 0.15, 0.05]).astype(float),
    }[kind]


KINDS = {
    "counts": ["counts", "filtered counts", "estimated counts", "single cells", "faint cells"],
    "intensity": ["signals", "whole signals", "floored signals", "MAS4", "TPM", "fractions", "proteins"],
    "ratio": ["ratios", "wide ratios"],
    "log": [
        *("log ratios", "log2 signals", "log10 signals", "log2 proteins", "log2 TPM", "log10 TPM"),
        *("log cells", "methylation", "z-scores", "calls", "grades"),
    ],
}


@pytest.mark.parametrize("n_samples", [4, 40])
@pytest.mark.parametrize("scale, kind", [(scale, kind) for scale in KINDS for kind in KINDS[scale]])
def test_each_kind_is_recognised_and_its_result_is_left_alone(scale, kind, n_samples):
    values = simulated(kind, n_samples=n_samples)
    assert gw.recognise_scale(values).scale == scale
    ready = gw.prepare(values)
    assert sorted([*ready.genes, *ready.dropped["id"]]) == list(range(len(values)))
    assert np.isnan(ready.values).any() == (kind == "proteins")
    assert_array_equal(gw.prepare(ready.values).values, ready.values)
    assert gw.recognise_scale(gw.most_variable(ready, n_genes=100).values).scale == "log"
    if scale == "log" and kind not in ("log2 TPM", "log cells"):  # these go back to reads
        assert_array_equal(ready.values, values[ready.genes])


@pytest.mark.parametrize("kind", ["signals", "whole signals", "ratios"])
def test_values_and_their_logs_end_the_same(kind):
    values = simulated(kind)
    assert_array_equal(gw.prepare(values).values, gw.prepare(np.log2(values)).values)


@pytest.mark.parametrize(
    "file, scale",
    [
        ("data/rnaseq/airway_rawcounts.csv", "counts"),
        ("data/rnaseq/featureCounts_counts.txt", "counts"),
        ("data/geo/GDS507.soft.gz", "intensity"),
        ("data/golub1999/all_aml_train.gct", "intensity"),
        ("data/formats/genepattern_hc/all_aml_test.preprocessed.gct", "intensity"),
        ("quality/samples/khan-2001.tsv.gz", "intensity"),
        ("quality/samples/ramaswamy-2001.tsv.gz", "intensity"),
        ("data/geo/GSE42872_series_matrix.txt.gz", "log"),
        ("data/eisen1998/figure2.txt", "log"),
        ("data/cho1998/norm_cellcycle_384_17.txt", "log"),
    ],
)
@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")
def test_real_files_need_no_options(shared, file, scale):
    data = gw.read(shared / file)
    ready = gw.prepare(data)
    assert gw.recognise_scale(data).scale == scale
    assert gw.recognise_scale(ready.values).scale == "log"
    assert len(ready.genes) + len(ready.dropped) == len(data.genes) + len(data.dropped)
    if scale == "log":
        assert ready.to_frame().equals(data.to_frame().drop(ready.dropped["id"]))
        assert len(ready.dropped) <= 1


def test_counts_keep_the_markers_of_a_small_group_and_lose_an_empty_library():
    counts = simulated("counts", n_samples=21)
    counts[0], counts[:, 20] = [500, 500, *[0] * 19], 0
    ready = gw.prepare(counts)
    assert 0 in ready.genes
    assert ready.dropped_samples.to_numpy().tolist() == [[20, "no reads"]]


def test_negative_intensities_set_the_floor():
    values = np.array([[-30, 900.0], [-20, 4096], [-10, -20], [400, 800]])
    ready = gw.prepare(values)
    assert_allclose(ready.values, np.log2([[20, 900], [20, 4096], [400, 800]]))
    assert_allclose(gw.prepare(values, floor=512).values[1], [9, 12])


def test_a_dead_row_is_not_averaged_with_a_live_one():
    ids = ["ENSG00000182378.15", "ENSG00000182378.15_PAR_Y", "G", "G"]
    ready = gw.prepare(pd.DataFrame([[1.5, 2.5], [0, 0], [4.5, 6], [0, 0]], index=ids))
    assert ready.to_frame().T.to_dict("list") == {ids[0]: [1.5, 2.5], "G": [4.5, 6]}


def test_the_scale_can_be_overridden_but_known_logs_are_not_logged_again():
    values = simulated("signals")
    assert_array_equal(gw.prepare(values, scale="log").values, values)
    with pytest.warns(gw.GeneweftWarning, match="look like logs"):
        assert gw.prepare([[2.0, 4.0], [8.0, 16.0]], scale="intensity").values.tolist() == [[1, 2], [3, 4]]
    ready = gw.prepare(values, scale="intensity")
    assert_array_equal(gw.prepare(ready, scale="intensity").values, ready.values)


def test_an_option_for_another_scale_is_refused():
    with pytest.raises(gw.GeneweftError, match="for counts, and the values seem to be logs"):
        gw.prepare(simulated("log ratios"), normalise="tmm")


def test_centred_intensities_are_not_logged():
    values = gw.centre(simulated("signals")).values
    with pytest.warns(gw.GeneweftWarning, match="No log fits"):
        assert_array_equal(gw.prepare(values).values, values)


def test_samples_that_nobody_normalised_are_brought_to_one_level():
    even = simulated("signals", n_genes=5000)
    values = even * [1, 1, 1, 1, 1, 1, 1, 5]
    ready = gw.prepare(values)
    assert_allclose(ready.values, np.log2(even), atol=0.05)
    assert_array_equal(gw.prepare(np.log2(values)).values, ready.values)
    assert_array_equal(gw.prepare(ready.values).values, ready.values)
    assert_allclose(gw.prepare(values[::-1, ::-1]).values[::-1, ::-1], ready.values, atol=1e-12)
    assert_array_equal(gw.prepare(gw.prepare(values, normalise="none")).values, np.log2(values))
    assert_array_equal(gw.prepare(np.log2(values), scale="log").values, np.log2(values))
    assert_array_equal(gw.prepare(values[:500]).values, np.log2(values[:500]))
    assert np.ptp(np.median(gw.prepare(values, normalise="quantile").values, axis=0)) < 1e-9


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=14),
        elements=st.sampled_from([NAN, 0, 1, 2, 0.5, -3.5, 40, 900, 1e7, -700]),
    )
)
@pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning", "error::RuntimeWarning")
def test_any_matrix_is_accounted_for_or_refused(values):
    try:
        ready = gw.prepare(values)
    except gw.GeneweftError:
        return
    assert len(ready.genes) + len(ready.dropped) == len(values)
