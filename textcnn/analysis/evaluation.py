"""What a model said of some labelled texts, and the ways to cut that up."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.data.dataset import Dataset, Split
from textcnn.model.inference import Pooler
from textcnn.text.corpus import Corpus

LENGTH_SLICES = 4
UNKNOWN_BOUNDS = (0, 0.1, 0.25, 1)


class Estimate(NamedTuple):
    value: float
    interval: metrics.Interval


class Slice(NamedTuple):
    low: float
    high: float
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Scored:
    """Every `rows` here is an array of positions in `texts`."""

    texts: Sequence[str]
    classes: tuple[str, ...]  # the model's, then any that it never learnt
    targets: np.ndarray
    decisions: np.ndarray
    probabilities: np.ndarray  # [text, class]

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def multi_label(self) -> bool:
        return self.targets.ndim == 2

    @cached_property
    def right(self) -> np.ndarray:
        return metrics.correct(self.decisions, self.targets)

    @cached_property
    def scores(self) -> metrics.Scores:
        return metrics.score(self.decisions, self.targets, len(self.classes))

    @cached_property
    def class_scores(self) -> metrics.ClassScores:
        return metrics.class_scores(self.decisions, self.targets, len(self.classes))

    @cached_property
    def confusion(self) -> np.ndarray:
        return metrics.confusion(self.decisions, self.targets, len(self.classes))

    @cached_property
    def confidence(self) -> np.ndarray:
        return confidence(self.probabilities, self.decisions)

    @cached_property
    def disagreement(self) -> np.ndarray:
        """[text]: how surely the model contradicts the label; 0 where it agrees."""
        if self.multi_label:
            gaps = np.abs(self.probabilities - self.targets)
            return np.where(self.decisions != self.targets, gaps, 0).max(1)
        return np.where(self.right, 0, self.confidence)

    @cached_property
    def order(self) -> np.ndarray:
        """The mistakes, most confident first; then the rest, least confident first."""
        return np.lexsort((self.confidence, -self.disagreement, self.right))

    def ranked(self, chosen: np.ndarray) -> np.ndarray:
        """The rows of a mask, or some rows, in that order."""
        mask = np.zeros(len(self), bool)
        mask[chosen] = True
        return self.order[mask[self.order]]

    def estimate(self, measure: str, rows: np.ndarray | slice = slice(None)) -> Estimate:
        """`measure` is a field of `metrics.Scores`."""
        answers = self.decisions[rows], self.targets[rows], len(self.classes)
        scores = metrics.score(*answers)
        value = getattr(scores, measure)
        if measure == "accuracy":
            return Estimate(value, metrics.accuracy_interval(value, scores.rows))
        return Estimate(
            value, metrics.f1_interval(*answers, "micro" if measure == "micro_f1" else "macro")
        )

    def has(self, label: int) -> np.ndarray:
        """bool [text]"""
        return self.targets[:, label] if self.multi_label else self.targets == label

    def given(self, label: int) -> np.ndarray:
        """bool [text]"""
        return self.decisions[:, label] if self.multi_label else self.decisions == label


@dataclass(frozen=True, eq=False)
class Evaluation(Scored):
    lengths: np.ndarray  # [text], in tokens
    unknown: np.ndarray  # [text], the share of its tokens that the model does not know
    baseline: metrics.Scores  # of always answering the commonest class

    @cached_property
    def identity(self) -> int:
        """Tells one set of labelled texts from another, in any process."""
        return zlib.crc32(repr(self.classes).encode() + self.targets.tobytes())

    @cached_property
    def by_length(self) -> list[Slice]:
        """About equally many texts each; `low` and `high` are the lengths that occur."""
        shares = np.arange(1, LENGTH_SLICES) / LENGTH_SLICES
        part = np.searchsorted(np.quantile(self.lengths, shares), self.lengths)
        groups = (np.flatnonzero(part == each) for each in np.unique(part))
        return [Slice(self.lengths[at].min(), self.lengths[at].max(), at) for at in groups]

    @cached_property
    def by_unknown(self) -> list[Slice]:
        """Shares above `low`, up to `high`; the first slice has no unknown word."""
        part = np.searchsorted(UNKNOWN_BOUNDS, self.unknown)
        bounds = enumerate(pairwise((0, *UNKNOWN_BOUNDS)))
        slices = (Slice(low, high, np.flatnonzero(part == at)) for at, (low, high) in bounds)
        return [each for each in slices if len(each.rows)]


def evaluate(
    pooler: Pooler,
    texts: Sequence[str],
    corpus: Corpus,
    targets: np.ndarray,
    classes: tuple[str, ...],
) -> Evaluation:
    """`classes` are the model's, and may go on with others, to which it gives no probability."""
    model, logits = pooler.model, pooler.logits(corpus)
    unlearnt = (0, 0), (0, len(classes) - len(model.classes))
    chances = metrics.probabilities(logits, model.multi_label).astype(np.float32)
    decisions = metrics.decide(logits, model.thresholds)
    if model.multi_label:
        decisions = np.pad(decisions, unlearnt)
    unknown = unknown_shares(corpus, model.lexicon.lookup(corpus.words).known)
    return Evaluation(
        texts, classes, targets, decisions, np.pad(chances, unlearnt), corpus.lengths, unknown,
        _majority_scores(targets, targets, len(classes)),
    )  # fmt: skip


