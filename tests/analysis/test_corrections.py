import json

import numpy as np
import pytest

from textcnn.analysis.corrections import Corrections, corrected
from textcnn.data import export
from textcnn.data.options import ReadOptions, Upload
from textcnn.data.reading import read_dataset
from textcnn.data.sheets import sheet
from textcnn.messages import UserError


def read(header, labels, **options):
    rows = [f"{n:03},第 {n} 条 review of a thing,{labels[n % len(labels)]},-{n}" for n in range(30)]
    content = "\n".join([f"id,text,{header},balance", *rows]).encode()
    return read_dataset(Upload("shop.csv", content), options=ReadOptions(**options))


def all_labels(dataset):
    return [set(dataset.labels(row)) for row in range(len(dataset))]


def test_a_corrected_row_keeps_its_id_line_columns_and_split():
    dataset = read("label", ["bad", "good", "fine"])
    before = dataset.targets.copy(), dataset.columns.to_pydict()
    changes = Corrections().relabel(dataset, 0, [2]).exclude(1).rename(dataset, ["fine"], "还行")
    fixed = corrected(dataset, changes)
    assert fixed.classes == ("bad", "还行", "good")
    for name in ("ids", "lines", "split"):
        np.testing.assert_array_equal(getattr(fixed, name), np.delete(getattr(dataset, name), 1))
    assert sheet(fixed).select(["id", "label", "balance"]).to_pylist()[:3] == [
        {"id": "000", "label": "good", "balance": "-0"},
        {"id": "002", "label": "还行", "balance": "-2"},
        {"id": "003", "label": "bad", "balance": "-3"},
    ]
    np.testing.assert_array_equal(dataset.targets, before[0])
    assert dataset.columns.to_pydict() == before[1]


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("label", ["a", "b", "c"]),
        ("label", ["a|b", "c", "b|c", "a"]),
        ("label1,label2", ["a,b", "c,", "b,c", "a,"]),
        ("a,b,c", ["1,1,0", "0,0,1", "0,0,0", "1,0,1"]),
        ("a,b,c", ["1,0,0", "0,0,1", "0,1,0"]),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_corrected_sheet_reads_back_with_the_corrected_labels(header, labels, suffix):
    options = {"label": header.split(",")} if "1" in header else {}
    dataset = read(header, labels, **options)
    changes = Corrections().relabel(dataset, 0, [2]).exclude(5).rename(dataset, ["a", "b"], "甲")
    if dataset.multi_label and not options:  # label1, label2 have no way to say "none"
        changes = changes.relabel(dataset, 1, [])
    fixed = corrected(dataset, changes)
    content = getattr(export, f"to_{suffix}")(sheet(fixed))
    again = read_dataset(Upload(f"fixed.{suffix}", content), options=ReadOptions(**options))
    assert fixed.classes == ("甲", "c")
    assert fixed.labels(0) == ["c"]
    assert "甲" in fixed.labels(3)
    assert (again.texts, all_labels(again)) == (fixed.texts, all_labels(fixed))
    assert again.columns.column_names == ["id", "text", *fixed.label_columns, "balance"]


def test_a_file_of_codes_keeps_its_codes():
    dataset = read("label", "01", class_names=("negative", "positive"))
    fixed = corrected(dataset, Corrections().relabel(dataset, 0, [1]))
    assert sheet(fixed)["label"].to_pylist()[:3] == ["1", "1", "0"]


def test_texts_that_came_from_no_file_still_make_a_sheet(reviews):
    assert sheet(reviews).to_pylist()[1] == {"text": reviews.texts[1], "label": "negative"}


def test_every_change_can_be_taken_back_and_stored():
    dataset = read("label", "abc")
    changes = Corrections().relabel(dataset, 0, [1]).exclude(2).rename(dataset, ["a"], " B ")
    assert changes.class_names(dataset) == ["b", "b", "c"]
    assert Corrections.from_json(json.loads(json.dumps(changes.to_json()))) == changes
    assert not changes.relabel(dataset, 0, [0]).undo(2).restore_name("b")
    with pytest.raises(UserError, match="one class"):
        changes.rename(dataset, ["c"], "b")
    with pytest.raises(UserError, match="type their new name"):
        changes.rename(dataset, ["c"], " ")
