"""A folder that the user names for a run. Only a run's own files are ever removed from it."""

from pathlib import Path

from textcnn import paths
from textcnn.messages import UserError
from textcnn.runs.archive import RUN_FILES
from textcnn.runs.records import State
from textcnn.runs.run import LOCK, OWN_DATA, STOP, Run

UNFINISHED = frozenset({State.INTERRUPTED, State.FAILED})
ENDED = UNFINISHED | {State.FINISHED, State.STOPPED}


def claim(folder: Path, replacing: frozenset[State] = UNFINISHED) -> Run:
    """Make ready a folder that is new, or empty, or holds a run in one of these states."""
    run = Run(folder)
    if run.status.state in replacing:
        clear(run)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError("{folder} already exists. Choose a new or empty folder.", folder=folder)
    folder.mkdir(parents=True, exist_ok=True)
    return run


def clear(run: Run) -> None:
    paths.remove(run.folder / OWN_DATA)
    own = (run.folder / name for name in (*RUN_FILES, LOCK, STOP))
    for path in (*own, *run.folder.glob(".*.tmp")):
        path.unlink(missing_ok=True)
