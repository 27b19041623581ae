"""Everything that one text did to the network. Every view of a sentence reads this."""

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def slot_scores(self) -> np.ndarray:
        """[token, slot, filter]: each word's dot product with each slot; see `Model.slots`."""
        filters = self.model.network.filters.detach()
        words = torch.from_numpy(self.vectors).sum(1)
        return F.linear(words, filters.flatten(0, 1)).view(-1, *filters.shape[:2]).numpy()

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
        bias = self.model.network.bias.detach().numpy().astype(np.float64)
        # The part of the path from the baseline on which ReLU lets the filter through.
        gain = np.maximum(self.scores + bias, 0) - np.maximum(bias, 0)
        tiny = np.abs(self.scores) < 1e-9
        passed = np.where(tiny, bias > 0, gain / np.where(tiny, 1, self.scores))

        credit = np.zeros((len(self.tokens), len(bias)), np.float32)  # [token, feature]
        first_slot = 0
        for bank in self.banks:
            features = np.array(bank.features)
            at = self.winners[features] - bank.margin + np.arange(bank.width)[:, None]
            slot, number = np.nonzero((at >= 0) & (at < len(self.tokens)))
            token = at[slot, number]
            credit[token, features[number]] = self.slot_scores[token, first_slot + slot, number]
            first_slot += bank.width
        return np.einsum("tf,fc->tc", credit, self._output_weights * passed[:, None])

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


@torch.no_grad()
def trace(model: Model, text: str, tokens: list[Token]) -> Trace:
    network = model.network
    lookup = model.lexicon.lookup([token.word for token in tokens])
    vectors = model.embed(lookup)
    banks = []
    all_scores = network.window_scores(vectors[None], torch.tensor([len(tokens)]))
    for [scores], width, margin in zip(all_scores, network.widths, network.margins, strict=True):
        features = range(len(banks) * len(scores), (len(banks) + 1) * len(scores))
        scores = scores[:, : max(len(tokens) + 2 * margin - width + 1, 1)]
        maps = F.relu(scores + network.bias[features.start : features.stop, None])
        banks.append(Bank(width, margin, features, scores.numpy(), maps.numpy()))

    best = torch.from_numpy(np.concatenate([bank.scores.max(1) for bank in banks]))
    winners = np.concatenate([bank.scores.argmax(1) for bank in banks])
    with_baseline = torch.stack([best, torch.zeros_like(best)])
    pooled, baseline_pooled = network.activate(with_baseline).numpy()
    logits, baseline_logits = network.classify(with_baseline).numpy()
    return Trace(
        model, text, tokens, lookup.known, vectors.numpy(), banks, best.numpy(), winners,
        pooled, logits, baseline_pooled, baseline_logits,
    )  # fmt: skip
