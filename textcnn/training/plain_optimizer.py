"""A run's optimizer settings, in terms of torch.optim."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, optim

from textcnn.config import RunConfig
from textcnn.model.network import PADDING, TextCNN
from textcnn.training.steps import averaging_rates

# For the layers, and for the word vectors. SparseAdam leaves alone the words that a batch lacks.
OPTIMIZERS: dict[str, tuple[Any, Any]] = {
    "sgd": (optim.SGD, optim.SGD),
    "adadelta": (partial(optim.Adadelta, rho=0.95), partial(optim.Adadelta, rho=0.95)),
    "adam": (optim.Adam, optim.SparseAdam),
}


class PlainOptimizer:
    def __init__(self, network: TextCNN, config: RunConfig) -> None:
        self._network, self._config, self._steps = network, config, 0
        self._vectors = network.embedding.weight
        layers = {
            name: weights
            for name, weights in network.named_parameters()
            if weights.requires_grad and weights is not self._vectors
        }

        def l2(name: str) -> float:
            covered = {"output": name.startswith("output.")}
            return config.l2 * covered.get(config.l2_covers, not name.endswith("bias"))

        for_layers, for_vectors = OPTIMIZERS[config.optimizer]
        groups = [{"params": weights, "weight_decay": l2(name)} for name, weights in layers.items()]
        self._optimizers = [for_layers(groups, config.learning_rate)]
        rate = config.learning_rate * config.vector_rate * config.vector_strength
        if self._vectors.requires_grad and rate:
            group = {
                "params": self._vectors,
                "weight_decay": config.l2 * (config.l2_covers == "all"),
            }
            self._optimizers.append(for_vectors([group], rate))
        stair = partial(optim.lr_scheduler.StepLR, step_size=config.decay_steps, gamma=config.decay)
        self._stairs = list(map(stair, self._optimizers))
        self._layers = list(layers.values())
        self._averages = [layer.data.clone() for layer in self._layers]

    @torch.no_grad()
    def step(self, ids: Tensor) -> None:
        """`ids` are the words of the batch whose gradients the network holds."""
        config, gradient = self._config, self._vectors.grad
        if config.optimizer == "adam" and gradient is not None:
            used = ids[ids != PADDING].unique()
            self._vectors.grad = torch.sparse_coo_tensor(
                used[None], gradient[used], gradient.shape, check_invariants=False
            )
        for each in (*self._optimizers, *self._stairs):
            each.step()
        if config.max_norm:
            self._network.output.weight.renorm_(2, 0, config.max_norm)
        rate = float(averaging_rates(config, np.array(self._steps)))
        for average, layer in zip(self._averages, self._layers, strict=True):
            average.lerp_(layer, rate)
        self._steps += 1

    @contextmanager
    def settled(self) -> Iterator[None]:
        current = [layer.data.clone() for layer in self._layers]
        self._set(self._averages)
        self._network.eval()
        try:
            yield
        finally:
            self._network.train()
            self._set(current)

    def _set(self, values: list[Tensor]) -> None:
        for layer, new in zip(self._layers, values, strict=True):
            layer.data.copy_(new)
