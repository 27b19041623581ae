"""Stratified splits and folds that keep the copies of a text together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textcnn.data.dataset import Dataset, Split
from textcnn.messages import UserError

HELD_OUT_SHARE = 0.1
FEWEST_ROWS = 6
_CHUNK = 2000
_ASCII_LOWER = bytes(range(256)).lower()
_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())


def copy_groups(texts: Sequence[str]) -> np.ndarray:
    """For each text, the position of the first that equals it apart from case and spacing."""
    # Only equality of the hashes is used, so the result is the same in every process.
    keys = np.empty(len(texts), np.int64)
    for start in range(0, len(texts), _CHUNK):
        chunk = [
            text.encode() if text.isascii() else "".join(text.casefold().split()).encode()
            for text in texts[start : start + _CHUNK]
        ]
        # 0xFF occurs in no UTF-8, so it can part the texts while all are folded at once.
        folded = b"\xff".join(chunk).translate(_ASCII_LOWER, _ASCII_SPACES).split(b"\xff")
        keys[start : start + _CHUNK] = list(map(hash, folded))
    order = np.argsort(keys)
    is_new = np.diff(keys[order], prepend=keys[order[:1]] - 1) != 0
    first = np.empty(len(texts), np.int64)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(is_new))[np.cumsum(is_new) - 1]
    return first


def hold_out(
    dataset: Dataset,
    splits: Sequence[Split] = (Split.TEST, Split.DEV),
    *,
    seed: int = 0,
    group_copies: bool = True,
) -> Dataset:
    """Move a stratified tenth of the training rows to each of `splits`."""
    rows = dataset.rows(Split.TRAIN)
    if not len(rows) or not splits:
        return dataset
    groups = _Groups(dataset, rows, seed, group_copies)
    class_rows = np.bincount(groups.stratum, groups.size)
    # Rounding the running total, not each class, makes the parts add up to a tenth.
    total = max(1, round(len(rows) * HELD_OUT_SHARE))
    quotas = np.diff(np.round(np.cumsum(class_rows) * total / len(rows)), prepend=0)

    place = np.full(len(groups.size), Split.TRAIN, np.int8)
    free = ~groups.anchors()
    order = np.argsort(groups.stratum * len(groups.luck) + groups.luck)
    for split in splits:
        # A text with more copies than its class's quota would swamp the split.
        waiting = order[(free & (groups.size <= quotas[groups.stratum]))[order]]
        size, stratum = groups.size[waiting], groups.stratum[waiting]
        before = np.cumsum(size) - size
        before -= before[np.searchsorted(stratum, stratum)]
        chosen = waiting[before + size / 2 < quotas[stratum]]
        if not len(chosen):
            spare = np.flatnonzero(free)
            chosen = spare[np.lexsort((groups.luck[spare], groups.size[spare]))[:1]]
        place[chosen], free[chosen] = split, False

    new_split = dataset.split.copy()
    new_split[rows] = place[groups.of_row]
    return replace(dataset, split=new_split)


def fold(
    dataset: Dataset, folds: int, index: int, *, seed: int = 0, group_copies: bool = True
) -> Dataset:
    """Fold `index` of all the rows is TEST, and a tenth of the rest DEV."""
    groups = _Groups(dataset, np.arange(len(dataset)), seed, group_copies)
    if not 2 <= folds <= len(groups.size):
        raise UserError(
            "{name} has {texts} different texts, so choose between 2 and that many folds.",
            name=dataset.name,
            texts=len(groups.size),
        )
    if not 0 <= index < folds:
        raise ValueError(f"There is no fold {index} among {folds}")
    # Dealt like cards, class by class and largest first, so that all folds come out alike.
    order = np.lexsort((groups.luck, -groups.size, groups.stratum))
    place = np.full(len(order), Split.TRAIN, np.int8)
    place[order[index::folds]] = Split.TEST
    dealt = replace(dataset, split=place[groups.of_row])
    return hold_out(dealt, [Split.DEV], seed=seed, group_copies=group_copies)


def require_trainable(dataset: Dataset) -> None:
    """Refuse a data set from which no classifier can be trained and scored."""
    present = np.flatnonzero(dataset.class_counts())
    if len(present) == 1:
        raise UserError(
            '{name} has only one class, "{label}". A classifier needs examples of two or more: '
            "add the other classes' texts, or choose another label column.",
            name=dataset.name,
            label=dataset.classes[present[0]],
        )
    if len(dataset) < FEWEST_ROWS or not all(
        len(dataset.rows(split)) for split in (Split.TRAIN, Split.DEV)
    ):
        raise UserError(
            "{name} has too few rows to split into training, dev and test: {rows} rows, with "
            "{texts} different texts in {classes} classes. Add more examples of each class.",
            name=dataset.name,
            rows=len(dataset),
            texts=len(np.unique(copy_groups(dataset.texts))),
            classes=len(present),
        )
    if np.count_nonzero(dataset.class_counts(dataset.rows(Split.TRAIN))) < 2:
        raise UserError(
            "The training rows of {name} have fewer than two classes. Add texts of the others.",
            name=dataset.name,
        )


class _Groups:
    """Rows gathered into groups of copies; a group counts for the rarest class in it."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, seed: int, group_copies: bool) -> None:
        self.of_row = np.arange(len(rows))
        if group_copies:
            everything = len(rows) == len(dataset)
            texts = dataset.texts if everything else [dataset.texts[row] for row in rows.tolist()]
            first = copy_groups(texts)
            self.of_row = (np.cumsum(first == self.of_row) - 1)[first]
        self.size = np.bincount(self.of_row)
        # RandomState's stream is frozen, so a split is the same under every numpy.
        self.luck = np.random.RandomState(seed).permutation(len(self.size))

        targets = dataset.targets[rows]
        row, label = np.nonzero(targets) if dataset.multi_label else (slice(None), targets)
        counts = dataset.class_counts(rows)
        self._group, self._rarity = self.of_row[row], counts.argsort(kind="stable").argsort()[label]
        self.stratum = np.full(len(self.size), len(counts))  # the last is for "no label"
        np.minimum.at(self.stratum, self._group, self._rarity)

    def anchors(self) -> np.ndarray:
        """One group of each class, which stays in training so that every class can be learnt."""
        luckiest = np.full(self._rarity.max(initial=0) + 1, -1)
        np.maximum.at(luckiest, self._rarity, self.luck[self._group])
        return np.isin(self.luck, luckiest)
