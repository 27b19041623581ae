"""Everything that one text did to the network. Every view of a sentence reads this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from textcnn.display import Displayable
from textcnn.model.fast.checks import pooling_weights
from textcnn.model.model import Model
from textcnn.model.windows import bank_scores, slot_scores
from textcnn.text.tokenizer import Token


@dataclass(frozen=True)
class Bank:
    """The filters of one width."""

    width: int
    margin: int  # window number w starts at token w - margin
    features: range  # the filters' numbers
    scores: np.ndarray  # [filter, window], before bias and activation
    maps: np.ndarray  # [filter, window], after them: the feature maps
    weights: np.ndarray  # [filter, window]: how much pooling counts each cell of the maps


@dataclass(frozen=True, repr=False)
class Trace(Displayable):
    model: Model
    text: str
    tokens: list[Token]
    known: np.ndarray  # bool [token]
    vectors: np.ndarray  # [token, channel, dim]
    banks: list[Bank]
    scores: np.ndarray  # [feature], the strongest window's score before bias and activation
    winners: np.ndarray  # [feature], that window's number; under max-pooling, all that counts
    pooled: np.ndarray  # [feature]
    logits: np.ndarray  # [class]
    baseline_pooled: np.ndarray  # [feature], had every word the zero vector
    baseline_logits: np.ndarray  # [class], likewise
    _table: np.ndarray  # [distinct word, slot, filter]
    _rows: np.ndarray  # [token], into that table

    def __repr__(self) -> str:
        sizes = f"{len(self.tokens)} tokens, {len(self.pooled)} filters"
        return f"Trace({self.text[:60]!r}, {sizes}, {len(self.logits)} classes)"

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

        Scaling all vectors together never changes how much a window counts, so this is Integrated
        Gradients from the zero baseline in closed form.
        """
        bias, count = self.model.layers.bias.numpy(), len(self.tokens)
        shares, first_slot = np.zeros((count, len(self.logits))), 0
        for bank in self.banks:
            own = slice(bank.features.start, bank.features.stop)
            size, slots = len(bank.features), np.arange(bank.width)[:, None]
            filters, windows = np.divmod(np.flatnonzero(bank.weights != 0), bank.weights.shape[1])
            slopes = self._mean_slope(bias[own][filters], bank.scores[filters, windows])
            # [slot, counted window]. All padding is the one token past the end.
            tokens = windows - bank.margin + slots
            tokens[(tokens < 0) | (tokens > count)] = count
            scores = self._table[np.append(self._rows, 0)[tokens], first_slot + slots, filters]
            passed = scores * (slopes * bank.weights[filters, windows])
            cells = (tokens * size + filters).ravel()
            credit = np.bincount(cells, passed.ravel(), (count + 1) * size)
            shares += credit.reshape(-1, size)[:count] @ self._output_weights[own]
            first_slot += bank.width
        return shares

    def window(self, feature: int) -> range:
        """The tokens in a filter's strongest window, without any padding."""
        first = int(self.winners[feature] - self.model.filter_margins[feature])
        end = first + int(self.model.filter_widths[feature])
        return range(max(first, 0), min(end, len(self.tokens)))

    def span(self, tokens: range) -> tuple[int, int]:
        """Where some neighbouring tokens start and end in the text."""
        return (self.tokens[tokens[0]].start, self.tokens[tokens[-1]].end) if tokens else (0, 0)

    @property
    def _output_weights(self) -> np.ndarray:
        return self.model.layers.output.numpy().T

    def _mean_slope(self, bias: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Of the activation, on the way from the bias to the bias plus the score."""
        # A score of nothing takes a step so small that the slope is the one at the bias.
        steps = np.where(np.abs(scores) < 1e-9, -1e-9, scores.astype(np.float64))
        start, end = self.model.activate(np.stack([bias, bias + steps]))
        return (end - start) / steps


def trace(model: Model, text: str, tokens: list[Token]) -> Trace:
    layers = model.layers
    bias, count = layers.bias.numpy(), layers.filters.shape[1]
    # Each distinct word is scored once, so a repeated phrase ties exactly. Row 0 is padding.
    numbers = {"": 0}
    rows = np.array([numbers.setdefault(token.word, len(numbers)) for token in tokens], np.intp)
    lookup = model.lexicon.lookup(list(numbers))
    vectors = model.embed(lookup)
    table = slot_scores(vectors.sum(1), layers.filters)

    banks: list[Bank] = []
    by_bank = bank_scores(table, [0, *rows.tolist()], model.widths, model.margins)
    for width, margin, by_window in zip(model.widths, model.margins, by_bank, strict=True):
        features, scores = range(len(banks) * count, (len(banks) + 1) * count), by_window.T
        biased = scores + bias[features.start : features.stop, None]
        if model.pooling == "max":  # asking autograd would take a third of the trace's time
            weights = np.zeros_like(scores)
            weights[np.arange(count), scores.argmax(1)] = 1
        else:
            weights = pooling_weights(model.network, torch.from_numpy(biased)[None])[0].numpy()
        banks.append(Bank(width, margin, features, scores, model.activate(biased), weights))

    best = np.concatenate([bank.scores.max(1) for bank in banks])
    winners = np.concatenate([bank.scores.argmax(1) for bank in banks])
    pooled = np.concatenate([(bank.weights * bank.maps).sum(1) for bank in banks])
    baseline = np.concatenate([bank.weights.sum(1) for bank in banks]) * model.activate(bias)
    logits, baseline_logits = model.classify(torch.from_numpy(np.stack([pooled, baseline]))).numpy()
    return Trace(
        model, text, tokens, lookup.known[rows], vectors.numpy()[rows], banks, best, winners,
        pooled, logits, baseline, baseline_logits, table, rows,
    )  # fmt: skip
