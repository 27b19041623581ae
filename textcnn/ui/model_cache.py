"""The loaded models, which all users share. A class's small ones all fit; of large ones, a few."""

from collections.abc import Callable, Hashable
from functools import partial, wraps
from typing import TYPE_CHECKING, NamedTuple

from textcnn import paths
from textcnn.runs.run import OWN_DATA, Run
from textcnn.ui.cache import cached

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


MOST_MODELS, FEWEST_MODELS = 48, 2
MOST_STORED_BYTES = 300_000_000  # of the models' and their texts' files; in memory they take more
_MOST_CHOICES = 16


class _Loaded(NamedTuple):
    classifier: "Classifier"
    places: int  # how many of the MOST_MODELS it counts as


def load_classifier(run: Run) -> "Classifier":
    """Shared between all users, and loaded again when training has saved a better epoch."""
    return _load(run, run.model_version, run.info.name).classifier


def per_model[T](make: Callable[..., T]) -> Callable[..., T]:
    """Works `make(classifier, *choices)` out once, and keeps it while the model is loaded."""
    name = f"{make.__module__}.{make.__qualname__}"

    @wraps(make, updated=())
    def kept(classifier: "Classifier", *choices: Hashable) -> T:
        own = cached(_MOST_CHOICES)(partial(make, classifier))
        return vars(classifier).setdefault(name, own)(*choices)

    return kept


@cached(MOST_MODELS, size=lambda loaded: loaded.places)
def _load(run: Run, version: int, name: str) -> _Loaded:
    from textcnn.classifier import Classifier

    classifier, texts = Classifier(run), run.dataset_folder
    stored_bytes = paths.size(run.folder) + (0 if texts.name == OWN_DATA else paths.size(texts))
    places = 1 + MOST_MODELS * stored_bytes // MOST_STORED_BYTES
    return _Loaded(classifier, min(places, MOST_MODELS // FEWEST_MODELS))
