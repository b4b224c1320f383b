from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import AxesImage
from scipy.cluster.hierarchy import dendrogram, linkage

from geneweft import GeneweftError, Tree, run
from geneweft.model.section import PlainSection
from geneweft.plot import heatmap, overview
from geneweft.plot.branches import branches_of
from geneweft.view.arrangement import arrangements
from geneweft.view.colours import as_rgb, cluster_colour
from geneweft.view.profiles import profile_of
from geneweft.view.scene import scene_of
from tests.view.planted import AWKWARD, awkward, chain, planted, time_course, tree_of


def drawn(figure):
    """The pixels, from the bottom up, and each text with its box."""
    (canvas := FigureCanvasAgg(figure)).draw()
    return np.asarray(canvas.buffer_rgba())[::-1], [
        (t.get_text(), t.get_window_extent()) for t in figure.texts
    ]


def cells_of(figure):
    axes = figure.axes[0]
    return np.ma.filled([*axes.images, *axes.collections][0].get_array(), np.nan)


def values_beside(figure, label):
    """The rows of cells level with each text that reads `label`."""
    boxes = [box for text, box in drawn(figure)[1] if text == label]
    rows = [figure.axes[0].transData.inverted().transform(box.get_points().mean(axis=0))[1] for box in boxes]
    return [cells_of(figure)[int(row)].tolist() for row in rows]


def test_names_and_descriptions_stay_on_their_values():
    table = pd.DataFrame({"name": ["low", "high", "mixed"], "x": [0, 9, 0], "y": [0, 9, 1]}, list("abc"))
    tree = Tree(linkage(table[["x", "y"]], "average"), table.index, "euclidean", "average")
    figure = heatmap(table, gene_tree=tree)
    assert tree.order.tolist() != [0, 1, 2]
    assert values_beside(figure, "b") == values_beside(figure, "high") == [[9, 9]]
    assert values_beside(figure, "c") == [[0, 1]]


def test_repeated_names_keep_all_their_rows():
    figure = heatmap(pd.DataFrame({"x": [1, 9, 5]}, list("GGH")))
    assert (values_beside(figure, "G"), values_beside(figure, "H")) == ([[1], [9]], [[5]])


def test_shapes_are_shown_when_shapes_were_clustered():
    table = pd.DataFrame([[1, 2, 3], [101, 102, 103], [3, 2, 1]], list("abc"))
    figure = heatmap(table, gene_tree=tree_of(table.to_numpy(), table.index))
    assert values_beside(figure, "a") == values_beside(figure, "b") == [[-1, 0, 1]]
    words = " ".join(text.get_text() for text in figure.texts)
    assert "Pearson distance, average linkage" in words
    assert "z-score by row" in words


def test_each_cluster_has_its_own_number_colour_and_term():
    findings = planted()
    figure = heatmap(findings)
    pixels, texts = drawn(figure)
    labels = findings.gene_clusters.labels.to_numpy()
    for number in range(1, 13):
        (term,) = (box for text, box in texts if text == f"process {number}")
        y = (term.y0 + term.y1) / 2
        assert [text for text, box in texts if box.y0 < y < box.y1 and box.x0 > figure.axes[0].bbox.x1] == [
            str(number),
            f"process {number}",
        ]
        bar = pixels[int(y), : int(figure.axes[0].bbox.x0), :3]
        assert (bar == as_rgb([cluster_colour(number)])).all(axis=1).any()
        row = cells_of(figure)[int(figure.axes[0].transData.inverted().transform((0, y))[1])]
        assert any(
            np.allclose(np.sort(row), np.sort(member), equal_nan=True)
            for member in findings.data.values[labels == number]
        )


