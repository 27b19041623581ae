"""The decisions alone: nothing here opens a socket."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("streamlit")
from starlette.datastructures import Headers

from textcnn.messages import UserError
from textcnn.ui import classroom, home
from textcnn.ui.server import gate, guard


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.7", "lab.invalid"])
def test_these_addresses_make_a_classroom(address):
    assert classroom.is_beyond_loopback(address)


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.1.1", "::1", "LocalHost", "::ffff:7f00:1"])
def test_these_do_not(address):
    assert not classroom.is_beyond_loopback(address)


@pytest.fixture
def options(monkeypatch, idle_home):
    """Streamlit's settings, and all that turning the classroom on changes, for one test."""
    chosen = {
        "server.address": "127.0.0.1",
        "server.maxUploadSize": 1000,
        "server.allowedHosts": [],
        "browser.serverAddress": "localhost",
    }
    monkeypatch.setattr("streamlit.get_option", chosen.get)
    monkeypatch.setattr(classroom.config, "set_option", chosen.__setitem__)
    monkeypatch.setattr(classroom.input_limits, "MAX_BYTES", classroom.input_limits.MAX_BYTES)
    monkeypatch.setattr(classroom, "_cookie", None)
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    monkeypatch.delenv(classroom.SWITCH, raising=False)
    return chosen


def test_listening_beyond_loopback_is_enough(options):
    assert not classroom.is_wanted()
    options["server.address"] = "0.0.0.0"
    assert classroom.is_wanted()


@pytest.mark.parametrize(("local", "reached"), [("127.0.0.1", True), ("192.0.2.7", False)])
def test_so_is_a_connection_that_arrives_there(options, local, reached):
    seen = []

    async def app(scope, receive, send):
        seen.append("app")

    async def send(message):
        seen.append(message["type"])

    scope = {"type": "websocket", "server": (local, 8501), "headers": [], "path": "/"}
    # Playwright, once the browser tests have started it, keeps an event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, gate.JoinedOnly(app)(scope, None, send)).result()
    assert seen == (["app"] if reached else ["websocket.close"])


def test_a_class_reaches_the_server_by_number_and_never_gets_the_teachers_workspace(options):
    by_number = Headers({"host": "192.0.2.7:8501", "origin": "http://192.0.2.7:8501"})
    assert not guard.is_own_request(by_number)
    classroom.turn_on()
    assert guard.is_own_request(by_number)
    assert not guard.is_own_request(Headers({"host": "other.invalid"}))
    assert not guard.is_own_request(Headers({"host": "localhost", "origin": "http://LOCALHOST"}))
    assert classroom.input_limits.MAX_BYTES == 100 * 10**6
    with pytest.raises(UserError, match="join the class"):
        home.current_workspace()


def test_an_allowance_comes_back():
    now = [0]
    allowance = gate.Allowance(60, lambda: now[0])
    allowance.spend("a", 3)
    now[0] = 30
    allowance.spend("a")
    assert (allowance.spent("a"), allowance.spent("b")) == (4, 0)
    now[0] = 61
    assert allowance.spent("a") == 1
