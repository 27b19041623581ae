"""TextCNN (Kim 2014) in plain PyTorch. This is the definition: tests hold the fast path to it."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from textcnn.config import RunConfig

PADDING = 0  # the id of the zero vector, which padding and unknown words share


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

    def embed(self, ids: Tensor) -> Tensor:
        """[text, token] -> [text, token, channel, dim]; a frozen channel comes second."""
        trained = F.embedding(ids, self.vectors, padding_idx=PADDING)
        if self.frozen is None:
            return trained.unsqueeze(-2)
        return torch.stack([trained, F.embedding(ids, self.frozen)], dim=-2)

    def window_scores(self, vectors: Tensor, lengths: Tensor) -> list[Tensor]:
        """Per bank, each filter's dot product with each window: [text, filter, window]."""
        # Applying a filter to each channel and adding is applying it to the channels' sum.
        words = vectors.sum(2) if vectors.shape[2] > 1 else vectors.squeeze(2)  # [text, token, dim]
        if (missing := max(self.widths) - words.shape[1]) > 0:
            words = F.pad(words, (0, 0, 0, missing))
        words = words.transpose(1, 2)  # [text, dim, token]

        banks = []
        for slots, margin in zip(self.filters.split(self.widths), self.margins, strict=True):
            scores = F.conv1d(words, slots.permute(1, 2, 0), padding=margin)
            # Windows that exist only because a neighbour in the batch is longer must never win.
            last = (lengths + (2 * margin - len(slots))).clamp(min=0)  # [text]
            beyond = torch.arange(scores.shape[2], device=last.device) > last[:, None, None]
            banks.append(torch.where(beyond, -torch.inf, scores))
        return banks

    def best_windows(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Max over time: each filter's best score, and its window's number. [text, feature]"""
        # `max`, not `amax`: the first window wins a tie and takes the whole gradient.
        banks = [scores.max(dim=2) for scores in self.window_scores(vectors, lengths)]
        return torch.cat([b.values for b in banks], 1), torch.cat([b.indices for b in banks], 1)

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
