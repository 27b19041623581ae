"""Uploaded files and the choices made about them, kept on disk so that a reload loses nothing."""

import json
import shutil
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from textcnn import paths
from textcnn.data.options import ReadOptions, Upload
from textcnn.data.reading import Opened, open_files

ROLES = ("train", "dev", "test", "class_names")


@dataclass(frozen=True)
class Draft:
    folder: Path
    files: Mapping[str, list[list[str]]] = field(default_factory=dict)  # role -> [name, stored as]
    options: ReadOptions = field(default_factory=ReadOptions)
    dataset: str = ""  # the id under which it was last stored
    owns_dataset: bool = False  # False if that data set was there before

    @classmethod
    def load(cls, folder: Path) -> "Draft":
        try:
            stored = json.loads((folder / "draft.json").read_bytes())
            return cls(folder, **stored | {"options": ReadOptions(**stored["options"])})
        except (OSError, ValueError, KeyError, TypeError):
            return cls(folder)

    def save(self) -> None:
        stored = {name: value for name, value in asdict(self).items() if name != "folder"}
        with paths.replacing(self.folder / "draft.json") as path:
            path.write_text(json.dumps(stored), encoding="utf-8")
        kept = {stored_as for files in self.files.values() for _, stored_as in files}
        for path in self.folder.glob("*.upload"):
            if path.name not in kept:
                path.unlink(missing_ok=True)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def with_files(self, role: str, uploads: Sequence[Upload]) -> "Draft":
        # The name comes from a browser, so it never becomes a path.
        files = [[upload.name, f"{uuid.uuid4().hex}.upload"] for upload in uploads]
        for upload, (_, stored_as) in zip(uploads, files, strict=True):
            with paths.replacing(self.folder / stored_as) as path:
                path.write_bytes(upload.content)
        return replace(self, files={**self.files, role: files})

    def names(self, role: str) -> list[str]:
        return [name for name, _ in self.files.get(role, ())]

    def open(self) -> Opened:
        train, dev, test, names = (
            [Upload(name, (self.folder / at).read_bytes()) for name, at in self.files.get(role, ())]
            for role in ROLES
        )
        options = replace(self.options, class_names=names[0] if names else ())
        return open_files(train, dev=dev, test=test, options=options)
