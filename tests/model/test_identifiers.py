import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.model.partition import as_partition


def test_bare_labels_go_by_position_whatever_the_identifiers():
    clusters = as_partition(np.array([0, 0, 1, -1]))
    assert clusters.labels_for(pd.Index([3, 2, 1, 0])).tolist() == [1, 1, 2, 0]
    with pytest.raises(ValueError, match="go by position"):
        clusters.labels_for(pd.Index(["a", "b"]))


def test_labels_are_matched_by_text_and_then_in_another_case():
    clusters = as_partition({"YDL179w": 1, 7: 2, "Dl": 3, "dl": 4})
    assert clusters.labels_for(pd.Index(["7", "YDL179W", "dl", "DL", "x"])).tolist() == [2, 1, 4, 0, 0]


def test_repeated_identifiers_are_never_guessed():
    clusters = as_partition(pd.Series([1, 2, 3], ["G", "G", "H"]))
    assert clusters.labels_for(pd.Index(["G", "G", "H"])).tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="these repeat: G"):
        clusters.labels_for(pd.Index(["H", "G", "G"]))


def test_labels_that_look_like_huge_numbers_are_text():
    assert as_partition({"a": "81e3104049863b72", "b": "1_2"}).names == {1: "1_2", 2: "81e3104049863b72"}


def test_one_bad_cell_does_not_turn_a_frames_sample_into_annotation():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [1, "2", "3,5"], "c": [3.0, 1, 0]})
    with pytest.raises(ValueError, match="Column b holds numbers, but also '3,5'"):
        gw.hierarchical(frame, metric="euclidean")


def test_numbers_held_as_text_are_not_silently_left_out():
    frame = pd.DataFrame({"a": [1.0, 2], "b": ["0.5", "4.5"], "entrez": ["7157", "60"]})
    with pytest.raises(ValueError, match="Column b holds measurements as text"):
        gw.hierarchical(frame, metric="euclidean")
    assert gw.hierarchical(frame.astype({"b": float}), metric="euclidean").heights.tolist() == [17**0.5]


def test_values_too_large_to_square_are_refused():
    with pytest.raises(ValueError, match="too large"):
        gw.hierarchical([[1e200, 0], [0, 1]], metric="euclidean")


def test_a_zero_among_bare_labels_stays_unassigned():
    with pytest.warns(gw.GeneweftWarning, match="add 1"):
        profiles = gw.cluster_profiles([[0, 2], [2, 4], [9, 9], [5, 1]], np.array([1, 1, 0, 2]))
    assert profiles.genes.tolist() == [1, 2]
    assert profiles.values.tolist() == [[1, 3], [5, 1]]
