"""Copies of runs and data sets that a whole class can open and nobody can change."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn import paths
from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.messages import UserError
from textcnn.runs.records import State
from textcnn.runs.run import INFO, Run
from textcnn.vectors import uploads
from textcnn.workspace import queue
from textcnn.workspace.classroom.limits import is_provided
from textcnn.workspace.workspace import Workspace

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset

_ON_ITS_OWN = ".on-its-own"  # marks a data set that was not just shared along with a run


def shared_workspace(home: Path) -> Workspace:
    return Workspace(home / paths.SHARED, home)


def seal(folder: Path) -> None:
    with suppress(FileNotFoundError):
        (folder / paths.READ_ONLY).touch()


def share_dataset(home: Path, dataset: "Dataset") -> str:
    """Its labelled texts, labels and split, and nothing else. Returns its id."""
    folder = _store(home, dataset)
    (folder / _ON_ITS_OWN).touch()
    return folder.name


def share_run(home: Path, run: Run) -> Run:
    """The copy comes with the run's labelled texts, and does not change when the original does."""
    from textcnn.runs.archive import RUN_FILES, shareable_info

    shared, info = shared_workspace(home), run.info
    if run.status.state.active or not run.has_model:
        raise UserError('"{run}" has no finished model to share.', run=info.name)
    if run.has_dataset:
        _store(home, run.stored_dataset())

    digest = hashlib.sha256(repr((info.created, info.dataset)).encode()).hexdigest()
    copy = Run(shared.folder / "runs" / f"shared-{digest[:10]}")
    config = replace(
        info.config,
        vectors=_shared_vectors(shared, info.config.vectors),
        unlabelled=_left_behind(info.config.unlabelled),
        teacher=_left_behind(info.config.teacher),
    )
    with paths.replacing(copy.folder) as temporary:
        Run(temporary).write_info(replace(shareable_info(run), config=config, study=""))
        for name in RUN_FILES.keys() - {INFO}:
            if (run.folder / name).is_file():
                shutil.copyfile(run.folder / name, temporary / name)
        seal(temporary)
        paths.remove(copy.folder)
    return copy


def unshare(home: Path, wanted: str) -> None:
    """Withdraw the run or data set with this id. Students keep what they have made from it.

    Texts that came with a run go with it, unless another shared run needs them.
    """
    shared = shared_workspace(home)
    if run := shared.run(wanted):
        texts = None if run.status.state is State.DAMAGED else run.dataset_folder
        shared.delete(run)
        if texts and not (texts / _ON_ITS_OWN).exists():
            with suppress(UserError):
                shared.delete_dataset(texts.name)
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


def _store(home: Path, dataset: "Dataset") -> Path:
    """Always anew: what an earlier version shared under this id has all the file's columns."""
    from textcnn.text.tokenizer import cut_dataset

    dataset = dataset.shareable()
    folder = home / paths.SHARED / "datasets" / dataset.id
    with paths.replacing(folder) as temporary:
        dataset.save(temporary)
        cut_dataset(dataset, RunConfig(), temporary)  # once, rather than once for each student
        if (folder / _ON_ITS_OWN).exists():
            (temporary / _ON_ITS_OWN).touch()
        seal(temporary)
        paths.remove(folder)
    return folder


def _shared_vectors(shared: Workspace, setting: str) -> str:
    """An upload goes along, so that students can train the run again."""
    path = uploads.path_of(setting)
    if uploads.is_upload(setting) and path.is_file():
        return uploads.store(path.name, path.read_bytes(), shared.folder)
    return _left_behind(setting)


def _left_behind(setting: str) -> str:
    """A file keeps only its name."""
    if setting in ("", CORPUS_VECTORS) or is_provided(setting):
        return setting
    return uploads.absent(uploads.path_of(setting).name)
