import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from tests.anatomy.traces import traced
from tests.networks import PAIRS, readable_logits
from textcnn.analysis.phrases import phrase_sum
from textcnn.charts.playground import answer as playground


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("really good", None),
        ("zzz yyy!", "No evidence"),
        ("zzz yyy xxx really good", "Weak evidence: the model does not know most"),
    ],
)
def test_unknown_words_weaken_the_evidence(classifier, text, said):
    doubt = playground.doubt(classifier.trace(text))
    assert doubt is None if said is None else doubt.startswith(said)


def test_a_close_call_is_weak_evidence(classifier):
    even = replace(classifier.trace("really good"), logits=np.log([0.45, 0.55]))
    assert playground.doubt(even) == "Weak evidence: this is a close call."


def test_the_runs_unsure_threshold_is_heeded(classifier):
    likely = replace(classifier.trace("really good"), logits=np.log([0.25, 0.75]))
    assert playground.doubt(likely, 0.8).startswith("Unsure: below the 80%")
    assert "Unsure" not in (playground.doubt(likely, 0.7) or "")


def test_a_phrase_has_the_shares_of_all_filters_that_chose_it():
    trace = traced("ab?cdab")
    chosen = defaultdict(dict)
    for feature, share in enumerate(trace.filter_shares[:, 1]):
        phrase = trace.text[slice(*trace.span(trace.window(feature)))]
        if share and phrase.strip("?"):
            chosen[phrase][feature] = share
    ranked = sorted(chosen, key=lambda phrase: -abs(sum(chosen[phrase].values())))

    parts = phrase_sum(trace, 1, 3)
    assert [trace.text[slice(*trace.span(each.tokens))] for each in parts.phrases] == ranked[:3]
    for each, phrase in zip(parts.phrases, ranked, strict=False):
        assert dict(each.filters) == pytest.approx(chosen[phrase], abs=1e-6)
    assert max(len(each.filters) for each in parts.phrases) > 1
    assert parts.others == len(ranked) - 3


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
def test_all_phrases_leave_only_the_bias_and_the_cards_add_up(pooling, activation):
    trace = traced("abcab", pooling=pooling, activation=activation)
    every = phrase_sum(trace, 2, 100)
    assert every.rest == pytest.approx(trace.model.layers.output_bias[2].item(), abs=1e-5)
    by_filter = np.zeros(len(trace.pooled))
    for phrase in every.phrases:
        features, shares = zip(*phrase.filters, strict=True)
        by_filter[list(features)] += shares
        assert sum(shares) == pytest.approx(phrase.share, abs=1e-5)
    assert by_filter == pytest.approx(trace.filter_shares[:, 2], abs=1e-5)

    html = playground.answer(trace, 2)
    shown = [float(each.replace("−", "-")) for each in re.findall('"share">(.*?)<', html)]
    assert len(shown) == 6
    assert sum(shown) == pytest.approx(
        readable_logits(trace.model, ["abcab"])[0, 2].item(), abs=0.03
    )
    assert ("All windows count" in html) == (pooling == "mean")
