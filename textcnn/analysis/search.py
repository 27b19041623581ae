"""Which filters detect a phrase."""

from typing import NamedTuple

import numpy as np

from textcnn.analysis.filters import Survey, output_weights
from textcnn.model.trace import Trace, trace
from textcnn.text.tokenizer import Token


class Matches(NamedTuple):
    phrase: Trace
    label: int  # the class that it raises most
    shares: np.ndarray  # [feature], of that rise; 0 for a filter that the phrase does not stir
    windows: list[range]  # per feature, the phrase's tokens in its strongest window


def search(survey: Survey, phrase: Trace) -> Matches:
    """How far the phrase lifts each filter above its usual activation, times its output weight.

    Many filters are at their own best on one telling phrase. Its detector is the one that counts.
    """
    # With padding on both sides the phrase can stand in any slots, as it can inside a text.
    model, edge = survey.model, [Token("", 0, 0)] * (max(survey.model.widths) - 1)
    padded = trace(model, phrase.text, [*edge, *phrase.tokens, *edge])
    windows = [
        range(max(found.start - len(edge), 0), min(found.stop - len(edge), len(phrase.tokens)))
        for found in map(padded.window, range(len(survey.weights)))
    ]
    lifts = model.activate(padded.scores + model.layers.bias.numpy()) - survey.usual
    sees = np.array([phrase.known[window].any() for window in windows])
    shares = (
        np.maximum(lifts, 0) * (sees & ~survey.dead) * output_weights(model)
    )  # [class, feature]
    label = int(shares.sum(1).argmax())
    return Matches(phrase, label, shares[label], windows)
