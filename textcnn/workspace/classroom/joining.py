"""Who is in the class: the join code, and the secret by which a browser finds its workspace."""

import hashlib
import json
import re
import secrets
import unicodedata
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock

from textcnn import paths
from textcnn.messages import UserError
from textcnn.workspace.classroom.limits import read_limits
from textcnn.workspace.workspace import Workspace

_FILE = "join.json"
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that a projector makes look like another
_CODE_LENGTH = 8


@dataclass(frozen=True)
class JoinCode:
    code: str
    cookie: str  # its name. Browsers share cookies between ports, and so between classes.

    def matches(self, typed: str) -> bool:
        """Whatever its case, spaces or dashes, and in full-width letters too."""
        return secrets.compare_digest(_bare(typed), _bare(self.code))


def join_code(home: Path, *, new: bool = False) -> JoinCode:
    """The same after a restart, and for every server on this home folder."""
    with FileLock(home / "join.lock"):
        try:
            found = JoinCode(**json.loads((home / _FILE).read_bytes()))
            if not new:
                return found
        except (FileNotFoundError, ValueError, TypeError):
            found = JoinCode("", f"textcnn_{secrets.token_hex(4)}")
        code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        found = replace(found, code=f"{code[:4]}-{code[4:]}")
        with paths.replacing(home / _FILE) as temporary:
            temporary.write_text(json.dumps(asdict(found)), encoding="ascii")
        return found


def admit(home: Path) -> str:
    """Make a new student's workspace, and return the secret that opens it."""
    limits, secret = read_limits(home), secrets.token_urlsafe(24)
    if len(_students(home)) >= limits.workspaces:
        raise UserError(
            "This server has its limit of {most} workspaces. Ask your teacher to raise it.",
            most=limits.workspaces,
        )
    with paths.replacing(_folder(home, secret)) as temporary:
        _set_quota(temporary, limits.disk_mb)
    return secret


def workspace_of(home: Path, secret: str) -> Workspace | None:
    folder = _folder(home, secret)
    return Workspace(folder, home) if folder.is_dir() else None


def apply_disk_limit(home: Path) -> None:
    """To the workspaces that were made under another limit."""
    disk_mb = read_limits(home).disk_mb
    for folder in _students(home):
        _set_quota(folder, disk_mb)


def _set_quota(folder: Path, disk_mb: int) -> None:
    with paths.replacing(folder / paths.QUOTA) as temporary:
        temporary.write_text(str(disk_mb * 10**6), encoding="ascii")


def _students(home: Path) -> list[Path]:
    return list(home.glob(f"{paths.WORKSPACES}/[!.]*/"))


def _folder(home: Path, secret: str) -> Path:
    # Hashed, so that a path in a message or a log opens nothing.
    digest = hashlib.sha256(secret.encode(errors="replace")).hexdigest()
    return home / paths.WORKSPACES / digest[:24]


def _bare(code: str) -> str:
    return re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKC", code).upper())
