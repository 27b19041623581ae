"""Small edits to a text, and what they change filter by filter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Target

if TYPE_CHECKING:
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

# Rare words keep much of their random start, so they are near a word by chance.
_COMMONEST = 5000


class FilterChange(NamedTuple):
    feature: int
    before: float  # its share of the target's score
    after: float


def replaced(trace: "Trace", position: int, word: str) -> str:
    """The text with one token swapped for `word`, or deleted if that is empty."""
    token = trace.tokens[position]
    before, after = trace.text[: token.start], trace.text[token.end :]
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

    space = WordSpace(model, model.network.vectors.detach().numpy())
    return [neighbour.word for neighbour in space.neighbours(word, count, among=_COMMONEST)]


def filter_changes(first: "Trace", second: "Trace", target: Target) -> Sequence[FilterChange]:
    """The filters whose share differs, largest change first. They add up to the score's change."""
    before, after = target.score(first.filter_shares), target.score(second.filter_shares)
    sizes = np.abs(after - before)
    changed = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1e-6)].tolist()
    return [FilterChange(at, float(before[at]), float(after[at])) for at in changed]
