"""One server and one Chromium for all browser tests. docs/pages.md shows how to use them."""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from tests.browser.driver import Tab, serving, wait_until
from tests.homes import set_limits
from tests.recipes import SMALL
from textcnn.config import configure
from textcnn.workspace.demos import DEMOS
from textcnn.workspace.workspace import Workspace

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "server", "school"} & set(item.fixturenames):
            item.add_marker(pytest.mark.browser)
            # On a busy machine a page can look idle too early. The summary lists every second try.
            item.add_marker(pytest.mark.flaky(reruns=1))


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
def school(tmp_path_factory):
    """A class's server. `tab.open` joins it."""
    require(find_spec("streamlit"), "Streamlit")
    folder = tmp_path_factory.mktemp("课堂")
    set_limits(folder / "home", upload_mb=1)
    with serving(folder, classroom=True) as running:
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


@pytest.fixture(scope="session")
def workspace(server):
    """The server's own, so a test can add data sets and runs directly."""
    return Workspace(server.home, server.home)


def finished(workspace, run_id):
    run = wait_until(lambda: workspace.run(run_id))
    wait_until(lambda: not run.status.state.active)
    assert run.has_model, run.status.error
    return run


@pytest.fixture(scope="session")
def demo(workspace):
    return finished(workspace, DEMOS["en"])


@pytest.fixture(scope="session")
def chinese_demo(workspace):
    return finished(workspace, DEMOS["zh"])


@pytest.fixture(scope="session")
def trained(workspace):
    """`trained(dataset, **settings)` is a small run, finished by the server's worker."""

    def train(dataset, name="", **settings):
        run = workspace.submit(workspace.add_dataset(dataset), configure(**SMALL | settings), name)
        return finished(workspace, run.id)

    return train