def evaluate_split(pooler: Pooler, dataset: Dataset, corpus: Corpus, split: Split) -> Evaluation:
    """On the model's own data set, where the baseline learns from the training rows too."""
    rows, training = dataset.rows(split), dataset.targets[dataset.rows(Split.TRAIN)]
    texts, targets = [dataset.texts[row] for row in rows.tolist()], dataset.targets[rows]
    found = evaluate(pooler, texts, corpus.take(rows), targets, dataset.classes)
    return replace(found, baseline=_majority_scores(training, targets, len(dataset.classes)))


def confidence(probabilities: np.ndarray, decisions: np.ndarray) -> np.ndarray:
    """[text]: the model's own probability that its whole answer is right."""
    if decisions.ndim == 1:
        return probabilities[np.arange(len(decisions)), decisions]
    return np.where(decisions, probabilities, 1 - probabilities).prod(1)


def unknown_shares(corpus: Corpus, known: np.ndarray) -> np.ndarray:
    """[text], from bool [word]. In a text without tokens, nothing is known."""
    counts = np.diff(np.searchsorted(np.flatnonzero(~known[corpus.ids]), corpus.offsets))
    return np.where(corpus.lengths > 0, counts / np.maximum(corpus.lengths, 1), 1)


def containing(texts: Sequence[str], phrase: str) -> np.ndarray:
    """bool [text]. The phrase is taken as typed, apart from letter case."""
    wanted = phrase.strip().casefold()
    return np.fromiter((wanted in text.casefold() for text in texts), bool, len(texts))


def most_confused(confusion: np.ndarray, most: int) -> list[int]:
    """Up to `most` classes: those of the commonest mistake first, then of the next."""
    mistakes = confusion - np.diag(confusion.diagonal())
    true, predicted = np.nonzero(mistakes)
    chosen: dict[int, None] = {}
    for at in np.argsort(-mistakes[true, predicted], kind="stable"):
        more = chosen | dict.fromkeys((int(true[at]), int(predicted[at])))
        if len(more) <= most:
            chosen = more
    largest = np.argsort(-confusion.sum(1), kind="stable").tolist()
    return list(chosen | dict.fromkeys(largest))[:most]


def _majority_scores(training: np.ndarray, targets: np.ndarray, classes: int) -> metrics.Scores:
    decisions = metrics.majority_decisions(training, len(targets), classes)
    return metrics.score(decisions, targets, classes)
