"""Labelled texts with their split and origin, in memory and as a folder."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn import paths
from textcnn.messages import Message, UserError

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1
_ARRAYS = ("split", "ids", "file_index", "lines")
_NAMES = ("classes", "files", "text_columns", "label_columns")


class Split(IntEnum):
    TRAIN = 0
    DEV = 1
    TEST = 2


class Skipped(NamedTuple):
    """A row of a file that could not be used."""

    file: str
    line: int
    reason: Message


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    texts: list[str]
    classes: tuple[str, ...]
    targets: np.ndarray  # int64 [row], or bool [row, class] with several labels per text
    split: np.ndarray  # int8 [row]
    ids: np.ndarray  # int64 [row]; a row keeps its id through `take` and corrections
    files: tuple[str, ...]
    file_index: np.ndarray  # int32 [row], into `files`
    lines: np.ndarray  # int64 [row], counted from 1
    columns: "pa.Table | None" = None  # every column of the files, as text
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self)} rows, {len(self.classes)} classes)"

    @property
    def multi_label(self) -> bool:
        return self.targets.ndim == 2

    def rows(self, split: Split) -> np.ndarray:
        return np.flatnonzero(self.split == split)

    def labels(self, row: int) -> list[str]:
        target = self.targets[row]
        return [self.classes[i] for i in (np.flatnonzero(target) if self.multi_label else [target])]

    def origin(self, row: int) -> tuple[str, int]:
        """The file and the line that a row came from."""
        return self.files[self.file_index[row]], int(self.lines[row])

    def class_counts(self, rows: np.ndarray | None = None) -> np.ndarray:
        """How many of the rows (all by default) have each class."""
        targets = self.targets if rows is None else self.targets[rows]
        if self.multi_label:
            return targets.sum(axis=0)
        return np.bincount(targets, minlength=len(self.classes))

    def take(self, rows: np.ndarray | Sequence[int]) -> "Dataset":
        positions = np.arange(len(self))[rows]
        return replace(
            self,
            texts=[self.texts[row] for row in positions.tolist()],
            columns=None if self.columns is None else self.columns.take(positions),
            **{name: getattr(self, name)[positions] for name in ("targets", *_ARRAYS)},
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the texts, labels and split; names and origins do not count."""
        digest = hashlib.sha256(json.dumps([self.classes, self.targets.shape]).encode())
        digest.update(np.fromiter(map(len, self.texts), "<i8", len(self)).tobytes())
        for start in range(0, len(self), 10_000):
            digest.update("".join(self.texts[start : start + 10_000]).encode())
        digest.update(self.targets.astype(bool if self.multi_label else "<i8").tobytes())
        digest.update(self.split.astype(np.int8).tobytes())
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        """Write the rows as Parquet, then dataset.json, whose presence means the set is whole."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        target = self.targets
        if self.multi_label:
            target = pa.FixedSizeListArray.from_arrays(target.ravel(), len(self.classes))
        rows = {"text": pa.array(self.texts, pa.large_string()), "target": target}
        # Python opens the files: Arrow cannot open a path that is not UTF-8.
        with paths.replacing(folder / "rows.parquet") as path, path.open("wb") as file:
            pq.write_table(pa.table(rows | {name: getattr(self, name) for name in _ARRAYS}), file)
        if self.columns is not None:
            with paths.replacing(folder / "columns.parquet") as path, path.open("wb") as file:
                pq.write_table(self.columns, file)
        facts = {
            "format": FORMAT,
            "name": self.name,
            "rows": len(self),
            "multi_label": self.multi_label,
            "has_columns": self.columns is not None,
            **{name: getattr(self, name) for name in _NAMES},
            "skipped": [[file, line, reason.to_json()] for file, line, reason in self.skipped],
        }
        with paths.replacing(folder / "dataset.json") as path:
            path.write_text(json.dumps(facts, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        import pyarrow as pa
        import pyarrow.parquet as pq

        def table(name: str) -> "pa.Table":
            return pq.ParquetFile(pa.BufferReader((folder / name).read_bytes())).read()

        try:
            facts = json.loads((folder / "dataset.json").read_text(encoding="utf-8"))
            if facts["format"] > FORMAT:
                raise UserError(
                    "The data set in {folder} was saved by a newer TextCNN Lab. Update to open it.",
                    folder=str(folder),
                )
            rows = table("rows.parquet")
            targets = rows["target"].combine_chunks()
            shape = (len(rows), len(facts["classes"])) if facts["multi_label"] else (len(rows),)
            return cls(
                name=facts["name"],
                texts=rows["text"].to_pylist(),
                targets=np.array(targets.flatten() if len(shape) == 2 else targets).reshape(shape),
                columns=table("columns.parquet") if facts["has_columns"] else None,
                skipped=tuple(
                    Skipped(file, line, Message.from_json(reason))
                    for file, line, reason in facts["skipped"]
                ),
                **{name: tuple(facts[name]) for name in _NAMES},  # type: ignore[arg-type]
                **{name: rows[name].to_numpy().copy() for name in _ARRAYS},
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(
                "The data set in {folder} is missing or damaged. Open its files again.",
                folder=str(folder),
            ) from error

    @classmethod
    def from_texts(
        cls, name: str, texts: Iterable[str], labels: Iterable[str | Sequence[str]]
    ) -> "Dataset":
        """A data set with the default split. Lists of labels make it multi-label."""
        from textcnn.data.splits import hold_out

        texts, given = list(texts), list(labels)
        lists = [[each] if isinstance(each, str) else each for each in given]
        if len(texts) != len(lists):
            raise ValueError(f"{len(texts)} texts but {len(lists)} labels")
        classes = tuple(sorted({label for each in lists for label in each}, key=natural_key))
        index = {label: number for number, label in enumerate(classes)}
        if all(isinstance(each, str) for each in given):
            targets = np.array([index[label] for [label] in lists], np.int64)
        else:
            targets = np.zeros((len(lists), len(classes)), bool)
            for row, each in enumerate(lists):
                targets[row, [index[label] for label in each]] = True
        ids = np.arange(len(texts), dtype=np.int64)
        split, file_index = np.zeros(len(ids), np.int8), np.zeros(len(ids), np.int32)
        return hold_out(
            cls(name, texts, classes, targets, split, ids, (name,), file_index, ids + 1)
        )


def stored_summary(folder: Path) -> tuple[str, int]:
    """A stored data set's name and number of rows, without loading it; a damaged one has none."""
    try:
        facts = json.loads((folder / "dataset.json").read_bytes())
        return str(facts["name"]), int(facts["rows"])
    except (OSError, ValueError, KeyError, TypeError):
        return folder.name, 0


def natural_key(name: str) -> tuple[object, ...]:
    """Sorts as people do: -1, 0.5, 2, 10, then class2, class10."""
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", name):
        return 0, float(name), name
    parts = re.split(r"(\d+)", name.casefold())
    return 1, [float(part) if odd % 2 else part for odd, part in enumerate(parts)], name
