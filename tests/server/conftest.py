"""A real server on a free loopback port, and a real browser."""

import shutil
import threading
from contextlib import contextmanager

import pytest

from verlan.server.api import load_models
from verlan.server.guard import Guard, address_of, listen, server_for

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def pipelines():
    """The shipped models, as `verlan serve` loads them."""
    return load_models(())


@pytest.fixture(scope="session")
def browser():
    """One headless Chromium for all the tests. Each opens, and closes, its own context."""
    playwright = pytest.importorskip(
        "playwright.sync_api", reason="browser tests need the playwright package"
    )
    executable = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if executable is None:
        pytest.skip("browser tests need `chromium` on PATH (Debian and Ubuntu: apt install chromium)")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def axe():
    """``assert axe(page) == []``: the faults of accessibility that axe-core finds in the page."""
    checker = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()

    def violations(page):
        # Without preload, axe does not fetch the style sheets again.
        found = checker.run(page, options={"resultTypes": ["violations"], "preload": False})
        return [
            f"{rule['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for rule in found.response["violations"]
            for node in rule["nodes"]
        ]

    return violations


@pytest.fixture(scope="session")
def serving():
    """``with serving(app) as url``: the application behind its guard, in a thread of this process."""

    @contextmanager
    def serve(app, *, public=(), **settings):
        guard = Guard(port=0, **settings)
        server = server_for(app, guard, public=public)
        with listen(guard) as listener:
            url = address_of(listener)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()

    return serve
