"""A DataFrame, or texts with labels, goes through the same choices and checks as a file."""

import numpy as np
import pandas as pd
import pytest

from tests.data.files import ROWS, asked, pairs, read
from textcnn.data import frames
from textcnn.data.dataset import Split
from textcnn.data.reading import ReadOptions, read_dataset
from textcnn.messages import UserError

FRAME = pd.DataFrame(ROWS, columns=["review", "mood"]).assign(id=range(8))
TEXTS = list(FRAME.review)


def test_a_frame_gives_the_same_data_set_as_its_csv():
    dataset = read_dataset(FRAME.astype({"mood": "category"}))
    assert dataset.fingerprint == read(FRAME.to_csv(index=False)).fingerprint
    assert str(dataset.decisions[0]) == 'Text: "review". Label: "mood". Passed over: "id".'


def test_a_frame_is_asked_about_like_a_file():
    frame = FRAME.assign(shop=list("aaaabbbb"))
    assert asked(frame) == ("label", [("mood",), ("shop",)])
    assert read_dataset(frame, options=ReadOptions(label="shop")).classes == ("a", "b")


def test_a_test_frame_stays_apart_and_numbered_columns_can_be_named():
    frame = pd.DataFrame(ROWS)
    dataset = read_dataset(frame[:6], test=frame[6:], options=ReadOptions(text=0, label=1))
    assert pairs(dataset.take(dataset.rows(Split.TEST))) == ROWS[6:]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (pd.Series([1, 0] * 3 + [None] * 2, index=range(8, 0, -1)), ("0", "1")),
        (np.array([1, 0] * 3 + [np.nan] * 2), ("0", "1")),
        ([True, False] * 3 + [None] * 2, ("False", "True")),
        (["b", 2] * 3 + [pd.NA, np.nan], ("2", "b")),
    ],
)
def test_missing_labels_leave_texts_unlabelled(labels, classes):
    dataset = read_dataset(frames.labelled(TEXTS, labels))
    assert (dataset.classes, dataset.labels(0)) == (classes, [classes[1]])
    assert (dataset.texts, dataset.unlabelled.texts) == (TEXTS[:6], TEXTS[6:])


@pytest.mark.parametrize("kind", [list, tuple, set, np.array])
def test_collections_are_several_labels(kind):
    dataset = read_dataset(frames.labelled(TEXTS, [kind(["a", "b"]), kind(["a"])] * 4))
    assert (dataset.labels(0), dataset.labels(1)) == (["a", "b"], ["a"])


def test_texts_are_the_texts_whatever_they_look_like():
    labels = ["wants to know where the parcel is", "wants to send the parcel back"] * 4
    dataset = read_dataset(frames.labelled(["1", "ok"] * 4, labels))
    assert pairs(dataset)[0] == ("1", labels[0])


def test_each_text_needs_its_label():
    with pytest.raises(UserError, match="8 texts but 2 labels"):
        frames.labelled(TEXTS, ["a", "b"])
