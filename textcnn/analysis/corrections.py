"""Changes to a data set's labels, and the new data set that they make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from textcnn.data import labels
from textcnn.data.dataset import Dataset, Split, Unlabelled
from textcnn.data.sheets import with_labels_written
from textcnn.messages import Message, UserError


@dataclass(frozen=True)
class Corrections:
    """Rows are positions in the original data set, and classes go by their original numbers."""

    labels: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    excluded: frozenset[int] = frozenset()
    names: Mapping[int, str] = field(default_factory=dict)  # classes with one name are merged
    added: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by unlabelled text

    def __bool__(self) -> bool:
        return bool(self.labels or self.excluded or self.names or self.added)

    @property
    def rows(self) -> list[int]:
        return sorted(self.excluded.union(self.labels))

    def undo(self, row: int) -> "Corrections":
        kept = {other: each for other, each in self.labels.items() if other != row}
        return replace(self, labels=kept, excluded=self.excluded - {row})

    def exclude(self, row: int) -> "Corrections":
        return replace(self.undo(row), excluded=self.excluded | {row})

    def relabel(self, dataset: Dataset, row: int, classes: Iterable[int]) -> "Corrections":
        wanted, without = tuple(sorted(set(classes))), self.undo(row)
        if wanted == class_numbers(dataset.targets[row]):
            return without
        return replace(without, labels={**without.labels, row: wanted})

    def add(self, text: str, classes: Iterable[int]) -> "Corrections":
        """Label the unlabelled rows that have this text."""
        return replace(self, added={**self.added, text: tuple(sorted(set(classes)))})

    def withdraw(self, text: str) -> "Corrections":
        return replace(self, added={key: each for key, each in self.added.items() if key != text})

    def rename(self, dataset: Dataset, old: Sequence[str], new: str) -> "Corrections":
        """Give the classes now called `old` one name. Another class's name merges them with it."""
        if not old or not (new := " ".join(new.split())):
            raise UserError("Choose one or more classes, and type their new name.")
        names = self.class_names(dataset)
        others = (name for name in names if name not in old)
        new = next((name for name in others if labels.key(name) == labels.key(new)), new)
        names = [new if name in old else name for name in names]
        if len(set(names)) < 2:
            raise UserError("That would leave one class, and a classifier needs two or more.")
        changed = {at: name for at, name in enumerate(names) if name != dataset.classes[at]}
        return replace(self, names=changed)

    def restore_name(self, name: str) -> "Corrections":
        return replace(self, names={at: each for at, each in self.names.items() if each != name})

    def class_names(self, dataset: Dataset) -> list[str]:
        """What each original class is called now."""
        return [self.names.get(at, name) for at, name in enumerate(dataset.classes)]

    def summary(self) -> Message:
        changed = Message(
            "Labels changed: {relabelled}. Rows excluded: {excluded}. Classes merged or renamed: "
            "{renamed}.",
            relabelled=len(self.labels),
            excluded=len(self.excluded),
            renamed=len(self.names),
        )
        if not self.added:
            return changed
        rest = changed if replace(self, added={}) else ""
        return Message("Texts newly labelled: {added}. {rest}", added=len(self.added), rest=rest)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"excluded": sorted(self.excluded)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Corrections":
        return msgspec.convert(stored, cls, str_keys=True)


def class_numbers(answer: np.ndarray) -> tuple[int, ...]:
    """The classes in one row of targets or decisions."""
    return tuple(np.flatnonzero(answer).tolist()) if answer.ndim else (int(answer),)


def regroup(answers: np.ndarray, names: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """Targets or decisions whose class number n is called `names[n]`, renumbered to `classes`."""
    numbers = np.array([classes.index(name) for name in names])
    if answers.ndim == 1:
        return numbers[answers]
    merged = np.zeros((len(answers), len(classes)), bool)
    for old, new in enumerate(numbers):
        merged[:, new] |= answers[:, old]
    return merged


def corrected(dataset: Dataset, corrections: Corrections) -> Dataset:
    """Rows keep their ids, lines, split and columns. Newly labelled ones come last, in training."""
    spare = dataset.unlabelled
    is_added = np.array([text in corrections.added for text in spare.texts], bool)
    whole = _with_training_rows(dataset, spare.take(is_added))
    added = (corrections.added[text] for text in whole.texts[len(dataset) :])
    chosen = {**corrections.labels, **dict(enumerate(added, len(dataset)))}
    targets = whole.targets.copy()
    for row, numbers in chosen.items():
        marks = np.isin(np.arange(len(dataset.classes)), numbers)
        targets[row] = marks if dataset.multi_label else numbers[0]
    names = corrections.class_names(dataset)
    classes = tuple(dict.fromkeys(names))
    result = replace(
        whole,
        name=f"{dataset.name.removesuffix(' ✎')} ✎",
        classes=classes,
        targets=regroup(targets, names, classes),
        unlabelled=spare.take(~is_added),
        is_corrected=True,
    )
    if dataset.columns is not None and dataset.label_columns:
        renamed = list(corrections.names)
        hits = targets[:, renamed].sum(1) if dataset.multi_label else np.isin(targets, renamed)
        changed = hits.astype(bool)
        changed[list(chosen)] = True
        result = with_labels_written(dataset, result, changed, corrections.excluded)
    return result.take(np.delete(np.arange(len(result)), list(corrections.excluded)))


def _with_training_rows(dataset: Dataset, rows: Unlabelled) -> Dataset:
    """Their targets are yet to be set."""
    if not rows:
        return dataset
    blank = {
        "targets": np.zeros((len(rows), *dataset.targets.shape[1:]), dataset.targets.dtype),
        "split": np.full(len(rows), Split.TRAIN, np.int8),
    }
    arrays = blank | {name: getattr(rows, name) for name in ("ids", "file_index", "lines")}
    columns = dataset.columns
    joined: dict[str, Any] = {n: np.concatenate([getattr(dataset, n), arrays[n]]) for n in arrays}
    return replace(
        dataset,
        texts=dataset.texts + rows.texts,
        columns=None if columns is None else pa.concat_tables([columns, rows.columns]),
        **joined,
    )
