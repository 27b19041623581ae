"""Labelled texts with their split and origin, in memory and as a folder."""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcnn import paths
from textcnn.messages import N_, Message, UserError

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 2
FACTS, ROWS = "dataset.json", "rows.parquet"
_ORIGIN = ("ids", "file_index", "lines")
_ARRAYS = ("split", *_ORIGIN)
_NAMES = ("classes", "files", "text_columns", "label_columns")

N_("It has no label.")  # format 1 stores this reason for a skipped row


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
class Unlabelled:
    """The rows that have a text and no label. The fields are as in Dataset."""

    texts: list[str] = field(default_factory=list)
    ids: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    file_index: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    lines: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    columns: "pa.Table | None" = None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray | Sequence[int]) -> "Unlabelled":
        return replace(self, **_taken(self, rows, _ORIGIN))


@dataclass(frozen=True)
class Original:
    """A CSV or XLSX file as its owner gave it, kept so that they can have it back corrected."""

    content: bytes = field(repr=False)
    label_places: tuple[int, ...]  # where the label columns stand in it; column A is 0
    sheet: str = ""  # of a workbook
    encoding: str = ""  # of a text file
    separator: str = ""
    # By line: [old, new] for each of the row's label cells, or None if it was excluded.
    edits: Mapping[int, Sequence[Sequence[str]] | None] = field(default_factory=dict)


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
    decisions: tuple[Message, ...] = ()  # how the files were read
    unlabelled: Unlabelled = field(default_factory=Unlabelled)
    originals: tuple[Original, ...] = ()  # one for each of `files`, or none
    is_corrected: bool = False  # its labels are no longer those of its files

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
        """Those labelled rows, with all the unlabelled ones."""
        return replace(self, **_taken(self, rows, ("targets", *_ARRAYS)))

    def shareable(self) -> "Dataset":
        """All that may leave the owner's workspace: the labelled texts, labels and split."""
        return replace(
            self, columns=None, skipped=(), decisions=(), unlabelled=Unlabelled(), originals=()
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the texts, labels and split; names and origins do not count."""
        digest = hashlib.sha256(json.dumps([self.classes, self.targets.shape]).encode())
        _hash_texts(digest, self.texts)
        digest.update(self.targets.astype(bool if self.multi_label else "<i8").tobytes())
        digest.update(self.split.astype(np.int8).tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def id(self) -> str:
        """The fingerprint, and then a hash of whatever `shareable` would leave behind."""
        spare = self.unlabelled
        if self.columns is None and not (spare or self.originals):
            return self.fingerprint
        digest = hashlib.sha256(json.dumps([self.text_columns, self.label_columns]).encode())
        _hash_texts(digest, spare.texts)
        for table in (each for each in (self.columns, spare.columns) if each is not None):
            for name in table.column_names:
                is_hashed = (name,) == self.text_columns
                _hash_texts(digest, [name, *([] if is_hashed else table[name].to_pylist())])
        for original in self.originals:
            digest.update(original.content)
            digest.update(json.dumps(_described(original), sort_keys=True).encode())
        return f"{self.fingerprint}-{digest.hexdigest()[:8]}"

    def save(self, folder: Path) -> None:
        """Write the rows as Parquet, then dataset.json, whose presence means the set is whole."""
        import pyarrow as pa

        target = self.targets
        if self.multi_label:
            target = pa.FixedSizeListArray.from_arrays(target.ravel(), len(self.classes))
        _write_rows(folder / ROWS, self, _ARRAYS, target=target)
        _write_table(folder / "columns.parquet", self.columns)
        if self.unlabelled:
            _write_rows(folder / "unlabelled.parquet", self.unlabelled, _ORIGIN)
            _write_table(folder / "unlabelled-columns.parquet", self.unlabelled.columns)
        for number, original in enumerate(self.originals):
            with paths.replacing(folder / f"original-{number}.bin") as path:
                path.write_bytes(original.content)
        facts = {
            "format": FORMAT,
            "name": self.name,
            "created": time.time(),
            "rows": len(self),
            "unlabelled": len(self.unlabelled),
            "multi_label": self.multi_label,
            "corrected": self.is_corrected,
            "has_columns": self.columns is not None,
            **{name: getattr(self, name) for name in _NAMES},
            "skipped": [[file, line, reason.to_json()] for file, line, reason in self.skipped],
            "decisions": [each.to_json() for each in self.decisions],
            "originals": list(map(_described, self.originals)),
        }
        _write_facts(folder, facts)

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        try:
            facts = _read_facts(folder)
            if facts["format"] > FORMAT:
                raise UserError(
                    "The data set in {folder} was saved by a newer TextCNN Lab. Update to open it.",
                    folder=str(folder),
                )
            rows, has_columns = _read_table(folder / ROWS), facts["has_columns"]
            targets = rows["target"].combine_chunks()
            shape = (len(rows), len(facts["classes"])) if facts["multi_label"] else (len(rows),)
            unlabelled = Unlabelled()
            if facts["unlabelled"]:
                cells = _read_table(folder / "unlabelled-columns.parquet") if has_columns else None
                spare = _read_table(folder / "unlabelled.parquet")
                unlabelled = Unlabelled(**_row_fields(spare, _ORIGIN), columns=cells)
            return cls(
                name=facts["name"],
                targets=np.array(targets.flatten() if len(shape) == 2 else targets).reshape(shape),
                columns=_read_table(folder / "columns.parquet") if has_columns else None,
                skipped=tuple(
                    Skipped(file, line, Message.from_json(reason))
                    for file, line, reason in facts["skipped"]
                ),
                decisions=tuple(map(Message.from_json, facts["decisions"])),
                unlabelled=unlabelled,
                is_corrected=bool(facts["corrected"]),
                originals=tuple(
                    _original((folder / f"original-{number}.bin").read_bytes(), **described)
                    for number, described in enumerate(facts["originals"])
                ),
                **{name: tuple(facts[name]) for name in _NAMES},  # type: ignore[arg-type]
                **_row_fields(rows, _ARRAYS),
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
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


def stored_facts(folder: Path) -> dict[str, Any]:
    """What dataset.json says, without loading the rows; nothing if it is damaged."""
    try:
        return _read_facts(folder)
    except (OSError, ValueError, TypeError):
        return {}


def stored_summary(folder: Path) -> tuple[str, int]:
    """A stored data set's name and number of rows; a damaged one has none."""
    facts = stored_facts(folder)
    try:
        return str(facts["name"]), int(facts["rows"])
    except (ValueError, KeyError, TypeError):
        return folder.name, 0


def rename_stored(folder: Path, name: str) -> None:
    _write_facts(folder, stored_facts(folder) | {"name": name})


def natural_key(name: str) -> tuple[object, ...]:
    """Sorts as people do: -1, 0.5, 2, 10, then class2, class10."""
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", name):
        return 0, float(name), name
    parts = re.split(r"(\d+)", name.casefold())
    return 1, [float(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def _taken(whole: Dataset | Unlabelled, rows: Any, arrays: Sequence[str]) -> dict[str, Any]:
    positions = np.arange(len(whole))[rows]
    return {
        "texts": [whole.texts[row] for row in positions.tolist()],
        "columns": None if whole.columns is None else whole.columns.take(positions),
        **{name: getattr(whole, name)[positions] for name in arrays},
    }


def _hash_texts(digest: Any, texts: list[str]) -> None:
    digest.update(np.fromiter(map(len, texts), "<i8", len(texts)).tobytes())
    for start in range(0, len(texts), 10_000):
        digest.update("".join(texts[start : start + 10_000]).encode())


def _described(original: Original) -> dict[str, Any]:
    return {name: value for name, value in vars(original).items() if name != "content"}


def _original(content: bytes, label_places: list[int], edits: Any, **reading: str) -> Original:
    by_line = {int(line): cells for line, cells in edits.items()}
    return Original(content, tuple(label_places), edits=by_line, **reading)


def _read_facts(folder: Path) -> dict[str, Any]:
    path = folder / FACTS
    facts = dict(json.loads(paths.patiently(path.read_bytes)))
    lacking_in_format_1 = {
        "created": path.stat().st_mtime, "unlabelled": 0, "originals": [], "decisions": [],
        "corrected": str(facts.get("name")).endswith("✎"),
    }  # fmt: skip
    return lacking_in_format_1 | facts


def _write_facts(folder: Path, facts: dict[str, Any]) -> None:
    with paths.replacing(folder / FACTS) as path:
        path.write_text(json.dumps(facts, ensure_ascii=False), encoding="utf-8")


def _write_rows(path: Path, rows: Dataset | Unlabelled, arrays: Sequence[str], **more: Any) -> None:
    import pyarrow as pa

    columns = {"text": pa.array(rows.texts, pa.large_string()), **more}
    _write_table(path, pa.table(columns | {name: getattr(rows, name) for name in arrays}))


def _row_fields(table: "pa.Table", arrays: Sequence[str]) -> dict[str, Any]:
    return {"texts": table["text"].to_pylist()} | {n: table[n].to_numpy().copy() for n in arrays}


# Python opens the files: Arrow cannot open a path that is not UTF-8.
def _write_table(target: Path, table: "pa.Table | None") -> None:
    import pyarrow.parquet as pq

    if table is not None:
        with paths.replacing(target) as path, path.open("wb") as file:
            pq.write_table(table, file)


def _read_table(path: Path) -> "pa.Table":
    import pyarrow as pa
    import pyarrow.parquet as pq

    return pq.ParquetFile(pa.BufferReader(path.read_bytes())).read()
