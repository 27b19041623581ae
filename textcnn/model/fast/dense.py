"""Padded batches for the readable network, which is what runs on a GPU."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from textcnn.model.network import PADDING

MOST_POSITIONS = 2**16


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
