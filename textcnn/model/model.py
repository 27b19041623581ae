"""A network together with the words and classes that its numbers stand for."""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.model.fast import checks, packed
from textcnn.model.layers import Layers, copy_with, margins, shared_layers
from textcnn.model.network import PADDING, TextCNN
from textcnn.vectors.table import VectorTable


class Lookup(NamedTuple):
    """Where some words' vectors are."""

    ids: Tensor  # [word] rows of the network's table
    spare: Tensor | None  # [word, dim], spare vectors or noise; zero for words that have a row
    known: np.ndarray  # bool [word]


class Noise(NamedTuple):
    """Vectors for unknown words, as if they had been in the table and never trained."""

    dim: int
    bound: float

    @classmethod
    def of(cls, config: RunConfig, dim: int) -> "Noise | None":
        return cls(dim, config.unknown_scale) if config.unknown_scale else None

    def draw(self, words: Sequence[str]) -> np.ndarray:
        """[word, dim], uniform. A hash, unlike a generator, is the same in every release."""
        hashes = (hashlib.shake_128(word.encode(errors="replace")) for word in words)
        numbers = np.frombuffer(b"".join(each.digest(2 * self.dim) for each in hashes), "<i2")
        return numbers.reshape(-1, self.dim) * np.float32(self.bound / 2**15)


@dataclass(frozen=True)
class Lexicon:
    """The training words, which have rows 1 and up of the table, and frozen spare vectors."""

    words: list[str]
    spare: VectorTable | None = None
    noise: Noise | None = None  # without it, an unknown word is zeros

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    def rows(self, words: Sequence[str]) -> np.ndarray:
        row_of = self.ids.get
        return np.array([row_of(word, PADDING) for word in words], np.int64)

    def knows(self, words: Sequence[str]) -> np.ndarray:
        """bool [word]"""
        known = np.fromiter(map(self.ids.__contains__, words), bool, len(words))
        return known if self.spare is None or known.all() else self.lookup(words).known

    def lookup(self, words: Sequence[str], device: torch.device | str = "cpu") -> Lookup:
        ids = self.rows(words)
        known, source = ids != PADDING, self.spare or self.noise
        if source is None or known.all():
            return Lookup(torch.from_numpy(ids).to(device), None, known)
        vectors = np.zeros((len(words), source.dim), np.float32)
        if self.spare is not None:
            missing = np.flatnonzero(~known).tolist()
            vectors[missing], known[missing] = self.spare.lookup([words[at] for at in missing])
        if self.noise is not None:
            # The empty word stands for padding.
            unknown = [at for at in np.flatnonzero(~known).tolist() if words[at]]
            vectors[unknown] = self.noise.draw([words[at] for at in unknown])
        return Lookup(torch.from_numpy(ids).to(device), torch.from_numpy(vectors).to(device), known)


@dataclass(frozen=True)
class Model:
    network: TextCNN
    lexicon: Lexicon
    classes: tuple[str, ...]
    thresholds: np.ndarray | None = None  # [class] logits; only with several labels per text

    def __reduce__(self) -> tuple[Any, ...]:
        # Each parameter is a view, and pickle would write the whole buffer for every one.
        return Model, (copy.deepcopy(self.network), self.lexicon, self.classes, self.thresholds)

    @property
    def multi_label(self) -> bool:
        return self.thresholds is not None

    def answer(self, logits: np.ndarray) -> int:
        """The likeliest class among those that the model gives; if it gives none, among all."""
        if self.thresholds is not None and (given := logits > self.thresholds).any():
            logits = np.where(given, logits, -np.inf)
        return int(logits.argmax())

    @cached_property
    def is_textbook(self) -> bool:
        """Whether one can look inside it. If not, network.py was edited beyond its two tables."""
        return checks.is_textbook(self.network)

    @property
    def can_pack(self) -> bool:
        """Whether the CPU's fast path gives the network's answers."""
        return self.is_textbook and packed.available() and self._packed_agrees

    @cached_property
    def _packed_agrees(self) -> bool:
        return checks.packed_agrees(self.network)

    @property
    def layers(self) -> Layers:
        """The network's own weights, not copies. Every view reads them here."""
        if not self.is_textbook:
            raise UserError(
                "network.py was edited so that the views and explanations would not show what it "
                "computes. It still trains and predicts. To look inside it too, undo the edit and "
                "make it a row of ACTIVATIONS or POOLINGS instead."
            )
        return shared_layers(self.network)[1]

    @cached_property
    def pooling(self) -> str:
        """ "max", "mean", or "" for a student's own."""
        return checks.pooling_kind(self.network)

    @property
    def vectors(self) -> Tensor:
        """[word, dim]: the trained channel, with the padding's row first."""
        return self.network.embedding.weight.data

    @property
    def frozen(self) -> Tensor | None:
        """The second channel of the multichannel mode."""
        return None if self.network.frozen is None else self.network.frozen.weight.data

    @cached_property
    def widths(self) -> tuple[int, ...]:
        return self.network.widths

    @cached_property
    def margins(self) -> tuple[int, ...]:
        """Per bank: window number w starts at token w - margin."""
        return margins(self.network)

    @cached_property
    def filter_widths(self) -> np.ndarray:
        """[feature]. Filters are numbered from 0, bank after bank."""
        return np.repeat(self.widths, self.layers.filters.shape[1])

    @cached_property
    def filter_margins(self) -> np.ndarray:
        """[feature]"""
        return np.repeat(self.margins, self.layers.filters.shape[1])

    @property
    def filter_classes(self) -> np.ndarray:
        """[feature]: the class to which each filter has its largest output weight."""
        return self.layers.output.argmax(0).numpy()

    def slots(self, feature: int) -> tuple[slice, int]:
        """Where a filter is in anything shaped [slot, filter]."""
        bank, number = divmod(feature, self.layers.filters.shape[1])
        first = sum(self.widths[:bank])
        return slice(first, first + self.widths[bank]), number

    def embed(self, lookup: Lookup) -> Tensor:
        """[word, channel, dim]. A spare vector never trains, so both channels have it."""
        channels = [self.vectors] if self.frozen is None else [self.vectors, self.frozen]
        vectors = torch.stack([F.embedding(lookup.ids, table) for table in channels], -2)
        return vectors if lookup.spare is None else vectors + lookup.spare[:, None]

    def summed_vectors(self) -> Tensor:
        """[word, dim]: the table as the filters see it."""
        return self.vectors if self.frozen is None else self.vectors + self.frozen

    def activate(self, biased: Any) -> np.ndarray:
        """The network's activation of window scores to which their bias was added."""
        return self.network.activation(torch.from_numpy(np.array(biased))).numpy()

    def classify(self, pooled: Tensor) -> Tensor:
        """[..., feature] -> logits [..., class]"""
        layers = self.layers
        return F.linear(pooled, layers.output, layers.output_bias)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """The network itself on [text, token, channel, dim], which Captum can vary."""
        return self.network(torch.full(vectors.shape[:2], PADDING), lengths, vectors.sum(2))

    def copy(self) -> "Model":
        """One whose layers can be changed. It shares the word vectors."""
        state = self.network.state_dict()
        tables = {name: state[name] for name in checks.TABLES if name in state}
        return replace(self, network=copy_with(self.network, tables))
