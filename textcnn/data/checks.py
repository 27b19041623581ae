"""What is worth a warning in a data set, with the rows concerned."""

from dataclasses import dataclass

import numpy as np

from textcnn.data.dataset import Dataset, Split
from textcnn.data.options import quoted
from textcnn.data.splits import copy_groups
from textcnn.messages import Message

RARE_BELOW = 10
IMBALANCE_FROM = 3


@dataclass(frozen=True)
class Finding:
    kind: str  # duplicates, conflicts, leaks, unseen, rare or imbalance
    message: Message
    rows: np.ndarray  # positions; the copies of a text are next to each other


def check(dataset: Dataset) -> list[Finding]:
    return _copies(dataset) + _classes(dataset)


def _copies(dataset: Dataset) -> list[Finding]:
    first = copy_groups(dataset.texts)
    later = np.flatnonzero(first != np.arange(len(dataset)))

    def whole_groups(rows: np.ndarray) -> tuple[int, np.ndarray]:
        groups = np.unique(first[rows])
        members = np.flatnonzero(np.isin(first, groups))
        return len(groups), members[np.argsort(first[members], kind="stable")]

    differs = dataset.targets[later] != dataset.targets[first[later]]
    differs = differs.any(axis=1) if dataset.multi_label else differs
    findings = []
    if differs.any():
        count, rows = whole_groups(later[differs])
        message = Message(
            "Texts that appear under different labels: {count:,}. No model can get all their "
            "rows right.",
            count=count,
        )
        findings.append(Finding("conflicts", message, rows))
    if len(later):
        count, rows = whole_groups(later)
        message = Message("Texts that appear more than once: {count:,}.", count=count)
        findings.append(Finding("duplicates", message, rows))
    trained = dataset.split == Split.TRAIN
    leaked = np.flatnonzero(~trained & np.isin(first, first[trained]))
    if len(leaked):
        message = Message(
            "Dev or test rows whose text is also among the training rows: {count:,}. They flatter "
            "the scores.",
            count=len(leaked),
        )
        findings.append(Finding("leaks", message, whole_groups(leaked)[1]))
    return findings


def _classes(dataset: Dataset) -> list[Finding]:
    counts = dataset.class_counts()

    def rows_of(classes: np.ndarray) -> np.ndarray:
        if dataset.multi_label:
            return np.flatnonzero(dataset.targets[:, classes].any(axis=1))
        return np.flatnonzero(np.isin(dataset.targets, classes))

    findings = []
    unseen = np.flatnonzero((dataset.class_counts(dataset.rows(Split.TRAIN)) == 0) & (counts > 0))
    if len(unseen):
        message = Message(
            "Classes with no training rows: {classes}. A model cannot learn them; check that all "
            "the files spell their labels alike.",
            classes=quoted([dataset.classes[each] for each in unseen], 6),
        )
        findings.append(Finding("unseen", message, rows_of(unseen)))
    rare = np.flatnonzero(counts < RARE_BELOW)
    if len(rare):
        message = Message(
            "Classes with fewer than {fewest} rows: {classes}. They will be hard to learn and to "
            "score.",
            fewest=RARE_BELOW,
            classes=quoted([dataset.classes[each] for each in rare], 6),
        )
        findings.append(Finding("rare", message, rows_of(rare)))
    largest, smallest = counts.argmax(), np.where(counts > 0, counts, np.inf).argmin()
    if counts[largest] >= IMBALANCE_FROM * counts[smallest] > 0:
        message = Message(
            'The classes are imbalanced: "{largest}" has {most:,} rows and "{smallest}" has '
            "{fewest:,}. Judge a model by macro-F1 rather than accuracy.",
            largest=dataset.classes[largest],
            most=int(counts[largest]),
            smallest=dataset.classes[smallest],
            fewest=int(counts[smallest]),
        )
        findings.append(Finding("imbalance", message, rows_of(np.array([smallest]))))
    return findings
