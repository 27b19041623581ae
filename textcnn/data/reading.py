"""Files -> Dataset, in two steps: `open_files` reads the tables, `assemble` picks their columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path, PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import columns, labels, layout, limits
from textcnn.data.alignment import align
from textcnn.data.dataset import Dataset, Skipped, Split
from textcnn.data.files import gather, name_of
from textcnn.data.formats import read_table
from textcnn.data.options import ReadOptions, Source, TieError, Upload
from textcnn.data.splits import hold_out
from textcnn.data.table import TEXT, filled
from textcnn.messages import Message, UserError

__all__ = [
    "Opened", "ReadOptions", "Source", "Texts", "TieError", "Upload",
    "assemble", "open_files", "read_dataset", "read_labelled", "read_texts",
]  # fmt: skip

Sources = Source | Sequence[Source]
AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class Opened:
    """Files read into tables, before any column is chosen."""

    name: str
    parts: list[layout.Part]
    class_names: list[str]


@dataclass(frozen=True)
class Texts:
    """Every row of a file to predict, in order."""

    name: str
    texts: list[str]
    lines: np.ndarray
    columns: pa.Table
    text_columns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.texts)


def read_dataset(
    files: Sources,
    *,
    dev: Sources | None = None,
    test: Sources | None = None,
    options: ReadOptions = AUTOMATIC,
) -> Dataset:
    """Labelled files as a data set. A split that is not given is a tenth of the training rows."""
    match [files] if isinstance(files, Source) else files:
        case [str() | Path() as folder] if not (dev or test):
            if Path(folder, "rows.parquet").is_file():  # a run's own data, split as it was
                return Dataset.load(Path(folder))
    return assemble(open_files(files, dev=dev, test=test, options=options), options)


def read_labelled(files: Sources, options: ReadOptions = AUTOMATIC) -> Dataset:
    """Labelled files to score a model on: any number of classes, and every row is TEST."""
    dataset = _combine(open_files(files, options=options), options, most_classes=None)
    return replace(dataset, split=np.full(len(dataset), Split.TEST, np.int8))


def read_texts(file: Source, options: ReadOptions = AUTOMATIC) -> Texts:
    """A file to predict: no label is needed, and an empty text keeps its place."""
    tables = [read_table(each, options, must_have_labels=False) for each in gather(file)]
    chosen = columns.text_columns(tables[0], options.text)
    cells = _stack([table.cells for table in tables])
    lines = np.concatenate([table.lines for table in tables])
    return Texts(name_of(file), _joined(cells, chosen).to_pylist(), lines, cells, chosen)


def open_files(
    files: Sources,
    *,
    dev: Sources | None = None,
    test: Sources | None = None,
    options: ReadOptions = AUTOMATIC,
) -> Opened:
    sources = [files] if isinstance(files, Source) else list(files)
    if not sources:
        raise UserError("No file was given. Choose at least one file of labelled texts.")
    found, class_file = layout.take_class_file(gather(sources))
    groups = layout.by_split(found)
    for split, given in ((Split.DEV, dev), (Split.TEST, test)):
        if given:
            groups[split] = groups.get(split, []) + gather(given)
    parts = [
        part
        for split in sorted(groups)
        for part in layout.read_parts(groups[split], split, options)
    ]
    names = options.class_names
    if class_file and not names:
        names = Upload(class_file.name, class_file.content)
    stems = dict.fromkeys(PurePath(file.parts[0]).stem for file in groups[Split.TRAIN])
    name = " + ".join(list(stems)[:3]) + (" + …" if len(stems) > 3 else "")
    return Opened(name, parts, labels.read_class_names(names))


def assemble(opened: Opened, options: ReadOptions = AUTOMATIC) -> Dataset:
    dataset = _combine(opened, options, limits.MAX_CLASSES)
    given = {part.split for part in opened.parts}
    return hold_out(dataset, [split for split in (Split.TEST, Split.DEV) if split not in given])


def _combine(opened: Opened, options: ReadOptions, most_classes: int | None) -> Dataset:
    parts = opened.parts
    limits.check_shape(opened.name, sum(len(part.table) for part in parts))
    tables, text, label = align(parts, options)
    cells = _stack(tables)
    file_index = np.repeat(np.arange(len(parts), dtype=np.int32), [len(p.table) for p in parts])
    lines = np.concatenate([part.table.lines for part in parts])
    texts = _joined(cells, text)

    has_text = filled(texts)
    if len(label) == 1:
        problems = [(~filled(cells[label[0]]), Message("It has no label."))]
    else:
        marks = np.stack([labels.flags(cells[name]) for name in label], axis=1)
        problems = [
            (marks[:, at] < 0, Message('Its "{column}" is neither 0 nor 1.', column=name))
            for at, name in enumerate(label)
        ]
    reasons: dict[int, Message | None] = {}
    for rows, reason in [*problems, (~has_text, Message("It has no text."))]:
        reasons |= dict.fromkeys(np.flatnonzero(rows).tolist(), reason)
    start = 0
    for part in parts:
        table = part.table
        if len(table.columns) == 1:  # its empty lines are no rows
            reasons |= dict.fromkeys((np.flatnonzero(~filled(table.cells[0])) + start).tolist())
        for row in np.flatnonzero(np.isin(table.lines, list(table.faults))).tolist():
            reasons[start + row] = table.faults[int(table.lines[row])]
        start += len(table)
    files = tuple(part.table.name for part in parts)
    skipped = tuple(
        Skipped(files[file_index[row]], int(lines[row]), why)
        for row, why in sorted(reasons.items())
        if why
    )

    keep = np.ones(len(lines), bool)
    keep[list(reasons)] = False
    if not keep.any():
        raise UserError(
            "{name} has no usable row. Line {line}: {reason} Check the text and label columns.",
            name=files[0],
            line=skipped[0].line if skipped else 1,
            reason=skipped[0].reason if skipped else Message("It has no text."),
        )
    if reasons:
        cells, texts = cells.filter(keep), texts.filter(keep)
    if len(label) == 1:
        found = labels.from_cells(
            files[0], cells[label[0]], options.label_separator, opened.class_names, most_classes
        )
    else:
        found = labels.from_flags(label, marks[keep] > 0)
    if not found.classes:
        raise UserError("No row of {name} has a label. Check the label column.", name=files[0])
    return Dataset(
        name=opened.name,
        texts=texts.to_pylist(),
        classes=found.classes,
        targets=found.targets,
        split=np.array([part.split for part in parts], np.int8)[file_index[keep]],
        ids=np.flatnonzero(keep).astype(np.int64),
        files=files,
        file_index=file_index[keep],
        lines=lines[keep],
        columns=cells,
        text_columns=text,
        label_columns=label,
        skipped=skipped,
    )


def _stack(tables: list[pa.Table]) -> pa.Table:
    if len(tables) == 1:
        return tables[0]
    whole = pa.concat_tables(tables, promote_options="default")
    return pa.table([column.fill_null("") for column in whole.columns], names=whole.column_names)


def _joined(cells: pa.Table, names: Sequence[str]) -> pa.ChunkedArray:
    space = pa.scalar(" ", TEXT)
    return reduce(
        lambda left, right: pc.utf8_trim_whitespace(
            pc.binary_join_element_wise(left, right, space)
        ),
        (cells[name] for name in names),
    )
