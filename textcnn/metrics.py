"""From logits to probabilities, decisions and scores.

Targets and decisions are class numbers [text], or with several labels per text bool [text, class].
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

ENOUGH_ROWS = 200  # for dev texts to decide something alone; they give about ±6 points
_TOO_FEW_ROWS, _FEW_OF_A_LABEL = 100, 10
_MOST_RESCALING = 8.0
_Z95 = 1.959963984540054


@dataclass(frozen=True)
class Scores:
    """With several labels per text, accuracy is the share of texts with every label right."""

    accuracy: float
    macro_f1: float
    micro_f1: float
    rows: int


class Interval(NamedTuple):
    """95%: what other texts of the same kind could give. Other seeds vary on top of this."""

    low: float
    high: float


class ClassScores(NamedTuple):
    """Each is [class]. A score of no texts is 0."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    support: np.ndarray  # texts that have the class
    predicted: np.ndarray  # texts that were given it


def probabilities(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    logits = logits.astype(np.float64)
    if multi_label:
        return np.exp(-np.logaddexp(0, -logits))
    return np.exp(_log_softmax(logits))


def decide(logits: np.ndarray, thresholds: np.ndarray | None) -> np.ndarray:
    return logits.argmax(-1) if thresholds is None else logits > thresholds


def correct(decisions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """bool [text]"""
    same = decisions == targets
    return same if same.ndim == 1 else same.all(1)


def class_counts(labels: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(labels, minlength=classes) if labels.ndim == 1 else labels.sum(0)


def class_hits(decisions: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """Per class, the texts that were rightly given it."""
    hits = targets[decisions == targets] if targets.ndim == 1 else decisions & targets
    return class_counts(hits, classes)


def score(decisions: np.ndarray, targets: np.ndarray, classes: int) -> Scores:
    """Macro-F1 averages over the classes that occur or are predicted."""
    hits = class_hits(decisions, targets, classes)
    sizes = class_counts(decisions, classes) + class_counts(targets, classes)
    present = sizes > 0
    return Scores(
        accuracy=float(correct(decisions, targets).mean()),
        macro_f1=float((2 * hits[present] / sizes[present]).mean()) if present.any() else 0.0,
        micro_f1=float(2 * hits.sum() / max(sizes.sum(), 1)),
        rows=len(targets),
    )


def class_scores(decisions: np.ndarray, targets: np.ndarray, classes: int) -> ClassScores:
    hits = class_hits(decisions, targets, classes)
    support, predicted = class_counts(targets, classes), class_counts(decisions, classes)
    precision, recall = hits / np.maximum(predicted, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(support + predicted, 1)
    return ClassScores(precision, recall, f1, support, predicted)


def confusion(decisions: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """[true class, predicted class], for one label per text."""
    cells = np.bincount(targets * classes + decisions, minlength=classes**2)
    return cells.reshape(classes, classes)


def accuracy_interval(accuracy: float, rows: float) -> Interval:
    """Wilson's score interval for a share of `rows` texts."""
    if rows <= 0:
        return Interval(0.0, 1.0)
    pull = _Z95**2 / rows
    middle = (accuracy + pull / 2) / (1 + pull)
    half = math.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)
    return Interval(max(middle - half, 0.0), min(middle + half, 1.0))


def f1_interval(
    decisions: np.ndarray,
    targets: np.ndarray,
    classes: int,
    average: Literal["macro", "micro"] = "macro",
) -> Interval:
    """Wilson's interval, for the number of texts at which a share would vary as this F1 does.

    The variance is the jackknife's. With few texts to a class, macro-F1 comes out too low, so the
    interval is stretched by the jackknife's estimate of that bias.
    """
    f1, rows = getattr(score(decisions, targets, classes), f"{average}_f1"), len(targets)
    without = f1_without_each_text(decisions, targets, classes, average)
    variance = (rows - 1) * float(without.var())
    size = f1 * (1 - f1) / variance if variance > 1e-18 and 0 < f1 < 1 else rows
    unbiased = min(max(f1 - (rows - 1) * (float(without.mean()) - f1), 0), 1)
    plain, shifted = accuracy_interval(f1, size), accuracy_interval(unbiased, size)
    return Interval(min(plain.low, shifted.low), max(plain.high, shifted.high))


def f1_without_each_text(
    decisions: np.ndarray, targets: np.ndarray, classes: int, average: str
) -> np.ndarray:
    """[text]: the jackknife's scores."""
    hits = class_hits(decisions, targets, classes)
    sizes = class_counts(decisions, classes) + class_counts(targets, classes)

    def per_text(for_hit: np.ndarray, for_mistake: np.ndarray) -> np.ndarray:
        """Sums [class] values over a text's hits, and its missed or wrongly given classes."""
        if targets.ndim == 1:
            both = for_mistake[targets] + for_mistake[decisions]
            return np.where(decisions == targets, for_hit[targets], both)
        rows, labels = np.nonzero(decisions | targets)
        hit = decisions[rows, labels] == targets[rows, labels]
        return np.bincount(rows, np.where(hit, for_hit[labels], for_mistake[labels]), len(targets))

    def f1(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return 2 * hits / np.maximum(sizes, 1)

    one = np.ones(classes)
    if average == "micro":
        return f1(hits.sum() - per_text(one, 0 * one), sizes.sum() - per_text(2 * one, one))
    each = f1(hits, sizes)
    total = each.sum() + per_text(f1(hits - 1, sizes - 2) - each, f1(hits, sizes - 1) - each)
    present = np.count_nonzero(sizes) - per_text(one * (sizes == 2), one * (sizes == 1))
    return total / np.maximum(present, 1)


def majority_decisions(training: np.ndarray, rows: int, classes: int) -> np.ndarray:
    """What a model says that always gives the commonest training class."""
    commonest = np.full(rows, class_counts(training, classes).argmax())
    return commonest if training.ndim == 1 else commonest[:, None] == np.arange(classes)


def accuracy_misleads(targets: np.ndarray, classes: int) -> bool:
    """Whether ignoring the smaller classes would still score well."""
    if targets.ndim > 1:
        return True
    counts = class_counts(targets, classes)
    return bool(counts.max() >= 3 * (counts.sum() - counts.max()) / (classes - 1))


def effective_rows(targets: np.ndarray, by_f1: bool) -> float:
    """How many texts a score is as sure as. Macro-F1 hangs on the classes that have fewest."""
    counts = class_counts(targets, 0)
    counts = counts[counts > 0]
    if not by_f1 or not len(counts):
        return len(targets)
    return min(float(len(counts) ** 2 / (1 / counts).sum()), len(targets))


def too_few_rows(targets: np.ndarray, by_f1: bool) -> bool:
    """Whether a score on these texts could be off by ten points through luck."""
    return effective_rows(targets, by_f1) < _TOO_FEW_ROWS


def loss(logits: np.ndarray, targets: np.ndarray, doubt: float = 0) -> float:
    """Mean cross-entropy per text, against targets that leave `doubt` to the other answers."""
    logits = logits.astype(np.float64, order="F")  # numpy is slow along rows of a few classes
    if targets.ndim > 1:
        wanted = np.where(targets, 1 - doubt / 2, doubt / 2)
        return float((np.logaddexp(0, logits) - logits * wanted).sum(1).mean())
    logs = _log_softmax(logits)
    return float(-(1 - doubt) * logs[np.arange(len(logs)), targets].mean() - doubt * logs.mean())


def calibrating_scale(logits: np.ndarray, targets: np.ndarray) -> float:
    """The factor on the logits that fits best (temperature scaling, Guo et al. 2017)."""
    # As in Platt scaling, a few texts that are all right are no proof of certainty.
    doubt = 1 / (len(targets) + 1)
    step = len(targets) // 5000 + 1
    logits, targets = logits[::step], targets[::step]
    low, high = -np.log(_MOST_RESCALING), np.log(_MOST_RESCALING)
    for _ in range(12):
        middle = (low + high) / 2
        below, above = (loss(logits * np.exp(middle + by), targets, doubt) for by in (-1e-3, 1e-3))
        low, high = (low, middle) if below < above else (middle, high)
    # Few texts go only part of the way from the scale that training left.
    return float(np.exp((low + high) / 2 * min(len(targets) / ENOUGH_ROWS, 1)))


def best_thresholds(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Per class, the logit above which its F1 is highest; of equally good ones, that nearest 0."""
    thresholds = np.zeros(logits.shape[1], np.float32)
    for label in np.flatnonzero(targets.any(0)):
        order = np.argsort(-logits[:, label])
        ranked = np.append(logits[order, label], -np.inf)
        hits = targets[order, label].cumsum()
        f1 = hits / (np.arange(1, len(hits) + 1) + hits[-1])
        f1[ranked[:-1] == ranked[1:]] = -1  # equal logits stay together
        # Where a label has few texts, what one of them can change is no real difference.
        luck = 0.5 / (hits[-1] + 1) if hits[-1] < _FEW_OF_A_LABEL else 0
        lasts = np.flatnonzero(f1 >= f1.max() - luck)
        low, high = ranked[lasts + 1], ranked[lasts]
        margin = np.minimum((high - low) / 2, 1e-3)  # against rounding
        nearest = np.clip(0, low + margin, high - margin)
        thresholds[label] = nearest[np.abs(nearest).argmin()]
    return thresholds


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
