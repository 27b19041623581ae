from dataclasses import replace

import numpy as np
import pytest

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


def test_punctuation_is_not_counted_as_a_word(classifier):
    assert playground.known_words(classifier.trace("really, good zzz!")) == (2, 3)


def test_each_phrase_is_shown_once_with_its_strongest_filter(classifier):
    trace = classifier.trace("wba really good wce quite bad")
    shares = abs(trace.filter_shares[:, 1])
    shown = playground.telling_filters(trace, 1)
    assert shown[0][0] == shares.argmax()
    assert len({trace.window(feature) for feature, _ in shown}) == playground.FILTERS_SHOWN
    for feature, more in shown:
        alike = [at for at in np.flatnonzero(shares) if trace.window(at) == trace.window(feature)]
        assert (shares[feature], more) == (shares[alike].max(), len(alike) - 1)
