"""Training steps on a CPU, along the packed fast path."""

import numpy as np
import torch
from torch import Tensor

from textcnn.model.fast import packed
from textcnn.model.network import TextCNN
from textcnn.training.fast.optimizer import LAYERS, Optimizer
from textcnn.training.objective import Objective


class PackedSteps:
    def __init__(
        self, network: TextCNN, optimizer: Optimizer, objective: Objective, offsets: np.ndarray
    ) -> None:
        self._network, self._optimizer, self._objective = network, optimizer, objective
        self._path = packed.Packed(network)
        self._offsets = offsets
        self.vector_gradient = torch.empty(0)  # of the last batch's distinct words
        self.vector_ids = torch.empty(0)  # whose they are

    def read(self, ids: np.ndarray) -> None:
        """Take the training texts' word ids, which word dropout changes in each epoch."""
        self._ids = ids

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        """One step per batch of `rows`; returns the logits that each text got before its step."""
        batches = [rows[at : at + batch_size] for at in range(0, len(rows), batch_size)]
        schedule = self._optimizer.schedule(len(batches))
        return torch.cat(list(map(self._step, batches, schedule))).numpy()

    def _step(self, rows: np.ndarray, now: Tensor) -> Tensor:
        network, optimizer = self._network, self._optimizer
        ids, batch = self._path.pack(self._ids, self._offsets, rows)
        self.vector_ids = ids
        optimizer.catch_up(ids, now)
        vectors = network.vectors.data.index_select(0, ids)
        if network.frozen is not None:
            vectors += network.frozen.index_select(0, ids)
        logits = self._differentiate(vectors, batch, rows)
        if self._objective.adversarial and optimizer.trains_vectors:
            to_layers, to_vectors = optimizer.gradient.clone(), self.vector_gradient
            self._differentiate(vectors + self._objective.push(vectors, to_vectors), batch, rows)
            optimizer.gradient.lerp_(to_layers, 0.5)
            self.vector_gradient.lerp_(to_vectors, 0.5)

        optimizer.step_layers(now)
        if optimizer.trains_vectors:
            optimizer.step_vectors(ids, self.vector_gradient, now)
        return logits

    def _differentiate(self, vectors: Tensor, batch: packed.Batch, rows: np.ndarray) -> Tensor:
        """Fill in every gradient, and return the logits."""
        network, optimizer = self._network, self._optimizer
        best, winners = self._path.best_windows(packed.slot_scores(vectors, network.filters), batch)
        logits = network.classify(best.requires_grad_())
        to_logits = self._objective.gradient(logits.detach(), torch.from_numpy(rows))
        to_best, *to_head = torch.autograd.grad(logits, [best, *optimizer.layers[1:]], to_logits)
        for name, gradient in zip(LAYERS[1:], to_head, strict=True):
            optimizer.gradients[name].copy_(gradient)
        to_filters = optimizer.gradients["filters"]
        self.vector_gradient = self._path.backward(to_best, winners, batch, vectors, to_filters)
        return logits.detach()
