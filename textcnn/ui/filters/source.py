"""What the Filters page reads from a run, worked out once and shared between its users."""

from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np
import streamlit as st

from textcnn.analysis.filters import Survey, pool
from textcnn.analysis.one_filter import FilterStudy
from textcnn.analysis.switching import score_without
from textcnn.charts.filters.switching import DevScores
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.messages import _
from textcnn.text.tokenizer import Token
from textcnn.ui.model_cache import per_model

_MOST_QUOTES, _MOST_STUDIES = 400, 8


class Source:
    """A run with its texts. A row here is a position among the training texts."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._rows = classifier.dataset.rows(Split.TRAIN)
        self.targets = classifier.dataset.targets[self._rows]
        self.survey = Survey(classifier.pooler, classifier.corpus.take(self._rows))
        self.survey.ngrams  # noqa: B018  (the slow part, while the spinner shows)
        self.quote = lru_cache(_MOST_QUOTES)(self._quote)
        self.study = lru_cache(_MOST_STUDIES)(self._study)

    def text(self, row: int) -> str:
        return self._classifier.dataset.texts[self._rows[row]]

    def dev_scores(self, off: Collection[int]) -> DevScores:
        before, after = (score_without(self.survey.model, *self._dev, each) for each in ((), off))
        return DevScores(before, after, self._classifier.run.status.headline == "macro_f1")

    @cached_property
    def _dev(self) -> tuple[np.ndarray, np.ndarray]:
        classifier = self._classifier
        rows = classifier.dataset.rows(Split.DEV)
        pooled = pool(classifier.pooler, classifier.corpus.take(rows))
        return pooled.activations, classifier.dataset.targets[rows[pooled.rows]]

    def _quote(self, row: int) -> tuple[str, list[Token]]:
        return self.text(row), self._classifier.tokenizer.tokens(self.text(row))

    def _study(self, feature: int, purity: float) -> FilterStudy:
        return FilterStudy(self.survey, feature, purity)


_source = per_model(Source)


def source_of(classifier: Classifier) -> Source | None:
    """None for a run that came without its texts."""
    if not classifier.run.has_dataset:
        return None
    with st.spinner(_("Running every filter over the training texts…")):
        return _source(classifier)
