"""Make the manual's pictures again: python -m scripts.make_pictures

Those of docs/classics.md, and of the first screens, are drawn only if the reference data lie in ../shared.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

import geneweft as gw
from benchmarks.browser import chromium, opened
from geneweft import example
from geneweft.cli.main import run_command
from geneweft.report.page import render

ROOT = Path(__file__).resolve().parents[1]
IMAGES, DATA = ROOT / "docs" / "images", ROOT.parent / "shared" / "data"
CLASSICS = {
    **{name: name for name in ("eisen_yeast", "eisen_serum", "tamayo", "yeung", "brown")},
    "tavazoie": "tavazoie_motifs",
    "golub": "golub_genes",
    "subramanian": "subramanian_wild_type",
}


def save_small(png: bytes, name: str, scale: float = 1) -> None:
    """With 256 colours, a third of the size."""
    picture = Image.open(BytesIO(png)).convert("RGB")
    picture.thumbnail((scale * picture.width, scale * picture.height))
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / name, optimize=True)


def draw_classics() -> None:
    page = (ROOT / "docs" / "classics.md").read_text(encoding="utf-8").replace("\\\n", " ")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").symlink_to(DATA)
        for script, *paths in map(shlex.split, re.findall(r"^python (.*)", page, re.MULTILINE)):
            subprocess.run([sys.executable, ROOT / script, *paths], cwd=folder, check=True)
        for name, figure in CLASSICS.items():
            save_small(Path(folder, "figures", f"{figure}.png").read_bytes(), f"classic_{name}.png", 0.6)


def draw_example(browser: Browser) -> None:
    result = gw.run(
        gw.read(example.EXPRESSION),
        gene_sets=gw.read_go(example.ONTOLOGY, example.ANNOTATIONS),
        promoters=gw.read_promoters(example.PROMOTERS),
        title="The yeast cell cycle (Spellman et al. 1998)",
    )
    for name, figure in (("heatmap", gw.plot.heatmap(result)), ("overview", gw.plot.overview(result))):
        figure.savefig(png := BytesIO(), format="png")
        save_small(png.getvalue(), f"{name}.png")
    with page_of(browser, result) as page:
        save_screen(page, "cards.png")
        page.locator("#clusters h3 .link").first.click()
        page.get_by_role("link", name="Heat map").click()
        page.get_by_role("button", name="Reset").click()
        save_screen(page, "report.png")


def draw_studies(browser: Browser) -> None:
    reads, cohort = DATA / "rnaseq", DATA / "studies" / "glioma_phillips"
    sets = DATA / "gsea" / "h.all.v7.0.symbols.gmt"
    airway = [
        reads / "airway_rawcounts.csv",
        "--samples",
        reads / "airway_metadata.csv",
        "--id-map",
        reads / "human_ids.tsv.gz",
    ]
    glioma = [cohort / "expression.tsv.gz", "--samples", cohort / "samples.tsv"]
    for name, title, arguments in (
        ("experiment", "Airway smooth muscle cells and dexamethasone (Himes et al. 2014)", airway),
        ("cohort", "High-grade gliomas (Phillips et al. 2006)", glioma),
    ):
        with tempfile.TemporaryDirectory() as folder:
            run_command(list(map(str, ["run", *arguments, "--gene-sets", sets, "-o", folder])))
            with page_of(browser, replace(gw.load(folder), title=title)) as page:
                save_screen(page, f"{name}.png")


def draw_time_course() -> None:
    folder = DATA / "studies" / "fission"
    result = gw.run(gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv"))
    figure = gw.plot.heatmap(result, means=True, size=(3.5, 5), title="Response to stress")
    figure.savefig(png := BytesIO(), format="png")
    save_small(png.getvalue(), "time_course.png")


@contextmanager
def page_of(browser: Browser, result: gw.Analysis) -> Iterator[Page]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "report.html")).write_text(render(result), encoding="utf-8")
        with opened(browser, path, 1440, 860) as page:
            yield page


def save_screen(page: Page, name: str) -> None:
    page.wait_for_timeout(1000)  # charts are drawn once they are in view
    save_small(page.screenshot(), name)


if __name__ == "__main__":
    with chromium() as running:
        draw_example(running)
        if DATA.is_dir():
            draw_studies(running)
    if DATA.is_dir():
        draw_time_course()
        draw_classics()
