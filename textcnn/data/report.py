"""What was decided in reading a data set, as lines for a terminal, a notebook or a page."""

import numpy as np

from textcnn.data.checks import check
from textcnn.data.dataset import Dataset, Split
from textcnn.data.options import quoted
from textcnn.messages import Message


def report(dataset: Dataset) -> list[Message]:
    """The decisions, and then the warnings."""
    warnings = (Message("Warning: {text}", text=each.message) for each in check(dataset))
    return [*decisions(dataset), *warnings]


def decisions(dataset: Dataset) -> list[Message]:
    return [*dataset.decisions, _classes(dataset), _rows(dataset)]


def _classes(dataset: Dataset) -> Message:
    count, names = len(dataset.classes), quoted(dataset.classes, 6)
    if dataset.multi_label:
        return Message("Classes: {count}, several per text: {names}.", count=count, names=names)
    return Message("Classes: {count}, one per text: {names}.", count=count, names=names)


def _rows(dataset: Dataset) -> Message:
    train, dev, test = np.bincount(dataset.split, minlength=len(Split)).tolist()
    return Message(
        "Rows: {train:,} training, {dev:,} dev, {test:,} test, {unlabelled:,} unlabelled, "
        "{skipped:,} skipped.",
        train=train,
        dev=dev,
        test=test,
        unlabelled=len(dataset.unlabelled),
        skipped=len(dataset.skipped),
    )
