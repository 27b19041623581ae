"""Refuses requests that another web site makes to this server through the user's browser."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from textcnn.ui import classroom

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
REFUSAL = (
    "TextCNN Lab answers only to its own address. To reach it under another name, "
    "start it with --browser.serverAddress NAME."
)


def own_names() -> set[str]:
    """Loopback, and the names under which the server was told that it is reached."""
    given = [st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts")]
    if classroom.is_on():
        computer = socket.gethostname()
        given += [computer, f"{computer}.local", st.get_option("server.address") or "localhost"]
    return {*LOOPBACK_NAMES, *(name.lower() for name in given)}


def is_own_request(headers: Headers) -> bool:
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        # Letter for letter, as Streamlit compares them.
        if origin is not None and urlsplit(origin).netloc != host:
            return False
        name = urlsplit(f"//{host}").hostname or ""
        # Another site can point its name here, but cannot be served from this server's number.
        return name in own_names() or (classroom.is_on() and bool(ip_address(name)))
    except ValueError:
        return False


class OwnAddressOnly:
    """Streamlit itself serves any Host, and asks an outside service about a strange Origin."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_own_request(Headers(scope=scope)):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(REFUSAL, status_code=403)(scope, receive, send)
