"""One user's stored data sets and runs."""

import re
import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from textcnn import paths
from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.runs.records import Info, State, Status, fingerprint_of
from textcnn.runs.run import LOCK, QUEUED, STOP, Run, is_held
from textcnn.runs.storage import SHARED
from textcnn.vectors import uploads
from textcnn.workspace import queue
from textcnn.workspace.classroom import limits

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset

_ID = re.compile(r"[0-9a-z][0-9a-z-]*")
_HASH = re.compile(r"[0-9a-f]{16}")
_SECONDS_TO_STOP = 30
_UNUSED_UPLOADS = 2  # a form holds a vector file and unlabelled texts
MOST_NAME_CHARACTERS = 200
LABEL_CHECK = "label-check"  # the study of the hidden runs that check another's labels
CHECK_COPY = f" · {LABEL_CHECK}"  # how the name of their data set ends


@dataclass(frozen=True)
class Workspace:
    """`folder` holds datasets/ and runs/. All workspaces under one `home` share its worker.

    A student's workspace also lists, read-only, what is shared with the class.
    """

    folder: Path
    home: Path

    @classmethod
    def default(cls) -> "Workspace":
        return cls(paths.home(), paths.home())

    @property
    def shared(self) -> "Workspace | None":
        """What a student sees beside their own; None outside a class."""
        if not limits.is_student(self.home, self.folder):
            return None
        return Workspace(self.home / paths.SHARED, self.home)

    def owns(self, folder: Path) -> bool:
        """Whether the run or data set in this folder may be changed from here."""
        return self.shared is None or folder.parent.parent == self.folder

    def notes(self, run: Run) -> Run:
        """Where to keep what the user adds to a run: with it, or apart if it is shared."""
        run.info  # noqa: B018  (a note must not bring a deleted run's folder back)
        return run if self.owns(run.folder) else Run(self.folder / "notes" / run.id)

    def dataset_ids(self) -> list[str]:
        """Newest first, then the shared ones."""
        names = (folder.name for folder in self._children("datasets"))
        own = sorted(names, key=self.dataset_date, reverse=True)
        return list(dict.fromkeys(own + (self.shared.dataset_ids() if self.shared else [])))

    def listed_datasets(self) -> dict[str, tuple[str, int]]:
        """id -> name and number of rows, without the copies that a label check works on."""
        from textcnn.data.dataset import stored_summary

        found = {each: stored_summary(self.dataset_folder(each)) for each in self.dataset_ids()}
        return {each: facts for each, facts in found.items() if not facts[0].endswith(CHECK_COPY)}

    def dataset_folder(self, dataset_id: str) -> Path:
        if (folder := self._child("datasets", dataset_id)) is None:
            raise UserError("This data set is no longer here. Choose another on the Data page.")
        return folder

    def dataset(self, dataset_id: str) -> "Dataset":
        from textcnn.data.dataset import Dataset

        return Dataset.load(self.dataset_folder(dataset_id))

    def dataset_date(self, dataset_id: str) -> float:
        """When it was stored, in seconds since 1970; 0 if it is damaged."""
        from textcnn.data.dataset import stored_facts

        folder = self._child("datasets", dataset_id)
        return float(stored_facts(folder).get("created", 0)) if folder else 0

    def find_dataset(self, dataset: "Dataset") -> str | None:
        """The id under which just this data set is stored here, if it is."""
        from textcnn.data.dataset import Dataset

        folder = self.folder / "datasets"
        if _is_whole(folder / dataset.id):
            return dataset.id
        with suppress(UserError):  # format 1 was stored under the fingerprint alone
            if Dataset.load(folder / dataset.fingerprint).id == dataset.id:
                return dataset.fingerprint
        return None

    def add_dataset(self, dataset: "Dataset") -> str:
        """Store it, once, and return its id."""
        with self._lock():
            if stored := self.find_dataset(dataset):
                return stored
            paths.remove(folder := self.folder / "datasets" / dataset.id)
            with paths.replacing(folder) as temporary:
                dataset.save(temporary)
        return dataset.id

    def add_derived(self, dataset: "Dataset", run: Run) -> str:
        """Store one that has the run's texts, with what a teacher has read of them already."""
        folder = self.dataset_folder(dataset_id := self.add_dataset(dataset))
        for path in run.dataset_folder.glob("encodings-*.npz"):
            with paths.replacing(folder / path.name) as temporary:
                shutil.copyfile(path, temporary)
        return dataset_id

    def rename_dataset(self, dataset_id: str, name: str) -> None:
        from textcnn.data.dataset import rename_stored

        if not (name := name.strip().removesuffix(CHECK_COPY)[:MOST_NAME_CHARACTERS]):
            raise UserError("A data set needs a name.")
        with self._lock():
            self._require_own(folder := self.dataset_folder(dataset_id))
            rename_stored(folder, name)
            for run in self._users(folder):
                if not paths.is_read_only(run.folder):
                    run.write_info(replace(run.info, dataset_name=name))

    def adopt_dataset(self, dataset_id: str) -> None:
        """Copy it here if it is shared, so that runs on it outlast the sharing."""
        with self._lock():
            if not self.owns(source := self.dataset_folder(dataset_id)):
                with paths.replacing(self.folder / "datasets" / dataset_id) as temporary:
                    copy_stored(source, temporary)

    def add_upload(self, name: str, content: bytes | memoryview) -> str:
        """Keep a vector file or unlabelled texts; returns the setting that names it."""
        self._clear_uploads()
        return uploads.store(name, content, self.folder)

    def delete_dataset(self, dataset_id: str) -> None:
        with self._lock():
            self._require_own(folder := self.dataset_folder(dataset_id))
            if users := self._users(folder):
                raise UserError(
                    'The run "{run}" uses this data set. Delete its runs first.',
                    run=users[0].info.name,
                )
            paths.remove(folder)
            self._clear_corrections(fingerprint_of(dataset_id))

    def corrections_file(self, fingerprint: str) -> Path:
        return self.folder / "corrections" / f"{fingerprint}.json"

    def runs(self, *, of_studies: bool = False) -> list[Run]:
        """Newest first, then the shared ones. Damaged ones too: check `status` before `info`."""
        return self._own_runs(of_studies) + (self.shared.runs() if self.shared else [])

    def _own_runs(self, of_studies: bool) -> list[Run]:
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

        limits.require_own_inputs(self.home, self.folder, config)
        dataset = self.dataset(dataset_id)
        name = name.strip() or f"{dataset.name} · {config.mode}"
        wanted = new_info(dataset, config, name[:MOST_NAME_CHARACTERS])
        wanted = replace(wanted, dataset=dataset_id, **info)
        self.adopt_dataset(dataset_id)
        with self._lock():
            others = self._readable()
            for run in others:
                same = replace(run.info, name=wanted.name, created=wanted.created) == wanted
                if (same and run.status.state.active) or run.id == run_id:
                    return run
            unique = _unused_name(wanted.name, {run.info.name for run in others})
            folder = self.folder / "runs" / run_id if run_id else self.new_run_folder()
            return queue.create(self.home, folder, replace(wanted, name=unique))

    def restart(self, run: Run) -> Run:
        """Queue the same settings as a new run, so that the old one keeps its best model."""
        info = run.info
        texts = run.dataset_id
        return self.submit(texts, info.config, info.name, preset=info.preset, fold=info.fold)

    def stop(self, run: Run) -> None:
        """A running run keeps its best model so far; a waiting one leaves the queue."""
        self._require_own(run.folder)
        if not run.status.state.active:
            return
        try:
            (run.folder / STOP).touch()
            with run.lock().acquire(timeout=0.05):
                if run.status.state is State.QUEUED:
                    run.write_status(Status(State.STOPPED))
                    (run.folder / QUEUED).unlink(missing_ok=True)
        except (Timeout, FileNotFoundError):
            pass  # the worker has it and will see the request, or it has just been deleted

    def rename(self, run: Run, name: str) -> None:
        self._require_own(run.folder)
        if not name.strip():
            raise UserError("A run needs a name.")
        run.write_info(replace(run.info, name=name.strip()[:MOST_NAME_CHARACTERS]))

    def label_checks(self) -> dict[str, list[Run]]:
        """The hidden runs, oldest first, by the id of the run whose labels they check."""
        checks: dict[str, list[Run]] = {}
        for run in reversed(self._own_runs(of_studies=False)):
            with suppress(UserError):
                if (info := run.info).study == LABEL_CHECK:
                    checks.setdefault(info.parent, []).append(run)
        return checks

    def clear_label_check(self, run_id: str) -> None:
        """Delete the hidden runs that check this one, and their copy of the texts."""
        folds = self.label_checks().get(run_id, [])
        datasets = {run.info.dataset for run in folds}
        for run in reversed(folds):  # the last first, so that the worker starts none of them
            self._remove(run)
        for dataset_id in datasets:
            with suppress(UserError):  # another check still uses it
                self.delete_dataset(dataset_id)

    def delete(self, run: Run) -> None:
        """With all that was kept for it alone."""
        try:
            fingerprint = run.info.fingerprint
        except UserError:
            fingerprint = ""
        self._remove(run)
        if not run.id.startswith(queue.STUDY_RUN):
            self.clear_label_check(run.id)
        self._clear_corrections(fingerprint)
        self._clear_uploads()

    def _remove(self, run: Run) -> None:
        with suppress(OSError):  # deleting must work on a full disk
            self.stop(run)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while is_held(run.folder / LOCK):
            if time.monotonic() > deadline:
                raise UserError("This run is still stopping. Try again in a moment.")
            time.sleep(0.05)
        paths.remove(run.folder)

    def _require_own(self, folder: Path) -> None:
        if not self.owns(folder):
            raise UserError(SHARED.template)

    def _clear_corrections(self, fingerprint: str) -> None:
        """They go with the last data set or run that has their texts."""
        path = self.corrections_file(fingerprint)
        if path.exists() and fingerprint not in map(fingerprint_of, self.dataset_ids()):
            runs = self._readable(of_studies=True)
            if not any(run.info.fingerprint == fingerprint and run.has_dataset for run in runs):
                path.unlink(missing_ok=True)

    def _clear_uploads(self) -> None:
        """Of the uploads that no run names, keep only the newest; of shared ones, none."""
        # A study's folder may be the user's own, with an uploads/ of theirs.
        ours = (each for each in self._children(uploads.FOLDER) if _HASH.fullmatch(each.name))
        folders = sorted(ours, key=_last_stored_first)
        spared = 0 if self.folder == self.home / paths.SHARED else _UNUSED_UPLOADS
        if len(folders) <= spared:
            return
        named = {
            uploads.kept_at(self.folder, setting).parent
            for info in self._infos()
            for setting in filter(uploads.is_upload, (info.config.vectors, info.config.unlabelled))
        }
        for folder in [each for each in folders if each not in named][spared:]:
            paths.remove(folder)

    def _infos(self) -> list[Info]:
        infos = []
        for run in self._own_runs(of_studies=True):
            with suppress(UserError):
                infos.append(run.info)
        return infos

    def _users(self, dataset_folder: Path) -> list[Run]:
        runs = self._readable(of_studies=True)
        return [run for run in runs if run.dataset_folder == dataset_folder]

    def _readable(self, *, of_studies: bool = False) -> list[Run]:
        runs = self._own_runs(of_studies)
        return [run for run in runs if run.status.state is not State.DAMAGED]

    def _children(self, kind: str) -> list[Path]:
        return [path for path in (self.folder / kind).glob("*/") if _ID.fullmatch(path.name)]

    def _child(self, kind: str, name: str) -> Path | None:
        # Ids arrive in the page's address, so they must never act as paths.
        path = self.folder / kind / name
        if _ID.fullmatch(name) and len(name) < 100 and path.is_dir():
            return path
        return self.shared._child(kind, name) if self.shared else None

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "workspace.lock")


def copy_stored(source: Path, target: Path) -> None:
    """A run's or data set's files, without marks, locks and what is still being written."""
    # Not copytree, whose one error for all would hide that the disk is full.
    target.mkdir()
    for path in source.glob("[!.]*"):
        if path.is_file() and path.suffix not in ("", ".lock"):
            shutil.copyfile(path, target / path.name)


def _is_whole(folder: Path) -> bool:
    """A quick look at a stored data set, so that opening its files again mends it."""
    from pyarrow.parquet import read_metadata

    from textcnn.data.dataset import stored_summary

    try:
        with (folder / "rows.parquet").open("rb") as file:
            return read_metadata(file).num_rows == stored_summary(folder)[1]
    except (OSError, ValueError):
        return False


def _last_stored_first(folder: Path) -> float:
    try:
        return -folder.stat().st_ctime
    except OSError:
        return 0


def _newest_first(folder: Path) -> float:
    try:
        return -Run(folder).info.created
    except UserError:
        return 0


def _unused_name(name: str, taken: set[str]) -> str:
    stem = re.sub(r" \(\d+\)$", "", name)
    numbered = (f"{stem} ({number})" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)
