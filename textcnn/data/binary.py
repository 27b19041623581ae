"""Workbooks and Parquet."""

import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import limits, places
from textcnn.data.archives import ZIP_MARKS, unpacking
from textcnn.data.dataset import Original
from textcnn.data.files import File
from textcnn.data.options import Answer, Question, ReadOptions, quoted
from textcnn.data.records import cell
from textcnn.data.table import TEXT, Heading, Table, find_header, make_table
from textcnn.messages import Message, UserError

WORKBOOK_MARKS = (*ZIP_MARKS, b"\xd0\xcf\x11\xe0")
PARQUET_MARK = b"PAR1"
_FAR_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{2,})\d+"[^>/]*>')
_ROW_NUMBER = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')


def sheets_as_files(file: File, options: ReadOptions) -> list[File]:
    """A workbook with sheets such as train and test counts as a folder of them."""
    if not file.content.startswith(WORKBOOK_MARKS) or options.sheet:
        return [file]
    with unpacking(file.name):
        names = [name for name, is_visible in _open_workbook(file)[1].items() if is_visible]
    if len(set(places.stated(names)) - {None}) < 2:
        return [file]
    return [replace(file, parts=(*file.parts, name), sheet=name) for name in names]


def read_workbook(file: File, sheet: str | None, heading: Heading) -> Table:
    with unpacking(file.name):
        book, sheets = _open_workbook(file)
        wanted = [name for name, is_visible in sheets.items() if is_visible]
        if sheet:
            wanted = [name for name in sheets if name.casefold() == sheet.casefold()]
        if not wanted:
            raise UserError(
                '{name} has no sheet "{sheet}". Its sheets are: {sheets}.',
                name=file.name,
                sheet=sheet or "",
                sheets=quoted(list(sheets)),
            )
        grids = {name: _grid(file.name, book, name) for name in wanted}

    tables = {
        name: find_header(grid, replace(heading, every_row=False)) for name, grid in grids.items()
    }
    # Notes and summaries are small beside the data, or have a single column.
    tabular = {
        name: each for name, each in tables.items() if len(each.columns) > 1 and len(each) > 2
    }
    sizes = {name: _characters(table) for name, table in (tabular or tables).items()}
    rivals = [name for name, size in sizes.items() if 3 * size > max(sizes.values())] or wanted[:1]
    if len(rivals) > 1:
        asked = Message(
            "{name} has several sheets with data: {sheets}. Which is it?",
            name=file.name,
            sheets=quoted(rivals),
        )
        answers = (Answer(name, name, quoted(tables[name].columns)) for name in rivals)
        raise Question(asked, "sheet", answers)
    [chosen] = rivals
    table = find_header(grids[chosen], heading) if heading.every_row else tables[chosen]
    form = Message("the sheet {sheet}", sheet=quoted([chosen]))
    if not file.sheet and (others := [name for name in sheets if name != chosen]):
        form = Message("{sheet}, not {others}", sheet=form, others=quoted(others, 4))
    is_xlsx = file.content.startswith(ZIP_MARKS) and b"xl/workbook.xml" in file.content
    return replace(
        table,
        sheet=chosen,
        sheets=() if file.sheet else tuple(sheets),
        facts=(form, *table.facts),
        original=Original(file.content, (), chosen) if is_xlsx and not file.sheet else None,
    )


def _open_workbook(file: File) -> tuple[Any, dict[str, bool]]:
    """The workbook, and whether each of its sheets is visible."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _check_size(file.name, file.content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    sheets = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    return book, {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}


def _characters(table: Table) -> int:
    return sum(pc.sum(pc.binary_length(column)).as_py() or 0 for column in table.cells.columns)


def _grid(name: str, book: Any, sheet_name: str) -> Table:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or ()
    except MergedCellsNotSupported:  # in ODS
        sheet, merged = book.get_sheet_by_name(sheet_name, load_merged_cells=False), ()
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python() if sheet.start else []
    # A label merged over several rows is stored in the first of them only.
    for (first, column), (last, last_column) in merged:
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    columns = [list(map(_shown, column)) for column in zip(*rows, strict=True)]
    table = make_table(name, columns, np.arange(len(rows)) + top + 1)
    return replace(table, positions={name: at for at, name in enumerate(table.columns, left)})


def _shown(value: Any) -> str:
    """A cell as Excel shows it: every number is stored as a float."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _check_size(name: str, workbook: bytes) -> None:
    """calamine fills a sheet's whole rectangle, so one far-off cell could exhaust the memory."""
    if not workbook.startswith(ZIP_MARKS):
        return
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        members = archive.infolist()
        limits.check_unpacked(name, len(workbook), sum(m.file_size for m in members))
        for member in members:
            with archive.open(member) as stream:
                content = stream.read(member.file_size + 1)
            if letters := set(_FAR_CELL.findall(content)):
                last = max(letters, key=lambda each: (len(each), each))
                columns = sum((code - 64) * 26**at for at, code in enumerate(reversed(last)))
                limits.check_shape(name, max(map(int, _ROW_NUMBER.findall(content))), columns)


def read_parquet(file: File) -> Table:
    import pyarrow.parquet as pq

    with unpacking(file.name):
        parquet = pq.ParquetFile(pa.BufferReader(file.content))
        facts = parquet.metadata
        limits.check_shape(file.name, facts.num_rows, facts.num_columns)
        groups = map(facts.row_group, range(facts.num_row_groups))
        limits.check_bytes(file.name, sum(group.total_byte_size for group in groups))
        # A repeated value is stored once, so the true size shows only while reading.
        batches, size = [], 0
        for batch in parquet.iter_batches(batch_size=1024):
            batches.append(batch)
            limits.check_bytes(file.name, size := size + batch.nbytes)
        table = pa.Table.from_batches(batches, parquet.schema_arrow).flatten()
        columns = [as_text(column) for column in table.columns]
        rows = make_table(file.name, columns, np.arange(len(table)) + 1, table.column_names)
    return replace(rows, class_names=_hub_class_names(parquet.schema_arrow))


def _hub_class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face stores labels as numbers, and their names in the file's metadata."""
    found = {}
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        for column, kind in json.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            kind = kind[0] if isinstance(kind, list) else kind.get("feature", kind)
            if names := kind.get("names"):
                found[column] = [cell(f"{number} {name}") for number, name in enumerate(names)]
    return found


def as_text(column: pa.ChunkedArray) -> pa.Array:
    try:
        text = column.cast(TEXT).fill_null("").combine_chunks()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array([cell(value) for value in column.to_pylist()], TEXT)
    text.validate(full=True)
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.equal(text, "nan"), pa.scalar("", TEXT), text)
    return text
