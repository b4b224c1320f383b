"""The report, driven in a browser as a reader would. Any console error or request fails a test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from geneweft.io.tables.formulas import guarded
from geneweft.model.expression import as_expression
from geneweft.report import page as report
from geneweft.view.colours import RAMPS, as_rgb
from geneweft.view.findings import Findings
from tests.view.planted import AWKWARD, awkward, chain, planted

PLANTED = planted()


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def point(page, part, across, down):
    """The point of the window that lies some way across and down a part of the heat map."""
    page.locator("canvas").scroll_into_view_if_needed()
    settle(page)
    area, canvas = page.evaluate(f"heatMap.layout.{part}"), page.locator("canvas").bounding_box()
    return canvas["x"] + area["left"] + across * area["width"], canvas["y"] + area["top"] + down * area[
        "height"
    ]


def hovered(page, across, down):
    page.mouse.move(*point(page, "cells", across, down))
    return page.locator(".tooltip").locator(".gene, .sample, .value").all_text_contents()


def window(page, axis="genes"):
    return page.evaluate(f"[heatMap.viewer.{axis}.from, heatMap.viewer.{axis}.to]")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def selected_sheet(page):
    path = downloaded(page, page.locator(".selection").get_by_role("button", name="Download"))
    return pd.read_csv(path, sep="\t", index_col=0)


def search(page, query):
    page.get_by_label("Search genes").fill(query)
    page.keyboard.press("Enter")
    return page.locator(".selection .count").text_content()


def test_hovering_gives_the_ids_and_values_of_the_input_in_every_order(visit):
    page, table = visit(PLANTED), PLANTED.data.to_frame()
    for order in ("clusters", "input", "tree"):
        for menu in ("Genes", "Samples"):
            page.get_by_label(menu, exact=True).select_option(order)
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
        image = imread(downloaded(page, page.get_by_role("button", name="Save image")))
        cells = page.evaluate("heatMap.layout.cells")
        ys = cells["top"] + cells["height"] * np.array([0.25, 0.75])
        xs = cells["left"] + cells["width"] * np.array([0.17, 0.5, 0.83])
        return (255 * image[np.ix_((3 * ys).astype(int), (3 * xs).astype(int))][..., :3]).reshape(-1, 3)

    for name in ("blue_red", "green_red"):
        page.get_by_label("Palette").select_option(name)
        stops, missing = RAMPS[name]
        expected = [stops[0], stops[len(stops) // 2], stops[-1], stops[-1], missing, stops[0]]
        assert np.allclose(colours(), as_rgb(expected), atol=1)
    page.get_by_label("Contrast").fill("-1")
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
    page.keyboard.press("ArrowDown")
    assert window(page)[0] == pytest.approx(dragged + (end - start) / 10)
    page.keyboard.press("0")
    assert window(page) == [0, 130]
    page.mouse.click(*point(page, "overview", 0.5, 0.99))
    assert window(page)[0] > 100


def test_a_branch_is_selected_copied_and_downloaded(visit):
    page, tree = visit(PLANTED, permissions=["clipboard-read"]), PLANTED.gene_tree
    page.get_by_label("Genes", exact=True).select_option("tree")
    page.mouse.click(*point(page, "geneTree", 0.55, 0.5))
    sheet = selected_sheet(page)
    branches = [PLANTED.data.genes[tree.leaves(node)].tolist() for node in range(130, 258)]
    assert sheet.index.tolist() in branches
    assert PLANTED.data.genes[tree.order[65]] in sheet.index
    assert np.array_equal(
        sheet[PLANTED.data.samples], PLANTED.data.to_frame().loc[sheet.index], equal_nan=True
    )
    expect(page.locator(".selection .profile")).to_be_visible()
    page.get_by_role("button", name="Copy ids").click()
    assert page.evaluate("navigator.clipboard.readText()").split() == sheet.index.tolist()


def test_search_takes_a_gene_words_or_a_list(visit):
    dropped = pd.DataFrame({"id": ["Flat1"], "reason": ["no variation"]})
    page = visit(
        replace(PLANTED, data=replace(PLANTED.data, dropped=dropped)), permissions=["clipboard-write"]
    )
    assert search(page, "flat1") == "0 genes"
    expect(page.locator(".selection .remark")).to_have_text("Set aside: flat1 (no variation)")
    assert search(page, "G1") == search(page, "sym1") == "1 gene"
    assert search(page, "protein FAMILY7x") == "10 genes"
    assert set(selected_sheet(page).index) == set(PLANTED.gene_clusters.members(7))
    assert search(page, "g1, g20 SYM33;nonesuch") == "3 genes"
    expect(page.locator(".selection .remark")).to_have_text("Not found: nonesuch")
    assert {hovered(page, 0.5, down)[0] for down in (0.2, 0.5, 0.8)} == {"g1", "g20", "g33"}
    page.evaluate("navigator.clipboard.writeText('g7\\r\\ng8\\tg9\\r\\n')")
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+V")
    assert set(selected_sheet(page).index) == {"g7", "g8", "g9"}
    assert search(page, "nonesuch") == "0 genes"
    assert window(page) == [0, 130]


def test_cards_bars_and_tables_agree_on_each_cluster(visit):
    page = visit(PLANTED)
    page.get_by_label("Sort by").select_option("number")
    cards = page.locator("#clusters .card")
    assert cards.locator("h3 span:nth-child(2)").all_text_contents() == [f"Cluster {n}" for n in range(1, 13)]
    assert cards.locator(".terms li > span").all_text_contents() == [f"process {n} 8/9" for n in range(1, 13)]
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
    expect(page.locator(".selection h3")).to_have_text(f"Cluster {number}×")

    page.get_by_role("tab", name="Enriched terms").click()
    page.locator("th").get_by_text("name").click()
    assert page.locator("td:first-child").all_text_contents() == list(map(str, range(1, 13)))
    page.get_by_label("Search this table").fill("T:11")
    assert page.locator("td:nth-child(3)").all_text_contents() == ["process 11"]
    assert page.locator(".pca circle").count() == 12


def test_awkward_text_stays_text_and_never_becomes_a_formula(visit):
    page = visit(awkward())
    assert page.title() == page.locator("h1").text_content() == AWKWARD[0]
    assert page.locator(".summary li").all_text_contents() == AWKWARD
    assert page.locator("td:first-child").all_text_contents() == AWKWARD
    cells = [hovered(page, share, share) for share in (np.arange(8) + 0.5) / 8]
    assert {gene for gene, _, _ in cells} == {sample for _, sample, _ in cells} == set(AWKWARD)
    page.keyboard.down("Shift")
    page.mouse.down()
    page.mouse.move(*point(page, "cells", 0.5, 0.01))
    page.mouse.up()
    sheet, safe = selected_sheet(page), set(map(guarded, AWKWARD))
    assert set(sheet.index) == set(sheet["description"]) == set(sheet.columns[2:]) == safe
    table = downloaded(page, page.locator("#tables").get_by_role("button", name="Download"))
    assert set(pd.read_csv(table, sep="\t")["id"]) == safe
    assert page.locator("img").count() == 0


def test_a_deep_tree_opens_and_empty_sections_are_left_out(visit):
    page = visit(Findings(as_expression(np.tile([1.0, 2, 3], (20_000, 1))), gene_tree=chain(20_000)))
    assert page.locator("nav a").all_text_contents() == ["Findings", "Heat map", "Tables"]
    page.mouse.click(*point(page, "geneTree", 0.5, 0.5))
    expect(page.locator(".selection .count")).to_have_text("20,000 genes")


def test_hundreds_of_modules_fit_a_phone(visit):
    page = visit(planted(300, 3), width=380, height=700)
    assert page.locator("#clusters .card").count() == 12
    page.get_by_label("Cluster, term or motif").fill("process 299")
    expect(page.locator("#clusters .card h3")).to_contain_text("Cluster 299")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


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
    frame.locator("#clusters .card > .link").first.click()
    expect(frame.locator(".selection .count")).to_have_text("2 genes")
    frame.get_by_role("button", name="Copy ids").click()
    expect(frame.get_by_role("button", name="Copied")).to_be_visible()
    selected = downloaded(page, frame.locator(".selection").get_by_text("Download")).read_bytes()
    assert selected.count(b"\n") == 3
