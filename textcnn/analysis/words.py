"""Word vectors before and after training: neighbours, movement, similarity and a map."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from textcnn.analysis.filters import output_logits, pool
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.text.corpus import Corpus

_LEAST_FOR_TSNE = 10


class Neighbour(NamedTuple):
    word: str
    similarity: float  # the cosine


class Move(NamedTuple):
    word: str
    distance: float  # from its starting vector to its last
    similarity: float  # the cosine between the two


class WordSpace:
    """The training words, commonest first, with their vectors at one moment."""

    def __init__(self, model: Model, table: np.ndarray) -> None:
        """`table` is shaped like the network's, with padding first."""
        self.lexicon, self.words, self._table = model.lexicon, model.lexicon.words, table

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """[word, dim]. A word outside the training texts has its spare vector, or zeros."""
        lookup = self.lexicon.lookup(words)
        own = self._table[lookup.ids.numpy()]
        return own if lookup.spare is None else own + lookup.spare.numpy() * lookup.known[:, None]

    def directions(self, words: Sequence[str]) -> np.ndarray:
        vectors = self.vectors(words)
        return vectors / _lengths(vectors)[:, None]

    def similarity(self, first: str, second: str) -> float:
        one, other = self.directions([first, second])
        return float(one @ other)

    def neighbours(self, word: str, count: int = 8, among: int | None = None) -> list[Neighbour]:
        """The closest in direction, of the `among` commonest training words."""
        cosines = self._cosines(word, among)
        others = len(cosines) if self.vectors([word]).any() else 0
        closest = np.argsort(-cosines, kind="stable")[: min(count + 1, others)].tolist()
        found = (Neighbour(self.words[at], float(cosines[at])) for at in closest)
        return [neighbour for neighbour in found if neighbour.word != word][:count]

    def _cosines(self, word: str, among: int | None) -> np.ndarray:
        rows = self._table[1:][:among]
        return rows @ self.directions([word])[0] / _lengths(rows)


class WordChange:
    """What training did to the vectors. In multichannel mode, `after` is the trained channel."""

    def __init__(self, model: Model, start: np.ndarray) -> None:
        """`start` is from `runs.weights.load_start_vectors`."""
        last = model.vectors
        # The start is stored in half precision, and rounding must not pass for movement.
        self._moved = (last.half() != torch.from_numpy(start).half()).any(1).numpy()
        self.moved = bool(self._moved.any())
        self._last = last.numpy()
        self._start = (
            np.where(self._moved[:, None], start, self._last) if self.moved else self._last
        )
        self.after = WordSpace(model, self._last)
        self.before = WordSpace(model, self._start) if self.moved else self.after

    def move(self, word: str) -> Move:
        [start], [last] = self.before.vectors([word]), self.after.vectors([word])
        turn = self.before.directions([word])[0] @ self.after.directions([word])[0]
        return Move(word, float(np.linalg.norm(last - start)), float(turn))

    def place(self, word: str) -> int:
        """1 for the training word that moved most."""
        return int(np.flatnonzero(self._farthest_first == self.after.lexicon.ids[word])[0]) + 1

    def moved_most(self, count: int = 20) -> list[Move]:
        rows = self._farthest_first[:count]
        return [self.move(self.after.words[row - 1]) for row in rows[self._moved[rows]]]

    @cached_property
    def _farthest_first(self) -> np.ndarray:
        """The table's rows, without the padding's."""
        distances = np.linalg.norm(self._last - self._start, axis=1)[1:]
        return np.argsort(-distances, kind="stable") + 1


def leanings(pooler: Pooler, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word as a text of its own, the class whose logit it raises most, and by how much."""
    corpus = Corpus.from_tokens([[], *([word] for word in words)])
    logits = output_logits(pooler.model, pool(pooler, corpus, np.arange(len(corpus))).activations)
    raised = logits[1:] - logits[0]
    return raised.argmax(1), raised.max(1)


class WordMap:
    """The directions of some words, flattened to two dimensions by "pca" or "t-sne"."""

    def __init__(self, space: WordSpace, words: Sequence[str], method: str = "pca") -> None:
        self.words, self._directions = list(words), space.directions(words)
        self._centre = self._directions.mean(0)
        centred = self._directions - self._centre
        axes = np.linalg.svd(centred, full_matrices=False)[2][:2]
        self._axes = np.pad(axes, ((0, 2 - len(axes)), (0, 0))).T  # [dim, 2]
        self._points = centred @ self._axes
        # The share of the words' variance that the map keeps; t-SNE has no such figure.
        self.kept: float | None = float(
            np.square(self._points).sum() / max(np.square(centred).sum(), 1e-12)
        )
        if method == "t-sne" and len(words) >= _LEAST_FOR_TSNE and self._points.any():
            from sklearn.manifold import TSNE

            perplexity = min(20, len(words) // 4)
            layout = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=0)
            self._points, self.kept = layout.fit_transform(self._directions), None

    def place(self, space: WordSpace, words: Sequence[str]) -> np.ndarray:
        """[word, 2]. t-SNE can only put a further word among the three mapped ones nearest it."""
        directions = space.directions(words)
        if self.kept is not None:
            return (directions - self._centre) @ self._axes
        cosines = directions @ self._directions.T
        nearest = np.argsort(-cosines, axis=1)[:, :3]
        pull = 1 / np.maximum(1 - np.take_along_axis(cosines, nearest, 1), 1e-6) ** 2
        return np.einsum("wn,wnd->wd", pull / pull.sum(1, keepdims=True), self._points[nearest])


def _lengths(vectors: np.ndarray) -> np.ndarray:
    """Never zero, so that a zero vector is similar to nothing."""
    return np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)
