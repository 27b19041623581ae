"""Rows of text cells, and finding the header among the first of them."""

import re
from collections.abc import Collection, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import column_names, limits
from textcnn.data.contents import Contents, is_number, parts, weight
from textcnn.data.dataset import Original
from textcnn.data.options import Answer, Question, excerpt
from textcnn.messages import Message

TEXT = pa.large_string()
SAMPLE_ROWS = 400
MOST_TITLE_ROWS = 20
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|[合总總小][计計])[\s:：(（]*(\d[\d,.]* ?\w*[)）]?)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Heading:
    """What is known of a table's header, and whether to keep every row below it."""

    header: bool | None = None
    names: AbstractSet[str] = frozenset()  # in lower case: cells that surely name a column
    every_row: bool = False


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
    facts: tuple[Message | str, ...] = ()  # how the file was read
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by column
    original: Original | None = None
    positions: Mapping[str, int] = field(default_factory=dict)  # of the columns in the original

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.column_names)

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """The first rows and an even spread of the rest, as files are often sorted by class."""
        spread = np.linspace(0, len(self) - 1, min(len(self), SAMPLE_ROWS)).astype(np.int64)
        rows = np.union1d(np.arange(min(len(self), 2 * MOST_TITLE_ROWS)), spread)
        return dict(self.cells.take(rows).to_pydict())

    @cached_property
    def contents(self) -> dict[str, Contents]:
        return {name: Contents(cells) for name, cells in self.sample.items()}

    def renamed(self, names: Mapping[str, str], dropped: Collection[str]) -> "Table":
        """With those new names, and without any other column that is called as in `dropped`."""
        kept = {n: names.get(n, n) for n in self.columns if n in names or n not in dropped}
        positions = {new: self.positions[old] for old, new in kept.items() if old in self.positions}
        cells = self.cells.select(list(kept)).rename_columns(list(kept.values()))
        return replace(self, cells=cells, positions=positions)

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


def find_header(table: Table, heading: Heading) -> Table:
    """Name the columns, and drop title rows and empty columns.

    Unless every row is wanted, empty rows and repeats of the header go too.
    """
    used = [filled(column) for column in table.cells.columns]
    rows = reduce(np.logical_or, used)
    if not rows.any():
        return table.where(rows)
    kept = {name: at for at, name in enumerate(table.columns) if used[at].any()}
    positions = [table.positions.get(name, at) for name, at in kept.items()]
    table = replace(table, cells=table.cells.select(list(kept)))
    dense = table.where(rows)

    sample = list(zip(*dense.sample.values(), strict=True))
    position, is_header = _first_row(sample, heading.names)
    if heading.header is not None:
        is_header = heading.header
    elif heading.every_row and len(positions) == 1 and not is_header:
        _ask_if_header(table.name, [cell for [cell] in sample])
    line = int(dense.lines[position])
    if heading.every_row and not (is_header or position):
        line = int(table.lines[0])
    table = table if heading.every_row else dense
    start = int(np.searchsorted(table.lines, line + is_header))
    names = sample[position] if is_header else [""] * len(positions)
    cells = table.cells.slice(start).rename_columns(_distinct(names))
    fact = Message("no column names; rows from line {line}", line=line)
    table = replace(
        table,
        cells=cells,
        lines=table.lines[start:],
        header=is_header,
        facts=(
            *table.facts,
            Message("column names in line {line}", line=line) if is_header else fact,
        ),
        positions=dict(zip(cells.column_names, positions, strict=True)),
    )
    if heading.every_row or len(names) == 1 or not len(table):
        return table
    if is_header:
        same = (pc.equal(column, name) for column, name in zip(cells.columns, names, strict=True))
        table = table.where(~np.asarray(reduce(pc.and_, same)))
    return replace(table, faults={**table.faults, **_totals(table)})


def _ask_if_header(name: str, cells: list[str]) -> None:
    """A lone column gives no other sign of a header than that its first cell looks like a name."""

    def is_name(cell: str) -> bool:
        if not cell.isascii():
            return cell.isalnum() and len(cell) <= 5
        words = re.fullmatch(r"[A-Za-z][\w-]*( [\w-]+){0,2}:?", cell)
        return bool(words) and (
            " " not in cell or cell.istitle() or column_names.text_rank(cell) > 0
        )

    if is_name(cells[0]) and 2 * sum(map(is_name, cells[1:])) < len(cells) - 1:
        asked = Message(
            'Is the first row of {name}, "{cell}", a header?', name=name, cell=excerpt(cells[0])
        )
        answers = (
            Answer(Message("Column names"), True),
            Answer(Message("A text like the others"), False),
        )
        raise Question(asked, "header", answers)


def _totals(table: Table) -> dict[int, Message]:
    """The last rows, if they have "Total" and otherwise only numbers."""
    faults: dict[int, Message] = {}
    for row in reversed(range(len(table))):
        cells = [cell for column in table.cells.columns if (cell := column[row].as_py())]
        words = [cell for cell in cells if not is_number(cell)]
        if len(words) != 1 or not _TOTAL.fullmatch(words[0]) or len(faults) > 2:
            break
        faults[int(table.lines[row])] = Message("It is a total.")
    return faults


def _first_row(rows: list[tuple[str, ...]], names: AbstractSet[str]) -> tuple[int, bool]:
    """Where the table starts below its titles, and whether that row is a header."""
    columns = [Contents(column) for column in zip(*rows, strict=True)]
    fewest = min(2, max(sum(column.filled > 0.5 for column in columns), 1))

    def known_names(row: tuple[str, ...]) -> int:
        # A name that recurs in its column is a class, unless the whole header is repeated.
        return sum(
            cell.casefold() in names
            or (column_names.is_known(cell) and column.counts[cell.casefold()] <= rows.count(row))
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
