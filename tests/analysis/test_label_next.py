from dataclasses import replace

import numpy as np
import pytest

from textcnn.analysis import label_next
from textcnn.analysis.corrections import Corrections, corrected
from textcnn.data.dataset import Split, Unlabelled
from textcnn.data.sheets import sheet


def with_unlabelled(dataset, texts):
    ids = len(dataset) + np.arange(len(texts))
    spare = Unlabelled(texts, ids, np.zeros(len(ids), np.int32), ids + 1)
    return replace(dataset, unlabelled=spare)


def chosen(classifier, texts):
    dataset = with_unlabelled(classifier.dataset, texts)
    found = label_next.suggest(classifier.pooler, classifier.tokenizer, dataset)
    return [texts[row] for row in found.rows], found


def test_a_doubtful_text_comes_first_with_the_models_own_answer(classifier):
    texts, found = chosen(classifier, ["really good wba", "quite bad wca", "wda wfa wga"])
    assert texts[0] == "wda wfa wga"
    said = classifier.predict(texts)
    assert [[classifier.classes[at]] for at in found.decisions] == [each.labels for each in said]


def test_texts_that_are_alike_do_not_follow_each_other(classifier):
    alike = [f"the parcel never came here {word}" for word in ("today", "again", "sadly")]
    other = [f"my bill shows wrong sums {word}" for word in ("now", "twice", "too")]
    texts, _found = chosen(classifier, alike + other)
    assert (texts[0] in alike) != (texts[1] in alike)


def test_no_copy_of_a_labelled_or_another_offered_text_is_offered(classifier, reviews):
    copies = [reviews.texts[reviews.rows(split)[0]].upper() for split in Split]
    assert chosen(classifier, [*copies, "new one", "New  one"])[0] == ["new one"]
    assert chosen(classifier, copies)[0] == []


def test_with_several_labels_the_doubt_is_that_of_the_label_nearest_its_threshold():
    doubts = label_next.doubt(np.array([[9.0, 2], [1, 0]]), thresholds=np.array([0.0, 2]))
    assert doubts == pytest.approx([1, np.exp(-1)])


def test_new_labels_join_the_training_rows_and_leave_dev_and_test_alone(reviews):
    dataset = with_unlabelled(reviews, ["first", "second", "third"])
    fixed = corrected(dataset, Corrections().add("third", [1]).add("first", [0]).withdraw("first"))
    assert (fixed.texts[-1], fixed.labels(400)) == ("third", ["positive"])
    assert fixed.split.tolist() == [*reviews.split, Split.TRAIN]
    assert fixed.unlabelled.texts == ["first", "second"]
    assert sheet(fixed)["label"].to_pylist()[-3:] == ["", "", "positive"]
