"""A data set as a table, and corrected labels written into it the way its file writes them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import labels
from textcnn.data.contents import flag
from textcnn.data.dataset import Dataset, Original
from textcnn.data.export import with_columns
from textcnn.data.table import TEXT


def sheet(dataset: Dataset) -> pa.Table:
    """The labelled and the unlabelled rows, in the order of their files."""
    spare = dataset.unlabelled
    if dataset.columns is None:
        table = pa.table({"text": dataset.texts + spare.texts})
    else:
        table = pa.concat_tables([dataset.columns, *([spare.columns] if spare else [])])
    if dataset.columns is None or not dataset.label_columns:
        cells = _label_cells(dataset.targets, dataset.classes, ";").to_pylist()
        table = with_columns(table, {"label": cells + [""] * len(spare)})
    return table.take(np.argsort(np.concatenate([dataset.ids, spare.ids])))


def with_labels_written(
    old: Dataset, new: Dataset, changed: np.ndarray, excluded: Collection[int]
) -> Dataset:
    """`new` begins with the rows of `old`. The label cells of its `changed` rows are written."""
    before = table = new.columns
    assert before is not None and table is not None
    if len(old.label_columns) == 1 or not labels.are_flags([before[n] for n in old.label_columns]):
        written, changed = _in_named_columns(old, new, changed)
    elif new.classes == old.classes and set(new.classes) == set(old.label_columns):
        written = {name: _flags(new, name, before[name]) for name in old.label_columns}
    else:
        return _with_new_flag_columns(new)
    for name, cells in written.items():
        place = table.column_names.index(name)
        table = table.set_column(place, name, pc.if_else(changed, cells, before[name]))
    new = replace(new, columns=table)
    return replace(new, originals=_with_edits(new, before, np.flatnonzero(changed), excluded))


def _in_named_columns(
    old: Dataset, new: Dataset, changed: np.ndarray
) -> tuple[dict[str, pa.Array], np.ndarray]:
    """The cells for columns that name the labels, and the rows that must take them."""
    assert old.columns is not None
    first, *others = old.label_columns
    cells, spelt = old.columns[first], dict(zip(new.classes, new.classes, strict=True))
    blank = dict.fromkeys(others, pa.repeat(pa.scalar("", TEXT), len(new)))
    if not old.multi_label:
        # A file that writes its classes as codes goes on doing so.
        for number, row in zip(*np.unique(old.targets, return_index=True), strict=True):
            if old.classes[number] in spelt and not others:
                spelt[old.classes[number]] = cells[row].as_py()
        return {first: _label_cells(new.targets, list(spelt.values()), "")} | blank, changed
    if others:
        return dict(zip(old.label_columns, _spread(new), strict=True)), changed
    row = int(old.targets.sum(1).argmax())
    sample = cells[row].as_py()
    if not all(labels.key(name) in labels.key(sample) for name in old.labels(row)):
        changed = np.ones_like(changed)  # names cannot stand among codes
    names = "".join(old.labels(row))
    marks = (mark for mark in labels.SEPARATORS if sample.count(mark) > names.count(mark))
    separator = "" if sample.startswith("[") else next(marks, ";")
    return {first: _label_cells(new.targets, new.classes, separator)}, changed


def _spread(dataset: Dataset) -> list[pa.Array]:
    """One label to a column; the last column takes all that are left."""
    last, rows = len(dataset.label_columns) - 1, list(map(dataset.labels, range(len(dataset))))
    parts = [*(slice(at, at + 1) for at in range(last)), slice(last, None)]
    return [pa.array([";".join(row[part]) for row in rows], TEXT) for part in parts]


def _label_cells(targets: np.ndarray, names: Sequence[str], separator: str) -> pa.Array:
    """Several labels are joined by the separator, or without one are a list."""
    if targets.ndim == 1:
        return pa.array(names, TEXT).take(targets)

    def cell(row: np.ndarray) -> str:
        chosen = [names[at] for at in np.flatnonzero(row).tolist()]
        # An empty cell would be read as a row that nobody has labelled yet.
        plain = chosen and not any(separator in name for name in chosen)
        return separator.join(chosen) if plain else json.dumps(chosen, ensure_ascii=False)

    distinct, which = np.unique(targets, axis=0, return_inverse=True)
    return pa.array(list(map(cell, distinct)), TEXT).take(which.ravel())


def _flags(dataset: Dataset, name: str, like: pa.ChunkedArray) -> pa.Array:
    """One class's column, in the yes and the no of `like`: TRUE and FALSE, or x and nothing."""
    number = dataset.classes.index(name)
    has = dataset.targets[:, number] if dataset.multi_label else dataset.targets == number
    used = like.unique().to_pylist()
    spelt = {0: "0", 1: "1"} | {flag(cell): cell for cell in sorted(used, key=bool)}
    return pa.array([spelt[0], spelt[1]], TEXT).take(has.astype(np.int8))


def _with_new_flag_columns(dataset: Dataset) -> Dataset:
    """Classes were renamed or merged: theirs stand where the first of the old columns stood."""
    assert dataset.columns is not None
    old, spare = dataset.label_columns, dataset.unlabelled
    place = min(map(dataset.columns.column_names.index, old))

    def rebuilt(table: pa.Table, flags: dict[str, pa.Array]) -> tuple[pa.Table, list[str]]:
        others = table.drop_columns(list(old))
        table = with_columns(others, flags)
        before, added = others.column_names, table.column_names[others.num_columns :]
        return table.select([*before[:place], *added, *before[place:]]), added

    like = dataset.columns[old[0]]
    table, added = rebuilt(dataset.columns, {n: _flags(dataset, n, like) for n in dataset.classes})
    if spare.columns is not None:
        blank = dict.fromkeys(dataset.classes, pa.array([""] * len(spare), TEXT))
        spare = replace(spare, columns=rebuilt(spare.columns, blank)[0])
    return replace(
        dataset, columns=table, label_columns=tuple(added), unlabelled=spare, originals=()
    )


def _with_edits(
    dataset: Dataset, before: pa.Table, rows: np.ndarray, excluded: Collection[int]
) -> tuple[Original, ...]:
    """No originals if a label has no cell in its file to go to."""
    assert dataset.columns is not None
    names, originals = list(dataset.label_columns), dataset.originals
    if not originals or not all(originals[at].label_places for at in set(dataset.file_index[rows])):
        return ()
    edits = [dict(original.edits) for original in originals]
    was, now = (each.select(names).take(rows).to_pylist() for each in (before, dataset.columns))
    for row, old, new in zip(rows.tolist(), was, now, strict=True):
        own, line = edits[dataset.file_index[row]], int(dataset.lines[row])
        first = [pair[0] for pair in own.get(line) or ()] or old.values()
        own[line] = list(map(list, zip(first, new.values(), strict=True)))
    for row in excluded:
        edits[dataset.file_index[row]][int(dataset.lines[row])] = None
    return tuple(replace(each, edits=own) for each, own in zip(originals, edits, strict=True))
