"""Tables as CSV and XLSX that Excel opens correctly, and in which no cell is a formula.

A cell is text, a number or None. Text stays text: 007 and long ids keep their digits in XLSX.
"""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textcnn.messages import UserError

# An Arrow table, or columns by name. A list may mix text, numbers and None.
type Sheet = pa.Table | Mapping[str, Sequence[Any]]

XLSX_ROWS, XLSX_CHARACTERS = 1_048_575, 32_767
_ROWS_PER_BATCH = 10_000
_WIDEST_COLUMN = 60

# Chinese and Japanese Excel also start a formula at the full-width signs.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_ORDINARY = re.compile(r"[-+]([$€£¥]?(\d[\d,.]*|\.\d+)([eE][-+]?\d+)?%?)?|-+", re.ASCII)
# What Excel shows, as a number, exactly as it is written here.
NUMBER = re.compile(r"(?!-0$)(?=.{1,11}$)-?(0|[1-9]\d*)(\.\d*[1-9])?", re.ASCII)


def to_csv(sheet: Sheet) -> bytes:
    """Text that would start a formula gets an apostrophe in front; -5 and +3% do not."""
    file, is_changed = io.BytesIO(), False
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    with io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        for row in _rows(sheet):
            cells = ["" if _is_empty(cell) else str(cell) for cell in row]
            writer.writerow(written := list(map(guarded, cells)))
            is_changed |= written != cells
        text.flush()
        return marked(file.getvalue()) if is_changed else file.getvalue()


def guarded(text: str) -> str:
    """A text that looks guarded already gets one apostrophe more, so that both read back."""
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text) and not _ORDINARY.fullmatch(text))


def marked(content: bytes) -> bytes:
    """Our sign that the apostrophes are guards: of all the rows, the last ends without a CR.

    It changes no cell for any other program, and no spreadsheet writes it.
    """
    return content.removesuffix(b"\r\n") + b"\n"


def is_marked(content: bytes) -> bool:
    ends_bare = content.endswith(b"\n") and not content.endswith(b"\r\n")
    return content.startswith(codecs.BOM_UTF8) and ends_bare and b"\r\n" in content


def unguarded(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column of a file that `is_marked`, as it was before `to_csv` wrote it."""
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    quoted = pc.starts_with(cells, "'")
    texts = cells.filter(quoted).to_pylist()
    bare = [text[1:].strip() if guarded(text[1:]) == text else text for text in texts]
    return pc.replace_with_mask(cells, quoted, pa.array(bare, cells.type))


def to_xlsx(sheet: Sheet) -> bytes:
    """Every cell exactly as given, under a header that stays in view."""
    from xlsxwriter import Workbook

    require_xlsx_size(sheet)
    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        page = book.add_worksheet()
        page.freeze_panes(1, 0)
        page.set_row(0, None, book.add_format({"bold": True}))
        widths: dict[int, int] = {}
        for number, row in enumerate(_rows(sheet)):
            for column, cell in enumerate(row):
                if _is_empty(cell):
                    continue
                _write(page, number, column, cell)
                if number < 100:
                    widths[column] = max(widths.get(column, 8), _width(str(cell)))
        for column, width in widths.items():
            page.set_column(column, column, min(width + 2, _WIDEST_COLUMN))
    return file.getvalue()


def require_xlsx_size(sheet: Sheet) -> None:
    """Refuse what Excel would cut short."""
    for name, cells in zip(_names(sheet), _columns(sheet), strict=True):
        if len(cells) > XLSX_ROWS:
            raise UserError("XLSX holds at most {most:,} rows. Download CSV.", most=XLSX_ROWS)
        if _overflows([name]) or _overflows(cells):
            raise UserError(
                'An XLSX cell holds at most {most:,} characters, and "{column}" has a longer '
                "one. Download CSV.",
                most=XLSX_CHARACTERS,
                column=name[:60],
            )


def with_columns(table: pa.Table, added: Mapping[str, Any]) -> pa.Table:
    """More columns at the end. One whose name is taken is numbered, so that none is lost."""
    for name, cells in added.items():
        taken = {each.casefold() for each in table.column_names}
        numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
        free = next(each for each in (name, *numbered) if each.casefold() not in taken)
        table = table.append_column(free, [cells])
    return table


def _names(sheet: Sheet) -> list[str]:
    return list(sheet if isinstance(sheet, Mapping) else sheet.column_names)


def _columns(sheet: Sheet) -> list[Any]:
    return list(sheet.values() if isinstance(sheet, Mapping) else sheet.columns)


def _rows(sheet: Sheet) -> Iterator[Sequence[Any]]:
    yield _names(sheet)
    if isinstance(sheet, Mapping):
        yield from zip(*sheet.values(), strict=True)
    else:
        for batch in sheet.to_batches(_ROWS_PER_BATCH):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _overflows(cells: Any) -> bool:
    """Excel counts UTF-16 units, so an emoji is two."""
    if isinstance(cells, pa.ChunkedArray):
        if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
            return False
        cells = cells.filter(pc.greater(pc.binary_length(cells), XLSX_CHARACTERS)).to_pylist()
    long = (cell for cell in cells if isinstance(cell, str) and 2 * len(cell) > XLSX_CHARACTERS)
    return any(len(cell.encode("utf-16-le", "replace")) > 2 * XLSX_CHARACTERS for cell in long)


def _is_empty(cell: Any) -> bool:
    return cell is None or cell == "" or cell != cell  # the last is NaN


def _write(page: Any, row: int, column: int, cell: Any) -> None:
    text = str(cell)
    if (isinstance(cell, float) and math.isfinite(cell)) or (row and NUMBER.fullmatch(text)):
        page.write_number(row, column, float(text))
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup, and write it unescaped.
        page.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        page.write_string(row, column, text)


def _width(text: str) -> int:
    """A Chinese character is two letters wide, and three bytes long."""
    return (len(text) + len(text.encode())) // 2
