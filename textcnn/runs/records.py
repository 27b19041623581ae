"""What a run's JSON files hold. docs/formats.md describes them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
from msgspec import Meta

from textcnn.config import RunConfig, config_from_json
from textcnn.messages import Message
from textcnn.metrics import Scores

# Reading holds every field to its type, and to these bounds.
Count = Annotated[int, Meta(ge=0, lt=10**15)]
Number = Annotated[float, Meta(ge=0, lt=1e15)]
_MESSAGES = ("edit", "error", "device_reason", "path_reason")


class _Record:
    def to_json(self) -> dict[str, Any]:
        return {
            name: value.to_json() if hasattr(value, "to_json") else msgspec.to_builtins(value)
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        readers: dict[str, Any] = dict.fromkeys(_MESSAGES, Message.from_json)
        readers["config"] = config_from_json
        parsed = {name: read(stored[name]) for name, read in readers.items() if stored.get(name)}
        return msgspec.convert(stored | parsed, cls)


def fingerprint_of(dataset_id: str) -> str:
    return dataset_id.partition("-")[0]


class Fold(NamedTuple):
    """Which fold of a cross-validation stands in for the data set's own split."""

    folds: Count
    number: Count
    group_copies: bool = True


@dataclass(frozen=True)
class Info(_Record):
    """What was asked for."""

    name: str
    created: Number  # seconds since 1970
    config: RunConfig
    dataset: str  # the stored data set's id
    dataset_name: str
    classes: tuple[str, ...]
    multi_label: bool
    language: str
    preset: str = "default"
    fold: Fold | None = None
    study: str = ""  # such a run is listed with its study only
    keep_weights: bool = True
    parent: str = ""
    edit: Message | None = None  # how it differs from its parent
    text_columns: tuple[str, ...] = ()  # older runs lack both: see `Run.columns`
    label_columns: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        """The same for all runs on the same texts, labels and split."""
        return fingerprint_of(self.dataset)


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # never stored: "running" while nobody holds the lock
    DAMAGED = "damaged"  # never stored

    @property
    def active(self) -> bool:
        return self in (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class Status(_Record):
    """How it went."""

    state: State = State.QUEUED
    error: Message | None = None
    device: str = ""
    device_reason: Message | None = None
    path_reason: Message | None = None  # why the plain path ran, if it did
    threads: Count = 0
    vectors: dict[str, Any] = field(default_factory=dict)  # name, origin, pretrained, coverage
    teacher: dict[str, Any] = field(default_factory=dict)  # name, origin, texts that it labelled
    encoded: tuple[Count, Count] = (0, 0)  # while a teacher reads: texts done, and of how many
    train_rows: Count = 0
    weights: Count = 0  # how many numbers the network holds
    epochs: Count = 0
    best_epoch: Count = 0
    seconds: Number = 0
    headline: Literal["accuracy", "macro_f1"] = "accuracy"  # the score that chose the best epoch
    filters_needed: Number = 0  # for an answer on the dev texts; 0 if it was not counted
    dev: Scores | None = None
    test: Scores | None = None
    dev_majority: Scores | None = None
    test_majority: Scores | None = None


class CurvePoint(NamedTuple):
    """The batches since the last point, as scored while learning, so with dropout."""

    epoch: float
    step: int
    seconds: float
    loss: float
    accuracy: float
    learning_rate: float


class Epoch(NamedTuple):
    """A whole epoch, or the part of one before Stop."""

    epoch: float
    step: int
    seconds: float
    train_loss: float
    train_accuracy: float
    dev_loss: float
    dev_accuracy: float
    dev_macro_f1: float
    best: bool
