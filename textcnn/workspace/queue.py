"""The folders are the queue: a run waits while it has a `queued` file."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from textcnn.messages import Message
from textcnn.paths import replacing
from textcnn.runs.run import QUEUED, Run, is_held

WORKER_LOCK, WORKER_DEVICE, WORKER_LOG = "worker.lock", "worker.json", "worker.log"
STUDY_RUN = "study-"  # how the id of a study's run begins
_SERVED = "served"
_SECONDS_TO_START = 10

_started: dict[Path, tuple[subprocess.Popen[bytes], float]] = {}


def enqueue(home: Path, run: Run) -> None:
    with replacing(run.folder / QUEUED) as temporary:
        temporary.write_text(str(time.time_ns()), encoding="ascii")
    ensure_worker(home)


def waiting(home: Path) -> list[Run]:
    """In the order in which they will run: workspaces take turns, the longest unserved first."""
    marks = []
    for pattern in (f"runs/*/{QUEUED}", f"workspaces/*/runs/*/{QUEUED}"):
        for mark in home.glob(pattern):
            with suppress(OSError, ValueError):  # claimed or deleted meanwhile
                if not mark.parent.name.startswith("."):
                    marks.append((int(mark.read_bytes()), Run(mark.parent)))
    turns: Counter[Path] = Counter()
    ranked = []
    # A single run need not wait for the dozens of a study.
    marks.sort(key=lambda mark: (mark[1].id.startswith(STUDY_RUN), mark[0]))
    for queued_at, run in marks:
        served = _served_mark(run)
        last_served = int(served.read_bytes() or 0) if served.exists() else 0
        ranked.append((turns[served], max(queued_at, last_served), queued_at, run))
        turns[served] += 1
    return [run for *_, run in sorted(ranked, key=lambda entry: entry[:3])]


def mark_served(run: Run) -> None:
    with replacing(_served_mark(run)) as temporary:
        temporary.write_text(str(time.time_ns()), encoding="ascii")


def position(home: Path, run: Run) -> int:
    """1 for the next run to start; 0 if it is not waiting."""
    runs = waiting(home)
    return runs.index(run) + 1 if run in runs else 0


def ensure_worker(home: Path) -> None:
    """Start a worker unless one lives. Cheap, so whoever waits for a run should keep calling it."""
    process, started_at = _started.get(home, (None, 0.0))
    starting = process is not None and process.poll() is None
    if is_held(home / WORKER_LOCK) or (starting and time.time() < started_at + _SECONDS_TO_START):
        return
    package_parent = str(Path(__file__).resolve().parents[2])
    search = os.pathsep.join(filter(None, [package_parent, os.environ.get("PYTHONPATH")]))
    with (home / WORKER_LOG).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "textcnn.workspace.worker", str(home)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"PYTHONPATH": search},
            # Ctrl+C in the server's terminal should not end a run.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    _started[home] = process, time.time()


@cache
def keep_worker_warm(home: Path) -> FileLock:
    """Announce this process as a server: the worker stays for as long as it lives."""
    lock = FileLock(home / "servers" / f"{uuid.uuid4().hex}.lock", thread_local=False)
    lock.acquire()
    ensure_worker(home)
    return lock


def has_server(home: Path) -> bool:
    for path in (home / "servers").glob("*.lock"):
        if is_held(path):
            return True
        with suppress(OSError):
            # A file this new may belong to a server that is about to lock it.
            if path.stat().st_mtime < time.time() - _SECONDS_TO_START:
                path.unlink()
    return False


def worker_device(home: Path) -> tuple[str, Message] | None:
    """What `auto` means here and why, as the worker found it; None until it has started."""
    try:
        stored = json.loads((home / WORKER_DEVICE).read_bytes())
    except FileNotFoundError:
        return None
    return stored["device"], Message.from_json(stored["reason"])


def _served_mark(run: Run) -> Path:
    return run.folder.parent.parent / _SERVED
