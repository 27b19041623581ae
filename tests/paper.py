"""A model small enough to work out on paper. Each letter is a word, and has a one-hot vector.

    filter  width  first slot     second slot        bias  weights to (no, yes)
    0       2      a 2, b 1       b 3, c -2, d 1     -1    (-1, 1)
    1       2      c 1            c 2                 0    (2, -2)
    2       2      a 4, b 2       b 6, c -4, d 2     -2    (-0.25, 0.25)    twice filter 0
    3       2      a 1                               -9    (5, -5)          dead

The output bias is (0.1, 0), so "no" wins a tie.
"""

import torch

from tests.networks import blank_model, corpus_of
from textcnn.analysis.filters import Survey
from textcnn.config import configure
from textcnn.model.inference import Pooler

#        text:  ab  cab  bb  ad  ac  cc  abcc  dd
# filter 0:      4   4    3   2   0   0   4     0
# filter 1:      0   1    0   0   2   3   3     0
# yes - no:     12   8    9   6  -8 -12   0     0    before the bias
TEXTS = ["ab", "cab", "bb", "ad", "ac", "cc", "abcc", "dd"]


def paper_model(padding="valid", mode="rand", **settings):
    config = configure(widths=2, filters=4, padding=padding, mode=mode, **settings)
    model = blank_model(config, "abcd", 4, ("no", "yes"))
    model.network.requires_grad_(False)
    model.vectors[1:], layers = torch.eye(4), model.layers
    layers.filters[0] = torch.tensor([[2, 1, 0, 0], [0, 0, 1, 0], [4, 2, 0, 0], [1, 0, 0, 0]])
    layers.filters[1] = torch.tensor([[0, 3, -2, 1], [0, 0, 2, 0], [0, 6, -4, 2], [0, 0, 0, 0]])
    layers.bias[:] = torch.tensor([-1, 0, -2, -9])
    layers.output[:] = torch.tensor([[-1, 2, -0.25, 5], [1, -2, 0.25, -5]])
    layers.output_bias[0] = 0.1
    return model


def paper_survey(texts=TEXTS, model=None):
    return Survey(Pooler(model or paper_model()), corpus_of(texts))
