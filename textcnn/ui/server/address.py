"""Where browsers reach this server, which behind a proxy is not where it listens."""

import ipaddress
import socket
from urllib.parse import SplitResult, urlsplit

import streamlit as st
from starlette.types import Scope
from streamlit import config

DEFAULT_PORTS = {"http": 80, "https": 443}


def base_path() -> str:
    """`server.baseUrlPath`, beginning and ending with a slash."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/" if base else "/"


def path_in_app(scope: Scope) -> str:
    """What follows the base path: "train", or "" for the first page and anything outside."""
    path: str = scope["path"].removeprefix(scope.get("root_path", ""))
    return path.removeprefix(base_path()) if path.startswith(base_path()) else ""


def public_address() -> SplitResult | None:
    """`browser.serverAddress` if it was given: a name, perhaps with a scheme, a port and a path."""
    if not config.is_manually_set("browser.serverAddress"):
        return None
    return _parsed(st.get_option("browser.serverAddress"))


def given_port(address: SplitResult) -> int | None:
    """The browser's port, if the address or `browser.serverPort` says it."""
    if address.port is None and config.is_manually_set("browser.serverPort"):
        return st.get_option("browser.serverPort")
    return address.port or DEFAULT_PORTS.get(address.scheme)


def urls() -> list[str]:
    """Streamlit's own greeting would ask an outside service for the public address."""
    if public := public_address():
        return [_url(public)]
    names = [st.get_option("server.address") or "0.0.0.0"]
    if names[0] in ("0.0.0.0", "::"):
        names = _network_addresses() or ["localhost"]
    return [_url(_parsed(name)) for name in names]


def _parsed(address: str) -> SplitResult:
    if address.count(":") > 1 and not {"[", "/"} & set(address):  # a bare IPv6 number
        address = f"[{address}]"
    return urlsplit(address if "://" in address else f"//{address}")


def _url(address: SplitResult) -> str:
    port = given_port(address) or st.get_option("server.port")
    secure = st.get_option("server.sslCertFile") or port == DEFAULT_PORTS["https"]
    scheme, name = address.scheme or ("https" if secure else "http"), address.hostname or ""
    host = f"[{name}]" if ":" in name else name
    if port != DEFAULT_PORTS.get(scheme):
        host += f":{port}"
    # The address may end in the base path already.
    base = base_path().rstrip("/")
    path = address.path.rstrip("/").removesuffix(base) + base
    return f"{scheme}://{host}{path and f'{path}/'}"


def _network_addresses() -> list[str]:
    """From the list of interfaces: nothing is sent."""
    import psutil

    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    addresses = (ipaddress.ip_address(e.address) for e in found if e.family == socket.AF_INET)
    return [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]
