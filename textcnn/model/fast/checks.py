"""Compares the fast paths with network.py on a tiny batch, since a student may have edited it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.model.fast import dense, packed
from textcnn.model.layers import Layers, copy_with, shared_layers
from textcnn.model.network import PADDING, TextCNN

WORDS = 16
TABLES = ("embedding.weight", "frozen.weight")
# Stored runs hold their answers to this batch, so it never changes.
_LENGTHS = (0, 1, 2, 6, 41)


def tiny_batch(words: int = WORDS) -> tuple[Tensor, Tensor]:
    """Ids [text, token] and lengths. Some words repeat, and some are unknown."""
    lengths = torch.tensor(_LENGTHS)
    texts, tokens = torch.arange(len(lengths))[:, None], torch.arange(max(_LENGTHS))
    ids = (tokens * (tokens + 1) // 2 + 3 * texts) % (1 + min(words, WORDS))
    return ids * (tokens < lengths[:, None]), lengths


def tiny_copy(network: TextCNN) -> TextCNN:
    """The same code with few words, and with weights whose sums are exact, so that ties agree."""
    random, state = torch.Generator().manual_seed(0), {}
    for name, own in network.named_parameters():
        shape = (1 + WORDS, own.shape[1]) if name in TABLES else own.shape
        state[name] = torch.randint(-4, 5, shape, generator=random, dtype=torch.float32) / 8
        if name in TABLES:
            state[name] *= 2 ** (torch.arange(1 + WORDS)[:, None] % 4)  # small and large scores
            state[name][PADDING] = 0
        elif own.ndim > 1:
            state[name] *= 2.0 ** (2 - round(math.log2(own[0].numel()) / 2))
    return copy_with(network, state).cpu().eval()


def word_vectors(network: TextCNN, ids: Tensor) -> Tensor:
    """[...] -> [..., dim]: the sum of the channels, as the filters see it."""
    words = F.embedding(ids, network.embedding.weight.data)
    return words if network.frozen is None else words + F.embedding(ids, network.frozen.weight.data)


def pooling_weights(network: TextCNN, scores: Tensor) -> Tensor:
    """How much each window of one text counts: [1, filter, window], as are the biased scores."""
    with torch.enable_grad():
        maps = network.activation(scores.clone()).requires_grad_()
        pooled = network.pool(maps, scores, torch.ones_like(scores[:, :1], dtype=torch.bool))
        return torch.autograd.grad(pooled.sum(), maps)[0]


def pooling_kind(network: TextCNN) -> str:
    """ "max" or "mean" if that is what the network's pooling does, whatever it is called."""
    scores = torch.tensor([[[0.5, -2, 3, 1, 0.25, -1, 2, 9], [-3, -1, -2, -4, -5, -6, -7, 9]]])
    pooled = network.pool(scores, scores, torch.arange(8)[None, None] < 7)
    known = {"max": scores[..., :7].amax(2), "mean": scores[..., :7].mean(2)}
    return next((kind for kind, theirs in known.items() if alike(pooled, theirs)), "")


def is_textbook(network: TextCNN) -> bool:
    """Whether a logit is the output layer's sum of weighted windows, as the views take it to be."""

    def answers(tiny: TextCNN, layers: Layers, ids: Tensor, lengths: Tensor) -> Tensor | None:
        scores = layers.filters[:1]  # any numbers will do
        maps, real = tiny.activation(scores.clone()), torch.ones_like(scores[:, :1]).bool()
        weighted = (pooling_weights(tiny, scores) * maps).sum(2)
        others = tiny.state_dict().keys() - layers.scatter(tiny.widths).keys() - set(TABLES)
        if others or not alike(tiny.pool(maps, scores, real), weighted):
            return None
        words, max_pooled = word_vectors(tiny, ids), pooling_kind(tiny) == "max"
        return dense.features(tiny, layers, words, lengths, max_pooled=max_pooled).pooled

    return _agrees(network, answers)


def packed_agrees(network: TextCNN) -> bool:
    def answers(tiny: TextCNN, layers: Layers, ids: Tensor, lengths: Tensor) -> Tensor:
        table = packed.slot_scores(word_vectors(tiny, torch.arange(1 + WORDS)), layers.filters)
        batch = packed.Batch(*end_to_end(ids, lengths))
        return packed.PATHS[pooling_kind(tiny)](tiny).features(table, batch).pooled

    return _agrees(network, answers)


def end_to_end(ids: Tensor, lengths: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """A padded batch as its ids without the padding, and where each text starts."""
    inside = torch.arange(ids.shape[1]) < lengths[:, None]
    return ids[inside].int().numpy(), np.r_[0, lengths.cumsum(0).numpy()]


def alike(ours: Tensor, theirs: Tensor) -> bool:
    """Equal but for rounding."""
    if ours.shape != theirs.shape:
        return False
    return bool((ours - theirs).abs().max() <= 1e-3 * theirs.abs().max() + 1e-5)


@torch.no_grad()
def _agrees(network: TextCNN, pooled_by: Callable[..., Any]) -> bool:
    tiny, batch = tiny_copy(network), tiny_batch()
    expected = tiny(*batch)
    try:
        layers = shared_layers(tiny)[1]
        pooled = pooled_by(tiny, layers, *batch)
        if pooled is None:
            return False
        return alike(F.linear(pooled, layers.output, layers.output_bias), expected)
    except Exception:  # whatever a fast path trips over, the network itself has just run
        return False
