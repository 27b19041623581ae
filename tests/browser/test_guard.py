import pytest

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGV4dGNubi1sYWItdGVzdA==",
}


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "[::1]"])
def test_the_app_answers_to_its_own_names(server, name):
    host = f"{name}:{server.port}"
    assert server.status(Host=host) == 200
    assert server.status("/_stcore/stream", Host=host, Origin=f"http://{host}", **HANDSHAKE) == 101


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid", "Origin": "http://localhost.other.invalid"},
        {"Host": "[unclosed"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, headers):
    assert server.status(**headers) == 403
    assert server.status("/lab/components/html.js", **headers) == 403
    assert server.status("/_stcore/stream", **headers, **HANDSHAKE) == 403


def test_the_server_listens_on_loopback_only_from_any_folder(server):
    log = server.log.read_text(encoding="utf-8")
    assert f"URL: {server.url}" in log
    assert "Network URL" not in log
    assert "usage statistics" not in log
