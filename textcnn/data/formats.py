"""One file -> one Table, whatever its format. Contents decide; the extension only hints."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np
import pyarrow.compute as pc

from textcnn.data import binary, column_names, delimited, export, files, lines, records
from textcnn.data.dataset import Original
from textcnn.data.files import File
from textcnn.data.options import ReadOptions
from textcnn.data.table import Heading, Table, filled, find_header
from textcnn.messages import Message, UserError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
DATA_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
_FENCE = re.compile(rb"```\w*(?=\n)")
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\s*?\n')


class Need(Enum):
    """What the caller knows of a file. It settles lines that could as well be plain sentences."""

    LABELS = auto()  # its rows have labels
    EITHER = auto()  # its name may be their class
    TEXTS = auto()  # every row is wanted as it was typed, the empty ones too


def read_table(file: File, options: ReadOptions, need: Need, learnt: Sequence[str] = ()) -> Table:
    """`learnt` has more names of columns to look out for."""
    names = {name.casefold() for name in (*options.text, *options.label, *learnt)}
    heading = Heading(options.header, {n for n in names if not n.isdigit()}, need is Need.TEXTS)
    if file.content.startswith(binary.PARQUET_MARK):
        table = binary.read_parquet(file)
    elif file.content.startswith(binary.WORKBOOK_MARKS):
        table = binary.read_workbook(file, file.sheet or options.sheet, heading)
    else:
        need = Need.LABELS if need is Need.EITHER and options.label else need
        table = _read_text(file, options, need, heading)
    if not len(table):
        raise UserError(
            "{name} is empty: it has no rows of text. Check that it is the right file.",
            name=file.name,
        )
    return table


def _read_text(file: File, options: ReadOptions, need: Need, heading: Heading) -> Table:
    text, encoding, is_damaged = files.as_utf8(file, options.encoding)
    if fence := _FENCE.match(text):  # pasted from a chat or a README
        text = text[fence.end() :].rstrip().removesuffix(b"```")
    if records.is_json(text[:4096].decode(errors="ignore"), file.suffix):
        table = records.read_json(file.name, text, heading)
    else:
        is_table = file.suffix in TABLE_SUFFIXES
        if hint := _EXCEL_HINT.match(text):
            text, is_table = text[hint.end() - 1 :], True
        content = delimited.Lines(file.name, text)
        del text
        form = _form(content, is_table, options, need, heading)
        if isinstance(form, delimited.Dialect):
            table = _read_delimited(file, content, form, encoding, heading)
        else:
            table = form
    table = replace(table, facts=(*table.facts, files.encoding_title(encoding)))
    return _with_damage_listed(table, file, encoding) if is_damaged else table


def _form(
    content: delimited.Lines, is_table: bool, options: ReadOptions, need: Need, heading: Heading
) -> delimited.Dialect | Table:
    """How to split the lines into cells; or, for a form with one text a line, the table."""
    if options.separator == " ":
        return lines.read_labelled_lines(content, heading.every_row)
    first = content.array[0].as_py().strip(' "\n').casefold()
    is_lone_name = first in heading.names or (is_table and column_names.text_rank(first) == 2)
    if options.separator is not None:
        dialect = delimited.with_separator(content, options.separator, need is Need.LABELS)
    else:
        dialect = delimited.sniff(content, is_table)
        if need is Need.TEXTS and not is_table and dialect and dialect.separator != "\t":
            cells = [cell.strip(' "') for cell in first.split(dialect.separator)]
            has_names = heading.names & set(cells) or sum(map(column_names.is_known, cells)) > 1
            dialect = replace(dialect, named=True) if has_names else None
        if dialect and dialect.named:
            pass
        elif is_lone_name:
            dialect = None  # a lone column of texts, whatever commas they hold
        elif lines.is_fasttext(content):
            return lines.read_fasttext(content, heading.every_row)
        elif not (dialect and dialect.certain):
            if need is not Need.TEXTS and lines.starts_with_labels(content, need is Need.LABELS):
                return lines.read_labelled_lines(content, every_row=False)
            dialect = dialect if need is Need.LABELS else None
    if dialect is None and not is_table:
        has_header = is_lone_name if options.header is None else options.header
        return lines.read_plain(content, has_header, heading.every_row)
    return replace(dialect or delimited.LONE_COLUMN, multiline=options.multiline)


def _read_delimited(
    file: File,
    content: delimited.Lines,
    dialect: delimited.Dialect,
    encoding: str,
    heading: Heading,
) -> Table:
    table = delimited.parse(content, dialect)
    if export.is_marked(file.content):
        cells = table.cells
        for at, name in enumerate(cells.column_names):
            cells = cells.set_column(at, name, export.unguarded(cells[at]))
        table = replace(table, cells=cells)
    original = Original(file.content, (), encoding=encoding, separator=dialect.separator)
    return find_header(replace(table, original=original), heading)


def _with_damage_listed(table: Table, file: File, encoding: str) -> Table:
    damaged = np.zeros(len(table), bool)
    for column in table.cells.columns:
        damaged |= np.asarray(pc.match_substring(column, files.DAMAGE))
    title = files.encoding_title(encoding)
    if damaged.sum() > max(max(filled(column).sum() for column in table.cells.columns) / 2, 1):
        asked = Message(
            "Most rows of {name} are not valid {encoding}. Which line is right?",
            name=file.name,
            encoding=title,
        )
        raise files.encoding_question(asked, file.content)
    fault = Message("It has bytes that are not valid {encoding}.", encoding=title)
    faults = dict.fromkeys(table.lines[damaged].tolist(), fault)
    return replace(table, faults={**table.faults, **faults}, original=None)
