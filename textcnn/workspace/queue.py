"""The folders are the queue: a run waits while it has a `queued` file."""

import json
import os
import subprocess
import threading
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from textcnn import paths
from textcnn.messages import Message, UserError
from textcnn.runs.records import Info, Status
from textcnn.runs.run import QUEUED, Run, is_held
from textcnn.workspace.classroom.limits import limits_of
from textcnn.workspace.processes import ONE_CORE, start_module

WORKER_LOCK, WORKER_DEVICE, WORKER_LOG = "worker.lock", "worker.json", "worker.log"
LAST_QUEUED = "last-queued"  # touched for each new run, which spares an idle worker the search
STUDY_RUN = "study-"  # how the id of a study's run begins
_SERVED = "served"
SECONDS_TO_START = 10
_SECONDS_BETWEEN_CHECKS = 3

_starting = threading.Lock()
_started: dict[Path, tuple[subprocess.Popen[bytes], float]] = {}


def create(home: Path, folder: Path, info: Info) -> Run:
    """A new waiting run. It appears with its mark, so a crash cannot leave it out of the queue."""
    require_places(home, folder.parent.parent, 1)
    with paths.replacing(folder) as temporary:
        Run(temporary).write_info(info)
        Run(temporary).write_status(Status())
        _write_time(temporary / QUEUED)
    _call_worker(home)
    return Run(folder)


def require_places(home: Path, workspace: Path, runs: int) -> None:
    """Refuses unless the workspace may queue this many more."""
    limits = limits_of(home, workspace)
    if limits and len(_marks(workspace)) + runs > limits.waiting_runs:
        raise UserError(
            "You can have at most {most} runs waiting. Let some finish, or ask for fewer.",
            most=limits.waiting_runs,
        )


def workspace_folders(home: Path) -> list[Path]:
    return [home, home / paths.SHARED, *home.glob(f"{paths.WORKSPACES}/[!.]*")]


def waiting(home: Path) -> list[Run]:
    """In the order in which they will run: workspaces take turns, the longest unserved first."""
    ranked = []
    for workspace in workspace_folders(home):
        if marks := _marks(workspace):
            last_served = _read_time(workspace / _SERVED)
            # A single run need not wait for the dozens of a study.
            marks.sort(key=lambda mark: (mark[1].id.startswith(STUDY_RUN), mark[0]))
            for turn, (queued_at, run) in enumerate(marks):
                ranked.append((turn, max(queued_at, last_served), queued_at, run))
    return [run for *_, run in sorted(ranked, key=lambda entry: entry[:3])]


def mark_served(run: Run) -> None:
    with suppress(OSError):
        _write_time(run.folder.parent.parent / _SERVED)


def position(home: Path, run: Run) -> int:
    """1 for the next run to start; 0 if it is not waiting."""
    runs = waiting(home)
    return runs.index(run) + 1 if run in runs else 0


def worker_lock(home: Path, number: int = 0) -> Path:
    """Worker 0 is the one that stays. It starts the others while runs wait."""
    return home / (f"worker-{number}.lock" if number else WORKER_LOCK)


def ensure_worker(home: Path, number: int = 0) -> None:
    """Start a worker unless it lives. Cheap, so whoever waits for a run should keep calling it."""
    with _starting:
        lock = worker_lock(home, number)
        process, started_at = _started.get(lock, (None, 0.0))
        alive = process is not None and process.poll() is None
        starting = alive and time.time() < started_at + SECONDS_TO_START
        if home.is_dir() and not starting and not is_held(lock):
            _started[lock] = _start_worker(home, number), time.time()


@cache
def keep_worker_warm(home: Path) -> FileLock:
    """Announce this process as a server: for as long as it lives, a worker stays or is replaced."""
    lock = FileLock(home / "servers" / f"{uuid.uuid4().hex}.lock", thread_local=False)
    lock.acquire()

    def keep() -> None:
        while Path(lock.lock_file).exists():
            with suppress(OSError):
                ensure_worker(home)
            time.sleep(_SECONDS_BETWEEN_CHECKS)

    threading.Thread(target=keep, name="worker-keeper", daemon=True).start()
    return lock


def has_server(home: Path) -> bool:
    for path in (home / "servers").glob("*.lock"):
        if is_held(path):
            return True
        with suppress(OSError):
            # A file this new may belong to a server that is about to lock it.
            if path.stat().st_mtime < time.time() - SECONDS_TO_START:
                path.unlink()
    return False


class Machine(NamedTuple):
    device: str  # what `auto` means here
    reason: Message
    runs_at_once: int  # on that device


def machine(home: Path) -> Machine | None:
    """As the worker found it; None until it has started."""
    try:
        device, reason, runs_at_once = json.loads((home / WORKER_DEVICE).read_bytes())
        return Machine(device, Message.from_json(reason), runs_at_once)
    except (OSError, ValueError, LookupError):
        return None


def runs_at_once(home: Path) -> int:
    return found.runs_at_once if (found := machine(home)) else 1


def write_machine(home: Path, found: Machine) -> None:
    with suppress(OSError), paths.replacing(home / WORKER_DEVICE) as temporary:
        stored = [found.device, found.reason.to_json(), found.runs_at_once]
        temporary.write_text(json.dumps(stored), encoding="utf-8")


def _call_worker(home: Path) -> None:
    with suppress(OSError):
        (home / LAST_QUEUED).touch()
    ensure_worker(home)


def _start_worker(home: Path, number: int) -> subprocess.Popen[bytes]:
    with (home / WORKER_LOG).open("ab") as log:
        return start_module(
            "textcnn.workspace.worker",
            [home, number],
            ONE_CORE if number else {},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # Ctrl+C in the server's terminal should not end a run. Further workers stay in the
            # first one's session, since Linux shares the cores out by session.
            start_new_session=not number,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def _marks(workspace: Path) -> list[tuple[int, Run]]:
    """Its waiting runs, each with when it was queued."""
    # Every waiting page asks this of every workspace, and pathlib would take most of the time.
    try:
        with os.scandir(f"{workspace}/runs") as entries:
            found = [each for each in entries if os.access(f"{each.path}/{QUEUED}", os.F_OK)]
    except OSError:
        return []
    folders = [Path(each) for each in found if not each.name.startswith(".")]
    return [(_read_time(folder / QUEUED), Run(folder)) for folder in folders]


def _write_time(path: Path) -> None:
    with paths.replacing(path) as temporary:
        temporary.write_text(str(time.time_ns()), encoding="ascii")


def _read_time(path: Path) -> int:
    try:
        return int(path.read_bytes())
    except (OSError, ValueError):
        return 0
