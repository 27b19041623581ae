"""Small edits to a text, and what they change filter by filter."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Target
from textcnn.text.tokenizer import Token

if TYPE_CHECKING:
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

# Rare words keep much of their random start, so they are near a word by chance.
_COMMONEST = 5000
_ENDING = re.compile("n't|'[a-z]+", re.IGNORECASE)


class FilterChange(NamedTuple):
    feature: int
    before: float  # its share of the target's score
    after: float


class Words(NamedTuple):
    """A text's words as a person counts them: "can't" is two tokens, but one word."""

    tokens: list[Token]  # each with its whole span, and the form of its weightiest token
    shares: np.ndarray  # [word], of the target's score
    known: np.ndarray  # bool [word]


def whole_words(trace: "Trace", target: Target) -> Words:
    tokens, shares = trace.tokens, target.score(trace.word_shares)

    def continues(token: Token, before: Token) -> bool:
        attached = token.start == before.end and bool(_ENDING.fullmatch(token.word))
        return attached or token.start < before.end

    firsts = [at for at, each in enumerate(tokens) if not at or not continues(each, tokens[at - 1])]
    sizes = np.abs(shares).tolist()
    words = [
        Token(
            tokens[max(range(first, end), key=sizes.__getitem__)].word,
            tokens[first].start,
            tokens[end - 1].end,
        )
        for first, end in pairwise([*firsts, len(tokens)])
    ]
    places = np.array(firsts, np.intp)
    return Words(
        words, np.add.reduceat(shares, places), np.logical_or.reduceat(trace.known, places)
    )


def replaced(original: str, token: Token, word: str) -> str:
    """The text with one token swapped for `word`, or deleted if that is empty."""
    before, after = original[: token.start], original[token.end :]
    if not word and not after[:1].isalnum():
        before = before.rstrip(" ")
    if not word and not before:
        after = after.lstrip(" ")
    # "good,bad" must not become the one word "goodbad".
    parts = [part for part in (before, word, after) if part]
    text = "".join(parts[:1])
    for part in parts[1:]:
        edge = text[-1] + part[0]
        text += " " + part if edge.isascii() and edge.isalnum() else part
    return text


def swaps(model: "Model", word: str, count: int) -> list[str]:
    """The common training words whose vectors are nearest to this word's."""
    from textcnn.analysis.words import WordSpace

    space = WordSpace(model, model.vectors.numpy())
    nearest = (each.word for each in space.neighbours(word, 3 * count, among=_COMMONEST))
    return [each for each in nearest if each[0].isalnum() and not _ENDING.fullmatch(each)][:count]


def filter_changes(first: "Trace", second: "Trace", target: Target) -> Sequence[FilterChange]:
    """The filters whose share differs, largest change first. They add up to the score's change."""
    before, after = target.score(first.filter_shares), target.score(second.filter_shares)
    sizes = np.abs(after - before)
    changed = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1e-6)].tolist()
    return [FilterChange(at, float(before[at]), float(after[at])) for at in changed]
