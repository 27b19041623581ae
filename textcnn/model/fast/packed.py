"""The fast path on a CPU: convolution and pooling without padding or repeated work.

A window's score is a sum of one dot product per word. So each distinct word is multiplied with
every filter slot once, and a window adds up a few of those rows.
"""

import os
import sys
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.model.fast.dense import Features
from textcnn.model.layers import margins, shared_layers
from textcnn.model.network import PADDING, TextCNN
from textcnn.model.windows import window_count

HAS_NUMBA = find_spec("numba") is not None  # GPU servers often lack it
_HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
_CACHE_LINE = 16  # floats


def available() -> bool:
    kernels = sys.modules.get("textcnn.model.fast.kernels")
    return HAS_NUMBA and (kernels is None or os.getpid() == kernels.PROCESS)


class Batch(NamedTuple):
    """Texts laid end to end."""

    tokens: np.ndarray  # int32 [position], rows of the slot scores
    starts: np.ndarray  # int64 [text + 1]


class _Sparse(NamedTuple):
    """A matrix as its entries that are not zero, row after row."""

    firsts: np.ndarray  # [row + 1]
    columns: np.ndarray
    amounts: np.ndarray

    @classmethod
    def empty(cls, rows: int, entries: int) -> "_Sparse":
        columns, amounts = np.empty(entries, np.int32), np.empty(entries, np.float32)
        return cls(np.zeros(rows + 1, np.int32), columns, amounts)

    def times(self, matrix: Tensor) -> Tensor:
        size = self.firsts[-1]
        columns, amounts = (torch.from_numpy(each[:size]) for each in self[1:])
        return F.embedding_bag(
            columns, matrix, torch.from_numpy(self.firsts), mode="sum",
            per_sample_weights=amounts, include_last_offset=True,
        )  # fmt: skip


def slot_scores(vectors: Tensor, filters: Tensor) -> Tensor:
    """[word, dim] and [slot, filter, dim] -> [word, slot, filter]"""
    weights = filters.flatten(0, 1)
    if _HAS_AVX512 and torch.backends.mkldnn.is_available():
        # Twice as fast as `F.linear` on AMD processors, where MKL leaves AVX-512 unused.
        scores = torch.ops.mkldnn._linear_pointwise(vectors, weights, None, "none", [], "")
    else:
        scores = F.linear(vectors, weights)
    return scores.view(len(vectors), *filters.shape[:2])


