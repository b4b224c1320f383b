"""Open a report in headless Chromium with the network blocked, for benchmarks, tests and pictures."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@contextmanager
def opened(
    browser: Browser, path: Path, width: int = 1400, height: int = 900, **options: Any
) -> Iterator[Page]:
    """The page, once its report is ready. Any request, console error or exception is an error."""
    faults: list[str] = []

    def refuse(route: Any) -> None:
        faults.append(f"request for {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": width, "height": height}, offline=True, **options) as context:
        context.route(lambda url: url != path.as_uri(), refuse)
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.goto(path.as_uri(), timeout=120_000)
        page.frames[-1].wait_for_selector("body.ready, .failure", timeout=120_000)
        if not faults:
            yield page
    if faults:
        raise AssertionError("\n".join(faults))
