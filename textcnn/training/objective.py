"""The loss that training lowers: cross-entropy, with label smoothing and class balancing."""

import numpy as np
import torch
from torch import Tensor

from textcnn import metrics
from textcnn.config import RunConfig


def class_weights(targets: np.ndarray, classes: int, balance: float) -> np.ndarray:
    """What an example of each class counts for.

    With several labels per text, against a text without that label; otherwise 1 on average.
    """
    counts = np.maximum(metrics.class_counts(targets, classes), 1)
    if targets.ndim > 1:
        return (np.maximum(len(targets) - counts, 1) / counts) ** balance
    weights = counts ** -float(balance)
    return weights / weights[targets].mean()


def prior_logits(targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The logits with the least loss for a text that says nothing, given `class_weights`."""
    counts = np.maximum(metrics.class_counts(targets, len(weights)), 1)
    logits = np.log(counts * weights)
    if targets.ndim > 1:
        return logits - np.log(np.maximum(len(targets) - counts, 1))
    return logits - logits.mean()


class Objective:
    def __init__(
        self, targets: np.ndarray, classes: int, config: RunConfig, device: torch.device
    ) -> None:
        self.adversarial = config.adversarial * config.vector_strength
        self._multi_label = targets.ndim > 1
        self._targets = torch.tensor(targets, device=device)
        weights = class_weights(targets, classes, config.balance)
        self._weights = torch.tensor(weights, dtype=torch.float32, device=device)
        self._sure, self._spread = 1 - config.label_smoothing, config.label_smoothing / classes
        # With one label per text, the wanted probabilities depend on the class alone.
        self._wanted = torch.eye(classes, device=device) * self._sure + self._spread

    def gradient(self, logits: Tensor, rows: Tensor) -> Tensor:
        """Of the texts' mean loss, by the logits: probability minus wanted probability."""
        targets = self._targets[rows]
        if self._multi_label:
            wanted = targets * self._sure + self._spread
            present = wanted * self._weights
            return (logits.sigmoid() * (present + 1 - wanted) - present) / len(rows)
        error = logits.softmax(1) - self._wanted[targets]
        return error * (self._weights[targets, None] / len(rows))

    def push(self, vectors: Tensor, gradient: Tensor) -> Tensor:
        """Per word, the small move that raises the loss most (after Miyato et al. 2017).

        A step lowers the mean of the plain and the pushed loss: the pushed one alone can be lowest
        for a model that has learnt nothing.
        """
        lengths, slopes = vectors.norm(dim=-1, keepdim=True), gradient.norm(dim=-1, keepdim=True)
        return gradient * (self.adversarial * lengths / (slopes + 1e-12))
