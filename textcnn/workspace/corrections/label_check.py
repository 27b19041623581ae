"""Out-of-fold prediction: each non-test row is judged by a model that never saw it.

The worker trains the folds as hidden runs. Their answers then move into the checked run's folder,
and they are deleted.
"""

from dataclasses import replace

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file

from textcnn import metrics
from textcnn.analysis.evaluation import Scored
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import fold, hold_out, require_trainable
from textcnn.messages import Message, UserError
from textcnn.runs.records import Fold
from textcnn.runs.run import Run
from textcnn.runs.weights import write_arrays
from textcnn.workspace.workspace import CHECK_COPY, LABEL_CHECK, Workspace

FOLDS = 5
ANSWERS = "out-of-fold.safetensors"


def checked_rows(dataset: Dataset) -> np.ndarray:
    return np.flatnonzero(dataset.split != Split.TEST)


def start(workspace: Workspace, run: Run, dataset: Dataset) -> None:
    info = run.info
    part = dataset.take(checked_rows(dataset))
    # Each fold makes its own split; this one only lets the rows be stored as a data set.
    spare = replace(dataset.unlabelled, columns=None)
    part = replace(part.shareable(), name=dataset.name + CHECK_COPY, unlabelled=spare)
    part = hold_out(replace(part, split=np.zeros(len(part), np.int8)))
    try:
        for number in range(FOLDS):
            require_trainable(fold(part, FOLDS, number))
    except UserError as error:
        raise UserError(
            "{name} has too few different texts to be checked in {folds} parts. Search for the "
            "rows and correct them by hand.",
            name=dataset.name,
            folds=FOLDS,
        ) from error
    with _lock(workspace):
        if any(each.status.state.active for each in fold_runs(workspace, run)):
            return
        workspace.clear_label_check(run.id)
        dataset_id = workspace.add_derived(part, run)
        for number in range(FOLDS):
            workspace.submit(
                dataset_id, info.config, LABEL_CHECK, preset=info.preset, fold=Fold(FOLDS, number),
                study=LABEL_CHECK, parent=run.id, keep_weights=False,
            )  # fmt: skip


def cancel(workspace: Workspace, run: Run) -> None:
    with _lock(workspace):
        workspace.clear_label_check(run.id)


def fold_runs(workspace: Workspace, run: Run) -> list[Run]:
    """Oldest first; none before a check and after it."""
    return workspace.label_checks().get(run.id, [])


def failure(folds: list[Run]) -> Message | None:
    """Why a check whose runs have all ended gave no answers."""
    statuses = [each.status for each in folds]
    if not folds or any(status.state.active for status in statuses) or _complete(folds):
        return None
    unfinished = Message("Training was interrupted before it finished.")
    return next((status.error for status in statuses if status.error), unfinished)


def collect(workspace: Workspace) -> None:
    """Keep the answers of every finished check, and clear away what is no longer needed."""
    with _lock(workspace):
        for run_id, folds in workspace.label_checks().items():
            run = workspace.run(run_id)
            if run is not None and _complete(folds):
                write_arrays(workspace.notes(run).folder / ANSWERS, _gather(workspace, folds))
            if run is None or _complete(folds):
                workspace.clear_label_check(run_id)


def is_checked(run: Run) -> bool:
    return (run.folder / ANSWERS).is_file()


def answers(run: Run, dataset: Dataset) -> Scored:
    """For `checked_rows`, in that order."""
    rows = checked_rows(dataset)
    with run.reading():
        stored = load_file(run.folder / ANSWERS)
    chances = metrics.probabilities(stored["logits"], dataset.multi_label).astype(np.float32)
    texts = [dataset.texts[row] for row in rows.tolist()]
    return Scored(texts, dataset.classes, dataset.targets[rows], stored["decisions"], chances)


def _gather(workspace: Workspace, folds: list[Run]) -> dict[str, np.ndarray]:
    part = workspace.dataset(folds[0].info.dataset)
    decisions = np.zeros_like(part.targets)
    logits = np.zeros((len(part), len(part.classes)), np.float16)
    for run in folds:
        said, chosen = run.decisions(), run.info.fold
        assert chosen is not None
        rows = fold(part, chosen.folds, chosen.number).rows(Split.TEST)
        decisions[rows], logits[rows] = said["test"], said["test_logits"]
    return {"decisions": decisions, "logits": logits}


def _complete(folds: list[Run]) -> bool:
    # A run that a time limit stopped early has still scored its fold.
    return len(folds) == FOLDS and all(run.status.test is not None for run in folds)


def _lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.folder / f"{LABEL_CHECK}.lock")
