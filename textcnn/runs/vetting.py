"""Checks a run folder that a stranger made, and rewrites what the app would otherwise obey."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from string import Formatter
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, convert, to_builtins
from msgspec.json import decode

from textcnn.config import CORPUS_VECTORS, PRESETS
from textcnn.data import limits
from textcnn.data.dataset import Split
from textcnn.data.foreign import load_foreign
from textcnn.messages import Message, UserError
from textcnn.model.stored import to_tensors
from textcnn.runs import weights
from textcnn.runs.records import Count, Info, Number, State, Status
from textcnn.runs.run import DECISIONS, EVENTS, FORMAT, INFO, OWN_DATA, STATUS, UNSURE, Run
from textcnn.runs.storage import storage_advice
from textcnn.text.tokenizer import Tokenizer
from textcnn.vectors import catalogue, uploads

_LARGEST_WEIGHT = 1e6  # far above any trained one, and too small to overflow a logit
_LONGEST_NAME = 200
_LONGEST_MESSAGE = 2000
_MOST_FIELDS = 8
_Share = Annotated[float, Meta(ge=0, le=1)]


class _Scores(Struct):
    accuracy: _Share
    macro_f1: _Share
    micro_f1: _Share
    rows: Annotated[int, Meta(gt=0, lt=10**15)]


class _Source(Struct):
    name: Annotated[str, Meta(max_length=_LONGEST_MESSAGE)]
    origin: Annotated[str, Meta(max_length=_LONGEST_MESSAGE)]


class _Teacher(_Source):
    texts: Count


class _Vectors(_Source):
    pretrained: bool
    coverage: _Share


class _Words(Struct):
    words: Annotated[list[str], Meta(min_length=1)]
    spare: list[str]


def vet(run: Run, name: str) -> None:
    """`name` is the zip's, for messages. Afterwards the folder is as safe as one trained here."""
    with _checking(name, INFO):
        stored = json.loads((run.folder / INFO).read_bytes())
        newer = stored.pop("format") > FORMAT
    if newer:
        raise UserError("{name} comes from a newer TextCNN Lab. Upgrade to open it.", name=name)
    with _checking(name, INFO):
        run.write_info(_safe_info(Info.from_json(stored)))
    with _checking(name, STATUS):
        status = _safe_status(Status.from_json(json.loads((run.folder / STATUS).read_bytes())))
        run.write_status(status)
    with _checking(name, EVENTS):
        for events in run.events():
            convert(events, list[list[Number | bool]])
    with _checking(name, weights.WORDS):
        words = decode((run.folder / weights.WORDS).read_bytes(), type=_Words)
        _require_names(words.words)
        _require_names(words.spare)
    with _checking(name, "*.safetensors"):
        _check_weights(run)
        _check_decisions(run, status)
    with _checking(name, UNSURE):
        path = run.folder / UNSURE
        _require(not path.exists() or json.loads(path.read_bytes()) in range(100))
    with _checking(name, f"{OWN_DATA}/"):
        _check_texts(run, status)


