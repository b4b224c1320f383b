"""Every command and snippet of the manual runs, with the reference data as `data/`, and finds what it says.

In a console block, a line without a prompt must be part of what the command above it prints.
"""

import re
import shlex
from glob import glob
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import geneweft as gw

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TUTORIAL = PAGES.pop("tutorial.md")
RECIPES = PAGES.pop("recipes.md").split("\n## ")[1:]

pytestmark = pytest.mark.filterwarnings("ignore::geneweft.GeneweftWarning")


def expanded(word):
    return sorted(glob(word)) or [word] if "*" in word else [word]  # noqa: PTH207


@pytest.fixture
def follow(shared, command, tmp_path, monkeypatch):
    """Run the blocks of a text in an empty folder, and return the names that its snippets define."""
    (tmp_path / "data").symlink_to(shared / "data")
    monkeypatch.chdir(tmp_path)

    def run(text):
        names = {}
        for language, code in BLOCK.findall(text):
            if language == "python":
                exec(code, names)
                continue
            for step in re.split(r"^\$ ", code.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                line, *quoted = step.splitlines()
                program, *words = shlex.split(line, comments=True)
                assert program == "geneweft"
                outcome = command(*(part for word in words for part in expanded(word)))
                for sentence in quoted:
                    assert sentence in outcome.err + outcome.out
        return names

    return run


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if BLOCK.search(text)])
def test_page(page, follow):
    follow(PAGES[page])


def test_the_reference_has_every_public_name():
    packages = re.findall(r"^::: (.*)", PAGES["reference.md"], re.MULTILINE)
    listed = [name for package in packages for name in import_module(package).__all__]
    assert sorted([*listed, "plot"]) == sorted([*gw.__all__, *gw.plot.__all__])


def table(folder, name):
    return pd.read_csv(f"{folder}/{name}.tsv", sep="\t")


def test_tutorial(follow):
    names = follow(TUTORIAL)
    module = names["genes"].set_index("symbol")["module"]
    assert module["HTB1"] == module["HHF1"] == names["histones"]
    assert table("cycle", "cluster_summary").set_index("cluster").loc[names["histones"], "stability"] > 0.75
    replication = table("cycle", "enrichment").query("telling and name == 'DNA replication'")
    assert table("cycle", "motifs").merge(replication[["cluster"]])["consensus"].str.contains("ACGCG").any()


def recipe(heading):
    [text] = [text for text in RECIPES if text.startswith(heading)]
    return text


def test_each_recipe_is_tested():
    tested = re.findall(r'follow\(recipe\("(.*?)"\)\)', Path(__file__).read_text("utf-8"))
    assert sorted(map(recipe, tested)) == sorted(RECIPES)


def write_as_salmon(counts):
    """Each gene gets a long isoform with three quarters of its reads, and a short one."""
    isoforms = pd.concat(
        pd.DataFrame({"Name": counts.index + suffix, "gene": counts.index, "Length": length, "share": share})
        for suffix, length, share in (("_long", 3000, 0.75), ("_short", 900, 0.25))
    )
    isoforms[["Name", "gene"]].to_csv("tx2gene.csv", index=False)
    for sample in counts:
        reads = counts.loc[isoforms["gene"], sample].to_numpy() * isoforms["share"]
        effective = isoforms["Length"] - 200
        tpm = 1e6 * reads / effective / (reads / effective).sum()
        quant = isoforms[["Name", "Length"]].assign(EffectiveLength=effective, TPM=tpm, NumReads=reads)
        Path("quants", sample).mkdir(parents=True)
        quant.to_csv(f"quants/{sample}/quant.sf", sep="\t", index=False, float_format="%.6f")


def test_salmon_recipe(follow):
    counts = pd.read_csv("data/rnaseq/airway_rawcounts.csv", index_col=0)
    write_as_salmon(counts[counts.sum(axis=1) >= 10])
    tests = follow(recipe("Salmon folders"))["tests"]
    assert 4500 < (tests["fdr"] < 0.05).sum() < 5500
    assert {"DUSP1", "KLF15", "PER1"} <= set(tests.query("fdr < 0.05 and log2_fold_change > 1")["symbol"])
    assert table("airway", "enrichment").query("telling").groupby("cluster_name")[
        "term"
    ].first().to_dict() == {
        "up with dex": "HALLMARK_TNFA_SIGNALING_VIA_NFKB",
        "down with dex": "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION",
    }


