"""Where the app's files, the home folder and the data folder are, and how to write there."""

import errno
import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/ and assets/ inside the package.
ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"

# In the home folder of a class: the students' own folders, and what they all see.
WORKSPACES, SHARED = "workspaces", "shared"
# Files that mark their folder. The second holds a number of bytes.
READ_ONLY, QUOTA = ".read-only", ".textcnn-quota"
WRITTEN = ".textcnn-written"  # the hashes of what a command wrote into a user's folder

PATIENCE_SECONDS = 3.0 if os.name == "nt" else 0.0
_SMALL_BYTES = 64_000
_SECONDS_TO_WRITE = 3600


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


class ReadOnlyError(PermissionError):
    """The folder is marked as read-only."""


class TakenError(FileExistsError):
    """Writing would replace something that this program did not write."""


class QuotaError(OSError):
    """A folder with a quota would hold more than `most` bytes."""

    def __init__(self, most: int) -> None:
        super().__init__(errno.ENOSPC, "Over the quota")
        self.most = most


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A temporary name to write a file or a new folder to; it becomes `target` only when whole.

    Everything is stored through here, so this is where read-only marks and quotas hold.
    """
    if is_read_only(target.parent):
        raise ReadOnlyError(errno.EACCES, "Read-only", str(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        yield temporary
        # Small files pass, so that a full workspace can still record that a run failed.
        if temporary.is_dir() or size(temporary) > max(_SMALL_BYTES, size(target)):
            require_room(target.parent, freed=size(target))
        _flush(temporary)  # or a power cut could leave the new name on an empty file
        patiently(lambda: temporary.replace(target))
    finally:
        _discard(temporary)


def claim(folder: Path, names: Iterable[str]) -> None:
    """Call before writing these files into a folder that the user named.

    Raises TakenError if one of them is there and is not as `write_claimed` left it.
    """
    if folder.exists() and not folder.is_dir():
        raise TakenError(errno.EEXIST, "Not ours", str(folder))
    written = _written(folder)
    for name in names:
        path = folder / name
        if os.path.lexists(path) and not (path.is_file() and written.get(name) == _hash(path)):
            raise TakenError(errno.EEXIST, "Not ours", str(path))


def write_claimed(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all the files, by name, or none if that would replace somebody's own."""
    claim(folder, files)
    for name, content in files.items():
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content)
        with replacing(folder / WRITTEN) as temporary:
            temporary.write_text(json.dumps(_written(folder) | {name: _hash(folder / name)}))


def remove(folder: Path) -> None:
    """Renamed first, so that nobody ever sees half a folder."""
    hidden = folder.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    with suppress(FileNotFoundError):  # someone else was quicker
        _discard(patiently(lambda: folder.rename(hidden)))


def sweep(folder: Path) -> None:
    """Clear away the temporary files of processes that were killed."""
    for path in folder.glob(".*.tmp"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _SECONDS_TO_WRITE:
                _discard(path)


def patiently[T](action: Callable[[], T]) -> T:
    """Windows refuses to rename over a file while anyone reads it, and the reverse."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def is_read_only(folder: Path) -> bool:
    return (folder / READ_ONLY).exists()


def require_room(folder: Path, freed: int = 0) -> None:
    """Raises QuotaError if it is in a folder that holds more than its quota."""
    for holder in (folder, *folder.parents):
        try:
            most = int((holder / QUOTA).read_bytes())
        except (OSError, ValueError):
            continue
        if size(holder) - freed > most:
            raise QuotaError(most)


def size(path: Path | os.DirEntry[str]) -> int:
    """The bytes of a file, or of all in a folder; 0 if it is gone."""
    try:
        if not path.is_dir():
            return path.stat().st_size
        with os.scandir(path) as entries:
            return sum(map(size, entries))
    except OSError:
        return 0


def _written(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / WRITTEN).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    for each in filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]):
        with each.open("ab") as file:  # Windows syncs only what is open for writing
            os.fsync(file.fileno())


def _discard(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
