"""Where the app's files, the home folder and the data folder are."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/ and assets/ inside the package.
ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"


def home() -> Path:
    """Stored data sets and runs."""
    if chosen := os.environ.get("TEXTCNN_HOME"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("textcnn-lab", appauthor=False)


def data_folder() -> Path:
    """Public data sets and word vectors, downloaded or brought on a USB stick."""
    if chosen := os.environ.get("TEXTCNN_DATA"):
        return Path(chosen).expanduser().resolve()
    return home() / "data"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A temporary name to write a file or a new folder to; it becomes `target` only when whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        temporary.unlink(missing_ok=True)
