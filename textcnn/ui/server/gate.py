"""In a class, lets through only browsers that have joined, and only to their own downloads."""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import streamlit as st
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from textcnn import paths
from textcnn.messages import N_, UserError
from textcnn.messages import Message as Sentence
from textcnn.runs.storage import storage_advice
from textcnn.ui import classroom
from textcnn.ui.server.address import path_in_app
from textcnn.ui.server.join import join_page
from textcnn.workspace.classroom.joining import admit, join_code
from textcnn.workspace.workspace import Workspace

WRONG_CODES_A_MINUTE = 10
UPLOADS_IN_TEN_MINUTES = 6  # of the largest size. Streamlit holds each in memory.
_COOKIE_SECONDS = 400 * 86400  # the most that browsers accept
_MOST_FORM_BYTES = 1000
_DOWNLOADS_KEPT = 200
_WRONG = N_("That is not the code. Check it against your teacher's screen.")
_TOO_MANY = N_("Too many wrong codes. Wait a minute, then try again.")
_OLD_LINK = N_("This link is out of date. The server prints a new one each time it starts.")


class Allowance:
    """So much for each name in any stretch of so many seconds."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._spent: deque[tuple[float, object, float]] = deque()

    def spend(self, name: object, amount: float = 1) -> None:
        self._spent.append((self._clock(), name, amount))

    def spent(self, name: object) -> float:
        while self._spent and self._spent[0][0] < self._clock() - self._seconds:
            self._spent.popleft()
        return sum(amount for _, spender, amount in self._spent if spender == name)


class JoinedOnly:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._wrong_codes, self._uploaded = Allowance(60), Allowance(600)
        self._downloads: dict[Path, deque[str]] = defaultdict(lambda: deque(maxlen=_DOWNLOADS_KEPT))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Started by another program, such as uvicorn, the server learns its address only here.
        if scope.get("server") and classroom.is_beyond_loopback(scope["server"][0]):
            classroom.turn_on()
        if scope["type"] == "lifespan" or not classroom.is_on():
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        workspace = classroom.workspace_of(connection.cookies)
        if workspace and _is_student(workspace):
            classroom.limit_uploads()
        answer: ASGIApp | None = None
        is_link = classroom.OWNER in connection.query_params and scope.get("method") == "GET"
        if is_link:
            answer = _admit_owner(Request(scope))
        elif scope["type"] == "http" and workspace:
            answer = self._refusal(Request(scope), workspace)
        elif scope["type"] == "http":
            answer = await self._join(Request(scope, receive))
        elif workspace:
            send = self._noting_downloads(workspace.folder, send)
        else:
            answer = WebSocketClose()
        await (answer or self.app)(scope, receive, send)

    def _refusal(self, request: Request, workspace: Workspace) -> Response | None:
        path, media = PurePosixPath(path_in_app(request.scope)), PurePosixPath("media")
        is_given = path.parent == media and path.name in self._downloads[workspace.folder]
        if path.is_relative_to(media) and not is_given:
            return PlainTextResponse("Not found", 404)
        if request.method == "PUT" and _is_student(workspace):
            largest = st.get_option("server.maxUploadSize") * 2**20
            length = request.headers.get("content-length", "")
            size = min(int(length), largest) if length.isdecimal() else largest
            if self._uploaded.spent(workspace) + size > UPLOADS_IN_TEN_MINUTES * largest:
                return PlainTextResponse("Too many uploads. Wait a few minutes.", 429)
            self._uploaded.spend(workspace, size)
        if request.method == "POST" and "_stcore" not in path.parts:  # a second click on Join
            return _same_page(request)
        return None

    async def _join(self, request: Request) -> Response | None:
        """The form stands in for whichever page was asked for, so a lesson's link survives it."""
        inside = path_in_app(request.scope)
        path = PurePosixPath(inside)
        if path.parts[-2:] == ("_stcore", "health"):
            return None
        if path.suffix or "_stcore" in path.parts:
            return PlainTextResponse("Join the class first.", 403)
        if "/" in inside:  # a cookie that was set down there would not reach the app
            page = "../" * inside.count("/") + quote(inside.partition("/")[0])
            return RedirectResponse(f"{page}?{request.url.query}", 303)
        if request.method != "POST":
            return join_page(request)

        form = b""
        async for piece in request.stream():
            form += piece
            if len(form) > _MOST_FORM_BYTES:
                break
        typed = parse_qs(form.decode(errors="replace")).get("code", [""])[0]
        client, home = request.client and request.client.host, paths.home()
        if self._wrong_codes.spent(client) >= WRONG_CODES_A_MINUTE:
            return join_page(request, Sentence(_TOO_MANY), 429)
        if not join_code(home).matches(typed):
            self._wrong_codes.spend(client)
            return join_page(request, Sentence(_WRONG), 403)
        try:
            secret = admit(home)
        except UserError as error:
            return join_page(request, error.message, 503)
        except OSError as error:
            if (advice := storage_advice(error)) is None:
                raise
            return join_page(request, advice, 503)
        return _let_in(request, classroom.cookie_name(), secret)

    def _noting_downloads(self, workspace: Path, send: Send) -> Send:
        """Streamlit serves a download to whoever has its address, so note who was given it."""

        async def noting(message: Message) -> None:
            if b"/media/" in (sent := message.get("bytes") or b""):
                parsed = ForwardMsg.FromString(sent)
                button = parsed.delta.new_element.download_button
                deferred = parsed.backend_operation_response.deferred_file
                known = self._downloads[workspace]
                for url in filter(None, (deferred.url, button.url)):
                    if (name := PurePosixPath(urlsplit(url).path).name) not in known:
                        known.append(name)
            await send(message)

        return noting


def _is_student(workspace: Workspace) -> bool:
    return workspace.shared is not None


def _admit_owner(request: Request) -> Response:
    secret = request.query_params[classroom.OWNER]
    if not classroom.is_owner_secret(secret):
        return join_page(request, Sentence(_OLD_LINK), 403)
    return _let_in(request, classroom.owner_cookie_name(), secret)


def _let_in(request: Request, cookie: str, secret: str) -> Response:
    response = _same_page(request)
    secure = "https" in (request.url.scheme, urlsplit(request.headers.get("origin", "")).scheme)
    # Given no path, the browser takes the app's own, so other apps on the host never see it.
    response.set_cookie(cookie, secret, _COOKIE_SECONDS, path=None, secure=secure, httponly=True)
    return response


def _same_page(request: Request) -> Response:
    """Without the owner's secret, which would otherwise be copied along with the address."""
    query = [each for each in request.query_params.multi_items() if each[0] != classroom.OWNER]
    # Only a query, which the browser reads against its own address, behind any proxy.
    return RedirectResponse(f"?{urlencode(query)}", 303)
