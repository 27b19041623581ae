"""Small files for the reader's tests, and short ways to read them."""

import io
import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from textcnn.data.reading import (
    Question,
    ReadOptions,
    Upload,
    read_dataset,
)

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
MORE = json.loads((INPUTS / "more" / "expected.json").read_text(encoding="utf-8"))
ROWS = [(row["text"], row["labels"][0]) for row in EXPECTED["excel-windows.csv"]["rows"]]
CHINESE = [(row["text"], row["labels"][0]) for row in EXPECTED["excel-gbk.csv"]["rows"]]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def upload(name, content):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, name="data.csv", **options):
    return read_dataset([upload(name, content)], options=ReadOptions(**options))


def pairs(dataset):
    return [(text, *dataset.labels(row)) for row, text in enumerate(dataset.texts)]


def lines(template, rows=ROWS):
    """`text` is as typed, and `quoted` as a spreadsheet writes it."""
    return "".join(
        template.format(text=text, quoted='"' + text.replace('"', '""') + '"', label=label, n=n)
        + "\n"
        for n, (text, label) in enumerate(rows)
    )


def skipped(dataset):
    return [(line, str(reason)) for _, line, reason in dataset.skipped]


def asked(*files, **options):
    """The option that the reader asks for, and the values that it offers."""
    with pytest.raises(Question) as raised:
        read_dataset(files, options=ReadOptions(**options))
    assert "--" not in str(raised.value.message)
    return raised.value.option, [answer.value for answer in raised.value.answers]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(sheets, finish=lambda sheet: None):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            finish(sheet)
    return buffer.getvalue()


def parquet(columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()
