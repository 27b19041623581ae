import re

import pytest
import torch

from tests.anatomy.traces import trace_of
from tests.networks import random_model, readable_logits
from textcnn.analysis.attributions import Target
from textcnn.charts.explain.methods import answer
from textcnn.charts.explain.what_if import Edit, comparison
from textcnn.config import configure


def test_an_edit_shows_the_change_in_probability_and_the_new_answer():
    model = random_model(configure(widths=(1, 2), filters=6, dim=16), classes=77)
    swaps = ["", *"defg"]
    texts = ["ab", *(f"a{word}" for word in swaps)]
    logits = readable_logits(model, texts).detach()
    chances, label = torch.softmax(logits, 1), int(logits[0].argmax())
    edits = [Edit(word, trace_of(model, text)) for word, text in zip(swaps, texts[1:], strict=True)]
    first = trace_of(model, "ab")
    html = comparison(first, first, Target(label), 1, edits)

    buttons = re.findall("<button.*?</button>", html)
    changes = [float(re.search("([+−][0-9.]+) points", b)[1].replace("−", "-")) for b in buttons]
    measured = 100 * (chances[1:, label] - chances[0, label])
    assert changes == pytest.approx(measured.tolist(), abs=0.051)
    answers = logits[1:].argmax(1).tolist()
    assert set(answers) != {label}
    for button, new in zip(buttons, answers, strict=True):
        assert f">class {new}<" in button
        assert ("turns" in button) == (new != label)


def test_a_text_of_unknown_words_gets_no_answer(classifier):
    assert "Cannot tell" in answer(classifier.trace("zzqx vvkp"))
    assert "positive" in answer(classifier.trace("really good"))


def test_a_logit_is_the_lead_over_the_average_class(classifier):
    assert classifier.trace("really good").logits.mean() == pytest.approx(0, abs=1e-5)
