"""The fast path on a GPU: padded batches, with no copy of the word vectors for each bank."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.model.layers import Layers, margins
from textcnn.model.network import PADDING, TextCNN

MOST_POSITIONS = 2**16


class Features(NamedTuple):
    """Each is [text, feature]."""

    pooled: Tensor  # what the output layer gets
    scores: Tensor  # of each filter's strongest window, before bias and activation
    winners: Tensor  # that window's number


def similar_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of texts that pad to a bounded size, so that one long text never pads the rest."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        count = max(MOST_POSITIONS // max(int(lengths[order[0]]), 8), 1)
        yield order[:count]
        order = order[count:]


def padded(ids: Tensor, starts: Tensor, lengths: Tensor, length: int) -> Tensor:
    """Texts laid end to end -> [text, token]. `ids` ends with one padding id."""
    positions = torch.arange(length, device=ids.device)
    return ids[torch.where(positions < lengths[:, None], starts[:, None] + positions, -1)]


def with_padding(ids: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(np.append(ids, np.int32(PADDING))).to(device).long()


def as_picture(words: Tensor, widths: tuple[int, ...]) -> Tensor:
    """[text, token, dim] -> [text, dim, 1, token]: a picture one pixel high."""
    if (missing := max(widths) - words.shape[1]) > 0:
        words = F.pad(words, (0, 0, 0, missing))
    return words.unsqueeze(1).permute(0, 3, 1, 2)


def slide(picture: Tensor, lengths: Tensor, slots: Tensor, margin: int) -> tuple[Tensor, Tensor]:
    """One bank's scores [text, filter, window], and which windows are the text's own."""
    # This is conv1d; as conv2d it reads each word's numbers where they lie, without a copy.
    kernels = slots.permute(1, 2, 0).unsqueeze(2)  # [filter, dim, 1, slot]
    kernels = kernels.clone(memory_format=torch.channels_last)
    scores = F.conv2d(picture, kernels, padding=(0, margin)).squeeze(2)
    last = (lengths + (2 * margin - len(slots))).clamp(min=0)  # [text]
    return scores, torch.arange(scores.shape[2], device=last.device) <= last[:, None, None]


def features(
    network: TextCNN,
    layers: Layers,
    words: Tensor,  # [text, token, dim], zero beyond each text's length
    lengths: Tensor,
    *,
    max_pooled: bool,
) -> Features:
    widths = network.widths
    picture = as_picture(words, widths)

    def pool(slots: Tensor, margin: int, bias: Tensor) -> tuple[Tensor, ...]:
        scores, real = slide(picture, lengths, slots, margin)
        # `max`, not `amax`: the first window wins a tie and takes the whole gradient.
        strongest = tuple(torch.where(real, scores, -torch.inf).max(dim=2))
        if max_pooled:
            return strongest
        scores = scores + bias[:, None]
        return *strongest, network.pool(network.activation(scores), scores, real)

    slots, biases = layers.filters.split(list(widths)), layers.bias.chunk(len(widths))
    banks = map(pool, slots, margins(network), biases)
    scores, winners, *pooled = (torch.cat(parts, 1) for parts in zip(*banks, strict=True))
    # Under max-pooling, only the winner needs its bias and activation.
    return Features(
        network.activation(scores + layers.bias) if max_pooled else pooled[0], scores, winners
    )