def test_an_image_of_cells_has_the_pixels_that_matplotlib_would_give():
    values = np.random.default_rng(0).normal(size=(150, 31))
    values[:20, :5] = np.nan
    figure = heatmap(values)
    (image,), renderer = figure.axes[0].images, FigureCanvasAgg(figure).get_renderer()
    ours, theirs = image.make_image(renderer)[0], AxesImage.make_image(image, renderer)[0]

    def at_middles(pixels):
        places = (
            ((np.arange(n) + 0.5) * pixels.shape[axis] / n).astype(int) for axis, n in enumerate((150, 31))
        )
        return pixels[np.ix_(*places)]

    assert np.allclose(at_middles(ours), at_middles(theirs), atol=1)


def test_clusters_are_named_by_whole_terms_and_their_most_variable_symbols():
    findings, term = planted(3, 60), "REACTOME_RESPIRATORY_ELECTRON_TRANSPORT_AND_ATP_SYNTHESIS"
    symbols = pd.DataFrame({"symbol": [f"S{row}" if row % 2 else "" for row in range(240)]})
    terms = PlainSection("enrichment", frames={"enrichment": findings.enrichment.assign(name=term)})
    findings = replace(findings.with_sections(terms), data=replace(findings.data, gene_info=symbols))
    members = findings.data.to_frame()[(findings.gene_clusters.labels == 1) & (np.arange(240) % 2 == 1)]
    leaders = ", ".join(members.std(axis=1).nlargest(3).index.str.replace("g", "S"))
    for draw in (heatmap, overview):
        words = "".join(text.get_text() for text in draw(findings).texts)
        assert leaders in words
        assert words.replace(" ", "").lower().count("respiratoryelectrontransportandatpsynthesis") == 3


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_z_scores_do_not_depend_on_the_unit(unit):
    figure = heatmap(np.array([[1, 2, 3], [5, 5, 5]]) * unit, show="z_scores")
    assert np.allclose(cells_of(figure), [[-1, 0, 1], [0, 0, 0]])


def test_a_small_lively_cluster_is_described_before_a_large_flat_one():
    values = np.vstack([np.tile([0, 0.1, 0], (100, 1)), np.tile([0, 2, 0], (20, 1))])
    figure = overview(values, [1] * 100 + [2] * 20, n_clusters=1)
    assert [text.get_text() for text in figure.texts if "Cluster" in text.get_text()] == ["Cluster 2"]


def test_branches_are_those_of_scipy():
    tree = planted().gene_tree
    paths = branches_of(tree, arrangements(130, tree, None)["tree"].joins, np.arange(131) * 10.0).forks
    expected = dendrogram(tree.linkage, no_plot=True)
    expected = np.dstack([expected["icoord"], np.array(expected["dcoord"]) / tree.heights.max()])
    assert np.allclose(sorted(paths.tolist()), sorted(expected.tolist()))


def test_a_tree_as_deep_as_its_identical_rows_is_drawn_whole():
    tree = chain(1500)
    assert len(branches_of(tree, np.arange(1499), np.arange(1501.0)).forks) == 1499
    assert cells_of(heatmap(np.tile([1.0, 2, 3], (1500, 1)), gene_tree=tree, size=(6, 14))).shape == (1500, 3)


def test_no_row_is_skipped_when_many_share_a_pixel():
    values = np.zeros((20_000, 3))
    values[12_345, 1] = 1
    assert (cells_of(heatmap(values, show="values")) > 0).sum() == 1


@pytest.mark.parametrize("draw", [heatmap, overview])
@pytest.mark.parametrize(
    ("findings", "size"),
    [
        (planted(), None),
        (planted(), (3, 3)),
        (planted(300, 3, 60), (8, 5)),
        (awkward(), None),
        (awkward(), (12, 3)),
    ],
    ids=["usual", "tiny", "many modules", "awkward names", "flat"],
)
def test_labels_neither_overlap_nor_leave_the_figure(draw, findings, size):
    figure = draw(findings, size=size)
    figure.set_dpi(150)
    texts = [(text, box.padded(-0.5)) for text, box in drawn(figure)[1] if text]
    assert size is None or tuple(figure.get_size_inches()) == size
    for place, (text, box) in enumerate(texts):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert not [other for other, beside in texts[:place] if box.overlaps(beside)], text


