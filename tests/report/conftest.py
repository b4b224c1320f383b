import re
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from benchmarks.browser import CHROMIUM, chromium, opened
from geneweft.report.page import render


@pytest.fixture(scope="package")
def browser(need):
    """For this package only: while Playwright runs, it owns the thread's event loop."""
    need(CHROMIUM, "Chromium")
    with chromium() as running:
        yield running


def has_no_stray_words(page):
    text = page.frames[-1].locator(".frame").text_content()
    assert not re.findall(r"\[object |undefined|null|NaN|\bfalse(?! disc| find)", text)


@pytest.fixture
def visit(browser, tmp_path):
    """Open the report of some findings, a page of HTML, or a result folder's own report."""
    with ExitStack() as stack:

        def open_page(findings, **options):
            path = (findings if isinstance(findings, type(tmp_path)) else tmp_path) / "report.html"
            if path.parent == tmp_path:
                path.write_text(findings if isinstance(findings, str) else render(findings), encoding="utf-8")
            page = stack.enter_context(opened(browser, path, **options))
            page.set_default_timeout(15_000)
            stack.callback(has_no_stray_words, page)
            return page

        yield open_page


@pytest.fixture(scope="package")
def experiment(tmp_path_factory):
    """The folder of a time course in two strains, in which 60 genes peak at 30 min and 60 fall."""
    random = np.random.default_rng(0)
    sheet = pd.MultiIndex.from_product(
        [["wt", "mutant"], [0, 30, 120], range(3)], names=["strain", "minute", "n"]
    )
    sheet = sheet.to_frame(index=False).sample(frac=1, random_state=0).drop(columns="n")
    sheet.index = [f"GSM{number}" for number in random.choice(9000, len(sheet), replace=False) + 1000]
    logs = random.normal(9, 1, (600, 1)) + random.normal(0, 0.1, (600, len(sheet)))
    logs[:60] += random.uniform(1.5, 3, (60, 1)) * (sheet["minute"] == 30).to_numpy()
    logs[60:120] -= random.uniform(1.5, 3, (60, 1)) * (sheet["minute"] == 120).to_numpy()
    genes = pd.Index([f"ENSG{row:011}" for row in range(600)])
    about = pd.DataFrame({"symbol": [f"SYM{row}" for row in range(600)]})
    result = gw.run(gw.Expression(random.poisson(2**logs), genes, sheet.index, about, sheet))
    return result.save(tmp_path_factory.mktemp("experiment") / "out", figures=[])
