"""Vector files and unlabelled texts from the browser, kept under the hash of their content."""

import hashlib
import os
import re
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote

from textcnn import paths

FOLDER = "uploads"
_SETTING = re.compile(r"upload:([0-9a-f]{16})/(?!\.+$)([^/\\:]+)")


def store(name: str, content: bytes | memoryview, owner: Path | None = None) -> str:
    """Keep the file in a workspace's folder, and return the value that names it in a RunConfig."""
    safe_name = re.sub(r"[^\w.-]+", "_", name)[-60:].strip(".") or "_"
    setting = f"upload:{hashlib.sha256(content).hexdigest()[:16]}/{safe_name}"
    path = kept_at(owner or paths.home(), setting)
    if not path.exists():
        with paths.replacing(path) as temporary:
            temporary.write_bytes(content)
    os.utime(path.parent)  # the newest uploads outlast a clearing
    return setting


def kept_at(owner: Path, setting: str) -> Path:
    """Where the workspace in this folder keeps an upload, if it has it."""
    return owner / FOLDER / setting.removeprefix("upload:")


def absent(setting: str) -> str:
    """For a setting from another computer: it keeps the name, and points to no file."""
    name = quote(name_of(setting), safe="")[-200:].strip(".") or "_"
    return f"upload:{'0' * 16}/{name}"


def name_of(setting: str) -> str:
    """What to type for it on a command line: an upload's file name, or else the setting."""
    return unquote(match[2]) if (match := _SETTING.fullmatch(setting)) else setting


def is_upload(setting: str) -> bool:
    return _SETTING.fullmatch(setting) is not None


def path_of(setting: str) -> Path:
    """Where a setting that names a file points: to an upload, or to a path as typed.

    Every copy of an upload is the same; `workspace.limits` decides who may train on it.
    """
    if not is_upload(setting):
        return Path(setting).expanduser()
    home = paths.home()
    owners = chain([home, home / paths.SHARED], home.glob(f"{paths.WORKSPACES}/*"))
    copies = (kept_at(owner, setting) for owner in owners)
    return next(filter(Path.exists, copies), kept_at(home, setting))
