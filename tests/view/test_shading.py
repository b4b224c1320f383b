from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from geneweft.model.expression import as_expression
from geneweft.view.findings import Findings
from geneweft.view.scene import scene_of
from geneweft.view.shading import shading_of

NOISE = np.random.default_rng(0).normal(size=(40, 6))
COUNTS = np.floor(2 ** (3 + 2 * NOISE))


def centred(values):
    return values - values.mean(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("values", "scale", "caption", "expected"),
    [
        (NOISE, "log", "log ratio", NOISE),
        (2**NOISE, "ratio", "log2 ratio", NOISE),
        (NOISE + 8, "log", "log expression, centred by row", centred(NOISE)),
        (2 ** (NOISE + 8), "intensity", "log2 intensity, centred by row", centred(NOISE)),
        (COUNTS, "counts", "log2(count + 1), centred by row", centred(np.log2(COUNTS + 1))),
        (900 * NOISE, "unknown", "expression, z-score by row", zscore(NOISE, axis=1, ddof=1)),
    ],
)
def test_the_caption_says_what_is_shown(values, scale, caption, expected):
    shading = shading_of(Findings(replace(as_expression(values), scale=scale)))
    assert shading.caption == caption
    assert np.allclose(shading.rows(slice(None)), expected)


def test_flat_and_empty_rows_show_no_pattern():
    rows = np.array([[0.1, 0.1, 0.1], [0, 0, 0], [np.nan] * 3])
    shown = shading_of(Findings(as_expression(rows)), "z_scores").rows(slice(None))
    assert np.allclose(shown, [[0] * 3, [0] * 3, [np.nan] * 3], equal_nan=True)


def test_pooled_rows_are_the_means_of_the_values_present():
    random = np.random.default_rng(0)
    values = np.where(random.random((3000, 200)) < 0.6, np.nan, random.normal(size=(3000, 200)))
    order, starts = random.permutation(3000), np.arange(0, 3000, 7)
    expected = pd.DataFrame(values[order]).groupby(np.arange(3000) // 7).mean()
    assert np.allclose(
        shading_of(Findings(as_expression(values))).pooled(order, starts), expected, equal_nan=True
    )


def test_tracks_come_from_the_columns_that_group_or_measure_samples():
    sheet = pd.DataFrame(
        {
            "file": list("abcdef"),
            "site": ["x"] * 6,
            "dose": ["10", "2", "2", "", "10", "NA"],
            "age": [30, 41, 52, 63, 74, np.nan],
        }
    )
    dose, age = scene_of(Findings(replace(as_expression(NOISE), sample_info=sheet))).samples.tracks
    assert (dose.levels, dose.codes.tolist()) == (["", "2", "10"], [2, 1, 1, 0, 2, 0])
    assert (age.kind, age.levels[age.codes[4]], age.codes[-1]) == ("quantity", "74", 0)


def test_time_courses_are_listed_in_the_order_of_their_columns():
    names = ["spo 0", "spo 5", "spo 10", "wild type", "Elu 0", "Elu 30", "Elu 60"]
    (track,) = scene_of(Findings(as_expression(pd.DataFrame(np.eye(7), columns=names)))).samples.tracks
    assert (track.levels, track.codes.tolist()) == (["", "spo", "Elu", "other"], [1, 1, 1, 3, 2, 2, 2])


def test_any_kind_of_annotation_can_come_with_the_data():
    about = pd.DataFrame({"go": [["a"], ["b"]] * 2, "hash": ["81e3104049863b72", "b", "c", "d"]})
    (track,) = scene_of(Findings(replace(as_expression(np.eye(4)), gene_info=about))).genes.tracks
    assert track.codes.tolist() == [1, 2, 1, 2]


def test_symbols_and_descriptions_are_found_among_the_annotation():
    about = {
        "Gene title": ["tumour  protein", None],
        "GO": ["a", "b"],
        "Gene symbol": ["TP53", "p2"],
        "x": [1, 2],
    }
    genes = scene_of(Findings(as_expression(pd.DataFrame(about, ["p1", "p2"])))).genes
    assert (genes.symbols, genes.descriptions) == (["TP53", "p2"], ["tumour protein", ""])


def test_log_abundances_are_centred_however_many_are_negative():
    data = replace(as_expression(NOISE + np.arange(-20, 20)[:, None] / 4), scale="log", level="absolute")
    shading = shading_of(Findings(data))
    assert shading.caption == "log expression, centred by row"
    assert np.allclose(shading.rows(slice(None)), centred(NOISE))
