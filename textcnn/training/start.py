"""The untrained model: its vocabulary, its given vectors and its random starting weights."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.model.layers import build_network
from textcnn.model.model import Lexicon, Model, Noise
from textcnn.model.network import PADDING
from textcnn.text.corpus import Corpus
from textcnn.text.vocabulary import commonest_words
from textcnn.training.spelling import PIECES, spelt_vectors

if TYPE_CHECKING:
    from textcnn.vectors.sources import WordVectors

MOST_PARAMETERS = 300_000_000


def untrained_model(
    config: RunConfig,
    training: Corpus,
    classes: tuple[str, ...],
    multi_label: bool,
    most_weights: int = MOST_PARAMETERS,
    should_stop: Callable[[], bool] = lambda: False,
) -> tuple[Model, "WordVectors | None"]:
    words = commonest_words(training, config.vocabulary)
    if not words:
        raise UserError("The training texts have no words left. Check the text settings.")
    given = None
    if config.mode != "rand":
        from textcnn.vectors.sources import load_vectors

        given = load_vectors(config, words, training, should_stop=should_stop)
    dim = config.dim if given is None else given.vectors.shape[1]
    size = (len(words) + sum(config.widths) * config.filters) * dim
    if size > most_weights:
        raise UserError(
            "This model would have {size:,} weights, and the limit is {most:,}. "
            "Choose a smaller vocabulary or vector size.",
            size=size,
            most=most_weights,
        )

    random = torch.Generator().manual_seed(config.seed)
    vectors = torch.empty(1 + len(words), dim)
    _draw(vectors, config.vector_start, config.vector_scale, sum(vectors.shape), random)
    if given is None and config.spelling_start:
        pieces = torch.empty(PIECES, dim)
        _draw(pieces, config.vector_start, config.vector_scale, sum(vectors.shape), random)
        vectors[1:] = spelt_vectors(words, vectors[1:], pieces)
    if given is not None:
        vectors[1:][torch.from_numpy(given.found)] = torch.from_numpy(given.vectors[given.found])
    vectors[PADDING] = 0
    network = build_network(config, vectors, len(classes))
    for bank in network.convolutions:
        slots = bank.get_parameter("weight").data.permute(2, 0, 1).contiguous()
        fans = len(slots) * sum(slots.shape[1:])
        _draw(slots, config.filter_start, config.filter_scale, fans, random)
        bank.get_parameter("weight").data.copy_(slots.permute(1, 2, 0))
    output = network.output.weight.data
    _draw(output, config.output_start, config.output_scale, sum(output.shape), random)
    for name, bias in network.named_parameters():
        if name.startswith(("convolutions.", "output.")) and name.endswith("bias"):
            bias.data.fill_(config.bias_start)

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
