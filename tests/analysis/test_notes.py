from dataclasses import replace
from itertools import product

import pyarrow as pa
import pytest

from tests.networks import random_model
from textcnn.analysis import answers, notes, predictions
from textcnn.config import configure
from textcnn.model.inference import Pooler
from textcnn.model.model import Lexicon
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Tokenizer

PIECES = ["", "a", "b", "zz", "!", "?"]
TEXTS = [" ".join(pieces) for pieces in product(PIECES, repeat=3)]


def notes_everywhere(texts, multi_label=False, unsure=0):
    """From Python, in Evaluate's sheet, and for one sentence on a page."""
    config = configure(dim=4, filters=6)
    model, tokenizer = random_model(config, multi_label=multi_label), Tokenizer(config)
    model = replace(model, lexicon=Lexicon(list("abcdef!")))
    pooler = Pooler(model)
    predicted = predictions.predict(pooler, texts, tokenizer.corpus(texts), unsure)
    found = answers.answer(pooler, tokenizer, texts)
    sheet = answers.answer_sheet(pa.table({"text": texts}), found, unsure)
    traces = [trace(model, text, tokenizer.tokens(text)) for text in texts]
    return (
        [each.note for each in predicted],
        [note or None for note in sheet["note"].to_pylist()],
        [notes.note_text(notes.note_number(each, unsure)) for each in traces],
    )


def test_known_punctuation_is_no_evidence_beside_unknown_words():
    expected = {
        "zz a": None, "!": None, " ": "empty text", "zz": "no known word",
        "zz !": "no known word", "! zz": "no known word", "?": "no known word",
    }  # fmt: skip
    assert notes_everywhere(list(expected)) == (list(expected.values()),) * 3


@pytest.mark.parametrize("multi_label", [False, True])
def test_every_place_gives_a_text_the_same_note(multi_label):
    in_python, in_sheet, on_page = notes_everywhere(TEXTS, multi_label, unsure=0.9)
    assert in_python == in_sheet == on_page
    assert {"empty text", "no known word", "unsure"} <= set(in_python)
