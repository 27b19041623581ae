"""Small models and corpora for tests, and the readable network's answers for them."""

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from textcnn.model.model import Lexicon, Model
from textcnn.model.network import TextCNN
from textcnn.text.corpus import Corpus

WORDS = list("abcdefg")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def random_model(config, classes=3, *, seed=0, multi_label=False, eighths=False):
    """With `eighths`, sums are exact in float32, so that ties are real and common."""
    random = torch.Generator().manual_seed(seed)
    network = TextCNN(config, len(WORDS), config.dim, classes)
    for values in network.state_dict().values():
        if eighths:
            values.copy_(torch.randint(-4, 5, values.shape, generator=random) / 8)
        else:
            values.normal_(0, 0.4, generator=random)
    network.vectors.data[0] = 0
    if network.frozen is not None:
        network.frozen[0] = 0
    thresholds = np.zeros(classes, np.float32) if multi_label else None
    names = tuple(f"class {number}" for number in range(classes))
    return Model(network.eval(), Lexicon(WORDS), names, thresholds)


def corpus_of(texts):
    """Each letter is a word; "?" is an unknown one."""
    return Corpus.from_tokens([list(text) for text in texts])


def padded_ids(model, texts):
    ids = [torch.from_numpy(model.lexicon.rows(list(text))) for text in texts]
    return pad_sequence(ids, batch_first=True), torch.tensor([len(text) for text in texts])


def readable_logits(model, texts):
    ids, lengths = padded_ids(model, texts)
    return model.network(model.network.embed(ids), lengths)
