"""The decisions alone: nothing here opens a socket."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("streamlit")
from starlette.datastructures import Headers
from streamlit import config

from textcnn.messages import UserError
from textcnn.ui import classroom, home
from textcnn.ui.server import gate, guard
from textcnn.ui.server.address import urls
from textcnn.workspace.classroom.joining import admit
from textcnn.workspace.workspace import Workspace


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.7", "lab.invalid"])
def test_these_addresses_make_a_classroom(address):
    assert classroom.is_beyond_loopback(address)


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.1.1", "::1", "LocalHost", "::ffff:7f00:1"])
def test_these_do_not(address):
    assert not classroom.is_beyond_loopback(address)


@pytest.fixture
def options(monkeypatch, idle_home):
    """The settings given to Streamlit, and all that turning the classroom on changes."""
    chosen = {"server.address": "127.0.0.1", "server.maxUploadSize": 1000}
    usual = config.get_option
    for place in ("streamlit.get_option", "streamlit.config.get_option"):
        monkeypatch.setattr(place, lambda name: chosen[name] if name in chosen else usual(name))
    monkeypatch.setattr(config, "is_manually_set", chosen.__contains__)
    monkeypatch.setattr(config, "set_option", chosen.__setitem__)
    monkeypatch.setattr(classroom.input_limits, "MAX_BYTES", classroom.input_limits.MAX_BYTES)
    monkeypatch.setattr(classroom, "_cookie", None)
    monkeypatch.setattr(classroom, "_owner_secret", None)
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    monkeypatch.delenv(classroom.SWITCH, raising=False)
    classroom.limit_uploads.cache_clear()
    return chosen


def reaches_the_app(local="192.0.2.7", cookie=""):
    """Whether the gate passes a websocket on."""
    seen = []

    async def app(scope, receive, send):
        seen.append("app")

    async def send(message):
        seen.append(message["type"])

    scope = {"type": "websocket", "server": (local, 8501), "path": "/", "query_string": b""}
    scope["headers"] = [(b"cookie", cookie.encode())]
    # Playwright, once the browser tests have started it, keeps an event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, gate.JoinedOnly(app)(scope, None, send)).result()
    assert seen in (["app"], ["websocket.close"])
    return seen == ["app"]


def test_listening_beyond_loopback_is_enough(options):
    assert not classroom.is_wanted()
    options["server.address"] = "0.0.0.0"
    assert classroom.is_wanted()


def test_so_is_a_connection_that_arrives_there(options):
    assert reaches_the_app("127.0.0.1") and not reaches_the_app("192.0.2.7")


def test_the_owner_has_no_upload_limit_until_a_student_comes(options, idle_home, capsys):
    classroom.turn_on()
    [secret] = re.findall(r"owner=(\S+)", capsys.readouterr().out)
    assert classroom.workspace_of({classroom.owner_cookie_name(): secret}) == Workspace.default()
    assert reaches_the_app(cookie=f"{classroom.owner_cookie_name()}={secret}")
    assert not reaches_the_app(cookie=f"{classroom.owner_cookie_name()}={secret[:-1]}")
    assert (options["server.maxUploadSize"], classroom.input_limits.MAX_BYTES) == (1000, 10**9)

    assert reaches_the_app(cookie=f"{classroom.cookie_name()}={admit(idle_home)}")
    assert (options["server.maxUploadSize"], classroom.input_limits.MAX_BYTES) == (50, 10**8)


def test_a_projected_terminal_shows_no_owners_link(options, monkeypatch, capsys):
    monkeypatch.setenv(classroom.SWITCH, "1")
    options["server.address"] = "0.0.0.0"
    classroom.turn_on()
    assert re.fullmatch(r"Join code: \S+", capsys.readouterr().out.strip())
    assert not reaches_the_app(cookie=f"{classroom.owner_cookie_name()}=")


NAMED = {"browser.serverAddress": "lab.invalid"}
WITH_PORT = NAMED | {"browser.serverPort": 443}
WHOLE = {"browser.serverAddress": "https://Lab.invalid/user/ann/proxy/8501/"}
WILDCARD = {"server.allowedHosts": ["*.lab.invalid"]}


@pytest.mark.parametrize(
    ("given", "host", "origin", "is_own"),
    [
        ({}, "127.0.0.1:8501", "https://lab.invalid", False),
        ({}, "127.0.0.1:8501", "http://localhost:3000", False),
        ({}, "a.lab.invalid", None, False),
        (WILDCARD, "A.lab.invalid:8443", "https://A.lab.invalid:8443", True),
        (WILDCARD, "a.lab.invalid", "https://b.lab.invalid", False),
        (WILDCARD, "otherlab.invalid", None, False),
        (NAMED, "127.0.0.1:8501", "https://lab.invalid", True),
        (NAMED, "lab.invalid", "https://lab.invalid:8443", True),
        (NAMED, "lab.invalid:8501", "http://lab.invalid:3000", False),
        (NAMED, "127.0.0.1:8501", "https://lab.invalid.other.invalid", False),
        (NAMED, "127.0.0.1:8501", "null", False),
        (NAMED, "other.invalid", "https://lab.invalid", False),
        (WITH_PORT, "127.0.0.1:8501", "https://lab.invalid", True),
        (WITH_PORT, "127.0.0.1:8501", "https://lab.invalid:8443", False),
        (WHOLE, "lab.invalid", "https://lab.invalid", True),
        (WHOLE, "localhost:8501", "http://lab.invalid", False),
    ],
)
def test_the_guard_opens_only_to_what_was_named(options, given, host, origin, is_own):
    options |= given
    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    assert guard.is_own_request(headers) == is_own


@pytest.mark.parametrize(
    ("given", "printed"),
    [
        ({}, "http://127.0.0.1:8501"),
        ({"server.address": "::1", "server.baseUrlPath": "/a/b"}, "http://[::1]:8501/a/b/"),
        (WITH_PORT | {"server.baseUrlPath": "cnn"}, "https://lab.invalid/cnn/"),
        (WHOLE, "https://lab.invalid/user/ann/proxy/8501/"),
        (
            {"browser.serverAddress": "lab.invalid:80/cnn", "server.baseUrlPath": "cnn"},
            "http://lab.invalid/cnn/",
        ),
    ],
)
def test_the_printed_address_is_the_browsers(options, given, printed):
    options |= given
    assert urls() == [printed]


def test_a_class_reaches_the_server_by_number_and_never_gets_the_teachers_workspace(options):
    by_number = Headers({"host": "192.0.2.7:8501", "origin": "http://192.0.2.7:8501"})
    assert not guard.is_own_request(by_number)
    classroom.turn_on()
    assert guard.is_own_request(by_number)
    assert not guard.is_own_request(Headers({"host": "other.invalid"}))
    assert not guard.is_own_request(Headers({"host": "localhost", "origin": "http://LOCALHOST"}))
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
