"""Uploaded files and the choices made about them, kept on disk so that a reload loses nothing."""

import hashlib
import json
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from textcnn import paths
from textcnn.data.options import ReadOptions, Upload
from textcnn.data.reading import Opened, open_files

ROLES = ("train", "dev", "test", "class_names")
MOST_DRAFTS = 5  # in one workspace; each browser tab has its own


@dataclass(frozen=True)
class Draft:
    folder: Path
    files: Mapping[str, list[list[str]]] = field(default_factory=dict)  # role -> [name, stored as]
    options: ReadOptions = field(default_factory=ReadOptions)
    dataset: str = ""  # its id, once it has been kept as it is read now

    @classmethod
    def new(cls, root: Path) -> "Draft":
        """An empty one, in place of the oldest."""
        newest_first = sorted(root.glob("[!.]*"), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[MOST_DRAFTS - 1 :]:
            paths.remove(path)
        return cls(root / uuid.uuid4().hex[:10])

    @classmethod
    def find(cls, root: Path, name: str | None) -> "Draft | None":
        # The name arrives in the page's address, so it must never act as a path.
        if not (name and re.fullmatch("[0-9a-f]{10}", name)):
            return None
        try:
            stored = json.loads((root / name / "draft.json").read_bytes())
            return cls(root / name, **stored | {"options": ReadOptions(**stored["options"])})
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @classmethod
    def discard_kept_as(cls, root: Path, dataset: str) -> None:
        for folder in root.glob("*/"):
            if (draft := cls.find(root, folder.name)) and draft.dataset == dataset:
                paths.remove(folder)

    def save(self) -> None:
        stored = {name: value for name, value in asdict(self).items() if name != "folder"}
        with paths.replacing(self.folder / "draft.json") as path:
            path.write_text(json.dumps(stored), encoding="utf-8")
        kept = {stored_as for files in self.files.values() for _, stored_as in files}
        for path in self.folder.glob("*.upload"):
            if path.name not in kept:
                path.unlink(missing_ok=True)

    def with_files(self, role: str, uploads: Sequence[Upload]) -> "Draft":
        # The name comes from a browser, so it never becomes a path.
        files = [[each.name, f"{_digest(each)}.upload"] for each in uploads]
        for upload, (_, stored_as) in zip(uploads, files, strict=True):
            if not (self.folder / stored_as).exists():
                with paths.replacing(self.folder / stored_as) as path:
                    path.write_bytes(upload.content)
        return self._with(role, files)

    def without(self, role: str, position: int) -> "Draft":
        files = self.files.get(role, [])
        return self._with(role, files[:position] + files[position + 1 :])

    def _with(self, role: str, files: list[list[str]]) -> "Draft":
        """Answers about other training files do not hold for these."""
        options = ReadOptions() if role == "train" else self.options
        return replace(self, files={**self.files, role: files}, options=options, dataset="")

    def names(self, role: str) -> list[str]:
        return [name for name, _ in self.files.get(role, ())]

    def open(self) -> Opened:
        train, dev, test, names = (
            [Upload(name, (self.folder / at).read_bytes()) for name, at in self.files.get(role, ())]
            for role in ROLES
        )
        options = replace(self.options, class_names=names[0] if names else ())
        return open_files(train, dev=dev, test=test, options=options)


def _digest(upload: Upload) -> str:
    return hashlib.sha256(upload.content).hexdigest()[:32]
