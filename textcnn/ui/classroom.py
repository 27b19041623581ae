"""Whether this server asks who is there, and which workspace a browser then gets."""

import ipaddress
import os
import secrets
import sys
import threading
from collections.abc import Mapping
from functools import cache

import streamlit as st
from streamlit import config

from textcnn import paths
from textcnn.data import limits as input_limits
from textcnn.ui.server import address
from textcnn.workspace.classroom import joining
from textcnn.workspace.classroom.limits import read_limits
from textcnn.workspace.workspace import Workspace

SWITCH = "TEXTCNN_CLASSROOM"
OWNER = "owner"  # the name of the secret in the owner's link
_UNPACKED_TIMES = 2  # all of one upload's files, unpacked, against the limit for one file

_opening = threading.Lock()
_cookie: str | None = None
_owner_secret: str | None = None  # new at each start, and never stored


def is_on() -> bool:
    return _cookie is not None


def cookie_name() -> str:
    assert _cookie is not None
    return _cookie


def owner_cookie_name() -> str:
    """Browsers share cookies between ports, and each server has a secret of its own."""
    return f"{cookie_name()}_{OWNER}_{st.get_option('server.port')}"


def is_owner_secret(secret: str) -> bool:
    given = secret.encode(errors="replace")
    return _owner_secret is not None and secrets.compare_digest(given, _owner_secret.encode())


def workspace_of(cookies: Mapping[str, str]) -> Workspace | None:
    """The owner's own workspace, a student's, or None for a browser that has not joined."""
    if not is_on() or is_owner_secret(cookies.get(owner_cookie_name(), "")):
        return Workspace.default()
    return joining.workspace_of(paths.home(), cookies.get(cookie_name(), ""))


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
    return _was_asked_for() or is_beyond_loopback(st.get_option("server.address"))


def turn_on() -> None:
    """From now on, and for good, every browser must join or come by the owner's link."""
    global _cookie, _owner_secret
    with _opening:
        if is_on():
            return
        joining.apply_disk_limit(paths.home())
        code = joining.join_code(paths.home())
        # A keystroke waits this long after each file that it reads, while another page computes.
        sys.setswitchinterval(0.001)
        if not _was_asked_for():  # a teacher's terminal gets projected
            _owner_secret = secrets.token_urlsafe(24)
        _cookie = code.cookie
    print(f"  Join code: {code.code}\n", flush=True)
    if _owner_secret:
        links = (f"  {url.rstrip('/')}/?{OWNER}={_owner_secret}\n" for url in address.urls())
        print("  Your own workspace, without a student's limits. Keep this link to yourself:")
        print("".join(links), flush=True)


@cache
def limit_uploads() -> None:
    """These limits hold for the whole process, so they wait until the first student comes."""
    megabytes = min(read_limits(paths.home()).upload_mb, st.get_option("server.maxUploadSize"))
    config.set_option("server.maxUploadSize", megabytes)
    input_limits.lower_to(_UNPACKED_TIMES * megabytes * 10**6)


def _was_asked_for() -> bool:
    return os.environ.get(SWITCH) == "1"
