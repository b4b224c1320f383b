import re
from contextlib import ExitStack

import pytest

from benchmarks.browser import CHROMIUM, chromium, opened
from geneweft.report.page import render
from tests.view.planted import time_course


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
    return time_course().save(tmp_path_factory.mktemp("experiment") / "out", figures=[])
