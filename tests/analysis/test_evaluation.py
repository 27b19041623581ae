from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from tests.networks import corpus_of, random_model, readable_logits
from textcnn import metrics
from textcnn.analysis import evaluation, new_labels, reliability
from textcnn.analysis.evaluation import Scored
from textcnn.config import RunConfig, configure
from textcnn.data.dataset import Split
from textcnn.data.options import ReadOptions, Upload
from textcnn.messages import UserError
from textcnn.model.inference import Pooler

SMALL = RunConfig(dim=4, filters=3)


def scored(chances, targets):
    chances, targets = np.array(chances, np.float32), np.array(targets)
    decisions = chances > 0.5 if targets.ndim == 2 else chances.argmax(1)
    return Scored([""] * len(targets), ("a", "b"), targets, decisions, chances)


FOUR = scored([[0.625, 0.375], [0.125, 0.875], [0.25, 0.75], [0.9375, 0.0625]], [1, 0, 1, 0])


def test_the_dev_scores_are_those_of_the_run(classifier):
    found = evaluation.evaluate_split(
        classifier.pooler, classifier.dataset, classifier.corpus, Split.DEV
    )
    status = classifier.run.status
    assert (found.scores, found.baseline) == (status.dev, status.dev_majority)
    assert found.texts == [classifier.dataset.texts[r] for r in classifier.dataset.rows(Split.DEV)]


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_class_that_was_never_learnt_is_never_given(multi_label):
    config = configure(mode="multichannel", dim=4, filters=3)
    model, texts = random_model(config, 2, multi_label=multi_label), ["abc", "g?", "dd"]
    targets = np.eye(3, dtype=bool) if multi_label else np.arange(3)
    classes = (*model.classes, "new")
    found = evaluation.evaluate(Pooler(model), texts, corpus_of(texts), targets, classes)
    logits = readable_logits(model, texts).detach()
    expected = logits.sigmoid() if multi_label else logits.softmax(1)
    np.testing.assert_allclose(found.probabilities, np.c_[expected, [0, 0, 0]], atol=1e-6)
    assert not found.right[2]
    assert not found.given(2).any()


def test_confident_mistakes_come_first_and_sure_hits_last():
    assert FOUR.order.tolist() == [1, 0, 2, 3]
    assert FOUR.ranked(np.array([3, 0])).tolist() == [0, 3]
    several = scored(
        [[0.6, 0.1], [0.9, 0.02], [0.9, 0.9]], np.array([[0, 0], [1, 1], [1, 1]], bool)
    )
    assert several.order.tolist() == [1, 0, 2]
    assert several.confidence == pytest.approx([0.54, 0.882, 0.81])


def test_slices_hold_every_text_once():
    texts = ["", "a", "??", "ab?d", "abcdefg", "abcdefgab?", "abcde?", "aa"]
    model = random_model(SMALL)
    found = evaluation.evaluate(
        Pooler(model), texts, corpus_of(texts), np.zeros(8, int), model.classes
    )
    assert [(s.high, s.rows.tolist()) for s in found.by_unknown] == [
        (0, [1, 4, 7]), (0.1, [5]), (0.25, [3, 6]), (1, [0, 2]),
    ]  # fmt: skip
    assert [(s.low, s.high, s.rows.tolist()) for s in found.by_length] == [
        (0, 1, [0, 1]), (2, 2, [2, 7]), (4, 6, [3, 6]), (7, 10, [4, 5]),
    ]  # fmt: skip


def test_a_search_is_no_pattern():
    assert evaluation.containing(["C++ (x)", "cc", "好吃"], " c++ (").tolist() == [1, 0, 0]


def test_the_most_confused_classes_come_in_pairs():
    counts = np.diag([50, 9, 9, 9, 9, 60])
    counts[4, 1], counts[2, 3], counts[1, 2] = 7, 5, 1
    assert evaluation.most_confused(counts, 3) == [4, 1, 2]
    assert evaluation.most_confused(counts, 5) == [4, 1, 2, 3, 5]


