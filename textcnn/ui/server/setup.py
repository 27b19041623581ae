"""What the web server needs beyond Streamlit: its guard, our scripts, and a warm start."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any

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
from textcnn.ui.server.pacing import WholeReruns, send_without_delay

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


MIDDLEWARE = [Middleware(OwnAddressOnly), Middleware(JoinedOnly), Middleware(WholeReruns)]
ROUTES = [
    Route(f"{address.base_path()}lab/plotly.min.js", plotly_script),
    Mount(f"{address.base_path()}{SCRIPTS_PATH}", FreshFiles(directory=SCRIPTS)),
]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    send_without_delay()
    addresses = "".join(f"  URL: {url}\n" for url in address.urls())
    print(f"\n  TextCNN Lab is running. Ctrl+C stops it.\n\n{addresses}", flush=True)
    if classroom.is_wanted():
        classroom.turn_on()
    warm_up.start()
    yield
