"""What the CPU's and the GPU's fast steps share: the optimizer, and all that follows pooling."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.model import Model
from textcnn.training.fast.optimizer import Optimizer, Schedule
from textcnn.training.objective import Differentiate, Objective
from textcnn.training.steps import Gradients


class FastSteps:
    def __init__(
        self, model: Model, config: RunConfig, objective: Objective, *, compiled: bool
    ) -> None:
        self._model, self._objective, self._dropout = model, objective, config.dropout
        self._optimizer = Optimizer(model.network, config, compiled=compiled)
        self._by_words = torch.empty(0), torch.empty(0)  # the last batch's ids and their gradient

    def settled(self) -> AbstractContextManager[None]:
        return self._optimizer.settled()

    def gradients(self) -> Gradients:
        return Gradients(self._optimizer.gradients, *self._by_words)

    def _logits_and_gradients(
        self, pooled: Tensor, rows: Tensor, scores: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """Those of the `scores` that were pooled. The later layers' go to the optimizer."""
        layers, features = self._optimizer.layers, F.dropout(pooled, self._dropout)
        logits = F.linear(features, layers.output, layers.output_bias)
        loss = self._objective.loss(logits, rows, features, layers.output)
        # Autograd's own thread has no CUDA context yet, which cuBLAS would warn of.
        with torch.autograd.set_multithreading_enabled(False):
            gradients = torch.autograd.grad(loss, [*layers[1:], *scores])
        for kept, gradient in zip(self._optimizer.gradients[1:], gradients, strict=False):
            kept.copy_(gradient)
        return logits.detach(), list(gradients[-len(scores) :])

    def _update(
        self, differentiate: Differentiate, ids: Tensor, vectors: Tensor, rates: Schedule
    ) -> Tensor:
        """Take the step for a batch with these distinct words, and return its logits."""

        def step_vectors() -> None:
            if self._optimizer.trains_vectors:
                self._by_words = ids, by_words
                self._optimizer.step_vectors(ids, by_words, rates)

        logits, (_, by_words) = self._objective.gradients(differentiate, vectors)
        self._both(partial(self._optimizer.step_layers, rates), step_vectors)
        return logits

    def _both(self, first: Callable[[], None], second: Callable[[], None]) -> None:
        """Two pieces of work that do not depend on each other."""
        first()
        second()