class MaxPath:
    """For one batch after another: `scores`, then `pool`, then `backward` if it is training."""

    def __init__(self, network: TextCNN) -> None:
        from textcnn.model.fast import kernels

        self._kernels, self._network = kernels, network
        self._layers = shared_layers(network)[1]
        self._banks = np.array(network.widths, np.int64), np.array(margins(network), np.int64)
        self._shape = len(network.widths), self._layers.filters.shape[1]
        self._threads = kernels.use_torch_threads()
        self._places = np.zeros(len(network.embedding.weight), np.int32)
        self._trains_vectors = network.embedding.weight.requires_grad

    def pack(self, ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[Tensor, Batch]:
        """The distinct ids of the texts at `rows`, and those texts as indices into them."""
        size = int((offsets[rows + 1] - offsets[rows]).sum())
        batch = Batch(np.empty(size, np.int32), np.empty(len(rows) + 1, np.int64))
        distinct = np.zeros(size + 1 + 32, np.int64)
        count = self._kernels.pack(ids, offsets, rows, self._places, distinct, *batch)
        # oneDNN compiles a product for each new shape, so round up with padding.
        return torch.from_numpy(distinct[: count + -count % 32]), batch

    def features(self, table: Tensor, batch: Batch) -> Features:
        scores, winners = self._best_windows(table, batch)
        return Features(self.pool(scores, self._layers.bias), scores, winners)

    def scores(self, table: Tensor, batch: Batch) -> Tensor:
        """Those of the windows that pooling reads, before their bias: [window, feature]."""
        scores, self._winners = self._best_windows(table, batch)
        return scores

    def pool(self, scores: Tensor, bias: Tensor) -> Tensor:
        """[text, feature]"""
        return self._network.activation(scores + bias)

    def backward(
        self, by_scores: Tensor, batch: Batch, vectors: Tensor, by_filters: Tensor
    ) -> Tensor:
        """Write the filters' gradient to `by_filters`, and return that of `vectors`, if trained."""
        filters = self._layers.filters.flatten(0, 1)
        if not len(batch.tokens):  # the loop reads token 0 for every place outside a text
            batch = batch._replace(tokens=np.zeros(1, np.int32))
        by_slot = _Sparse.empty(len(filters), len(filters) * len(by_scores))
        self._kernels.winning_words(
            by_scores.numpy().reshape(-1, *self._shape),
            self._winners.numpy().reshape(-1, *self._shape),
            *batch,
            *self._banks,
            *by_slot,
        )
        by_filters.view_as(filters).copy_(by_slot.times(vectors))
        if not self._trains_vectors:
            return vectors[:0]
        by_word = _Sparse.empty(len(vectors) + 1, by_slot.firsts[-1])
        self._kernels.transpose(*by_slot, *by_word)
        return by_word._replace(firsts=by_word.firsts[:-1]).times(filters)

    def _best_windows(self, table: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        shape = len(batch.starts) - 1, *self._shape
        best, winners = np.empty(shape, np.float32), np.empty(shape, np.int32)
        rows = table.flatten(1).numpy()
        # The gap keeps two threads from writing to one cache line.
        sums = np.zeros((self._threads, 2, rows.shape[1] + shape[2] + _CACHE_LINE), np.float32)
        self._kernels.best_windows(rows, *batch, *self._banks, best, winners, sums)
        return torch.from_numpy(best).flatten(1), torch.from_numpy(winners).flatten(1)


class MeanPath(MaxPath):
    """Every window counts, so all their scores are kept, and all of them pass gradient."""

    def features(self, table: Tensor, batch: Batch) -> Features:
        pooled = self.pool(self.scores(table, batch), self._layers.bias)
        return Features(pooled, *self._best_windows(table, batch))

    def scores(self, table: Tensor, batch: Batch) -> Tensor:
        counts = window_count(np.diff(batch.starts)[:, None], *self._banks)  # [text, bank]
        most = counts.max(1)
        self._firsts = most.cumsum() - most
        texts = np.arange(len(most)).repeat(most)  # [window]
        real = (np.arange(len(texts)) - self._firsts[texts])[:, None] < counts[texts]
        self._texts = torch.from_numpy(texts)
        self._shares = torch.from_numpy(real / counts[texts]).float()[..., None]
        scores = np.zeros((len(texts), *self._shape), np.float32)
        self._kernels.add_windows(table.numpy(), *batch, *self._banks, self._firsts, scores, False)
        return torch.from_numpy(scores).flatten(1)

    def pool(self, scores: Tensor, bias: Tensor) -> Tensor:
        parts = (super().pool(scores, bias).unflatten(1, self._shape) * self._shares).flatten(1)
        return parts.new_zeros(len(self._firsts), len(bias)).index_add(0, self._texts, parts)

    def backward(
        self, by_scores: Tensor, batch: Batch, vectors: Tensor, by_filters: Tensor
    ) -> Tensor:
        filters, by_windows = self._layers.filters, by_scores.numpy().reshape(-1, *self._shape)
        by_table = torch.zeros(len(vectors), *filters.shape[:2])
        self._kernels.add_windows(
            by_table.numpy(), *batch, *self._banks, self._firsts, by_windows, True
        )
        by_table[PADDING] = 0
        torch.mm(by_table.flatten(1).T, vectors, out=by_filters.flatten(0, 1))
        return by_table.flatten(1)[: len(vectors) * self._trains_vectors] @ filters.flatten(0, 1)


PATHS = {"max": MaxPath, "mean": MeanPath}
