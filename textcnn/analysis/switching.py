"""Switching filters off, and fitting the output layer again without them.

This is the method of Lertvittayakumjorn, Specia and Toni, "FIND: Human-in-the-Loop Debugging Deep
Text Classifiers", 2020. A filter is off when all its output weights are zero.
"""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn import metrics
from textcnn.analysis.filters import output_logits, pool, sample_rows, switched_off
from textcnn.analysis.ngrams import silence
from textcnn.config import RunConfig
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.training.calibration import calibrate
from textcnn.training.objective import class_weights
from textcnn.training.trainer import Examples

_MOST_ACTIVATIONS = 2**24
_PENALTIES = (1.0, 0.1, 0.01, 0.001)
_STEPS_PER_PENALTY = 40


class DevScores(NamedTuple):
    before: metrics.Scores
    after: metrics.Scores
    by_f1: bool  # whether macro-F1 is the run's headline score


class Preview(NamedTuple):
    model: Model  # as it would be saved
    dev: DevScores | None  # a run may come without its texts


def logits_without(model: Model, activations: np.ndarray, off: Collection[int]) -> np.ndarray:
    """[..., feature] -> [..., class]: less these filters' shares, and not calibrated again."""
    return output_logits(switch_off(model, off), activations)


def switch_off(model: Model, off: Collection[int]) -> Model:
    """A model with an output layer of its own, in which nothing else has changed."""
    edited = model.copy()
    edited.layers.output[:, list(off)] = 0
    return edited


class Editor:
    """Makes a model without some filters. The preview and the saved run both come from here."""

    def __init__(self, pooler: Pooler, config: RunConfig, train: Examples, dev: Examples) -> None:
        self._pooler, self._balance, self._train, self._dev = pooler, config.balance, train, dev

    def without(self, off: Collection[int], *, refit: bool = False) -> Model:
        """Centred and calibrated, as after training."""
        model, weights = switch_off(self._pooler.model, off), None
        activations, targets = self._pooled_dev
        if silence(model) == -np.inf:
            # Zero is then no more "nothing found" than any other value, so the average stays.
            mean = activations.mean(0)
            lost = output_logits(self._pooler.model, mean) - output_logits(model, mean)
            model.layers.output_bias.add_(torch.from_numpy(lost))
        if refit:
            weights = class_weights(self._train.targets, len(model.classes), self._balance)
            _refit(model, *self._pool(self._train), weights, activations, targets)
        return calibrate(model, output_logits(model, activations), targets, weights)

    def dev_scores(self, model: Model) -> metrics.Scores:
        """On every dev text, for the pooler's model or one made from it."""
        (activations, sampled), (corpus, targets) = self._pooled_dev, self._dev
        whole = len(sampled) == len(targets)
        logits = output_logits(model, activations) if whole else Pooler(model).logits(corpus)
        return metrics.score(metrics.decide(logits, model.thresholds), targets, len(model.classes))

    @cached_property
    def _pooled_dev(self) -> tuple[np.ndarray, np.ndarray]:
        return self._pool(self._dev)

    def _pool(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        most = _MOST_ACTIVATIONS // len(self._pooler.model.filter_widths)
        rows = sample_rows(examples.corpus, most)
        return pool(self._pooler, examples.corpus, rows).activations, examples.targets[rows]


def _refit(
    model: Model,
    activations: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    dev_activations: np.ndarray,
    dev_targets: np.ndarray,
) -> None:
    """Logistic regression on the filters that are on. The dev texts choose the L2 penalty."""
    spread = activations.std(0, dtype=np.float64)
    usable = ~switched_off(model) & (spread > 1e-6)
    scale = torch.from_numpy(1 / np.where(usable, spread, np.inf)).float()
    mean = torch.from_numpy(activations.mean(0))
    features = torch.from_numpy(activations).sub_(mean).mul_(scale)
    wanted, balance = torch.from_numpy(targets), torch.from_numpy(weights).float()
    layer = torch.zeros_like(model.layers.output, requires_grad=True)
    bias = torch.zeros_like(model.layers.output_bias, requires_grad=True)

    def fit(penalty: float) -> tuple[Tensor, Tensor]:
        def step() -> Tensor:
            layer.grad = bias.grad = None
            loss = _loss(F.linear(features, layer, bias), wanted, balance)
            loss = loss + penalty / 2 * layer.square().sum()
            loss.backward()
            return loss.detach()

        search = {"max_iter": _STEPS_PER_PENALTY, "line_search_fn": "strong_wolfe"}
        torch.optim.LBFGS([layer, bias], **search).step(step)  # type: ignore[arg-type]
        output = layer.detach() * scale
        return output, bias.detach() - output @ mean

    def dev_loss(fitted: tuple[Tensor, Tensor]) -> float:
        logits = F.linear(torch.from_numpy(dev_activations), *fitted).numpy()
        if model.multi_label:
            logits = logits - np.log(weights)
        return metrics.loss(logits * metrics.calibrating_scale(logits, dev_targets), dev_targets)

    best = min(map(fit, _PENALTIES), key=dev_loss)
    model.layers.output[:], model.layers.output_bias[:] = best


def _loss(logits: Tensor, targets: Tensor, balance: Tensor) -> Tensor:
    if targets.ndim == 1:
        return F.cross_entropy(logits, targets, balance)
    mean = F.binary_cross_entropy_with_logits(logits, targets.float(), pos_weight=balance)
    return mean * logits.shape[1]
