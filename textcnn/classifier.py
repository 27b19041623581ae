"""The public object: a trained run that predicts, traces and explains."""

import gc
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.model.trace import Trace, trace
from textcnn.runs.run import OWN_DATA, Run
from textcnn.runs.weights import load_model
from textcnn.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset
    from textcnn.text.corpus import Corpus
    from textcnn.training.job import Listener

Files = str | Path | Sequence[str | Path]


class Prediction(NamedTuple):
    """`labels` has one class; with several labels per text, any number. A blank text has none."""

    text: str
    labels: list[str]
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Explanation:
    """The scores of the tokens lead from `baseline_logit` to `logit`."""

    label: str
    logit: float
    baseline_logit: float
    tokens: list[str]
    scores: list[float]


class Classifier:
    """Safe to share between threads."""

    def __init__(self, run: Run, model: Model | None = None) -> None:
        self.run, self.info = run, run.info
        if model is None and not run.has_model:
            raise UserError('"{run}" has no trained model.', run=self.info.name)
        self.model = model or load_model(run)
        self.classes = self.model.classes
        self.tokenizer = Tokenizer(self.info.config)
        self.pooler = Pooler(self.model)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        texts = [texts] if isinstance(texts, str) else list(texts)
        return self.predictions(texts, self.logits(texts))

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """[text, class]"""
        return self.pooler.logits(self.tokenizer.corpus(list(texts)))

    def predictions(self, texts: Sequence[str], logits: np.ndarray) -> list[Prediction]:
        classes = self.classes
        decisions = metrics.decide(logits, self.model.thresholds)
        with _collector_paused():
            if self.model.multi_label:
                labels = [[classes[at] for at in np.flatnonzero(row)] for row in decisions]
            else:
                labels = [[classes[at]] for at in decisions.tolist()]
            chances = metrics.probabilities(logits, self.model.multi_label).tolist()
            return [
                Prediction(text, names, dict(zip(classes, row, strict=True)))
                if text.strip()
                else Prediction(text, [], {})
                for text, names, row in zip(texts, labels, chances, strict=True)
            ]

    def trace(self, text: str) -> Trace:
        return trace(self.model, text, self.tokenizer.tokens(text))

    def explain(self, text: str, label: str | None = None, method: str = "exact") -> Explanation:
        """What each token adds to `label`, by default the likeliest class."""
        from textcnn.analysis.attributions import attribute

        traced = self.trace(text)
        target = int(traced.logits.argmax()) if label is None else self.class_number(label)
        return Explanation(
            self.classes[target],
            float(traced.logits[target]),
            float(traced.baseline_logits[target]),
            [text[token.start : token.end] for token in traced.tokens],
            attribute(traced, target, method).scores.tolist(),
        )

    def class_number(self, label: str) -> int:
        if label not in self.classes:
            raise UserError(
                'This model has no class "{label}". Its classes are: {classes}.',
                label=label,
                classes=", ".join(self.classes),
            )
        return self.classes.index(label)

    @cached_property
    def dataset(self) -> "Dataset":
        """The rows that it was trained and scored on. Predicting never needs them."""
        return self.run.dataset()

    @cached_property
    def corpus(self) -> "Corpus":
        """Every row of `dataset`, as tokens."""
        return self.run.corpus(self.dataset)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Making many small objects sets off collections that take five times as long as the making."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def load(folder: str | os.PathLike[str]) -> Classifier:
    """Open a run folder."""
    return Classifier(Run(Path(folder).resolve()))


def train(
    files: Files,
    out: str | os.PathLike[str],
    *,
    dev: Files | None = None,
    test: Files | None = None,
    preset: str = "default",
    **settings: Any,
) -> Classifier:
    """Train on labelled files into the new folder `out`.

    `settings` are fields of RunConfig, or of ReadOptions for files that need them.
    """
    from textcnn.data.reading import ReadOptions, read_dataset

    reading = {
        name: settings.pop(name) for name in ReadOptions.__dataclass_fields__ if name in settings
    }
    configure(preset, **settings)  # a mistake here should not wait for a large file
    dataset = read_dataset(files, dev=dev, test=test, options=ReadOptions(**reading))
    return Classifier(train_dataset(dataset, Path(out), preset, settings))


def train_dataset(
    dataset: "Dataset",
    out: Path,
    preset: str,
    settings: dict[str, Any],
    listener: "Listener | None" = None,
) -> Run:
    """Train here and now, into a folder that also gets a copy of the data set."""
    from textcnn.training.job import new_info, train_run

    out = out.resolve()
    info = replace(new_info(dataset, configure(preset, **settings), out.name), preset=preset)
    if out.exists():
        if not out.is_dir() or any(out.iterdir()):
            raise UserError("{folder} already exists. Choose a new or empty folder.", folder=out)
        run = Run(out)
        run.write_info(info)
    else:
        run = Run.create(out, info)
    dataset.save(out / OWN_DATA)
    with run.lock():
        status = train_run(run, listener)
    if status.error is not None:
        if not run.has_model:
            # Leave the folder empty, so that the corrected command can use it.
            for path in out.iterdir():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise UserError(status.error.template, **status.error.values)
    return run
