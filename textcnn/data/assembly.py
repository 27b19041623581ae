"""Aligned tables -> a Dataset: each row is labelled, unlabelled, or skipped with its reason."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import columns, labels, limits, places
from textcnn.data.alignment import Aligned, leading
from textcnn.data.dataset import Dataset, Original, Skipped, Unlabelled
from textcnn.data.options import ReadOptions, quoted
from textcnn.data.places import Place
from textcnn.data.table import TEXT, filled
from textcnn.messages import Message, UserError


def combine(
    aligned: Aligned, class_names: Sequence[str], options: ReadOptions, to_train: bool
) -> Dataset:
    """Rows have the split that the files state, or else TRAIN."""
    tables = [part.table for part in aligned.parts]
    name = _name(aligned)
    limits.check_shape(name, sum(map(len, tables)))
    files = tuple(table.name for table in tables)
    cells = stack([table.cells for table in tables])
    file_index = np.repeat(np.arange(len(tables), dtype=np.int32), list(map(len, tables)))
    lines = np.concatenate([table.lines for table in tables])
    texts = joined(cells, aligned.text)
    place = np.array([part.place for part in aligned.parts], np.int8)[file_index]
    if aligned.split:
        _place_by_column(place, cells[aligned.split], options)

    label_cells = [cells[each] for each in aligned.label]
    lead = leading(aligned.parts).table
    stored_names = lead.class_names.get(aligned.label[0], ())
    marks = None
    if len(label_cells) > 1 and labels.are_flags(label_cells):
        marks = np.stack(list(map(labels.flags, label_cells)), axis=1)
    unlabelled = _lack_labels(label_cells, marks, place, bool(stored_names))
    place[unlabelled & (place != Place.SKIP)] = Place.UNLABELLED

    reasons = _faults(aligned, texts, marks, place)
    skipped = tuple(
        Skipped(files[file_index[row]], int(lines[row]), why)
        for row, why in sorted(reasons.items())
    )
    place[list(reasons)] = Place.SKIP
    rows = np.flatnonzero(place < Place.UNLABELLED)
    if not len(rows):
        raise _no_usable_row(aligned, skipped, has_texts=Place.UNLABELLED in place)
    if marks is not None:
        found = labels.from_flags(aligned.label, marks[rows] > 0)
    else:
        try:
            found = labels.from_columns(
                files[0],
                [_taken(each, rows) for each in label_cells],
                options.label_separator,
                class_names or stored_names,
                limits.MAX_CLASSES if to_train else None,
            )
        except labels.TooManyClassesError as error:
            taken = aligned.text + aligned.label
            raise columns.label_question(error.message, lead, taken) from None
    if not found.classes:
        raise _no_usable_row(aligned, skipped, has_texts=True)
    targets = found.targets
    if targets.ndim == 1:
        place[rows[targets == labels.NONE]] = Place.UNLABELLED
        rows, targets = rows[targets != labels.NONE], targets[targets != labels.NONE]

    def of(rows: np.ndarray) -> dict:
        return {
            "texts": _taken(texts, rows).to_pylist(),
            "ids": rows.astype(np.int64),
            "file_index": file_index[rows],
            "lines": lines[rows],
            "columns": _taken(cells, rows),
        }

    spare = np.flatnonzero(place == Place.UNLABELLED)
    return Dataset(
        name=name,
        classes=found.classes,
        targets=targets,
        split=place[rows],
        files=files,
        text_columns=aligned.text,
        label_columns=aligned.label,
        skipped=skipped,
        unlabelled=Unlabelled(**of(spare)) if len(spare) else Unlabelled(),
        originals=_originals(aligned),
        decisions=found.decisions,
        **of(rows),
    )


def stack(tables: list[pa.Table]) -> pa.Table:
    if len(tables) == 1:
        return tables[0]
    whole = pa.concat_tables(tables, promote_options="default")
    return pa.table([column.fill_null("") for column in whole.columns], names=whole.column_names)


def joined(cells: pa.Table, names: Sequence[str]) -> pa.ChunkedArray:
    space = pa.scalar(" ", TEXT)
    return reduce(
        lambda left, right: pc.utf8_trim_whitespace(
            pc.binary_join_element_wise(left, right, space)
        ),
        (cells[name] for name in names),
    )


def _name(aligned: Aligned) -> str:
    """After the training files, or the folder or archive that they came in."""
    train = (part.table for part in aligned.parts if part.place is aligned.parts[0].place)
    stems = list(dict.fromkeys(PurePath(table.name.split("/")[0]).stem for table in train))
    return " + ".join(stems[:3]) + (" + …" if len(stems) > 3 else "")


def _taken(cells: pa.Table | pa.ChunkedArray, rows: np.ndarray) -> pa.Table | pa.ChunkedArray:
    return cells if len(rows) == len(cells) else cells.take(rows)


def _place_by_column(place: np.ndarray, column: pa.ChunkedArray, options: ReadOptions) -> None:
    """For the rows whose file names no other place."""
    rows = np.flatnonzero(place == Place.TRAIN)
    encoded = pc.dictionary_encode(_taken(column, rows).combine_chunks())
    names = encoded.dictionary.to_pylist()
    settled = places.settle(names, places.stated(names), options)
    place[rows] = np.array(settled, np.int8)[encoded.indices]


def _lack_labels(
    cells: list[pa.ChunkedArray], marks: np.ndarray | None, place: np.ndarray, are_named: bool
) -> np.ndarray:
    used = np.stack(list(map(filled, cells)), axis=1)
    if marks is not None and not (used & (marks == 0)).any():
        return np.zeros(len(place), bool)  # where only a yes is marked, an empty row is all no
    hidden = np.logical_and.reduce([np.asarray(pc.equal(each, labels.HIDDEN)) for each in cells])
    if not are_named:  # in -1/+1 data it is a class
        whole = [each for each in (Place.DEV, Place.TEST) if hidden[place == each].all()]
        hidden &= np.isin(place, whole) & ~hidden[place == Place.TRAIN].any()
    return hidden | ~used.any(axis=1)


def _faults(
    aligned: Aligned, texts: pa.ChunkedArray, marks: np.ndarray | None, place: np.ndarray
) -> dict[int, Message]:
    problems = [(~filled(texts), Message("It has no text."))]
    for name, column in () if marks is None else zip(aligned.label, marks.T, strict=True):
        why = Message('Its "{column}" is neither 0 nor 1.', column=name)
        problems.append(((column < 0) & (place < Place.UNLABELLED), why))
    problems.append((place == Place.SKIP, Message("It is in no split.")))
    reasons: dict[int, Message] = {}
    for rows, why in reversed(problems):
        reasons |= dict.fromkeys(np.flatnonzero(rows).tolist(), why)
    start = 0
    for table in (part.table for part in aligned.parts):
        for row in np.flatnonzero(np.isin(table.lines, list(table.faults))).tolist():
            reasons[start + row] = table.faults[int(table.lines[row])]
        start += len(table)
    return reasons


def _no_usable_row(aligned: Aligned, skipped: Sequence[Skipped], has_texts: bool) -> UserError:
    table = leading(aligned.parts).table
    if has_texts or not skipped:
        asked = Message(
            "No row of {name} has a label in {columns}.",
            name=table.name,
            columns=quoted(aligned.label),
        )
        return columns.label_question(asked, table, aligned.text + aligned.label)
    return UserError(
        "{name} has no usable row. Line {line}: {reason} Check the text and label columns.",
        name=skipped[0].file,
        line=skipped[0].line,
        reason=skipped[0].reason,
    )


def _originals(aligned: Aligned) -> tuple[Original, ...]:
    originals = []
    for table in (part.table for part in aligned.parts):
        if table.original is None:
            return ()
        at = tuple(table.positions[name] for name in aligned.label if name in table.positions)
        originals.append(replace(table.original, label_places=at))
    return tuple(originals)
