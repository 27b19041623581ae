"""What the trainer asks of a way to take training steps, whether plain or fast."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.layers import Layers


class Gradients(NamedTuple):
    layers: Layers
    ids: Tensor  # of the batch's words, perhaps with repeats; none if the vectors are frozen
    vectors: Tensor  # [id, dim]


class Steps(Protocol):
    def read(self, ids: np.ndarray) -> None:
        """Take the training texts' word ids, end to end, which word dropout changes each epoch."""

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        """One step per batch of `rows`; returns the logits that each text got before its step."""

    def settled(self) -> AbstractContextManager[None]:
        """Meanwhile the network is the one to score and keep: averaged, and with no dropout."""

    def gradients(self) -> Gradients:
        """Of the last batch."""


def learning_rates(config: RunConfig, steps: np.ndarray) -> np.ndarray:
    """The staircase; steps count from 0."""
    return config.learning_rate * config.decay ** (steps // config.decay_steps)


def averaging_rates(config: RunConfig, steps: np.ndarray) -> np.ndarray:
    """Early on, the average forgets faster, so that the random start leaves no trace."""
    return 1 - np.minimum(config.averaging, (1 + steps) / (10 + steps))
