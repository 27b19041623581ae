"""A run is a folder. Whoever trains it holds its lock; everyone else only reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.numpy import load_file

from textcnn.messages import Message, UserError
from textcnn.paths import patiently, replacing
from textcnn.runs.records import CurvePoint, Epoch, Info, State, Status
from textcnn.runs.storage import DISK_FULL

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset
    from textcnn.text.corpus import Corpus

FORMAT = 3
INFO, STATUS, EVENTS = "run.json", "status.json", "events.jsonl"
MODEL, DECISIONS = "model.safetensors", "decisions.safetensors"
UNSURE = "unsure.json"
QUEUED, STOP, LOCK = "queued", "stop", "lock"
NO_ROOM = "no-room"  # an empty file, which fits on a disk too full for a status
OWN_DATA = "data"
_MOST_PARSED = 512


def is_held(lock: Path) -> bool:
    """Whether a living process holds this lock."""
    if not lock.exists():  # trying it would bring a deleted folder back
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that cannot be written has no writer
        return False


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(cls, folder: Path, info: Info) -> "Run":
        """The folder appears whole or not at all."""
        with replacing(folder) as temporary:
            draft = cls(temporary)
            draft.write_info(info)
            draft.write_status(Status())
        return cls(folder)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def info(self) -> Info:
        if not (path := self.folder / INFO).is_file():
            if not self.folder.exists():
                raise UserError("There is no run {run}: it may have been deleted.", run=self.id)
            raise UserError("{folder} holds no run: it has no run.json.", folder=self.id)
        with self.reading():
            return _parse_info(patiently(path.read_bytes), self.id)

    @property
    def status(self) -> Status:
        """Never raises: a run that cannot be read is DAMAGED, with the reason."""
        try:
            self.info  # noqa: B018
            status = self._stored_status()
            if status.state.active and (self.folder / NO_ROOM).exists():
                return replace(status, state=State.FAILED, error=DISK_FULL)
            if status.state is State.RUNNING and not is_held(self.folder / LOCK):
                status = self._stored_status()  # it may have just finished
                if status.state is State.RUNNING:
                    cause = Message("Training was interrupted before it finished.")
                    return replace(status, state=State.INTERRUPTED, error=cause)
        except UserError as error:
            return Status(State.DAMAGED, error.message)
        return status

    @property
    def has_model(self) -> bool:
        return (self.folder / MODEL).is_file()

    @property
    def model_version(self) -> int:
        """Changes whenever a better epoch is saved; 0 without a model."""
        try:
            return (self.folder / MODEL).stat().st_mtime_ns
        except OSError:
            return 0

    @property
    def stop_requested(self) -> bool:
        return (self.folder / STOP).exists()

    @property
    def unsure(self) -> float:
        """The probability below which its answers are marked as unsure; 0 is off."""
        path = self.folder / UNSURE
        with self.reading():
            return min(max(int(json.loads(path.read_bytes())), 0), 99) / 100 if path.exists() else 0

    def events(self) -> tuple[list[CurvePoint], list[Epoch]]:
        path = self.folder / EVENTS
        with self.reading():
            # The last piece is empty, or a line that is still being written.
            lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
            stored = json.loads(b"[" + b",".join(lines) + b"]")
            return (
                [CurvePoint(**event["progress"]) for event in stored if "progress" in event],
                [Epoch(**event["epoch"]) for event in stored if "epoch" in event],
            )

    def decisions(self) -> dict[str, np.ndarray]:
        """What the kept model said of each "dev" and "test" row, in the data set's order."""
        with self.reading():
            return load_file(self.folder / DECISIONS)

    @property
    def dataset_folder(self) -> Path:
        """Its own copy, the one that it names, or else any with the same texts and labels."""
        if (own := self.folder / OWN_DATA).is_dir():
            return own
        named = self.folder.parent.parent / "datasets" / self.info.dataset
        if named.is_dir():
            return named
        return min(named.parent.glob(f"{self.info.fingerprint}*/"), default=named)

    @property
    def dataset_id(self) -> str:
        """By which its workspace knows `dataset_folder`."""
        name = self.dataset_folder.name
        return self.info.dataset if name == OWN_DATA else name

    @property
    def columns(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the text columns and label columns that it learnt from, if it had any."""
        from textcnn.data.dataset import stored_facts

        facts = vars(self.info) if self.info.text_columns else stored_facts(self.dataset_folder)
        return tuple(facts.get("text_columns", ())), tuple(facts.get("label_columns", ()))

    @property
    def has_dataset(self) -> bool:
        return self.dataset_folder.is_dir()

    def stored_dataset(self) -> "Dataset":
        from textcnn.data.dataset import Dataset

        if not self.has_dataset:
            raise UserError(
                'The texts that "{run}" was trained on are not here.', run=self.info.name
            )
        return Dataset.load(self.dataset_folder)

    def dataset(self) -> "Dataset":
        """The rows that it was trained and scored on, split as it saw them."""
        dataset = self.stored_dataset()
        if (chosen := self.info.fold) is None:
            return dataset
        from textcnn.data.splits import fold

        return fold(dataset, chosen.folds, chosen.number, group_copies=chosen.group_copies)

    def corpus(self, dataset: "Dataset") -> "Corpus":
        """Every row of `dataset()`, cut as this run cuts text."""
        from textcnn.text.tokenizer import cut_dataset

        return cut_dataset(dataset, self.info.config, self.dataset_folder)

    def write_info(self, info: Info) -> None:
        self.write_json(INFO, {"format": FORMAT} | info.to_json())

    def write_status(self, status: Status) -> None:
        self.write_json(STATUS, status.to_json())

    def write_json(self, name: str, value: Any) -> None:
        with replacing(self.folder / name) as temporary:
            # A path that the locale cannot decode has lone surrogates, which become JSON escapes.
            text = json.dumps(value, ensure_ascii=False)
            temporary.write_text(text, encoding="utf-8", errors="backslashreplace")

    def append(self, event: CurvePoint | Epoch) -> None:
        line = json.dumps({"epoch" if isinstance(event, Epoch) else "progress": event._asdict()})
        with (self.folder / EVENTS).open("ab") as file:
            file.write(line.encode() + b"\n")

    def lock(self) -> FileLock:
        # Readers hold it for an instant to see whether the trainer lives, hence the wait.
        return FileLock(self.folder / LOCK, timeout=2, poll_interval=0.005)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns whatever a broken file causes into one clear error."""
        try:
            yield
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RuntimeError,
            SafetensorError,
        ) as error:
            raise UserError(
                "The run {run} is damaged and cannot be read. Delete it or train it again.",
                run=self.id,
            ) from error

    def _stored_status(self) -> Status:
        with self.reading():
            return _parse_status(patiently((self.folder / STATUS).read_bytes))


# Pages list every run on each click, and checking its settings takes far longer than reading them.
@lru_cache(_MOST_PARSED)
def _parse_info(content: bytes, run_id: str) -> Info:
    stored = json.loads(content)
    if (version := stored.pop("format")) > FORMAT:
        raise UserError(
            "The run {run} has format {version}, and this program reads up to {known}. "
            "Upgrade TextCNN Lab to open it.",
            run=run_id,
            version=version,
            known=FORMAT,
        )
    return Info.from_json(stored)


@lru_cache(_MOST_PARSED)
def _parse_status(content: bytes) -> Status:
    return Status.from_json(json.loads(content))
