"""One filter up close, as Jacovi, Sar Shalom and Goldberg (2018) read it.

A window's score is one slot score per word. Their sum plus the bias goes through the activation
function. Whatever the pooling, a text is known here by its strongest window.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcnn.analysis.filters import Survey, pool, switched_off
from textcnn.analysis.ngrams import silence
from textcnn.model import windows
from textcnn.model.model import Model
from textcnn.text.corpus import Corpus

DEFAULT_PURITY = 0.75
_WORDS_PER_LOOKUP, _MOST_NEGATIVES = 4096, 6
_MOST_CLUSTERED, _MOST_PATTERNS, _LEAST_CLUSTERED = 200, 4, 6
# Below this mean silhouette, clusters are only an arbitrary cut through one cloud.
_LEAST_SILHOUETTE = 0.3


class Match(NamedTuple):
    """One window of one text."""

    row: int  # in the corpus
    first: int  # the token in the first slot; below zero where the window hangs over the start
    words: tuple[str, ...]  # one per slot; "" is padding
    slots: tuple[float, ...]
    activation: float


class Threshold(NamedTuple):
    """From `activation` up, `purity` of the texts get the filter's class. They are `coverage` of
    all texts."""

    activation: float
    purity: float
    coverage: float


class Band(NamedTuple):
    low: float  # not included
    high: float
    share: float  # of all texts
    examples: list[Match]


class Pattern(NamedTuple):
    slots: tuple[float, ...]  # the members' mean
    members: list[Match]  # strongest first


def slot_scores(model: Model, feature: int, words: Sequence[str]) -> np.ndarray:
    """[word, slot]"""
    slots, number = model.slots(feature)
    weights = model.layers.filters[slots, number]  # [slot, dim]
    scores = np.zeros((len(words), len(weights)), np.float32)
    for first in range(0, len(words), _WORDS_PER_LOOKUP):
        some = slice(first, first + _WORDS_PER_LOOKUP)
        vectors = model.embed(model.lexicon.lookup(words[some])).sum(1)
        scores[some] = windows.slot_scores(vectors, weights)
    return scores


def window_words(corpus: Corpus, rows: np.ndarray, firsts: np.ndarray, width: int) -> np.ndarray:
    """[window, slot]: the word numbers from each row's token `firsts` on; -1 is padding."""
    tokens = firsts[:, None] + np.arange(width)
    at = corpus.offsets[rows, None] + tokens
    inside = (tokens >= 0) & (at < corpus.offsets[rows + 1, None])
    return np.where(inside, corpus.ids.take(at, mode="clip"), -1)


