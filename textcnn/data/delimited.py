"""CSV, TSV and their kin. A stray quote or separator harms no row but its own."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textcnn.data import column_names, limits
from textcnn.data.contents import LONGEST_LABEL, Contents, weight
from textcnn.data.options import Answer, Question, quoted
from textcnn.data.table import MOST_TITLE_ROWS, SAMPLE_ROWS, TEXT, Table, make_table
from textcnn.messages import Message, UserError

SEPARATORS = "\t;|,，"
NO_SEPARATOR = "\x1f"


class Lines:
    """A text's lines, each with its line feed, as views of one buffer."""

    def __init__(self, name: str, text: bytes) -> None:
        self.name = name
        ends_well = text.endswith(b"\n") and text[-2:-1].strip()
        self.raw = text if ends_well else text.rstrip(b"\n ") + b"\n"
        is_end = np.frombuffer(self.raw, np.uint8) == ord("\n")
        limits.check_shape(name, int(np.count_nonzero(is_end)) - 1)
        ends = np.flatnonzero(is_end) + 1
        self.offsets = np.concatenate([[0], ends]).astype(np.int64)
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.raw)]
        self.array = pa.Array.from_buffers(TEXT, len(ends), buffers)

    def __len__(self) -> int:
        return len(self.array)


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int = 0  # cells in a row; 0 while unknown
    certain: bool = True  # False when the lines could as well be sentences with commas
    named: bool = False  # a header of known names vouches for it
    multiline: bool | None = None  # whether a quoted cell may span lines

    @cached_property
    def _cell(self) -> re.Pattern[bytes]:
        """A quoted cell counts only if it closes right before a separator or a line end."""
        separator = re.escape(self.separator.encode())
        in_quotes, end = rb' *+"((?:[^"]++|"")*+)" *+', rb"(%s|\n)" % separator
        return re.compile(rb"(?:%s|(.*?))%s" % (in_quotes, end))

    def record(self, lines: Lines, line: int) -> tuple[list[str], int]:
        """The cells of the row that starts on `line`, and the number of lines that it covers."""
        start, line_end = int(lines.offsets[line]), int(lines.offsets[line + 1])
        cells, end = self._cells(
            lines.raw, start, line_end if self.multiline is False else len(lines.raw)
        )
        if end > line_end and self._swallows_rows(lines.raw[start:end], len(cells)):
            cells, end = self._cells(lines.raw, start, line_end)
        return cells, lines.raw.count(b"\n", start, end)

    def _cells(self, raw: bytes, position: int, stop: int) -> tuple[list[str], int]:
        cells = []
        while match := self._cell.match(raw, position, stop):
            inner, plain, end = match.groups()
            cells.append((plain if inner is None else inner.replace(b'""', b'"')).decode())
            position = match.end()
            if end == b"\n":
                break
            if len(cells) == limits.MAX_COLUMNS:  # millions of cells would take minutes
                line_end = raw.index(b"\n", position)
                return [*cells, raw[position:line_end].decode()], line_end + 1
        return cells, position

    def _swallows_rows(self, span: bytes, cells: int) -> bool:
        """Whether two unrelated quotes on different rows only look like one cell's."""
        if self.separator != "\t" or self.multiline:
            return False  # any sentence may hold a comma, so there `parse` may have to ask
        first, *others = (line.count(b"\t") + 1 for line in span.split(b"\n"))
        return min(first, max(others)) >= max(self.width or cells, 2)


LONE_COLUMN = Dialect(NO_SEPARATOR, 1)


def with_separator(lines: Lines, separator: str, must_split: bool) -> Dialect | None:
    """None for a file that does not have it."""
    rows = islice(_rows(lines, Dialect(separator)), SAMPLE_ROWS) if separator else ()
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths:
        rated = _rate(lines, separator, is_table=True)
        return rated[1] if rated else Dialect(separator, widths.most_common(1)[0][0])
    if separator and must_split:
        raise UserError(
            "The first lines of {name} have no {separator}. Choose another separator.",
            name=lines.name,
            separator=quoted([separator]),
        )
    return None


def sniff(lines: Lines, is_table: bool) -> Dialect | None:
    """The likeliest separator, if any. `is_table` is what the file's extension says."""
    found = [each for separator in SEPARATORS if (each := _rate(lines, separator, is_table))]
    return max(found, key=lambda each: (each[1].certain, each[0]))[1] if found else None


