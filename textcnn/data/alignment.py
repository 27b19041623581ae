"""Several files' tables -> the same text and label columns in each."""

from collections.abc import Sequence

import pyarrow as pa

from textcnn.data import columns, layout
from textcnn.data.column_names import label_rank
from textcnn.data.options import ReadOptions, quoted
from textcnn.data.table import TEXT, Table
from textcnn.messages import UserError

FILE_NAME = "file name"  # as the label: each file is one class


def align(
    parts: list[layout.Part], options: ReadOptions
) -> tuple[list[pa.Table], tuple[str, ...], tuple[str, ...]]:
    """Each part's cells, with its text and label columns named as in the first."""
    first = parts[0].table
    by_name = options.label == (FILE_NAME,) and FILE_NAME not in first.columns
    if by_name:
        text, label = columns.text_columns(first, options.text), tuple[str, ...]()
    else:
        text, label = choose_columns(first, options)
    if label and not options.label and parts[0].label and _may_be_one_file_per_class(parts, label):
        raise columns.label_tie(first, [FILE_NAME, *label])

    if not (label or by_name) and any(
        label_rank(name) > 1 for part in parts for name in part.table.columns
    ):
        raise _no_labels(first)  # another file has labels, so these are not one file per class

    tables = []
    for part in parts:
        if not label and part.label is None:
            raise _no_labels(part.table)
        cells = _renamed(part.table, first, text, label, options)
        if not label:
            cells = cells.select([name for name in cells.column_names if name != FILE_NAME])
            cells = cells.append_column(
                FILE_NAME, pa.repeat(pa.scalar(part.label, TEXT), len(cells))
            )
        tables.append(cells)
    return tables, text, label or (FILE_NAME,)


def _renamed(
    table: Table, first: Table, text: tuple[str, ...], label: tuple[str, ...], options: ReadOptions
) -> pa.Table:
    wanted = text + label
    # Made-up column names match only between files of the same width.
    same_form = table.header is not False or table.columns == first.columns
    if same_form and set(wanted) <= set(table.columns):
        return table.cells
    if len(label) > 1:
        own = columns.find(table, wanted)
    elif label:
        own_text, own_label = choose_columns(table, options)
        if not own_label:
            raise _no_labels(table)
        own = own_text + own_label
    else:
        own = columns.text_columns(table, options.text)
    if len(own) != len(wanted):
        raise _unlike(table, first, wanted)
    names = dict(zip(own, wanted, strict=True))
    cells = table.cells.select(
        [name for name in table.columns if name in own or name not in wanted]
    )
    return cells.rename_columns([names.get(name, name) for name in cells.column_names])


def _may_be_one_file_per_class(parts: list[layout.Part], label: tuple[str, ...]) -> bool:
    """Whether the proposed column, named like no label, may be a mere detail such as a shop."""
    first = parts[0].table
    if first.header is False or len(label) > 1 or label_rank(label[0]) > 0:
        return False
    return len(first.cells[label[0]].unique()) > 1


def _no_labels(table: Table) -> UserError:
    if len(table.columns) == 1:
        return UserError(
            "{name} has texts but no labels, so it is one class only. Add a label column, or give "
            "one such file for each class.",
            name=table.name,
        )
    return UserError(
        "No column of {name} looks like labels, since none has recurring values. Choose one of "
        "{columns} with --label.",
        name=table.name,
        columns=quoted(table.columns),
    )


def _unlike(table: Table, first: Table, wanted: Sequence[str]) -> UserError:
    return UserError(
        "{name} lacks the columns of {first}: {columns}. Give all the files the same columns.",
        name=table.name,
        first=first.name,
        columns=quoted(wanted),
    )


def choose_columns(table: Table, options: ReadOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    text = columns.text_columns(table, options.text, columns.find(table, options.label))
    return text, columns.label_columns(table, options.label, text)
