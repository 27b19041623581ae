"""Vector files and unlabelled texts from the browser, kept under the hash of their content."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote, unquote

from textcnn import paths

_SETTING = re.compile(r"upload:([0-9a-f]{16})/([^/\\]+)")


def store(name: str, content: bytes | memoryview) -> str:
    """Keep the file, and return the value that names it in a RunConfig."""
    safe_name = re.sub(r"[^\w.-]+", "_", name)[-60:].strip(".") or "_"
    setting = f"upload:{hashlib.sha256(content).hexdigest()[:16]}/{safe_name}"
    if not path_of(setting).exists():
        with paths.replacing(path_of(setting)) as temporary:
            temporary.write_bytes(content)
    return setting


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
    """Where a setting that names a file points: to an upload, or to a path as typed."""
    if match := _SETTING.fullmatch(setting):
        return paths.home().joinpath("uploads", *match.groups())
    return Path(setting).expanduser()
