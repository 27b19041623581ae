"""A network together with the words and classes that its numbers stand for."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from textcnn.config import RunConfig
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

    @property
    def multi_label(self) -> bool:
        return self.thresholds is not None

    @cached_property
    def filter_widths(self) -> np.ndarray:
        """[feature]. Filters are numbered from 0, bank after bank."""
        return np.repeat(self.network.widths, self.network.filters.shape[1])

    @cached_property
    def filter_margins(self) -> np.ndarray:
        """[feature]. Window number w starts at token w - margin."""
        return np.repeat(self.network.margins, self.network.filters.shape[1])

    @property
    def filter_classes(self) -> np.ndarray:
        """[feature]: the class to which each filter has its largest output weight."""
        return self.network.output.detach().argmax(0).numpy()

    def slots(self, feature: int) -> tuple[slice, int]:
        """Where a filter is in anything shaped [slot, filter]."""
        bank, number = divmod(feature, self.network.filters.shape[1])
        first = sum(self.network.widths[:bank])
        return slice(first, first + self.network.widths[bank]), number

    @torch.no_grad()
    def embed(self, lookup: Lookup) -> Tensor:
        """[word, channel, dim]. A spare vector never trains, so both channels have it."""
        vectors = self.network.embed(lookup.ids)
        return vectors if lookup.spare is None else vectors + lookup.spare[:, None]
