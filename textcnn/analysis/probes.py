"""Small experiments on a trained model, each of which shows one thing that a TextCNN does."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

from textcnn import metrics
from textcnn.analysis.filters import output_weights, pool
from textcnn.analysis.words import WordSpace
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.model.trace import Trace, trace
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Token

NEIGHBOURS = 3
CHEATING = 0.5

Rewrite = Callable[[list[str]], list[str]]


def kept_together(space: WordSpace, groups: Mapping[str, Sequence[str]]) -> float:
    """The share of the groups' words' nearest neighbours that are in the word's own group."""
    together = [
        neighbour.word in words
        for words in groups.values()
        for word in words
        for neighbour in space.neighbours(word, NEIGHBOURS)
    ]
    return float(np.mean(together)) if together else 0.0


def rewritten(corpus: Corpus, rewrite: Rewrite) -> Corpus:
    return Corpus.from_tokens(rewrite(corpus.tokens(row)) for row in range(len(corpus)))


def decisions(pooler: Pooler, corpus: Corpus) -> np.ndarray:
    return metrics.decide(pooler.logits(corpus), pooler.model.thresholds)


def moved_pair[Word](words: list[Word], position: int) -> list[Word]:
    """The first two words, put together after `position` of the others."""
    return [*words[2:][:position], *words[:2], *words[2:][position:]]


def parted_pair(words: list[str]) -> list[str]:
    """The second word, put last."""
    return [*words[:1], *words[2:], *words[1:2]]


def window_starts(length: int, width: int, padding: int, stride: int) -> range:
    """Where each window starts, counted from the first padding: (W − F + 2P) // S + 1 of them."""
    return range(0, length + 2 * padding - width + 1, stride)


class Backward(NamedTuple):
    """One text's loss and its gradients, from the loss back to the feature maps."""

    loss: float
    logit_gradients: np.ndarray  # [class]
    pooled_gradients: np.ndarray  # [feature]
    map_gradients: list[np.ndarray]  # per bank, [filter, window], before bias and activation

    @property
    def zeros(self) -> float:
        """The share of the feature maps' cells that get no gradient."""
        return float(np.concatenate([bank.ravel() == 0 for bank in self.map_gradients]).mean())


def backward(model: Model, words: Sequence[str], label: int) -> Backward:
    """By autograd through the readable network, for a model with one label per text."""
    network, layers = model.network, model.layers
    found = trace(model, "", [Token(word, 0, 0) for word in words])
    with torch.enable_grad():
        biases = layers.bias.chunk(len(found.banks))
        scores = [torch.from_numpy(bank.scores).requires_grad_() for bank in found.banks]
        pooled = torch.cat([
            (network.activation(each + bias[:, None]) * torch.from_numpy(bank.weights)).sum(1)
            for each, bias, bank in zip(scores, biases, found.banks, strict=True)
        ])  # fmt: skip
        logits = model.classify(pooled)
        # In double precision, since a sure answer's gradient would round to zero.
        loss = F.cross_entropy(logits.double(), torch.tensor(label))
        gradients = torch.autograd.grad(loss, [logits, pooled, *scores])
    logit_gradients, pooled_gradients, *map_gradients = (each.numpy() for each in gradients)
    return Backward(loss.item(), logit_gradients, pooled_gradients, map_gradients)


class Masks(NamedTuple):
    """Dropout on one text's pooled features, and what it does to one class's logit."""

    kept: np.ndarray  # bool [mask, feature]
    scale: float  # on the features that stay
    logits: np.ndarray  # [mask]


def dropout_masks(trace: Trace, label: int, rate: float, count: int = 10_000) -> Masks:
    kept = np.random.default_rng(0).random((count, len(trace.pooled))) >= rate
    scale, bias = 1 / (1 - rate), float(trace.model.layers.output_bias[label])
    return Masks(kept, scale, kept @ trace.filter_shares[:, label] * scale + bias)


def marker_effects(pooler: Pooler, plain: Corpus, marked: Corpus) -> np.ndarray:
    """[feature]: how far a marker raises each filter, in deviations of its usual activation."""
    rows = np.arange(len(plain))
    before, after = (pool(pooler, corpus, rows).activations for corpus in (plain, marked))
    return (after - before).mean(0) / np.maximum(before.std(0), 1e-6)


def cheating_filters(model: Model, effects: np.ndarray, label: int) -> list[int]:
    """Those that the marker raises clearly and that speak for the class which it marks."""
    cheats = (effects > CHEATING) & (output_weights(model)[label] > 0)
    return np.flatnonzero(cheats).tolist()
