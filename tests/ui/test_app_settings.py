import socket
import tomllib

import pytest

from textcnn import paths
from textcnn.data.limits import MAX_BYTES
from textcnn.runs.records import CurvePoint

pytest.importorskip("streamlit")


def test_the_upload_limit_is_the_data_limit():
    config = tomllib.loads((paths.ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["maxUploadSize"] == MAX_BYTES / 1e6


def test_every_page_is_in_the_menu():
    from textcnn.ui.navigation import PAGES

    assert {path.stem for path in paths.ROOT.glob("pages/*.py")} <= PAGES.keys()


def test_time_left_ignores_the_slow_start():
    from textcnn.ui.progress import seconds_left

    points = [CurvePoint(epoch, 0, 30 + 2 * epoch, 0, 0, 0) for epoch in (1, 2, 3)]
    assert seconds_left(points[:1], epochs=10) is None
    assert seconds_left(points, epochs=10) == 14


def test_only_the_servers_own_socket_stops_holding_messages_back(monkeypatch):
    from textcnn.ui.server import pacing as server

    with socket.create_server(("127.0.0.1", 0)) as ours, socket.socket() as other:
        monkeypatch.setattr(server.st, "get_option", {"server.port": ours.getsockname()[1]}.get)
        server.send_without_delay()
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        assert not other.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
