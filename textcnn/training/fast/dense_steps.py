"""Training steps on a GPU.

At small batches a GPU's time goes on launching kernels. So the texts stay on the device, batches
are padded to a few fixed lengths, and on CUDA each shape's step is recorded once and replayed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import call
from typing import Any

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.fast import dense
from textcnn.model.fast.checks import word_vectors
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
        self._sums = torch.zeros_like(
            model.vectors[: None if self._optimizer.trains_vectors else 0]
        )
        self._recordings: dict[tuple[int, int], _Recording | None] = {}
        self._stream = _branch(None, 0) if device.type == "cuda" else None
        self._pool = torch.cuda.graph_pool_handle() if device.type == "cuda" else None

    def read(self, ids: np.ndarray) -> None:
        self._ids.copy_(dense.with_padding(ids, self._device))

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        firsts = range(0, len(rows), batch_size)
        longest = np.maximum.reduceat(self._lengths[rows], firsts).tolist()
        batches = torch.from_numpy(rows).to(self._device).split(batch_size)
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
        if shape not in self._recordings:
            # The first step of a shape runs as usual, so that cuDNN can choose its kernels.
            self._recordings[shape] = None
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                logits = self._step(rows, [shape], rates)
            torch.cuda.current_stream().wait_stream(stream)
            return logits
        recording = self._recordings[shape]
        if recording is None:
            graph, fixed_rows, fixed_rates = torch.cuda.CUDAGraph(), rows.clone(), rates.clone()
            with torch.cuda.graph(graph, self._pool, stream):
                logits = self._step(fixed_rows, [shape], fixed_rates)
            recording = _Recording(graph, fixed_rows, fixed_rates, logits, self._by_words)
            self._recordings[shape] = recording
        recording.rows.copy_(rows)
        recording.rates.copy_(rates)
        recording.graph.replay()
        self._by_words = recording.by_words
        return recording.logits

    def _step(self, rows: Tensor, shapes: list[tuple[int, int]], rates: Schedule) -> Tensor:
        """Learn from `rows`, which fall into consecutive groups of (texts, padded length)."""
        network, optimizer = self._model.network, self._optimizer
        spans = self._spans[rows].split([texts for texts, _ in shapes])
        lengths = [each[:, 1] for each in spans]
        ids = _joined([
            dense.padded(self._ids, each[:, 0], each[:, 1], length).flatten()
            for each, (_, length) in zip(spans, shapes, strict=True)
        ])  # fmt: skip
        optimizer.catch_up(ids, rates)
        vectors = word_vectors(network, ids)  # [position, dim]
        # Keeping a graph keeps its memory from reuse while another stream still reads it.
        graphs = []

        def differentiate(push: Tensor | None) -> tuple[Tensor, list[Tensor]]:
            words = vectors.detach() if push is None else vectors + push
            words.requires_grad_(optimizer.trains_vectors)
            sizes = [texts * length for texts, length in shapes]
            groups = words.split(sizes) if len(sizes) > 1 else [words]
            pooled = [
                dense.features(
                    network, optimizer.layers, group.unflatten(0, shape), its_lengths,
                    max_pooled=self._max_pooled, map_banks=self._side_by_side,
                ).pooled
                for group, shape, its_lengths in zip(groups, shapes, lengths, strict=True)
            ]  # fmt: skip
            logits, loss = self._logits_and_loss(_joined(pooled), rows)
            inputs = [*optimizer.layers, *[words] * optimizer.trains_vectors]
            # Autograd's own thread has no CUDA context yet, which cuBLAS would warn of.
            with torch.autograd.set_multithreading_enabled(False):
                gradients = list(torch.autograd.grad(loss, inputs, retain_graph=True))
            graphs.append((loss, *gradients))
            if optimizer.trains_vectors:
                gradients[-1] = self._by_word(ids, gradients[-1])
            return logits, gradients

        logits, gradients = self._objective.gradients(differentiate, vectors)

        def step_layers() -> None:
            flat = [gradient.flatten() for gradient in gradients[: len(optimizer.layers)]]
            torch.cat(flat, out=optimizer.gradient)
            optimizer.step_layers(rates)

        def step_vectors() -> None:
            if optimizer.trains_vectors:
                self._by_words = ids, gradients[-1]
                optimizer.step_vectors(*self._by_words, rates)

        self._side_by_side(call, [step_layers, step_vectors])
        return logits

    def _by_word(self, ids: Tensor, gradient: Tensor) -> Tensor:
        """At each position, the gradient summed over that word's positions."""
        # Summing in a table of zeros needs no change of shape, so it can be replayed.
        sums = self._sums.index_add_(0, ids, gradient).index_select(0, ids)
        self._sums.index_fill_(0, ids, 0)
        return sums

    def _side_by_side(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        """As `map`. No one piece of a small step fills a GPU, so each gets a stream of its own."""
        if self._stream is None:
            return list(map(work, *arguments))
        main, results = torch.cuda.current_stream(), []
        streams = [_branch(main, number) for number in range(len(arguments[0]))]
        for stream, *each in zip(streams, *arguments, strict=True):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                results.append(work(*each))
        for stream in streams:
            main.wait_stream(stream)
        return results


@cache
def _branch(parent: torch.cuda.Stream | None, number: int) -> torch.cuda.Stream:
    """The same streams serve every run, because torch keeps memory aside for each stream."""
    return torch.cuda.Stream()


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)
