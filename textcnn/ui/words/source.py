"""What the Words page reads from a run, worked out once and shared between its users."""

from collections.abc import Sequence
from functools import cached_property

from textcnn.analysis.words import WordChange, WordMap, WordSpace, leanings
from textcnn.charts.words.vectors import Leaning, Leanings
from textcnn.classifier import Classifier
from textcnn.runs.weights import load_given, load_start_vectors
from textcnn.ui.cache import cached
from textcnn.ui.model_cache import per_model

MAPPED_WORDS = 500
_SUGGESTED = 6
_FAVOURITES = ("good", "bad", "好", "差", "n't", "!", "不错", "失望")
# A word leans to a class when it raises that logit by this share of what the strongest words do.
_LEAST_LEANING = 0.2


class Source:
    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self.change = WordChange(classifier.model, load_start_vectors(classifier.run))
        self._given = load_given(classifier.run)
        self.mapped = classifier.model.lexicon.words[:MAPPED_WORDS]
        self.map = cached(4)(self._map)

    @cached_property
    def strengths(self) -> dict[str, float]:
        """For each mapped word, the most that it raises a logit. Strongest first."""
        pairs = zip(self.mapped, leanings(self.classifier.pooler, self.mapped)[1], strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    @cached_property
    def suggestions(self) -> list[str]:
        """Words worth a look: the classic ones, if common here, then those that matter most."""
        classic = [word for word in _FAVOURITES if word in self.mapped]
        strong = list(self.strengths)[:_SUGGESTED]
        return list(dict.fromkeys(classic[:3] + strong))[:_SUGGESTED]

    def leanings(self, words: Sequence[str]) -> Leanings:
        strongest = list(self.strengths.values())[len(self.mapped) // 50]
        labels, strengths = leanings(self.classifier.pooler, words)
        return {
            word: Leaning(label, self.classifier.classes)
            for word, label, strength in zip(words, labels.tolist(), strengths, strict=True)
            if strength > max(_LEAST_LEANING * strongest, 0)
        }

    def words_in(self, typed: str) -> list[str]:
        """As the model spells them. A clicked word is not cut again, which might split it."""
        if typed.strip() in self.classifier.model.lexicon.ids:
            return [typed.strip()]
        return [token.word for token in self.classifier.tokenizer.tokens(typed)]

    def knows(self, word: str) -> bool:
        return bool(self.classifier.model.lexicon.lookup([word]).known[0])

    def lacked_vector(self, word: str) -> bool:
        """Whether it is a training word that the run's given vectors did not have."""
        row = self.classifier.model.lexicon.ids.get(word)
        return row is not None and self._given is not None and not self._given[row - 1]

    def _map(self, space: WordSpace, method: str) -> WordMap:
        return WordMap(space, self.mapped, method)


source_of = per_model(Source)
