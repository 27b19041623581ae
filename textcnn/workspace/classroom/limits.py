"""What one student may take of a shared server. `classroom.toml` in the home folder changes it."""

import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from textcnn import paths
from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.messages import UserError
from textcnn.vectors import uploads

FILE = "classroom.toml"


@dataclass(frozen=True)
class Limits:
    workspaces: int = 200  # on the whole server, since clearing cookies makes a new one
    disk_mb: int = 500
    upload_mb: int = 50
    waiting_runs: int = 60
    run_seconds: int = 120
    weights: int = 30_000_000


def read_limits(home: Path) -> Limits:
    path = home / FILE
    try:
        chosen = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Limits()
    except ValueError as error:
        raise UserError("{file} cannot be read: {cause}.", file=FILE, cause=str(error)) from error
    names = [each.name for each in fields(Limits)]
    for name, value in chosen.items():
        if name not in names or type(value) is not int or value < 1:
            raise UserError(
                'In {file}, "{name}" must be one of {names}, set to a whole number from 1.',
                file=FILE,
                name=name,
                names=", ".join(names),
            )
    return Limits(**chosen)


def is_student(home: Path, workspace: Path) -> bool:
    return workspace.parent == home / paths.WORKSPACES


def limits_of(home: Path, workspace: Path) -> Limits | None:
    """None for a workspace that is not a student's."""
    return read_limits(home) if is_student(home, workspace) else None


def require_own_inputs(home: Path, workspace: Path, config: RunConfig) -> None:
    """A student's run reads their uploads and what the teacher provides, and downloads nothing."""
    if not is_student(home, workspace):
        return

    def is_uploaded(setting: str) -> bool:
        copies = (uploads.kept_at(owner, setting) for owner in (workspace, home / paths.SHARED))
        return uploads.is_upload(setting) and any(map(Path.is_file, copies))

    if config.teacher and not is_provided(config.teacher):
        raise UserError(
            "{name} is not on this server for you. Ask your teacher to fetch it.",
            name=config.teacher,
        )
    missing = [config.unlabelled] if config.unlabelled else []
    if config.vectors not in ("", CORPUS_VECTORS) and not is_provided(config.vectors):
        missing.append(config.vectors)
    for setting in missing:
        if not is_uploaded(setting):
            raise UserError(
                "{name} is not on this server for you. Upload it, or ask your teacher to add it.",
                name=uploads.name_of(setting),
            )


def is_provided(vectors: str) -> bool:
    """Whether these vectors are listed, and on this computer already."""
    from textcnn.vectors import catalogue

    listed = any(vectors in (entry.name, entry.model) for entry in catalogue.available())
    return listed and catalogue.is_present(vectors)
