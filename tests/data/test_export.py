import csv
import io
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from textcnn.data import export
from textcnn.messages import UserError

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r\n=1", "＝1+1", "- item", "-5\n=1"]
ORDINARY = ["-5", "+3.5%", "-1,200.50", "-1e-5", "-", "a=b", "很好吃，", 'say "hi"\nnow', "007"]
MARKUP = ["{=1+1}", "<r>a & b</r>", "https://example.org", "_x0041_", "123456789012345678", "1.50"]


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def xlsx_rows(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize("kind", [dict, pa.table])
def test_csv_has_no_formula_and_keeps_ordinary_values(kind):
    content = export.to_csv(kind({"=name": FORMULAS + ORDINARY}))
    assert content.startswith(b"\xef\xbb\xbf'=name\r\n")
    assert [cell for [cell] in csv_rows(content)[1:]] == [f"'{f}" for f in FORMULAS] + ORDINARY


@pytest.mark.parametrize("kind", [dict, pa.table])
def test_xlsx_keeps_every_cell_as_it_was(kind):
    cells = [*FORMULAS, *ORDINARY, *MARKUP]
    content = export.to_xlsx(kind({"=name": cells}))
    assert [cell for [cell] in xlsx_rows(content)] == [
        "=name",
        *(-5 if cell == "-5" else cell for cell in cells),
    ]
    page = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"</f>" not in page
    assert b"hyperlink" not in page


def test_numbers_stay_numbers_and_gaps_stay_empty():
    sheet = {"a": [-0.25, None, float("nan"), "x"], "b": np.array([1, -2, 3, 4])}
    assert csv_rows(export.to_csv(sheet))[1:] == [["-0.25", "1"], ["", "-2"], ["", "3"], ["x", "4"]]
    assert xlsx_rows(export.to_xlsx(sheet))[1:] == [[-0.25, 1], ["", -2], ["", 3], ["x", 4]]


@pytest.mark.parametrize("kind", [dict, pa.table])
def test_what_excel_would_cut_short_is_refused(kind):
    with pytest.raises(UserError, match='32,767 characters, and "body"'):
        export.to_xlsx(kind({"body": ["x" * 32_768]}))
    with pytest.raises(UserError, match="1,048,575 rows"):
        export.to_xlsx(kind({"n": np.zeros(1_048_576)}))


def test_an_added_column_never_replaces_one():
    table = export.with_columns(pa.table({"Label": ["a"], "label 2": ["b"]}), {"label": ["c"]})
    assert table.to_pydict() == {"Label": ["a"], "label 2": ["b"], "label 3": ["c"]}


@pytest.mark.parametrize("make", [dict, pa.table])
def test_a_cell_is_measured_as_excel_measures_it(make):
    export.require_xlsx_size(make({"text": ["字" * 32_767, "😀" * 16_383]}))
    with pytest.raises(UserError, match="32,767"):
        export.to_xlsx(make({"text": ["😀" * 16_384]}))
