"""The fast path on a CPU: convolution and max-pooling without padding or repeated work.

A window's score is a sum of one dot product per word. So each distinct word is multiplied with
every filter slot once, and a window adds up a few of those rows.
"""

from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.model.network import TextCNN

# GPU servers often lack numba. There, the CPU runs the readable network.
AVAILABLE = find_spec("numba") is not None
_CACHE_LINE = 16  # floats


class Batch(NamedTuple):
    """Texts laid end to end."""

    tokens: np.ndarray  # int32 [position], rows of the slot scores
    starts: np.ndarray  # int64 [text + 1]


def slot_scores(vectors: Tensor, filters: Tensor) -> Tensor:
    """[word, dim] and [slot, filter, dim] -> [word, slot, filter]"""
    weights = filters.detach().flatten(0, 1)
    if torch.backends.mkldnn.is_available():
        # Twice as fast as `F.linear` on AMD processors, where MKL leaves AVX-512 unused.
        scores = torch.ops.mkldnn._linear_pointwise(vectors, weights, None, "none", [], "")
    else:
        scores = F.linear(vectors, weights)
    return scores.view(len(vectors), *filters.shape[:2])


class Packed:
    """`TextCNN.best_windows` and its gradient, on the network's own parameters."""

    def __init__(self, network: TextCNN) -> None:
        from textcnn.model.fast import kernels

        self._kernels = kernels
        self._network = network
        self._banks = np.array(network.widths, np.int64), np.array(network.margins, np.int64)
        self._shape = len(network.widths), network.filters.shape[1]
        self._threads = kernels.use_torch_threads()
        self._places = np.zeros(len(network.vectors), np.int32)

    def pack(self, ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[Tensor, Batch]:
        """The distinct ids of the texts at `rows`, and those texts as indices into them."""
        size = int((offsets[rows + 1] - offsets[rows]).sum())
        batch = Batch(np.empty(size, np.int32), np.empty(len(rows) + 1, np.int64))
        distinct = np.zeros(size + 1 + 32, np.int64)
        count = self._kernels.pack(ids, offsets, rows, self._places, distinct, *batch)
        # oneDNN compiles a product for each new shape, so round up with padding.
        return torch.from_numpy(distinct[: count + -count % 32]), batch

    def best_windows(self, scores: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each filter's best score and its window's number: [text, feature]."""
        shape = len(batch.starts) - 1, *self._shape
        best, winners = np.empty(shape, np.float32), np.empty(shape, np.int32)
        table = scores.flatten(1).numpy()
        # The gap keeps two threads from writing to one cache line.
        sums = np.zeros((self._threads, 2, table.shape[1] + shape[2] + _CACHE_LINE), np.float32)
        self._kernels.best_windows(table, *batch, *self._banks, best, winners, sums)
        return torch.from_numpy(best).flatten(1), torch.from_numpy(winners).flatten(1)

    def backward(
        self, to_best: Tensor, winners: Tensor, batch: Batch, vectors: Tensor, to_filters: Tensor
    ) -> Tensor:
        """Write the filters' gradient to `to_filters`, and return that of `vectors`, if trained."""
        network = self._network
        trained = len(vectors) if network.vectors.requires_grad else 0
        parts = torch.empty(self._threads, trained, vectors.shape[1])
        self._kernels.backward(
            to_best.numpy().reshape(-1, *self._shape),
            winners.numpy().reshape(-1, *self._shape),
            *batch,
            *self._banks,
            vectors.numpy(),
            network.filters.detach().numpy(),
            to_filters.numpy(),
            parts.numpy(),
        )
        to_vectors, *others = parts
        for part in others:
            to_vectors += part
        return to_vectors
