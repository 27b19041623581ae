"""What training lowers: cross-entropy, with label smoothing, class balancing and a push."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn import metrics
from textcnn.config import RunConfig

# Given a push on the word vectors, or None: the logits, and the loss's gradients. The vectors'
# gradient comes last, and is shaped as the push is.
Differentiate = Callable[[Tensor | None], tuple[Tensor, list[Tensor]]]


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
    """Every path trains by this, the fast ones too."""

    def __init__(
        self, targets: np.ndarray, classes: int, config: RunConfig, device: torch.device
    ) -> None:
        self.weights = class_weights(targets, classes, config.balance)
        self._push = 0 if config.mode == "static" else config.adversarial * config.vector_strength
        self._multi_label = targets.ndim > 1
        self._targets = torch.tensor(targets, device=device)
        self._weights = torch.tensor(self.weights, dtype=torch.float32, device=device)
        self._sure, self._spread = 1 - config.label_smoothing, config.label_smoothing / classes
        # With one label per text, the wanted probabilities and their weight depend on the class.
        wanted = torch.eye(classes, device=device) * self._sure + self._spread
        self._wanted = wanted * self._weights[:, None]

    def loss(self, logits: Tensor, rows: Tensor) -> Tensor:
        """The mean over the training texts at `rows`."""
        targets = self._targets[rows]
        if not self._multi_label:
            return F.cross_entropy(logits, self._wanted[targets])
        wanted = targets * self._sure + self._spread
        mean = F.binary_cross_entropy_with_logits(logits, wanted, pos_weight=self._weights)
        return mean * logits.shape[1]

    def gradients(
        self, differentiate: Differentiate, vectors: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """With `adversarial`, of the mean of the plain loss and the loss after a push.

        The push is, per word, the small move that raises the loss most (after Miyato et al. 2017).
        The pushed loss alone can be lowest for a model that has learnt nothing.
        """
        logits, gradients = differentiate(None)
        if self._push:
            plain = [gradient.clone() for gradient in gradients]
            lengths, slopes = (each.norm(dim=-1, keepdim=True) for each in (vectors, plain[-1]))
            _, gradients = differentiate(plain[-1] * (self._push * lengths / (slopes + 1e-12)))
            for pushed, unpushed in zip(gradients, plain, strict=True):
                pushed.lerp_(unpushed, 0.5)
        return logits, gradients
