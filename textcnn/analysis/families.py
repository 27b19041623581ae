"""Filters that detect the same thing, and the phrases by which to know them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textcnn.analysis.filters import Survey, output_weights, switched_off
from textcnn.analysis.one_filter import slot_scores, window_words

LEAST_CORRELATION = 0.7
_STRONG_SHARE, _FEWEST_STRONG, _MOST_STRONG = 0.1, 10, 300  # of the texts, for one filter
_NAMING_MEMBERS, _CANDIDATES = 8, 40
_LEAST_SLOT_SHARE = 0.15  # of the best slot's score, for a word at the edge of a phrase

Words = tuple[int, ...]  # by their numbers in the corpus


class Family(NamedTuple):
    members: tuple[int, ...]  # the most important first
    importance: float  # as a filter's, for the sum of their shares
    firing_rate: float  # the share of texts on which any of them fires


class Phrase(NamedTuple):
    words: tuple[str, ...]
    row: int  # a text of the corpus that has it
    start: int  # its first token there


def find_families(survey: Survey) -> list[Family]:
    """Every filter that is neither dead nor off is in one. The most important comes first."""
    working = survey.ranking[~(survey.dead | switched_off(survey.model))[survey.ranking]]
    labels, weights = survey.model.filter_classes[working], output_weights(survey.model)

    def family(members: np.ndarray) -> Family:
        shares = survey.activations[:, members] @ weights[:, members].T  # [text, class]
        fires = (survey.scores[:, members] > 0).any(1)
        return Family(tuple(members.tolist()), float(shares.std(0).max()), float(fires.mean()))

    groups = (
        each for label in np.unique(labels) for each in _groups(survey, working[labels == label])
    )
    return sorted(map(family, groups), key=lambda found: -found.importance)


def _groups(survey: Survey, features: np.ndarray) -> list[np.ndarray]:
    """Average linkage: groups merge while their members' activations correlate well enough."""
    if len(features) == 1:
        return [features]
    # What scikit-learn's AgglomerativeClustering calls, without its second of imports.
    from scipy.cluster.hierarchy import fcluster, linkage

    columns = survey.standardised[:, features]
    distances = (1 - columns.T @ columns)[np.triu_indices(len(features), 1)].clip(0)
    numbers = fcluster(linkage(distances, "average"), 1 - LEAST_CORRELATION, "distance")
    return [features[numbers == number] for number in np.unique(numbers)]


def typical_phrases(survey: Survey, features: Sequence[int], count: int = 4) -> list[Phrase]:
    """The phrases to which these filters owe most, of those that stir them wherever they occur.

    A filter for "not good" owes much to "not", but most texts with "not" leave it cold.
    """
    totals: dict[Words, float] = defaultdict(float)
    places: dict[Words, dict[int, int]] = defaultdict(dict)  # row -> its first token there
    for feature in features[:_NAMING_MEMBERS]:
        for ids, row, start, weight in _strong_phrases(survey, feature):
            totals[ids] += weight
            places[ids].setdefault(row, start)

    def typicality(ids: Words) -> float:
        return totals[ids] * len(places[ids]) / survey.occurrences(ids)

    candidates = sorted(totals, key=totals.__getitem__, reverse=True)[:_CANDIDATES]
    chosen: list[Phrase] = []
    for ids in sorted(candidates, key=typicality, reverse=True):
        words = tuple(survey.corpus.words[each] for each in ids)
        if not any(_repeats(words, each.words) for each in chosen):
            chosen.append(Phrase(words, *next(iter(places[ids].items()))))
        if len(chosen) == count:
            break
    return chosen


def _strong_phrases(survey: Survey, feature: int) -> Iterator[tuple[Words, int, int, float]]:
    """Its strongest windows, less the words at their edges that add little.

    Each comes with its row, its first token there and its weight.
    """
    model, corpus, scores = survey.model, survey.corpus, survey.scores[:, feature].copy()
    most = np.clip(int(_STRONG_SHARE * len(scores)), _FEWEST_STRONG, _MOST_STRONG)
    texts = np.flatnonzero(scores >= np.sort(scores)[-most:][0])
    texts = texts[np.argsort(-scores[texts], kind="stable")[:most]]
    activations = model.activate(scores)
    lifts = (activations[texts] - activations.min()) * (survey.weights[feature] or 1)
    rows, width = survey.rows[texts], int(model.filter_widths[feature])
    firsts = survey.windows[texts, feature] - model.filter_margins[feature]
    ids = window_words(corpus, rows, firsts, width)

    used, places = np.unique(ids, return_inverse=True)
    words = [corpus.words[each] if each >= 0 else "" for each in used.tolist()]
    slots = slot_scores(model, feature, words)[places.reshape(ids.shape), np.arange(width)]
    counts = slots > _LEAST_SLOT_SHARE * slots.max(1, keepdims=True, initial=0)
    columns = ids, counts.argmax(1), width - counts[:, ::-1].argmax(1), rows, firsts, lifts
    kept = (column[counts.any(1) & (lifts > 0)].tolist() for column in columns)
    for window, start, end, row, first, lift in zip(*kept, strict=True):
        yield tuple(window[start:end]), row, first + start, lift


def _repeats(words: tuple[str, ...], earlier: tuple[str, ...]) -> bool:
    """Whether one has all the words of the other, as "very good" and "is very good"."""
    return set(words) <= set(earlier) or set(earlier) <= set(words)
