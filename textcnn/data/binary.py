"""Workbooks and Parquet."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import limits
from textcnn.data.files import ZIP_MARKS, File, unpacking
from textcnn.data.options import ReadOptions, TieError, quoted
from textcnn.data.records import cell
from textcnn.data.table import TEXT, Table, find_header, make_table
from textcnn.messages import N_, UserError

WORKBOOK_MARKS = (*ZIP_MARKS, b"\xd0\xcf\x11\xe0")
PARQUET_MARK = b"PAR1"
_FAR_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{2,})\d+"[^>/]*>')
_ROW_NUMBER = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')


def read_workbook(file: File, options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with unpacking(file.name):
        _check_size(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        wanted = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        if options.sheet:
            wanted = [name for name in names if name.casefold() == options.sheet.casefold()]
        if not wanted:
            raise UserError(
                '{name} has no sheet "{sheet}". Its sheets are: {sheets}.',
                name=file.name,
                sheet=options.sheet or "",
                sheets=quoted(names),
            )
        grids = {name: _grid(file.name, book, name) for name in wanted}

    tables = {name: find_header(grid, options.header) for name, grid in grids.items()}
    # Notes and summaries are small beside the data, or have a single column.
    tabular = {
        name: each for name, each in tables.items() if len(each.columns) > 1 and len(each) > 2
    }
    sizes = {name: _characters(table) for name, table in (tabular or tables).items()}
    rivals = [name for name, size in sizes.items() if 3 * size > max(sizes.values())] or wanted[:1]
    if len(rivals) > 1:
        raise TieError(
            N_("{name} has several sheets with data: {sheets}. Choose one with --sheet."),
            name=file.name,
            sheets=quoted(rivals),
        ).between("sheet", rivals)
    return replace(tables[rivals[0]], sheet=rivals[0], sheets=tuple(names))


def _characters(table: Table) -> int:
    return sum(pc.sum(pc.binary_length(column)).as_py() or 0 for column in table.cells.columns)


def _grid(name: str, book: Any, sheet_name: str) -> Table:
    sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=True)
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python() if sheet.start else []
    # A label merged over several rows is stored in the first of them only.
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    columns = [list(map(_shown, column)) for column in zip(*rows, strict=True)]
    return make_table(name, columns, np.arange(len(rows)) + top + 1)


def _shown(value: Any) -> str:
    """A cell as Excel shows it: every number is stored as a float."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _check_size(file: File) -> None:
    """calamine fills a sheet's whole rectangle, so one far-off cell could exhaust the memory."""
    if not file.content.startswith(ZIP_MARKS):
        return
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        members = archive.infolist()
        limits.check_unpacked(file.name, len(file.content), sum(m.file_size for m in members))
        for member in members:
            with archive.open(member) as stream:
                content = stream.read(member.file_size + 1)
            if letters := set(_FAR_CELL.findall(content)):
                last = max(letters, key=lambda each: (len(each), each))
                columns = sum((code - 64) * 26**at for at, code in enumerate(reversed(last)))
                limits.check_shape(file.name, max(map(int, _ROW_NUMBER.findall(content))), columns)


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
        columns = [_as_text(column) for column in table.columns]
        return make_table(file.name, columns, np.arange(len(table)) + 1, table.column_names)


def _as_text(column: pa.ChunkedArray) -> pa.Array | list[str]:
    try:
        text = column.cast(TEXT).fill_null("").combine_chunks()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return [cell(value) for value in column.to_pylist()]
    text.validate(full=True)
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.equal(text, "nan"), pa.scalar("", TEXT), text)
    return text
