"""Train a TextCNN on English or Chinese text, and look inside it."""

from typing import TYPE_CHECKING, Any

from textcnn.messages import UserError

if TYPE_CHECKING:
    from textcnn.classifier import Classifier, load, train

__all__ = ["Classifier", "UserError", "load", "train"]


def __getattr__(name: str) -> Any:
    # Importing torch takes a second, and `textcnn data` or `textcnn app` should not wait for it.
    if name in __all__:
        from textcnn import classifier

        return getattr(classifier, name)
    raise AttributeError(name)
