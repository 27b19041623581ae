"""The last touch before a model is saved: its output layer is centred and calibrated."""

from dataclasses import replace

import numpy as np
import torch

from textcnn import metrics
from textcnn.model.model import Model

# A rare label's few dev texts can make any threshold look best. This logit is a chance of 5%.
_LOWEST_THRESHOLD = np.float32(np.log(0.05 / 0.95))


def calibrate(
    model: Model,
    logits: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray | None = None,
    shares: np.ndarray | None = None,
) -> Model:
    """Changes the network in place, given its logits on the dev texts and their targets.

    `weights` are the class weights with which the output layer was just fitted, if it was.
    `shares` are as for `rare_class_shift`.
    """
    output, bias = model.network.output.weight.data, model.network.output.bias.data
    thresholds = None
    if model.multi_label:
        shift, scale, thresholds = fit_labels(logits, targets, weights)
        bias.add_(torch.from_numpy(shift))
    else:
        shift = rare_class_shift(logits, shares)
        scale = metrics.calibrating_scale(logits + shift, targets)
        bias.add_(torch.from_numpy(shift))
        # No probability changes, and a positive share now means "rather than the others".
        output.sub_(output.mean(0))
        bias.sub_(bias.mean())
    output.mul_(scale)
    bias.mul_(scale)
    return replace(model, thresholds=thresholds)


def rare_class_shift(logits: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    """What to add to the logits so that each class is given about as often as it occurs.

    A network learns a rare class's few texts by heart, and then never gives it to a new one. So few
    dev texts have that class that their labels cannot say how far to go, and are not read.
    """
    if shares is None:
        return np.zeros(logits.shape[1], np.float32)
    rarity = -np.log(np.where(shares > 0, shares, shares.max()), dtype=np.float32)

    def mismatch(shift: np.ndarray) -> float:
        given = metrics.class_counts((logits + shift).argmax(1), len(shares)) / len(logits)
        return float(np.square(given**0.5 - shares**0.5).sum())

    return min((rarity * np.float32(part) for part in np.linspace(0, 1, 21)), key=mismatch)


def fit_labels(
    logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, float, np.ndarray]:
    """With several labels per text: the logits' shift, then scale, then thresholds."""
    # Weighting a label's examples raised its logit by the logarithm of the weight.
    shift = -np.log(np.ones(logits.shape[1]) if weights is None else weights).astype(np.float32)
    scale = metrics.calibrating_scale(logits + shift, targets)
    thresholds = metrics.best_thresholds((logits + shift) * scale, targets)
    return shift, scale, np.maximum(thresholds, _LOWEST_THRESHOLD)
