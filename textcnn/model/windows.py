"""Window scores word by word, for the views. A window's score is one dot product per word."""

from collections.abc import Iterator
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


def bank_scores(
    table: np.ndarray, rows: list[int], widths: tuple[int, ...], margins: tuple[int, ...]
) -> Iterator[np.ndarray]:
    """One text's scores [window, filter], bank by bank. `rows` has padding's, then each token's."""
    tokens, edge, first_slot = len(rows) - 1, max(*widths, *margins), 0
    padded = np.array(rows[:1] * edge + rows[1:] + rows[:1] * 2 * edge)
    words = padded[np.arange(tokens + 2 * edge)[:, None] + np.arange(edge)]  # [window, slot]
    for width, margin in zip(widths, margins, strict=True):
        own = words[edge - margin :][: window_count(tokens, width, margin), :width]
        yield window_scores(table[:, first_slot : first_slot + width], own)
        first_slot += width