@contextmanager
def _checking(name: str, file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a parser that is given any bytes may raise anything
        if storage_advice(error):
            raise
        raise UserError(
            "In {name}, {file} is damaged or does not fit the rest. Download the run again.",
            name=name,
            file=file,
        ) from error


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("not as this program writes it")


def _require_names(names: Sequence[str]) -> None:
    "".join(names).encode()  # raises on half a character
    _require(all(names) and len(set(names)) == len(names))


def _safe_info(info: Info) -> Info:
    _require_names(info.classes)
    _require(2 - info.multi_label <= len(info.classes) <= limits.MAX_CLASSES)
    # The data set's id becomes part of a path.
    _require(re.fullmatch("[0-9a-f]{16}(-[0-9a-f]{8})?", info.dataset))
    _require(info.language in ("en", "zh"))
    _require(info.fold is None or info.fold.number < info.fold.folds)
    config = info.config
    Tokenizer(config)
    # Training again would open what these name, or download it.
    ours = ("", *catalogue.CATALOGUE)
    config = replace(
        config,
        vectors=_harmless(config.vectors, (*ours, CORPUS_VECTORS)),
        teacher=_harmless(config.teacher, ours),
        unlabelled=_harmless(config.unlabelled, ("",)),
    )
    return replace(
        info,
        name=info.name.strip()[:_LONGEST_NAME] or info.dataset,
        created=time.time(),
        config=config,
        dataset_name=info.dataset_name[:_LONGEST_NAME],
        preset=info.preset if info.preset in PRESETS else "default",
        study="",
        keep_weights=True,
        parent="",
        edit=_safe_message(info.edit),
    )


def _harmless(setting: str, allowed: Sequence[str]) -> str:
    return setting if setting in allowed else uploads.absent(setting)


def _safe_status(status: Status) -> Status:
    for pair in (status.dev, status.dev_majority), (status.test, status.test_majority):
        if any(pair):
            convert(to_builtins(pair), list[_Scores])
    _require(status.device in ("", "cpu", "cuda", "mps"))
    return replace(
        status,
        # It must never wait for a worker here.
        state=status.state if status.state in (State.FINISHED, State.FAILED) else State.STOPPED,
        vectors=status.vectors and to_builtins(convert(status.vectors, _Vectors)),
        teacher=status.teacher and to_builtins(convert(status.teacher, _Teacher)),
        error=_safe_message(status.error),
        device_reason=_safe_message(status.device_reason),
        path_reason=_safe_message(status.path_reason),
    )


def _safe_message(message: Message | None) -> Message | None:
    """A template is a format string, which could read attributes or pad to any width."""

    def is_plain(value: Any, depth: int) -> bool:
        if not isinstance(value, Message):
            return isinstance(value, str | int | float)
        fields = [part[1:3] for part in Formatter().parse(value.template) if part[1] is not None]
        return (
            depth > 0
            and len(fields) <= _MOST_FIELDS
            and all(name in value.values and str(name).isidentifier() for name, _spec in fields)
            and all(re.fullmatch(r",?(\.\d[f%g])?", spec or "") for _name, spec in fields)
            and all(is_plain(each, depth - 1) for each in value.values.values())
        )

    if message is None or not is_plain(message, depth=2):
        return None
    return message if len(str(message)) <= _LONGEST_MESSAGE else None


def _check_weights(run: Run) -> None:
    model = weights.load_model(run)  # holds the network's shapes to the settings
    arrays = {name: values.numpy() for name, values in to_tensors(model).items()}
    shape = arrays["vectors"].shape
    _require(shape[1] > 0)
    _require(not any(arrays[name][0].any() for name in ("vectors", "frozen") if name in arrays))
    others = [(weights.load_start_vectors(run), shape)]
    if model.thresholds is not None:
        others.append((model.thresholds, (len(model.classes),)))
    if (spare := model.lexicon.spare) is not None:
        others.append((spare.vectors, (len(spare.words), shape[1])))
    for values, wanted in others:
        _require(values.shape == wanted and values.dtype.kind == "f")
    for values in (*arrays.values(), *(values for values, _wanted in others)):
        _require(float(values.min()) >= -_LARGEST_WEIGHT and float(values.max()) <= _LARGEST_WEIGHT)


def _check_decisions(run: Run, status: Status) -> None:
    info = run.info
    decisions = run.decisions() if (run.folder / DECISIONS).exists() else {}
    rows = {name: s.rows for name, s in (("dev", status.dev), ("test", status.test)) if s}
    _require(decisions.keys() == rows.keys())
    for name, said in decisions.items():
        _check_labels(said, rows[name], info)


def _check_labels(labels: np.ndarray, rows: int, info: Info) -> None:
    if info.multi_label:
        _require(labels.shape == (rows, len(info.classes)) and labels.dtype == bool)
    else:
        _require(labels.shape == (rows,) and labels.dtype == np.int64)
        _require(labels.min() >= 0 and labels.max() < len(info.classes))


def _check_texts(run: Run, status: Status) -> None:
    """Its own texts, or else the stored data set that it claims, must be the ones it scored."""
    if (own := run.folder / OWN_DATA).is_dir():
        dataset = load_foreign(own)
        _check_labels(dataset.targets, len(dataset), run.info)
        _require(dataset.fingerprint == run.info.fingerprint)
        for path in list(own.iterdir()):
            path.unlink()
        dataset.save(own)
    if run.has_dataset:
        dataset, info = run.dataset(), run.info
        _require(dataset.classes == info.classes and dataset.multi_label == info.multi_label)
        for split, scores in (Split.DEV, status.dev), (Split.TEST, status.test):
            _require(scores is None or scores.rows == len(dataset.rows(split)))
