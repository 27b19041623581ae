"""Which unlabelled texts are most worth labelling: those in doubt, and unlike each other.

A text is worth its rank in the model's doubt, times the mean worth of its words. A word is worth
most when many other unlabelled texts have it, and few labelled or chosen texts do.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from textcnn import metrics
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import copy_groups
from textcnn.model.inference import Pooler
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Tokenizer

ROUND = 100  # so many are chosen at once; a retrained model then has other doubts
MOST_CANDIDATES = 20_000


class Suggestions(NamedTuple):
    """The most useful first."""

    rows: np.ndarray  # of the unlabelled ones
    decisions: np.ndarray
    probabilities: np.ndarray  # [row, class]


def candidates(dataset: Dataset) -> np.ndarray:
    """No copy of another text: of a dev or test text, it would bring the answer into training."""
    first = copy_groups(dataset.texts + dataset.unlabelled.texts)[len(dataset) :]
    rows = np.flatnonzero(first == len(dataset) + np.arange(len(first)))
    return np.sort(np.random.RandomState(0).permutation(rows)[:MOST_CANDIDATES])


def suggest(pooler: Pooler, tokenizer: Tokenizer, dataset: Dataset) -> Suggestions:
    rows, model = candidates(dataset), pooler.model
    texts = [dataset.unlabelled.texts[row] for row in rows.tolist()]
    learnt = [dataset.texts[row] for row in dataset.rows(Split.TRAIN)[:MOST_CANDIDATES].tolist()]
    corpus = tokenizer.corpus(texts + learnt)
    logits = pooler.logits(corpus.take(np.arange(len(rows))))
    has = _word_sets(corpus)
    seen = np.asarray(has[len(rows) :].sum(0)).ravel()
    chosen = _most_useful(has[: len(rows)], seen, doubt(logits, model.thresholds))
    logits = logits[chosen]
    chances = metrics.probabilities(logits, model.multi_label)
    return Suggestions(rows[chosen], metrics.decide(logits, model.thresholds), chances)


def doubt(logits: np.ndarray, thresholds: np.ndarray | None) -> np.ndarray:
    """[text]: 1 where the two best answers tie, or a label is at its threshold; near 0 if sure."""
    if thresholds is None:
        second, best = np.sort(logits, axis=1)[:, -2:].T
        return np.exp(second - best)
    return np.exp(-np.abs(logits - thresholds).min(1))


def _word_sets(corpus: Corpus) -> sparse.csr_array:
    """[text, word]: 1 where the text has the word."""
    counts = np.ones(len(corpus.ids)), corpus.ids, corpus.offsets
    has = sparse.csr_array(counts, shape=(len(corpus), len(corpus.words)), copy=True)
    has.sum_duplicates()
    return has.sign()


def _most_useful(has: sparse.csr_array, seen: np.ndarray, doubts: np.ndarray) -> list[int]:
    """Greedily. `seen` is how many labelled texts have each word. Dev scores chose the powers."""
    commonness = np.maximum(has.sum(0) - 1, 0.01)
    weights = np.sort(doubts).searchsorted(doubts, "right") ** 2 / np.maximum(has.sum(1), 1)
    chosen: list[int] = []
    for _ in range(min(ROUND, len(doubts))):
        gains = weights * (has @ (commonness / (1 + seen) ** 1.5))
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        seen = seen + has[[best]].toarray()[0]
    return chosen
