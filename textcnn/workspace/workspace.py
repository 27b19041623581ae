"""One user's stored data sets and runs."""

import re
import shutil
import time
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from textcnn import paths
from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.runs.records import State, Status
from textcnn.runs.run import QUEUED, STOP, Run
from textcnn.workspace import queue

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset

_ID = re.compile(r"[0-9a-z][0-9a-z-]*")
_SECONDS_TO_STOP = 30


@dataclass(frozen=True)
class Workspace:
    """`folder` holds datasets/ and runs/. All workspaces under one `home` share its worker."""

    folder: Path
    home: Path

    @classmethod
    def default(cls) -> "Workspace":
        return cls(paths.home(), paths.home())

    def dataset_ids(self) -> list[str]:
        """Newest first."""
        folders = sorted(self._children("datasets"), key=lambda folder: -folder.stat().st_ctime)
        return [folder.name for folder in folders]

    def dataset_folder(self, dataset_id: str) -> Path:
        if (folder := self._child("datasets", dataset_id)) is None:
            raise UserError("This data set is no longer here. Choose another on the Data page.")
        return folder

    def dataset(self, dataset_id: str) -> "Dataset":
        from textcnn.data.dataset import Dataset

        return Dataset.load(self.dataset_folder(dataset_id))

    def add_dataset(self, dataset: "Dataset") -> str:
        """Store it, once, and return its id."""
        folder = self.folder / "datasets" / dataset.fingerprint
        with self._lock():
            if not folder.is_dir():
                dataset.save(folder)
        return folder.name

    def delete_dataset(self, dataset_id: str) -> None:
        with self._lock():
            runs = self._readable(of_studies=True)
            users = [run.info.name for run in runs if run.info.dataset == dataset_id]
            if users:
                raise UserError(
                    'The run "{run}" uses this data set. Delete its runs first.', run=users[0]
                )
            _remove(self.dataset_folder(dataset_id))

    def runs(self, *, of_studies: bool = False) -> list[Run]:
        """Newest first, damaged ones too: check `status` before `info`."""
        folders = self._children("runs")
        if not of_studies:
            folders = [each for each in folders if not each.name.startswith(queue.STUDY_RUN)]
        return [Run(folder) for folder in sorted(folders, key=_newest_first)]

    def run(self, run_id: str) -> Run | None:
        folder = self._child("runs", run_id)
        return None if folder is None else Run(folder)

    def new_run_folder(self) -> Path:
        return self.folder / "runs" / uuid.uuid4().hex[:10]

    def unused_name(self, name: str) -> str:
        """`name`, with a number if a run has it already."""
        return _unused_name(name, {run.info.name for run in self._readable()})

    def submit(
        self, dataset_id: str, config: RunConfig, name: str = "", *, run_id: str = "", **info: Any
    ) -> Run:
        """Queue a run; `info` sets further fields of Info.

        While the same run is queued or running, that one is returned: a double click starts one.
        """
        from textcnn.training.job import new_info

        dataset = self.dataset(dataset_id)
        wanted = new_info(dataset, config, name.strip() or f"{dataset.name} · {config.mode}")
        wanted = replace(wanted, dataset=dataset_id, **info)
        with self._lock():
            others = self._readable()
            for run in others:
                same = replace(run.info, name=wanted.name, created=wanted.created) == wanted
                if (same and run.status.state.active) or run.id == run_id:
                    return run
            unique = _unused_name(wanted.name, {run.info.name for run in others})
            folder = self.folder / "runs" / run_id if run_id else self.new_run_folder()
            run = Run.create(folder, replace(wanted, name=unique))
            queue.enqueue(self.home, run)
        return run

    def restart(self, run: Run) -> Run:
        """Queue the same settings as a new run, so that the old one keeps its best model."""
        info = run.info
        return self.submit(info.dataset, info.config, info.name, preset=info.preset, fold=info.fold)

    def stop(self, run: Run) -> None:
        """A running run keeps its best model so far; a waiting one leaves the queue."""
        if not run.status.state.active:
            return
        (run.folder / STOP).touch()
        try:
            with run.lock().acquire(timeout=0.05):
                if run.status.state is State.QUEUED:
                    run.write_status(Status(State.STOPPED))
                    (run.folder / QUEUED).unlink(missing_ok=True)
        except Timeout:
            pass  # the worker has it, and will see the request

    def rename(self, run: Run, name: str) -> None:
        if not name.strip():
            raise UserError("A run needs a name.")
        run.write_info(replace(run.info, name=name.strip()))

    def delete(self, run: Run) -> None:
        self.stop(run)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while run.status.state is State.RUNNING:
            if time.monotonic() > deadline:
                raise UserError("This run is still stopping. Try again in a moment.")
            time.sleep(0.05)
        if run.folder.is_dir():
            _remove(run.folder)

    def _readable(self, *, of_studies: bool = False) -> list[Run]:
        runs = self.runs(of_studies=of_studies)
        return [run for run in runs if run.status.state is not State.DAMAGED]

    def _children(self, kind: str) -> list[Path]:
        return [path for path in (self.folder / kind).glob("*/") if _ID.fullmatch(path.name)]

    def _child(self, kind: str, name: str) -> Path | None:
        # Ids arrive in the page's address, so they must never act as paths.
        path = self.folder / kind / name
        return path if _ID.fullmatch(name) and len(name) < 100 and path.is_dir() else None

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "workspace.lock")


def _newest_first(folder: Path) -> float:
    try:
        return -Run(folder).info.created
    except UserError:
        return 0


def _unused_name(name: str, taken: set[str]) -> str:
    stem = re.sub(r" \(\d+\)$", "", name)
    numbered = (f"{stem} ({number})" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def _remove(folder: Path) -> None:
    # Renamed first, so that nobody ever sees half a folder.
    shutil.rmtree(folder.rename(folder.with_name(f".{uuid.uuid4().hex[:12]}.deleted")))