def best_words(model: Model, feature: int, count: int = 6) -> list[list[tuple[str, float]]]:
    """Per slot, the training words that score highest there."""
    words = model.lexicon.words
    return [
        [(words[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:count]]
        for scores in slot_scores(model, feature, words).T
    ]


def find_threshold(
    activations: np.ndarray, agrees: np.ndarray, purity: float, floor: float = 0
) -> Threshold | None:
    """The lowest activation above `floor` from which `purity` of the texts agree with it."""
    order = np.argsort(-activations, kind="stable")
    ranked = activations[order]
    purities = agrees[order].cumsum() / np.arange(1, len(order) + 1)
    # Texts with one activation pass or fail together.
    ends_a_tie = (ranked > np.append(ranked[1:], floor)) & (ranked > floor)
    if not len(reached := np.flatnonzero(ends_a_tie & (purities >= purity))):
        return None
    last = int(reached[-1])
    return Threshold(float(ranked[last]), float(purities[last]), (last + 1) / len(order))


class FilterStudy:
    """One filter on a survey's texts."""

    def __init__(self, survey: Survey, feature: int, purity: float = DEFAULT_PURITY) -> None:
        model = survey.model
        self.survey, self.feature = survey, feature
        self.label = int(model.filter_classes[feature])
        self.width = int(model.filter_widths[feature])
        self.bias = float(model.layers.bias[feature])
        self.activations = model.activate(survey.scores[:, feature])  # [text]
        self.heard = self.activations > silence(model)  # bool [text]
        self.off = bool(switched_off(model)[feature])
        agrees, firing = survey.predicted[:, self.label], float(model.activate(0.0))
        self.threshold = (
            None if self.off else find_threshold(self.activations, agrees, purity, firing)
        )
        self._margin = int(model.filter_margins[feature])
        # The last word, number -1, is padding.
        self._words = [*survey.corpus.words, ""]
        self._scores = slot_scores(model, feature, self._words)

    @cached_property
    def top(self) -> list[Match]:
        """The survey's top n-grams, slot by slot."""
        survey = self.survey
        rows = np.array([ngram.row for ngram in survey.ngrams[self.feature]], np.int64)
        winners = pool(survey.pooler, survey.corpus, rows).windows[:, self.feature]
        return self._matches(rows, winners - self._margin)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The activations that are not silence lie above the first, and reach the second."""
        low = silence(self.survey.model)
        if low == -np.inf:
            low = float(np.nextafter(self.activations.min(), np.float32(low)))
        return low, float(self.activations.max())

    def bands(self, count: int = 4, examples: int = 3) -> list[Band]:
        """Equal ranges of activation from the top down, each with examples spread across it."""
        if not len(self._winners):
            return []
        bands, strengths = [], self.activations[self._winners]
        for high, low in pairwise(np.linspace(*self.limits, count + 1)[::-1].tolist()):
            inside = self._winners[(low < strengths) & (strengths <= high)]
            parts = np.array_split(inside, examples)
            picked = np.array([part[len(part) // 2] for part in parts if len(part)], np.int64)
            share = float(((low < self.activations) & (self.activations <= high)).mean())
            bands.append(Band(low, high, share, self._winning(picked)))
        return bands

    @cached_property
    def patterns(self) -> list[Pattern]:
        """The strongest n-grams above the threshold, clustered by their slot scores."""
        floor = self.threshold.activation if self.threshold else -np.inf
        strongest = self._winners[:_MOST_CLUSTERED]
        members = self._winning(strongest[self.activations[strongest] >= floor])
        slots = np.array([member.slots for member in members])
        numbers = _clusters(slots) if self.width > 1 else np.zeros(len(members), int)
        return [
            Pattern(
                tuple(slots[numbers == number].mean(0).tolist()),
                [members[at] for at in np.flatnonzero(numbers == number)],
            )
            for number in dict.fromkeys(numbers.tolist())
        ]

    @cached_property
    def negatives(self) -> list[Match]:
        """Windows that would pass the threshold but for one word that scores below zero.

        The strongest without that word comes first, and each word is shown once in each slot.
        """
        if self.threshold is None:
            return []
        rows = self.survey.rows
        corpus, activate = self.survey.corpus, self.survey.model.activate
        counts = windows.window_count(corpus.lengths[rows], self.width, self._margin)
        rows = np.repeat(rows, counts)
        firsts = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts) - self._margin
        words = window_words(corpus, rows, firsts, self.width)
        total = windows.window_scores(self._scores, words) + np.float32(self.bias)
        worst = self._scores[words, np.arange(self.width)].min(1, initial=0)
        # The n-gram that set the threshold must not fall below it by rounding.
        bar = self.threshold.activation * (1 - 1e-5)
        held = np.flatnonzero((activate(total) < bar) & (activate(total - worst) >= bar))
        held = held[np.argsort(worst[held] - total[held], kind="stable")]
        shown = held[np.sort(np.unique(worst[held], return_index=True)[1])[:_MOST_NEGATIVES]]
        return self._matches(rows[shown], firsts[shown])

    @cached_property
    def _winners(self) -> np.ndarray:
        """One surveyed text for each distinct n-gram that won and was heard, strongest first."""
        survey = self.survey
        order = np.argsort(-survey.scores[:, self.feature], kind="stable")
        # A bias alone can fire on an empty text.
        order = order[self.heard[order] & (survey.corpus.lengths[survey.rows[order]] > 0)]
        firsts = survey.windows[order, self.feature] - self._margin
        ids = window_words(survey.corpus, survey.rows[order], firsts, self.width)
        return order[np.sort(np.unique(ids, axis=0, return_index=True)[1])]

    def _winning(self, texts: np.ndarray) -> list[Match]:
        winners = self.survey.windows[texts, self.feature]
        return self._matches(self.survey.rows[texts], winners - self._margin)

    def _matches(self, rows: np.ndarray, firsts: np.ndarray) -> list[Match]:
        ids = window_words(self.survey.corpus, rows, firsts, self.width)
        scores = self._scores[ids, np.arange(self.width)]
        totals = windows.window_scores(self._scores, ids) + np.float32(self.bias)
        activations = self.survey.model.activate(totals)
        columns = (each.tolist() for each in (rows, firsts, ids, scores, activations))
        return [
            Match(row, first, tuple(self._words[i] for i in words), tuple(parts), activation)
            for row, first, words, parts, activation in zip(*columns, strict=True)
        ]


def _clusters(points: np.ndarray) -> np.ndarray:
    """Ward's clustering, into as many groups as gives the best silhouette."""
    best, numbers = _LEAST_SILHOUETTE, np.zeros(len(points), int)
    if len(points) < _LEAST_CLUSTERED:
        return numbers
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.metrics import silhouette_score

    for count in range(2, _MOST_PATTERNS + 1):
        found = AgglomerativeClustering(count).fit_predict(points)
        if (quality := silhouette_score(points, found)) > best:
            best, numbers = quality, found
    return numbers