@pytest.mark.parametrize("multi_label", [False, True])
def test_calibration_matches_scikit_learn(multi_label):
    random = np.random.default_rng(0)
    chances = random.dirichlet([1, 1], 500)
    targets = random.random((500, 2)) < chances if multi_label else random.integers(0, 2, 500)
    pairs = (targets, chances) if multi_label else (chances.argmax(1) == targets, chances.max(1))
    observed, claimed = calibration_curve(
        *(each.ravel() for each in pairs), n_bins=10, strategy="uniform"
    )
    bands = reliability.calibration(scored(chances, targets))
    assert [band.observed for band in bands] == pytest.approx(observed)
    assert [band.claimed for band in bands] == pytest.approx(claimed)


def test_the_calibration_error_and_the_trade_on_paper():
    error = reliability.calibration_error(reliability.calibration(FOUR))
    assert error == pytest.approx((0.625 + 0.875 + 0.25 + 0.0625) / 4)
    trade = reliability.trade(FOUR)
    assert trade.coverage[[0, 75, 76, 90, 99]].tolist() == [1, 0.75, 0.5, 0.25, 0]
    np.testing.assert_allclose(trade.accuracy[[0, 75, 76, 90, 99]], [0.5, 2 / 3, 0.5, 1, np.nan])
    assert reliability.is_unsure(FOUR.confidence, 0.75).tolist() == [1, 0, 0, 0]


def warning(decisions, targets):
    decisions, targets = np.array(decisions), np.array(targets)
    majority = metrics.majority_decisions(targets, len(targets), 2)
    own, baseline = (metrics.score(each, targets, 2) for each in (decisions, majority))
    return str(reliability.model_warning(decisions, ("no", "yes"), own, baseline))


def test_a_model_that_has_not_learnt_is_warned_of(classifier):
    assert "every dev text “yes”" in warning([1, 1, 1, 1], [0, 1, 1, 1])
    assert "is 75.0%, which does not beat the 75.0%" in warning([0, 0, 1, 1], [0, 1, 1, 1])
    marks = np.array([[1, 0], [1, 0], [0, 1]], bool)
    assert "the same labels" in warning(np.zeros_like(marks), marks)
    assert "Macro-F1 on the dev texts is 0.0%" in warning(~marks, marks)
    assert warning(marks, marks) == "None"
    assert reliability.run_warning(classifier.run) is None


def aligned(classes, labels, multi_label=False, same_as=None):
    model = replace(random_model(SMALL, len(classes), multi_label=multi_label), classes=classes)
    content = "text\tlabel\n" + "".join(f"some words {n}\t{x}\n" for n, x in enumerate(labels))
    dataset = new_labels.read_for(
        model.multi_label, Upload("new.tsv", content.encode()), ReadOptions()
    )
    targets, names = new_labels.align(model, dataset, same_as or {})
    return targets.tolist(), names


def test_a_new_file_may_lack_classes_and_bring_others():
    assert aligned(("差评", "Good", "so-so"), ["SO-SO", "spam", "good"]) == (
        [2, 3, 1],
        ("差评", "Good", "so-so", "spam"),
    )
    assert aligned(("neg", "pos"), "101", same_as={"0": "neg", "1": "pos"})[0] == [1, 0, 1]
    assert aligned(("0", "1"), "101", same_as={"1": "another model's"})[0] == [1, 0, 1]


def test_labels_are_lists_only_for_a_model_that_gives_several():
    assert aligned(("food", "food, drink"), ["food, drink", "food"])[0] == [1, 0]
    assert aligned(("a", "b", "c"), ["a;b", "c"], True)[0] == [[1, 1, 0], [0, 0, 1]]
    assert aligned(("b", "a"), ["a;z", "a"], True) == ([[0, 1, 1], [0, 1, 0]], ("b", "a", "z"))


def test_several_labels_for_a_model_of_one_are_refused():
    file = Upload("flags.csv", b"text,a,b\nsome words,1,1\nother words,0,1\nmore words,1,0\n")
    with pytest.raises(UserError, match="several labels or none"):
        new_labels.read_for(False, file, ReadOptions(label=("a", "b")))


def test_a_labelled_file_is_read_by_the_columns_learnt_from():
    rows = [
        f"why {n}?,because it was so very long ago {n},{'ab'[n % 2]},x{n % 3}" for n in range(9)
    ]
    file = Upload("new.csv", "\n".join(["question,answer,mood,label", *rows]).encode())
    for learnt, label in (("mood",), "mood"), (("gone",), "label"):
        found = new_labels.read_for(False, file, ReadOptions(), (("question",), learnt))
        assert (found.text_columns, found.label_columns) == (("question",), (label,))
