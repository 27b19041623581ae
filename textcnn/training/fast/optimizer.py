"""SGD, Adadelta and Adam, touching only the word vectors that a batch used.

For SGD and Adadelta that is exact: an idle row only shrinks, or its averages only fade, and
both can be caught up later. Adam is lazy, as `torch.optim.SparseAdam` is.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.layers import BLOCK, Layers, shared_layers
from textcnn.model.network import PADDING, TextCNN
from textcnn.training.fast import rules
from textcnn.training.steps import averaging_rates, learning_rates

_L2_COVERS = {
    "output": ("output", "output_bias"),
    "layers": ("filters", "output"),
    "all": ("filters", "output"),
}

# One step's numbers, in these columns. It is a tensor so that a CUDA graph can replay with others.
Schedule = Tensor
RATE, EPS, ROW_RATE, ROW_EPS, CLOCK, NEXT_CLOCK, AVERAGE_RATE = range(7)


class Optimizer:
    """Call `catch_up` before reading vectors; fill `gradients`; then `step`."""

    def __init__(self, network: TextCNN, config: RunConfig, *, compiled: bool) -> None:
        self._network, self._config = network, config
        self._kind = rules.KINDS[config.optimizer]
        self._update = self._update_compiled if compiled else self._update_tensors
        self._steps = 0
        self._clock = 0.0

        # The layers share one buffer, so that a step is one pass over it.
        weights, layers = shared_layers(network)
        self.layers = Layers(*(layer.detach().requires_grad_() for layer in layers))
        self._weights, self._gradient = weights, torch.zeros_like(weights)
        self.gradient = self._gradient.view(-1)[: sum(map(torch.numel, layers))]
        self.gradients = layers.views_of(self._gradient)
        self._state = weights.new_zeros(len(weights), 2, BLOCK)
        self._blocks = torch.arange(len(weights))
        self._average = weights.clone() if config.averaging else None

        self._vectors = network.embedding.weight.data
        self.trains_vectors = network.embedding.weight.requires_grad
        words, dim = self._vectors.shape
        self._row_state = weights.new_zeros(words if self.trains_vectors else 0, 2, dim)
        self._stamps = weights.new_zeros(words)  # the clock up to which each row is current
        self._shrinks = self.trains_vectors and config.l2 > 0 and config.l2_covers == "all"

    def schedule(self, count: int) -> Tensor:
        """The next `count` steps' numbers: [step, column]."""
        config = self._config
        steps = np.arange(self._steps, self._steps + count)
        self._steps += count
        rate = learning_rates(config, steps)
        eps = row_eps = np.full(count, rules.ADADELTA_EPS)
        ticks = np.ones(count)
        if self._kind == rules.ADAM:
            correction = np.sqrt(1 - rules.BETA2 ** (steps + 1))
            rate = rate * correction / (1 - rules.BETA1 ** (steps + 1))
            eps, row_eps = rules.ADAM_EPS * correction, np.full(count, rules.ADAM_EPS)
        row_rate = rate * config.vector_rate * config.vector_strength
        if self._shrinks:
            # (1 - rate * l2) * v - rate * g, with the shrinking left to the next catch-up.
            left = 1 - row_rate * config.l2
            ticks, row_rate = -np.log(left), row_rate / left
        after = self._clock + ticks.cumsum()
        self._clock = float(after[-1])
        average_rate = averaging_rates(config, steps)
        columns = [rate, eps, row_rate, row_eps, after - ticks, after, average_rate]
        return torch.from_numpy(np.stack(columns, 1).astype(np.float32)).to(self._weights.device)

    def catch_up(self, ids: Tensor, rates: Schedule) -> None:
        if self._shrinks:
            left = (self._stamps[ids] - rates[CLOCK]).exp()
            self._vectors[ids] = self._vectors[ids] * left[:, None]
            self._stamps[ids] = rates[CLOCK]

    def step_layers(self, rates: Schedule) -> None:
        config = self._config
        for name in _L2_COVERS[config.l2_covers] if config.l2 else ():
            getattr(self.gradients, name).add_(getattr(self.layers, name).data, alpha=config.l2)
        self._update(
            self._weights, self._state, None, self._gradient, None, rates[RATE], rates[EPS]
        )
        if config.max_norm:
            self.layers.output.data.renorm_(2, 0, config.max_norm)
        if self._average is not None:
            self._average.lerp_(self._weights, rates[AVERAGE_RATE])

    def step_vectors(self, ids: Tensor, gradient: Tensor, rates: Schedule) -> None:
        """An id may repeat, each time with the whole of its word's gradient."""
        keep = None
        if self._kind == rules.ADADELTA:
            keep = rules.RHO ** (rates[CLOCK] - self._stamps[ids])
            self._stamps[ids] = rates[NEXT_CLOCK]
        self._update(
            self._vectors, self._row_state, ids, gradient, keep, rates[ROW_RATE], rates[ROW_EPS]
        )

    @contextmanager
    def settled(self) -> Iterator[None]:
        if self._shrinks:
            self._vectors *= (self._stamps - self._clock).exp()[:, None]
            self._stamps.fill_(self._clock)
        current = self._weights.clone()
        if self._average is not None:
            self._weights.copy_(self._average)
        self._network.eval()
        try:
            yield
        finally:
            self._network.train()
            self._weights.copy_(current)

    def _update_tensors(
        self, values: Tensor, state: Tensor, ids: Tensor | None, gradient: Tensor,
        keep: Tensor | None, rate: Tensor, eps: Tensor,
    ) -> None:  # fmt: skip
        step = gradient
        if self._kind != rules.SGD:
            first, second = (state if ids is None else state.index_select(0, ids)).unbind(1)
            kept = 1.0 if keep is None else keep[:, None]
            step, first, second = rules.direction(self._kind, gradient, first, second, eps, kept)
            if ids is None:
                torch.stack([first, second], 1, out=state)
            else:
                state.index_copy_(0, ids, torch.stack([first, second], 1))
        if ids is None:
            values.addcmul_(step, rate, value=-1)
        else:
            values.index_copy_(0, ids, values.index_select(0, ids).addcmul_(step, rate, value=-1))
            values[PADDING].zero_()

    def _update_compiled(
        self, values: Tensor, state: Tensor, ids: Tensor | None, gradient: Tensor,
        keep: Tensor | None, rate: Tensor, eps: Tensor,
    ) -> None:  # fmt: skip
        from textcnn.training.fast.kernels import update_rows

        update_rows(
            self._kind,
            values.numpy(),
            state.numpy(),
            (self._blocks if ids is None else ids).numpy(),
            gradient.numpy(),
            np.ones(len(gradient), np.float32) if keep is None else keep.numpy(),
            0 if ids is None else PADDING + 1,
            np.float32(rate.item()),
            np.float32(eps.item()),
        )
