"""What the CPU's and the GPU's fast steps share: the optimizer, and all that follows pooling."""

from contextlib import AbstractContextManager

import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.model import Model
from textcnn.training.fast.optimizer import Optimizer
from textcnn.training.objective import Objective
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

    def _logits_and_loss(self, pooled: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        layers, features = self._optimizer.layers, F.dropout(pooled, self._dropout)
        logits = F.linear(features, layers.output, layers.output_bias)
        return logits.detach(), self._objective.loss(logits, rows, features, layers.output)
