"""A whole corpus through the network, by the quickest path that gives the network's answers."""

import os
import threading
from collections.abc import Callable
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np
import torch

from textcnn.model import windows
from textcnn.model.fast import dense, packed
from textcnn.model.fast.dense import Features
from textcnn.model.model import Model
from textcnn.text.corpus import Corpus, distinct_ids

# Gets some texts' positions in the corpus, and their features.
Visitor = Callable[[np.ndarray, Features], None]

TABLE_BYTES = 128 * 2**20
_FEW_TOKENS = 2000  # below this, loading the compiled loops costs more than they save
_FEW_TEXTS = 100
_TEXTS_PER_FILL = 2**14
_SCORES_PER_VISIT = 2**17  # few enough to stay in the processor's cache

# Without OpenMP, numba's thread pool takes one caller at a time.
_lock = threading.RLock()


def _after_fork() -> None:
    """The child would wait for ever for its parent's OpenMP threads, or for a held lock."""
    global _lock
    _lock = threading.RLock()
    torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class Pooler:
    """Pools with fixed weights, remembering each word's slot scores. Safe under threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._table = np.empty(0, np.float32)
        self._rows: dict[str, int] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Pooler, (self.model,)  # the table is only a cache

    @torch.no_grad()
    def visit(self, corpus: Corpus, visitor: Visitor) -> None:
        """Show every text to the visitor once, a few at a time."""
        if len(corpus.ids) > _FEW_TOKENS and self.model.vectors.is_cpu and self._can_pack():
            for first in range(0, len(corpus), _TEXTS_PER_FILL):
                with _lock:
                    self._visit(corpus, first, min(first + _TEXTS_PER_FILL, len(corpus)), visitor)
        else:
            DenseCorpus(self.model, corpus).visit(visitor)

    def logits(self, corpus: Corpus) -> np.ndarray:
        if not self.model.is_textbook:
            return network_logits(self.model, corpus)
        if len(corpus) <= _FEW_TEXTS and len(corpus.ids) <= _FEW_TOKENS and self._is_cpu_max:
            return self._logits_one_by_one(corpus)
        return _logits(self.model, len(corpus), lambda visitor: self.visit(corpus, visitor))

    def _can_pack(self) -> bool:
        with _lock:
            return self.model.can_pack

    @cached_property
    def _is_cpu_max(self) -> bool:
        return self.model.vectors.is_cpu and self.model.pooling == "max"

    def _logits_one_by_one(self, corpus: Corpus) -> np.ndarray:
        """In numpy, whose calls cost less than torch's, and with no loops to load."""
        model = self.model
        best = np.empty((len(corpus), len(model.filter_widths)), np.float32)
        for text, out in enumerate(best):
            with _lock:
                rows = self._fill(["", *corpus.tokens(text)])
                banks = windows.bank_scores(self._table, rows, model.widths, model.margins)
                np.concatenate([scores.max(0) for scores in banks], out=out)
        bias, output, output_bias = self._head
        return model.activate(best + bias) @ output.T + output_bias

    @cached_property
    def _head(self) -> list[np.ndarray]:
        return [each.numpy() for each in self.model.layers[1:]]

    @property
    def _capacity(self) -> int:
        return max(TABLE_BYTES // (4 * self.model.layers.filters[..., 0].numel()), 1)

    def _visit(self, corpus: Corpus, first: int, end: int, visitor: Visitor) -> None:
        model, ids = self.model, corpus.ids[corpus.offsets[first] : corpus.offsets[end]]
        used = distinct_ids(ids, len(corpus.words))
        words = [corpus.words[word] for word in used.tolist()]
        if model.lexicon.noise is None:  # unknown words share the padding's row
            known = model.lexicon.knows(words)
            used, words = used[known], list(compress(words, known.tolist()))
        if len(used) > self._capacity and end - first > 1:
            self._visit(corpus, first, (first + end) // 2, visitor)
            self._visit(corpus, (first + end) // 2, end, visitor)
            return
        rows = np.zeros(len(corpus.words), np.int32)
        rows[used] = self._fill(words)
        tokens, starts = rows.take(ids), corpus.offsets[first : end + 1] - corpus.offsets[first]

        path, table = packed.PATHS[model.pooling](model.network), torch.from_numpy(self._table)
        # Max-pooling keeps a score for each text, and mean-pooling one for each window.
        kept = np.arange(end - first) + (0 if model.pooling == "max" else starts[:-1] // 8)
        visits = kept // max(_SCORES_PER_VISIT // len(model.filter_widths), 1)
        for at, stop in pairwise([*np.flatnonzero(np.diff(visits, prepend=-1)), end - first]):
            found = path.features(table, packed.Batch(tokens, starts[at : stop + 1]))
            visitor(np.arange(first + at, first + stop), found)

    def _fill(self, words: list[str]) -> list[int]:
        """The words' rows in the table, which starts afresh when it is full. Row 0 is zeros."""
        try:
            return list(map(self._rows.__getitem__, words)) if self._rows else self._add(words)
        except KeyError:
            return self._add(words)

    def _add(self, words: list[str]) -> list[int]:
        model, filters = self.model, self.model.layers.filters
        new = [word for word in dict.fromkeys(words) if word not in self._rows]
        if len(self._rows) + len(new) >= len(self._table):
            # The system commits these pages only as they are written.
            size = 2 + max(self._capacity, len(words))
            if size != len(self._table):
                self._table = np.empty((size, *filters.shape[:2]), np.float32)
            self._rows, new = {}, list(dict.fromkeys(["", *words]))
        is_bulk = len(new) > 1 + _FEW_TOKENS and model.can_pack
        score = packed.slot_scores if is_bulk else windows.slot_scores
        for at in range(0, len(new), 1024):
            some, row = new[at : at + 1024], len(self._rows)
            vectors = model.embed(model.lexicon.lookup(some)).sum(1)
            self._table[row : row + len(some)] = score(vectors, filters)
            self._rows.update(zip(some, range(row, row + len(some)), strict=True))
        return [self._rows[word] for word in words]


class DenseCorpus:
    """A corpus padded on the model's device, to be scored again and again as the model trains."""

    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._model, device = model, model.vectors.device
        used = distinct_ids(corpus.ids, len(corpus.words))
        # No word is empty, so the first one here is zeros and serves as padding.
        self._lookup = model.lexicon.lookup(["", *(corpus.words[w] for w in used)], device)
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
    def visit(self, visitor: Visitor) -> None:
        model = self._model
        vectors, max_pooled = model.embed(self._lookup).sum(1), model.pooling == "max"
        for rows, matrix, lengths in self._groups:
            batch = vectors[matrix], lengths
            visitor(
                rows, dense.features(model.network, model.layers, *batch, max_pooled=max_pooled)
            )

    def logits(self) -> np.ndarray:
        return _logits(self._model, self._size, self.visit)


@torch.no_grad()
def network_logits(model: Model, corpus: Corpus) -> np.ndarray:
    """By network.py itself. A batch has texts of one length, so no edit can let padding count."""
    device, lengths = model.vectors.device, corpus.lengths
    logits = np.empty((len(corpus), len(model.classes)), np.float32)
    for length in np.unique(lengths).tolist():
        alike = np.flatnonzero(lengths == length)
        for group in dense.similar_lengths(lengths[alike]):
            rows = alike[group]
            words = [corpus.words[word] for word in corpus.take(rows).ids.tolist()]
            ids, spare, _ = model.lexicon.lookup(words, device)
            if spare is not None:  # each channel has it
                spare = spare.view(len(rows), length, -1) * (1 if model.frozen is None else 2)
            batch = ids.view(len(rows), length), torch.from_numpy(lengths[rows]).to(device)
            logits[rows] = model.network(*batch, spare).cpu().numpy()
    return logits


def _logits(model: Model, size: int, visit: Callable[[Visitor], None]) -> np.ndarray:
    logits = np.empty((size, len(model.classes)), np.float32)

    def classify(rows: np.ndarray, found: Features) -> None:
        logits[rows] = model.classify(found.pooled).cpu().numpy()

    visit(classify)
    return logits
