"""The public object: a trained run that predicts, traces and explains."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from textcnn.analysis.predictions import Predictions, as_texts, predict
from textcnn.analysis.summary import unfinished
from textcnn.config import configure
from textcnn.messages import Message, UserError
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.model.trace import Trace, trace
from textcnn.runs import destination
from textcnn.runs.records import State, Status
from textcnn.runs.run import OWN_DATA, Run
from textcnn.runs.storage import storage_advice
from textcnn.runs.weights import load_model
from textcnn.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset
    from textcnn.text.corpus import Corpus
    from textcnn.training.job import Listener

Files = str | Path | Sequence[str | Path]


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
        self.unsure = run.unsure

    def predict(self, texts: Iterable[str], *, unsure: float | None = None) -> Predictions:
        """An answer less likely than `unsure`, by default the run's threshold, gets a note."""
        unsure = self.unsure if unsure is None else unsure
        if not 0 <= unsure <= 1:
            raise UserError("The unsure threshold is a probability from 0 to 1, such as 0.8.")
        texts = as_texts(texts)
        return predict(self.pooler, texts, self.tokenizer.corpus(texts), unsure)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """[text, class]"""
        return self.pooler.logits(self.tokenizer.corpus(list(texts)))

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


def load(folder: str | os.PathLike[str]) -> Classifier:
    """Open a run folder. Warns if its training did not finish."""
    classifier = Classifier(Run(Path(folder).resolve()))
    if caveat := unfinished(classifier.run):
        warnings.warn(str(caveat), stacklevel=2)
    return classifier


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
    """Train here and now, into a folder that also gets the labelled texts, labels and split."""
    from textcnn.training.job import new_info, train_run

    out = out.resolve()
    info = replace(new_info(dataset, configure(preset, **settings), out.name), preset=preset)
    run = destination.claim(out)
    try:
        with run.lock():
            run.write_info(info)
            run.write_status(Status(State.RUNNING))
            dataset.shareable().save(out / OWN_DATA)
            failure = train_run(run, listener, dataset=dataset).error
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(str(_what_is_left(run, Message("Training was interrupted."))))
        raise
    except OSError as error:
        if (failure := storage_advice(error)) is None:
            raise
    if failure is not None:
        left = _what_is_left(run, failure)
        raise UserError(left.template, **left.values)
    return run


def _what_is_left(run: Run, cause: Message) -> Message:
    if not run.has_model:
        destination.clear(run)
        return cause
    return Message(
        "{cause} {folder} holds an unfinished model, which training into it again replaces.",
        cause=cause,
        folder=run.folder,
    )
