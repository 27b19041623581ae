"""A network together with the words and classes that its numbers stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from textcnn.model.network import PADDING, TextCNN
from textcnn.vectors.table import VectorTable


class Lookup(NamedTuple):
    """Where some words' vectors are."""

    ids: Tensor  # [word] rows of the network's table
    spare: Tensor | None  # [word, dim], zero for words that have a row
    known: np.ndarray  # bool [word]


@dataclass(frozen=True)
class Lexicon:
    """The training words, which have rows 1 and up of the table, and frozen spare vectors."""

    words: list[str]
    spare: VectorTable | None = None

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    def rows(self, words: Sequence[str]) -> np.ndarray:
        row_of = self.ids.get
        return np.array([row_of(word, PADDING) for word in words], np.int64)

    def lookup(self, words: Sequence[str], device: torch.device | str = "cpu") -> Lookup:
        ids = self.rows(words)
        known, spare = ids != PADDING, None
        if self.spare is not None and not known.all():
            missing = np.flatnonzero(~known).tolist()
            vectors = np.zeros((len(words), self.spare.dim), np.float32)
            vectors[missing], known[missing] = self.spare.lookup([words[at] for at in missing])
            spare = torch.from_numpy(vectors).to(device)
        return Lookup(torch.from_numpy(ids).to(device), spare, known)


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
