"""Files -> Dataset, in two steps: `open_files` reads the tables, `assemble` picks their columns.

What is decided on the way goes into `decisions`; what cannot be decided raises a Question.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textcnn.data import assembly, columns, frames, labels, places
from textcnn.data.alignment import Aligned, align
from textcnn.data.dataset import Dataset, Split
from textcnn.data.files import gather, name_of
from textcnn.data.formats import Need, read_table
from textcnn.data.layout import Layout, is_note, lay_out
from textcnn.data.options import Question, ReadOptions, Source, Upload, quoted
from textcnn.data.places import Place
from textcnn.data.splits import hold_out
from textcnn.data.table import Table
from textcnn.messages import N_, Message, UserError

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = [
    "Opened", "Question", "ReadOptions", "Source", "Texts", "Upload",
    "assemble", "open_files", "read_dataset", "read_labelled", "read_texts",
]  # fmt: skip

type Sources = "Source | DataFrame | Sequence[Source | DataFrame]"
AUTOMATIC = ReadOptions()
_MOST_FILES_NAMED = 4
_SPLIT_SOURCES = {Split.DEV: N_("Dev set: {source}."), Split.TEST: N_("Test set: {source}.")}


@dataclass(frozen=True)
class Opened:
    """Files read into tables, before any column is chosen."""

    layout: Layout
    class_names: list[str]
    class_file: str  # where they came from


@dataclass(frozen=True)
class Texts:
    """Every row of a file to predict, in order."""

    name: str
    texts: list[str]
    lines: np.ndarray
    columns: pa.Table
    text_columns: tuple[str, ...]
    decisions: tuple[Message, ...]

    def __len__(self) -> int:
        return len(self.texts)


def read_dataset(
    files: Sources,
    *,
    dev: "Sources | None" = None,
    test: "Sources | None" = None,
    options: ReadOptions = AUTOMATIC,
) -> Dataset:
    """Labelled files as a data set. A split that is not given is a tenth of the training rows."""
    files = _sources(files)
    match files:
        case [str() | Path() as folder] if not (_sources(dev) or _sources(test)):
            if Path(folder, "rows.parquet").is_file():  # a run's own data, split as it was
                return Dataset.load(Path(folder))
    return assemble(open_files(files, dev=dev, test=test, options=options), options)


def read_labelled(files: Sources, options: ReadOptions = AUTOMATIC) -> Dataset:
    """Labelled files to score a model on: any number of classes, and every row is TEST."""
    dataset, _ = _combine(open_files(files, options=options), options, to_train=False)
    return replace(dataset, split=np.full(len(dataset), Split.TEST, np.int8))


def read_texts(
    file: "Source | DataFrame", options: ReadOptions = AUTOMATIC, *, learnt: Sequence[str] = ()
) -> Texts:
    """A file to predict: no label is needed, and an empty text keeps its place.

    The text is in the columns `learnt` from, if the file has them.
    """
    [source] = _sources(file)
    files = gather(source)
    files = [each for each in files if not is_note(each, 1)] or files
    tables = [read_table(each, options, Need.TEXTS, learnt) for each in files]
    found = [columns.text_columns(table, options.text, like=learnt) for table in tables]
    chosen = found[0]
    cells = assembly.stack(
        [
            table.renamed(dict(zip(own, chosen, strict=False)), chosen).cells
            for table, own in zip(tables, found, strict=True)
        ]
    )
    decisions = _forms(tables)
    if cells.num_columns > 1:
        decisions.append(_choice(cells.column_names, chosen, ()))
        if learnt and not (options.text or columns.named_alike(tables[0], learnt)):
            lacking = Message("It lacks what the model learnt from: {names}.", names=quoted(learnt))
            decisions.append(lacking)
    lines = np.concatenate([table.lines for table in tables])
    texts = assembly.joined(cells, chosen).to_pylist()
    return Texts(name_of(source), texts, lines, cells, chosen, tuple(decisions))


def open_files(
    files: Sources,
    *,
    dev: "Sources | None" = None,
    test: "Sources | None" = None,
    options: ReadOptions = AUTOMATIC,
) -> Opened:
    if not (found := gather(_sources(files))):
        raise UserError("No file was given. Choose at least one file of labelled texts.")
    given = {Place.DEV: _sources(dev, "dev"), Place.TEST: _sources(test, "test")}
    layout = lay_out(found, {at: gather(each) for at, each in given.items() if each}, options)
    names = options.class_names
    if not isinstance(names, Source) and (names or not layout.class_file):
        return Opened(layout, list(names), "")
    class_file = gather(names)[0] if isinstance(names, Source) else layout.class_file
    assert class_file
    return Opened(layout, labels.read_class_names(class_file, options.encoding), class_file.name)


def assemble(opened: Opened, options: ReadOptions = AUTOMATIC) -> Dataset:
    dataset, aligned = _combine(opened, options, to_train=True)
    if not len(dataset.rows(Split.TRAIN)):
        asked = Message("{name} has no labelled rows for training.", name=dataset.name)
        raise places.question(asked, places.NO_SPLITS)
    sources = [
        Message(template, source=_source_of(split, dataset, aligned))
        for split, template in _SPLIT_SOURCES.items()
    ]
    wanted = [split for split in (Split.TEST, Split.DEV) if not len(dataset.rows(split))]
    if len(wanted) == 2:
        sources = [Message("Dev and test sets: held out, each a tenth of the rows.")]
    return hold_out(replace(dataset, decisions=(*dataset.decisions, *sources)), wanted)


def _sources(given: Any, frame_name: str = "DataFrame") -> list[Source]:
    if isinstance(given, Source) or frames.is_frame(given):
        given = [given]
    return [
        frames.as_upload(each, frame_name) if frames.is_frame(each) else each
        for each in (() if given is None else given)
    ]


def _combine(opened: Opened, options: ReadOptions, to_train: bool) -> tuple[Dataset, Aligned]:
    aligned = align(opened.layout.parts, options)
    dataset = assembly.combine(aligned, opened.class_names, options, to_train)
    decisions = _forms(part.table for part in aligned.parts)
    if left_out := opened.layout.left_out + aligned.left_out:
        decisions.append(Message("Left out: {files}.", files=_listed(left_out)))
    assert dataset.columns is not None
    others = [name for name in dataset.columns.column_names if name != aligned.split]
    decisions += [_choice(others, aligned.text, aligned.label), *dataset.decisions]
    if opened.class_file and len(aligned.label) == 1:
        decisions.append(Message("Class names: from {file}.", file=_listed([opened.class_file])))
    if bare := [dataset.files[at] for at in np.unique(dataset.unlabelled.file_index)]:
        decisions.append(Message("Unlabelled texts: from {files}.", files=_listed(bare)))
    return replace(dataset, decisions=tuple(decisions)), aligned


def _forms(tables: Iterable[Table]) -> list[Message]:
    """How the files were read: one line for all that were read alike."""
    alike: dict[tuple[Message | str, ...], list[str]] = {}
    for table in tables:
        if table.facts:
            alike.setdefault(table.facts, []).append(table.name)
    return [
        Message(
            "Read {files}: {how}.",
            files=_listed(names),
            how=reduce(lambda first, then: Message("{first}; {then}", first=first, then=then), how),
        )
        for how, names in list(alike.items())[: 2 * _MOST_FILES_NAMED]
    ]


def _choice(names: list[str], text: Sequence[str], label: Sequence[str]) -> Message:
    said = Message("Text: {columns}.", columns=quoted(text))
    if label:
        said = Message("{said} Label: {columns}.", said=said, columns=quoted(label, 6))
    if others := [name for name in names if name not in (*text, *label)]:
        said = Message("{said} Passed over: {columns}.", said=said, columns=quoted(others, 8))
    return said


def _source_of(split: Split, dataset: Dataset, aligned: Aligned) -> Message | str:
    found = np.unique(dataset.file_index[dataset.rows(split)]).tolist()
    if not found:
        return Message("held out, a tenth of the training rows")
    if aligned.split and any(aligned.parts[at].place is Place.TRAIN for at in found):
        return Message('the rows that "{column}" names', column=aligned.split)
    return _listed([dataset.files[at] for at in found])


def _listed(names: list[str]) -> Message | str:
    """Inside a folder or an archive, without its name."""
    shown = ", ".join(name.split("/", 1)[-1] for name in names[:_MOST_FILES_NAMED])
    more = len(names) - _MOST_FILES_NAMED
    return Message("{files} and {count:,} more", files=shown, count=more) if more > 0 else shown
