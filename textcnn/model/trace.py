"""Everything that one text did to the network. Every view of a sentence reads this."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
import torch.nn.functional as F

from textcnn.model.model import Model
from textcnn.text.tokenizer import Token


@dataclass(frozen=True)
class Bank:
    """The filters of one width."""

    width: int
    margin: int  # window number w starts at token w - margin
    features: range  # the filters' numbers
    scores: np.ndarray  # [filter, window], before bias and ReLU
    maps: np.ndarray  # [filter, window], after them: the feature maps


@dataclass(frozen=True)
class Trace:
    model: Model
    text: str
    tokens: list[Token]
    known: np.ndarray  # bool [token]
    vectors: np.ndarray  # [token, channel, dim]
    banks: list[Bank]
    scores: np.ndarray  # [feature], the winning window's score before bias and ReLU
    winners: np.ndarray  # [feature], the winning window's number
    pooled: np.ndarray  # [feature]
    logits: np.ndarray  # [class]
    baseline_pooled: np.ndarray  # [feature], had every word the zero vector
    baseline_logits: np.ndarray  # [class], likewise
    _table: np.ndarray  # [distinct word, slot, filter]
    _rows: np.ndarray  # [token], into that table

    @cached_property
    def slot_scores(self) -> np.ndarray:
        """[token, slot, filter]: each word's dot product with each slot; see `Model.slots`."""
        return self._table[self._rows]

    @cached_property
    def filter_shares(self) -> np.ndarray:
        """[feature, class]: what each filter adds to each logit, starting from the output bias."""
        return self.pooled[:, None] * self._output_weights

    @cached_property
    def word_shares(self) -> np.ndarray:
        """[token, class]: what each word adds to each logit, starting from the baseline's.

        Scaling all vectors together never changes which window wins, so this is Integrated
        Gradients from the zero baseline in closed form.
        """
        if not self.tokens:
            return np.zeros((0, len(self.logits)), np.float32)
        network = self.model.network
        bias = network.bias.detach().numpy().astype(np.float64)
        # The part of the path from the baseline on which ReLU lets the filter through.
        gain = np.maximum(self.scores + bias, 0) - np.maximum(bias, 0)
        tiny = np.abs(self.scores) < 1e-9
        passed = np.where(tiny, bias > 0, gain / np.where(tiny, 1, self.scores))

        # Of each filter, each slot: the token that stood there in the winning window.
        feature, place, slot, number = _slot_layout(
            network.widths, network.margins, self._table.shape[2]
        )
        token = self.winners[feature] + place
        token[(token < 0) | (token >= len(self.tokens))] = -1  # padding goes to a spare row
        credit = np.zeros((len(self.tokens) + 1, len(bias)))  # [token, feature]
        credit[token, feature] = self._table[self._rows[token], slot, number]
        return credit[:-1] @ (self._output_weights * passed[:, None])

    def window(self, feature: int) -> range:
        """The tokens in a filter's winning window, without any padding."""
        first = int(self.winners[feature] - self.model.filter_margins[feature])
        end = first + int(self.model.filter_widths[feature])
        return range(max(first, 0), min(end, len(self.tokens)))

    def span(self, tokens: range) -> tuple[int, int]:
        """Where some neighbouring tokens start and end in the text."""
        return (self.tokens[tokens[0]].start, self.tokens[tokens[-1]].end) if tokens else (0, 0)

    @property
    def _output_weights(self) -> np.ndarray:
        return self.model.network.output.detach().numpy().T


@lru_cache(16)
def _slot_layout(widths: tuple[int, ...], margins: tuple[int, ...], filters: int) -> np.ndarray:
    """For each slot of each filter: its feature, token minus window number, slot and filter."""
    slot, number = np.indices((sum(widths), filters)).reshape(2, -1)
    bank = np.repeat(np.arange(len(widths)), widths)[slot]
    place = np.concatenate([np.arange(w) - m for w, m in zip(widths, margins, strict=True)])[slot]
    return np.stack([bank * filters + number, place, slot, number])


def trace(model: Model, text: str, tokens: list[Token]) -> Trace:
    """The network's forward pass in numpy, whose calls cost far less on arrays this small."""
    network = model.network
    bias = network.bias.detach().numpy()
    # Each distinct word is scored once, so a repeated phrase ties exactly. Row 0 is padding.
    numbers = {"": 0}
    rows = np.array([numbers.setdefault(token.word, len(numbers)) for token in tokens], np.intp)
    lookup = model.lexicon.lookup(list(numbers))
    vectors = model.embed(lookup).numpy()
    filters = network.filters.detach()
    table = F.linear(torch.from_numpy(vectors.sum(1)), filters.flatten(0, 1)).numpy()
    table = table.reshape(len(numbers), *filters.shape[:2])

    edge = np.zeros(max(network.widths), np.intp)
    padded = np.concatenate([edge, rows, edge])
    banks: list[Bank] = []
    first_slot, count = 0, table.shape[2]
    for width, margin in zip(network.widths, network.margins, strict=True):
        features = range(len(banks) * count, (len(banks) + 1) * count)
        windows, start = max(len(tokens) + 2 * margin - width + 1, 1), len(edge) - margin
        # A window's score is the sum of its words' scores in their slots.
        scores = table[padded[start : start + windows], first_slot]  # [window, filter]
        for slot in range(1, width):
            scores += table[padded[start + slot : start + slot + windows], first_slot + slot]
        maps = np.maximum(scores + bias[features.start : features.stop], 0)
        banks.append(Bank(width, margin, features, scores.T, maps.T))
        first_slot += width

    best = np.concatenate([bank.scores.max(1) for bank in banks])
    winners = np.concatenate([bank.scores.argmax(1) for bank in banks])
    pooled, baseline_pooled = np.maximum(best + bias, 0), np.maximum(bias, 0)
    output, output_bias = network.output.detach().numpy(), network.output_bias.detach().numpy()
    return Trace(
        model, text, tokens, lookup.known[rows], vectors[rows], banks, best, winners, pooled,
        output @ pooled + output_bias, baseline_pooled, output @ baseline_pooled + output_bias,
        table, rows,
    )  # fmt: skip
