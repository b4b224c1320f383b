"""A kind of result that the report never heard of: its marks select what they stand for, and back."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from geneweft.model.expression import as_expression
from geneweft.report.page import render_sections
from geneweft.view.findings import Findings
from tests.report.reader import (
    chart,
    column,
    downloaded,
    marked_in,
    open_table,
    place_in,
    point,
    search,
    selected_ids,
    table_sheet,
)
from tests.view.made_up_charts import MadeUp
from tests.view.planted import AWKWARD, awkward, planted


def with_made_up(findings):
    n_clusters, about = findings.gene_clusters.n_clusters, findings.gene_clusters.fingerprint
    return findings.with_sections(
        MadeUp(findings.data.genes, findings.data.samples, n_clusters, describes=about)
    )


FINDINGS = with_made_up(planted(6))
VOLCANO = FINDINGS.section("made_up").charts()[0].panels[0].layers[0].data


def test_marks_select_their_genes_samples_and_clusters_in_the_map_and_the_tables(visit):
    page = visit(FINDINGS)
    open_table(page, "Made up")
    view, top = chart(page, "volcano"), VOLCANO.loc[VOLCANO["y"].idxmax()]
    page.mouse.click(*place_in(view, top["x"], top["y"]))
    assert column(page, "id") == [top["gene"]]
    assert page.evaluate("heatMap.viewer.genes.isMarked.indexOf(1)") == top.name

    page.mouse.move(*place_in(view, 0.5, 1.5))
    page.mouse.down()
    page.mouse.move(*place_in(view, 2, 4))
    page.mouse.up()
    inside = VOLCANO.query("0.5 < x < 2 and 1.5 < y < 4")
    assert selected_ids(page) == set(table_sheet(page)["id"]) == set(inside["gene"])

    for name, place, members in (
        ("traits", (2, 3), FINDINGS.gene_clusters.members(4)),
        ("courses", (90, 0, 1), FINDINGS.gene_clusters.members(2)),
        ("survival", (32, np.exp(-30 / 60)), FINDINGS.sample_clusters.members(2)),
        ("checks", (1, 4), FINDINGS.data.samples[[4]]),
    ):
        page.mouse.click(*place_in(chart(page, name), *place))
        assert selected_ids(page) == set(members)
    assert page.evaluate("heatMap.viewer.samples.isMarked.indexOf(1)") == 4


def test_a_selection_in_the_map_or_a_table_shows_in_the_charts(visit):
    page = visit(FINDINGS)
    page.locator("#clusters [data-number='3'] h3 .link").click()
    assert marked_in(chart(page, "volcano"), "gene") == set(FINDINGS.gene_clusters.members(3))
    assert marked_in(chart(page, "traits"), "gene_cluster") == {3}
    page.mouse.click(*point(page, "sampleTracks", 0.99, 0.1))
    for name in ("checks", "sample_pca"):
        assert marked_in(chart(page, name), "sample") == set(FINDINGS.sample_clusters.members(2))
    open_table(page, "Made up")
    page.get_by_label("Filter by FDR").fill("<0.001")
    page.get_by_role("button", name="Select these genes").click()
    assert marked_in(chart(page, "volcano"), "gene") == set(VOLCANO.query("fdr < 0.001")["gene"])


def test_cards_go_by_the_results_highlights_and_one_with_a_caution_is_last(visit):
    page = visit(FINDINGS)
    page.get_by_role("button", name="Show more").click()
    titles = page.locator("#clusters article h3 .badge").all_text_contents()
    assert (titles[:2], titles[-1]) == (["5", "3"], "2")
    expect(page.locator("#clusters article").last).to_contain_text("Follows one sample")
    expect(page.locator("#findings")).to_contain_text("Something was made up.")


def svg_texts(page, button):
    return {node.text for node in ElementTree.parse(downloaded(page, button)).findall(".//{*}text")}


def test_every_figure_saves_as_svg_with_its_text_as_text(visit):
    page = visit(with_made_up(awkward()), width=1800)
    assert set(AWKWARD) <= svg_texts(page, page.get_by_role("button", name="Save SVG"))
    assert set(AWKWARD[1:]) <= svg_texts(page, page.get_by_label("Save Treated against control as SVG"))
    assert {"Survival", "log-rank p = 0.003", "T-cell"} <= svg_texts(
        page, page.get_by_label("Save Survival as SVG").first
    )
    assert page.locator("chart-view").count() == page.locator("button.save").count()


def test_results_without_a_matrix_have_a_linked_report_too(visit):
    page = visit(render_sections([FINDINGS.section("made_up")], "geneweft made-up a<b"))
    assert page.locator("nav a").all_text_contents() == ["Findings", "Tables", "Methods"]
    expect(page.locator("pre")).to_have_text("geneweft made-up a<b")
    top = VOLCANO.loc[VOLCANO["y"].idxmax()]
    page.mouse.click(*place_in(chart(page, "volcano"), top["x"], top["y"]))
    assert column(page, "id") == [top["gene"]]
    expect(page.locator(".selection .about")).to_contain_text("FDR")
    page.mouse.click(*place_in(chart(page, "traits"), 2, 3))
    assert marked_in(chart(page, "traits"), "gene_cluster") == {4}


def test_gaps_in_a_column_are_in_the_key_of_the_principal_components(visit):
    sheet = FINDINGS.data.sample_info.assign(sex=["F", "M", ""] * 4)
    page = visit(replace(FINDINGS, data=replace(FINDINGS.data, sample_info=sheet)))
    page.get_by_label("Colour by").select_option(label="sex")
    assert chart(page, "sample_pca").locator(".key text").all_text_contents() == ["sex:", "F", "M", "missing"]


def test_long_names_and_close_values_are_told_apart(visit):
    names = [f"a_very_long_name_for_a_sample_of_liver_from_the_mouse_{letter}" for letter in "UVWXYZ"]
    table = pd.DataFrame([np.linspace(10.69, 11.27, 6), np.arange(6.0)], ["g0", "g1"], names)
    page = visit(Findings(as_expression(table)))
    labels = [text for text in svg_texts(page, page.get_by_role("button", name="Save SVG")) if "…" in text]
    assert sorted(label[-1] for label in labels) == list("UVWXYZ")
    search(page, "g0")
    ticks = page.locator(".selection .y-ticks text")
    ticks.first.wait_for()
    assert ticks.all_text_contents() == ["10.8", "11.0", "11.2"]
