"""The loaded models, which all users share. A class's small ones all fit; of large ones, a few."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from textcnn import paths
from textcnn.runs.run import OWN_DATA, Run

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

T = TypeVar("T")

MOST_MODELS, FEWEST_MODELS = 48, 2
MOST_STORED_BYTES = 300_000_000  # of the models' and their texts' files; in memory they take more


class _Loaded(NamedTuple):
    version: tuple[int, str]
    classifier: "Classifier"
    stored_bytes: int


_lock = threading.Lock()
_loaded: OrderedDict[Run, _Loaded] = OrderedDict()  # the last used last


def load_classifier(run: Run) -> "Classifier":
    """Shared between all users, and loaded again when training has saved a better epoch."""
    version = run.model_version, run.info.name
    with _lock:
        if (found := _loaded.get(run)) and found.version == version:
            _loaded.move_to_end(run)
            return found.classifier
    from textcnn.classifier import Classifier

    classifier, texts = Classifier(run), run.dataset_folder
    stored_bytes = paths.size(run.folder) + (0 if texts.name == OWN_DATA else paths.size(texts))
    with _lock:
        _loaded[run] = _Loaded(version, classifier, stored_bytes)
        _loaded.move_to_end(run)
        while len(_loaded) > MOST_MODELS or (len(_loaded) > FEWEST_MODELS and _too_large()):
            _loaded.popitem(last=False)
    return classifier


def per_model(make: Callable[..., T]) -> Callable[..., T]:
    """Works `make(classifier, *choices)` out once, and keeps it while the model is loaded.

    Nothing else bounds what is kept, so there must be only a few choices.
    """

    @wraps(make, updated=())
    def kept(classifier: "Classifier", *choices: str) -> T:
        held, name = vars(classifier), repr((make.__module__, make.__qualname__, choices))
        # When a class opens the same page at once, one works and the others wait.
        with held.setdefault(f"{name}.lock", threading.Lock()):
            if name not in held:
                held[name] = make(classifier, *choices)
        return held[name]

    return kept


def _too_large() -> bool:
    return sum(each.stored_bytes for each in _loaded.values()) > MOST_STORED_BYTES
