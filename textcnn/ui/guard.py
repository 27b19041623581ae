"""Refuses requests that another web site makes to this server through the user's browser."""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
REFUSAL = (
    "TextCNN Lab answers only to its own address. To reach it under another name, "
    "start it with --browser.serverAddress NAME."
)


def own_names() -> set[str]:
    """Loopback, and the names under which the server was told that it is reached."""
    given = [st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts")]
    return {*LOOPBACK_NAMES, *(name.lower() for name in given)}


def is_own_request(headers: Headers) -> bool:
    host, origin = headers.get("host", "").lower(), headers.get("origin")
    try:
        same_origin = origin is None or urlsplit(origin.lower()).netloc == host
        return same_origin and urlsplit(f"//{host}").hostname in own_names()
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
