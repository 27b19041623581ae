"""The public object: a trained run that predicts, traces and explains."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from textcnn.analysis import notes, summary
from textcnn.analysis.predictions import Predictions, as_texts, brief, predict
from textcnn.config import configure
from textcnn.display import Displayable
from textcnn.messages import Message, UserError
from textcnn.model.inference import Pooler
from textcnn.model.trace import Trace, trace
from textcnn.runs import archive, destination
from textcnn.runs.records import Info, State, Status
from textcnn.runs.run import OWN_DATA, Run
from textcnn.runs.storage import storage_advice
from textcnn.runs.weights import load_model
from textcnn.text.tokenizer import Token, Tokenizer

if TYPE_CHECKING:
    import pandas as pd

    from textcnn.charts.anatomy.widget import SentenceWidget
    from textcnn.data.dataset import Dataset
    from textcnn.notebook.filters import Filters
    from textcnn.text.corpus import Corpus
    from textcnn.training.job import Listener

type Files = "str | Path | Sequence[str | Path] | pd.DataFrame"


@dataclass(frozen=True)
class _Scores:
    label: str
    logit: float
    baseline_logit: float
    tokens: list[str]
    scores: list[float]


class Explanation(_Scores, Displayable):
    """The scores of the tokens lead from `baseline_logit` to `logit`."""

    # These are not fields, so `dataclasses.asdict` stays plain JSON.
    text: str
    method: str
    note: str | None
    spans: list[Token]
    known: np.ndarray

    def __repr__(self) -> str:
        strongest = sorted(zip(self.tokens, self.scores, strict=True), key=lambda it: -abs(it[1]))
        words = ", ".join(f"{brief(token, 20)} {score:+.2f}" for token, score in strongest[:5])
        return f"Explanation({self.label!r}: {words}{', ...' * (len(strongest) > 5)})"


class Classifier(Displayable):
    """Safe to share between threads. Its pickle holds the model, and none of the texts."""

    def __init__(self, run: Run) -> None:
        self.run, self.info, self._version = run, run.info, run.model_version
        if not run.has_model:
            raise UserError('"{run}" has no trained model.', run=self.info.name)
        self.model = load_model(run)
        self.classes = self.model.classes
        self.tokenizer = Tokenizer(self.info.config)
        self.pooler = Pooler(self.model)
        self.unsure = run.unsure

    def __repr__(self) -> str:
        facts = [f"{len(self.classes)} classes", f"widths {self.info.config.widths}"]
        if (status := self.run.status).state is not State.FINISHED:
            facts.append(status.state)
        if status.test:
            facts.append(f"test accuracy {status.test.accuracy:.1%}")
        return f"Classifier({brief(self.info.name)}, {', '.join(facts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._packed(with_texts=False),), {"unsure": self.unsure}

    def predict(
        self,
        texts: "Iterable[str] | pd.DataFrame",
        *,
        text: str | Sequence[str] = (),
        unsure: float | None = None,
    ) -> Predictions:
        """A DataFrame is read by the columns learnt from, or else by those named in `text`.

        An answer less likely than `unsure`, by default the run's threshold, gets a note.
        """
        unsure = self.unsure if unsure is None else unsure
        if not 0 <= unsure <= 1:
            raise UserError("The unsure threshold is a probability from 0 to 1, such as 0.8.")
        axes = getattr(texts, "axes", [None])  # pandas has one for a Series, two for a DataFrame
        strings = self._read(texts, text) if len(axes) == 2 else as_texts(texts)
        found = predict(self.pooler, strings, self.tokenizer.corpus(strings), unsure)
        found.row_names = axes[0]
        return found

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """[text, class]"""
        return self.pooler.logits(self.tokenizer.corpus(list(texts)))

    def trace(self, text: str) -> Trace:
        return trace(self.model, text, self.tokenizer.tokens(text))

    def explain(self, text: str, label: str | None = None, method: str = "exact") -> Explanation:
        """What each token adds to `label`, by default the model's answer."""
        from textcnn.analysis.attributions import attribute

        traced = self.trace(text)
        target = self.model.answer(traced.logits) if label is None else self.class_number(label)
        found = Explanation(
            self.classes[target],
            float(traced.logits[target]),
            float(traced.baseline_logits[target]),
            [text[token.start : token.end] for token in traced.tokens],
            attribute(traced, target, method).scores.tolist(),
        )
        found.text, found.method, found.spans, found.known = (
            text,
            method,
            traced.tokens,
            traced.known,
        )
        found.note = notes.note_text(notes.note_number(traced, self.unsure))
        return found

    def filters(self) -> "Filters":
        """What each filter found in the training texts."""
        from textcnn.notebook.filters import Filters

        return Filters(self)

    def widget(self, text: str = "") -> "SentenceWidget":
        """For a notebook: the answer and the network's layers, live as one types."""
        from textcnn.charts.anatomy.widget import SentenceWidget

        return SentenceWidget(self, text)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """As `train` writes `out`. With `overwrite`, a run that is in the folder is replaced."""
        packed, target = self._packed(self.run.has_dataset), Path(folder).resolve()
        if not (overwrite and target == self.run.folder):
            destination.unpack(packed, destination.claim(target, overwrite=overwrite))

    def class_number(self, label: str) -> int:
        if (name := str(label)) not in self.classes:
            raise UserError(
                'This model has no class "{label}". Its classes are: {classes}.',
                label=label,
                classes=", ".join(self.classes),
            )
        return self.classes.index(name)

    @cached_property
    def dataset(self) -> "Dataset":
        """The rows that it was trained and scored on. Predicting never needs them."""
        return self.run.dataset()

    @cached_property
    def corpus(self) -> "Corpus":
        """Every row of `dataset`, as tokens."""
        return self.run.corpus(self.dataset)

    def _read(self, frame: Any, columns: Any) -> list[str]:
        from textcnn.data.reading import ReadOptions, read_texts

        learnt = self.info.text_columns or self.run.columns[0]
        found = read_texts(frame, ReadOptions(text=columns), learnt=learnt)
        if not columns and found.text_columns != learnt and len(frame.columns) > 1:  # a guess
            warnings.warn(" ".join(map(str, found.decisions)), stacklevel=3)
        return found.texts

    def _packed(self, with_texts: bool) -> bytes:
        if self.run.model_version != self._version:
            raise UserError(
                "The model in {folder} was replaced or deleted after it was loaded, so it cannot "
                "be copied from there.",
                folder=self.run.folder,
            )
        return archive.export_run(self.run, with_texts=with_texts)


