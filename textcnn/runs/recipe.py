"""The command and the Python lines that train a run again."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from textcnn.config import PRESETS, SETTINGS, configure, parse_setting
from textcnn.data import catalogue, labels, samples
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import hold_out
from textcnn.messages import Message, UserError
from textcnn.runs.records import Info, State
from textcnn.runs.run import OWN_DATA, Run
from textcnn.vectors import uploads

OUT = "run-again"
_OWN_OPTIONS = ("mode", "vectors", "widths", "filters", "epochs", "seed", "device")
_FILE_SETTINGS = ("vectors", "unlabelled", "teacher")


@dataclass(frozen=True)
class Recipe:
    command: str
    python: str
    notes: list[Message]


@dataclass(frozen=True)
class _Source:
    files: list[str]
    note: Message | None = None
    options: dict[str, list[str]] = field(default_factory=dict)  # dev, test, text and label
    loader: tuple[str, str] | None = None  # the module and function that open a built-in name


def recipe(run: Run) -> Recipe:
    info = run.info
    preset = info.preset if info.preset in PRESETS else "default"
    settings, source = _changes(info, preset), _source(run)
    notes = [source.note] if source.note else []
    notes += _caveats(run, settings)
    return Recipe(_command(source, preset, settings), _python(source, preset, settings), notes)


def _changes(info: Info, preset: str) -> dict[str, Any]:
    """What to ask for besides the preset."""
    base, config = configure(preset), info.config
    return {
        name: uploads.name_of(value) if name in _FILE_SETTINGS else value
        for name in SETTINGS
        if (value := getattr(config, name)) != getattr(base, name)
    }


def _typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _command(source: _Source, preset: str, settings: dict[str, Any]) -> str:
    files = [f"./{name}" if name.startswith("-") else name for name in source.files]
    words = ["textcnn", "train", *files, "--out", OUT]
    for option, values in source.options.items():
        words += [word for value in values for word in (f"--{option}", value)]
    words += ["--preset", preset] if preset != "default" else []
    for name, value in settings.items():
        own = name in _OWN_OPTIONS
        words += [f"--{name}", _typed(value)] if own else ["--set", f"{name}={_typed(value)}"]
    return shlex.join(words)


def _python(source: _Source, preset: str, settings: dict[str, Any]) -> str:
    if source.loader:
        module, function = source.loader
        lines = [
            "from pathlib import Path",
            "from textcnn.classifier import Classifier, train_dataset",
            f"from textcnn.data import {module}",
            "",
            f"dataset = {module}.{function}({source.files[0]!r})",
            f"settings = {settings!r}",
            f"classifier = Classifier(train_dataset(dataset, Path({OUT!r}), {preset!r}, settings))",
        ]
        return "\n".join(lines)
    named = source.options | ({"preset": preset} if preset != "default" else {}) | settings
    arguments = [f"{source.files!r}, {OUT!r}", *(f"{key}={named[key]!r}" for key in named)]
    listed = "".join(f"    {argument},\n" for argument in arguments)
    return f"import textcnn\n\nclassifier = textcnn.train(\n{listed})"


def _source(run: Run) -> _Source:
    info = run.info
    if built_in := _built_in(info):
        return built_in
    if not run.has_dataset:
        missing = Message("The training texts are not here. Put their file in place of FILE.")
        return _Source(["FILE"], missing)
    stored = Message(
        "Download the run with its texts, unzip it, and run this in its folder: the labels and "
        "the split are those in its data folder."
    )
    dataset = run.stored_dataset()
    return (not dataset.is_corrected and _original_files(dataset)) or _Source([OWN_DATA], stored)


def _built_in(info: Info) -> _Source | None:
    name = info.dataset_name
    if name in samples.SAMPLES and samples.load_sample(name).fingerprint == info.fingerprint:
        return _Source([name], loader=("samples", "load_sample"))
    is_here = name in catalogue.CATALOGUE and catalogue.is_present(name)
    if is_here and catalogue.load(name).fingerprint == info.fingerprint:
        fetch = Message("On another computer, first run: textcnn fetch {name}", name=name)
        return _Source([name], fetch, loader=("catalogue", "load"))
    return None


def _original_files(dataset: Dataset) -> _Source | None:
    """None unless reading the user's files again gives these labels and this split."""
    if dataset.columns is None or any("/" in name for name in dataset.files):
        return None
    splits = [
        np.unique(dataset.split[dataset.file_index == at]) for at in range(len(dataset.files))
    ]
    roles = np.array([each[0] if len(each) == 1 else Split.TRAIN for each in splits], np.int8)
    wanted = [split for split in (Split.TEST, Split.DEV) if split not in roles]
    again = hold_out(replace(dataset, split=roles[dataset.file_index]), wanted)
    if not (np.array_equal(again.split, dataset.split) and _has_its_files_labels(dataset)):
        return None
    train, dev, test = (
        [name for name, role in zip(dataset.files, roles, strict=True) if role == split]
        for split in Split
    )
    options = {"dev": dev, "test": test}
    options |= {"text": list(dataset.text_columns), "label": list(dataset.label_columns)}
    note = Message(
        "Run this in the folder that holds your files. If you chose how to read them, add that "
        "too, such as --sheet or --encoding."
    )
    return _Source(train, note, {name: values for name, values in options.items() if values})


def _has_its_files_labels(dataset: Dataset) -> bool:
    assert dataset.columns is not None
    cells = [dataset.columns[name] for name in dataset.label_columns]
    if len(cells) > 1 and labels.are_flags(cells):
        marks = np.stack(list(map(labels.flags, cells)), axis=1)
        found = labels.from_flags(dataset.label_columns, marks > 0)
    else:
        try:
            found = labels.from_columns(dataset.name, cells, None, [], None)
        except (UserError, IndexError):
            return False
    return found.classes == dataset.classes and np.array_equal(found.targets, dataset.targets)


def _caveats(run: Run, settings: dict[str, Any]) -> list[Message]:
    info, status, notes = run.info, run.status, []
    for name in _FILE_SETTINGS:
        if uploads.is_upload(getattr(info.config, name)):
            notes.append(Message("It also needs {name}.", name=settings[name]))
    words = info.config.dictionary
    if parse_setting("dictionary", _typed(words)) != words:
        notes.append(Message("A dictionary word has a space or a comma: use the Python lines."))
    if info.fold:
        notes.append(Message("This run is one fold of a study; the lines use the usual split."))
    if info.edit:
        notes.append(Message("The lines repeat the training, but no later edit to the filters."))
    if status.state is State.STOPPED:
        notes.append(Message("This run was stopped early; the lines train to the end."))
    if status.device == "cpu":
        exact = Message(
            "On the same processor with OMP_NUM_THREADS={threads}, the result is the same to the "
            "last digit.",
            threads=status.threads,
        )
        return [*notes, exact]
    return [*notes, Message("On a GPU, the result is the same within noise.")]
