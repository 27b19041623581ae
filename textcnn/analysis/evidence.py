"""What a model learnt from: the texts nearest to one text, and each class's strongest phrases."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Report
from textcnn.text.corpus import Corpus

if TYPE_CHECKING:
    from textcnn.model.fast.dense import Features
    from textcnn.model.inference import Pooler
    from textcnn.model.trace import Trace

_TEXTS_PER_PART = 2**14
_LOGITS_PER_PART, _MOST_STARTS_PER_PART = 2**22, 2**16
_TIE = 1e-5  # per token, so that the shorter of two equally strong phrases wins


class NearText(NamedTuple):
    row: int
    similarity: float


class Phrase(NamedTuple):
    row: int  # a text that has it
    tokens: range  # its place there
    gain: float  # the phrase's logit as a text of its own, minus the baseline's


def nearest_texts(
    pooler: "Pooler",
    corpus: Corpus,
    rows: np.ndarray,
    trace: "Trace",
    count: int,
    progress: Report | None = None,
) -> list[NearText]:
    """Of `rows`, those whose pooled features have the highest cosine with the trace's."""
    import torch
    import torch.nn.functional as F

    direction = F.normalize(torch.from_numpy(trace.pooled), dim=0)
    similarity = np.zeros(len(rows), np.float32)
    for first in range(0, len(rows), _TEXTS_PER_PART):
        if progress:
            progress(first / len(rows))

        def compare(at: np.ndarray, found: "Features", first: int = first) -> None:
            pooled = F.normalize(found.pooled)
            similarity[first + at] = (pooled @ direction).numpy()

        pooler.visit(corpus.take(rows[first : first + _TEXTS_PER_PART]), compare)
    nearest = np.argsort(-similarity, kind="stable")[:count]
    return [NearText(int(rows[at]), float(similarity[at])) for at in nearest if similarity[at] > 0]


def shared_window(trace: "Trace", other: "Trace") -> range:
    """The tokens of `other` that most excite the filter which adds most to the texts' likeness."""
    likeness = trace.pooled * (other.pooled - other.baseline_pooled)
    return other.window(int(likeness.argmax()))


def class_phrases(
    pooler: "Pooler", corpus: Corpus, count: int, progress: Report | None = None
) -> list[list[Phrase]]:
    """Per class, the phrases that raise its logit most, each standing alone.

    Every run of tokens up to the widest filter's length is tried. One strong word would fill the
    list, so of the phrases that have the same strongest word, only the best is kept.
    """
    classes, longest = len(pooler.model.classes), int(pooler.model.filter_widths.max())
    baseline = pooler.logits(Corpus.from_tokens([()]))

    def gains_of(ids: np.ndarray) -> np.ndarray:
        """[phrase, token] -> [class, phrase]"""
        offsets = np.arange(len(ids) + 1) * ids.shape[1]
        return (pooler.logits(Corpus(corpus.words, ids.ravel(), offsets)) - baseline).T

    rankings = [_Ranking(count) for _ in range(classes)]
    step = min(_LOGITS_PER_PART // classes, _MOST_STARTS_PER_PART)
    for first in range(0, len(corpus.ids), step):
        if progress:
            progress(first / len(corpus.ids))
        words = np.unique(corpus.ids[first : first + step + longest])
        alone = gains_of(words[:, None])
        for places in _distinct_phrases(corpus, first, step, longest):
            ids = corpus.ids[places]
            for ranking, gains, word_gains in zip(rankings, gains_of(ids), alone, strict=True):
                rivals = np.flatnonzero(gains > ranking.floor)
                leading = word_gains[np.searchsorted(words, ids[rivals])].argmax(1)
                ranking.offer(ids[rivals, leading], places[rivals], gains[rivals])
    return [ranking.phrases(corpus) for ranking in rankings]


def _distinct_phrases(corpus: Corpus, first: int, count: int, longest: int) -> Iterator[np.ndarray]:
    """Length by length, [phrase, token]: where in `corpus.ids` each is, of `count` starts."""
    starts = np.arange(first, min(first + count, len(corpus.ids)))
    ends = corpus.offsets[np.searchsorted(corpus.offsets, starts, side="right")]
    numbers = np.zeros(len(starts), np.int64)  # equal for equal phrases
    for size in range(1, longest + 1):
        if not (fits := starts + size <= ends).any():
            return
        starts, ends = starts[fits], ends[fits]
        longer = numbers[fits] * len(corpus.words) + corpus.ids[starts + size - 1]
        _, firsts, numbers = np.unique(longer, return_index=True, return_inverse=True)
        yield starts[firsts, None] + np.arange(size)


class _Ranking:
    """The best phrases so far, one for each leading word."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._best = np.zeros(
            0, [("leader", "i8"), ("start", "i8"), ("size", "i8"), ("gain", "f4")]
        )

    @property
    def floor(self) -> float:
        """A phrase with no more gain than this cannot enter."""
        return float(self._merits(self._best)[-1]) if len(self._best) == self._count else _TIE

    def offer(self, leaders: np.ndarray, places: np.ndarray, gains: np.ndarray) -> None:
        sizes = np.full(len(places), places.shape[1])
        new = np.rec.fromarrays([leaders, places[:, 0], sizes, gains], dtype=self._best.dtype)
        both = np.concatenate([self._best, new])
        both = both[np.argsort(-self._merits(both), kind="stable")]
        _, firsts = np.unique(both["leader"], return_index=True)
        self._best = both[np.sort(firsts)[: self._count]]

    def phrases(self, corpus: Corpus) -> list[Phrase]:
        rows = np.searchsorted(corpus.offsets, self._best["start"], side="right") - 1
        firsts = self._best["start"] - corpus.offsets[rows]
        return [
            Phrase(int(row), range(first, first + each["size"]), float(each["gain"]))
            for row, first, each in zip(rows, firsts, self._best, strict=True)
        ]

    @staticmethod
    def _merits(phrases: np.ndarray) -> np.ndarray:
        return phrases["gain"] - _TIE * phrases["size"]
