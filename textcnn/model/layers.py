"""The network's weights in the layout that the fast paths, the views and stored runs share."""

import copy
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from textcnn.config import RunConfig
from textcnn.model.network import TextCNN

BLOCK = 1024  # the buffer is a whole number of these


class Layers(NamedTuple):
    """Everything but the word vectors. Features are the filters, numbered bank after bank."""

    filters: Tensor  # [slot, filter, dim]; a bank of width h has h slots
    bias: Tensor  # [feature]
    output: Tensor  # [class, feature]
    output_bias: Tensor  # [class]

    @classmethod
    def gather(cls, state: Mapping[str, Tensor]) -> "Layers":
        """From tensors that are named and shaped as the network's parameters."""
        banks = range(sum(name.startswith("convolutions.") for name in state) // 2)
        return cls(
            torch.cat([state[f"convolutions.{bank}.weight"].permute(2, 0, 1) for bank in banks]),
            torch.cat([state[f"convolutions.{bank}.bias"] for bank in banks]),
            state["output.weight"],
            state["output.bias"],
        )

    def scatter(self, widths: tuple[int, ...]) -> dict[str, Tensor]:
        """The reverse of `gather`, as views."""
        state = {"output.weight": self.output, "output.bias": self.output_bias}
        banks = zip(self.filters.split(list(widths)), self.bias.chunk(len(widths)), strict=True)
        for bank, (slots, bias) in enumerate(banks):
            state[f"convolutions.{bank}.weight"] = slots.permute(1, 2, 0)
            state[f"convolutions.{bank}.bias"] = bias
        return state

    def views_of(self, buffer: Tensor) -> "Layers":
        """Layers of these shapes that lie one after another in `buffer`."""
        sizes = [layer.numel() for layer in self]
        parts = buffer.view(-1)[: sum(sizes)].split(sizes)
        return Layers(*(part.view(layer.shape) for part, layer in zip(parts, self, strict=True)))


_shared: "WeakKeyDictionary[TextCNN, tuple[Tensor, Layers]]" = WeakKeyDictionary()
_lock = threading.Lock()


def shared_layers(network: TextCNN) -> tuple[Tensor, Layers]:
    """One buffer, [block, BLOCK], and its layers. The network's parameters become views of it."""
    with _lock:
        found = _shared.get(network)
        # Moving the network to another device gives its parameters memory of their own.
        if found is None or found[1].output.data_ptr() != network.output.weight.data_ptr():
            own = Layers.gather(network.state_dict())
            buffer = own.bias.new_zeros(-(-sum(map(torch.numel, own)) // BLOCK), BLOCK)
            layers = own.views_of(buffer)
            for view, values in zip(layers, own, strict=True):
                view.copy_(values)
            for name, view in layers.scatter(network.widths).items():
                network.get_parameter(name).data = view
            found = _shared[network] = buffer, layers
        return found


def margins(network: TextCNN) -> tuple[int, ...]:
    """How many zero vectors each bank sees before and after the text."""
    banks: Any = network.convolutions
    return tuple(bank.padding[0] for bank in banks)


def build_network(config: RunConfig, vectors: Tensor, classes: int) -> TextCNN:
    """Layers that a student adds start from the run's seed, whatever was drawn before."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        return TextCNN(vectors, classes, **architecture(config))


def architecture(config: RunConfig) -> dict[str, Any]:
    """The settings that `TextCNN` takes."""
    names = ("widths", "filters", "activation", "pooling", "dropout", "padding", "mode")
    return {name: getattr(config, name) for name in names}


def copy_with(network: TextCNN, state: Mapping[str, Tensor]) -> TextCNN:
    """A copy that takes these tensors as they are, and copies the others."""
    given: dict[int, Any] = {}
    for name, own in network.state_dict(keep_vars=True).items():
        if name in state and isinstance(own, nn.Parameter):
            given[id(own)] = nn.Parameter(state[name], own.requires_grad)
        elif name in state:
            given[id(own)] = state[name]
    return copy.deepcopy(network, given)
