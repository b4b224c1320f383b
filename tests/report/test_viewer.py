"""The report, driven in a browser as a reader would. Any console error or request fails a test."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from geneweft.io.tables.formulas import guarded
from geneweft.model.expression import as_expression
from geneweft.report import content
from geneweft.report import page as report
from geneweft.view.colours import RAMPS, as_rgb
from geneweft.view.findings import Findings
from tests.report.reader import (
    choose,
    column,
    downloaded,
    hovered,
    open_table,
    point,
    selected_ids,
    selected_sheet,
    settle,
    table_sheet,
    window,
)
from tests.view.planted import AWKWARD, awkward, chain, planted

PLANTED = planted()


def test_hovering_gives_the_ids_and_values_of_the_input_in_every_order(visit):
    page, table = visit(PLANTED), PLANTED.data.to_frame()
    for order in ("clusters", "input", "tree"):
        for menu in ("Gene order", "Sample order"):
            choose(page, menu, order)
        for across, down in ((0.01, 0.002), (0.4, 0.55), (0.99, 0.998)):
            gene, sample, value = hovered(page, across, down)
            assert float(value) == table.loc[gene, sample]
    assert (gene, sample) == (
        table.index[PLANTED.gene_tree.order[-1]],
        table.columns[PLANTED.sample_tree.order[-1]],
    )


def test_cells_have_the_colours_of_their_values(visit):
    page = visit(Findings(as_expression(np.array([[-1, 0, 1], [1, np.nan, -1]]))))

    def colours():
        image = imread(downloaded(page, page.get_by_role("button", name="Save PNG")))
        cells = page.evaluate("heatMap.layout.cells")
        ys = cells["top"] + cells["height"] * np.array([0.25, 0.75])
        xs = cells["left"] + cells["width"] * np.array([0.17, 0.5, 0.83])
        return (255 * image[np.ix_((3 * ys).astype(int), (3 * xs).astype(int))][..., :3]).reshape(-1, 3)

    for name in ("blue_red", "green_red"):
        choose(page, "Palette", name)
        stops, missing = RAMPS[name]
        expected = [stops[0], stops[len(stops) // 2], stops[-1], stops[-1], missing, stops[0]]
        assert np.allclose(colours(), as_rgb(expected), atol=1)
    choose(page, "Contrast", "-1")
    assert np.allclose(colours()[2], [128, 0, 0], atol=2)
    assert hovered(page, 0.5, 0.75) == ["1", "1", "missing"]


def test_cells_that_share_a_pixel_are_averaged_over_the_values_present(visit):
    values = np.tile([[1, np.nan], [-1, np.nan]], (2048, 2))
    values[:2048, 2] = 1
    page = visit(Findings(as_expression(values)))
    stops, missing = RAMPS["blue_red"]
    colours = [
        page.evaluate(
            """([across, down]) => {
                const { left, top, width, height } = heatMap.layout.cells;
                const [x, y] = [left + across * width, top + down * height];
                return [...heatMap.pen.context.getImageData(x, y, 1, 1).data];
            }""",
            place,
        )[:3]
        for place in ([0.1, 0.25], [0.4, 0.25], [0.6, 0.25], [0.6, 0.75])
    ]
    assert np.allclose(colours, as_rgb([stops[4], missing, stops[-1], stops[4]]), atol=1)


@pytest.mark.parametrize("unit", [1e60, 1e-60])
def test_values_beyond_single_precision_keep_their_colours(visit, unit):
    page = visit(
        report.render(Findings(as_expression(np.array([[1, 2, 3], [3, 2, 1]]) * unit)), show="centred")
    )
    colour = """(across) => {
        const { left, top, width, height } = heatMap.layout.cells;
        return [...heatMap.pen.context.getImageData(left + across * width, top + height / 4, 1, 1).data];
    }"""
    settle(page)
    colours = [page.evaluate(colour, across)[:3] for across in (0.17, 0.5, 0.83)]
    assert np.allclose(colours, as_rgb(RAMPS["blue_red"].stops[::4]), atol=3)


def test_the_report_opens_with_the_look_that_was_asked_for(visit):
    page = visit(report.render(PLANTED, palette="green_red", show="z_scores"))
    expect(page.get_by_label("Palette")).to_have_value("green_red")
    gene, sample, _ = hovered(page, 0.5, 0.5)
    row = PLANTED.data.to_frame().loc[gene]
    shown = page.locator(".fact", has_text="shown as").locator("span").last.text_content()
    assert float(shown.replace("−", "-")) == pytest.approx((row[sample] - row.mean()) / row.std(), rel=5e-3)


def test_zoom_and_pan_by_mouse_touchpad_and_keyboard(visit):
    page = visit(PLANTED)
    before = hovered(page, 0.5, 0.305)
    page.keyboard.down("Control")
    for _ in range(3):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    assert hovered(page, 0.5, 0.305) == before
    start, end = window(page)
    assert end - start < 65
    page.mouse.wheel(0, 60)
    settle(page)
    assert window(page)[0] > start
    page.mouse.down()
    page.mouse.move(*point(page, "cells", 0.5, 0.9))
    page.mouse.up()
    assert (dragged := window(page)[0]) < start
    page.keyboard.press("PageDown")
    assert window(page)[0] > dragged
    page.keyboard.press("0")
    assert window(page) == [0, 130]
    page.mouse.click(*point(page, "overview", 0.5, 0.99))
    assert window(page)[0] > 100


def test_a_branch_is_selected_copied_and_downloaded(visit):
    page, tree = visit(PLANTED, permissions=["clipboard-read"]), PLANTED.gene_tree
    choose(page, "Gene order", "tree")
    page.mouse.click(*point(page, "geneTree", 0.55, 0.5))
    sheet = selected_sheet(page)
    branches = [PLANTED.data.genes[tree.leaves(node)].tolist() for node in range(130, 258)]
    assert sheet.index.tolist() in branches
    assert np.array_equal(
        sheet[PLANTED.data.samples], PLANTED.data.to_frame().loc[sheet.index], equal_nan=True
    )
    expect(page.locator(".selection .profile")).to_be_visible()
    page.get_by_role("button", name="Copy ids").click()
    assert page.evaluate("navigator.clipboard.readText()").split() == sheet.index.tolist()


def test_a_click_on_a_forks_own_line_selects_that_fork_at_any_zoom(visit):
    page, tree = visit(PLANTED), PLANTED.gene_tree
    choose(page, "Gene order", "tree")
    n_genes = len(tree.ids)
    middles = dict(zip(tree.order, np.arange(n_genes) + 0.5, strict=True))
    for node, (left, right) in enumerate(tree.children, n_genes):
        middles[node] = (middles[left] + middles[right]) / 2
    click = """([x, place]) => {
        const { canvas, viewer } = heatMap;
        const { left, top } = canvas.getBoundingClientRect();
        canvas.setPointerCapture = () => {};
        const at = { clientX: left + x, clientY: top + viewer.genes.pixelOf(place) };
        for (const kind of ["pointerdown", "pointerup", "lostpointercapture"])
            canvas.dispatchEvent(new PointerEvent(kind, at));
        return [...viewer.selection.ids];
    }"""
    for start, end in ((0, n_genes), (20, 40)):
        page.evaluate(f"heatMap.viewer.genes.show({start}, {end}); heatMap.draw()")
        area, top = page.evaluate("[heatMap.layout.geneTree, heatMap.viewer.genes.tree.top]")
        within = [
            node
            for node in middles
            if node >= n_genes and start <= tree.starts[node] <= end - tree.sizes[node]
        ]
        heights = tree.heights[np.array(within) - n_genes]
        assert heights.max() / top >= 0.89  # the tree is scaled to what is in view
        xs = np.floor(area["right"] - 0.5 - heights / top * (area["width"] - 3)) + 0.5
        picked = [set(page.evaluate(click, [x, middles[node]])) for x, node in zip(xs, within, strict=True)]
        is_right = [ids == set(tree.ids[tree.leaves(node)]) for ids, node in zip(picked, within, strict=True)]
        # Forks of one pixel's height share a line.
        is_alone = [
            np.count_nonzero(
                xs[
                    [
                        tree.starts[one] <= middles[node] <= tree.starts[one] + tree.sizes[one]
                        for one in within
                    ]
                ]
                == x
            )
            == 1
            for x, node in zip(xs, within, strict=True)
        ]
        assert np.all(np.array(is_right)[is_alone])
        assert np.mean(is_right) > 0.9


def test_cards_bars_and_tables_agree_on_each_cluster(visit):
    page = visit(PLANTED)
    page.get_by_label("Sort by").select_option("number")
    page.get_by_role("button", name="Show more").click()
    cards = page.locator("#clusters .card")
    assert cards.locator("h3 span:nth-child(2)").all_text_contents() == [f"Module {n}" for n in range(1, 13)]
    assert cards.locator(".terms li > span").all_text_contents() == [f"process {n}" for n in range(1, 13)]
    cards.nth(1).get_by_text("Show in the heat map").click()
    assert cards.nth(1).locator(".logo").count() == page.locator(".selection .logo").count() == 1
    cards.nth(9).get_by_text("Show in the heat map").click()
    assert set(selected_sheet(page).index) == set(PLANTED.gene_clusters.members(10))
    assert hovered(page, 0.5, 0.5)[0] in PLANTED.gene_clusters.members(10)

    leader = PLANTED.data.to_frame().loc[PLANTED.gene_clusters.members(10)].std(axis=1).idxmax()
    cards.nth(9).locator(".chip").first.click()
    assert selected_sheet(page).index.tolist() == [leader]

    page.get_by_role("button", name="Reset").click()
    number = PLANTED.gene_clusters.labels[hovered(page, 0.5, 0.1)[0]]
    page.mouse.click(*point(page, "geneTracks", 0.75, 0.1))
    expect(page.locator(".selection h3")).to_have_text(f"Module {number}×")

    page.keyboard.press("Escape")
    open_table(page, "Enriched terms")
    page.locator("th").get_by_text("name").click()
    assert column(page, "cluster") == list(map(str, range(1, 13)))
    page.get_by_label("Search this table").fill("T:11")
    assert column(page, "name") == ["process 11"]


def test_awkward_text_stays_text_and_never_becomes_a_formula(visit):
    page = visit(awkward())
    assert page.title() == page.locator("h1").text_content() == AWKWARD[0]
    assert page.locator(".headline, .summary dd").all_text_contents() == AWKWARD
    assert column(page, "id") == AWKWARD
    cells = [hovered(page, share, share) for share in (np.arange(8) + 0.5) / 8]
    assert {gene for gene, _, _ in cells} == {sample for _, sample, _ in cells} == set(AWKWARD)
    page.keyboard.down("Shift")
    page.mouse.down()
    page.mouse.move(*point(page, "cells", 0.5, 0.01))
    page.mouse.up()
    sheet, safe = selected_sheet(page), set(map(guarded, AWKWARD))
    assert set(sheet.index) == set(sheet["description"]) == set(sheet.columns[2:]) == safe
    assert set(table_sheet(page)["id"]) == safe
    assert page.locator("img").count() == 0


def test_a_deep_tree_opens_and_empty_sections_are_left_out(visit):
    page = visit(Findings(as_expression(np.tile([1.0, 2, 3], (20_000, 1))), gene_tree=chain(20_000)))
    assert page.locator("nav a").all_text_contents() == ["Findings", "Heat map"]
    page.mouse.click(*point(page, "geneTree", 0.5, 0.9))
    selected = sorted(map(int, selected_ids(page)))
    assert selected == list(range(len(selected)))
    assert len(selected) > 17_000


def test_a_very_large_matrix_keeps_an_even_share_of_its_samples(visit, monkeypatch):
    monkeypatch.setattr(content, "_MOST_CELLS", 1)
    monkeypatch.setattr(content, "_FEWEST_SAMPLES", 20)
    findings = planted(3, 10, 100)
    page, table = visit(findings), findings.data.to_frame()
    expect(page.get_by_text("of the 100 samples, evenly spread")).to_be_visible()
    for order in ("clusters", "tree"):
        choose(page, "Sample order", order)
        for share in (0.1, 0.5, 0.9):
            gene, sample, value = hovered(page, share, share)
            assert float(value) == table.loc[gene, sample]
    page.locator("#groups h3 .link").first.click()
    assert selected_ids(page) == set(findings.sample_clusters.members(1))


@pytest.mark.parametrize(("most_bytes", "error"), [(480_000, 1e-7), (240_000, 3e-4), (1, 0.12)])
def test_large_reports_round_their_values_and_say_so(visit, monkeypatch, most_bytes, error):
    monkeypatch.setattr(report, "_MATRIX_BYTES", most_bytes)
    values = 2 ** np.random.default_rng(0).normal(9, 2, (6000, 20))
    values[0, 0] = np.nan
    page = visit(Findings(replace(as_expression(values), scale="intensity")))
    assert page.get_by_text("values are rounded").count() == (most_bytes < 480_000)
    assert hovered(page, 0.01, 0)[2] == "missing"
    for share in (0.3, 0.6, 0.9):
        gene, sample, value = hovered(page, share, share)
        assert float(value) == pytest.approx(values[int(gene), int(sample)], rel=error)


def test_a_notebook_cell_holds_the_same_viewer(visit):
    page = visit("<meta charset='utf-8'>" + report.notebook_html(awkward()))
    frame = page.frames[-1]
    frame.locator("#clusters .card > .onward").first.click()
    expect(frame.locator(".selection .count")).to_contain_text("2 genes")
    frame.get_by_role("button", name="Copy ids").click()
    expect(frame.get_by_role("button", name="Copied")).to_be_visible()
    selected = downloaded(page, frame.locator(".selection").get_by_text("Download")).read_bytes()
    assert selected.count(b"\n") == 3
