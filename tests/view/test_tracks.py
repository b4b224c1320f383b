from dataclasses import replace

import numpy as np
import pandas as pd

from geneweft.model.expression import as_expression
from geneweft.view.findings import Findings
from geneweft.view.scene import scene_of


def tracks_of(**columns):
    data = replace(as_expression(np.zeros((2, 10))), sample_info=pd.DataFrame(columns))
    return scene_of(Findings(data)).samples.tracks


def test_tracks_with_the_same_levels_have_the_same_colours():
    tracks = tracks_of(Cy3=["mutant", "wild"] * 5, sex=["F", "M"] * 5, Cy5=["wild", "mutant"] * 5)
    cy3, cy5, sex = sorted(tracks, key=lambda track: track.name)
    assert cy3.colours == cy5.colours
    assert len({*cy3.colours[1:], *sex.colours[1:]}) == 4


def test_numbered_patients_are_no_quantity():
    numbers = ["1", "2", "3", "5", "35"] * 2
    assert [track.kind for track in tracks_of(patient=numbers, age=numbers)] == ["category", "quantity"]
