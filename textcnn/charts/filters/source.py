"""What the views of filters read from a run, worked out once."""

import re
from functools import cached_property, lru_cache

from textcnn.analysis.families import Family, find_families, typical_phrases
from textcnn.analysis.filters import Survey
from textcnn.analysis.one_filter import FilterStudy
from textcnn.analysis.switching import DevScores, Editor, Preview
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.text.tokenizer import Token
from textcnn.training.job import split_examples

_MOST_QUOTES, _MOST_NAMES, _MOST_STUDIES, _MOST_PREVIEWS = 400, 2000, 8, 8


class Source:
    """A run with its texts. A row here is a position among the training texts."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._rows = classifier.dataset.rows(Split.TRAIN)
        self.targets = classifier.dataset.targets[self._rows]
        self.survey = Survey(classifier.pooler, classifier.corpus.take(self._rows))
        self.quote = lru_cache(_MOST_QUOTES)(self._quote)
        self.phrases = lru_cache(_MOST_NAMES)(self._phrases)
        self.study = lru_cache(_MOST_STUDIES)(self._study)
        self.preview = lru_cache(_MOST_PREVIEWS)(self._preview)

    @cached_property
    def families(self) -> list[Family]:
        return find_families(self.survey)

    def text(self, row: int) -> str:
        return self._classifier.dataset.texts[self._rows[row]]

    def _quote(self, row: int) -> tuple[str, list[Token]]:
        return self.text(row), self._classifier.tokenizer.tokens(self.text(row))

    def _phrases(self, features: tuple[int, ...]) -> list[str]:
        """Their typical phrases, each as it was typed in one text."""
        typed = []
        for words, row, start in typical_phrases(self.survey, features):
            text, tokens = self.quote(row)
            first, end = tokens[start].start, tokens[start + len(words) - 1].end
            # The token n't reads better with its verb.
            verb = re.search(r"[a-z]+(?=n['’]t$)", text[: tokens[start].end], re.IGNORECASE)
            typed.append(text[verb.start() if verb else first : end])
        return typed

    def _study(self, feature: int, purity: float) -> FilterStudy:
        return FilterStudy(self.survey, feature, purity)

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
