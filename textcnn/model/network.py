"""TextCNN (Kim 2014). This file is the model: change it, and training and prediction follow."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PADDING = 0  # the id of the zero vector, which fills up short texts and stands for unknown words


# Pooling turns a filter's feature map, [text, filter, window], into one number, [text, filter].
# `real` is False for windows that exist only because another text in the batch is longer.
def max_pooling(maps: Tensor, scores: Tensor, real: Tensor) -> Tensor:
    """Only the window with the best score counts. The first one wins a tie."""
    best = scores.masked_fill(~real, -torch.inf).argmax(dim=2, keepdim=True)
    return maps.gather(2, best).squeeze(2)


def mean_pooling(maps: Tensor, scores: Tensor, real: Tensor) -> Tensor:
    """All of the text's windows count alike."""
    return (maps * real).sum(dim=2) / real.sum(dim=2)


# Add a row to either table, and it becomes a choice of the setting of that name.
POOLINGS = {
    "max": max_pooling,
    "mean": mean_pooling,
}
ACTIVATIONS = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "identity": nn.Identity,
}


class TextCNN(nn.Module):
    """Embedding -> a convolution per width -> activation -> pooling -> dropout -> linear."""

    def __init__(
        self,
        vectors: Tensor,  # [word, dim], where the word vectors start
        classes: int,
        widths: tuple[int, ...] = (3, 4, 5),
        filters: int = 100,  # per width
        activation: str = "relu",
        pooling: str = "max",
        dropout: float = 0.5,
        padding: str = "valid",  # with "full", windows also hang over both ends of the text
        mode: str = "rand",  # "static" never trains the vectors; "multichannel" adds a frozen copy
    ) -> None:
        super().__init__()
        dim = vectors.shape[1]
        self.embedding = nn.Embedding.from_pretrained(vectors, mode == "static", PADDING)
        self.frozen = None
        if mode == "multichannel":
            self.frozen = nn.Embedding.from_pretrained(vectors.clone(), freeze=True)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(dim, filters, width, padding=width - 1 if padding == "full" else 0)
            for width in widths
        )
        self.activation = ACTIVATIONS[activation]()
        self.pool = POOLINGS[pooling]
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(len(widths) * filters, classes)
        self.widths = widths

    def forward(
        self, ids: Tensor, lengths: Tensor | None = None, extra: Tensor | None = None
    ) -> Tensor:
        """Word ids [text, token] -> logits [text, class].

        Without `lengths`, a text ends at its last word that is not padding. `extra` is added to
        the word vectors, which is how a word outside the table can bring a vector of its own.
        """
        if lengths is None:
            lengths = ((ids != PADDING).flip(1).cumsum(dim=1) > 0).sum(dim=1)  # [text]
        words = self.embedding(ids)  # [text, token, dim]
        if self.frozen is not None:
            words = words + self.frozen(ids)  # filtering two channels is filtering their sum
        if extra is not None:
            words = words + extra
        # Conv1d slides along the last axis. The zeros give even an empty text one window.
        words = F.pad(words.transpose(1, 2), (0, max(self.widths)))  # [text, dim, token]
        filled_up = words.shape[2] - lengths  # [text]

        features = []
        for convolution in self.convolutions:
            scores = convolution(words)  # [text, filter, window]
            maps = self.activation(scores)  # [text, filter, window]
            own_windows = (scores.shape[2] - filled_up).clamp(min=1)  # [text]
            real = torch.arange(scores.shape[2], device=ids.device) < own_windows[:, None, None]
            features.append(self.pool(maps, scores, real))  # [text, filter]
        pooled = torch.cat(features, dim=1)  # [text, widths * filters]
        return self.output(self.dropout(pooled))  # [text, class]
