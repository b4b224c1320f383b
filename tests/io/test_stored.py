import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import geneweft as gw
from geneweft.io.formats.stored_matrix import read_stored_matrix, write_stored_matrix
from geneweft.io.stored import restore, store
from geneweft.model.design import Column
from geneweft.pipeline.answer import Answer


@pytest.fixture
def again(tmp_path):
    def stored_and_restored(value):
        store(value, tmp_path / "value.npz")
        return restore(tmp_path / "value.npz")

    return stored_and_restored


def handwritten(path, node):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.json", json.dumps(node))
    return path


def test_plain_values_keep_their_types(again):
    value = {("a", 2): [1, 2.5, None, "β", float("inf")], 3: ((), {1, 2}, frozenset("x"), {"object": True})}
    assert again(value) == value
    assert again(Path("/home/someone/counts.csv")) == Path("counts.csv")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(),
        pd.DataFrame(index=["a", "b"]),
        pd.DataFrame({"text": pd.Series([], dtype=object), "number": []}),
        pd.DataFrame(np.eye(2, dtype=np.float32), pd.Index([3, 1], name="cluster"), ["x", "x"]),
        pd.DataFrame([[1, "a"]], pd.MultiIndex.from_tuples([("m", 2)], names=["method", None])),
        pd.DataFrame(
            {
                "mixed": ["007", np.nan, ("a", 1)],
                "whole": pd.array([1, None, 3], "Int64"),
                "truth": pd.array([True, None, False], "boolean"),
                "level": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
                "day": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
                7: [0.1, np.nan, 1e-300],
            },
            ["g", "g", "NA"],
        ),
    ],
)
def test_frames_come_back_exactly(again, frame):
    pd.testing.assert_frame_equal(again(frame), frame, check_exact=True)
    for _, column in frame.items():
        pd.testing.assert_series_equal(again(column), column, check_exact=True)


def test_nested_results_come_back_as_their_types(again):
    design = gw.Design(
        pd.Index(["a", "b"]), (Column("dex", "category", "condition", np.arange(2.0), ("no", "yes")),)
    )
    answer, design = again((Answer(gw.som(np.eye(6), grid=(1, 2))), design))
    assert (type(answer), answer.clusters.grid) == (Answer, (1, 2))
    assert design.with_role("condition")[0].levels == ("no", "yes")
    assert design.groups.tolist() == [0, 1]


def test_a_sparse_matrix_is_kept_and_what_cannot_be_is_refused(again):
    np.testing.assert_array_equal(again(csr_array(np.eye(2, 3))).toarray(), np.eye(2, 3))
    with pytest.raises(gw.GeneweftError, match="function cannot be saved"):
        again({"method": lambda data: data})


def test_a_class_may_move_and_gain_or_lose_fields(tmp_path):
    fields = [["kind", "old"], ["since_removed", 1]]
    found = restore(handwritten(tmp_path / "a.npz", {"object": ["PlainSection", "geneweft.gone", fields]}))
    assert (type(found).__name__, found.kind, found.sentences) == ("PlainSection", "old", ())


@pytest.mark.parametrize(
    ("name", "module"),
    [("Fraction", "fractions"), ("Path", "geneweft.io.stored"), ("store", "geneweft.io.stored")],
)
def test_nothing_but_geneweft_s_own_values_is_built(tmp_path, name, module):
    with pytest.raises(gw.GeneweftError, match="does not know"):
        restore(handwritten(tmp_path / "a.npz", {"object": [name, module, []]}))


def test_a_damaged_store_is_named(tmp_path):
    store(np.arange(1000), path := tmp_path / "a.npz")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(gw.GeneweftError, match=r"a\.npz is damaged"):
        restore(path)


@pytest.mark.parametrize(
    ("digits", "scale", "is_derived", "dtype"),
    [
        (0, 1e6, False, "float32"),
        (4, 10, False, "float32"),
        (4, 1e5, False, "float64"),
        (15, 1, False, "float64"),
        (15, 1, True, "float32"),
    ],
)
def test_a_stored_matrix_is_narrow_only_where_no_digit_is_lost(tmp_path, digits, scale, is_derived, dtype):
    values = (scale * np.random.default_rng(0).normal(size=(40, 6))).round(digits)
    values[1, 1] = np.nan
    data = gw.Expression(
        np.asfortranarray(values), range(40), list("abcdeβ"), pd.DataFrame({"name": ["x"] * 40})
    )
    write_stored_matrix(data, path := tmp_path / "expression.npz", is_derived=is_derived)
    with np.load(path) as archive:
        assert (archive["values"].dtype, archive["samples"][-1]) == (dtype, "β")
    found = read_stored_matrix(path)
    np.testing.assert_allclose(found.values, values, rtol=1e-7 * is_derived)
    pd.testing.assert_frame_equal(found.gene_info, data.gene_info)
