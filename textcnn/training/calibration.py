"""The last touch before a model is saved: its output layer is centred and calibrated."""

from dataclasses import replace

import numpy as np
import torch

from textcnn import metrics
from textcnn.model.model import Model

# A rare label's few dev texts can make any threshold look best. This logit is a chance of 5%.
_LOWEST_THRESHOLD = np.float32(np.log(0.05 / 0.95))


def calibrate(
    model: Model, logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None
) -> Model:
    """Changes the network in place, given its logits on the dev texts and their targets.

    `weights` are the class weights with which the output layer was just fitted, if it was.
    """
    output, bias = model.network.output.data, model.network.output_bias.data
    if not model.multi_label:
        # No probability changes, and a positive share now means "rather than the others".
        output.sub_(output.mean(0))
        bias.sub_(bias.mean())
    elif weights is not None:
        # Weighting a label's examples raised its logit by this much.
        raised = np.log(weights).astype(np.float32)
        bias.sub_(torch.from_numpy(raised))
        logits = logits - raised
    scale = metrics.calibrating_scale(logits, targets)
    output.mul_(scale)
    bias.mul_(scale)
    if not model.multi_label:
        return model
    thresholds = metrics.best_thresholds(logits * scale, targets)
    return replace(model, thresholds=np.maximum(thresholds, _LOWEST_THRESHOLD))
