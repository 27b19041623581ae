"""What the web server needs beyond Streamlit: its guard, our scripts, and a warm start."""

import gc
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from textcnn.ui import classroom
from textcnn.ui.components import SCRIPTS, SCRIPTS_PATH
from textcnn.ui.home import warm_up
from textcnn.ui.server import address
from textcnn.ui.server.gate import JoinedOnly
from textcnn.ui.server.guard import OwnAddressOnly

# The Windows registry often calls .js plain text, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")


class FreshFiles(StaticFiles):
    """The browser checks its copy each time, so an upgrade never meets an old script."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def plotly_script(request: Request) -> Response:
    path = files("plotly") / "package_data" / "plotly.min.js"
    # Naming an encoding skips gzip, which takes longer than sending the file.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return FileResponse(str(path), headers=headers)


MIDDLEWARE = [Middleware(OwnAddressOnly), Middleware(JoinedOnly)]
ROUTES = [
    Route(f"{address.base_path()}lab/plotly.min.js", plotly_script),
    Mount(f"{address.base_path()}{SCRIPTS_PATH}", FreshFiles(directory=SCRIPTS)),
]


def send_without_delay() -> None:
    """Streamlit's socket holds a small message back until the last is acknowledged, often 40 ms.

    It has no setting for this and does not hand the socket over. Connections inherit the option.
    """
    port = st.get_option("server.port")
    for each in gc.get_objects():
        if type(each) is socket.socket and each.fileno() >= 0:
            with suppress(OSError):
                if each.getsockname()[1:2] == (port,):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    send_without_delay()
    addresses = "".join(f"  URL: {url}\n" for url in address.urls())
    print(f"\n  TextCNN Lab is running. Ctrl+C stops it.\n\n{addresses}", flush=True)
    if classroom.is_wanted():
        classroom.turn_on()
    warm_up.start()
    yield