def svg_texts(figure):
    figure.savefig(file := BytesIO(), format="svg")
    return {node.text for node in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")}


def test_awkward_names_are_plain_editable_text():
    assert set(AWKWARD) <= svg_texts(heatmap(awkward(), size=(12, 7)))


def test_the_paper_figure_has_the_profiles_and_terms_of_its_clusters():
    findings = planted()
    figure = overview(findings, only=[2, 10], sample_order="input")
    scene = scene_of(findings)
    for card in scene.genes.cards:
        band, line = (
            layer.data for layer in profile_of(scene, card, scene.samples.arrangements["input"]).layers
        )
        members = findings.data.to_frame()[findings.gene_clusters.labels == card.number]
        assert np.allclose(line["y"], members.mean())
        assert np.allclose(band["y2"] - line["y"], members.std(), rtol=0.02)
    assert {text for text in svg_texts(figure) if "process" in text} == {"process 2", "process 10"}
    figure.savefig(file := BytesIO(), format="pdf")
    assert b"/FontFile2" in file.getvalue()  # TrueType, which editors can change


@pytest.mark.parametrize(
    ("draw", "options", "message"),
    [
        (heatmap, {"palette": "jet"}, "palette must be one of"),
        (heatmap, {"limits": (2, -2)}, "a low and a high value"),
        (heatmap, {"gene_order": "tree"}, "one of auto, input for these data"),
        (heatmap, {"size": (800, 600)}, "inches"),
        (heatmap, {"tracks": ["dose"]}, "no track dose"),
        (heatmap, {"means": True}, "no replicates"),
        (heatmap, {"genes": "clustered"}, "No gene is in a cluster"),
        (overview, {}, "needs gene clusters"),
        (overview, {"gene_clusters": [1, 1, 2], "only": [3]}, "no cluster 3"),
    ],
)
def test_bad_options_are_explained(draw, options, message):
    with pytest.raises(GeneweftError, match=message):
        draw(np.eye(3), **options)


def test_the_map_of_an_experiment_has_its_responding_genes_in_the_designs_order():
    result = time_course()
    sheet, logs = result.data.sample_info.astype(str), result.data.to_frame()
    genes = (
        result.gene_clusters.to_frame()
        .query("cluster > 0")
        .sort_values(["cluster", "strength"], ascending=[True, False])
    )
    centred = logs.sub(logs.mean(axis=1), axis=0).loc[genes["id"]]
    conditions = [(strain, minute) for strain in ("wt", "mutant") for minute in ("0", "30", "120")]
    means = centred.T.groupby([sheet["strain"], sheet["minute"]]).mean().loc[conditions].T
    assert np.allclose(cells_of(heatmap(result, means=True)), means)
    assert np.allclose(cells_of(heatmap(result)).reshape(len(genes), 6, 3).mean(axis=2), means)
    assert len(cells_of(heatmap(result, genes="all", gene_order="input"))) == len(logs)
    assert {"minute", "strain"} & svg_texts(heatmap(result, tracks=["minute"])) == {"minute"}

    words = " ".join(text.get_text() for text in overview(result).texts)
    assert all(phrase in words for phrase in (result.summary[0], *result.gene_clusters.names.values()))
    scene = scene_of(result)
    line = profile_of(scene, scene.genes.cards[0], scene.samples.arrangements["design"]).layers[1].data
    assert list(zip(line["group"], line["x"].astype(int).astype(str), strict=True)) == conditions
    assert np.allclose(line["y"], means[(genes["cluster"] == 1).to_numpy()].mean())


def test_the_overview_says_so_when_nothing_responds():
    counts = np.random.default_rng(0).poisson(300, (400, 6))
    result = run(pd.DataFrame(counts, columns=[f"{name}_{n}" for name in ("ctrl", "drug") for n in "123"]))
    figure = overview(result)
    assert not result.gene_clusters.n_clusters
    assert result.summary[0] in " ".join(text.get_text() for text in figure.texts)
    assert not figure.axes
