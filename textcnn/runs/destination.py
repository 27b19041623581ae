"""Where Python and the command line put a run. Only a run's own files are ever removed."""

import io
import os
import shutil
import tempfile
import weakref
import zipfile
from pathlib import Path

from textcnn import paths
from textcnn.messages import UserError
from textcnn.runs.archive import RUN_FILES
from textcnn.runs.records import State
from textcnn.runs.run import LOCK, OWN_DATA, STOP, Run

_UNFINISHED = {State.INTERRUPTED, State.FAILED}
_WHOLE = {State.FINISHED, State.STOPPED}


def claim(folder: Path, *, overwrite: bool = False) -> Run:
    """Make ready a folder that is new, or empty, or holds an unfinished run."""
    run = Run(folder)
    state = run.status.state
    if state in _UNFINISHED or (overwrite and state in _WHOLE):
        clear(run)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError("{folder} already exists. Choose a new or empty folder.", folder=folder)
    folder.mkdir(parents=True, exist_ok=True)
    return run


def temporary() -> Run:
    """An empty folder that lasts as long as the object."""
    run = Run(Path(tempfile.mkdtemp(prefix="textcnn-")))
    weakref.finalize(run, _discard, run.folder, os.getpid())
    return run


def _discard(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child only borrows it
        shutil.rmtree(folder, ignore_errors=True)


def unpack(packed: bytes, run: Run) -> None:
    """For a zip that this program has just made, or pickled. `import_run` checks a stranger's."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            archive.extractall(run.folder)
    except BaseException:
        clear(run)
        raise


def clear(run: Run) -> None:
    paths.remove(run.folder / OWN_DATA)
    own = (run.folder / name for name in (*RUN_FILES, LOCK, STOP))
    for path in (*own, *run.folder.glob(".*.tmp")):
        path.unlink(missing_ok=True)
