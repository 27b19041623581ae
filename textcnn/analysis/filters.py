"""What every filter does over many texts: its class, importance, firing rate and near-duplicates.

The terms follow Jacovi, Sar Shalom and Goldberg, "Understanding Convolutional Neural Networks for
Text Classification", 2018. A filter fires on a window whose score, with the bias, is above zero.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from textcnn import metrics
from textcnn.analysis.ngrams import Ngram, top_ngrams
from textcnn.model.fast.dense import Features
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.text.corpus import Corpus

# A larger corpus is sampled, so that memory and waiting stay bounded.
MOST_ACTIVATIONS, MOST_TOKENS = 2**22, 2**20
DUPLICATE_CORRELATION = 0.9
_FILTERS_PER_BLOCK, _NO_SPREAD = 512, 1e-6


class Pooled(NamedTuple):
    """Some texts of a corpus after pooling."""

    rows: np.ndarray  # [text], positions in the corpus
    activations: np.ndarray  # [text, feature], what the output layer gets
    scores: np.ndarray  # [text, feature], of the strongest window, with the bias
    windows: np.ndarray  # [text, feature], that window's number


def sample_rows(corpus: Corpus, most: int, most_tokens: float = np.inf) -> np.ndarray:
    """Every row if the corpus is small enough, else the same random ones each time. In order."""
    rows = np.random.default_rng(0).permutation(len(corpus))[:most]
    fitting = np.searchsorted(corpus.lengths[rows].cumsum(), most_tokens, side="right")
    return np.sort(rows[: max(int(fitting), 1)])


def pool(pooler: Pooler, corpus: Corpus, rows: np.ndarray | None = None) -> Pooled:
    """Without `rows`, as many texts as the limits allow."""
    bias = pooler.model.layers.bias.numpy()
    if rows is None:
        rows = sample_rows(corpus, MOST_ACTIVATIONS // len(bias), MOST_TOKENS)
    pooled = Pooled(rows, *(np.empty((len(rows), len(bias)), kind) for kind in ("f4", "f4", "i4")))

    def keep(at: np.ndarray, found: Features) -> None:
        pooled.activations[at] = found.pooled.numpy()
        pooled.scores[at] = found.scores.numpy() + bias
        pooled.windows[at] = found.winners.numpy()

    if len(rows):
        pooler.visit(corpus.take(rows), keep)
    return pooled


def output_weights(model: Model) -> np.ndarray:
    """[class, feature]"""
    return model.layers.output.numpy()


def switched_off(model: Model) -> np.ndarray:
    """bool [feature]: the filters with no output weights, which speak for no class."""
    return np.count_nonzero(output_weights(model), axis=0) == 0


def output_logits(model: Model, activations: np.ndarray) -> np.ndarray:
    """[..., feature] -> [..., class]"""
    return model.classify(torch.from_numpy(activations)).numpy()


class Survey:
    """All filters on one corpus, usually the training texts. Arrays are [feature] unless noted."""

    def __init__(self, pooler: Pooler, corpus: Corpus) -> None:
        self.pooler, self.model, self.corpus = pooler, pooler.model, corpus
        self.rows, self.activations, self.scores, self.windows = pool(pooler, corpus)

    @cached_property
    def ngrams(self) -> list[list[Ngram]]:
        """Each filter's top n-grams, from the whole corpus even where the rest is from a sample."""
        return top_ngrams(self.pooler, self.corpus)

    def occurrences(self, phrase: Sequence[int]) -> int:
        """How often these words of the corpus follow each other in the surveyed texts."""
        ids, by_word, starts = self._word_places
        rarest = min(phrase, key=lambda word: starts[word + 1] - starts[word])
        at = by_word[starts[rarest] : starts[rarest + 1]] - phrase.index(rarest)
        for step, word in enumerate(phrase if len(phrase) > 1 else ()):
            at = at[ids.take(at + step, mode="clip") == word]
        return len(at)

    @cached_property
    def _word_places(self) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The surveyed texts end to end, their places sorted by word, and each word's first."""
        ids = self.corpus.take(self.rows).ids
        counts = np.bincount(ids, minlength=len(self.corpus.words))
        return ids, np.argsort(ids), [0, *counts.cumsum().tolist()]

    @cached_property
    def peaks(self) -> np.ndarray:
        """The highest activation of any window."""
        return np.array([found[0].activation if found else 0 for found in self.ngrams])

    @cached_property
    def firing_rate(self) -> np.ndarray:
        """The share of texts in which it fires on some window."""
        return (self.scores > 0).mean(0)

    @cached_property
    def weights(self) -> np.ndarray:
        """The size of its largest output weight."""
        return np.abs(output_weights(self.model)).max(0)

    @cached_property
    def usual(self) -> np.ndarray:
        """The mean over texts of its strongest window's activation."""
        return self.model.activate(self.scores).mean(0)

    @cached_property
    def importance(self) -> np.ndarray:
        """The standard deviation over texts of its share of the logit that it moves most.

        A filter that gives every text the same share is only a bias, however large its weight.
        """
        return self._spread * self.weights

    @cached_property
    def ranking(self) -> np.ndarray:
        """Filter numbers, the most important first."""
        return np.argsort(-self.importance, kind="stable")

    @cached_property
    def dead(self) -> np.ndarray:
        """Whether it gives every text the same activation, be that zero or not."""
        flat = self._spread < _NO_SPREAD
        if len(self.rows) < len(self.corpus) and flat.any():
            # A rare phrase may be missing from the sample, but not from the peaks.
            flat &= self.peaks < self.model.activate(self.scores.max(0)) + _NO_SPREAD
        return flat

    @cached_property
    def duplicate_of(self) -> np.ndarray:
        """The more important filter whose activations it follows most closely, or -1 if none is
        close."""
        originals = np.full(len(self.ranking), -1)
        ranked = self.standardised[:, self.ranking]
        for first in range(0, len(originals), _FILTERS_PER_BLOCK):
            end = first + _FILTERS_PER_BLOCK
            alike = np.tril(ranked[:, first:end].T @ ranked[:, :end], first - 1)
            close = alike.max(1) >= DUPLICATE_CORRELATION
            originals[self.ranking[first:end][close]] = self.ranking[alike.argmax(1)[close]]
        return originals

    @cached_property
    def predicted(self) -> np.ndarray:
        """bool [text, class]: what the model says of each text."""
        model = self.model
        said = metrics.decide(output_logits(model, self.activations), model.thresholds)
        return said if model.multi_label else said[:, None] == np.arange(len(model.classes))

    def similar(self, feature: int, count: int = 5) -> list[tuple[int, float]]:
        """The filters whose activations rise and fall with this one's, and the correlations."""
        alike = self.standardised[:, feature] @ self.standardised
        alike[feature] = 0
        closest = np.argsort(-alike, kind="stable")[:count].tolist()
        return [(other, float(alike[other])) for other in closest if alike[other] > 0]

    @cached_property
    def _spread(self) -> np.ndarray:
        return self.activations.std(0, dtype=np.float64)

    @cached_property
    def standardised(self) -> np.ndarray:
        """[text, feature], such that the dot product of two columns is their correlation."""
        lengths = np.where(self._spread > _NO_SPREAD, self._spread, np.inf) * len(self.rows) ** 0.5
        return (self.activations - self.activations.mean(0)) / lengths.astype(np.float32)


