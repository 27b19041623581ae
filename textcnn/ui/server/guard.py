"""Refuses requests that another web site makes to this server through the user's browser."""

import socket
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from textcnn.ui import classroom
from textcnn.ui.server import address

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
REFUSAL = (
    "TextCNN Lab answers only to its own address. To reach it under another name, "
    "start it with --browser.serverAddress NAME."
)


def is_own_request(headers: Headers) -> bool:
    try:
        host, origin = urlsplit(f"//{headers.get('host', '')}"), headers.get("origin")
        return _is_own_host(host) and (origin is None or _is_own_origin(urlsplit(origin), host))
    except ValueError:
        return False


def _is_own_host(host: SplitResult) -> bool:
    """Loopback, or a name under which the server was told that it is reached."""
    names = set(LOOPBACK_NAMES)
    if public := address.public_address():
        names.add(public.hostname or "localhost")
    if classroom.is_on():
        computer, listening = socket.gethostname().lower(), st.get_option("server.address")
        names |= {computer, f"{computer}.local", (listening or "localhost").lower()}
    if host.hostname in names:
        return True
    # To Streamlit an empty list allows every name.
    if st.get_option("server.allowedHosts") and is_host_allowed(host.netloc):
        return True
    # Another site can point its name here, but cannot be served from this server's number.
    return classroom.is_on() and bool(ip_address(host.hostname or ""))


def _is_own_origin(origin: SplitResult, host: SplitResult) -> bool:
    """The host itself, or the public address when a proxy has rewritten the host."""
    if origin.netloc == host.netloc:  # letter for letter, as Streamlit compares them
        return True
    public = address.public_address()
    if public is None or origin.hostname is None or origin.hostname != public.hostname:
        return False
    if port := address.given_port(public):
        return port == (origin.port or address.DEFAULT_PORTS.get(origin.scheme))
    is_a_neighbour = origin.hostname == host.hostname and host.port is not None
    return not is_a_neighbour  # another site, on another port of the same computer


def _is_probe(scope: Scope) -> bool:
    """A load balancer's health check comes under any name, and learns only "ok"."""
    is_health = scope["type"] == "http" and address.path_in_app(scope) == "_stcore/health"
    return is_health and "origin" not in Headers(scope=scope)


class OwnAddressOnly:
    """Streamlit itself serves any Host, and asks an outside service about a strange Origin."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_own_request(Headers(scope=scope)) or _is_probe(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(REFUSAL, status_code=403)(scope, receive, send)
