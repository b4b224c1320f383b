"""Tables are searched as they are shown, sorted by meaning, and never cut without a way to read them."""

from dataclasses import replace

import pandas as pd
from playwright.sync_api import expect

from geneweft.report import tables
from tests.report.reader import column, open_table, table_sheet
from tests.view.planted import planted

PLANTED = planted()


def test_truth_values_symbols_and_terms_are_found_as_they_are_shown(visit):
    about = PLANTED.data.gene_info.assign(symbol=[f"SYM{row}" for row in range(130)])
    terms = PLANTED.enrichment.assign(telling=[True, False] * 6, name=[*"abcdefg", "GO_CELL_CYCLE", *"hijk"])
    findings = PLANTED.with_sections(replace(PLANTED.section("enrichment"), frames={"enrichment": terms}))
    page = visit(replace(findings, data=replace(findings.data, gene_info=about)))
    open_table(page, "Enriched terms")
    page.get_by_label("Search this table").fill("yes")
    assert column(page, "cluster") == ["1", "3", "5", "7", "9", "11"]
    open_table(page, "Markers")
    page.get_by_label("Search this table").fill("sym6")
    assert column(page, "id") == ["g6"]
    page.get_by_label("Number, term or gene").fill("cell cycle")
    expect(page.locator("#clusters article h3 .badge")).to_have_text(["8"])


def test_dates_and_times_sort_by_time_and_long_cells_open(visit):
    dates = ["1/15/1999", "12/2/1997", "3/20/1998"] * 4
    sheet = pd.DataFrame({"diagnosis": dates, "time": ["2 h", "30 min", "1 d"] * 4, "remark": "word " * 80})
    page = visit(replace(PLANTED, data=replace(PLANTED.data, sample_info=sheet)))
    open_table(page, "Sample sheet")
    for heading, expected in (
        ("diagnosis", [dates[1], dates[2], dates[0]]),
        ("time", ["30 min", "2 h", "1 d"]),
    ):
        page.get_by_role("button", name=heading, exact=True).click()
        assert column(page, heading)[::4] == expected
    cell = page.locator("#tables td summary").first
    cell.click()
    assert cell.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
    assert table_sheet(page)["remark"].tolist() == sheet["remark"].tolist()


def test_a_table_too_long_for_the_page_keeps_the_best_rows_of_each_test(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_ROWS", 4)
    tests = pd.DataFrame({"test": list("aaaabbbb"), "p": [1e-9, 1e-8, 1e-7, 1e-6, 0.4, 0.1, 0.2, 0.3]})
    (shown,) = tables.tables_of({"tests": tests}, [], {"genes": [], "samples": []})
    assert shown["columns"][1]["cells"].tolist() == [1e-9, 1e-8, 0.1, 0.2]
    assert "8 rows of tests.tsv" in shown["remark"]
