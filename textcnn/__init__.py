"""Train a TextCNN on English or Chinese text, and look inside it."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcnn.messages import UserError

if TYPE_CHECKING:
    from textcnn.classifier import Classifier, load, train
    from textcnn.estimator import TextCNNClassifier

# OpenMP reads this as torch is imported. Threads that spin while they wait make training take
# twice as long beside one busy program.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

__all__ = ["Classifier", "TextCNNClassifier", "UserError", "load", "train"]


def __getattr__(name: str) -> Any:
    # Importing torch takes a second, and `textcnn data` or `textcnn app` should not wait for it.
    if name in __all__:
        module = "estimator" if name == "TextCNNClassifier" else "classifier"
        return getattr(import_module(f"textcnn.{module}"), name)
    raise AttributeError(name)


def __dir__() -> list[str]:
    """So that a notebook completes the names above."""
    return sorted({*globals(), *__all__})
