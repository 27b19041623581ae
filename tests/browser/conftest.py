"""One server and one Chromium for all browser tests. docs/pages.md shows how to use them."""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.browser.driver import Tab, serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


def require(found, what):
    if not found:
        give_up = pytest.fail if os.environ.get("TEXTCNN_REQUIRE_ALL") == "1" else pytest.skip
        give_up(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def browser():
    require(find_spec("streamlit"), "Streamlit")
    require(find_spec("playwright"), "Playwright")
    program = require(next(filter(None, map(shutil.which, BROWSERS)), None), "Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    require(find_spec("streamlit"), "Streamlit")
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def watched_tab(browser):
    """`with watched_tab(server) as tab`, for a test that starts a server of its own."""

    @contextmanager
    def watching(server):
        logged = server.log.stat().st_size
        tab = Tab(browser, server)
        yield tab
        tab.close()
        log = server.log.read_bytes()[logged:].decode(errors="replace")
        assert not tab.problems, "\n".join([*tab.problems, log])

    return watching


@pytest.fixture
def tab(watched_tab, server):
    """Fails the test on a Streamlit exception, a console error or a request to another origin."""
    with watched_tab(server) as opened:
        yield opened