def _rate(lines: Lines, separator: str, is_table: bool) -> tuple[float, Dialect] | None:
    if lines.raw.find(separator.encode(), 0, lines.offsets[min(len(lines), SAMPLE_ROWS)]) < 0:
        return None
    dialect = Dialect(separator)
    rows = list(islice(_rows(lines, dialect), SAMPLE_ROWS))
    names = [
        sum(column_names.is_known(cell.strip()) for cell in row) if len(row) > 1 else 0
        for row in rows[:MOST_TITLE_ROWS]
    ]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return None
    width = max(widths, key=lambda each: (widths[each], -each))
    top = next(at for at, row in enumerate(rows) if len(row) > 1)
    body = rows[top if top <= min(MOST_TITLE_ROWS, len(rows) / 2) else 0 :]
    split = [row for row in body if len(row) > 1]
    header = rows[names.index(max(names))]
    if max(names) > 1 or (max(names) and _could_be_names(header, rows, len(split) / len(body))):
        return 10 + max(names), Dialect(separator, max(len(header), min(widths)), named=True)

    regular = widths[width] / len(body)
    # Lines from further down as well, since a sorted file's first rows have a single label.
    further = range(SAMPLE_ROWS, len(lines), max(len(lines) // SAMPLE_ROWS, 1))
    others = [row for line in further if len(row := dialect.record(lines, line)[0]) > 1]
    edges = [Contents(row[edge] for row in split + others) for edge in (0, -1)]
    keyed = len(split) >= 0.8 * len(body) and any(
        edge.is_categorical and (edge.is_numeric or not edge.is_prose or regular > 0.9)
        for edge in edges
    )
    # Punctuation is followed by a space, and a separator seldom is.
    spaced = sum(row[1].startswith(" ") for row in split) > len(split) / 2
    is_punctuation = (spaced and separator != "\t") or separator == "，"
    labelled = keyed and any(edge.is_categorical and len(edge.counts) > 1 for edge in edges)
    if (not keyed and regular < 0.6) or (is_punctuation and not labelled):
        return None
    if separator == "，":
        width = 2
    elif regular < 0.8 and keyed:
        width = min(each for each in widths if widths[each] >= 0.1 * widths[width])
    certain = separator == "\t" or (not is_punctuation and (is_table or labelled))
    return regular + keyed + (separator == "\t"), Dialect(separator, width, certain)


def _could_be_names(row: list[str], rows: list[list[str]], split_share: float) -> bool:
    """A row with one known name is a header only if it leads a table."""
    above = rows[: rows.index(row)]
    return (
        split_share >= 0.6
        and all(sum(map(bool, other)) <= 2 for other in above)
        and (sum(len(other) == len(row) for other in above) <= 3)
    )


def _rows(lines: Lines, dialect: Dialect) -> Iterator[list[str]]:
    blank = np.diff(lines.offsets[: 20 * SAMPLE_ROWS]) == 1
    line = 0
    while line < len(blank):
        cells, covered = ([], 1) if blank[line] else dialect.record(lines, line)
        line += covered
        if any(map(str.strip, cells)):
            yield cells


def parse(lines: Lines, dialect: Dialect) -> Table:
    """Arrow reads the well-formed one-line rows in bulk; the few others are read one by one."""
    limits.check_shape(lines.name, len(lines), dialect.width)
    regular = _regular(lines, dialect)
    whole = np.flatnonzero(regular)
    odd: dict[int, list[str]] = {}
    spans, free = [], 0
    for line in np.flatnonzero(~regular).tolist():
        if line >= free:
            odd[line], covered = dialect.record(lines, line)
            free = line + covered
            regular[line:free] = False
            if covered > 1:
                spans.append(range(line, free))
    if spans and dialect.multiline is None:
        _ask_about_quotes(lines, dialect, spans, whole)

    columns = _read_bulk(lines.array if not odd else lines.array.filter(regular), dialect)
    numbers = np.flatnonzero(regular)
    faults = {}
    if odd:
        mender = _Mender(dialect, columns, list(odd.values()))
        rows = []
        for line, cells in odd.items():
            row, fault = mender.fit(cells)
            rows.append(row)
            if fault:
                faults[line + 1] = fault
        numbers = np.concatenate([numbers, list(odd)])
        order = np.argsort(numbers, kind="stable")
        numbers = numbers[order]
        columns = [
            pa.chunked_array([*column.chunks, pa.array(more, TEXT)]).take(order)
            for column, more in zip(columns, zip(*rows, strict=True), strict=True)
        ]
    table = make_table(lines.name, columns, numbers + 1, faults=faults)
    if dialect.separator == "\t":
        return replace(table, facts=(Message("tabs between columns"),))
    form = Message("{separator} between columns", separator=quoted([dialect.separator]))
    return replace(table, facts=(form if dialect.width > 1 else Message("one column"),))


def _ask_about_quotes(
    lines: Lines, dialect: Dialect, spans: list[range], whole: np.ndarray
) -> None:
    """Two stray quotes look like one cell of many lines; but then each line has its label."""
    single = replace(dialect, multiline=False)
    rows = [single.record(lines, line)[0] for line in whole[:: len(whole) // SAMPLE_ROWS + 1]]
    spanned = [[single.record(lines, line)[0] for line in span[:50]] for span in spans[:50]]
    for edge in range(-dialect.width, dialect.width):
        seen = Contents(row[edge] for row in rows)
        if seen.length > LONGEST_LABEL:
            continue
        suspects = [
            span
            for span, own in zip(spans, spanned, strict=False)
            if sum(
                len(r) >= dialect.width and r[edge].strip().casefold() in seen.counts for r in own
            )
            > 0.8 * sum(map(any, own))
        ]
        if dialect.width > 1 and 2 * len(suspects) > len(spanned):
            asked = Message(
                "In {name}, a quote opens in line {first} and closes in line {last}, but the lines "
                "between look like rows. What are they?",
                name=lines.name,
                first=suspects[0].start + 1,
                last=suspects[0].stop,
            )
            example = lines.array[suspects[0].start].as_py()
            rows_apart = Answer(Message("Rows of their own"), False, example)
            raise Question(asked, "multiline", [rows_apart, Answer(Message("One long text"), True)])


def _regular(lines: Lines, dialect: Dialect) -> np.ndarray:
    if len(dialect.separator.encode()) > 1:
        separators = np.array(pc.count_substring(lines.array, dialect.separator))
        return (separators == dialect.width - 1) & ~np.array(pc.match_substring(lines.array, '"'))
    separator = f"\\x{ord(dialect.separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^" {separator}][^{separator}]*)?)'
    pattern = f"^{cell}" + f"{separator}{cell}" * (dialect.width - 1) + "\n$"
    # As bytes, the pattern's automaton is several times smaller than for Unicode.
    return np.array(pc.match_substring_regex(lines.array.view(pa.large_binary()), pattern))


def _read_bulk(lines: pa.Array, dialect: Dialect) -> list[pa.ChunkedArray]:
    if not len(lines):
        return [pa.chunked_array([], TEXT)] * dialect.width
    if len(dialect.separator.encode()) > 1:  # too long for Arrow's CSV reader
        rows = pc.split_pattern(lines, dialect.separator)
        return [pa.chunked_array([pc.list_element(rows, at)]) for at in range(dialect.width)]
    names = list(map(str, range(dialect.width)))
    size = pc.sum(pc.binary_length(lines)).as_py()
    table = csv.read_csv(
        pa.BufferReader(lines.buffers()[2].slice(0, size)),
        csv.ReadOptions(column_names=names, block_size=min(size + 1, 2**31 - 1), use_threads=False),
        csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    )
    return list(table.columns)


class _Mender:
    """Fits rows to the table's width. Surplus cells are a text typed without its quotes."""

    def __init__(self, dialect: Dialect, columns: list[pa.ChunkedArray], odd: list[list[str]]):
        self.separator, self.width = dialect.separator, dialect.width
        whole = [cells for cells in odd[:SAMPLE_ROWS] if len(cells) == self.width]
        spread = np.arange(0, len(columns[0]), max(len(columns[0]) // SAMPLE_ROWS, 1))
        self.columns = [
            Contents(column.take(spread).to_pylist() + [cells[at] for cells in whole])
            for at, column in enumerate(columns)
        ]
        long = [cells for cells in odd if len(cells) > self.width]

        def length(at: int) -> float:
            ends = (cells[at] + cells[at - self.width] for cells in long[:SAMPLE_ROWS])
            return self.columns[at].length * len(self.columns[at].cells) + weight("".join(ends)) / 2

        self.text = max(range(self.width), key=length)
        # The cells around the text say whether it was put together rightly.
        surplus = [self._join(cells) for cells in long]
        self.seen = {
            at: column.counts + Counter(row[at].strip().casefold() for row in surplus)
            for at, column in enumerate(self.columns)
            if at != self.text
        }

    def fit(self, cells: list[str]) -> tuple[list[str], Message | None]:
        if not any(map(str.strip, cells[self.width :])):
            return (cells + [""] * self.width)[: self.width], None
        row = self._join(cells)
        if all(self._fits(at, row[at]) for at in self.seen):
            return row, None
        return row, Message(
            "It has {found} cells where the other rows have {width}.",
            found=len(cells),
            width=self.width,
        )

    def _join(self, cells: list[str]) -> list[str]:
        end = self.text + len(cells) - self.width + 1
        return [*cells[: self.text], self.separator.join(cells[self.text : end]), *cells[end:]]

    def _fits(self, at: int, cell: str) -> bool:
        column, key = self.columns[at], cell.strip().casefold()
        if key in column.counts:
            return True
        if column.is_numeric:
            return Contents([cell]).is_numeric
        # An unseen word must recur, or it is a stray cell and no class.
        return self.seen[at][key] > 1 and not column.is_prose and not Contents([cell]).is_prose
