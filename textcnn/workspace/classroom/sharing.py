"""Copies of runs and data sets that a whole class can open and nobody can change."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn import paths
from textcnn.config import CORPUS_VECTORS
from textcnn.messages import UserError
from textcnn.runs.run import INFO, Run
from textcnn.vectors import uploads
from textcnn.workspace import queue
from textcnn.workspace.classroom.limits import is_provided
from textcnn.workspace.workspace import Workspace, copy_stored

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset


def shared_workspace(home: Path) -> Workspace:
    return Workspace(home / paths.SHARED, home)


def seal(folder: Path) -> None:
    with suppress(FileNotFoundError):
        (folder / paths.READ_ONLY).touch()


def share_dataset(home: Path, dataset: "Dataset") -> str:
    """Returns its id."""
    from textcnn.config import RunConfig
    from textcnn.text.tokenizer import cut_dataset

    shared = shared_workspace(home)
    folder = shared.dataset_folder(shared.add_dataset(dataset))
    cut_dataset(dataset, RunConfig(), folder)  # once, rather than once for each student
    seal(folder)
    return folder.name


def share_run(home: Path, run: Run) -> Run:
    """The copy comes with the run's texts, and does not change when the original does."""
    shared, info = shared_workspace(home), run.info
    if run.status.state.active or not run.has_model:
        raise UserError('"{run}" has no finished model to share.', run=info.name)
    if run.has_dataset and info.dataset not in shared.dataset_ids():
        with paths.replacing(shared.folder / "datasets" / info.dataset) as temporary:
            copy_stored(run.dataset_folder, temporary)
            seal(temporary)

    digest = hashlib.sha256(repr((info.created, info.dataset)).encode()).hexdigest()
    copy = Run(shared.folder / "runs" / f"shared-{digest[:10]}")
    inputs = {name: getattr(info.config, name) for name in ("vectors", "unlabelled")}
    inputs = {name: _shared_input(shared, setting) for name, setting in inputs.items()}
    with paths.replacing(copy.folder) as temporary:
        copy_stored(run.folder, temporary)
        Run(temporary).write_info(replace(info, config=replace(info.config, **inputs), study=""))
        seal(temporary)
        paths.remove(copy.folder)
    return copy


def unshare(home: Path, wanted: str) -> None:
    """Withdraw the run or data set with this id. Students keep what they have made from it."""
    shared = shared_workspace(home)
    if run := shared.run(wanted):
        shared.delete(run)
    elif wanted in shared.dataset_ids():
        shared.delete_dataset(wanted)
    else:
        raise UserError('Nothing shared has the id "{id}". `textcnn share` lists them.', id=wanted)


def find_run(home: Path, wanted: str) -> Run | None:
    """By its folder, by the id in its address, or by its name in the teacher's own workspace."""
    if (Path(wanted) / INFO).is_file():
        return Run(Path(wanted).resolve())
    by_id = (Workspace(folder, home).run(wanted) for folder in queue.workspace_folders(home))
    if run := next(filter(None, by_id), None):
        return run
    for run in Workspace(home, home).runs():
        with suppress(UserError):
            if run.info.name == wanted:
                return run
    return None


def _shared_input(shared: Workspace, setting: str) -> str:
    """An upload goes along, so that students can train the run again. A path is left behind."""
    if setting in ("", CORPUS_VECTORS) or is_provided(setting):
        return setting
    path = uploads.path_of(setting)
    if uploads.is_upload(setting) and path.is_file():
        return uploads.store(path.name, path.read_bytes(), shared.folder)
    return uploads.absent(path.name)
