"""The mean of a text's word vectors under one linear layer, as fastText (Joulin et al. 2017).

It cannot see the order of the words.
"""

import torch
from torch import Tensor, nn

from textcnn.analysis.rivals.neural import UNKNOWN, learn
from textcnn.analysis.rivals.task import Fitted, Task


class Averaged(nn.Module):
    def __init__(self, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag.from_pretrained(
            vectors, freeze=False, mode="mean", sparse=True, padding_idx=UNKNOWN
        )
        self.output = nn.Linear(vectors.shape[1], classes)

    def forward(self, texts: list[Tensor]) -> Tensor:
        starts = torch.tensor([0, *map(len, texts[:-1])]).cumsum(0)
        return self.output(self.embedding(torch.cat(texts), starts))


def fit(task: Task) -> Fitted:
    return learn(task, Averaged, learning_rate=0.005)
