"""The n-grams that trigger each filter: those that won its max-pool with the highest activation."""

from typing import NamedTuple

import numpy as np

from textcnn.model.fast.dense import Features
from textcnn.model.inference import Pooler
from textcnn.text.corpus import Corpus

_WINNER = np.dtype(
    [("feature", "i4"), ("score", "f4"), ("row", "i8"), ("window", "i4"), ("texts", "i8")]
)


class Ngram(NamedTuple):
    words: tuple[str, ...]  # fewer than the filter's width where the window hangs over an end
    activation: float  # after bias and ReLU; always above zero
    row: int  # a text of the corpus that has it
    start: int  # its first token there
    texts: int  # in how many texts it won


def top_ngrams(pooler: Pooler, corpus: Corpus, count: int = 10) -> list[list[Ngram]]:
    """Per filter, its strongest distinct n-grams; none for a filter that never fires."""
    model = pooler.model
    bias = model.layers.bias.numpy()
    floor = np.nextafter(-bias, np.inf)  # what a window must score to be among the best so far
    kept = np.zeros(0, _WINNER)

    def consider(rows: np.ndarray, features: Features) -> None:
        nonlocal kept
        scores, windows = features.scores.numpy(), features.winners
        text, feature = np.divmod(np.flatnonzero(scores >= floor), len(floor))
        found = [feature, scores[text, feature], rows[text], windows.numpy()[text, feature]]
        new = np.rec.fromarrays([*found, np.ones_like(text)], dtype=_WINNER)
        if len(new):
            # Twice as many, in case rounding gave one n-gram two scores.
            kept = _strongest(np.concatenate([kept, new]), 2 * count, floor)

    pooler.visit(corpus, consider)

    widths, margins = model.filter_widths.tolist(), model.filter_margins.tolist()
    ngrams: list[dict[tuple[object, ...], Ngram]] = [{} for _ in bias]
    for feature, score, row, window, texts in kept.tolist():
        first, seen = window - margins[feature], ngrams[feature]
        ids = corpus.ids[corpus.offsets[row] : corpus.offsets[row + 1]]
        words = tuple(
            corpus.words[i] for i in ids[max(first, 0) : first + widths[feature]].tolist()
        )
        if words in seen:
            seen[words] = seen[words]._replace(texts=seen[words].texts + texts)
        elif words and len(seen) < count:
            seen[words] = Ngram(words, score + float(bias[feature]), row, max(first, 0), texts)
    return [list(seen.values()) for seen in ngrams]


def _strongest(winners: np.ndarray, count: int, floor: np.ndarray) -> np.ndarray:
    """Each filter's `count` highest scores, raising `floor`. Equal scores are the same n-gram."""
    order = np.lexsort((-winners["score"], winners["feature"]))
    feature, score = winners["feature"][order], winners["score"][order]
    firsts = np.flatnonzero(np.r_[True, (feature[1:] != feature[:-1]) | (score[1:] != score[:-1])])
    texts = np.add.reduceat(winners["texts"][order], firsts)
    rank = np.arange(len(firsts)) - np.searchsorted(feature[firsts], feature[firsts])
    last = firsts[rank == count - 1]
    floor[feature[last]] = score[last]
    strongest = winners[order[firsts[rank < count]]]
    strongest["texts"] = texts[rank < count]
    return strongest
