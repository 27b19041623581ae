"""What training lowers: cross-entropy, with the extras that the settings ask for."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn import metrics
from textcnn.config import RunConfig
from textcnn.training import focus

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
        self,
        targets: np.ndarray,
        classes: int,
        config: RunConfig,
        device: torch.device,
        taught: np.ndarray | None = None,  # a teacher's probabilities for the rows after `targets`
    ) -> None:
        self.weights = class_weights(targets, classes, config.balance)
        self._weights = torch.tensor(self.weights, dtype=torch.float32, device=device)
        self._push = 0 if config.mode == "static" else config.adversarial * config.vector_strength
        self._focus, self._focus_now = config.focus, torch.zeros((), device=device)
        self._multi_label = targets.ndim > 1
        # Many rows want the same answer, so each holds its place in a table of answers.
        answers, places = np.eye(classes), targets
        if self._multi_label:
            answers, places = np.unique(targets, axis=0, return_inverse=True)
        if taught is not None:
            places = np.r_[places.ravel(), len(answers) + np.arange(len(taught))]
            answers = np.concatenate([answers, taught])
        wanted = answers * (1 - config.label_smoothing) + config.label_smoothing / classes
        if not self._multi_label:
            wanted *= (answers @ self.weights)[:, None]
        self._places = torch.tensor(places.ravel(), device=device)
        self._answers = torch.tensor(answers, dtype=torch.float32, device=device)
        self._wanted = torch.tensor(wanted, dtype=torch.float32, device=device)

    def advance(self, steps: int) -> None:
        """Say how many steps were taken."""
        self._focus_now.fill_(self._focus * min(steps / focus.RISING_STEPS, 1))

    def loss(self, logits: Tensor, rows: Tensor, features: Tensor, output: Tensor) -> Tensor:
        """The mean over the texts at `rows`, whose features the weights `output` made logits of."""
        places = self._places[rows]
        wanted = self._wanted[places]
        if self._multi_label:
            loss = F.binary_cross_entropy_with_logits(logits, wanted, pos_weight=self._weights)
            loss = loss * logits.shape[1]
        else:
            loss = F.cross_entropy(logits, wanted)
        if not self._focus:
            return loss
        # Under softmax, only what a filter adds to one class more than to the others counts.
        weights = output.abs() if self._multi_label else (output - output.mean(0)).abs()
        answers = self._answers[places]
        if self._multi_label:  # a text with no label is answered by what speaks against each
            answers = answers + (answers.sum(1, keepdim=True) == 0)
        return loss + self._focus_now * focus.penalty(features, answers @ weights)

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
