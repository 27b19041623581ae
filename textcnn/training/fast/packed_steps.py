"""Training steps on a CPU, along the packed fast path."""

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.fast import packed
from textcnn.model.model import Model
from textcnn.training.fast.optimizer import Schedule
from textcnn.training.fast.steps import FastSteps
from textcnn.training.objective import Objective


class PackedSteps(FastSteps):
    def __init__(
        self, model: Model, config: RunConfig, objective: Objective, offsets: np.ndarray
    ) -> None:
        super().__init__(model, config, objective, compiled=True)
        self._path = packed.PATHS[model.pooling](model.network)
        self._offsets, self._filters = offsets, model.layers.filters
        self._vectors, self._frozen = model.vectors, model.frozen

    def read(self, ids: np.ndarray) -> None:
        self._ids = ids

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        batches = [rows[at : at + batch_size] for at in range(0, len(rows), batch_size)]
        schedule = self._optimizer.schedule(len(batches))
        return torch.cat(list(map(self._step, batches, schedule))).numpy()

    def _step(self, rows: np.ndarray, rates: Schedule) -> Tensor:
        path, optimizer = self._path, self._optimizer
        ids, batch = path.pack(self._ids, self._offsets, rows)
        optimizer.catch_up(ids, rates)
        vectors = self._vectors.index_select(0, ids)
        if self._frozen is not None:
            vectors += self._frozen.index_select(0, ids)

        def differentiate(push: Tensor | None) -> tuple[Tensor, list[Tensor]]:
            words = vectors if push is None else vectors + push
            scores = path.scores(packed.slot_scores(words, self._filters), batch).requires_grad_()
            pooled = path.pool(scores, optimizer.layers.bias)
            logits, [by_scores] = self._logits_and_gradients(
                pooled, torch.from_numpy(rows), [scores]
            )
            by_words = path.backward(by_scores, batch, words, optimizer.gradients.filters)
            return logits, [optimizer.gradient, by_words]

        return self._update(differentiate, ids, vectors, rates)
