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
    from sklearn.cluster import AgglomerativeClustering

    columns = survey.standardised[:, features]
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - LEAST_CORRELATION
    )
    numbers = clustering.fit_predict(1 - columns.T @ columns)
    return [features[numbers == number] for number in np.unique(numbers)]


def typical_phrases(survey: Survey, features: Sequence[int], count: int = 4) -> list[Phrase]:
    """The phrases to which these filters owe most, of those that stir them wherever they occur.

    A filter for "not good" owes much to "not", but most texts with "not" leave it cold.
    """
    totals: dict[tuple[str, ...], float] = defaultdict(float)
    places: dict[tuple[str, ...], dict[int, Phrase]] = defaultdict(dict)  # by row
    for feature in features[:_NAMING_MEMBERS]:
        for phrase, weight in _strong_phrases(survey, feature):
            totals[phrase.words] += weight
            places[phrase.words].setdefault(phrase.row, phrase)
    examples = {words: next(iter(found.values())) for words, found in places.items()}

    def typicality(words: tuple[str, ...]) -> float:
        return totals[words] * len(places[words]) / _occurrences(survey, examples[words])

    candidates = sorted(totals, key=totals.__getitem__, reverse=True)[:_CANDIDATES]
    chosen: list[Phrase] = []
    for words in sorted(candidates, key=typicality, reverse=True):
        if not any(_repeats(words, each.words) for each in chosen):
            chosen.append(examples[words])
        if len(chosen) == count:
            break
    return chosen


def _strong_phrases(survey: Survey, feature: int) -> Iterator[tuple[Phrase, float]]:
    """Its strongest windows, less the words at their edges that add little, with their weights."""
    model, corpus, scores = survey.model, survey.corpus, survey.scores[:, feature]
    most = np.clip(int(_STRONG_SHARE * len(scores)), _FEWEST_STRONG, _MOST_STRONG)
    texts = np.argsort(-scores, kind="stable")[:most]
    activations = model.activate(scores)
    lifts = (activations[texts] - activations.min()) * (survey.weights[feature] or 1)
    rows, firsts = (
        survey.rows[texts],
        survey.windows[texts, feature] - model.filter_margins[feature],
    )
    ids = window_words(corpus, rows, firsts, int(model.filter_widths[feature]))

    used, places = np.unique(ids, return_inverse=True)
    words = [corpus.words[each] if each >= 0 else "" for each in used.tolist()]
    places = places.reshape(ids.shape)
    slots = slot_scores(model, feature, words)[places, np.arange(ids.shape[1])]
    counts = slots > _LEAST_SLOT_SHARE * slots.max(1, keepdims=True, initial=0)
    for at in np.flatnonzero(counts.any(1) & (lifts > 0)):
        first, last = np.flatnonzero(counts[at])[[0, -1]].tolist()
        core = tuple(words[place] for place in places[at, first : last + 1])
        yield Phrase(core, int(rows[at]), int(firsts[at]) + first), float(lifts[at])


def _occurrences(survey: Survey, phrase: Phrase) -> int:
    """In the surveyed texts."""
    ids, start = survey.word_ids, survey.corpus.offsets[phrase.row] + phrase.start
    first, *others = survey.corpus.ids[start : start + len(phrase.words)]
    at = np.flatnonzero(ids == first)
    for step, word in enumerate(others, 1):
        at = at[ids.take(at + step, mode="clip") == word]
    return len(at)


def _repeats(words: tuple[str, ...], earlier: tuple[str, ...]) -> bool:
    """Whether one has all the words of the other, as "very good" and "is very good"."""
    return set(words) <= set(earlier) or set(earlier) <= set(words)
