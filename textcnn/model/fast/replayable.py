"""The packed path's arithmetic for training on a GPU, in operators whose shapes stay the same.

As there, each distinct word is multiplied with every filter slot once, and windows add up rows of
that table. Fixed shapes let a CUDA graph replay a step.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from textcnn.model.layers import margins
from textcnn.model.network import PADDING, TextCNN


def distinct_words(ids: Tensor, vocabulary: int, room: int) -> tuple[Tensor, Tensor]:
    """`room` ids, padding first and last with the distinct ones between, and `ids` as places."""
    used = ids.new_zeros(vocabulary).index_fill_(0, ids, 1)
    used[PADDING].zero_()
    places = used.cumsum(0)
    distinct = torch.searchsorted(places, torch.arange(room, device=ids.device))
    return distinct.remainder_(vocabulary), places[ids]  # past the last word comes padding again


class Slots:
    """Where each filter slot lies in its window; a bank of width h has h slots."""

    def __init__(self, network: TextCNN) -> None:
        device, banks = network.output.weight.device, len(network.widths)
        widths, margin = torch.tensor(network.widths), torch.tensor(margins(network))
        bank, firsts = torch.arange(banks).repeat_interleave(widths), widths.cumsum(0) - widths
        number = torch.arange(len(bank))
        self.banks = bank.tolist()
        self.bank, self.number, self.firsts = bank.to(device), number.to(device), firsts.to(device)
        self.offset = (number - firsts[bank] - margin[bank]).to(device)  # from the window's number
        self.overhang = (2 * margin - widths).to(device)  # [bank]: the last window, less the length
        self._most_overhang = int((2 * margin - widths).max())

    def windows(self, length: int) -> int:
        return max(length + self._most_overhang, 0) + 1


class Windows:
    """Those of some texts. Up to `length`, a shorter text repeats its last one."""

    def __init__(self, slots: Slots, ids: Tensor, spans: Tensor, length: int) -> None:
        """`ids` are texts laid end to end, then one padding id. `spans` is [text, start|length]."""
        self._slots = slots
        starts, lengths = spans[:, None].split(1, 2)
        self._numbers = torch.arange(slots.windows(length), device=ids.device)[:, None]
        self._last = (lengths + slots.overhang).clamp_(min=0)  # [text, 1, bank]
        places = torch.minimum(self._numbers, self._last[..., slots.bank]).add_(slots.offset)
        inside = (places >= 0).logical_and_(places < lengths)
        self.ids = ids[torch.where(inside, places + starts, -1)]  # [text, window, slot]

    def scores(self, table: Tensor, words: Tensor) -> Tensor:
        """[word, slot, filter], and `ids` as rows of it -> [text, window, bank, filter]"""
        slots, rows = self._slots, table.flatten(0, 1)
        count = len(slots.banks)
        firsts = torch.arange(0, words.numel(), count, device=words.device)[:, None] + slots.firsts
        parts = torch.add(slots.number, words, alpha=count)
        sums = F.embedding_bag(parts.flatten(), rows, firsts.flatten(), mode="sum")
        return sums.view(*words.shape[:2], -1, table.shape[2])

    def pool(self, network: TextCNN, scores: Tensor, bias: Tensor) -> Tensor:
        """By the network's own pooling: [text, feature]."""
        real = self._numbers <= self._last  # [text, window, bank]
        biased = scores + bias.view(scores.shape[2:])
        banks = zip(biased.permute(2, 0, 3, 1), real.permute(2, 0, 1)[:, :, None], strict=True)
        return torch.cat([network.pool(network.activation(s), s, own) for s, own in banks], 1)

    def add_gradient(
        self, by_table: Tensor, words: Tensor, by_scores: Tensor, winners: Tensor | None
    ) -> None:
        """From that of all `scores`, or of those at `winners` [text, bank, filter]."""
        if winners is None:
            for slot, bank in enumerate(self._slots.banks):
                amounts = by_scores[:, :, bank].flatten(0, 1)
                by_table[:, slot].index_add_(0, words[..., slot].flatten(), amounts)
        else:
            bank = self._slots.bank
            winning = words.transpose(1, 2).gather(2, winners[:, bank])  # [text, slot, filter]
            by_table.scatter_add_(0, winning, by_scores[:, bank])
