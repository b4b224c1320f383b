"""The report of a real result folder, against that folder's own tables."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import geneweft as gw
from tests.report.reader import (
    choose,
    column,
    hovered,
    open_table,
    point,
    search,
    selected_ids,
    settle,
    table_sheet,
    window,
)


def table(folder, name):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t", float_precision="round_trip")


def members(folder, cluster):
    return set(table(folder, "gene_clusters").query(f"cluster == {cluster}")["id"])


def is_on_screen(page, locator):
    box, size = locator.bounding_box(), page.viewport_size
    return 0 <= box["y"] <= size["height"] - box["height"] and 0 <= box["x"] <= size["width"] - box["width"]


def test_the_first_screen_has_the_answer_the_checks_and_each_pattern(visit, experiment):
    page, result = visit(experiment, width=1280, height=800), gw.load(experiment)
    expect(page.locator(".headline")).to_have_text(result.summary[0])
    expect(page.locator(".summary dd").first).to_have_text(result.section("qc").findings()[0])
    genes = table(experiment, "gene_clusters")
    for number, name in result.gene_clusters.names.items():
        card = page.locator(f"#clusters [data-number='{number}']")
        expect(card.locator("h3")).to_contain_text(name)
        assert is_on_screen(page, card.locator("chart-view"))
        expect(card.locator(".key text")).to_have_text(["wt", "mutant"])
        expect(card.locator(".x-ticks text")).to_have_text(["0", "30", "120"])
        strongest = genes[genes["cluster"] == number].nlargest(6, "strength")["symbol"]
        assert card.locator(".chip").all_text_contents() == strongest.tolist()
    assert " ".join(page.locator(".methods p").all_text_contents()) == result.methods
    assert page.locator(".methods li").all_text_contents() == list(result.references)


def test_the_map_opens_on_the_responding_genes_in_the_designs_order_and_can_average_them(visit, experiment):
    page, data = visit(experiment), gw.load(experiment).data
    assert window(page) == [0, (table(experiment, "gene_clusters")["cluster"] > 0).sum()]
    shown = data.sample_info.loc[[hovered(page, (place + 0.5) / 18, 0.5)[1] for place in range(0, 18, 3)]]
    assert shown.astype(str).agg(" ".join, axis=1).tolist() == [
        f"{s} {t}" for s in ("wt", "mutant") for t in (0, 30, 120)
    ]
    choose(page, "Columns", "means")
    gene, condition, mean = hovered(page, 4.5 / 6, 0.1)
    values = data.to_frame().loc[gene]
    is_in = (data.sample_info["strain"] == "mutant") & (data.sample_info["minute"].astype(int) == 30)
    assert condition == "mutant, 30 min"
    assert float(mean.replace("−", "-")) == pytest.approx(values[is_in].mean() - values.mean(), rel=5e-3)
    choose(page, "Rows", "all")
    assert window(page) == [0, 600]
    page.locator("summary", has_text="Tracks").click()
    page.get_by_role("checkbox", name="strain").uncheck()
    assert page.evaluate("heatMap.viewer.columns.tracks.map((track) => track.name)") == ["minute"]


def test_every_table_downloads_as_the_folder_has_it(visit, experiment):
    page = visit(experiment)
    names = page.evaluate("heatMap.viewer.content.tables.map((table) => table.name)")
    assert {"gene_clusters", "differential", "qc", "samples"} <= set(names)
    for place, name in enumerate(names):
        page.get_by_role("tab").nth(place).click()
        pd.testing.assert_frame_equal(
            table_sheet(page), table(experiment, name), check_dtype=False, check_exact=True
        )


def test_filters_go_by_column_and_outlast_a_change_of_tab(visit, experiment):
    page, tests = visit(experiment), table(experiment, "differential")
    page.get_by_label("Filter by cluster", exact=True).fill("1")
    assert set(table_sheet(page)["id"]) == members(experiment, 1)
    open_table(page, "Tests of each gene")
    page.get_by_label("Filter by FDR").fill("<= 1e-5")
    page.get_by_label("Filter by test").fill(last := tests["test"].iloc[-1])
    assert len(table_sheet(page)) == ((tests["fdr"] <= 1e-5) & (tests["test"] == last)).sum()
    open_table(page, "Genes")
    assert set(column(page, "cluster")) == {"1"}


def test_one_gene_has_its_pattern_values_tests_and_neighbours(visit, experiment):
    page, data = visit(experiment), gw.load(experiment).data.to_frame()
    gene = search(page, "sym7")
    number = table(experiment, "gene_clusters").set_index("id").loc[gene, "cluster"]
    expect(page.locator(".selection h3")).to_have_text("SYM7×")
    expect(page.locator(".selection > .cluster")).to_contain_text(f"Pattern {number}: ")
    tests = table(experiment, "differential").query("id == @gene")
    lines = page.locator(".about[data-name=differential] p").all_text_contents()
    assert [float(re.search(r"FDR (\S+)", line)[1]) for line in lines] == pytest.approx(
        tests["fdr"].tolist(), rel=0.05
    )
    dots = page.locator(".selection chart-view").evaluate(
        "(view) => [...view.describe().panels[0].layers.at(-1).y]"
    )
    assert np.allclose(dots, data.loc[gene])
    nearest = data.T.corrwith(data.loc[gene]).drop(gene).nlargest(10)
    assert page.locator(".neighbours .chip").all_text_contents() == [
        f"SYM{int(name[4:])}{r:.2f}" for name, r in nearest.items()
    ]


def test_a_link_returns_to_its_view_and_back_undoes_a_jump(visit, experiment):
    page = visit(experiment, permissions=["clipboard-read"], height=640)
    page.locator("#clusters .card > .onward").first.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    page.locator("#clusters .card > .onward").first.click()
    assert page.evaluate("scrollY") > before
    page.go_back()
    page.wait_for_function(f"() => scrollY === {before} && !heatMap.viewer.selection")

    choose(page, "Gene order", "tree")
    choose(page, "Palette", "green_red")
    page.keyboard.press("Escape")
    page.mouse.click(*point(page, "geneTree", 0.01, 0.3))
    page.mouse.dblclick(*point(page, "cells", 0.5, 0.9))
    branch, view = selected_ids(page), window(page)
    assert len(branch) > 20
    page.get_by_role("button", name="Copy link").click()
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    page.reload()
    page.wait_for_selector("body.ready")
    settle(page)
    assert (selected_ids(page), window(page)) == (branch, pytest.approx(view, abs=0.01))
    expect(page.get_by_label("Palette")).to_have_value("green_red")
    assert is_on_screen(page, page.get_by_label("Gene order"))

    choose(page, "Gene order", "clusters")
    assert (selected_ids(page), np.diff(window(page))) == (branch, pytest.approx(np.diff(view), abs=0.02))


def test_the_keyboard_alone_reads_selects_sorts_and_pages(visit, experiment):
    page, data = visit(experiment), gw.load(experiment).data.to_frame()

    def tab_to(selector):
        for _ in range(200):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"The Tab key does not reach {selector}")

    tab_to("#clusters .onward")
    page.keyboard.press("Enter")
    expect(page.locator("canvas")).to_be_focused()
    for key in ("Escape", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    gene, sample, value = page.locator(".tooltip").locator(".gene, .sample, .value").all_text_contents()
    assert (selected_ids(page), float(value)) == ({gene}, pytest.approx(data.loc[gene, sample]))
    page.keyboard.press("c")
    assert selected_ids(page) == members(experiment, 1)

    tab_to("[data-name=volcano] chart-view")
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert selected_ids(page) == {page.locator(".tooltip .gene").text_content()}

    page.keyboard.press("Escape")
    for selector, name in (
        ("#tables th button", "id"),
        ("#tables tbody button", "ENSG"),
        ("#tables .foot button", "Next"),
    ):
        tab_to(selector)
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.textContent").startswith(name)


@pytest.mark.parametrize(("width", "height"), [(360, 700), (1024, 640)])
def test_small_windows_stay_legible_and_keep_the_result_in_view(visit, experiment, width, height):
    page = visit(experiment, width=width, height=height)
    page.mouse.click(*point(page, "cells", 0.5, 0.1))
    assert is_on_screen(page, page.locator(".selection h3"))
    expect(page.locator(".selection chart-view")).to_be_in_viewport(ratio=0.7)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    broken_words = """() => [...document.querySelectorAll(".frame :is(h3, li, dt, dd, p, td, small, span)")]
        .filter((node) => !node.children.length && /^\\w{2,14}$/.test(node.textContent))
        .filter((node) => {
            const range = new Range();
            range.selectNodeContents(node);
            return range.getClientRects().length > 1;
        })
        .map((node) => node.textContent)"""
    assert page.evaluate(broken_words) == []


def test_the_printed_report_is_a_document(visit, experiment, need, tmp_path):
    need(shutil.which("pdftotext"), "pdftotext")
    page, result = visit(experiment), gw.load(experiment)
    page.pdf(path=tmp_path / "report.pdf")
    text = subprocess.run(
        ["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    words = " ".join(text.split())
    assert result.summary[0] in words
    assert not re.findall(r"Download|Copy|Save|Next|Show in the|SVG", words)
    for stem in ("gene_clusters", "differential", "qc"):
        assert f"of {stem}.tsv" in words
    assert {"strain:", "mutant", "PC1", "FDR", "log2"} <= set(words.split())
