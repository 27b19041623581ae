"""What a rival is given, and what it returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import language_of

_TEXTS_AT_ONCE = 10_000

OfRows = Callable[[np.ndarray], np.ndarray]


class Fitted(NamedTuple):
    decide: OfRows  # rows of the data set -> decisions
    size: int  # bytes of weights


@dataclass(frozen=True, eq=False)
class Task:
    dataset: Dataset
    corpus: Corpus  # every row
    config: RunConfig  # of the run that it is compared with
    train: np.ndarray  # the rows to learn from
    progress: Callable[[float], object]

    @cached_property
    def dev(self) -> np.ndarray:
        """The rows by which to choose an epoch or a constant."""
        return self.dataset.rows(Split.DEV)

    @property
    def classes(self) -> int:
        return len(self.dataset.classes)

    @cached_property
    def language(self) -> str:
        return language_of(self.dataset.texts)

    def merit(self, dev_scores: np.ndarray) -> float:
        """How good these scores [text, class] are, by the measure that would judge a run."""
        decisions = metrics.decide(dev_scores, self._thresholds(dev_scores))
        scores = metrics.score(decisions, self.dataset.targets[self.dev], self.classes)
        by_f1 = metrics.accuracy_misleads(self.dataset.targets[self.train], self.classes)
        return scores.macro_f1 if by_f1 else scores.accuracy

    def best[T](self, models: Iterable[T], dev_scores: Callable[[T], np.ndarray]) -> T:
        """Each model takes longer to fit than the last, so the search ends once dev gets worse."""
        tried: dict[float, T] = {}
        for model in models:
            tried.setdefault(merit := self.merit(dev_scores(model)), model)
            if merit < max(tried):
                break
        return tried[max(tried)]

    def fitted(self, scores: OfRows, size: int) -> Fitted:
        """From a model's scores [text, class] to its decisions."""
        thresholds = self._thresholds(scores(self.dev)) if self.dataset.multi_label else None

        def decide(rows: np.ndarray) -> np.ndarray:
            starts = range(0, len(rows), _TEXTS_AT_ONCE)
            parts = (scores(rows[start : start + _TEXTS_AT_ONCE]) for start in starts)
            found = np.concatenate([np.zeros((0, self.classes), np.float32), *parts])
            return metrics.decide(found, thresholds)

        return Fitted(decide, size)

    def _thresholds(self, dev_scores: np.ndarray) -> np.ndarray | None:
        if not self.dataset.multi_label:
            return None
        return metrics.best_thresholds(dev_scores, self.dataset.targets[self.dev])
