"""Opens the run that a command is about."""

from pathlib import Path
from typing import TYPE_CHECKING

from textcnn.cli.output import note

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


def open_classifier(folder: Path) -> "Classifier":
    from textcnn.analysis.summary import unfinished
    from textcnn.classifier import Classifier
    from textcnn.runs.run import Run

    classifier = Classifier(Run(folder.resolve()))
    if caveat := unfinished(classifier.run):
        note(f"Warning: {caveat}")
    return classifier
