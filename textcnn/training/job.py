"""Trains one run folder from start to end, leaving a true status whatever happens."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from textcnn import metrics, paths
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import require_trainable
from textcnn.messages import Message, UserError
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.runs import weights
from textcnn.runs.recording import save_recording
from textcnn.runs.records import CurvePoint, Epoch, Info, State, Status
from textcnn.runs.run import DECISIONS, OWN_DATA, QUEUED, Run
from textcnn.runs.storage import storage_advice
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Tokenizer, language_of
from textcnn.training import capacity
from textcnn.training.devices import choose_device, is_out_of_memory
from textcnn.training.focus import filters_needed
from textcnn.training.recording import Recorder
from textcnn.training.start import MOST_PARAMETERS, untrained_model
from textcnn.training.trainer import Examples, Trainer

_SECONDS_BETWEEN_SAVES = 2.0


class Encoded(NamedTuple):
    """How many texts a teacher has read."""

    done: int
    total: int


Listener = Callable[[Encoded | CurvePoint | Epoch], None]


def split_examples(dataset: Dataset, corpus: Corpus) -> dict[Split, Examples]:
    rows = {split: dataset.rows(split) for split in Split}
    return {split: Examples(corpus.take(at), dataset.targets[at]) for split, at in rows.items()}


def new_info(dataset: Dataset, config: RunConfig, name: str) -> Info:
    require_trainable(dataset)
    return Info(
        name, time.time(), config, dataset.id, dataset.name, dataset.classes,
        dataset.multi_label, language_of(dataset.texts),
        text_columns=dataset.text_columns, label_columns=dataset.label_columns,
    )  # fmt: skip


def encodings_folder(dataset: Dataset) -> Path:
    """Where a teacher's encodings are cached for a data set that no workspace stores."""
    name = hashlib.sha256(dataset.name.encode(errors="replace")).hexdigest()[:16]
    folder = paths.home() / "encodings" / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def score_run(run: Run, status: Status, model: Model, examples: dict[Split, Examples]) -> Status:
    """Score the final model on dev and test, keeping what it said of each row."""
    pooler, classes = Pooler(model), len(model.classes)
    decisions, scores = {}, {}
    for name, (corpus, targets) in (("dev", examples[Split.DEV]), ("test", examples[Split.TEST])):
        if len(targets):
            logits = pooler.logits(corpus)
            decisions[name] = metrics.decide(logits, model.thresholds)
            if not run.has_model:  # nothing could work them out later
                decisions[f"{name}_logits"] = logits.astype("float16")
            majority = metrics.majority_decisions(
                examples[Split.TRAIN].targets, len(targets), classes
            )
            scores[name] = metrics.score(decisions[name], targets, classes)
            scores[f"{name}_majority"] = metrics.score(majority, targets, classes)
    weights.write_arrays(run.folder / DECISIONS, decisions)
    if model.is_textbook:
        status = replace(status, filters_needed=filters_needed(pooler, examples[Split.DEV].corpus))
    return replace(status, **scores)  # type: ignore[arg-type]


def train_run(
    run: Run,
    listener: Listener | None = None,
    should_stop: Callable[[], bool] = lambda: False,
    most_weights: int = MOST_PARAMETERS,
    dataset: Dataset | None = None,
) -> Status:
    """The caller holds the run's lock. A failure that users can mend ends up in the status.

    `dataset` is the whole of that of which the run's folder has only the labelled rows.
    """
    job = _Job(run, most_weights, listener, lambda: run.stop_requested or should_stop())
    try:
        # A study's results must not depend on how many of its runs train side by side.
        with capacity.threads(1 if run.info.study else capacity.cores()):
            job.train(dataset)
    except _StoppedEarlyError:
        job.update(state=State.STOPPED)
    except Exception as error:
        advice = _advice(error)
        unforeseen = Message("Training failed unexpectedly: {error}", error=repr(error))
        job.update(state=State.FAILED, error=advice or unforeseen)
        if advice is None:
            raise
    return job.status


def _advice(error: Exception) -> Message | None:
    if isinstance(error, UserError):
        return error.message
    if is_out_of_memory(error):
        return Message(
            "The device ran out of memory. Choose a smaller batch size, fewer filters or a "
            "smaller vocabulary, or train on the cpu."
        )
    return storage_advice(error)


class _StoppedEarlyError(Exception):
    """Before the first step, so there is no model to keep."""


