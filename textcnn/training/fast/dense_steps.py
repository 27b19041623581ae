"""Training steps on a GPU.

At small batches a GPU's time goes on launching kernels. So the texts stay on the device, batches
are padded to a few fixed lengths, and on CUDA each shape's step is recorded once and replayed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.fast import dense
from textcnn.model.fast.checks import word_vectors
from textcnn.model.fast.replayable import Slots, Windows, distinct_words
from textcnn.model.model import Model
from textcnn.training.fast.optimizer import Schedule
from textcnn.training.fast.steps import FastSteps
from textcnn.training.objective import Objective


def padded_length(longest: int) -> int:
    """16, 32, 48, 64, 96, 128, 192, ...: few shapes, with little waste."""
    stride = max(16, 2 ** (longest.bit_length() - 2))
    return max(-(-longest // stride), 1) * stride


@dataclass
class _Recording:
    graph: torch.cuda.CUDAGraph
    rows: Tensor
    rates: Schedule
    logits: Tensor
    by_words: tuple[Tensor, Tensor]


class DenseSteps(FastSteps):
    def __init__(
        self, model: Model, config: RunConfig, objective: Objective, offsets: np.ndarray
    ) -> None:
        super().__init__(model, config, objective, compiled=False)
        self._device = device = model.vectors.device
        self._max_pooled = model.pooling == "max"
        self._lengths = np.diff(offsets)
        self._spans = torch.from_numpy(np.stack([offsets[:-1], self._lengths], 1)).to(device)
        self._ids = torch.zeros(int(offsets[-1]) + 1, dtype=torch.int64, device=device)
        self._slots, self._room = Slots(model.network), 0  # for a batch's distinct words
        self._recordings: dict[tuple[int, int], _Recording] = {}
        self._stream = _side_stream("recording") if device.type == "cuda" else None

    def read(self, ids: np.ndarray) -> None:
        self._ids.copy_(dense.with_padding(ids, self._device))

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        firsts = range(0, len(rows), batch_size)
        longest = np.maximum.reduceat(self._lengths[rows], firsts).tolist()
        on_device = torch.from_numpy(rows).to(self._device)
        self._make_room(on_device, batch_size)
        batches = on_device.split(batch_size)
        schedule = self._optimizer.schedule(len(batches))
        logits = self._model.vectors.new_empty(len(rows), len(self._model.classes))
        steps = zip(firsts, longest, batches, schedule, logits.split(batch_size), strict=True)
        for first, length, batch, rates, out in steps:
            length = padded_length(length)
            if len(batch) * length > 2 * dense.MOST_POSITIONS:
                self._step_in_groups(rows[first : first + batch_size], batch, rates, out)
            elif self._stream is None:
                out.copy_(self._step(batch, [(len(batch), length)], rates))
            else:
                out.copy_(self._replay(batch, length, rates, self._stream))
        return logits.cpu().numpy()

    def _make_room(self, rows: Tensor, batch_size: int) -> None:
        """For the most distinct words in any of these batches, and a little more for later ones."""
        (starts, lengths), words = self._spans[rows].T, len(self._model.vectors)
        texts = torch.repeat_interleave(lengths)  # [position]
        positions = torch.arange(len(texts), device=self._device)
        ids = self._ids[positions + (starts + lengths - lengths.cumsum(0))[texts]]
        pairs = (texts // batch_size * words + ids).unique()
        if (most := 1 + int(torch.bincount(pairs // words, minlength=1).max())) > self._room:
            self._room = -(-(most + most // 12) // 32) * 32
            self._recordings.clear()

    def _step_in_groups(
        self, rows: np.ndarray, batch: Tensor, rates: Schedule, out: Tensor
    ) -> None:
        lengths = self._lengths[rows]
        groups = list(dense.similar_lengths(lengths))
        order = torch.from_numpy(np.concatenate(groups)).to(self._device)
        shapes = [(len(group), int(lengths[group[0]])) for group in groups]
        out[order] = self._step(batch[order], shapes, rates)

    def _replay(
        self, rows: Tensor, length: int, rates: Schedule, stream: torch.cuda.Stream
    ) -> Tensor:
        shape = len(rows), length
        if (recording := self._recordings.get(shape)) is None:
            graph, fixed_rows, fixed_rates = torch.cuda.CUDAGraph(), rows.clone(), rates.clone()
            pool = next((each.graph.pool() for each in self._recordings.values()), None)
            if pool is None:
                torch.cuda.empty_cache()  # earlier recordings' memory can serve nothing else
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                torch.cuda.current_blas_handle()  # which cannot be made while recording
                graph.capture_begin(pool)
                try:
                    logits = self._step(fixed_rows, [shape], fixed_rates)
                finally:
                    graph.capture_end()
            recording = _Recording(graph, fixed_rows, fixed_rates, logits, self._by_words)
            self._recordings[shape] = recording
        recording.rows.copy_(rows)
        recording.rates.copy_(rates)
        recording.graph.replay()
        self._by_words = recording.by_words
        return recording.logits

    def _both(self, first: Callable[[], None], second: Callable[[], None]) -> None:
        """A recording gets two branches, which the GPU runs side by side."""
        if self._stream is None or not torch.cuda.is_current_stream_capturing():
            return super()._both(first, second)
        branch = _side_stream("branch")
        branch.wait_stream(self._stream)
        with torch.cuda.stream(branch):
            first()
        second()
        return self._stream.wait_stream(branch)

    def _step(self, rows: Tensor, shapes: list[tuple[int, int]], rates: Schedule) -> Tensor:
        """Learn from `rows`, which fall into consecutive groups of (texts, padded length)."""
        network, optimizer = self._model.network, self._optimizer
        spans = self._spans[rows].split([texts for texts, _ in shapes])
        groups = [
            Windows(self._slots, self._ids, each, length)
            for each, (_, length) in zip(spans, shapes, strict=True)
        ]
        read = _joined([group.ids.flatten() for group in groups])
        ids, places = distinct_words(read, len(self._model.vectors), self._room)
        parts = zip(groups, places.split([group.ids.numel() for group in groups]), strict=True)
        placed = [(group, part.view_as(group.ids)) for group, part in parts]
        optimizer.catch_up(ids, rates)
        vectors = word_vectors(network, ids)  # [word, dim]
        filters, bias = optimizer.layers.filters.data, optimizer.layers.bias
        weights = filters.flatten(0, 1)

        def differentiate(push: Tensor | None) -> tuple[Tensor, list[Tensor]]:
            words = vectors if push is None else vectors + push
            with _as_precise_as_convolutions():
                table = F.linear(words, weights).view(-1, *filters.shape[:2])
            scores = [group.scores(table, at) for group, at in placed]
            winners: list[Tensor | None] = [None] * len(scores)
            if self._max_pooled:  # only the winner needs its bias and activation
                # `max`, not `amax`: the first window wins a tie and takes the whole gradient.
                scores, winners = map(list, zip(*(each.max(1) for each in scores), strict=True))
                best = _joined([each.requires_grad_() for each in scores])
                pooled = network.activation(best.flatten(1) + bias)
            else:
                pooled = _joined([
                    group.pool(network, each.requires_grad_(), bias)
                    for group, each in zip(groups, scores, strict=True)
                ])  # fmt: skip
            logits, by_scores = self._logits_and_gradients(pooled, rows, scores)
            by_table = table.zero_()
            for (group, at), amounts, won in zip(placed, by_scores, winners, strict=True):
                group.add_gradient(by_table, at, amounts, won)
            by_table = by_table.flatten(1)
            with _as_precise_as_convolutions():
                torch.mm(by_table.T, words, out=optimizer.gradients.filters.flatten(0, 1))
                by_words = by_table @ weights if optimizer.trains_vectors else words[:0]
            return logits, [optimizer.gradient, by_words]

        return self._update(differentiate, ids, vectors, rates)


@contextmanager
def _as_precise_as_convolutions() -> Iterator[None]:
    """torch lets convolutions use the tensor cores by default, and these products stand for one."""
    matmul, cudnn = torch.backends.cuda.matmul, cast(Any, torch.backends.cudnn)
    before, matmul.fp32_precision = matmul.fp32_precision, cudnn.conv.fp32_precision
    try:
        yield
    finally:
        matmul.fp32_precision = before


@cache
def _side_stream(purpose: str) -> torch.cuda.Stream:
    """One for each purpose serves every run, because torch keeps memory aside for each stream."""
    return torch.cuda.Stream()


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)
