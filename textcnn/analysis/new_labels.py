"""A new labelled file in the terms of a model, whose classes it may lack or go beyond."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from textcnn.data import labels
from textcnn.data.dataset import Dataset
from textcnn.data.reading import Question, ReadOptions, Source, read_labelled
from textcnn.messages import UserError
from textcnn.model.model import Model

_UNNAMED = re.compile(r"column \d+")
_SEPARATOR = re.compile(f"[{labels.SEPARATORS}]")


def read_for(
    multi_label: bool,
    file: Source,
    options: ReadOptions,
    learnt: tuple[tuple[str, ...], tuple[str, ...]] = ((), ()),
) -> Dataset:
    """For a model that gives several labels or one, by the text and label columns `learnt` from,
    where the file has them and none are chosen."""
    # "column 2" is no name, and says nothing of another file.
    text, label = (() if any(map(_UNNAMED.fullmatch, each)) else each for each in learnt)
    text, label = options.text or text, options.label or label
    tried = replace(options, text=text, label=label), replace(options, text=text), options
    *preferred, last = dict.fromkeys(tried)
    for each in preferred:
        with suppress(UserError):
            return _read(multi_label, file, each)
    return _read(multi_label, file, last)


def _read(multi_label: bool, file: Source, options: ReadOptions) -> Dataset:
    try:
        dataset = read_labelled(file, options)
    except Question as question:
        if question.option != "label_separator" or options.label_separator is not None:
            raise
        mark = question.answers[-1].value if multi_label else ""  # the model settles it
        return _read(multi_label, file, replace(options, label_separator=mark))
    if dataset.multi_label and not multi_label:
        # A class such as "Food, drink" looks like two labels in a small file.
        dataset = read_labelled(file, replace(options, label_separator=""))
    if dataset.multi_label and not multi_label:
        raise UserError(
            "{name} gives some texts several labels or none, and this model gives each text "
            "one. Use a file with one label for each text.",
            name=dataset.name,
        )
    if multi_label and not dataset.multi_label and options.label_separator is None:
        # Otherwise an empty list would be taken for a row that nobody has labelled.
        return read_labelled(file, replace(options, label_separator=";"))
    return dataset


def new_labels(model: Model, dataset: Dataset) -> list[str]:
    """The file's labels that are no class of the model."""
    return list(align(model, dataset, {})[1][len(model.classes) :])


def align(
    model: Model, dataset: Dataset, same_as: Mapping[str, str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The targets, and their classes: the model's, then the new ones.

    Labels match by name, whatever their case, or else as `same_as` says.
    """
    classes = list(model.classes)
    numbers = {labels.key(name): at for at, name in enumerate(classes)}
    numbers |= {name: at for at, name in enumerate(classes)}

    def find(label: str) -> int | None:
        spellings = label, labels.key(label), same_as.get(label)
        return next((numbers[each] for each in spellings if each in numbers), None)

    meanings = []
    for label in dataset.classes:
        found = [find(label)]
        if found == [None] and model.multi_label:
            # Too few rows for the reader to see that "a;b" is a list.
            found = [find(piece.strip()) for piece in _SEPARATOR.split(label)]
        if None in found:
            found = [len(classes)]
            classes.append(label)
        meanings.append(found)

    if not model.multi_label:
        return np.array(meanings, np.int64)[dataset.targets, 0], tuple(classes)
    targets = np.zeros((len(dataset), len(classes)), bool)
    for at, meaning in enumerate(meanings):
        rows = dataset.targets[:, at] if dataset.multi_label else dataset.targets == at
        targets[np.ix_(rows, np.array(meaning))] = True
    return targets, tuple(classes)
