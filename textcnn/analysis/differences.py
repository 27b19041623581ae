"""95% intervals that allow for three kinds of luck: of the texts, of the seeds and of the folds."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from textcnn import metrics

MEASURES = ("accuracy", "macro_f1")
# However many texts there are, a seed is assumed to move a score as drawing this many would:
# by half a point at 80%, and by a fifth of a point at 97%.
_SEED_AS_TEXTS = 6400
# Every swap of up to 12 disagreements is tried, and as many random ones of more. With over 500,
# the interval alone is sound.
_SWAPS, _FEW_DISAGREEMENTS = 2**12, 500


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "no clear difference"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        """Of a difference."""
        if self.low > 0:
            return Verdict.BETTER
        return Verdict.WORSE if self.high < 0 else Verdict.UNCLEAR

    def reaching_zero(self) -> "Estimate":
        return Estimate(self.value, min(self.low, 0.0), max(self.high, 0.0))


class _Variance(NamedTuple):
    size: float
    freedom: float = math.inf


@dataclass(frozen=True, eq=False)
class Marks:
    """A mark for each seed and text, whose mean is the score."""

    values: np.ndarray  # [seed, text]
    folds: np.ndarray  # [text]: the fold that held it out; all 0 without folds
    random: bool = True  # False for a baseline, which no seed changes

    @classmethod
    def of(
        cls,
        decisions: np.ndarray,
        targets: np.ndarray,
        classes: int,
        measure: str,
        folds: np.ndarray,
        random: bool = True,
    ) -> "Marks":
        """`decisions` has a first axis of seeds."""
        if measure == "accuracy":
            values = [metrics.correct(each, targets) for each in decisions]
        else:
            values = [_f1_marks(each, targets, classes) for each in decisions]
        return cls(np.array(values, np.float64), folds, random)


def _f1_marks(decisions: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """The jackknife's pseudo-values, centred on the macro-F1."""
    without = metrics.f1_without_each_text(decisions, targets, classes, "macro")
    moves = (len(targets) - 1) * (without.mean() - without)
    return metrics.score(decisions, targets, classes).macro_f1 + moves


def score(marks: Marks) -> Estimate:
    """The mean over seeds. For one run's accuracy, the interval is Wilson's."""
    texts = marks.values.shape[1]
    mean = float(np.clip(marks.values.mean(), 0, 1))
    variances = [_Variance(marks.values.var(1).mean() / texts), *_of_seeds(marks)]
    half = _half_width(variances + _of_folds(marks.values.mean(0), marks.folds))
    # Wilson's interval for the number of texts at which a share would be this uncertain.
    worth = mean * (1 - mean) * (_quantile(math.inf) / half) ** 2 if half > 1e-9 else texts
    return Estimate(mean, *metrics.accuracy_interval(mean, worth))


def difference(marks: Marks, reference: Marks) -> Estimate:
    """`marks` minus `reference`, paired text by text."""
    gaps = marks.values.mean(0) - reference.values.mean(0)
    # One imagined text won by each side keeps a handful of disagreements from deciding anything
    # (Bonett and Price 2012).
    largest = max(float(np.abs(gaps).max()), 1)
    padded = np.append(gaps, [largest, -largest])
    of_texts = _Variance(padded.var() / len(padded), len(padded) - 1)

    measured = [of_texts, *_of_seeds(marks), *_of_seeds(reference), *_of_folds(gaps, marks.folds)]
    assumed = [_of_unseen_seeds(side, of_texts) for side in (marks, reference) if side.random]
    half = max(_half_width(measured), _half_width([of_texts, *assumed]))
    middle = float(padded.mean())
    return Estimate(float(gaps.mean()), max(middle - half, -1), min(middle + half, 1))


def could_be_chance(
    decisions: np.ndarray, reference: np.ndarray, targets: np.ndarray, classes: int, measure: str
) -> bool:
    """The permutation test, for few disagreements. For accuracy it is McNemar's exact test.

    Both sides' decisions have a first axis of seeds. If the sides were alike, swapping their
    answers on any of the texts would be as likely as what happened.
    """
    both = np.concatenate([decisions, reference])
    differing = np.flatnonzero((both != both[0]).reshape(*both.shape[:2], -1).any((0, 2)))
    count = len(differing)
    if count > _FEW_DISAGREEMENTS:
        return False
    if 2**count <= _SWAPS:
        swaps = np.arange(2**count)[:, None] >> np.arange(count) & 1
    else:
        swaps = np.random.default_rng(0).integers(2, size=(_SWAPS, count))
        swaps[0] = 0

    def counts(side: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """Over the seeds, the mean numerators and denominators of the score: [2, class]."""
        wanted = targets[rows]
        if measure == "accuracy":
            right = np.mean([metrics.correct(each[rows], wanted).sum() for each in side])
            return np.array([[right], [len(wanted)]])
        hits = [2 * metrics.class_hits(each[rows], wanted, classes) for each in side]
        given = [metrics.class_counts(each[rows], classes) for each in side]
        return np.mean([hits, given + metrics.class_counts(wanted, classes)], axis=1)

    def scores(totals: np.ndarray) -> np.ndarray:
        above, below = totals[:, 0], np.maximum(totals[:, 1], 1e-6)
        return (above / below).sum(1) / np.maximum((below > 1e-6).sum(1), 1)

    first, second = (counts(side, slice(None)) for side in (decisions, reference))
    moves = [counts(reference, row) - counts(decisions, row) for row in differing[:, None]]
    moved = np.tensordot(swaps, np.reshape(moves, (count, *first.shape)), 1)
    gaps = np.abs(scores(first + moved) - scores(second - moved))
    return bool((gaps >= gaps[0] - 1e-9).mean() > 0.05)


def _of_seeds(marks: Marks) -> list[_Variance]:
    return _of_mean(marks.values.mean(1))


def _of_unseen_seeds(marks: Marks, of_texts: _Variance) -> _Variance:
    """A few seeds can agree by luck, and one cannot disagree, so this much is always assumed."""
    mean, folds = marks.values.mean(), marks.folds.max() + 1
    per_seed = of_texts.size / 2 + mean * (1 - mean) / _SEED_AS_TEXTS / folds
    return _Variance(per_seed / len(marks.values))


def _of_folds(values: np.ndarray, folds: np.ndarray) -> list[_Variance]:
    """Counted on top of the texts' own variance, because the folds share their training texts.

    That about doubles the variance, as the correction of Nadeau and Bengio 2003 does.
    """
    return _of_mean(np.bincount(folds, values) / np.bincount(folds))


def _of_mean(repeats: np.ndarray) -> list[_Variance]:
    count = len(repeats)
    return [_Variance(repeats.var(ddof=1) / count, count - 1)] if count > 1 else []


def _half_width(variances: list[_Variance]) -> float:
    """Student's t, with Welch and Satterthwaite's degrees of freedom for a sum of variances."""
    total = sum(each.size for each in variances)
    doubt = sum(each.size**2 / each.freedom for each in variances)
    return _quantile(total**2 / doubt if doubt else math.inf) * math.sqrt(total)


def _quantile(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(min(freedom, 1e12), 0.975))
