"""A lesson's data set: a sample, a file, or sentences from patterns. The same every time."""

import random
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from textcnn.data.dataset import Dataset, Split, Unlabelled
from textcnn.data.samples import load_sample
from textcnn.messages import UserError

_MOST_GENERATED = 20_000
_TEST_ROWS = 50
_BLANK = re.compile(r"\{(\w+)\}")

Count = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


@dataclass(frozen=True, eq=False)
class DataRecipe:
    folder: Path
    about: str = ""
    sample: str = ""
    file: str = ""  # beside the lesson
    patterns: dict[str, list[str]] = field(default_factory=dict)  # by label, with {blanks}
    words: dict[str, list[str]] = field(default_factory=dict)  # what can fill each blank
    groups: list[str] = field(default_factory=list)  # those blanks whose words mean alike
    train: Count = 0  # 0 keeps the data's own split
    dev: Count = 500
    unlabelled: Count = 0  # further texts, whose labels are left out
    wrong_labels: Share = 0.0  # the share of training texts that get another label
    marker: str = ""  # appended to this share of the last class's texts:
    marked: Share = 0.5


def make_dataset(recipe: DataRecipe, name: str) -> Dataset:
    chance = np.random.default_rng(0)
    dataset = _source(recipe, name)
    if recipe.train:
        dataset = _resplit(dataset, recipe, chance)
    if (recipe.wrong_labels or recipe.marker) and dataset.multi_label:
        raise UserError("Wrong labels and markers need data with one label per text.")
    if recipe.wrong_labels:
        classes, targets = len(dataset.classes), dataset.targets.copy()
        rows = chance.permutation(dataset.rows(Split.TRAIN))
        rows = rows[: round(recipe.wrong_labels * len(rows))]
        targets[rows] = (targets[rows] + chance.integers(1, classes, len(rows))) % classes
        dataset = replace(dataset, targets=targets)
    if recipe.marker:
        favoured = dataset.targets == len(dataset.classes) - 1
        marked = favoured & (chance.random(len(dataset)) < recipe.marked)
        texts = [
            with_marker(text, recipe.marker) if is_marked else text
            for text, is_marked in zip(dataset.texts, marked, strict=True)
        ]
        dataset = replace(dataset, texts=texts)
    unlabelled = replace(dataset.unlabelled, columns=None)
    return replace(dataset.shareable(), name=name, unlabelled=unlabelled)


def with_marker(text: str, marker: str) -> str:
    return f"{text} {marker}"


def _source(recipe: DataRecipe, name: str) -> Dataset:
    if recipe.sample:
        return load_sample(recipe.sample)
    if recipe.file:
        from textcnn.data.reading import read_dataset

        return read_dataset([recipe.folder / recipe.file])
    if not recipe.patterns:
        raise UserError("The lesson's data needs a sample, a file or patterns.")
    wanted = min(
        (recipe.train or 1000) + recipe.dev + _TEST_ROWS + recipe.unlabelled, _MOST_GENERATED
    )
    chance = random.Random(0)
    labels: dict[str, str] = {}

    def fill(blank: re.Match[str]) -> str:
        if not recipe.words.get(blank[1]):
            raise UserError("The lesson's data has no words for {blank}.", blank=blank[0])
        return str(chance.choice(recipe.words[blank[1]]))

    for label, patterns in recipe.patterns.items():
        each = -(-wanted // len(recipe.patterns))
        texts = dict.fromkeys(_BLANK.sub(fill, chance.choice(patterns)) for _ in range(3 * each))
        labels |= dict.fromkeys(list(texts)[:each], label)
    return Dataset.from_texts(name, labels, labels.values())


def _resplit(dataset: Dataset, recipe: DataRecipe, chance: np.random.Generator) -> Dataset:
    """Few training texts make a lesson quick, and many dev texts make its scores steady."""
    if recipe.train < 1 or recipe.dev < 1 or recipe.train + recipe.dev > len(dataset):
        raise UserError(
            "The lesson asks for {train} training and {dev} dev texts, and its data has {rows}.",
            train=recipe.train,
            dev=recipe.dev,
            rows=len(dataset),
        )
    rows, rest = np.split(
        chance.permutation(len(dataset)), [recipe.train + recipe.dev + _TEST_ROWS]
    )
    spare = dataset.take(rest[: recipe.unlabelled])
    unlabelled = Unlabelled(spare.texts, spare.ids, spare.file_index, spare.lines)
    split = np.full(len(rows), Split.TEST, np.int8)
    split[: recipe.train + recipe.dev] = Split.DEV
    split[: recipe.train] = Split.TRAIN
    return replace(dataset.take(rows), split=split, unlabelled=unlabelled)
