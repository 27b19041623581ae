"""Window scores word by word, for the views. A window's score is one dot product per word."""

from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor


def window_count(length: Any, width: Any, margin: Any) -> Any:
    """For numbers or arrays. A text shorter than the filter is filled up to one window."""
    return np.maximum(length + 2 * margin - width + 1, 1)


def slot_scores(vectors: Tensor, filters: Tensor) -> np.ndarray:
    """[word, dim] and [slot, ..., dim] -> each word's score in each slot: [word, slot, ...]"""
    scores = F.linear(vectors, filters.reshape(-1, filters.shape[-1]))
    return scores.view(len(vectors), *filters.shape[:-1]).numpy()


def window_scores(table: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Slot scores [word, slot, ...] and each window's words [window, slot] -> [window, ...]"""
    scores = table[words[:, 0], 0]
    for slot in range(1, words.shape[1]):
        scores += table[words[:, slot], slot]
    return scores
