"""The texts that runs were scored on. Only scores on the same texts can be ranked."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from textcnn import metrics
from textcnn.data import splits
from textcnn.data.dataset import Dataset, Split
from textcnn.runs.records import Fold
from textcnn.runs.run import Run


@dataclass(frozen=True, eq=False)
class HeldOut:
    """In the order of the runs' decisions, fold after fold."""

    texts: list[str]
    targets: np.ndarray
    classes: tuple[str, ...]
    folds: np.ndarray  # [text], counted from 0
    majority: np.ndarray  # the decisions of always answering the commonest training class
    key: str  # equal for equal texts and labels, whatever the training texts were

    def labels(self, decision: np.ndarray) -> list[int]:
        """The classes in one text's decision or target."""
        return np.flatnonzero(decision).tolist() if decision.ndim else [int(decision)]


def held_out(runs: Sequence[Run], split: str) -> HeldOut | None:
    """The "dev" or "test" texts of one run, or of one run per fold; None if they are not here."""
    if not runs[0].has_dataset:
        return None
    return _held_out(runs[0].dataset_folder, tuple(run.info.fold for run in runs), split)


@lru_cache(8)
def _held_out(folder: Path, folds: tuple[Fold | None, ...], split: str) -> HeldOut:
    whole = Dataset.load(folder)
    rows, majority = [], []
    for fold in folds:
        dataset = whole
        if fold is not None:
            dataset = splits.fold(whole, fold.folds, fold.number, group_copies=fold.group_copies)
        rows.append(dataset.rows(Split[split.upper()]))
        training = dataset.targets[dataset.rows(Split.TRAIN)]
        majority.append(metrics.majority_decisions(training, len(rows[-1]), len(whole.classes)))
    every = np.concatenate(rows)
    texts, targets = [whole.texts[row] for row in every.tolist()], whole.targets[every]
    numbers = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    content = json.dumps([whole.classes, texts]).encode() + targets.tobytes() + numbers.tobytes()
    key = hashlib.sha256(content).hexdigest()
    return HeldOut(texts, targets, whole.classes, numbers, np.concatenate(majority), key)
