"""The untrained model: its vocabulary, its given vectors and its random starting weights."""

import math
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.model.model import Lexicon, Model, Noise
from textcnn.model.network import PADDING, TextCNN
from textcnn.text.corpus import Corpus
from textcnn.text.vocabulary import commonest_words

if TYPE_CHECKING:
    from textcnn.vectors.sources import WordVectors

MOST_PARAMETERS = 300_000_000


def untrained_model(
    config: RunConfig,
    training: Corpus,
    classes: tuple[str, ...],
    multi_label: bool,
    most_weights: int = MOST_PARAMETERS,
) -> tuple[Model, "WordVectors | None"]:
    words = commonest_words(training, config.vocabulary)
    if not words:
        raise UserError("The training texts have no words left. Check the text settings.")
    given = None
    if config.mode != "rand":
        from textcnn.vectors.sources import load_vectors

        given = load_vectors(config, words, training)
    dim = config.dim if given is None else given.vectors.shape[1]
    size = (len(words) + sum(config.widths) * config.filters) * dim
    if size > most_weights:
        raise UserError(
            "This model would have {size:,} weights, and the limit is {most:,}. "
            "Choose a smaller vocabulary or vector size.",
            size=size,
            most=most_weights,
        )

    network = TextCNN(config, len(words), dim, len(classes))
    random = torch.Generator().manual_seed(config.seed)
    vectors = network.vectors.data
    _draw(vectors, config.vector_start, config.vector_scale, sum(vectors.shape), random)
    if given is not None:
        vectors[1:][torch.from_numpy(given.found)] = torch.from_numpy(given.vectors[given.found])
    vectors[PADDING] = 0
    if network.frozen is not None:
        network.frozen.copy_(vectors)
    for bank in network.filters.data.split(config.widths):
        fans = len(bank) * (dim + config.filters)
        _draw(bank, config.filter_start, config.filter_scale, fans, random)
    output = network.output.data
    _draw(output, config.output_start, config.output_scale, sum(output.shape), random)
    network.bias.data.fill_(config.bias_start)
    network.output_bias.data.fill_(config.bias_start)

    spare = given.spare if given and given.spare.words else None
    lexicon = Lexicon(words, spare, Noise.of(config, dim))
    thresholds = np.zeros(len(classes), np.float32) if multi_label else None
    return Model(network, lexicon, classes, thresholds), given


def _draw(weights: Tensor, shape: str, scale: float, fans: int, random: torch.Generator) -> None:
    if scale == 0:
        weights.zero_()
    elif shape == "normal":
        weights.normal_(0, scale, generator=random)
    elif shape == "truncated":
        torch.nn.init.trunc_normal_(weights, 0, scale, -2 * scale, 2 * scale, generator=random)
    else:
        bound = scale * math.sqrt(6 / fans) if shape == "xavier" else scale
        weights.uniform_(-bound, bound, generator=random)
