"""A model as named tensors and back. What is stored says how the network answered at the time."""

import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.model.fast import checks, dense
from textcnn.model.layers import Layers, build_network
from textcnn.model.model import Model
from textcnn.model.network import TextCNN

PROBE = "probe"  # the network's logits for `_probe_batch`
_TABLES = dict(zip(("vectors", "frozen"), checks.TABLES, strict=True))


class OtherNetworkError(Exception):
    """network.py, as it is now, would not answer as the stored model did."""


@torch.no_grad()
def to_tensors(model: Model) -> dict[str, Tensor]:
    """An edited network's layers keep the names that it gave them."""
    state = model.network.state_dict()
    tensors = {name: state.pop(own) for name, own in _TABLES.items() if own in state}
    probe = model.network(*_probe_batch(model.network))
    return tensors | (model.layers._asdict() if model.is_textbook else state) | {PROBE: probe}


@torch.no_grad()
def from_tensors(config: RunConfig, classes: int, tensors: dict[str, Tensor]) -> TextCNN:
    state = {_TABLES.get(name, name): values for name, values in tensors.items()}
    probe = state.pop(PROBE, None)
    network = build_network(config, tensors["vectors"], classes)
    try:
        if "filters" in state or probe is None:
            layers = Layers(*(state.pop(name) for name in Layers._fields))
            state |= layers.scatter(config.widths)
        network.load_state_dict(state, assign=True)
    except RuntimeError as error:  # other layers, or layers of other shapes
        raise OtherNetworkError from error
    network.eval().requires_grad_(False)
    ids, lengths, extra = _probe_batch(network)
    if probe is None:
        probe = _stock_logits(config, layers, checks.word_vectors(network, ids) + extra, lengths)
    if not checks.alike(network(ids, lengths, extra), probe):
        raise OtherNetworkError
    return network


def _probe_batch(network: TextCNN) -> tuple[Tensor, Tensor, Tensor]:
    """The commonest words say little, so every fourth is made eight times as strong."""
    ids, lengths = checks.tiny_batch(len(network.embedding.weight) - 1)
    return ids, lengths, checks.word_vectors(network, ids * (ids % 4 == 1)) * 7


def _stock_logits(config: RunConfig, layers: Layers, words: Tensor, lengths: Tensor) -> Tensor:
    """What formats 1 and 2 answer, which knew only max-pooling and ReLU. It reads no network.py."""
    margins = [width - 1 if config.padding == "full" else 0 for width in config.widths]
    picture, banks = dense.as_picture(words, config.widths), layers.filters.split(config.widths)
    best = []
    for slots, margin in zip(banks, margins, strict=True):
        scores, real = dense.slide(picture, lengths, slots, margin)
        best.append(torch.where(real, scores, -torch.inf).amax(2))
    return F.linear((torch.cat(best, 1) + layers.bias).relu(), layers.output, layers.output_bias)
