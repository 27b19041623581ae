"""One file -> one Table, whatever its format. Contents decide; the extension only hints."""

import re

from textcnn.data import binary, column_names, delimited, lines, records
from textcnn.data.files import File, as_utf8
from textcnn.data.options import ReadOptions
from textcnn.data.table import Table, find_header
from textcnn.messages import UserError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
DATA_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
_FENCE = re.compile(rb"```\w*(?=\n)")
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\s*?\n')


def read_table(file: File, options: ReadOptions, *, must_have_labels: bool) -> Table:
    """Unless the file `must_have_labels`, lines that could be plain sentences are taken as such."""
    if file.content.startswith(binary.PARQUET_MARK):
        table = binary.read_parquet(file)
    elif file.content.startswith(binary.WORKBOOK_MARKS):
        table = binary.read_workbook(file, options)
    else:
        table = _read_text(file, options, must_have_labels or bool(options.label))
    if not len(table):
        raise UserError(
            "{name} is empty: it has no rows of text. Check that it is the right file.",
            name=file.name,
        )
    return table


def _read_text(file: File, options: ReadOptions, must_have_labels: bool) -> Table:
    text = as_utf8(file, options.encoding)
    if fence := _FENCE.match(text):  # pasted from a chat or a README
        text = text[fence.end() :].rstrip().removesuffix(b"```")
    if records.is_json(text[:4096].decode(errors="ignore"), file.suffix):
        return records.read_json(file.name, text.decode(), options.header)
    is_table = file.suffix in TABLE_SUFFIXES
    if hint := _EXCEL_HINT.match(text):
        text, is_table = text[hint.end() - 1 :], True
    content = delimited.Lines(file.name, text)
    del text

    dialect = delimited.sniff(content, is_table)
    first = content.array[0].as_py().strip(' "\n')
    if is_table and column_names.text_rank(first) == 2 and not (dialect and dialect.named):
        dialect = None  # a lone column of texts, whatever commas they hold
    elif not (dialect and dialect.named) and lines.is_fasttext(content):
        return lines.read_fasttext(content)
    elif not (dialect and dialect.certain):
        if lines.starts_with_labels(content, must_have_labels):
            return lines.read_labelled_lines(content)
        dialect = dialect if must_have_labels else None
    if dialect is None and not (is_table or options.header):
        return lines.read_plain(content)
    table = delimited.parse(content, dialect or delimited.Dialect(delimited.NO_SEPARATOR, 1))
    header = options.header
    if header is None and _names_a_column(table, options):
        header = True
    return find_header(table, header)


def _names_a_column(table: Table, options: ReadOptions) -> bool:
    """Whether the first row holds a name that was asked for, however unlike a header it looks."""
    asked = {name.casefold() for name in options.text + options.label if not name.isdigit()}
    return any(column[0].as_py().casefold() in asked for column in table.cells.columns)
