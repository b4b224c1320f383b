import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from tests.view.planted import planted


def words(figure):
    return [text.get_text() for text in figure.texts]


def test_uneven_times_get_round_even_ticks():
    times = [0, 10, 20, 30, 40, 50, 60, 70, 80, 110, 120, 130, 140, 150, 160]
    data = pd.DataFrame(np.tile(times, (2, 1)), columns=[f"t_{time}min" for time in times])
    figure = gw.plot.profiles(data, [1, 1], size=(4, 3))
    ticks = [
        int(text.get_text())
        for text in figure.texts
        if text.get_ha() == "center" and text.get_text().isdigit()
    ]
    assert ticks == list(range(0, 161, 20))


def test_a_result_shows_only_the_clusters_asked_for():
    titles = [text for text in words(gw.plot.profiles(planted(), only=[7, 2])) if "  (" in text]
    assert titles == ["Cluster 7  (10)", "Cluster 2  (10)"]
    with pytest.raises(gw.GeneweftError, match="no cluster 13"):
        gw.plot.profiles(planted(), only=[13])


def test_a_comparison_shows_only_the_measures_asked_for():
    result = gw.compare(planted(3, 8).data, methods=["average"], n_clusters=[2, 3])
    (panel,) = result.charts(["merit"])[0].panels
    merit = result.table.query("method == 'average'").sort_values("n_clusters")["merit"]
    assert panel.layers[0].data.query("group == 'average'")["y"].tolist() == merit.tolist()
    with pytest.raises(gw.GeneweftError, match="measures must be among"):
        gw.plot.comparison(result, measures=["beauty"])
