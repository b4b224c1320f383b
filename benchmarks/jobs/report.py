"""The report's size, the cost of a redraw, and the time to make the report and the heat map."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import geneweft as gw
from geneweft.model.expression import as_expression
from geneweft.report.page import render
from geneweft.view.findings import Findings

from ..browser import chromium, opened
from ..job import Job, Timed, leukaemia

# Pan at each magnification from the whole genome down to single genes. Reading a pixel back makes the
# browser finish its drawing.
_MEAN_REDRAW = """() => {
    const { genes } = heatMap.viewer;
    const best = new Array(60).fill(Infinity);
    for (let repeat = 0; repeat < 5; repeat++) {
        for (const frame of best.keys()) {
            const span = genes.count * (30 / genes.count) ** (frame / (best.length - 1));
            const from = ((frame * 0.37) % 1) * (genes.count - span);
            const start = performance.now();
            genes.show(from, from + span);
            heatMap.draw();
            heatMap.pen.context.getImageData(0, 0, 1, 1);
            best[frame] = Math.min(best[frame], performance.now() - start);
        }
    }
    return best.reduce((sum, time) => sum + time) / best.length / 1000;
}"""


def _with_trees(data: Any) -> Findings:
    data = as_expression(data)
    genes, samples = gw.hierarchical(data), gw.hierarchical(data.T)
    return Findings(data, "Benchmark", genes, samples, genes.cut(30), samples.cut(3))


def _simulated(n_genes: int, n_samples: int) -> Findings:
    """Values that hardly compress, with ids and descriptions as long as a real genome's."""
    random = np.random.default_rng(0)
    loadings = random.normal(size=(n_genes, 12))
    factors, values = random.normal(size=(12, n_samples)) / 3, random.normal(8, 1, (n_genes, n_samples))
    for start in range(0, n_genes, 1000):
        values[start : start + 1000] += loadings[start : start + 1000] @ factors
    values.flags.writeable = False  # so that it is not copied
    ids = pd.Index([f"ENSG{number:011}" for number in random.choice(300_000, n_genes, replace=False)])
    words = random.choice(
        ["".join(random.choice(list("aceilmnoprst"), 7)) for _ in range(3000)], (n_genes, 4)
    )
    about = pd.DataFrame({"description": [" ".join(row) for row in words]})
    data = gw.Expression(
        values, ids, pd.Index([f"sample {n}" for n in range(1, n_samples + 1)]), about, scale="log"
    )
    genes = gw.hierarchical(pd.DataFrame(loadings, ids))
    return Findings(
        data, "Benchmark", genes, gw.hierarchical(pd.DataFrame(factors.T, data.samples)), genes.cut(300)
    )


@contextmanager
def _in_browser(html: str) -> Iterator[tuple[Any, float]]:
    """The page, and the seconds that it took to open."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        (path := Path(folder, "report.html")).write_text(html, encoding="utf-8")
        start = time.perf_counter()
        with opened(browser, path) as page:
            yield page, time.perf_counter() - start


def _redraw(html: str) -> Timed:
    with _in_browser(html) as (page, _):
        return Timed(len(html.encode()), page.evaluate(_MEAN_REDRAW))


def _under_20_megabytes(_: Any, n_bytes: int, __: Any) -> None:
    assert n_bytes < 20e6, f"the report has {n_bytes / 1e6:.1f} MB"


def _open_and_search(findings: Findings) -> Timed:
    with _in_browser(render(findings)) as (page, seconds):
        page.get_by_label("Search genes").fill(findings.data.genes[-1])
        page.locator(".selection .profile").wait_for()
        assert page.evaluate(_MEAN_REDRAW) < 0.1, "a redraw is too slow to pan by"
        return Timed(None, seconds)


def _heat_map(findings: Findings) -> None:
    gw.plot.heatmap(findings).savefig(BytesIO(), format="png")


JOBS = [
    Job(
        "page",
        "Write the report, ALL",
        lambda: _with_trees(leukaemia()),
        lambda findings: len(render(findings)),
    ),
    Job("heat_map", "Draw and save the heat map, ALL", lambda: _with_trees(leukaemia()), _heat_map),
    Job(
        "redraw",
        "Redraw a report of 60,000 x 200, which is under 20 MB",
        lambda: (render(_simulated(60_000, 200)), render(_simulated(2_500, 80))),
        lambda pages: _redraw(pages[0]),
        "the same at 2,500 x 80",
        lambda pages: _redraw(pages[1]),
        _under_20_megabytes,
        target=0.5,
    ),
    Job("open", "Open a report of 60,000 x 1,000", lambda: _simulated(60_000, 1_000), _open_and_search),
    Job(
        "open_wide", "Open a report of 20,000 x 10,000", lambda: _simulated(20_000, 10_000), _open_and_search
    ),
]
