"""Which words get a vector of their own."""

import numpy as np

from textcnn.text.corpus import Corpus

_TOKENS_PER_SLAB = 1 << 22


def word_counts(corpus: Corpus) -> np.ndarray:
    """How often each of `corpus.words` occurs."""
    counts = np.zeros(len(corpus.words), np.int64)
    for first in range(0, len(corpus.ids), _TOKENS_PER_SLAB):  # bincount copies its input to int64
        counts += np.bincount(corpus.ids[first : first + _TOKENS_PER_SLAB], minlength=len(counts))
    return counts


def commonest_words(corpus: Corpus, most: int) -> list[str]:
    """The words that occur, commonest first.

    Ties go by spelling, so texts that were left out of the corpus cannot change the order.
    """
    counts = word_counts(corpus)
    present = np.array(sorted(np.flatnonzero(counts).tolist(), key=corpus.words.__getitem__), int)
    order = present[np.argsort(-counts[present], kind="stable")]
    return [corpus.words[each] for each in order[:most].tolist()]
