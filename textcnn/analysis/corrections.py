"""Changes to a data set's labels, and the new data set that they make."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import labels
from textcnn.data.dataset import Dataset
from textcnn.data.export import with_columns
from textcnn.data.table import TEXT
from textcnn.messages import Message, UserError


@dataclass(frozen=True)
class Corrections:
    """Rows are positions in the original data set, and classes go by their original numbers."""

    labels: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    excluded: frozenset[int] = frozenset()
    names: Mapping[int, str] = field(default_factory=dict)  # classes with one name are merged

    def __bool__(self) -> bool:
        return bool(self.labels or self.excluded or self.names)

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
        return Message(
            "Labels changed: {relabelled}. Rows excluded: {excluded}. Classes merged or renamed: "
            "{renamed}.",
            relabelled=len(self.labels),
            excluded=len(self.excluded),
            renamed=len(self.names),
        )

    def to_json(self) -> dict[str, Any]:
        return {"labels": self.labels, "excluded": sorted(self.excluded), "names": self.names}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Corrections":
        return cls(
            {int(row): tuple(each) for row, each in stored["labels"].items()},
            frozenset(stored["excluded"]),
            {int(at): name for at, name in stored["names"].items()},
        )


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
    """The rows that stay keep their ids, lines, split and columns; their label cells follow."""
    targets = dataset.targets.copy()
    for row, numbers in corrections.labels.items():
        marks = np.isin(np.arange(len(dataset.classes)), numbers)
        targets[row] = marks if dataset.multi_label else numbers[0]
    names = corrections.class_names(dataset)
    classes = tuple(dict.fromkeys(names))
    name = f"{dataset.name.removesuffix(' ✎')} ✎"
    result = replace(dataset, name=name, classes=classes, targets=regroup(targets, names, classes))
    if dataset.columns is not None and dataset.label_columns:
        write = _with_label_cells if len(dataset.label_columns) == 1 else _with_flags
        result = write(dataset, result, names)
    return result.take(np.delete(np.arange(len(dataset)), list(corrections.excluded)))


def sheet(dataset: Dataset) -> pa.Table:
    """The data set as a file would hold it."""
    if dataset.columns is not None and dataset.label_columns:
        return dataset.columns
    columns = pa.table({"text": dataset.texts}) if dataset.columns is None else dataset.columns
    return with_columns(columns, {"label": _label_cells(dataset, dataset.classes, ";")})


def _with_label_cells(old: Dataset, new: Dataset, names: list[str]) -> Dataset:
    assert old.columns is not None
    [column] = old.label_columns
    cells = old.columns[column]
    if old.multi_label:
        several = "".join(cells.filter(old.targets.sum(1) > 1)[:1].to_pylist())
        separator = next((mark for mark in labels.SEPARATORS if mark in several), ";")
        written = _label_cells(new, new.classes, separator)
    else:
        # A file that writes its classes as codes goes on doing so.
        spelt = dict(zip(new.classes, new.classes, strict=True))
        for number, row in zip(*np.unique(old.targets, return_index=True), strict=True):
            if names[number] == old.classes[number]:
                spelt[names[number]] = cells[row].as_py()
        unchanged = np.array(old.classes)[old.targets] == np.array(new.classes)[new.targets]
        written = pc.if_else(unchanged, cells, _label_cells(new, list(spelt.values()), ""))
    place = old.columns.column_names.index(column)
    return replace(new, columns=old.columns.set_column(place, column, written))


def _with_flags(old: Dataset, new: Dataset, _names: list[str]) -> Dataset:
    """One 0/1 column per class, where the first of the old ones stood."""
    assert old.columns is not None
    place = min(map(old.columns.column_names.index, old.label_columns))
    others = old.columns.drop_columns(list(old.label_columns))
    marks = new.targets if new.multi_label else new.targets[:, None] == range(len(new.classes))
    digits = pa.array(["0", "1"], TEXT)
    flags = {name: digits.take(marks[:, at].astype(np.int8)) for at, name in enumerate(new.classes)}
    table = with_columns(others, flags)
    before, added = others.column_names, table.column_names[others.num_columns :]
    table = table.select([*before[:place], *added, *before[place:]])
    return replace(new, columns=table, label_columns=tuple(added))


def _label_cells(dataset: Dataset, names: Sequence[str], separator: str) -> pa.Array:
    if not dataset.multi_label:
        return pa.array(names, TEXT).take(dataset.targets)

    def cell(row: np.ndarray) -> str:
        chosen = [names[at] for at in class_numbers(row)]
        # An empty cell would be read as a row that nobody has labelled yet.
        plain = chosen and not any(separator in name for name in chosen)
        return separator.join(chosen) if plain else json.dumps(chosen, ensure_ascii=False)

    return pa.array(list(map(cell, dataset.targets)), TEXT)
