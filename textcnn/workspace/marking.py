"""Scores runs that other people made, all on the same labelled file."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from textcnn.analysis import new_labels
from textcnn.analysis.evaluation import Evaluation, evaluate
from textcnn.classifier import Classifier
from textcnn.data import limits
from textcnn.data.dataset import Dataset
from textcnn.data.reading import ReadOptions
from textcnn.messages import UserError
from textcnn.runs import archive
from textcnn.runs.run import INFO, Run


def vetted(path: Path, folder: Path) -> Run:
    """A copy in the new `folder` of a run's folder or zip, checked as any import is."""
    if not path.is_dir():
        limits.check_bytes(path.name, path.stat().st_size)
        return archive.import_run(path.name, path.read_bytes(), folder)
    if not (path / INFO).is_file():
        raise UserError("{folder} holds no run: it has no run.json.", folder=path)
    names = [name for name in archive.RUN_FILES | archive.TEXT_FILES if (path / name).is_file()]
    limits.check_bytes(path.name, sum((path / name).stat().st_size for name in names))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as zipped:
        for name in names:
            zipped.write(path / name, name)
    return archive.import_run(path.name, packed.getvalue(), folder)


def read_exam(file: Path, options: ReadOptions, runs: Sequence[Run]) -> Dataset:
    """One reading for all: by the columns that the runs learnt from, if they all name the same."""
    learnt = {run.columns for run in runs}
    multi_label = any(run.info.multi_label for run in runs)
    return new_labels.read_for(multi_label, file, options, *(learnt if len(learnt) == 1 else ()))


def mark(run: Run, exam: Dataset) -> Evaluation:
    classifier = Classifier(run)
    if exam.multi_label and not classifier.model.multi_label:
        raise UserError("This model gives each text one label, and the file gives several.")
    aligned = new_labels.align(classifier.model, exam, {})
    return evaluate(
        classifier.pooler, exam.texts, classifier.tokenizer.corpus(exam.texts), *aligned
    )
