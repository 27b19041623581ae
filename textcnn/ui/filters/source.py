"""What the Filters page reads from a run, worked out once and shared between its users."""

from functools import cached_property, lru_cache

import streamlit as st

from textcnn.analysis.filters import Survey
from textcnn.analysis.one_filter import FilterStudy
from textcnn.analysis.switching import Editor
from textcnn.charts.filters.switching import DevScores, Preview
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.messages import _
from textcnn.text.tokenizer import Token
from textcnn.training.job import split_examples
from textcnn.ui.model_cache import per_model

_MOST_QUOTES, _MOST_STUDIES, _MOST_PREVIEWS = 400, 8, 32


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
        self.preview = lru_cache(_MOST_PREVIEWS)(self._preview)

    def text(self, row: int) -> str:
        return self._classifier.dataset.texts[self._rows[row]]

    def _preview(self, off: frozenset[int], refit: bool) -> Preview:
        before, editor = self.survey.model, self._editor
        after = editor.without(off, refit=refit) if off else before
        by_f1 = self._classifier.run.status.headline == "macro_f1"
        return Preview(after, DevScores(editor.dev_scores(before), editor.dev_scores(after), by_f1))

    @cached_property
    def _editor(self) -> Editor:
        own = self._classifier
        examples = split_examples(own.dataset, own.corpus)
        return Editor(own.pooler, own.info.config, examples[Split.TRAIN], examples[Split.DEV])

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
