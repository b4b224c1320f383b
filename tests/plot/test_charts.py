from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from geneweft.model.charts import Chart, Panel
from geneweft.plot import chart, heatmap
from geneweft.plot.canvas import styled
from geneweft.plot.quick_text import QuickText
from geneweft.plot.sheet import Sheet
from geneweft.view.chart_colours import group_colours
from geneweft.view.chart_scales import round_ticks
from geneweft.view.colours import UNASSIGNED, as_rgb, cluster_colour
from tests.view.made_up_charts import MadeUp, layer

CHARTS = MadeUp(
    pd.Index([f"gene {n}" for n in range(1500)]), pd.Index([f"sample {n}" for n in range(8)])
).charts()


@pytest.mark.parametrize("described", CHARTS, ids=lambda described: described.name)
def test_every_mark_is_drawn_with_its_words_inside_the_figure(described):
    figure = chart(described)
    figure.savefig(BytesIO(), format="pdf")
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_window_extent() for text in figure.texts if text.get_text()]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert {described.title, *group_colours(described)} <= {text.get_text() for text in figure.texts}


def test_a_point_lies_at_its_ticks_in_the_colour_of_its_group():
    points = layer("points", x=[1, 3], y=[20, 10], group=["up", None])
    panel = Panel((points,), x_ticks={1: "one", 3: "three"}, y_ticks={10: "ten", 20: "twenty"})
    figure = chart(Chart("name", "Title", (panel,), groups={"up": 4}))
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    middle = {text.get_text(): text.get_window_extent().get_points().mean(axis=0) for text in figure.texts}
    for x, y, colour in (("one", "twenty", cluster_colour(4)), ("three", "ten", UNASSIGNED)):
        row, column = int(middle[y][1]), int(middle[x][0])
        assert (pixels[row - 2 : row + 3, column, :3] == as_rgb([colour])).all(axis=1).any()


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e8))
def test_ticks_read_as_their_values_and_differ(low, span):
    ticks = round_ticks(low, low + span)
    read = [float(text.replace("−", "-").replace(",", "")) for _, text in ticks]
    assert len(set(read)) == len(ticks) >= 2
    assert read == pytest.approx([value for value, _ in ticks], abs=span / 1000)


@pytest.mark.parametrize("look", [{}, {"ha": "right", "rotation": 90}, {"ha": "center", "weight": "bold"}])
def test_quick_text_inks_the_pixels_that_matplotlib_would(look, monkeypatch):
    def inked():
        with styled():
            sheet = Sheet((3, 3), (3, 3))
            sheet.text(1.5, 1.5, "Mcm10 −0.5 high", 12, **look)
            (canvas := FigureCanvasAgg(sheet.figure)).draw()
        places = np.argwhere(np.asarray(canvas.buffer_rgba())[..., 0] < 128)
        return [*places.min(axis=0), *places.max(axis=0)], len(places)

    corners, n_pixels = inked()
    monkeypatch.setattr(QuickText, "draw", Text.draw)
    assert inked() == (pytest.approx(corners, abs=1), pytest.approx(n_pixels, rel=0.15))


@pytest.mark.parametrize("options", [{}, {"dpi": 71, "transparent": True}, {"bbox_inches": "tight"}])
def test_a_png_has_the_pixels_and_resolution_that_pillow_would_write(options):
    figure, pictures = heatmap(np.random.default_rng(0).normal(size=(9, 5))), []
    for writer in ({}, {"pil_kwargs": {"compress_level": 1}}):
        figure.savefig(file := BytesIO(), format="png", **options, **writer)
        pictures.append(Image.open(file))
    np.testing.assert_array_equal(*map(np.asarray, pictures))
    assert pictures[0].info["dpi"] == pictures[1].info["dpi"]
