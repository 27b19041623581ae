"""TextCNN (Kim 2014) in plain PyTorch. This is the definition: tests hold the fast path to it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from textcnn.config import RunConfig

PADDING = 0  # the id of the zero vector, which padding and words with no row share


class TextCNN(nn.Module):
    """Word vectors -> a bank of filters per width -> max over time -> ReLU -> dropout -> linear."""

    frozen: Tensor | None

    def __init__(self, config: RunConfig, words: int, dim: int, classes: int) -> None:
        super().__init__()
        self.widths = config.widths
        self.dropout = config.dropout
        # How many zero vectors each bank sees before and after the text.
        self.margins = tuple(width - 1 if config.padding == "full" else 0 for width in self.widths)
        features = len(self.widths) * config.filters

        table = torch.zeros(1 + words, dim)  # [word, dim]
        self.vectors = nn.Parameter(table, requires_grad=config.mode != "static")
        self.register_buffer("frozen", table.clone() if config.mode == "multichannel" else None)
        # A filter of width h has h slots, each with one weight per dimension.
        self.filters = nn.Parameter(torch.zeros(sum(self.widths), config.filters, dim))
        self.bias = nn.Parameter(torch.zeros(features))  # [feature]
        self.output = nn.Parameter(torch.zeros(classes, features))  # [class, feature]
        self.output_bias = nn.Parameter(torch.zeros(classes))  # [class]

    @classmethod
    def with_weights(
        cls, config: RunConfig, words: int, classes: int, weights: dict[str, Tensor]
    ) -> "TextCNN":
        """A finished network, which takes these tensors as they are."""
        with torch.device("meta"):
            network = cls(config, words, weights["vectors"].shape[1], classes)
        network.load_state_dict(weights, assign=True)
        return network.eval().requires_grad_(False)

    def embed(self, ids: Tensor) -> Tensor:
        """[text, token] -> [text, token, channel, dim]; a frozen channel comes second."""
        trained = F.embedding(ids, self.vectors, padding_idx=PADDING)
        if self.frozen is None:
            return trained.unsqueeze(-2)
        return torch.stack([trained, F.embedding(ids, self.frozen)], dim=-2)

    def window_scores(self, vectors: Tensor, lengths: Tensor) -> list[Tensor]:
        """Per bank, each filter's dot product with each window: [text, filter, window]."""
        slide = partial(_slide, self._as_picture(vectors), lengths)
        return list(map(slide, self.filters.split(self.widths), self.margins))

    def best_windows(
        self, vectors: Tensor, lengths: Tensor, map_banks: Callable[..., Iterable[Any]] = map
    ) -> tuple[Tensor, Tensor]:
        """Max over time: each filter's best score, and its window's number. [text, feature]

        The banks are independent, so a GPU can be given a `map_banks` that runs them at once.
        """
        picture = self._as_picture(vectors)

        def pool(slots: Tensor, margin: int) -> tuple[Tensor, Tensor]:
            # `max`, not `amax`: the first window wins a tie and takes the whole gradient.
            return _slide(picture, lengths, slots, margin).max(dim=2)

        banks = map_banks(pool, self.filters.split(self.widths), self.margins)
        scores, winners = zip(*banks, strict=True)
        return torch.cat(scores, 1), torch.cat(winners, 1)

    def activate(self, scores: Tensor) -> Tensor:
        """Bias and ReLU never change the order of windows, so they can follow the maximum."""
        return F.relu(scores + self.bias)  # [text, feature]

    def classify(self, scores: Tensor) -> Tensor:
        """[text, feature] -> logits [text, class]"""
        features = F.dropout(self.activate(scores), self.dropout, self.training)
        return F.linear(features, self.output, self.output_bias)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """[text, token, channel, dim], zero beyond each text's length -> logits [text, class]"""
        scores, _ = self.best_windows(vectors, lengths)
        return self.classify(scores)

    def _as_picture(self, vectors: Tensor) -> Tensor:
        """[text, token, channel, dim] -> [text, dim, 1, token]: a picture one pixel high."""
        # Applying a filter to each channel and adding is applying it to the channels' sum.
        words = vectors.sum(2) if vectors.shape[2] > 1 else vectors.squeeze(2)  # [text, token, dim]
        if (missing := max(self.widths) - words.shape[1]) > 0:
            words = F.pad(words, (0, 0, 0, missing))
        return words.unsqueeze(1).permute(0, 3, 1, 2)


def _slide(picture: Tensor, lengths: Tensor, slots: Tensor, margin: int) -> Tensor:
    """One bank's filters, [slot, filter, dim], along the texts: [text, filter, window]."""
    # This is conv1d; as conv2d it reads each word's numbers where they lie, without a copy.
    kernels = slots.permute(1, 2, 0).unsqueeze(2)  # [filter, dim, 1, slot]
    kernels = kernels.clone(memory_format=torch.channels_last)
    scores = F.conv2d(picture, kernels, padding=(0, margin)).squeeze(2)
    # Windows that exist only because a neighbour in the batch is longer must never win.
    last = (lengths + (2 * margin - len(slots))).clamp(min=0)  # [text]
    beyond = torch.arange(scores.shape[2], device=last.device) > last[:, None, None]
    return torch.where(beyond, -torch.inf, scores)
