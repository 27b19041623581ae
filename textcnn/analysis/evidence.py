"""What a model learnt from: the texts nearest to one text, and each class's strongest phrases."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Progress
from textcnn.text.corpus import Corpus

if TYPE_CHECKING:
    from torch import Tensor

    from textcnn.analysis.ngrams import Ngram
    from textcnn.model.inference import Pooler
    from textcnn.model.trace import Trace

_TEXTS_PER_PART = 2**14
_PHRASES_PER_FILTER = 10


class NearText(NamedTuple):
    row: int
    similarity: float


class Phrase(NamedTuple):
    ngram: "Ngram"
    gain: float  # the phrase's logit as a text of its own, minus the baseline's


def nearest_texts(
    pooler: "Pooler",
    corpus: Corpus,
    rows: np.ndarray,
    trace: "Trace",
    count: int,
    progress: Progress | None = None,
) -> list[NearText]:
    """Of `rows`, those whose pooled features have the highest cosine with the trace's."""
    import torch
    import torch.nn.functional as F

    direction = F.normalize(torch.from_numpy(trace.pooled), dim=0)
    similarity = np.zeros(len(rows), np.float32)
    for first in range(0, len(rows), _TEXTS_PER_PART):
        if progress:
            progress(first / len(rows))

        def compare(at: np.ndarray, best: "Tensor", _windows: "Tensor", first: int = first) -> None:
            pooled = F.normalize(pooler.model.network.activate(best))
            similarity[first + at] = (pooled @ direction).numpy()

        pooler.visit(corpus.take(rows[first : first + _TEXTS_PER_PART]), compare)
    nearest = np.argsort(-similarity, kind="stable")[:count]
    return [NearText(int(rows[at]), float(similarity[at])) for at in nearest if similarity[at] > 0]


def shared_window(trace: "Trace", other: "Trace") -> range:
    """The tokens of `other` that won the filter whose rise adds most to the texts' likeness."""
    likeness = trace.pooled * np.maximum(other.pooled - other.baseline_pooled, 0)
    return other.window(int(likeness.argmax()))


def class_phrases(pooler: "Pooler", corpus: Corpus, count: int) -> list[list[Phrase]]:
    """Per class, the filters' top n-grams that raise its logit most, each standing alone.

    One strong word would fill the list, so a word is the strongest of only one phrase.
    """
    from textcnn.analysis.ngrams import top_ngrams

    by_filter = top_ngrams(pooler, corpus, _PHRASES_PER_FILTER)
    ngrams = list({ngram.words: ngram for each in by_filter for ngram in each}.values())
    words = list(dict.fromkeys(word for ngram in ngrams for word in ngram.words))
    texts = [(), *(ngram.words for ngram in ngrams), *((word,) for word in words)]
    logits = pooler.logits(Corpus.from_tokens(texts))
    phrase_gains, word_gains = np.split(logits[1:] - logits[0], [len(ngrams)])

    def strongest(label: int) -> list[Phrase]:
        gains = phrase_gains[:, label]
        alone = dict(zip(words, word_gains[:, label].tolist(), strict=True))
        by_word: dict[str, Phrase] = {}
        for at in np.argsort(-gains, kind="stable").tolist():
            if len(by_word) == count or gains[at] <= 0:
                break
            leader = max(ngrams[at].words, key=alone.__getitem__)
            by_word.setdefault(leader, Phrase(ngrams[at], float(gains[at])))
        return list(by_word.values())

    return [strongest(label) for label in range(len(pooler.model.classes))]
