"""What a lesson can measure of one finished run. All of it is on the dev texts."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis import probes
from textcnn.analysis.filters import pool
from textcnn.analysis.switching import Editor
from textcnn.analysis.words import WordSpace
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.messages import N_
from textcnn.model.inference import Pooler
from textcnn.runs.records import CurvePoint, Epoch
from textcnn.runs.run import Run
from textcnn.text.corpus import Corpus
from textcnn.training.job import split_examples
from textcnn.training.trainer import Examples
from textcnn.workspace.lessons.data import DataRecipe, with_marker

_TEXTS_DIFFERENTIATED = 50
_FILLER_WORDS = 100
RIVAL_MEASURES = ("accuracy", "macro_f1")


class Subject:
    """One run under measurement. Its model is loaded only for the measures that need it."""

    def __init__(self, run: Run, recipe: DataRecipe) -> None:
        self.run, self.recipe = run, recipe
        self._refitted = lru_cache(4)(self._refit)

    @cached_property
    def events(self) -> tuple[list[CurvePoint], list[Epoch]]:
        return self.run.events()

    @property
    def epochs(self) -> list[Epoch]:
        return self.events[1]

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(self.run)

    @cached_property
    def examples(self) -> dict[Split, Examples]:
        return split_examples(self.classifier.dataset, self.classifier.corpus)

    @property
    def dev(self) -> Corpus:
        return self.examples[Split.DEV].corpus

    @cached_property
    def space(self) -> WordSpace:
        model = self.classifier.model
        return WordSpace(model, model.vectors.numpy())

    @property
    def groups(self) -> dict[str, list[str]]:
        return {name: self.recipe.words.get(name, []) for name in self.recipe.groups}

    def kept(self, score: str) -> float:
        return float(getattr(self.run.status.dev, score))

    def accuracy(self, corpus: Corpus, pooler: Pooler | None = None) -> float:
        """On the dev texts, or on changed copies of them."""
        said = probes.decisions(pooler or self.classifier.pooler, corpus)
        return float(metrics.correct(said, self.examples[Split.DEV].targets).mean())

    def accuracy_after(self, rewrite: probes.Rewrite) -> float:
        return self.accuracy(probes.rewritten(self.dev, rewrite))

    def unchanged_by(self, rewrite: probes.Rewrite) -> float:
        """The share of pooled features that keep their value."""
        rows, pooler = np.arange(len(self.dev)), self.classifier.pooler
        corpora = self.dev, probes.rewritten(self.dev, rewrite)
        before, after = (pool(pooler, corpus, rows).activations for corpus in corpora)
        return float(np.isclose(before, after, atol=1e-4).mean())

    def zero_gradients(self) -> float:
        model, targets = self.classifier.model, self.examples[Split.DEV].targets
        rows = np.flatnonzero(self.dev.lengths)[:_TEXTS_DIFFERENTIATED]
        labels = targets.argmax(1) if targets.ndim > 1 else targets
        shares = [probes.backward(model, self.dev.tokens(r), int(labels[r])).zeros for r in rows]
        return float(np.mean(shares))

    @cached_property
    def unmarked(self) -> Corpus:
        return self._remarked(np.zeros(len(self.dev), bool))

    @cached_property
    def trap(self) -> Corpus:
        """The marker has changed sides: only the texts of the other classes have it."""
        return self._remarked(self.examples[Split.DEV].targets != self._marked_class)

    @cached_property
    def marker_effects(self) -> np.ndarray:
        marked = self._remarked(np.ones(len(self.dev), bool))
        return probes.marker_effects(self.classifier.pooler, self.unmarked, marked)

    @property
    def cheats(self) -> list[int]:
        model = self.classifier.model
        return probes.cheating_filters(model, self.marker_effects, self._marked_class)

    def without(self, off: Collection[int]) -> Pooler:
        """With these filters off, and the output layer fitted again."""
        return self._refitted(frozenset(off)) if off else self.classifier.pooler

    def _refit(self, off: frozenset[int]) -> Pooler:
        return Pooler(self._editor.without(off, refit=True))

    @cached_property
    def _editor(self) -> Editor:
        own, train, dev = self.classifier, self.examples[Split.TRAIN], self.examples[Split.DEV]
        return Editor(own.pooler, own.info.config, train, dev)

    @property
    def _marked_class(self) -> int:
        return len(self.classifier.classes) - 1

    def _remarked(self, marked: np.ndarray) -> Corpus:
        dataset, marker = self.classifier.dataset, self.recipe.marker
        texts = [dataset.texts[row] for row in dataset.rows(Split.DEV)]
        plain = [text.removesuffix(with_marker("", marker)) for text in texts]
        return self.classifier.tokenizer.corpus(
            [with_marker(t, marker) if mark else t for t, mark in zip(plain, marked, strict=True)]
        )


class Measure(NamedTuple):
    label: str
    of: Callable[[Subject], float]
    is_share: bool = True
    needs_model: bool = True
    needs_data: str = ""  # a key of the lesson's [data]


def _logged(label: str, of: Callable[[Subject], float], *, is_share: bool = True) -> Measure:
    return Measure(label, of, is_share, needs_model=False)


def _marked(label: str, of: Callable[[Subject], float]) -> Measure:
    return Measure(label, of, needs_data="marker")


def _drawn_out(subject: Subject) -> float:
    return subject.accuracy_after(lambda words: words[:1] * _FILLER_WORDS + words)


def _moved(subject: Subject) -> float:
    return subject.accuracy_after(lambda words: probes.moved_pair(words, len(words)))


# fmt: off
MEASURES = {
    "accuracy": _logged(N_("dev accuracy"), lambda s: s.kept("accuracy")),
    "macro_f1": _logged(N_("dev macro-F1"), lambda s: s.kept("macro_f1")),
    "last_accuracy": _logged(N_("last dev accuracy"), lambda s: s.epochs[-1].dev_accuracy),
    "train_accuracy": _logged(N_("last training accuracy"), lambda s: s.epochs[-1].train_accuracy),
    "last_loss": _logged(N_("last dev loss"), lambda s: s.epochs[-1].dev_loss, is_share=False),
    "lowest_loss": _logged(
        N_("lowest dev loss"), lambda s: min(e.dev_loss for e in s.epochs), is_share=False),
    "groups": Measure(
        N_("neighbours of the same kind"), lambda s: probes.kept_together(s.space, s.groups),
        needs_data="groups"),
    "moved": Measure(N_("pair moved to the end"), _moved),
    "parted": Measure(N_("pair pulled apart"), lambda s: s.accuracy_after(probes.parted_pair)),
    "drawn_out": Measure(N_("with 100 filler words"), _drawn_out),
    "zero_gradients": Measure(N_("cells with no gradient"), Subject.zero_gradients),
    "same_twice": Measure(
        N_("features unchanged, text said twice"), lambda s: s.unchanged_by(lambda w: w + w)),
    "same_reversed": Measure(
        N_("features unchanged, words reversed"), lambda s: s.unchanged_by(lambda w: w[::-1])),
    "trap": _marked(N_("marker on the wrong side"), lambda s: s.accuracy(s.trap)),
    "mended": _marked(
        N_("dev accuracy, cheats off"), lambda s: s.accuracy(s.dev, s.without(s.cheats))),
    "mended_trap": _marked(
        N_("wrong side, cheats off"), lambda s: s.accuracy(s.trap, s.without(s.cheats))),
}
# fmt: on
