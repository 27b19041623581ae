"""A logit as a sum over phrases: what all the filters that pooled the same words add up to."""

from typing import NamedTuple

import numpy as np

from textcnn.model.trace import Trace


class PhraseShare(NamedTuple):
    tokens: range  # where it first stands
    share: float
    filters: list[tuple[int, float]]  # each with its part of the share, the largest first


class PhraseSum(NamedTuple):
    """The phrases' shares + the rest = the logit."""

    phrases: list[PhraseShare]
    others: int  # how many more phrases are in the rest, beside the output bias
    rest: float


def phrase_sum(trace: Trace, target: int, count: int) -> PhraseSum:
    """The `count` phrases with the largest shares, for or against.

    Max-pooling gives a filter's whole share to one window, and mean-pooling a part to each.
    Windows with no known word are not phrases, and count towards the rest.
    """
    output = trace.model.layers.output[target].numpy()
    words, known = tuple(token.word for token in trace.tokens), trace.known.tolist()
    parts = [bank.weights * bank.maps * output[bank.features, None] for bank in trace.banks]
    totals: dict[tuple[str, ...], float] = {}
    places: dict[tuple[str, ...], list[tuple[int, int, int]]] = {}  # start, bank and window
    for number, (bank, part) in enumerate(zip(trace.banks, parts, strict=True)):
        sums = part.sum(0).tolist()
        for window in np.flatnonzero(part.any(0)).tolist():
            start, end = max(window - bank.margin, 0), window - bank.margin + bank.width
            if any(known[start:end]):
                phrase = words[start:end]
                totals[phrase] = totals.get(phrase, 0) + sums[window]
                places.setdefault(phrase, []).append((start, number, window))

    def opened(phrase: tuple[str, ...]) -> PhraseShare:
        shares = np.zeros(len(output))
        for _start, number, window in places[phrase]:
            shares[trace.banks[number].features] += parts[number][:, window]
        ranked = np.argsort(-np.abs(shares), kind="stable")[: np.count_nonzero(shares)].tolist()
        start = min(places[phrase])[0]
        filters = [(feature, float(shares[feature])) for feature in ranked]
        return PhraseShare(range(start, start + len(phrase)), totals[phrase], filters)

    named = list(map(opened, sorted(totals, key=lambda phrase: -abs(totals[phrase]))[:count]))
    rest = float(trace.logits[target]) - sum(each.share for each in named)
    return PhraseSum(named, len(totals) - len(named), rest)