def _unpickled(packed: bytes) -> Classifier:
    run = destination.temporary()
    destination.unpack(packed, run)
    return Classifier(run)


def load(folder: str | os.PathLike[str]) -> Classifier:
    """Open a run folder. Warns if its training did not finish."""
    classifier = Classifier(Run(Path(folder).resolve()))
    if caveat := summary.unfinished(classifier.run):
        warnings.warn(str(caveat), stacklevel=2)
    return classifier


def train(
    files: Files,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: Iterable[Any] | None = None,
    dev: "Files | None" = None,
    test: "Files | None" = None,
    preset: str = "default",
    quiet: bool = False,
    **settings: Any,
) -> Classifier:
    """Train on labelled files, on a DataFrame, or on texts with their `labels`.

    `out` is a new folder to keep the model in; without it, use `save` later. `settings` are fields
    of RunConfig, or of ReadOptions for data that needs them.
    """
    from textcnn.data import frames
    from textcnn.data.reading import ReadOptions, read_dataset
    from textcnn.data.report import report
    from textcnn.notebook.progress import watching

    reading = {
        name: settings.pop(name) for name in ReadOptions.__dataclass_fields__ if name in settings
    }
    config = configure(preset, **settings)  # a mistake here should not wait for a large file
    data: Any = files
    if labels is not None:
        if isinstance(data, str | Path) or frames.is_frame(data) or isinstance(labels, str):
            raise UserError(
                "labels= takes a label for each text of a list or Series. To name the label column "
                "of a file or DataFrame, use label=."
            )
        data = frames.labelled(data, labels)
    dataset = read_dataset(data, dev=dev, test=test, options=ReadOptions(**reading))
    folder = None if out is None else Path(out)
    if quiet:
        return Classifier(train_dataset(dataset, folder, preset, settings))
    progress = watching([*report(dataset), *summary.advice(dataset, config, settings)])
    run = train_dataset(dataset, folder, preset, settings, progress.hear)
    progress.finish(run)
    return Classifier(run)


def train_dataset(
    dataset: "Dataset",
    out: Path | None,
    preset: str,
    settings: dict[str, Any],
    listener: "Listener | None" = None,
) -> Run:
    """Train here and now, into a folder that also gets the labelled texts, labels and split.

    Without `out`, the folder lasts as long as the Run.
    """
    from textcnn.training.job import new_info

    name = dataset.name if out is None else out.resolve().name
    info = replace(new_info(dataset, configure(preset, **settings), name), preset=preset)
    run = destination.temporary() if out is None else destination.claim(out.resolve())

    def outcome(cause: Message) -> Message:
        if out is None or not run.has_model:
            destination.clear(run)
            return cause
        return Message(
            "{cause} {folder} holds an unfinished model, which training into it again replaces.",
            cause=cause,
            folder=run.folder,
        )

    try:
        failure = _train_into(run, info, dataset, listener)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(str(outcome(Message("Training was interrupted."))))
        raise
    if failure is not None:
        said = outcome(failure)
        raise UserError(said.template, **said.values)
    return run


def _train_into(
    run: Run, info: Info, dataset: "Dataset", listener: "Listener | None"
) -> Message | None:
    """Why it failed, if it did."""
    from textcnn.training.job import train_run

    try:
        with run.lock():
            run.write_info(info)
            run.write_status(Status(State.RUNNING))
            dataset.shareable().save(run.folder / OWN_DATA)
            return train_run(run, listener, dataset=dataset).error
    except OSError as error:
        if (advice := storage_advice(error)) is None:
            raise
        return advice