def test_time_course_recipe(follow):
    follow(recipe("A two-factor time course"))
    called = table("fission", "differential_summary").set_index("test")["called"]
    assert called["any change"] > 4000
    assert called["any change with strain"] < 100
    assert called["strain:minute"] < 10
    assert (
        table("fission", "cluster_summary").nlargest(1, "size")["name"].item().startswith("peaks at 30 min")
    )
    for figure in ("fission/patterns.pdf", "fission/overview.pdf", "figure1.pdf"):
        assert b"/Font" in Path(figure).read_bytes()


def test_single_cell_recipe(follow):
    follow(recipe("Single cells"))
    pattern = table("blood", "gene_clusters").set_index("id")["cluster"]
    name = pattern.map(table("blood", "cluster_summary").set_index("cluster")["name"])
    assert name["ISG15"] == name["IFIT1"] == "up in stim"
    assert re.search("up in stim.*Monocytes", name["CXCL10"])
    assert name["MS4A1"] == "up in B cells"
    terms = table("blood", "enrichment").query("telling and cluster_name == 'up in stim'")
    assert "HALLMARK_INTERFERON_ALPHA_RESPONSE" in set(terms["term"])
    assert "stim vs ctrl in B cells" in set(table("blood", "differential")["test"])


def survival(folder):
    return table(folder, "survival").astype({"subject": str}).set_index("subject")


def test_breast_recipe(follow):
    follow(recipe("A cohort with a batch"))
    module = table("nki", "gene_clusters").set_index("symbol").loc["BUB1", "cluster"]
    assert survival("nki").loc[str(module), "hazard_ratio"] > 1
    assert survival("nki").loc[str(module), "fdr"] < 0.05
    assert table("vdx", "preservation").set_index("cluster").loc[module, "verdict"] == "preserved"

    markers = table("nki", "markers").groupby("cluster").head(5).groupby("symbol")["cluster"].first()
    assert markers[["ESR1", "GABRP", "ERBB2"]].is_unique
    assert set(table("vdx", "subtype_presence")["verdict"]) == {"present"}
    for folder in ("nki", "vdx"):
        grade = table(folder, "module_traits").set_index(["cluster", "column"]).loc[module, "grade"]
        assert grade["strength"] > 0
        assert grade["p"] < 0.05
        er = table(f"data/studies/breast_{folder}", "samples").set_index("sample")["er"]
        positive = er.groupby(table(folder, "sample_clusters").set_index("id")["cluster"]).mean()
        assert positive[markers["ESR1"]] > 0.8
        assert positive[markers["GABRP"]] < 0.2
    assert survival("nki").loc["subtypes", "p"] < 0.05 < survival("vdx").loc["subtypes", "p"]


def test_glioma_recipe(follow):
    follow(recipe("Subtypes that differ in survival"))
    assert survival("phillips").loc["subtypes", "p"] < 0.05
    assert survival("freije").loc["subtypes", "p"] < 0.001
    first, second = (
        table(folder, "subtype_survival").set_index("cluster") for folder in ("phillips", "freije")
    )
    best = first["median"].idxmax()
    for months in first["median"], second["median"]:
        assert months[best] > 48
        assert months.drop(best).max() < 24
    assert len(table("phillips", "gsea")) == 50


def test_liver_recipe(follow):
    best = follow(recipe("A module that goes with weight"))["best"]
    assert best["before"] > 0.4
    assert best["strength"] > 0.3
    assert (table("males", "preservation")["verdict"] == "preserved").mean() > 0.5


def test_geo_recipe(follow):
    follow(recipe("A GEO series"))
    assert 300 < table("kidney", "differential_summary")["called"].item() < 1000


def test_slides_recipe(follow):
    follow(recipe("Raw two-colour slides"))
    called = table("swirl", "differential").query("fdr < 0.05").set_index("id")
    assert len(called) > 100
    assert called.loc["BMP2", "log2_fold_change"] < -1
