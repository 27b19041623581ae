"""Rows of text cells, and finding the header among the first of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import column_names, limits
from textcnn.data.contents import Contents, is_number, parts, weight
from textcnn.messages import Message

TEXT = pa.large_string()
SAMPLE_ROWS = 400
MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Table:
    """One file's rows. Every cell is text, trimmed and never null."""

    name: str
    cells: pa.Table
    lines: np.ndarray  # int64 [row]
    faults: Mapping[int, Message] = field(default_factory=dict)  # by line
    header: bool | None = None  # None where the format leaves no choice
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.column_names)

    def sample(self) -> dict[str, list[str]]:
        """The first rows and an even spread of the rest, as files are often sorted by class."""
        spread = np.linspace(0, len(self) - 1, min(len(self), SAMPLE_ROWS)).astype(np.int64)
        rows = np.union1d(np.arange(min(len(self), 2 * MOST_TITLE_ROWS)), spread)
        return dict(self.cells.take(rows).to_pydict())

    def where(self, keep: np.ndarray) -> "Table":
        if keep.all():
            return self
        return replace(self, cells=self.cells.filter(keep), lines=self.lines[keep])


def make_table(
    name: str,
    columns: Sequence[Sequence[str] | pa.Array],
    lines: Sequence[int] | np.ndarray,
    names: Sequence[str] = (),
    faults: Mapping[int, Message] | None = None,
) -> Table:
    limits.check_shape(name, len(lines), len(columns))
    arrays = [
        pc.utf8_trim_whitespace(
            pa.array(column, TEXT) if isinstance(column, list | tuple) else column
        )
        for column in columns or [[""] * len(lines)]
    ]
    cells = pa.table(arrays, names=_distinct(names or [""] * len(arrays)))
    return Table(name, cells, np.asarray(lines, np.int64), faults or {})


def filled(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.binary_length(column)) > 0


def find_header(table: Table, header: bool | None) -> Table:
    """Name the columns; drop title rows, empty rows, empty columns and repeats of the header."""
    used = [filled(column) for column in table.cells.columns]
    rows = reduce(np.logical_or, used)
    if not rows.any():
        return table.where(rows)
    table = replace(table, cells=table.cells.select([i for i, u in enumerate(used) if u.any()]))
    if len(table.columns) == 1:
        # In a lone column an empty row is an empty text, which a prediction must keep in place.
        rows[rows.argmax() :] = True
    table = table.where(rows)

    sample = list(zip(*table.sample().values(), strict=True))
    position, is_header = _first_row(sample)
    is_header = is_header if header is None else header
    names = sample[position] if is_header else [""] * len(table.columns)
    start = position + is_header
    cells = table.cells.slice(start).rename_columns(_distinct(names))
    table = replace(table, cells=cells, lines=table.lines[start:], header=is_header)
    if is_header and len(names) > 1 and len(table):
        same = (pc.equal(column, name) for column, name in zip(cells.columns, names, strict=True))
        table = table.where(~np.asarray(reduce(pc.and_, same)))
    return table


def _first_row(rows: list[tuple[str, ...]]) -> tuple[int, bool]:
    """Where the table starts below its titles, and whether that row is a header."""
    columns = [Contents(column) for column in zip(*rows, strict=True)]
    fewest = min(2, max(sum(column.filled > 0.5 for column in columns), 1))

    def known_names(row: tuple[str, ...]) -> int:
        # A name that recurs in its column is a class, unless the whole header is repeated.
        return sum(
            column_names.is_known(cell) and column.counts[cell.casefold()] <= rows.count(row)
            for cell, column in zip(row, columns, strict=True)
        )

    candidates = []
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        width, known = sum(map(bool, row)), known_names(row)
        if width < fewest and not known and row[0]:
            continue
        if row == tuple(map(str, range(len(row)))) and any(c.is_prose for c in columns):
            return position, True  # as pandas writes columns without names
        if not known and (len(row) == 1 or _is_data(row, columns)):
            break
        candidates.append((known, width, position))
    else:
        position = 0
    if not candidates:
        return position, False
    known, _, best = max(candidates, key=lambda each: (*each[:2], -each[2]))
    if known:
        return best, True
    widest = max(width for _, width, _ in candidates)
    headers = [
        at for _, width, at in candidates if width == widest and _is_header(rows[at], columns)
    ]
    return (headers[0], True) if headers else (candidates[0][2], False)


def _is_data(row: tuple[str, ...], columns: list[Contents]) -> bool:
    """Whether the row has a number among numbers, or a label that other rows have."""
    return any(
        (column.is_numeric and is_number(cell))
        or (column.is_categorical and any(column.part_counts[part] > 1 for part in parts(cell)))
        for cell, column in zip(row, columns, strict=True)
    )


def _is_header(row: tuple[str, ...], columns: list[Contents]) -> bool:
    """For a row that shares nothing with the others: names, or a text of a one-row class?"""
    pairs = list(zip(row, columns, strict=True))
    if any(cell and column.is_numeric for cell, column in pairs):
        return True
    cell, texts = max(pairs, key=lambda pair: pair[1].length)
    is_name = " " not in cell and weight(cell) <= 15 and weight(cell) < texts.length / 1.5
    labels = [column for _, column in pairs if column.is_categorical and column is not texts]
    alone = any(list(column.counts.values()).count(1) == 1 for column in labels)
    asks = sum(other.endswith(("?", "？", ":")) for other in texts.cells) == 1
    is_title = (cell.endswith(("?", "？", ":")) and asks) or (
        cell.istitle() and cell.count(" ") < 3
    )
    return is_name or (alone and is_title)


def _distinct(names: Sequence[str]) -> list[str]:
    chosen: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {number}"
        while name in chosen:
            name = f"{name} ({number})"
        chosen[name] = None
    return list(chosen)
