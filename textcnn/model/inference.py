"""Max-pooling over a whole corpus: the costly part of predicting and of reading filters."""

import threading
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from textcnn.model.fast import dense, packed
from textcnn.model.model import Lookup, Model
from textcnn.text.corpus import Corpus

# Gets some texts' positions in the corpus, their best scores before bias and ReLU, and the
# winning windows' numbers: [text], [text, feature], [text, feature].
Visitor = Callable[[np.ndarray, Tensor, Tensor], None]

TABLE_BYTES = 128 * 2**20
_FEW_TOKENS = 2000  # below this, loading the compiled loops costs more than they save
_TEXTS_PER_FILL = 2**14
_SCORES_PER_VISIT = 2**17  # few enough to stay in the processor's cache

# Without OpenMP, numba's thread pool takes one caller at a time.
_lock = threading.RLock()


class Pooler:
    """Pools with fixed weights, remembering each word's slot scores. Safe under threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._capacity = max(TABLE_BYTES // (4 * model.network.filters[..., 0].numel()), 1)
        self._table = torch.empty(0)
        self._rows: dict[str, int] = {}

    @torch.no_grad()
    def visit(self, corpus: Corpus, visitor: Visitor) -> None:
        """Show every text to the visitor once, a few at a time."""
        if packed.AVAILABLE and len(corpus.ids) > _FEW_TOKENS and self.model.network.bias.is_cpu:
            for first in range(0, len(corpus), _TEXTS_PER_FILL):
                with _lock:
                    self._visit(corpus, first, min(first + _TEXTS_PER_FILL, len(corpus)), visitor)
        else:
            DenseCorpus(self.model, corpus).visit(self.model, visitor)

    def logits(self, corpus: Corpus) -> np.ndarray:
        return _logits(self.model, len(corpus), lambda visitor: self.visit(corpus, visitor))

    def _visit(self, corpus: Corpus, first: int, end: int, visitor: Visitor) -> None:
        ids = corpus.ids[corpus.offsets[first] : corpus.offsets[end]]
        used = _distinct(ids, len(corpus.words))
        if len(used) > self._capacity and end - first > 1:
            self._visit(corpus, first, (first + end) // 2, visitor)
            self._visit(corpus, (first + end) // 2, end, visitor)
            return
        rows = np.zeros(len(corpus.words), np.int32)
        rows[used] = self._fill([corpus.words[word] for word in used.tolist()])
        tokens, starts = rows.take(ids), corpus.offsets[first : end + 1] - corpus.offsets[first]

        path = packed.Packed(self.model.network)
        step = max(_SCORES_PER_VISIT // len(self.model.filter_widths), 1)
        for at in range(0, end - first, step):
            batch = packed.Batch(tokens, starts[at : at + step + 1])
            best, winners = path.best_windows(self._table, batch)
            visitor(np.arange(first + at, first + at + len(best)), best, winners)

    def _fill(self, words: list[str]) -> list[int]:
        """The words' rows in the table, which starts afresh when it is full."""
        try:
            return list(map(self._rows.__getitem__, words)) if self._rows else self._add(words)
        except KeyError:
            return self._add(words)

    def _add(self, words: list[str]) -> list[int]:
        model = self.model
        new = [word for word in words if word not in self._rows]
        if len(self._rows) + len(new) >= len(self._table):
            # The system commits these pages only as they are written.
            size = 1 + max(self._capacity, len(words))
            if size != len(self._table):
                self._table = torch.empty(size, *model.network.filters.shape[:2])
            self._rows, new = {}, words
        for at in range(0, len(new), 1024):
            some, row = new[at : at + 1024], len(self._rows)
            vectors = model.embed(model.lexicon.lookup(some)).sum(1)
            self._table[row : row + len(some)] = packed.slot_scores(vectors, model.network.filters)
            self._rows.update(zip(some, range(row, row + len(some)), strict=True))
        return [self._rows[word] for word in words]


class DenseCorpus:
    """A corpus padded for the readable network, on its device, to be scored again and again."""

    def __init__(self, model: Model, corpus: Corpus) -> None:
        device = model.network.bias.device
        used = _distinct(corpus.ids, len(corpus.words))
        # No word is empty, so the first one here is zeros and serves as padding.
        self._lookup: Lookup = model.lexicon.lookup(["", *(corpus.words[w] for w in used)], device)
        ids = dense.with_padding(np.searchsorted(used, corpus.ids) + 1, device)
        self._size = len(corpus)
        self._groups = []
        all_lengths = corpus.lengths
        for rows in dense.similar_lengths(all_lengths):
            starts = torch.from_numpy(corpus.offsets[rows]).to(device)
            lengths = torch.from_numpy(all_lengths[rows]).to(device)
            matrix = dense.padded(ids, starts, lengths, int(all_lengths[rows[0]]))
            self._groups.append((rows, matrix, lengths))

    @torch.no_grad()
    def visit(self, model: Model, visitor: Visitor) -> None:
        vectors = model.embed(self._lookup)
        for rows, matrix, lengths in self._groups:
            visitor(rows, *model.network.best_windows(vectors[matrix], lengths))

    def logits(self, model: Model) -> np.ndarray:
        return _logits(model, self._size, lambda visitor: self.visit(model, visitor))


def _distinct(ids: np.ndarray, words: int) -> np.ndarray:
    used = np.zeros(words, bool)
    used[ids] = True
    return np.flatnonzero(used)


def _logits(model: Model, size: int, visit: Callable[[Visitor], None]) -> np.ndarray:
    logits = np.empty((size, len(model.classes)), np.float32)

    def classify(rows: np.ndarray, best: Tensor, _winners: Tensor) -> None:
        logits[rows] = model.network.classify(best).cpu().numpy()

    visit(classify)
    return logits
