"""Whether this server is a class's, and the addresses at which it is reached."""

import ipaddress
import os
import socket
import sys
import threading

import streamlit as st
from streamlit import config

from textcnn import paths
from textcnn.data import limits as input_limits
from textcnn.workspace.classroom import joining as classroom
from textcnn.workspace.classroom.limits import read_limits

SWITCH = "TEXTCNN_CLASSROOM"
_UNPACKED_TIMES = 2  # all of one upload's files, unpacked, against the limit for one file

_opening = threading.Lock()
_cookie: str | None = None


def is_on() -> bool:
    return _cookie is not None


def cookie_name() -> str:
    assert _cookie is not None
    return _cookie


def is_beyond_loopback(address: str | None) -> bool:
    """No address means every interface, and any name but localhost may be a public one."""
    if (address or "").lower() == "localhost":
        return False
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return True
    return not (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def is_wanted() -> bool:
    return os.environ.get(SWITCH) == "1" or is_beyond_loopback(st.get_option("server.address"))


def turn_on() -> None:
    """From now on, and for good, every browser must join."""
    global _cookie
    with _opening:
        if is_on():
            return
        home = paths.home()
        limits, door = read_limits(home), classroom.door(home)
        classroom.apply_disk_limit(home)
        megabytes = min(limits.upload_mb, st.get_option("server.maxUploadSize"))
        config.set_option("server.maxUploadSize", megabytes)
        input_limits.lower_to(_UNPACKED_TIMES * megabytes * 10**6)
        # A keystroke waits this long after each file that it reads, while another page computes.
        sys.setswitchinterval(0.001)
        _cookie = door.cookie
    print(f"  Join code: {door.code}\n", flush=True)


def urls() -> list[str]:
    """Streamlit's own greeting would ask an outside service for the public address."""
    names = [st.get_option("server.address") or "0.0.0.0"]
    if config.is_manually_set("browser.serverAddress"):
        names = [st.get_option("browser.serverAddress")]
    elif names[0] in ("0.0.0.0", "::"):
        names = _network_addresses() or ["localhost"]
    port = st.get_option("browser.serverPort")
    secure = st.get_option("server.sslCertFile") or port == 443
    scheme, suffix = "https" if secure else "http", "" if port in (80, 443) else f":{port}"
    return [f"{scheme}://{f'[{name}]' if ':' in name else name}{suffix}" for name in names]


def _network_addresses() -> list[str]:
    """From the list of interfaces: nothing is sent."""
    import psutil

    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    addresses = (ipaddress.ip_address(e.address) for e in found if e.family == socket.AF_INET)
    return [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]
