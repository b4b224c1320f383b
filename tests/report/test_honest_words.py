"""The page says what was really done: what was clustered, who chose, and which steps changed the data."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import geneweft as gw
from geneweft.cli.main import run_command
from geneweft.report.page import render


@pytest.fixture
def noise():
    values = np.random.default_rng(0).normal(8, 1, (200, 24))
    return pd.DataFrame(values, [f"p{row}_at" for row in range(200)], [f"s{n}" for n in range(24)])


@pytest.fixture
def command(tmp_path, noise):
    """Run a command on the noise, and give its folder."""
    noise.rename_axis("id").to_csv(tmp_path / "noise.csv")

    def run(name, *options):
        words = [name, tmp_path / "noise.csv", *options, "-o", tmp_path / "out"]
        assert run_command(list(map(str, words))) == 0
        return tmp_path / "out"

    return run


@pytest.mark.parametrize("options", [{}, {"method": "random", "n_clusters": 3}])
def test_clusters_that_nothing_tested_were_cut_and_do_not_form(visit, noise, options):
    headline = visit(gw.cluster(noise, **options)).locator(".headline")
    expect(headline).not_to_contain_text(" form ")
    assert "test" in headline.text_content() or "random" in headline.text_content()


def test_a_number_of_subtypes_that_the_user_fixed_says_so(visit, noise):
    findings = visit(gw.run(noise, n_subtypes=2)).locator("#findings")
    expect(findings).to_contain_text("As asked, the samples were cut into 2")
    expect(findings).not_to_contain_text("form 2")


def test_clustered_samples_are_not_called_genes(visit, noise):
    page = visit(gw.cluster(noise, axis="samples", n_clusters=3))
    expect(page.locator(".headline")).to_contain_text("The samples were cut into 3")
    expect(page.locator(".caption")).to_contain_text("3 sample clusters")
    page = visit(gw.cluster(gw.distances(noise.T), n_clusters=3))
    assert "gene" not in page.locator(".headline").text_content() + page.locator(".caption").text_content()


def test_the_methods_name_the_platform_and_the_samples_left_out(visit, command, noise, tmp_path):
    symbols = pd.Series([f"G{row // 2}" for row in range(200)], noise.index.rename("ID"), name="Gene Symbol")
    symbols.to_csv(tmp_path / "chip7.csv")
    folder = command("cluster", "-k", 3, "--platform", tmp_path / "chip7.csv", "--exclude-samples", "s17")
    methods = visit(folder).locator(".methods")
    expect(methods).to_contain_text("chip7.csv")
    expect(methods).to_contain_text("s17")


def test_a_cdt_without_its_tree_says_so_on_the_first_screen(visit, noise, tmp_path):
    gw.write_cdt(noise, tmp_path / "a.cdt", gene_tree=gw.hierarchical(noise))
    (tmp_path / "a.gtr").unlink()
    expect(visit(render(gw.load(tmp_path / "a.cdt"))).locator(".summary")).to_contain_text(
        "a.gtr is not beside"
    )


def test_a_folder_of_checks_leads_with_the_verdict_and_names_its_data(visit, command, noise, tmp_path):
    pd.DataFrame({"id": noise.columns, "condition": ["a", "b"] * 12}).to_csv(tmp_path / "s.csv", index=False)
    page = visit(command("qc", "--samples", tmp_path / "s.csv"))
    expect(page.locator("h1")).to_have_text("Sample checks: noise.csv")
    expect(page.get_by_text("All 24 samples passed")).to_have_class("headline")
