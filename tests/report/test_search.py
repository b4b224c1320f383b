"""A name finds its own gene or none, and words find every gene that they describe."""

from dataclasses import replace

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from geneweft.model.expression import Expression
from geneweft.view.findings import Findings
from tests.report.reader import hovered, search, selected_ids, window
from tests.view.planted import planted

GENES = {
    "ENSG00000120129": ("DUSP1", "dual specificity phosphatase 1"),
    "ENSG00000087338.7": ("GMCL1", "germ cell-less 1"),
    "g3": ("IL10RB", "interleukin 10 receptor subunit beta"),
    "g4": ("CDC45", "cell division cycle 45"),
    "g5": ("ARG5,6", "acetylglutamate kinase"),
    "g6": ("CCND1", "Cyclin D1"),
    "g7": ("CDK4", "cyclin-dependent kinase 4"),
    "g8": ("TUBA4A", "TUBULIN ALPHA-4 CHAIN"),
    "g9": ("TUBB", "Beta-tubulin"),
}


def findings_with(about):
    values = np.random.default_rng(0).normal(size=(len(about), 4))
    return Findings(Expression(values, about.index, pd.Index(list("ABCD")), about))


WITH_SYMBOLS = pd.DataFrame(GENES.values(), pd.Index(GENES), ["symbol", "description"])
SYMBOLS_IN_TEXT = WITH_SYMBOLS.agg(" ".join, axis=1).to_frame("description")


def test_a_name_never_shows_a_gene_that_merely_looks_like_it(visit):
    for about in (WITH_SYMBOLS, SYMBOLS_IN_TEXT):
        page = visit(findings_with(about))
        for asked, similar in (("MCL1", "ENSG00000087338.7"), ("IL10", "g3"), ("CDC4", "g4")):
            assert search(page, asked) == "0 genes"
            expect(page.locator(".selection .unknown")).to_have_text(f"No such gene{asked}")
            assert page.locator(".selection chart-view").count() == 0
            page.locator(".selection .chip").click()
            assert selected_ids(page) == {similar}
        search(page, "cdc45")
        assert selected_ids(page) == {"g4"}


def test_words_find_every_gene_that_they_describe(visit):
    chip = WITH_SYMBOLS.rename(columns={"description": "Gene Title"})
    for about in (WITH_SYMBOLS, WITH_SYMBOLS[["description"]], chip.assign(Description="na").iloc[:, ::-1]):
        page = visit(findings_with(about))
        for word in ("cyclin", "tubulin", "kinase"):
            search(page, word)
            assert selected_ids(page) == {gene for gene, (_, text) in GENES.items() if word in text.lower()}


def test_versions_commas_and_genes_set_aside_are_understood(visit):
    data = findings_with(WITH_SYMBOLS).data
    lost = pd.DataFrame(
        {"id": [f"x{n}" for n in range(40)], "reason": "no reads", "symbol": [f"TNMD{n}" for n in range(40)]}
    )
    page = visit(Findings(replace(data, dropped=lost)), permissions=["clipboard-read"])
    search(page, "ENSG00000120129.5 ensg00000087338; ARG5,6, cdk4")
    assert selected_ids(page) == {"ENSG00000120129", "ENSG00000087338.7", "g5", "g7"}
    search(page, "DUR1,2 cdk4")
    expect(page.locator(".selection .unknown")).to_have_text("No such geneDUR1,2")
    assert search(page, ", ".join([*lost["symbol"], "nonesuch"])) == "0 genes"
    assert page.locator(".set-aside p").inner_text().split("\n") == [
        f"{name} (no reads)" for name in lost["symbol"]
    ]
    page.locator(".set-aside").get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()").split() == lost["symbol"].tolist()


def test_a_list_is_gathered_and_a_pasted_one_is_not_glued_to_the_last_search(visit):
    findings = planted()
    page = visit(findings, permissions=["clipboard-write"])
    assert search(page, "protein FAMILY7x") == "10 genes"
    assert selected_ids(page) == set(findings.gene_clusters.members(7))
    assert search(page, "g1, g20 SYM33;nonesuch") == "3 genes"
    assert {hovered(page, 0.5, down)[0] for down in (0.2, 0.5, 0.8)} == {"g1", "g20", "g33"}
    search(page, "G1")
    page.evaluate("navigator.clipboard.writeText('g7\\r\\ng8\\tg9\\r\\n')")
    page.keyboard.press("Control+V")
    assert selected_ids(page) == {"g1", "g7", "g8", "g9"}
    assert search(page, "nonesuch") == "0 genes"
    assert window(page) == [0, 130]
