"""Takes a fast path only if it trains a tiny batch as network.py does."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from textcnn.config import RunConfig
from textcnn.messages import Message
from textcnn.model.fast import checks, packed
from textcnn.model.layers import Layers
from textcnn.model.model import Model
from textcnn.model.network import PADDING
from textcnn.training.fast.dense_steps import DenseSteps
from textcnn.training.fast.packed_steps import PackedSteps
from textcnn.training.objective import Objective
from textcnn.training.plain_steps import PlainSteps, watching
from textcnn.training.steps import Steps


def choose_steps(
    model: Model, config: RunConfig, objective: Objective, offsets: np.ndarray
) -> tuple[Steps, Message | None]:
    """The steps, and why they are the plain ones if they are."""
    fast = PackedSteps if model.vectors.is_cpu else DenseSteps
    reason = _objection(fast, model, config)
    return (PlainSteps if reason else fast)(model, config, objective, offsets), reason


def _objection(fast: Any, model: Model, config: RunConfig) -> Message | None:
    edited = Message("It took the plain, slower path, because network.py was edited.")
    if not config.fast:
        return Message("It took the plain, slower path, as was asked for.")
    if not model.is_textbook or (fast is PackedSteps and not model.pooling):
        return edited
    if fast is PackedSteps and not packed.available():
        return Message(
            "It took the plain, slower path, because numba is missing or the process was forked."
        )
    try:
        return None if _same_gradients(fast, model, config) else edited
    except Exception as error:  # such as a private operator that this version of torch lacks
        return Message(
            "It took the plain, slower path, because the fast one failed here: {error}",
            error=repr(error)[:200],
        )


def _same_gradients(fast: Any, model: Model, config: RunConfig) -> bool:
    """On the CPU, whose arithmetic is exact here, and with the same dropout on both sides."""
    network, (ids, lengths) = checks.tiny_copy(model.network).train(), checks.tiny_batch()
    config, rows = replace(config, adversarial=0, l2=0, focus=0), np.arange(len(ids))
    objective = Objective(rows % 2, len(model.classes), config, torch.device("cpu"))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        with watching(network.output) as features:
            logits = network(ids, lengths)
        objective.loss(
            logits, torch.from_numpy(rows), features[0], network.output.weight
        ).backward()
        found = {name: each.grad for name, each in network.named_parameters()}
        tokens, offsets = checks.end_to_end(ids, lengths)
        steps = fast(replace(model, network=network), config, objective, offsets)
        steps.read(tokens)
        torch.default_generator.manual_seed(0)
        steps.learn(rows, len(rows))
    ours, table = steps.gradients(), found.pop("embedding.weight")
    if found.pop("frozen.weight", None) is not None or (table is None) != (not len(ours.ids)):
        return False
    if any(gradient is None for gradient in found.values()):  # a layer was frozen
        return False
    same = all(map(checks.alike, ours.layers, Layers.gather(found)))  # type: ignore[arg-type]
    words = ours.ids != PADDING
    return same and (table is None or checks.alike(ours.vectors[words], table[ours.ids[words]]))
