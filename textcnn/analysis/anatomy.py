"""What the anatomy of one sentence shows: which filters, which shapes, and how a logit adds up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from textcnn.model.model import Model
from textcnn.model.trace import Bank, Trace

# By the number of banks. More than eight feature maps side by side leave no room for numbers.
_SHOWN_PER_BANK = {1: 6, 2: 4, 3: 2, 4: 2}
_PICKS_KEPT = 16
_WORTH_OPENING = 0.1  # of the largest share


@dataclass
class Choices:
    """Which class the picture explains, and which filters the user picked."""

    target: int | None = None  # None follows the model's answer
    picked: list[int] = field(default_factory=list)
    picks: int = 0  # lets the picture tell a new pick of the same filter from an old one

    def pick(self, feature: int) -> None:
        self.picked = [*(each for each in self.picked if each != feature), feature][-_PICKS_KEPT:]
        self.picks += 1

    def forget(self) -> None:
        self.target, self.picked = None, []

    def explained(self, trace: Trace) -> int:
        return trace.model.answer(trace.logits) if self.target is None else self.target


class Parameters(NamedTuple):
    vectors: int  # every channel, without the padding row, which is always zero
    banks: list[int]  # weights and biases
    output: int
    frozen: int  # those of `vectors` that training never changes

    @property
    def total(self) -> int:
        return self.vectors + sum(self.banks) + self.output


class LogitSum(NamedTuple):
    """bias + shares + the rest = the logit."""

    bias: float
    features: list[int]
    shares: list[float]
    rest: list[float]  # the shares of all other filters


def count_parameters(model: Model, *, static: bool) -> Parameters:
    layers = model.layers
    _, filters, dim = layers.filters.shape
    table, two_channels = len(model.lexicon.words) * dim, model.frozen is not None
    return Parameters(
        vectors=2 * table if two_channels else table,
        banks=[filters * (width * dim + 1) for width in model.widths],
        output=layers.output.numel() + layers.output_bias.numel(),
        frozen=table if static or two_channels else 0,
    )


def by_influence(trace: Trace, target: int) -> list[int]:
    """Every filter, by the size of its share of one logit, for or against."""
    return np.argsort(-np.abs(trace.filter_shares[:, target]), kind="stable").tolist()


def opening_filter(trace: Trace, target: int) -> int:
    """Of the filters that matter, the most influential one whose window reads as a phrase."""
    sizes = np.abs(trace.filter_shares[:, target])
    is_word = [any(map(str.isalnum, token.word)) for token in trace.tokens] & trace.known

    def flaws(feature: int) -> tuple[int, bool, bool]:
        window, width = trace.window(feature), int(trace.model.filter_widths[feature])
        return width - len(window), not is_word[window].all(), width == 1

    ranked = by_influence(trace, target)
    return min(ranked[: np.count_nonzero(sizes >= _WORTH_OPENING * sizes.max())], key=flaws)


def activation_name(model: Model) -> str:
    """As network.py has it, such as ReLU, whatever row a student has added."""
    activation = model.network.activation
    return getattr(activation, "__name__", type(activation).__name__)


def shown_filters(trace: Trace, target: int, picked: Sequence[int] = ()) -> list[int]:
    """Each bank's most influential filters, first things first; the latest picks displace them."""
    room = _SHOWN_PER_BANK.get(len(trace.banks), 1)
    ranked = by_influence(trace, target)
    wanted = list(dict.fromkeys([*reversed(picked), *ranked]))
    shown: list[int] = []
    for bank in trace.banks:
        chosen = [number for number in wanted if number in bank.features][:room]
        # A bank that fits keeps its order, so that nothing jumps while the user types.
        shown += bank.features if len(bank.features) <= room else sorted(chosen, key=ranked.index)
    return shown


def logit_sum(trace: Trace, target: int, most: int | None = None) -> LogitSum:
    """The `most` largest shares, from the most favourable to the least."""
    shares = trace.filter_shares[:, target].tolist()
    ranked = by_influence(trace, target)
    named = sorted(ranked[:most], key=lambda number: -shares[number])
    return LogitSum(
        float(trace.model.layers.output_bias[target]),
        named,
        [shares[number] for number in named],
        [shares[number] for number in ranked[len(named) :]],
    )


def typed_words(trace: Trace) -> list[str]:
    return [trace.text[token.start : token.end] for token in trace.tokens]


def window_words(words: Sequence[str], bank: Bank, window: int) -> list[str | None]:
    """What is in each slot of a window; None is padding."""
    first = window - bank.margin
    return [words[at] if 0 <= at < len(words) else None for at in range(first, first + bank.width)]


def bank_of(trace: Trace, feature: int) -> Bank:
    return trace.banks[feature // len(trace.banks[0].features)]
