"""Small models and corpora for tests, and the readable network's answers for them."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from textcnn.model.layers import build_network
from textcnn.model.model import Lexicon, Model
from textcnn.text.corpus import Corpus

WORDS = list("abcdefg")
PAIRS = [(p, a) for p in ("max", "mean") for a in ("relu", "tanh", "identity")]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def blank_model(config, words, dim, classes, **fields):
    """Every weight is zero, to be set through `vectors` and `layers`."""
    network = build_network(config, torch.zeros(1 + len(words), dim), len(classes))
    for values in network.state_dict().values():
        values.zero_()
    return Model(network.eval(), Lexicon(list(words), **fields), tuple(classes))


def random_model(config, classes=3, *, seed=0, multi_label=False, eighths=False):
    """With `eighths`, sums are exact in float32, so that ties are real and common."""
    random = torch.Generator().manual_seed(seed)
    model = blank_model(config, WORDS, config.dim, [f"class {number}" for number in range(classes)])
    tables = [table for table in (model.vectors, model.frozen) if table is not None]
    for values in (model.vectors, *model.layers, *tables[1:]):
        if eighths:
            values.copy_(torch.randint(-4, 5, values.shape, generator=random) / 8)
        else:
            values.normal_(0, 0.4, generator=random)
    for table in tables:
        table[0] = 0
    return replace(model, thresholds=np.zeros(classes, np.float32)) if multi_label else model


def corpus_of(texts):
    """Each letter is a word; "?" is an unknown one."""
    return Corpus.from_tokens([list(text) for text in texts])


def padded_ids(model, texts):
    ids = [torch.from_numpy(model.lexicon.rows(list(text))) for text in texts]
    return pad_sequence(ids, batch_first=True), torch.tensor([len(text) for text in texts])


def readable_logits(model, texts):
    return model.network(*padded_ids(model, texts))
