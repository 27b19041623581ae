"""The server under a base path and other names. All of it listens on loopback."""

import re

import pytest
import requests

from tests.browser.driver import serving, wait_until
from tests.browser.test_guard import HANDSHAKE
from textcnn import paths
from textcnn.workspace.workspace import Workspace

# The real server with no pages to warm up, and a route that looks at its own connection.
BARE_APP = """
import gc, socket
import streamlit as st
from starlette.responses import JSONResponse
from starlette.routing import Route
from textcnn.ui.server import setup

async def no_delay(request):
    for each in gc.get_objects():
        if type(each) is socket.socket and f"raddr={tuple(request.client)}" in repr(each):
            return JSONResponse(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))

setup.warm_up.start = lambda: None
routes = [Route("/no-delay", no_delay), *setup.ROUTES]
app = st.App(lambda: None, middleware=setup.MIDDLEWARE, routes=routes, lifespan=setup.lifespan)
"""


def get(url, **options):
    with requests.Session() as session:
        session.trust_env = False  # no proxy stands between us and loopback
        return session.get(url, allow_redirects=False, **options)


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted")
    (folder / "bare.py").write_text(BARE_APP, encoding="utf-8")
    options = [
        "--server.address=127.0.0.1", "--server.baseUrlPath=cnn", "--logger.hideWelcomeMessage=1",
        "--browser.gatherUsageStats=0", "--browser.serverAddress=https://lab.invalid",
        "--server.allowedHosts=*.lab.invalid", "--server.allowedHosts=127.0.0.1",
    ]  # fmt: skip
    with serving(folder, *options, script=folder / "bare.py", PYTHONPATH=str(paths.ROOT)) as server:
        yield server


def test_a_connection_does_not_hold_small_messages_back(hosted):
    assert get(f"{hosted.url}/no-delay").json()


def test_scripts_and_the_printed_address_have_the_base_path(hosted):
    for script in ("plotly.min.js", "components/plot.js"):
        assert "javascript" in get(f"{hosted.url}/cnn/lab/{script}").headers["Content-Type"]
    assert "URL: https://lab.invalid/cnn/\n" in hosted.log.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "a.lab.invalid", "Origin": "https://a.lab.invalid"}, 101),
        ({"Origin": "https://lab.invalid"}, 101),
        ({"Origin": "https://other.invalid"}, 403),
        ({"Host": "other.invalid"}, 403),
    ],
)
def test_streamlit_and_the_guard_agree_on_names(hosted, headers, status):
    assert hosted.status("/cnn/_stcore/stream", **headers, **HANDSHAKE) == status


def test_only_the_health_check_answers_to_any_name(hosted):
    assert hosted.status("/cnn/_stcore/health", Host="pod.invalid") == 200
    assert hosted.status("/cnn/_stcore/health", Origin="http://other.invalid") == 403
    for path in ("/cnn/", "/cnn/_stcore/metrics", "/cnn/train/_stcore/health"):
        assert hosted.status(path, Host="pod.invalid") == 403


def test_the_owners_link_opens_their_own_workspace(watched_tab, tmp_path, reviews):
    # To the app any name but localhost is a public one, and this one is short for 127.0.0.1.
    options = "--server.address=127.1", "--server.baseUrlPath=v1.0"
    dataset = Workspace(tmp_path / "home", tmp_path / "home").add_dataset(reviews)
    with serving(tmp_path, *options) as server, watched_tab(server) as tab:
        server.url += "/v1.0"
        printed = wait_until(lambda: re.search(r"/v1.0/\?owner=(\S+)", server.log.read_text()))
        assert "out of date" in get(f"{server.url}/?owner=of-last-week").text
        assert get(f"{server.url}/train/?run=a").headers["Location"] == "../train?run=a"

        page = tab.open("data", owner=printed[1], dataset=dataset)
        assert "owner" not in tab.address
        tab.expect(page.locator(".lab-data-head")).to_contain_text("400")
        tab.expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
        cookies = [each for each in page.context.cookies() if each["value"] == printed[1]]
        assert [(each["path"], each["httpOnly"]) for each in cookies] == [("/v1.0", True)]

        page = tab.open("data", dataset=dataset)  # another browser, which joins by the code
        tab.expect(page.locator(".lab-data-head")).to_have_count(0)
