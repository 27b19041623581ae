"""Which words mattered for one class of one text."""

from dataclasses import dataclass

import numpy as np
import torch

from textcnn.messages import UserError
from textcnn.model.trace import Trace

METHODS = ("exact", "integrated-gradients")


@dataclass(frozen=True)
class Attribution:
    scores: np.ndarray  # [token]
    convergence_error: float  # the scores' sum minus (logit - baseline's logit)


def attribute(trace: Trace, target: int, method: str, steps: int = 50) -> Attribution:
    if method not in METHODS:
        raise UserError(
            'There is no method "{method}". Choose from: {methods}.',
            method=method,
            methods=", ".join(METHODS),
        )
    if method == "exact" or not trace.tokens:
        scores = trace.word_shares[:, target]
    else:
        from captum.attr import IntegratedGradients

        # Over the vectors, not a layer: hooks on a shared network would mix up users' results.
        by_number = IntegratedGradients(trace.model.network).attribute(
            torch.from_numpy(trace.vectors)[None],
            target=target,
            additional_forward_args=torch.tensor([len(trace.tokens)]),
            n_steps=steps,
        )
        scores = by_number[0].sum((1, 2)).detach().numpy()
    change = trace.logits[target] - trace.baseline_logits[target]
    return Attribution(scores, float(scores.sum() - change))
