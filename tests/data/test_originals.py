"""The corrected sheet is the user's own file, and our CSV files read back as they were."""

import codecs
import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from textcnn.analysis.corrections import Corrections, corrected
from textcnn.data import export
from textcnn.data.dataset import Dataset
from textcnn.data.options import ReadOptions, Upload
from textcnn.data.originals import edited_file
from textcnn.data.reading import read_dataset
from textcnn.data.sheets import sheet

TEXTS = [f"第{n}条 review of a thing" for n in range(20)]
LABELS = ["bad", "good"] * 10
UNLABELLED = "nobody has read this one yet"


def changes(dataset):
    """The first row becomes good, the third goes, and the unlabelled one is bad."""
    return Corrections().relabel(dataset, 0, [1]).exclude(2).add(UNLABELLED, [0])


@pytest.mark.parametrize(
    ("encoding", "mark", "end"),
    [
        ("utf-8", ",", "\n"),
        ("gb18030", ";", "\r\n"),
        ("utf-16", "\t", "\r\n"),
        ("utf-8", ",", "\r"),
    ],
)
def test_a_text_file_keeps_every_byte_but_the_corrections(encoding, mark, end):
    rows = [["Shop export"], [], ["", "id", "text", "label", "paid"]]
    rows += [["", f"{n:03}", f'"{TEXTS[n]}"', LABELS[n], " TRUE"] for n in range(20)]
    rows[3][2] = f'"two{end}lines, and ""quotes"""'
    rows[8:8] = [[], ["", "90", UNLABELLED, "", "FALSE"], ["", "91", "", "good", "TRUE"]]

    def written():
        return end.join(map(mark.join, rows)).encode(encoding)

    options = ReadOptions(encoding=encoding)
    dataset = read_dataset(Upload("shop.csv", written()), options=options)
    fixed = corrected(dataset, changes(dataset))
    rows[3][3], rows[9][3] = "good", "bad"
    del rows[5]
    assert edited_file(fixed, 0) == written()


def test_a_text_typed_without_quotes_keeps_its_commas():
    lines = ["text,label", *map(",".join, zip(TEXTS, LABELS, strict=True))]
    lines[1] = "slow, cold, and dear,bad"
    dataset = read_dataset(Upload("typed.csv", "\n".join(lines).encode()))
    fixed = corrected(dataset, Corrections().relabel(dataset, 0, [1]))
    assert edited_file(fixed, 0).split(b"\n")[1] == b"slow, cold, and dear,good"


def test_a_second_round_on_the_stored_result_keeps_the_first(tmp_path):
    lines = ["text,label", *map(",".join, zip(TEXTS, LABELS, strict=True)), f"{UNLABELLED},"]
    dataset = read_dataset(Upload("a.csv", "\n".join(lines).encode()))
    corrected(dataset, changes(dataset)).save(tmp_path)
    first = Dataset.load(tmp_path)
    second = Corrections().relabel(first, 0, [0]).rename(first, ["good"], "好, really")
    rows = list(csv.reader(io.StringIO(edited_file(corrected(first, second), 0).decode())))
    labels = [label.replace("good", "好, really") for label in LABELS]
    wanted = [*map(list, zip(TEXTS, labels, strict=True)), [UNLABELLED, "bad"]]
    assert rows[1:] == wanted[:2] + wanted[3:]


def workbook(merged=False):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Notes").write("A1", "kept")
        page, red = book.add_worksheet("Reviews"), book.add_format({"font_color": "red"})
        page.write_row("B2", ["text", "label", "day", "paid", "price", "length"])
        for n, (text, label) in enumerate([*zip(TEXTS, LABELS, strict=True), (UNLABELLED, None)]):
            page.write_row(n + 2, 1, [text, None, datetime.date(2024, 1, n + 1), True, n / 3])
            page.write(n + 2, 2, label, red if label else None)
            page.write_formula(n + 2, 6, f"=LEN(B{n + 3})", value=len(text))
        if merged:
            page.merge_range("C3:C4", "bad", red)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Reviews!$F$3:$F$9"})
        page.insert_chart("J2", chart)
    return file.getvalue()


@pytest.mark.parametrize("results", [False, True], ids=["formulas", "their results"])
def test_a_workbook_keeps_its_sheets_types_formulas_and_chart(results):
    def cells(content):
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=results)
        found = ((page.title, cell) for page in book for row in page for cell in row)
        return {(t, c.coordinate): (c.value, c.style_id) for t, c in found if c.value is not None}

    dataset = read_dataset(Upload("shop.xlsx", given := workbook()))
    content, wanted = edited_file(corrected(dataset, changes(dataset)), 0), cells(given)
    wanted["Reviews", "C3"] = "good", wanted["Reviews", "C3"][1]
    wanted["Reviews", "C23"] = "bad", 0
    assert cells(content) == {at: cell for at, cell in wanted.items() if at[1][1:] != "5"}
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def test_a_merged_label_is_not_changed_for_its_neighbour_too():
    dataset = read_dataset(Upload("shop.xlsx", workbook(merged=True)))
    fixed = corrected(dataset, changes(dataset))
    assert edited_file(fixed, 0) is None
    assert sheet(fixed)["label"].to_pylist()[:2] == ["good", "bad"]


def test_true_and_false_stay_what_they_were():
    rows = [[text, n % 2 == 0, n % 3 == 0] for n, text in enumerate(TEXTS)]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["text", "late", "rude"], *rows]:
        book.active.append(row)
    book.save(file)
    dataset = read_dataset(Upload("flags.xlsx", file.getvalue()))
    fixed = corrected(dataset, Corrections().relabel(dataset, 0, [1]))
    rows[0][1] = False
    _header, *found = openpyxl.load_workbook(io.BytesIO(edited_file(fixed, 0))).active.values
    assert repr(list(map(list, found))) == repr(rows)
    assert set(sheet(fixed)["late"].to_pylist()) == {"TRUE", "FALSE"}


TRICKY = ["@user thanks a lot", "'@user said so", "''=1+1", "=1+1, no less", "'-5", "'tis fine"]


def test_our_csv_guards_formulas_and_reads_back_unchanged():
    content = export.to_csv({"text": TRICKY * 2, "label": ["@a", "b"] * 6})
    assert b"\r\n'@user thanks a lot,'@a\r\n" in content
    again = read_dataset(Upload("ours.csv", content))
    assert (again.texts, again.classes) == (TRICKY * 2, ("@a", "b"))


def test_a_genuine_apostrophe_survives_reading_and_any_number_of_corrected_sheets():
    file = io.StringIO()
    csv.writer(file).writerows([["text", "label"], *zip(TRICKY * 2, LABELS, strict=False)])
    content = codecs.BOM_UTF8 + file.getvalue().encode()  # as Excel saves it
    for label in 1, 0, 1:
        dataset = read_dataset(Upload("theirs.csv", content))
        assert dataset.texts == TRICKY * 2
        content = edited_file(corrected(dataset, Corrections().relabel(dataset, 0, [label])), 0)
        assert f"\r\n'@user thanks a lot,{LABELS[label]}\r\n".encode() in content
        assert b'\r\n"\'=1+1, no less",' in content
