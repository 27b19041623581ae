"""The n-grams that trigger each filter: of each text's strongest window, the best."""

from typing import NamedTuple

import numpy as np

from textcnn.model.fast.dense import Features
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.text.corpus import Corpus

_WINNER = np.dtype(
    [("feature", "i4"), ("score", "f4"), ("row", "i8"), ("window", "i4"), ("texts", "i8")]
)


class Ngram(NamedTuple):
    words: tuple[str, ...]  # fewer than the filter's width where the window hangs over an end
    activation: float  # after bias and activation function
    row: int  # a text of the corpus that has it
    start: int  # its first token there
    texts: int  # in how many texts it is the strongest window


def silence(model: Model) -> float:
    """The activation of every window that does not fire; minus infinity if they differ.

    ReLU says nothing of such a window, but tanh tells a near miss from a wide one.
    """
    below = model.activate([-2.0, -1.0, 0.0])
    return -np.inf if np.ptp(below) else float(below[0])


def top_ngrams(pooler: Pooler, corpus: Corpus, count: int = 10) -> list[list[Ngram]]:
    """Per filter, its strongest distinct n-grams; none for one that is always silent."""
    model = pooler.model
    bias = model.layers.bias.numpy()
    # What a window must score to be among the best so far.
    floor = np.nextafter(-bias, np.inf) if silence(model) > -np.inf else np.full_like(bias, -np.inf)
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
    activations = model.activate(kept["score"] + bias[kept["feature"]]).tolist()
    for (feature, _, row, window, texts), activation in zip(
        kept.tolist(), activations, strict=True
    ):
        first, seen = window - margins[feature], ngrams[feature]
        ids = corpus.ids[corpus.offsets[row] : corpus.offsets[row + 1]]
        words = tuple(
            corpus.words[i] for i in ids[max(first, 0) : first + widths[feature]].tolist()
        )
        if words in seen:
            seen[words] = seen[words]._replace(texts=seen[words].texts + texts)
        elif words and len(seen) < count:
            seen[words] = Ngram(words, activation, row, max(first, 0), texts)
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