class Grid(NamedTuple):
    """A small part of a survey, with texts and filters both in the order of their classes."""

    rows: np.ndarray  # [text], positions in the corpus
    text_classes: np.ndarray  # [text]
    features: np.ndarray  # [filter]
    activations: np.ndarray  # [text, filter]


def activation_grid(survey: Survey, targets: np.ndarray, texts: int, filters: int) -> Grid:
    """An equal number of texts with each label, by each class's most important filters.

    `targets` are those of the whole corpus.
    """
    classes, labels = len(survey.model.classes), targets[survey.rows]
    chance, groups = np.random.default_rng(0), []
    for label in range(classes):
        members = np.flatnonzero(labels[:, label] if labels.ndim > 1 else labels == label)
        groups.append(chance.permutation(members)[: max(texts // classes, 2)])
    at = np.concatenate(groups)

    ranking = survey.ranking[~switched_off(survey.model)[survey.ranking]]
    owners = survey.model.filter_classes[ranking]
    place_in_class = np.zeros(len(owners), int)
    for label in range(classes):
        place_in_class[owners == label] = np.arange((owners == label).sum())
    chosen = np.argsort(place_in_class, kind="stable")[:filters]
    features = ranking[chosen[np.argsort(owners[chosen], kind="stable")]]
    text_classes = np.repeat(np.arange(classes), [len(group) for group in groups])
    return Grid(survey.rows[at], text_classes, features, survey.activations[np.ix_(at, features)])
