"""A frozen sentence encoder, under a linear head, labels the texts that have no label."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from textcnn import metrics
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import copy_groups
from textcnn.messages import UserError
from textcnn.text.tokenizer import language_of
from textcnn.vectors.encoder import Encoder
from textcnn.vectors.sources import further_texts

_COST = 3.0  # scikit-learn's C, for encodings of length 1
_SHARPNESS = 4  # one over the temperature


class Taught(NamedTuple):
    texts: list[str]
    probabilities: np.ndarray  # [text, class]
    origin: str  # a hash of the encoder's files


def texts_to_teach(dataset: Dataset, config: RunConfig) -> list[str]:
    """The unlabelled texts, once each, but for copies of labelled ones: dev and test among them."""
    offered = [text for text in (*dataset.unlabelled.texts, *further_texts(config)) if text.strip()]
    firsts = copy_groups([*dataset.texts, *offered])[len(dataset) :] - len(dataset)
    return [offered[at] for at in np.flatnonzero(firsts == np.arange(len(offered))).tolist()]


def teach(
    dataset: Dataset,
    config: RunConfig,
    device: torch.device,
    cache: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Taught | None:
    """None if it was stopped. `cache` is a folder in which the encodings are kept."""
    encoder, texts = Encoder(config.teacher, device), texts_to_teach(dataset, config)
    if not texts:
        raise UserError(
            "A teacher labels texts that have no label, and {name} has none that are new. Add "
            "rows with an empty label, name a file in the setting unlabelled, or train without it.",
            name=dataset.name,
        )
    labelled = [dataset.texts[row] for row in dataset.rows(Split.TRAIN).tolist()]
    encodings = encoder.encode([*labelled, *texts], cache, progress, should_stop)
    if encodings is None:
        return None
    return Taught(texts, label(dataset, [*labelled, *texts], encodings), encoder.key)


def label(dataset: Dataset, texts: list[str], encodings: np.ndarray) -> np.ndarray:
    """Probabilities for the texts that follow the data set's training texts.

    The head sees the words too. On encodings alone it falls behind the TextCNN as labels grow.
    """
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer

    targets = dataset.targets[dataset.rows(Split.TRAIN)]
    tokens = r"[a-z0-9]+|\S" if language_of(texts) == "zh" else r"\w+|\S"
    words = TfidfVectorizer(token_pattern=tokens, ngram_range=(1, 2), sublinear_tf=True)
    counts = words.fit(texts[: len(targets)]).transform(texts)
    features = sparse.hstack([encodings - encodings.mean(0), counts], "csr", np.float32)
    head = fit_head(features[: len(targets)], targets, len(dataset.classes))
    return _sharpened(head(features[len(targets) :]), targets)


def _sharpened(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A head on few labels is far less sure than it is right, and flat targets teach little."""
    logs = np.log(np.clip(probabilities, 1e-6, 1))
    if targets.ndim > 1:
        logs -= np.log(np.clip(1 - probabilities, 1e-6, 1))
        # The head was fitted as if every label were common. Give each as often as it occurs.
        for number, share in enumerate(targets.mean(0).tolist()):
            if 0 < share < 1:
                low, high = np.quantile(
                    logs[:, number], np.clip([1 - 1.1 * share, 1 - 0.9 * share], 0, 1)
                )
                logs[:, number] -= np.clip(0, low, high)
    return metrics.probabilities(logs * _SHARPNESS, targets.ndim > 1)


def fit_head(
    encodings: Any, targets: np.ndarray, classes: int, cost: float = _COST
) -> Callable[[np.ndarray], np.ndarray]:
    """Logistic regression: a function from encodings to probabilities [text, class]."""
    from sklearn.linear_model import LogisticRegression

    def fitted(wanted: np.ndarray) -> LogisticRegression:
        return LogisticRegression(alpha=1 / cost, class_weight="balanced", max_iter=500).fit(
            encodings, wanted
        )

    counts = metrics.class_counts(targets, classes)
    heads: list[tuple[LogisticRegression, Any, Any]]  # each with our columns, and its own
    if targets.ndim == 1:
        heads = [(fitted(targets), counts > 0, slice(None))]
    else:
        varying = np.flatnonzero((counts > 0) & (counts < len(targets)))
        heads = [(fitted(targets[:, label]), label, 1) for label in varying]

    def probabilities(others: Any) -> np.ndarray:
        found = np.tile(np.float32(counts / len(targets)), (others.shape[0], 1))
        for head, columns, own in heads:
            found[:, columns] = head.predict_proba(others)[:, own]
        return found

    return probabilities
