from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from tests.networks import random_model
from textcnn.analysis import answers
from textcnn.config import configure
from textcnn.data.options import Upload
from textcnn.data.reading import read_texts
from textcnn.model.inference import Pooler
from textcnn.model.model import Lexicon
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Tokenizer


def key_phrase(traced):
    """From the Trace: the winning window whose filters add most to the likeliest label."""
    target = traced.logits.argmax()
    weights = traced.model.layers.output.numpy()[target]
    shares = (traced.pooled - traced.baseline_pooled) * weights
    windows = [traced.window(feature) for feature in range(len(shares))]
    totals = {
        w: shares[[set(v) <= set(w) for v in windows]].sum() for w in sorted(windows, key=len)
    }
    window, total = max(totals.items(), key=lambda item: round(float(item[1]), 5))
    if total <= 0 or not window or (traced.model.multi_label and traced.logits[target] <= 0):
        return ""
    return traced.text[traced.tokens[window[0]].start : traced.tokens[window[-1]].end]


@pytest.mark.parametrize(
    ("settings", "multi_label", "letters", "joint"),
    [
        ({}, False, "ABCDEFGZ", " "),
        ({"padding": "valid", "widths": (2, 4), "mode": "multichannel"}, True, "abcdefgz", " "),
        ({"unit": "characters"}, False, "很好吃不难送快龘", ""),
    ],
)
def test_the_key_phrase_is_the_traces_strongest_window(
    settings, multi_label, letters, joint, monkeypatch
):
    monkeypatch.setattr(answers, "_TEXTS_PER_STEP", 25)
    config, random = configure(dim=4, filters=6, **settings), np.random.default_rng(0)
    model = random_model(config, multi_label=multi_label)
    model, tokenizer = replace(model, lexicon=Lexicon(list(letters[:7].lower()))), Tokenizer(config)
    texts = [joint.join(random.permutation(list(letters))[: n % 9]) for n in range(60)]
    found = answers.answer(Pooler(model), tokenizer, texts)
    expected = [key_phrase(trace(model, text, tokenizer.tokens(text))) for text in texts]
    assert found.phrases == expected
    assert len(set(expected)) > 5


def test_an_edited_network_still_answers_but_has_no_key_phrase():
    config = configure(dim=4, filters=6)
    model = replace(random_model(config), lexicon=Lexicon(list("abcdefg")))
    model.network.output.register_forward_hook(lambda layer, given, logits: -logits)
    pooler, tokenizer, texts = Pooler(model), Tokenizer(config), ["a b c", "g f", "d"]
    found = answers.answer(pooler, tokenizer, texts)
    assert (found.decisions == pooler.logits(tokenizer.corpus(texts)).argmax(1)).all()
    assert found.phrases == ["", "", ""]


def test_every_row_comes_back_in_order_with_its_columns(classifier):
    content = "id,text,note\n007,wba Really GOOD wca,x\n8,,y\n9,zzz yyy,\n10,quite bad wde,z\n"
    file = read_texts(Upload("new.csv", content.encode()))
    found = answers.answer(classifier.pooler, classifier.tokenizer, file.texts)
    sheet = answers.answer_sheet(file.columns, found, every_class=True).to_pydict()
    assert list(sheet) == [
        "id", "text", "note", "predicted label", "probability", "key phrase", "note 2",
        "P(negative)", "P(positive)",
    ]  # fmt: skip
    assert sheet["id"] == ["007", "8", "9", "10"]
    assert sheet["note 2"] == ["", "empty text", "no known word", ""]
    assert "Really GOOD" in sheet["key phrase"][0]
    for at, (_, labels, chances) in enumerate(classifier.predict(file.texts)):
        assert [sheet["predicted label"][at]] == (labels or [None])
        expected = pytest.approx(max(chances.values()), abs=1e-4) if labels else None
        assert sheet["probability"][at] == expected
    assert found.counts().sum() == 3


def test_several_labels_are_listed_likeliest_first_and_doubt_is_marked():
    chances = np.array([[0.6, 0.9], [0.1, 0.1], [0.9, 0.9]], np.float32)
    empty = np.array([False, False, True])
    found = answers.Answers(("a", "b"), chances > 0.5, chances, ["x", "", ""], empty, empty)
    sheet = answers.answer_sheet(pa.table({"n": [1, 2, 3]}), found, unsure_below=0.6).to_pydict()
    assert sheet["predicted label"] == ["b; a", "", ""]
    assert sheet["probability"] == ["0.9; 0.6", "", ""]
    assert sheet["note"] == ["unsure", "no label", "empty text"]