class _Job:
    def __init__(
        self,
        run: Run,
        most_weights: int,
        listener: Listener | None,
        should_stop: Callable[[], bool],
    ) -> None:
        self._tell, self._should_stop = listener or (lambda event: None), should_stop
        self.run, self.status, self._most_weights = run, Status(), most_weights

    def update(self, **changes: object) -> None:
        self.status = replace(self.status, **changes)  # type: ignore[arg-type]
        self.run.write_status(self.status)

    def train(self, dataset: Dataset | None) -> None:
        run, should_stop, started = self.run, self._should_stop, time.perf_counter()
        self.update(state=State.RUNNING)
        (run.folder / QUEUED).unlink(missing_ok=True)
        info = run.info
        trainer, examples = self._prepare(dataset)
        recorder = None
        if info.keep_weights and trainer.model.is_textbook:
            recorder = Recorder(trainer, examples[Split.TRAIN].corpus)

        self._saved_epoch, saved_at = 0, -_SECONDS_BETWEEN_SAVES
        try:
            for event in trainer.run(should_stop):
                run.append(event)
                self._tell(event)
                if isinstance(event, Epoch):
                    self.status = replace(self.status, epochs=self.status.epochs + 1)
                    if recorder:
                        recorder.after(event.epoch, event.seconds)
                unsaved = info.keep_weights and trainer.best_epoch > self._saved_epoch
                if unsaved and event.seconds >= saved_at + _SECONDS_BETWEEN_SAVES:
                    self._keep_best(trainer, info)
                    saved_at = event.seconds
        finally:
            model = self._keep_best(trainer, info)
        assert model is not None  # even Stop scores what there is
        if recorder:
            save_recording(run, recorder.finish(model))
        self.status = score_run(run, self.status, model, examples)
        state = State.STOPPED if should_stop() else State.FINISHED
        self.update(state=state, seconds=time.perf_counter() - started)

    def _prepare(self, dataset: Dataset | None) -> tuple[Trainer, dict[Split, Examples]]:
        info = self.run.info
        device, reason = choose_device(info.config.device)
        self.update(device=device.type, device_reason=reason, threads=torch.get_num_threads())
        # A run that is given its data set lies in a folder that may be handed on.
        is_stored = dataset is None and self.run.dataset_folder.name != OWN_DATA
        dataset = dataset or self.run.dataset()
        require_trainable(dataset)
        texts: list[str] = []
        taught = None
        if info.config.teacher:
            cache = self.run.dataset_folder if is_stored else encodings_folder(dataset)
            texts, taught = self._ask_teacher(dataset, device, cache)
        config = info.config.for_texts(info.language, len(dataset.rows(Split.TRAIN)) + len(texts))
        if config != info.config:
            self.run.write_info(replace(info, config=config))
        examples = split_examples(dataset, self.run.corpus(dataset))
        train = examples[Split.TRAIN]
        if texts:
            train = train._replace(corpus=train.corpus.followed_by(Tokenizer(config).corpus(texts)))
        del dataset, texts  # a million texts as strings outweigh the model
        model, given = untrained_model(
            config,
            train.corpus,
            info.classes,
            info.multi_label,
            self._most_weights,
            self._should_stop,
        )
        if given is not None and self._should_stop():  # word2vec was cut short
            raise _StoppedEarlyError
        if info.keep_weights:
            weights.save_lexicon(
                self.run,
                model.lexicon,
                model.vectors.numpy(),
                None if given is None else given.found,
            )
        trainer = Trainer(model, config, train, examples[Split.DEV], device, taught)
        vectors = {}
        if given is not None:
            vectors = {"name": given.name, "origin": given.origin, "pretrained": given.pretrained}
            vectors["coverage"] = float(given.found.mean())
        headline = "macro_f1" if trainer.by_f1 else "accuracy"
        size = sum(values.numel() for values in model.network.state_dict().values())
        self.update(
            train_rows=len(train.targets),
            weights=size,
            headline=headline,
            vectors=vectors,
            path_reason=trainer.path_reason,
        )
        return trainer, examples

    def _ask_teacher(
        self, dataset: Dataset, device: torch.device, cache: Path
    ) -> tuple[list[str], np.ndarray]:
        from textcnn.training.teacher import teach

        def progress(done: int, total: int) -> None:
            if done - self.status.encoded[0] >= total / 20:
                self.update(encoded=(done, total))
                self._tell(Encoded(done, total))

        config = self.run.info.config
        taught = teach(dataset, config, device, cache, progress, self._should_stop)
        if taught is None:
            raise _StoppedEarlyError
        name = Path(config.teacher).name
        teacher = {"name": name, "origin": taught.origin, "texts": len(taught.texts)}
        self.update(teacher=teacher, encoded=(0, 0))
        return taught.texts, taught.probabilities

    def _keep_best(self, trainer: Trainer, info: Info) -> Model | None:
        model = trainer.best_model()
        if model is not None and trainer.best_epoch > self._saved_epoch:
            if info.keep_weights:
                weights.save_weights(self.run, model)
            self._saved_epoch = trainer.best_epoch
            self.update(best_epoch=trainer.best_epoch)
        return model
