"""What a run's JSON files hold. docs/formats.md describes them."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from textcnn.config import RunConfig, config_from_json
from textcnn.messages import Message
from textcnn.metrics import Scores


def fingerprint_of(dataset_id: str) -> str:
    return dataset_id.partition("-")[0]


class Fold(NamedTuple):
    """Which fold of a cross-validation stands in for the data set's own split."""

    folds: int
    number: int
    group_copies: bool = True


@dataclass(frozen=True)
class Info:
    """What was asked for."""

    name: str
    created: float  # seconds since 1970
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

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "config": self.config.to_json(),
            "edit": self.edit and self.edit.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Info":
        parsed: dict[str, Any] = {
            "config": config_from_json(stored["config"]),
            **{n: tuple(stored.get(n, ())) for n in ("classes", "text_columns", "label_columns")},
            "fold": stored["fold"] and Fold(*stored["fold"]),
            "edit": stored["edit"] and Message.from_json(stored["edit"]),
        }
        return cls(**stored | parsed)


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
class Status:
    """How it went."""

    state: State = State.QUEUED
    error: Message | None = None
    device: str = ""
    device_reason: Message | None = None
    path_reason: Message | None = None  # why the plain path ran, if it did
    threads: int = 0
    vectors: dict[str, Any] = field(default_factory=dict)  # name, origin, pretrained, coverage
    train_rows: int = 0
    weights: int = 0  # how many numbers the network holds
    epochs: int = 0
    best_epoch: int = 0
    seconds: float = 0
    headline: str = "accuracy"  # the score that chose the best epoch: this or "macro_f1"
    dev: Scores | None = None
    test: Scores | None = None
    dev_majority: Scores | None = None
    test_majority: Scores | None = None

    def to_json(self) -> dict[str, Any]:
        def stored(value: Any) -> Any:
            if isinstance(value, Message):
                return value.to_json()
            return asdict(value) if isinstance(value, Scores) else value

        return {name: stored(value) for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Status":
        parsed: dict[str, Any] = {"state": State(stored["state"])}
        for name in ("error", "device_reason", "path_reason"):
            parsed[name] = stored.get(name) and Message.from_json(stored[name])
        for name in ("dev", "test", "dev_majority", "test_majority"):
            parsed[name] = stored[name] and Scores(**stored[name])
        return cls(**stored | parsed)


class Progress(NamedTuple):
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
